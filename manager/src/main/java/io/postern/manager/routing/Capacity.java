package io.postern.manager.routing;

import io.postern.manager.catalog.Catalog;
import io.postern.manager.queue.MessageCache;
import io.postern.manager.queue.Staging;
import io.postern.manager.state.DurableState;
import io.postern.manager.state.Log;
import io.postern.manager.state.QueuedMessages;
import io.postern.manager.topic.Subscriptions;
import io.postern.transport.Reason;
import io.postern.transport.Refusal;
import io.postern.transport.memory.MemoryBudget;
import io.postern.transport.memory.MemoryUse;
import io.postern.transport.message.Descriptor;
import io.postern.transport.message.Envelope;
import java.util.function.Supplier;

/**
 * Decides whether the heap and the disk have room for a message and its copies. Each check refuses
 * with reason 2056.
 *
 * <p>Owned by the core's thread.
 */
public final class Capacity {
  /** What each copy of a message adds to its journal record. */
  private static final int PLACEMENT_BYTES = 32;

  /** The heap that a copy needs from the moment that it is stored until that is on disk. */
  public static final int COPY_BYTES = QueuedMessages.MAX_BYTES + PLACEMENT_BYTES;

  /** A map of short properties takes this many times the bytes of its encoding. */
  private static final int DECODED_HEADER_FACTOR = 16;

  private final Log log;
  private final MemoryBudget budget;
  private final Catalog catalog;
  private final MessageCache cache;
  private final Staging staging;
  private final Subscriptions subscriptions;

  /** What the commits of open transactions will write. */
  private long uncommittedBytes;

  public Capacity(Log log, Catalog catalog, MessageCache cache, Subscriptions subscriptions) {
    this.log = log;
    this.catalog = catalog;
    this.cache = cache;
    this.subscriptions = subscriptions;
    budget = log.budget();
    staging = cache.staging();
  }

  /** The most copies that a message makes on a route, beside those of {@link Route#copies}. */
  public int copiesOn(Route route) {
    return route.queue() != null ? 1 : subscriptions.copiesOf(route.target().name());
  }

  /** The most slots that putting a message takes: its own, its copies' and its arrival report's. */
  public int copiesOf(RoutedMessage routed) {
    return slotsOf(routed) + (ReportType.ARRIVAL.isAskedBy(routed.message()) ? 1 : 0);
  }

  private int slotsOf(RoutedMessage routed) {
    int slots = copiesOn(routed.route());
    for (int i = 0; i < routed.copies().size(); i++) {
      slots += copiesOn(routed.copies().get(i).route());
    }
    return slots;
  }

  /** Grows at least as much as {@link #copiesOn} changes for any route. */
  public long version() {
    return subscriptions.version();
  }

  /** What storing a message writes, and sets aside for the reports on its copies. */
  public static long diskBytesOf(Envelope message, int copies) {
    boolean reports = message.persistent() && message.reportOptions() != 0;
    return message.size()
        + (long) copies * (PLACEMENT_BYTES + (reports ? DurableState.REPORT_BYTES : 0));
  }

  /** Keeps disk for the commit of an open transaction, or with a negative number frees it. */
  public void addUncommitted(long bytes) {
    uncommittedBytes += bytes;
    log.reserveDisk(bytes);
  }

  /**
   * Refuses a new message that has no room.
   *
   * @param promised whether the send is asynchronous, under a guarantee of room. The message may
   *     then use the budget's headroom.
   */
  public void checkNew(RoutedMessage routed, boolean promised) {
    checkNew(routed.message(), copiesOf(routed), routed.copiedBytes(), promised);
  }

  /** The same, for a message whose copies all share its record. */
  public void checkNew(Envelope message, int copies, boolean promised) {
    checkNew(message, copies, 0, promised);
  }

