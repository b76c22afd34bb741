package io.postern.store;

import java.io.EOFException;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.MappedByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Set;
import net.openhft.chronicle.core.OS;
import net.openhft.chronicle.core.io.IOTools;

/** The operations on which durability and space depend. A simulation overrides them. */
class Disk {
  static final int PAGE_BYTES = 4096;
  static final int BULK_WRITE_BYTES = 256 << 10;

  private static final int FORCE_STEP_BYTES = 512 << 10;
  private static final ByteBuffer ZEROS = ByteBuffer.allocateDirect(BULK_WRITE_BYTES);

  /** Linux file systems that overwrite in place. An overlay is nearly always on one of these. */
  private static final Set<String> IN_PLACE =
      Set.of("ext2", "ext3", "ext4", "xfs", "tmpfs", "overlay");

  /**
   * Whether entries may be written through a mapping. On a copy-on-write disk any store may need
   * new space, and the lack of it can crash the JVM. Off Linux, neither reads, writes nor {@link
   * #force} need agree with a mapping, and Windows locks the file whenever Chronicle extends it.
   */
  boolean isSafeToMap(Path folder) {
    try {
      return OS.isLinux() && IN_PLACE.contains(Files.getFileStore(folder).type());
    } catch (IOException unknown) {
      return false;
    }
  }

  /**
   * Linux reports a failed write to each opening of a file. Elsewhere a later sync might take an
   * earlier one's error, and the earlier succeed.
   */
  boolean isSafeToOverlapSyncs() {
    return OS.isLinux();
  }

  /**
   * Forces a file's bytes and length: {@code fdatasync} on Linux, {@code F_FULLFSYNC} on macOS and
   * {@code FlushFileBuffers} on Windows. Only the first covers what was written through a mapping.
   */
  void force(Path file, FileChannel channel) throws IOException {
    channel.force(false);
  }

  /** Forces a range of a file, through a mapping of it that begins at {@code mappedFrom}. */
  void forceRange(Path file, MappedByteBuffer mapping, long mappedFrom, long from, long to)
      throws IOException {
    try {
      mapping.force((int) (from - mappedFrom), (int) (to - from));
    } catch (UncheckedIOException e) {
      throw e.getCause();
    }
  }

  /**
   * As {@link #force}, for a file with much to write. It goes a piece at a time where it can, so
   * that other files' syncs wait for one piece and not for all.
   */
  void forceInSteps(Path file, FileChannel channel) throws IOException {
    long bytes = channel.size();
    if (bytes > FORCE_STEP_BYTES && isSafeToMap(file)) {
      MappedByteBuffer mapping = channel.map(FileChannel.MapMode.READ_WRITE, 0, bytes);
      try {
        for (long at = 0; at < bytes; at += FORCE_STEP_BYTES) {
          forceRange(file, mapping, 0, at, Math.min(bytes, at + FORCE_STEP_BYTES));
        }
      } finally {
        IOTools.clean(mapping);
      }
    }
    force(file, channel);
  }

  /** Syncs a folder's directory entries. */
  void forceFolder(Path folder) throws IOException {
    // Java cannot open a folder on Windows. NTFS logs names in order, ahead of the next flush.
    if (File.separatorChar == '/') {
      try (FileChannel channel = FileChannel.open(folder, StandardOpenOption.READ)) {
        channel.force(true);
      }
    }
  }

  void delete(Path path) throws IOException {
    Files.deleteIfExists(path);
  }

  /** Preallocates by writing zeros, in writes of at most {@code writeBytes}. */
  void zero(FileChannel channel, long from, long to, int writeBytes) throws IOException {
    ByteBuffer zeros = ZEROS.duplicate();
    for (long at = from; at < to; ) {
      int length = (int) Math.min(writeBytes, to - at);
      write(channel, zeros.clear().limit(length), at);
      at += length;
    }
  }

  /** Writes all that remains in a buffer. A full disk is an exception here. */
  void write(FileChannel channel, ByteBuffer bytes, long at) throws IOException {
    for (long next = at; bytes.hasRemaining(); ) {
      next += channel.write(bytes, next);
    }
  }

  /** Fills what remains in a buffer. */
  void read(FileChannel channel, ByteBuffer bytes, long at) throws IOException {
    for (long next = at; bytes.hasRemaining(); ) {
      int count = channel.read(bytes, next);
      if (count < 0) {
        throw new EOFException("A segment ends early, at byte " + next);
      }
      next += count;
    }
  }

  /** Writes a range over itself, so that the next {@link #force} is sure to cover it. */
  void rewrite(FileChannel channel, long from, long to) throws IOException {
    ByteBuffer bytes = ByteBuffer.allocate((int) Math.min(BULK_WRITE_BYTES, to - from));
    for (long at = from; at < to; at += bytes.capacity()) {
      read(channel, bytes.clear().limit((int) Math.min(bytes.capacity(), to - at)), at);
      write(channel, bytes.flip(), at);
    }
  }

  void truncate(FileChannel channel, long bytes) throws IOException {
    channel.truncate(bytes);
  }

  long usableBytes(Path folder) {
    return folder.toFile().getUsableSpace();
  }

  static FileChannel openForWriting(Path file) throws IOException {
    return FileChannel.open(
        file, StandardOpenOption.CREATE, StandardOpenOption.READ, StandardOpenOption.WRITE);
  }
}
