package io.postern.store;

/**
 * The disk's free space, less the bytes appended and not yet written. It samples the file system
 * after some time, traffic or deletion, and subtracts appends in between. Owned by the appending
 * thread.
 */
final class FreeSpace {
  private static final int SAMPLE_BYTES = 256 << 10;

  private final ReserveFile reserve;
  private final JournalWriter writer;
  private final JournalExecutor executor;

  private long sampledAtNs;
  private long sampledAppendedBytes;
  private int sampledDeletedBefore;

  /** The free space there would be, had nothing been appended since the start. */
  private long baseBytes;

  FreeSpace(ReserveFile reserve, JournalWriter writer, JournalExecutor executor) {
    this.reserve = reserve;
    this.writer = writer;
    this.executor = executor;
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
      baseBytes = writer.writtenBytes() + reserve.freeBytes();
    }
    return baseBytes - appendedBytes;
  }
}
