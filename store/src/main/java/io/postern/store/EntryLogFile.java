package io.postern.store;

import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/**
 * One file of an {@link EntryLog}; docs/storage.md has its format. The log's writer changes it, and
 * any thread may read. The monitor guards the offsets, and is never held during a sync.
 */
@SuppressWarnings("ByteBufferBackingArray") // Each buffer here wraps a whole array of its own.
final class EntryLogFile implements Closeable {
  static final String GLOB = "[0-9]".repeat(19) + ".log";

  private static final long MAGIC = 0x31474f4c54464152L; // "RAFTLOG1"
  private static final int FILE_HEADER_BYTES = 2 * Long.BYTES;

  /** CRC32C of everything after it. */
  private static final int CHECKSUM = 0;

  /** The file's random stamp plus the index, so that no message body passes for an entry. */
  private static final int STAMP = 4;

  private static final int LENGTH = 12;

  /** How many of the file's entries were on disk before this one was written. */
  private static final int FORCED = 16;

  /**
   * Commits wait for the zeros, so these writes are long. But a kernel may write back as much for
   * one entry.
   */
  private static final int ZERO_WRITE_BYTES = 64 << 10;

  private static final int HEADER_BYTES = 20;

  final Path path;
  final long firstIndex;
  private final Disk disk;
  private final IoRetry retry;
  private final FileChannel channel;
  private long stamp;
  private long preallocatedBytes;

  /** Where each entry begins, and then where the last one ends. */
  private long[] offsets = {FILE_HEADER_BYTES};

  private int count;

  EntryLogFile(Path folder, long firstIndex, Disk disk, IoRetry retry) throws IOException {
    this.firstIndex = firstIndex;
    this.disk = disk;
    this.retry = retry;
    path = folder.resolve(String.format(Locale.ROOT, "%019d.log", firstIndex));
    channel = Disk.openForWriting(path);
  }

  static long firstIndexOf(Path file) {
    return Long.parseLong(file.getFileName().toString().replace(".log", ""));
  }

  synchronized long lastIndex() {
    return firstIndex + count - 1;
  }

  synchronized long bytes() {
    return offsets[count];
  }

  void writeHeader() throws IOException {
    stamp = ThreadLocalRandom.current().nextLong();
    ByteBuffer header = EntryFormat.wrap(new byte[FILE_HEADER_BYTES]).putLong(MAGIC).putLong(stamp);
    retry.write(() -> disk.write(channel, header.rewind(), 0));
    disk.force(path, channel);
  }

  /**
   * Checks and indexes the entries. The newest file may have a torn tail, which is cut off.
   *
   * @param nextIndex the first index of the next file, or null for the newest
   */
  void recover(@Nullable Long nextIndex) throws IOException {
    long size = channel.size();
    ByteBuffer header = bytesAt(0, (int) Math.min(size, FILE_HEADER_BYTES));
    if (header.limit() < FILE_HEADER_BYTES || header.getLong(0) != MAGIC) {
      // No entry is written until the header has been synced.
      if (nextIndex != null || size > FILE_HEADER_BYTES) {
        throw damaged("is not a Raft log of this release");
      }
      writeHeader();
      return;
    }
    stamp = header.getLong(Long.BYTES);
    int forced = 0;
    for (ByteBuffer entry; (entry = entryAt(bytes(), count, size)) != null; ) {
      forced = entry.getInt(FORCED);
      add(entry.limit());
    }
    if (nextIndex == null
        ? hasEntryWrittenAfterNextWasSynced(size)
        : nextIndex != lastIndex() + 1) {
      throw damaged("has no sound entry " + (lastIndex() + 1));
    }
    if (nextIndex == null) {
      // After a failed sync, Linux goes on showing pages that it will never write.
      long from = forced == 0 ? 0 : offsets[forced];
      retry.write(() -> disk.rewrite(channel, from, bytes()));
      truncateAfter(lastIndex());
    }
  }

  /** Tells damage from a torn tail, by a search of what follows the last sound entry. */
  private boolean hasEntryWrittenAfterNextWasSynced(long size) throws IOException {
    for (long from = bytes(); from < size; from += Disk.BULK_WRITE_BYTES) {
      ByteBuffer block =
          bytesAt(from, (int) Math.min(Disk.BULK_WRITE_BYTES + HEADER_BYTES, size - from));
      for (int at = 0; at + HEADER_BYTES <= block.limit(); at++) {
        long number = block.getLong(at + STAMP) - stamp;
        if (number > count
            && number < size
            && block.getInt(at + FORCED) > count
            && entryAt(from + at, number, size) != null) {
          return true;
        }
      }
    }
    // A damaged stamp in the header would make every entry look torn.
    return count == 0 && size > FILE_HEADER_BYTES && soundBytesAt(bytes(), size) != null;
  }

