package io.postern.manager.reclaim;

import io.postern.manager.queue.DiskWaiters;
import io.postern.manager.queue.Staging;
import io.postern.manager.state.DurableState;
import io.postern.manager.state.Log;
import io.postern.manager.state.SegmentUsage;
import io.postern.manager.turn.Effects;
import io.postern.manager.turn.Host;
import io.postern.manager.turn.Scheduler;
import io.postern.store.DiskSpace;
import io.postern.store.Journal;
import io.postern.transport.memory.MemoryBudget;
import io.postern.transport.memory.MemoryUse;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Discards the journal's oldest segment, after copying forward whatever in it is still needed. It
 * never discards from the middle, where a lost removal would revive its message. It copies one
 * segment at a time, for which the journal keeps room, and a bounded step of that in each sync.
 *
 * <p>Owned by the core's thread.
 */
public final class Reclaimer {
  private static final Logger LOG = LoggerFactory.getLogger(Reclaimer.class);
  private static final long MAX_STEP_BYTES = 2 * 1024 * 1024;

  private final Log log;
  private final Journal journal;
  private final SegmentUsage usage;
  private final MemoryBudget budget;
  private final Staging staging;
  private final Host host;
  private final Scheduler scheduler;
  private final Effects effects;
  private final ReclaimPolicy policy;
  private final long stepBytes;
  private @Nullable LiveSlotFinder scan;

  /** The segment of which some has been copied, or zero. */
  private int begunSegment;

  private boolean stepUnderWay;
  private boolean shortOfRoom;
  private boolean warned;

  public Reclaimer(Log log, Staging staging, Host host, Scheduler scheduler, Effects effects) {
    this.log = log;
    this.staging = staging;
    this.host = host;
    this.scheduler = scheduler;
    this.effects = effects;
    journal = log.journal();
    usage = log.state().usage();
    budget = log.budget();
    policy = new ReclaimPolicy(journal, usage);
    stepBytes = Math.min(MAX_STEP_BYTES, budget.totalBytes() / 64);
  }

  /**
   * Whether deliveries and sends must wait. Their records have eaten into the room for copies, and
   * would otherwise take it all before copying reached the garbage.
   */
  public boolean isShortOfRoom() {
    return shortOfRoom;
  }

  /** Runs in every turn, and costs a few comparisons when there is nothing to do. */
  public void check() {
    discardUnneeded();
    DiskWaiters waiters = staging.diskWaiters();
    boolean anyClosed = journal.oldestSegment() < journal.currentSegment();
    boolean discarding = journal.isDiscarding();
    if (!anyClosed && !discarding) {
      scan = null;
      shortOfRoom = false;
      waiters.update(0, false);
      return;
    }
    DiskSpace space = journal.space();
    boolean canCopy = anyClosed && hasRoomToCopy(space);
    boolean copying = canCopy && policy.shouldCopy(space, waiters.wantedBytes());
    if (!copying) {
      scan = null;
    } else if (!stepUnderWay) {
      step(journal.oldestSegment());
    }
    shortOfRoom = (copying || discarding) && space.forRecords() < 0;
    warnOnce(space);
    long reclaimableBytes = canCopy ? policy.reclaimableBytes(space) : 0;
    long wantedBytes = waiters.wantedBytes();
    // What a discard frees is known only afterwards.
    waiters.update(discarding ? Long.MAX_VALUE : reclaimableBytes, shortOfRoom);
    if (waiters.wantedBytes() > wantedBytes && !copying) {
      scheduler.soon(this::check);
    }
  }

  private void warnOnce(DiskSpace space) {
    if (shortOfRoom && stepUnderWay && !warned) {
      LOG.warn("The disk is full. Deliveries and sends wait while space is being reclaimed");
      warned = true;
    }
    warned &= space.forMessages() < 0;
  }

  private void discardUnneeded() {
    int needed = journal.oldestSegment();
    while (needed < journal.currentSegment() && !usage.isNeeded(needed)) {
      needed++;
    }
    if (needed > journal.oldestSegment()) {
      journal.discardBefore(needed);
    }
  }

  /** Room is short only if another program has filled the disk. A partial copy frees nothing. */
  private boolean hasRoomToCopy(DiskSpace space) {
    int oldest = journal.oldestSegment();
    long bytes = Math.min(usage.liveBytes(oldest), journal.bytesIn(oldest, oldest + 1));
    return (oldest == begunSegment ? Math.min(bytes, stepBytes) : bytes) <= space.forCopies();
  }

  /** Copies one step. A turn follows each step, and also the release of any pin on the segment. */
  private void step(int segment) {
    stepUnderWay = true;
    begunSegment = segment;
    staging.dropFrom(segment);
    if (copyEntries(segment)) {
      effects.whenDurable(this::endStep);
    } else if (usage.isReferenced(segment)) {
      copyMessages(segment);
    } else if (usage.isNeeded(segment)) {
      endStep();
    } else {
      scheduler.soon(this::endStep);
    }
  }

  private void endStep() {
    stepUnderWay = false;
  }

  /** Copies a step's worth of register entries, and says whether the segment had any. */
  private boolean copyEntries(int segment) {
    List<DurableState.RegisterEntry> entries = new ArrayList<>();
    long bytes = 0;
    for (DurableState.RegisterEntry entry : log.state().entriesOldestFirst()) {
      if (Journal.segmentOf(entry.position()) > segment || bytes >= stepBytes) {
        break;
      }
      entries.add(entry);
      bytes += entry.weight();
    }
    if (!entries.isEmpty()) {
      writeCopies(() -> entries.forEach(entry -> log.write(entry.record())));
    }
    return !entries.isEmpty();
  }

  private void copyMessages(int segment) {
    if (scan == null || scan.segment() != segment) {
      scan = new LiveSlotFinder(segment, log.state().slots(), usage);
    }
    CopyBatch batch = new CopyBatch(log, segment, stepBytes);
    if (scan.search()) {
      scan.fill(batch);
      scan = batch.isEmpty() ? null : scan;
    }
    if (batch.isEmpty()) {
      scheduler.soon(this::endStep);
      return;
    }
    long pinned = Journal.startOf(segment);
    usage.pin(pinned, 0);
    // Never the memory for long messages, which may be held by sends that wait for this step.
    MemoryUse use = MemoryUse.READS;
    Runnable copy =
        () ->
            host.read(
                () -> batch.read(journal),
                bodies -> {
                  writeCopies(() -> batch.write(bodies));
                  usage.unpin(pinned, 0);
                  budget.charge(use, -batch.bytes());
                  endStep();
                });
    // The last step's copies have then left memory, and this step's records can be read.
    effects.whenDurable(() -> budget.request(use, batch.bytes(), true, copy));
  }

  private void writeCopies(Runnable write) {
    long before = journal.space().written();
    write.run();
    policy.copied(journal.space().written() - before);
  }
}
