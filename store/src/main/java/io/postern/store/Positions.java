package io.postern.store;

import java.util.ArrayList;
import java.util.List;
import java.util.function.LongSupplier;

/** Gives out positions, and so decides where segments end. The journal's writer owns it. */
final class Positions {
  /** What a commit may add to the file: its entry and a witness, each framed and padded. */
  private static final int COMMIT_BYTES = 2 * (Entry.HEADER_BYTES + 8);

  /** The open segment cannot be reclaimed, so it gets no more than this share of the free space. */
  private static final int FREE_SPACE_SHARE = 8;

  private final Sizes sizes;
  private final LongSupplier room;

  /** For each kept segment, oldest first, the record bytes that came before it. */
  private final List<Long> starts = new ArrayList<>();

  private int oldest;
  private long totalBytes;
  private int offset;
  private long capacity;
  private long overheadBytes;

  Positions(Sizes sizes, LongSupplier room) {
    this.sizes = sizes;
    this.room = room;
    capacity = sizes.firstSegmentBytes();
  }

  void resumeAfter(JournalFolder recovered) {
    oldest = recovered.manifest().oldest();
    starts.add(0L);
    for (Segment segment : recovered.segments().values()) {
      totalBytes += segment.end().offset();
      starts.add(totalBytes);
    }
  }

  /** A record never spans segments: the one that fills a segment stretches it. */
  long next(int recordBytes) {
    long position = Segment.position(current(), offset);
    offset += recordBytes;
    totalBytes += recordBytes;
    if (offset + overheadBytes >= capacity) {
      starts.add(totalBytes);
      offset = 0;
      overheadBytes = 0;
      long most = Math.min(sizes.largestSegmentBytes(), room.getAsLong() / FREE_SPACE_SHARE);
      capacity = Math.max(sizes.firstSegmentBytes(), Math.min(2 * capacity, most));
    }
    return position;
  }

  void countCommit() {
    overheadBytes += COMMIT_BYTES;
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
    return segment > current() ? totalBytes : starts.get(Math.max(segment, oldest) - oldest);
  }

  void dropBefore(int segment) {
    starts.subList(0, segment - oldest).clear();
    oldest = segment;
  }
}
