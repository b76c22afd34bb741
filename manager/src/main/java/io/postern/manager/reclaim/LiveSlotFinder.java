package io.postern.manager.reclaim;

import com.carrotsearch.hppc.IntArrayList;
import com.carrotsearch.hppc.LongArrayList;
import io.postern.manager.state.SegmentUsage;
import io.postern.manager.state.Slots;
import io.postern.store.Journal;
import java.util.Arrays;

/**
 * Finds the slots that refer to one segment, a few chunks in each turn, and then lists them by
 * message in the segment's order. If there are too many it keeps only the first, and leaves the
 * rest to another scan.
 *
 * <p>Owned by the core's thread.
 */
final class LiveSlotFinder {
  private static final int CHUNKS_PER_TURN = 8;
  private static final int KEPT_SLOTS = 16 * 1024;

  private final int segment;
  private final Slots slots;
  private final SegmentUsage usage;

  /** Each has an offset in the segment as its upper half, and a slot as its lower. */
  private final LongArrayList found = new LongArrayList();

  private int chunk;
  private int endOffset = Integer.MAX_VALUE;
  private int trimAtSize = 2 * KEPT_SLOTS;
  private int next;

  LiveSlotFinder(int segment, Slots slots, SegmentUsage usage) {
    this.segment = segment;
    this.slots = slots;
    this.usage = usage;
    chunk = usage.nextChunk(segment, 0);
  }

  int segment() {
    return segment;
  }

  /** Does a turn's worth of searching, if any is left, and says whether the search is over. */
  boolean search() {
    if (chunk < 0) {
      return true;
    }
    for (int i = 0; i < CHUNKS_PER_TURN && chunk >= 0; i++) {
      searchChunk();
      chunk = usage.nextChunk(segment, chunk + 1);
    }
    if (chunk < 0) {
      sort();
    }
    return chunk < 0;
  }

  private void searchChunk() {
    for (int slot = chunk * Slots.CHUNK; slot < (chunk + 1) * Slots.CHUNK; slot++) {
      if (isInSegment(slot) && (int) slots.position(slot) < endOffset) {
        found.add(slots.position(slot) << Integer.SIZE | slot);
      }
    }
    if (found.size() >= trimAtSize) {
      trim();
    }
  }

  /** The slots of one message are never parted, or it would be copied once for each part. */
  private void trim() {
    sort();
    endOffset = Math.max(offsetAt(KEPT_SLOTS), offsetAt(0) + 1);
    while (offsetAt(found.size() - 1) >= endOffset) {
      found.elementsCount--;
    }
    trimAtSize = Math.max(found.size(), KEPT_SLOTS) + KEPT_SLOTS;
  }

  private void sort() {
    Arrays.sort(found.buffer, 0, found.size());
  }

  private int offsetAt(int index) {
    return (int) (found.get(index) >>> Integer.SIZE);
  }

  private boolean isInSegment(int slot) {
    return slots.holdsMessage(slot) && Journal.segmentOf(slots.position(slot)) == segment;
  }

  /** Adds the next messages that are still in the segment to a batch, until that is full. */
  void fill(CopyBatch batch) {
    while (next < found.size()) {
      IntArrayList sharers = new IntArrayList(1);
      int end = next;
      for (; end < found.size() && offsetAt(end) == offsetAt(next); end++) {
        if (isInSegment((int) found.get(end))) {
          sharers.add((int) found.get(end));
        }
      }
      if (!sharers.isEmpty() && !batch.add(sharers.toArray())) {
        return;
      }
      next = end;
    }
  }
}
