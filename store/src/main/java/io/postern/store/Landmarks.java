package io.postern.store;

import io.postern.store.Segment.Place;
import java.util.Arrays;

/** Places at intervals along one segment, in order. Any thread may call it. */
final class Landmarks {
  private static final int SPACING_BYTES = 32 << 10;

  private int[] offsets = new int[16];
  private long[] fileOffsets = new long[16];
  private int count;

  /** About the heap that the places of so many bytes of segments take, with room to grow. */
  static long heapBytesFor(long fileBytes) {
    return fileBytes / SPACING_BYTES * 2 * Long.BYTES;
  }

  /** Keeps a place, if it is far enough beyond the last. */
  synchronized void pass(Place place) {
    if (count > 0 && place.fileOffset() < fileOffsets[count - 1] + SPACING_BYTES) {
      return;
    }
    if (count == offsets.length) {
      offsets = Arrays.copyOf(offsets, count + count / 2);
      fileOffsets = Arrays.copyOf(fileOffsets, offsets.length);
    }
    offsets[count] = place.offset();
    fileOffsets[count++] = place.fileOffset();
  }

  /** The nearest that is not after a record offset. There must be one. */
  synchronized Place before(int offset) {
    int found = Arrays.binarySearch(offsets, 0, count, offset);
    int index = found >= 0 ? found : -found - 2;
    return new Place(offsets[index], fileOffsets[index]);
  }
}
