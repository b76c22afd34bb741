package io.postern.store;

import java.util.ArrayList;
import java.util.List;
import java.util.function.LongSupplier;

/** Gives out positions, and so decides where segments end. The journal's writer owns it. */
final class PositionAllocator {
  /** Even a segment that should end with its batch ends here, so that offsets fit in 32 bits. */
  private static final long MAX_SEGMENT_BYTES = 512 << 20;

  private final JournalSizes sizes;
  private final LongSupplier diskSize;
  private final boolean endsWithinBatches;

  /** The totals before a segment: record bytes, and disk bytes with the overhead of batches. */
  private record Start(long recordBytes, long diskBytes) {}

  /** One for each kept segment, oldest first. */
  private final List<Start> starts = new ArrayList<>();

  private int oldest;
  private long totalBytes;
  private long totalDiskBytes;
  private int offset;
  private long capacity;
  private long overheadBytes;
  private long largestFinishedBytes;

  private PositionAllocator(JournalSizes sizes, LongSupplier diskSize, boolean endsWithinBatches) {
    this.sizes = sizes;
    this.diskSize = diskSize;
    this.endsWithinBatches = endsWithinBatches;
    capacity = sizes.firstSegmentBytes();
  }

  /** Ends a segment with the record that fills it. */
  static PositionAllocator withinBatches(JournalSizes sizes, LongSupplier diskSize) {
    return new PositionAllocator(sizes, diskSize, true);
  }

  /** Ends a segment with the batch that fills it, so that a snapshot can be taken there. */
  static PositionAllocator betweenBatches(JournalSizes sizes, LongSupplier diskSize) {
    return new PositionAllocator(sizes, diskSize, false);
  }

  void resumeAfter(JournalFolder recovered) {
    oldest = recovered.manifest().oldest();
    starts.add(new Start(0, 0));
    for (Segment segment : recovered.segments().values()) {
      totalBytes += segment.end().offset();
      totalDiskBytes += segment.end().fileOffset();
      starts.add(new Start(totalBytes, totalDiskBytes));
    }
    findLargest();
  }

  /** A record never spans segments, so the last record may take a segment beyond its capacity. */
  long next(int recordBytes) {
    long position = Segment.position(current(), offset);
    offset += recordBytes;
    totalBytes += recordBytes;
    totalDiskBytes += recordBytes;
    if (offset + overheadBytes >= (endsWithinBatches ? capacity : MAX_SEGMENT_BYTES)) {
      endSegment();
    }
    return position;
  }

  void endSegment() {
    starts.add(new Start(totalBytes, totalDiskBytes));
    largestFinishedBytes = Math.max(largestFinishedBytes, offset);
    offset = 0;
    overheadBytes = 0;
    capacity = Math.min(2 * capacity, sizes.segmentBytesOn(diskSize.getAsLong()));
  }

  /** Counts disk space that holds no record. */
  void countOverhead(long bytes) {
    overheadBytes += bytes;
    totalDiskBytes += bytes;
  }

  /**
   * Runs between batches. Ends the open segment if it is full, or if other programs have left too
   * little of the disk to copy it.
   */
  void fitToDisk() {
    capacity = Math.min(capacity, 2 * sizes.segmentBytesOn(diskSize.getAsLong()));
    if (offset > 0 && offset + (endsWithinBatches ? 0 : overheadBytes) >= capacity) {
      endSegment();
    }
  }

  int oldest() {
    return oldest;
  }

  int current() {
    return oldest + starts.size() - 1;
  }

  long bytesIn(int first, int end) {
    return Math.max(0, bytesBefore(end) - bytesBefore(first));
  }

  private long bytesBefore(int segment) {
    return segment > current()
        ? totalBytes
        : starts.get(Math.max(segment, oldest) - oldest).recordBytes();
  }

  void dropBefore(int segment) {
    starts.subList(0, segment - oldest).clear();
    oldest = segment;
    findLargest();
  }

  private void findLargest() {
    largestFinishedBytes = 0;
    for (int segment = oldest; segment < current(); segment++) {
      largestFinishedBytes = Math.max(largestFinishedBytes, bytesIn(segment, segment + 1));
    }
  }

  /** The record bytes in the largest kept segment, counting the open one as full. */
  long largestBytes() {
    return Math.max(largestFinishedBytes, capacity);
  }

  /** About how much of the disk all segments have taken, discarded ones included. */
  long totalDiskBytes() {
    return totalDiskBytes;
  }

  long keptDiskBytes() {
    return totalDiskBytes - starts.get(0).diskBytes();
  }
}
