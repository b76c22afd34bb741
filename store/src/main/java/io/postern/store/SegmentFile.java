package io.postern.store;

import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.MappedByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import net.openhft.chronicle.core.OS;
import net.openhft.chronicle.core.io.IOTools;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Claims space in, and forces, the file that Chronicle is writing. The writing thread owns it.
 *
 * <p>Chronicle writes through a mapping, where a full disk is a crash. So every page is first
 * claimed by writing zeros to it, which fails with an exception instead.
 */
final class SegmentFile implements Closeable {
  private static final Logger LOG = LoggerFactory.getLogger(SegmentFile.class);

  /** Covers Chronicle's header, and a whole number of pages on every platform. */
  private static final int INITIAL_BYTES = 64 << 10;

  /** Space that is shown to be free, and left so, for Chronicle's first stores to copy pages to. */
  private static final int HEADROOM_BYTES = 256 << 10;

  /** What the two files of a new segment may take before it holds a record. */
  static final int CREATION_BYTES = 2 * INITIAL_BYTES + HEADROOM_BYTES;

  private final Path path;
  private final Disk disk;
  private final int blockBytes;
  private final FileChannel channel;
  private long preallocatedBytes = INITIAL_BYTES;
  private long forcedBytes;
  private long lastSyncBytes;

  /** How much of the claim has its blocks on disk, so that a sync there changes nothing else. */
  private long preallocatedOnDiskBytes;

  /** Maps the claimed space that is still to be filled, only to name ranges of it to the kernel. */
  private @Nullable MappedByteBuffer tail;

  SegmentFile(Path path, Disk disk, JournalSizes sizes) throws IOException {
    this.path = path;
    this.disk = disk;
    blockBytes = sizes.blockBytes();
    channel = Disk.openForWriting(path);
  }

  /** Creates a file, and its folder, with the first pages claimed. */
  static void create(Path path, Disk disk, boolean withHeadroom) throws IOException {
    Files.createDirectories(path.getParent());
    try (FileChannel created = Disk.openForWriting(path)) {
      disk.zero(created, 0, INITIAL_BYTES, Disk.PAGE_BYTES);
      if (withHeadroom) {
        long end = INITIAL_BYTES + HEADROOM_BYTES;
        disk.zero(created, INITIAL_BYTES, end, Disk.BULK_WRITE_BYTES);
        disk.truncate(created, INITIAL_BYTES);
      }
    }
  }

  boolean isPreallocated(long bytes) {
    return bytes <= preallocatedBytes;
  }

  boolean isPreallocatedOnDisk(long bytes) {
    return bytes <= preallocatedOnDiskBytes;
  }

  /**
   * Claims a page at a time, because the kernel caches a large write as one unit and writes all of
   * it back when one byte changes.
   */
  void preallocate(long neededBytes) throws IOException {
    if (!isPreallocated(neededBytes)) {
      long end = OS.pageAlign(neededBytes);
      disk.zero(channel, preallocatedBytes, end, Disk.PAGE_BYTES);
      preallocatedBytes = end;
    }
  }

  /**
   * Claims twice what the last sync used, if it was small, up to a block ahead. So few small syncs
   * wait for the file system to allocate, and none for a whole block of zeros. A large one had
   * better allocate its own blocks than have them written twice.
   */
  void preallocateAhead() {
    if (lastSyncBytes <= Journal.SMALL_BATCH_BYTES
        && preallocatedBytes - forcedBytes < blockBytes) {
      try {
        preallocate(preallocatedBytes + 2 * lastSyncBytes);
      } catch (IOException diskFull) {
        LOG.trace("The entry that needs this space will meet the same fault", diskFull);
      }
    }
  }

  /** Writes past the mapping. Where that goes beyond the claim, it is a claim too. */
  void write(ByteBuffer bytes, long at) throws IOException {
    long end = at + bytes.remaining();
    disk.write(channel, bytes, at);
    preallocatedBytes = Math.max(preallocatedBytes, end);
  }

  void read(ByteBuffer bytes, long at) throws IOException {
    disk.read(channel, bytes, at);
  }

  void rewriteUpTo(long bytes) throws IOException {
    disk.rewrite(channel, 0, bytes);
  }

  void force() throws IOException {
    disk.force(path, channel);
  }

  /**
   * Each append also changes Chronicle's header page, which recovery has no use for. Forcing only
   * the new range halves what a small commit writes. Linux gives a range the promise of fdatasync.
   */
  void forceUpTo(long bytes) throws IOException {
    if (isPreallocatedOnDisk(bytes)) {
      if (tail == null) {
        tail =
            channel.map(
                FileChannel.MapMode.READ_WRITE, forcedBytes, preallocatedOnDiskBytes - forcedBytes);
      }
      disk.forceRange(path, tail, preallocatedOnDiskBytes - tail.capacity(), forcedBytes, bytes);
    } else {
      force();
      preallocatedOnDiskBytes = preallocatedBytes;
      unmap();
    }
    lastSyncBytes = bytes - forcedBytes;
    forcedBytes = bytes;
  }

  private void unmap() {
    if (tail != null) {
      IOTools.clean(tail);
      tail = null;
    }
  }

  @Override
  public void close() throws IOException {
    try (channel) {
      unmap();
    }
  }
}