  private void checkNew(Envelope message, int copies, long copiedBytes, boolean promised) {
    long headroom = promised ? budget.headroomBytes() : 0;
    long bytes = (long) copies * COPY_BYTES + copiedBytes;
    if (message.size() > budget.longMessageBytes()) {
      // From now on, room is kept to read it.
      long readBytes = MemoryBudget.heapBytesOf(message.size());
      bytes += Math.max(0, readBytes - budget.reserveBytes(MemoryUse.LONG_MESSAGES));
    }
    boolean fitsVacantSlots = log.state().hasVacantSlotsFor(copies);
    checkHeap(bytes, Math.max(headroom, fitsVacantSlots ? budget.headroomBytes() / 2 : 0));
    checkDisk(message, copies, copiedBytes, promised);
  }

  /**
   * Refuses a message that an operator moves, unless it has room. Its old copy pays for its heap.
   * It may use no more disk than a new message, or a long move would take what commits need.
   */
  public void checkRelocated(RoutedMessage routed) {
    checkReplacement(routed);
    checkDisk(routed.message(), copiesOf(routed), routed.copiedBytes(), false);
  }

  private void checkDisk(Envelope message, int copies, long copiedBytes, boolean promised) {
    long diskBytes =
        diskBytesOf(message, copies)
            + copiedBytes
            - (staging.isStaged(message) ? message.size() : 0);
    boolean staysInMemory =
        !message.persistent()
            && (cache.hasRoomFor(message.size() + copiedBytes + uncommittedBytes)
                || (promised && message.size() <= budget.freeBytes() + budget.headroomBytes()));
    if (!staysInMemory && !log.journal().hasRoomFor(diskBytes)) {
      throw diskFull();
    }
  }

  /** As {@link #checkNew}, for a message that a transaction keeps in memory until its commit. */
  public void checkUncommitted(RoutedMessage routed) {
    Envelope message = routed.message();
    checkNew(routed, false);

    // Its staged fragments may be reclaimed before the commit, which then writes it again.
    if (staging.isStaged(message)
        && !log.journal().hasRoomFor(message.size() + routed.copiedBytes())) {
      throw diskFull();
    }
  }

  /**
   * Whether the shared pool can hold a message that has arrived for as long as its sender likes.
   */
  public boolean hasRoomToKeep(Envelope message) {
    return message.size() <= budget.longMessageBytes()
        || hasHeapFor(MemoryBudget.heapBytesOf(message.size()), 0);
  }

  /** Refuses unless the heap has room for this much more. */
  public void checkHeap(long bytes) {
    checkHeap(bytes, 0);
  }

  private void checkHeap(long bytes, long headroom) {
    if (!hasHeapFor(bytes, headroom)) {
      throw Reason.Q_SPACE_NOT_AVAILABLE.because(
          "The heap of %s can index no more messages. Consume some, or enlarge it"
              .formatted(catalog.name()));
    }
  }

  private boolean hasHeapFor(long bytes, long headroom) {
    // The cache shrinks over the next turns, which is soon enough for a small request.
    long free = bytes <= budget.headroomBytes() / 4 ? spareHeapBytes() : budget.freeBytes();
    return bytes <= free + headroom;
  }

  private long spareHeapBytes() {
    return budget.freeBytes()
        + Math.max(0, budget.usedBytes(MemoryUse.CACHE) - budget.reserveBytes(MemoryUse.CACHE));
  }

  /**
   * Refuses unless the disk can take what has been accepted already: a commit, or a message that
   * moves from one queue to another. That may use room that new messages may not.
   */
  public void checkDiskForAccepted(long bytes) {
    if (bytes > log.journal().space().forRecords()) {
      throw diskFull();
    }
  }

  /** Refuses unless the disk has this much room for what is new. */
  void checkDisk(long bytes) {
    if (!log.journal().hasRoomFor(bytes)) {
      throw diskFull();
    }
  }

  /** Refuses a report that has no room, beyond the disk that was set aside for it. */
  void checkReport(Envelope report, int copies) {
    // One more placement stands for the rest of its record, and another for its removal.
    long excessBytes = diskBytesOf(report, copies + 2) - DurableState.REPORT_BYTES;
    if (!report.persistent()) {
      checkCacheOrDisk(report.size());
    } else if (excessBytes > 0) {
      checkDiskForAccepted(excessBytes);
    }
  }

