package io.postern.store;

import java.io.File;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.MappedByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;

/** The operations on which durability and space depend. A simulation overrides them. */
class Disk {
  static final int PAGE_BYTES = 4096;
  static final int BULK_WRITE_BYTES = 256 << 10;

  private static final ByteBuffer ZEROS = ByteBuffer.allocateDirect(BULK_WRITE_BYTES);

  /** Forces a file's bytes and length, including what was written through a mapping. */
  void force(Path file, FileChannel channel) throws IOException {
    channel.force(false);
  }

  /** Forces a range of a file, through a mapping of it that begins at {@code mappedFrom}. */
  void forceRange(Path file, MappedByteBuffer mapping, long mappedFrom, long from, long to)
      throws IOException {
    mapping.force((int) (from - mappedFrom), (int) (to - from));
  }

  /** Forces the names in a folder. */
  void forceFolder(Path folder) throws IOException {
    // Windows cannot open a folder as a file.
    if (File.separatorChar == '/') {
      try (FileChannel channel = FileChannel.open(folder, StandardOpenOption.READ)) {
        channel.force(true);
      }
    }
  }

  void delete(Path path) throws IOException {
    Files.deleteIfExists(path);
  }

  /** Claims space by writing zeros, in writes of at most {@code writeBytes}. */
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

  long usableBytes(Path folder) {
    return folder.toFile().getUsableSpace();
  }

  static FileChannel openForWriting(Path file) throws IOException {
    return FileChannel.open(
        file, StandardOpenOption.CREATE, StandardOpenOption.READ, StandardOpenOption.WRITE);
  }
}
