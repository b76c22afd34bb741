package io.postern.store;

import io.postern.store.Segment.Boundary;
import java.util.Arrays;

/** A sparse index from one segment's record offsets to file offsets. Any thread may call it. */
final class OffsetIndex {
  private static final int SPACING_BYTES = 32 << 10;

  private int[] offsets = new int[16];
  private long[] fileOffsets = new long[16];
  private int count;

  /** About the heap needed to index this many bytes of segments, with room to grow. */
  static long heapBytesFor(long fileBytes) {
    return fileBytes / SPACING_BYTES * 2 * Long.BYTES;
  }

  /** Adds a boundary, if it is far enough beyond the last. */
  synchronized void add(Boundary boundary) {
    if (count > 0 && boundary.fileOffset() < fileOffsets[count - 1] + SPACING_BYTES) {
      return;
    }
    if (count == offsets.length) {
      offsets = Arrays.copyOf(offsets, count + count / 2);
      fileOffsets = Arrays.copyOf(fileOffsets, offsets.length);
    }
    offsets[count] = boundary.offset();
    fileOffsets[count++] = boundary.fileOffset();
  }

  /** The last indexed boundary at or before a record offset. There must be one. */
  synchronized Boundary floor(int offset) {
    int found = Arrays.binarySearch(offsets, 0, count, offset);
    int index = found >= 0 ? found : -found - 2;
    return new Boundary(offsets[index], fileOffsets[index]);
  }
}
