package io.postern.store;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.concurrent.ThreadLocalRandom;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A filler file that is truncated, a block at a time, when another program fills the disk, so that
 * queues can still be drained. The writing thread owns it; any thread may ask for its figures.
 */
final class ReserveFile {
  static final String FILE = "reserve";

  private static final Logger LOG = LoggerFactory.getLogger(ReserveFile.class);

  /** One part in this many of the kept records: enough to acknowledge small messages. */
  private static final int SHARE = 4;

  private static final int MAX_BLOCKS = 32;

  /** On a small disk it covers one segment's copy, and as much again in acknowledgements. */
  private static final int MAX_SEGMENTS = 2;

  /** Free space that is never counted on: files grow by the block, and folders need some. */
  private static final int MARGIN_BLOCKS = 4;

  private final Path root;
  private final Disk disk;
  private final JournalSizes sizes;
  private final Path file;
  private final long blockBytes;
  private volatile long heldBytes;
  private volatile long wantedBytes;

  /** The size that the kept records called for, when the disk was last measured. */
  private long calledForBytes;

  ReserveFile(Path root, Disk disk, JournalSizes sizes) {
    this.root = root;
    this.disk = disk;
    this.sizes = sizes;
    file = root.resolve(FILE);
    blockBytes = sizes.blockBytes();
    heldBytes = file.toFile().length();
  }

  /** The free space, if the reserve were given up. It makes a system call. */
  long freeBytes() {
    return disk.usableBytes(root) + heldBytes;
  }

  /** How much of {@link #freeBytes} is for emergencies. */
  long withheldBytes() {
    return Math.max(wantedBytes, heldBytes) + MARGIN_BLOCKS * blockBytes;
  }

  boolean isDiskFull() {
    return disk.usableBytes(root) <= MARGIN_BLOCKS * blockBytes;
  }

  /** Gives up a block, and says whether it could. */
  boolean releaseBlock() {
    if (heldBytes == 0) {
      return false;
    }
    try {
      shrinkTo(Math.max(0, heldBytes - blockBytes));
      return true;
    } catch (IOException e) {
      LOG.debug("Cannot shrink {}", file, e);
      return false;
    }
  }

  /** Shrinks to suit the records. Only a start does so, because growing again costs writes. */
  void fit(long keptBytes) throws IOException {
    growFor(keptBytes);
    if (heldBytes > wantedBytes) {
      shrinkTo(wantedBytes);
    }
  }

  void growFor(long keptBytes) {
    long calledFor = Math.min(MAX_BLOCKS, 1 + keptBytes / SHARE / blockBytes) * blockBytes;
    if (calledFor != calledForBytes) {
      calledForBytes = calledFor;
      long segmentBytes = sizes.segmentBytesOn(freeBytes() + keptBytes);
      long most = MAX_SEGMENTS * segmentBytes + SegmentFile.CREATION_BYTES;
      wantedBytes = Math.min(calledFor, Math.max(1, most / blockBytes) * blockBytes);
    }
    if (heldBytes < wantedBytes && freeBytes() > withheldBytes() - blockBytes) {
      try {
        grow();
      } catch (IOException e) {
        LOG.debug("Cannot grow {}; the next sync tries again", file, e);
      }
      heldBytes = file.toFile().length();
    }
  }

  /** Zeros would take no space on a file system that compresses. */
  private void grow() throws IOException {
    ByteBuffer noise = ByteBuffer.allocate((int) Math.min(blockBytes, Disk.BULK_WRITE_BYTES));
    while (noise.hasRemaining()) {
      noise.putLong(ThreadLocalRandom.current().nextLong());
    }
    try (FileChannel channel = Disk.openForWriting(file)) {
      for (long at = heldBytes; at < wantedBytes; at += noise.capacity()) {
        noise.clear().limit((int) Math.min(noise.capacity(), wantedBytes - at));
        disk.write(channel, noise, at);
      }
    }
  }

  private void shrinkTo(long bytes) throws IOException {
    try (FileChannel channel = Disk.openForWriting(file)) {
      disk.truncate(channel, bytes);
    }
    heldBytes = bytes;
  }
}
