package io.postern.store;

import java.util.function.LongSupplier;

/**
 * The disk's free space, less the bytes appended and not yet written. It samples the file system
 * after some time, traffic or deletion, and subtracts appends in between. Owned by the appending
 * thread.
 */
final class FreeSpace {
  private static final int SAMPLE_BYTES = 256 << 10;

  private final LongSupplier measured;
  private final JournalWriter writer;
  private final JournalExecutor executor;

  private long sampledAtNs;
  private long sampledAppendedBytes;
  private int sampledDeletedBefore;

  /** The free space there would be, had nothing been appended since the start. */
  private long baseBytes;

  FreeSpace(LongSupplier measured, JournalWriter writer, JournalExecutor executor) {
    this.measured = measured;
    this.writer = writer;
    this.executor = executor;
    expire();
  }

  /** Has the next call of {@link #bytes} measure again. */
  void expire() {
    sampledAtNs = executor.nowNs() - executor.spaceSampleNs();
  }

  /** Includes the reserve. Takes the record bytes that have been appended since the start. */
  long bytes(long appendedBytes) {
    long nowNs = executor.nowNs();
    int deletedBefore = writer.deletedBefore();
    if (nowNs - sampledAtNs >= executor.spaceSampleNs()
        || appendedBytes - sampledAppendedBytes >= SAMPLE_BYTES
        || deletedBefore != sampledDeletedBefore) {
      sampledAtNs = nowNs;
      sampledAppendedBytes = appendedBytes;
      sampledDeletedBefore = deletedBefore;
      baseBytes = writer.writtenBytes() + measured.getAsLong();
    }
    return baseBytes - appendedBytes;
  }
}