  private @Nullable ByteBuffer entryAt(long at, long number, long end) throws IOException {
    ByteBuffer entry = soundBytesAt(at, end);
    return entry != null && entry.getLong(STAMP) == stamp + number ? entry : null;
  }

  /** The entry at an offset, with its header, if it is whole and its checksum holds. */
  private @Nullable ByteBuffer soundBytesAt(long at, long end) throws IOException {
    if (end - at < HEADER_BYTES) {
      return null;
    }
    int length = bytesAt(at, HEADER_BYTES).getInt(LENGTH);
    if (length < 0 || length > end - at - HEADER_BYTES) {
      return null;
    }
    ByteBuffer entry = bytesAt(at, HEADER_BYTES + length);
    return entry.getInt(CHECKSUM) == EntryFormat.checksum(entry.array(), 0, entry.limit())
        ? entry
        : null;
  }

  private ByteBuffer bytesAt(long at, int length) throws IOException {
    ByteBuffer bytes = EntryFormat.wrap(new byte[length]);
    disk.read(channel, bytes, at);
    return bytes.flip();
  }

  /**
   * Writes and syncs entries. Before a small write, {@code aheadBytes} are preallocated, so that
   * few syncs wait for the file system to allocate.
   */
  void append(List<byte[]> entries, long aheadBytes) throws IOException {
    long from = bytes();
    long length = entries.stream().mapToLong(entry -> HEADER_BYTES + entry.length).sum();
    if (from + length > preallocatedBytes && length <= Journal.SMALL_BATCH_BYTES) {
      preallocate(Math.max(from, preallocatedBytes), from + length + aheadBytes);
    }
    ByteBuffer out = EntryFormat.wrap(new byte[Math.toIntExact(length)]);
    long number = count;
    for (byte[] entry : entries) {
      int start = out.position();
      out.putInt(0).putLong(stamp + number++).putInt(entry.length).putInt(count).put(entry);
      out.putInt(start, EntryFormat.checksum(out.array(), start, out.position() - start));
    }
    retry.write(() -> disk.write(channel, out.rewind(), from));
    disk.force(path, channel);
    entries.forEach(entry -> add(HEADER_BYTES + entry.length));
  }

  private void preallocate(long from, long to) {
    try {
      disk.zero(channel, from, to, ZERO_WRITE_BYTES);
      preallocatedBytes = to;
    } catch (IOException diskFull) {
      // The write that follows needs less, and meets the same fault if it cannot have that.
      preallocatedBytes = from;
    }
  }

  private synchronized void add(int entryBytes) {
    if (count + 1 == offsets.length) {
      offsets = Arrays.copyOf(offsets, 2 * offsets.length);
    }
    offsets[count + 1] = offsets[count] + entryBytes;
    count++;
  }

  synchronized byte @Nullable [] read(long index) throws IOException {
    if (index < firstIndex || index > lastIndex()) {
      return null;
    }
    int number = (int) (index - firstIndex);
    ByteBuffer entry = entryAt(offsets[number], number, offsets[number + 1]);
    if (entry == null) {
      throw damaged("has no sound entry " + index);
    }
    return Arrays.copyOfRange(entry.array(), HEADER_BYTES, entry.limit());
  }

  /** The cut is synced before anything is written there, so no dropped entry can come back. */
  void truncateAfter(long lastKept) throws IOException {
    synchronized (this) {
      count = (int) (lastKept + 1 - firstIndex);
    }
    preallocatedBytes = bytes();
    disk.truncate(channel, preallocatedBytes);
    disk.force(path, channel);
  }

  private IOException damaged(String fault) {
    return damaged(path, fault);
  }

  static IOException damaged(Path path, String fault) {
    return new IOException(
        "The Raft log is damaged: "
            + path
            + " "
            + fault
            + ". Check the disk. If the group goes on without this replica, empty its data folder"
            + " and start it again: it then copies everything from the leader.");
  }

  @Override
  public synchronized void close() throws IOException {
    count = 0;
    channel.close();
  }
}
