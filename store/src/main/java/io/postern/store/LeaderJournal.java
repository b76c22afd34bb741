package io.postern.store;

import io.postern.store.JournalWriter.Appended;
import io.postern.store.JournalWriter.WriteBatch;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.LongSupplier;

/**
 * The journal that a leader's core writes, for one term. A write batch is proposed as a Raft entry,
 * and is durable once a majority has committed it. The leader decides where segments end and when
 * they are discarded, so that positions are the same on every replica.
 *
 * <p>Owned by the core's thread, but for what {@link ReplicaJournal} calls.
 */
public final class LeaderJournal extends AllocatingJournal {
  /** Beyond this many uncommitted batches, later ones are merged: each entry has a fixed cost. */
  private static final int MAX_IN_FLIGHT = 2;

  /** The Raft log keeps two segments' worth of entries, and purges whole files. */
  private static final int LOG_SEGMENTS = 3;

  private static final long SNAPSHOT_TIMEOUT_NS = TimeUnit.SECONDS.toNanos(5);

  private final ReplicaJournal local;
  private final Consumer<byte[]> proposer;
  private final JournalListener listener;

  private final SyncLatency commitLatency = new SyncLatency();

  /** Closed batches that wait to be proposed, oldest first. */
  private final Deque<Batch> closed = new ArrayDeque<>();

  private final Queue<Proposal> inFlight = new ConcurrentLinkedQueue<>();

  /** The bytes of the discarded segments that a snapshot still links to, oldest first. */
  private final Deque<Discarded> pinned = new ArrayDeque<>();

  private int announcedOpen;
  private int announcedOldest;
  private long rolledAtNs;
  private volatile long durable;
  private volatile SyncStats commits = new SyncStats(0, 0);

  private record Batch(
      List<Appended> records, long bytes, long last, int openSegment, int oldestSegment) {}

  private record Proposal(long last, long bytes, long atNs) {}

  private record Discarded(int before, long bytes) {}

  LeaderJournal(
      ReplicaJournal local,
      Consumer<byte[]> proposer,
      LongSupplier majorityFreeBytes,
      JournalListener listener) {
    super(
        new FreeSpace(
            () -> Math.min(local.freeBytes(), majorityFreeBytes.getAsLong()),
            local.writer,
            local.executor),
        local.writer.writtenBytes(),
        diskBytes -> PositionAllocator.betweenBatches(local.sizes, diskBytes));
    this.local = local;
    this.proposer = proposer;
    this.listener = listener;
    lastPosition = local.writer.durable();
    durable = lastPosition;
    // As after a restart, the term begins with a new segment.
    positions.resumeAfter(local.folder);
    announcedOpen = positions.current() - 1;
    announcedOldest = positions.oldest();
    submit();
  }

  @Override
  public void submit() {
    if (hasOpenBatch()) {
      positions.countOverhead(BATCH_OVERHEAD_BYTES);
      if (positions.current() > announcedOpen) {
        // The batch was too long for one segment. A snapshot can follow only where both end.
        positions.endSegment();
      }
    }
    positions.fitToDisk();
    if (shouldReleasePinned() && !isSnapshotComing()) {
      positions.endSegment();
    }
    if (hasOpenBatch()
        || positions.current() > announcedOpen
        || positions.oldest() > announcedOldest) {
      closeBatch();
    }
    while (!closed.isEmpty() && canBeginSync()) {
      propose(closed.remove());
    }
  }

  /** A batch that ends a segment takes no more, since a snapshot must follow it directly. */
  private void closeBatch() {
    Batch previous = closed.peekLast();
    WriteBatch open = takeBatch();
    List<Appended> records = open.records();
    long bytes = open.bytes();
    if (previous != null
        && previous.bytes() + bytes <= local.sizes.partBytes()
        && !previous.records().isEmpty()
        && Journal.segmentOf(previous.last()) == previous.openSegment()) {
      records = closed.removeLast().records();
      records.addAll(open.records());
      bytes += previous.bytes();
    }
    if (positions.current() > announcedOpen) {
      rolledAtNs = local.executor.nowNs();
    }
    announcedOpen = positions.current();
    announcedOldest = positions.oldest();
    closed.add(new Batch(records, bytes, lastPosition, announcedOpen, announcedOldest));
  }