  /** Refuses a message that moves from one queue to another, unless it has room. */
  void checkMoved(Envelope message) {
    checkAccepted(message.persistent(), message.size());
  }

  private void checkAccepted(boolean persistent, long bytes) {
    if (persistent) {
      checkDiskForAccepted(bytes);
    } else {
      checkCacheOrDisk(bytes);
    }
  }

  /** A non-persistent message that cannot spill stays in the heap, whatever the cache's target. */
  private void checkCacheOrDisk(long bytes) {
    if (!cache.hasRoomFor(bytes) && !log.journal().hasRoomFor(bytes)) {
      cache.charge();
      if (MemoryBudget.heapBytesOf(bytes) > budget.freeBytes()) {
        throw diskFull();
      }
    }
  }

  private Refusal diskFull() {
    return Reason.Q_SPACE_NOT_AVAILABLE.because(
        "The disk of " + catalog.name() + " is full. Consume messages or free some space");
  }

  /** Refuses a message that the queue manager makes in the place of one that it removes. */
  void checkReplacement(RoutedMessage routed) {
    int copies = slotsOf(routed);
    if (routed.copiedBytes() > 0) {
      checkAccepted(routed.message().persistent(), routed.message().size() + routed.copiedBytes());
    }
    if (copies > 1) {
      checkHeap((long) copies * COPY_BYTES, budget.headroomBytes() / 2);
    }
  }

  /** Whether so many more messages, with so many bytes between them, are guaranteed room. */
  public boolean hasRoomFor(long copies, long bytes) {
    return copies * COPY_BYTES + longestPromisedBytes() <= spareHeapBytes()
        && (cache.hasRoomFor(bytes) || log.journal().hasRoomFor(bytes));
  }

  /** The longest message that a sender may be promised room for. */
  public int longestPromisedBytes() {
    long bytes = Math.max(budget.longMessageBytes(), budget.poolBytes() / 64);
    return (int) Math.min(Envelope.MAX_LENGTH, bytes);
  }

  /** Whether a message's descriptor and properties could be decoded in this heap. */
  public boolean canDecodeHeaders(Envelope message) {
    return message.bodyOffset() <= maxHeaderBytes();
  }

  private long maxHeaderBytes() {
    return budget.poolBytes() / 2 / DECODED_HEADER_FACTOR;
  }

  public void checkHeaders(Envelope message) {
    if (!canDecodeHeaders(message)) {
      throw Reason.Q_SPACE_NOT_AVAILABLE.because(
          "The headers and properties of a message take %s bytes, and the heap of %s allows %s. Move data to the body, or enlarge the heap"
              .formatted(message.bodyOffset(), catalog.name(), maxHeaderBytes()));
    }
  }

  /** Gives a message that has just arrived another descriptor, if the heap can hold both. */
  public Envelope rewrite(Envelope message, Descriptor descriptor) {
    return copy(
        message, 2 * MemoryBudget.heapBytesOf(message.size()), () -> message.with(descriptor));
  }

  /** Encodes a message anew, if the heap can hold the copy and the decoded properties. */
  public Envelope reencode(Envelope message, Supplier<Envelope> encoder) {
    long decodedBytes = (long) DECODED_HEADER_FACTOR * message.bodyOffset();
    return copy(message, MemoryBudget.heapBytesOf(message.size()) + decodedBytes, encoder);
  }

  /** The original is soon garbage, so the two may take reserves that are not in use. */
  private Envelope copy(Envelope message, long bytes, Supplier<Envelope> copier) {
    if (bytes <= budget.headroomBytes()) {
      return copier.get();
    }
    if (bytes > budget.unusedBytes()) {
      throw noRoomToCopy(message);
    }
    try {
      return copier.get();
    } catch (OutOfMemoryError noFreeRangeThatLong) {
      throw noRoomToCopy(message);
    }
  }

  private Refusal noRoomToCopy(Envelope message) {
    return Reason.Q_SPACE_NOT_AVAILABLE.because(
        "The heap of %s has no room to copy a message of %s bytes. Consume messages, or enlarge it"
            .formatted(catalog.name(), message.size()));
  }
}
