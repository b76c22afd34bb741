package io.postern.manager.state;

import com.carrotsearch.hppc.IntObjectHashMap;
import io.postern.store.Journal;
import java.util.BitSet;

/**
 * How much of each journal segment is still needed. A long message counts in full in the segment of
 * its oldest part, since later segments are kept as long as that one.
 *
 * <p>Owned by the core's thread.
 */
public final class SegmentUsage {
  private final IntObjectHashMap<Usage> segments = new IntObjectHashMap<>();
  private long liveBytes;

  private static final class Usage {
    /** The slots and register entries, which the reclaimer can move. */
    int references;

    /** Reads in progress and staged messages, which the reclaimer cannot move. */
    int pins;

    long bytes;

    /** The chunks of all slots that have ever referred to the segment. */
    final BitSet chunks = new BitSet();
  }

  /** Keeps the segment of a position for a register entry, until the matching release. */
  void retain(long position, int recordBytes) {
    change(position, 1, 0, recordBytes);
  }

  /** Keeps the segment of a position for a slot, until the matching release. */
  void retain(long position, int recordBytes, int slot) {
    change(position, 1, 0, recordBytes).chunks.set(slot / Slots.CHUNK);
  }

  void release(long position, int recordBytes) {
    change(position, -1, 0, -recordBytes);
  }

  /** Keeps the segment of a position for a read, or for records that no slot names yet. */
  public void pin(long position, int recordBytes) {
    change(position, 0, 1, recordBytes);
  }

  public void unpin(long position, int recordBytes) {
    change(position, 0, -1, -recordBytes);
  }

  private Usage change(long position, int references, int pins, int bytes) {
    int segment = Journal.segmentOf(position);
    Usage usage = segments.get(segment);
    if (usage == null) {
      usage = new Usage();
      segments.put(segment, usage);
    }
    usage.references += references;
    usage.pins += pins;
    usage.bytes += bytes;
    liveBytes += bytes;
    if (usage.references == 0 && usage.pins == 0) {
      segments.remove(segment);
    }
    return usage;
  }

  public boolean isNeeded(int segment) {
    return segments.containsKey(segment);
  }

  /** Whether a slot or a register entry needs a segment, and not only a pin. */
  public boolean isReferenced(int segment) {
    Usage usage = segments.get(segment);
    return usage != null && usage.references > 0;
  }

  /** The first chunk, from this one on, whose slots may refer to a segment; or -1. */
  public int nextChunk(int segment, int fromChunk) {
    Usage usage = segments.get(segment);
    return usage == null ? -1 : usage.chunks.nextSetBit(fromChunk);
  }

  public long liveBytes(int segment) {
    Usage usage = segments.get(segment);
    return usage == null ? 0 : usage.bytes;
  }

  public long liveBytes() {
    return liveBytes;
  }
}
