package io.postern.manager.state;

import com.carrotsearch.hppc.IntIntHashMap;
import com.carrotsearch.hppc.IntLongHashMap;
import io.postern.store.Journal;

/** How much of each journal segment is still needed. Owned by the core's thread. */
public final class SegmentUsage {
  private final IntIntHashMap references = new IntIntHashMap();
  private final IntLongHashMap bytes = new IntLongHashMap();
  private long liveBytes;

  /** Keeps the segment of a position from being discarded, until the matching release. */
  public void retain(long position, int recordBytes) {
    int segment = Journal.segmentOf(position);
    references.addTo(segment, 1);
    bytes.addTo(segment, recordBytes);
    liveBytes += recordBytes;
  }

  public void release(long position, int recordBytes) {
    int segment = Journal.segmentOf(position);
    liveBytes -= recordBytes;
    if (references.addTo(segment, -1) == 0) {
      references.remove(segment);
      bytes.remove(segment);
    } else {
      bytes.addTo(segment, -recordBytes);
    }
  }

  public boolean isNeeded(int segment) {
    return references.containsKey(segment);
  }

  public long liveBytes(int segment) {
    return bytes.get(segment);
  }

  public long liveBytes() {
    return liveBytes;
  }
}
