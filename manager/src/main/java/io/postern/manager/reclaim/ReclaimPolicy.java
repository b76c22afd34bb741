package io.postern.manager.reclaim;

import io.postern.manager.state.SegmentUsage;
import io.postern.store.DiskSpace;
import io.postern.store.Journal;

/**
 * Decides when the oldest segment is worth copying forward. It keeps the copying in proportion to
 * other traffic, so an idle queue manager stops copying.
 *
 * <p>Owned by the core's thread.
 */
final class ReclaimPolicy {
  /** A segment that is live for less than one part in this many is always worth copying. */
  private static final int SPARSE = 16;

  private static final int SMALL_SEGMENT_BYTES = 64 * 1024;
  private static final int MAX_SMALL_SEGMENTS = 64;

  /**
   * Less garbage than this share of the disk is not worth a pass over a whole backlog. New messages
   * leave twice as much for other records, so a pass starts before those have used it up.
   */
  private static final int MIN_GAIN_SHARE = 64;

  private final Journal journal;
  private final SegmentUsage usage;

  /** The segments before this one are merged, however much of them is live. */
  private final int mergeBefore;

  /** The segment that was open when the latest pass for lack of room began. */
  private int passEnd;

  private long garbageMadeAtPass = Long.MIN_VALUE / 2;
  private long copiedBytes;

  /** Each restart leaves a small segment. If it finds too many of those, they are merged. */
  ReclaimPolicy(Journal journal, SegmentUsage usage) {
    this.journal = journal;
    this.usage = usage;
    int current = journal.currentSegment();
    long count = (long) current - journal.oldestSegment();
    long bytes = journal.bytesIn(journal.oldestSegment(), current);
    mergeBefore = count > MAX_SMALL_SEGMENTS && bytes < count * SMALL_SEGMENT_BYTES ? current : 0;
  }

  /**
   * Whether to copy what is live in the oldest segment, which is not the open one.
   *
   * @param wantedBytes the room that a send is waiting for
   */
  boolean shouldCopy(DiskSpace space, long wantedBytes) {
    int oldest = journal.oldestSegment();
    if (oldest < mergeBefore || isMostlyGarbage(oldest)) {
      return true;
    }
    // Starting while half of the spare space is left lets traffic go on during the pass.
    long reclaimable = reclaimableBytes(space);
    if (reclaimable == 0 || space.forMessages() >= Math.max(reclaimable, wantedBytes)) {
      return false;
    }
    if (oldest > passEnd) {
      passEnd = journal.currentSegment();
      garbageMadeAtPass = garbageMade(space);
    }
    return true;
  }

  /**
   * With this ratio an idle backlog is copied once for each time that its size in other traffic
   * goes by. Little of the segment just filled is copied, as its messages are about to be consumed.
   */
  private boolean isMostlyGarbage(int oldest) {
    int justFilled = journal.currentSegment() - 1;
    boolean sparse = usage.liveBytes(oldest) * SPARSE < journal.bytesIn(oldest, oldest + 1);
    if (oldest == justFilled) {
      return sparse && usage.liveBytes(oldest) < SMALL_SEGMENT_BYTES;
    }
    return sparse || journal.bytesIn(oldest, justFilled) > 2 * usage.liveBytes();
  }

  /**
   * About what a pass over all segments would free, or zero if that is not worth it. The estimate
   * errs high, so after one pass the next must wait until traffic has made new garbage.
   */
  long reclaimableBytes(DiskSpace space) {
    long garbage = space.kept() - usage.liveBytes();
    long minGain = space.total() / MIN_GAIN_SHARE;
    boolean mayPass =
        journal.oldestSegment() <= passEnd || garbageMade(space) - garbageMadeAtPass > minGain;
    return mayPass && garbage > minGain ? garbage : 0;
  }

  /** All garbage made so far, except that made by copying. */
  private long garbageMade(DiskSpace space) {
    return space.written() - usage.liveBytes() - copiedBytes;
  }

  /** Counts what one step of copying has written. Its batch adds two entries of its own. */
  void copied(long bytes) {
    copiedBytes += bytes + Journal.BATCH_OVERHEAD_BYTES;
  }
}