  private void propose(Batch batch) {
    inFlight.add(new Proposal(batch.last(), batch.bytes(), local.executor.nowNs()));
    List<Appended> records = batch.records();
    int from = 0;
    do {
      int to = endOfPart(records, from);
      BatchPart part =
          new BatchPart(
              from == 0,
              to == records.size(),
              records.subList(from, to),
              batch.openSegment(),
              batch.oldestSegment());
      EntrySlices.cut(part.encode(), proposer);
      from = to;
    } while (from < records.size());
  }

  /** The next segment's positions are further away than any part is long. */
  private int endOfPart(List<Appended> records, int from) {
    int to = from;
    while (to < records.size()
        && records.get(to).position() - records.get(from).position() < local.sizes.partBytes()) {
      to++;
    }
    return to;
  }

  /** The oldest batch in flight has been committed, and the local journal now ends here. */
  void committed(long last) throws IOException {
    Proposal oldest = inFlight.poll();
    if (oldest == null || oldest.last() != last) {
      throw new IOException("The group committed a batch that this leader did not propose.");
    }
    long tookNs = local.executor.nowNs() - oldest.atNs();
    commitLatency.record(oldest.bytes(), tookNs);
    commits = new SyncStats(commits.count() + 1, commits.totalNs() + tookNs);
    durable = last;
    listener.advanced();
  }

  void spaceFreed() {
    listener.advanced();
  }

  @Override
  public long durable() {
    return durable;
  }

  @Override
  public long typicalSyncNs() {
    return commitLatency.typicalNs();
  }

  @Override
  public boolean canBeginSync() {
    return inFlight.size() < MAX_IN_FLIGHT;
  }

  /** A sync, here, is a commit by a majority. */
  @Override
  public SyncStats syncs() {
    return commits;
  }

  @Override
  public boolean isReplicated() {
    return true;
  }

  @Override
  public byte[] read(long position) throws IOException {
    return local.bodies.read(position);
  }

  @Override
  public void discardBefore(int segment) {
    int before = Math.min(segment, positions.current());
    if (before > positions.oldest()) {
      pinned.add(new Discarded(before, positions.bytesIn(positions.oldest(), before)));
      positions.dropBefore(before);
    }
  }

  /**
   * A discarded segment keeps its space until a snapshot without it is saved, as happens when the
   * open segment ends. That is brought forward when much is at stake, or room is short.
   */
  private boolean shouldReleasePinned() {
    long bytes = pinnedBytes();
    return bytes >= local.sizes.firstSegmentBytes() / 2
        && (bytes > 2L * local.sizes.largestSegmentBytes() || 4 * bytes > space().forMessages());
  }

  /** One that has not been saved in time is taken to have failed, as it does on a full disk. */
  private boolean isSnapshotComing() {
    return positions.current() > announcedOpen
        || (local.snapshotOpen() < positions.current()
            && local.executor.nowNs() - rolledAtNs < SNAPSHOT_TIMEOUT_NS);
  }

  private long pinnedBytes() {
    while (!pinned.isEmpty() && pinned.element().before() <= local.snapshotOldest()) {
      pinned.remove();
      free.expire();
    }
    long bytes = 0;
    for (Discarded discarded : pinned) {
      bytes += discarded.bytes();
    }
    return bytes;
  }

  @Override
  public boolean isDiscarding() {
    return local.writer.deletedBefore() < positions.oldest() || shouldReleasePinned();
  }

  @Override
  public DiskSpace space() {
    return space(local.folder.reserve, LOG_SEGMENTS * local.sizes.segmentBytesOn(diskBytes()));
  }

  /** Proposes the batches that have been submitted, for this leader or the next to commit. */
  @Override
  public void close() {
    while (!closed.isEmpty()) {
      propose(closed.remove());
    }
  }
}
