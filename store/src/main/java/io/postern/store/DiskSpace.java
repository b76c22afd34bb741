package io.postern.store;

/**
 * How many bytes of its disk a journal has taken, and how many more it can take for each purpose.
 * Each of the three limits is tighter than the one before it, and the last two may be negative.
 *
 * @param total what the journal has or could have
 * @param written what the segments have taken, discarded ones included; it only grows
 * @param kept what the kept segments take
 * @param forCopies leaves half of the reserve, for acknowledgements
 * @param forRecords leaves the reserve, what is {@linkplain Journal#setAside set aside}, and room
 *     to copy the largest segment forward
 * @param forMessages also leaves room to record deliveries while segments are being copied
 */
public record DiskSpace(
    long total, long written, long kept, long forCopies, long forRecords, long forMessages) {
  /** One part in this many of the disk is kept from new messages, for the records of deliveries. */
  private static final int DRAIN_SHARE = 32;

  /** Divides the free space. {@code withheldBytes} of it are the reserve and its margin. */
  static DiskSpace of(
      long freeBytes, long withheldBytes, long setAsideBytes, PositionAllocator positions) {
    long totalBytes = freeBytes + positions.keptDiskBytes();
    long forRecords = freeBytes - withheldBytes - positions.largestBytes() - setAsideBytes;
    return new DiskSpace(
        totalBytes,
        positions.totalDiskBytes(),
        positions.keptDiskBytes(),
        freeBytes - Math.min(freeBytes, withheldBytes) / 2,
        forRecords,
        forRecords - totalBytes / DRAIN_SHARE);
  }
}
