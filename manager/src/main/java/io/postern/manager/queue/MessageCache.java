package io.postern.manager.queue;

import com.carrotsearch.hppc.IntArrayList;
import io.postern.manager.state.Fragments;
import io.postern.manager.state.JournalRecord.Placement;
import io.postern.manager.state.JournalRecord.Stored;
import io.postern.manager.state.Log;
import io.postern.manager.state.SegmentUsage;
import io.postern.manager.state.Slots;
import io.postern.manager.turn.Effects;
import io.postern.manager.turn.Host;
import io.postern.manager.turn.Scheduler;
import io.postern.store.Journal;
import io.postern.transport.memory.MemoryAccount;
import io.postern.transport.memory.MemoryBudget;
import io.postern.transport.memory.MemoryUse;
import io.postern.transport.message.Envelope;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.IntUnaryOperator;

/**
 * Keeps the content of messages in memory while the budget can spare it, and reads the rest back
 * from the journal.
 *
 * <p>The cache has a target, which falls as other uses grow. It may go a quarter beyond that, for
 * read-ahead and for queues that are keeping up.
 *
 * <p>Owned by the core's thread.
 */
public final class MessageCache {
  private static final int OBJECT_OVERHEAD = 40;

  /** What a read takes for each message, beside the message. */
  private static final int READ_OVERHEAD = 200;

  private static final int READ_AHEAD_MESSAGES = 1024;
  private static final int TRIMMED_PER_TURN = 64 * 1024;
  private static final int TRIM_PAUSE_MS = 100;

  /** The cache leaves this much of the shared pool free, so that others need not wait for it. */
  private static final int SPARE_POOL_PERCENT = 35;

  /** A queue this shallow is keeping up, and should not go to disk for another's backlog. */
  private static final int SHALLOW = 1024;

  /** Copies that would count for less than this are charged one by one, which is quicker. */
  private static final int SHARED_FROM_BYTES = 64 * 1024;

  private final Log log;
  private final Slots slots;
  private final Host host;
  private final Effects effects;
  private final Scheduler scheduler;
  private final MemoryBudget budget;
  private final MemoryAccount account;
  private final long maxBytes;
  private final Staging staging;

  /** Clean-up for this turn's reads. It runs after dispatch, so that readers use them first. */
  private final List<Runnable> afterDispatch = new ArrayList<>();

  /** The publications that are charged once, although many slots hold them. */
  private final IdentityHashMap<Envelope, Shared> shared = new IdentityHashMap<>();

  private boolean trimming;
  private long contentBytes;
  private long targetBytes;

  private static final class Shared {
    /** The slots that held it at first. Some may hold other messages by now. */
    final int[] slots;

    final long weight;
    int holders;

    Shared(int[] slots, int size) {
      this.slots = slots;
      weight = weight(size) + OBJECT_OVERHEAD + (long) Integer.BYTES * slots.length;
      holders = slots.length;
    }
  }

  /**
   * Makes an empty cache.
   *
   * @param maxBytes the highest that its target may be
   * @param fragmentBytes the unit in which a long message goes to the journal
   */
  public MessageCache(
      Log log, Host host, Scheduler scheduler, Effects effects, long maxBytes, int fragmentBytes) {
    this.log = log;
    this.host = host;
    this.effects = effects;
    this.scheduler = scheduler;
    this.maxBytes = maxBytes;
    slots = log.state().slots();
    budget = log.budget();
    account = budget.account(MemoryUse.CACHE);
    staging = new Staging(log, scheduler, effects, fragmentBytes);
    retarget();
  }

  public Staging staging() {
    return staging;
  }

  /** Whether a message will be written to disk, and is long enough to delay other traffic. */
  public boolean needsStaging(Envelope message) {
    return staging.isLong(message) && isForDisk(message);
  }

  /** Whether a message has to {@linkplain DiskWaiters#await wait} for disk to be reclaimed. */
  public boolean mustWaitForDisk(Envelope message) {
    DiskWaiters waiters = staging.diskWaiters();
    return isForDisk(message) ? waiters.mustWait(message.size()) : waiters.isHoldingAll();
  }

  private boolean isForDisk(Envelope message) {
    return message.persistent() || !hasRoomFor(message.size());
  }

  /** Whether memory has room for a message, whichever queue it is for. */
  public boolean hasRoomFor(long bytes) {
    return contentBytes + bytes <= targetBytes;
  }

  /** Charges what has been kept so far in this turn, which {@link #endTurn} would do later. */
  public void charge() {
    account.set(contentBytes + slots.bodyTableBytes());
  }

  boolean shouldKeep(Envelope message, LocalQueue queue) {
    return hasRoomFor(message.size())
        || (queue.consumerCount() > 0 && queue.waiting() < SHALLOW && fitsSlack(message.size()));
  }

  private boolean fitsSlack(long bytes) {
    return contentBytes + bytes <= targetBytes / 4 * 5;
  }

  private static long weight(int size) {
    return MemoryBudget.heapBytesOf(size) + OBJECT_OVERHEAD;
  }

  private void keep(int slot, Envelope message) {
    if (slots.body(slot) == null) {
      // A publication that is backed out is stored again, and that copy has a charge of its own.
      slots.body(slot, isShared(message) ? Envelope.wrap(message.bytes()) : message);
      contentBytes += weight(slots.size(slot));
    }
  }

  /** Keeps a message that has just been stored, for some of its copies. */
  void keep(List<Placement> copies, Envelope message) {
    if (copies.size() > 1 && (long) copies.size() * message.size() >= SHARED_FROM_BYTES) {
      Shared once = new Shared(copies.stream().mapToInt(Placement::slot).toArray(), message.size());
      // A new Envelope distinguishes these slots from any others that hold the same message.
      Envelope own = Envelope.wrap(message.bytes());
      shared.put(own, once);
      contentBytes += once.weight;
      copies.forEach(copy -> slots.body(copy.slot(), own));
    } else {
      for (Placement copy : copies) {
        keep(copy.slot(), message);
      }
    }
  }

  private boolean isShared(Envelope message) {
    return !shared.isEmpty() && shared.containsKey(message);
  }

  void drop(int slot) {
    Envelope message = slots.body(slot);
    if (message == null) {
      return;
    }
    slots.body(slot, null);
    Shared once = isShared(message) ? shared.get(message) : null;
    if (once == null) {
      contentBytes -= weight(slots.size(slot));
    } else if (--once.holders == 0) {
      shared.remove(message);
      contentBytes -= once.weight;
    }
  }

  /** Evicts a message that has been examined, if memory is short and the journal has it. */
  void dropIfShort(int slot) {
    if (contentBytes > targetBytes && slots.position(slot) != 0) {
      drop(slot);
    }
  }

  /** Updates the cache's charge and target after a turn's dispatch, and starts a trim if needed. */
  public void endTurn() {
    if (!afterDispatch.isEmpty()) {
      afterDispatch.forEach(Runnable::run);
      afterDispatch.clear();
    }
    retarget();
    boolean underPressure = targetBytes < maxBytes || budget.hasWaiters(MemoryUse.LONG_MESSAGES);
    if (!trimming && (underPressure ? contentBytes > targetBytes / 8 * 9 : !fitsSlack(0))) {
      trimming = true;
      scheduler.soon(() -> trimFrom(0));
    }
  }

  private void retarget() {
    charge();
    long least = budget.reserveBytes(MemoryUse.CACHE) / 4 * 3;
    long spare =
        budget.freeBytesWithoutCache()
            - budget.poolBytes() / 100 * SPARE_POOL_PERCENT
            - slots.bodyTableBytes();
    targetBytes = Math.min(maxBytes, Math.max(least, spare));
  }

  /**
   * Evicts one slice. It ends when the write batch is full, since non-persistent messages must be
   * spilled first.
   */
  private void trimFrom(int from) {
    int slot = slots.firstCachedFrom(from);
    for (int left = TRIMMED_PER_TURN; left > 0 && slot != Slots.NONE && !hasRoomFor(0); left--) {
      Envelope message = slots.body(slot);
      if (message != null) {
        if (slots.position(slot) == 0 && log.isBatchFull()) {
          break;
        }
        if (slots.position(slot) == 0 && log.journal().hasRoomFor(message.size())) {
          spill(slot, message);
        }
        dropIfShort(slot);
      }
      slot = slots.firstCachedFrom(slot + 1);
    }
    int next = slot;
    if (next != Slots.NONE && !hasRoomFor(0)) {
      effects.whenDurable(() -> scheduler.soon(() -> trimFrom(next)));
    } else {
      scheduler.after(TRIM_PAUSE_MS, () -> trimming = false);
    }
  }

  /** Writes a message that only memory has, as one record for all the slots that share it. */
  private void spill(int slot, Envelope message) {
    Shared once = shared.get(message);
    List<Placement> copies =
        Arrays.stream(once == null ? new int[] {slot} : once.slots)
            .filter(copy -> slots.holdsMessage(copy) && message.equals(slots.body(copy)))
            .mapToObj(slots::placement)
            .toList();
    log.write(new Stored(copies, message));
  }

  /**
   * Whether a message is only on disk, and a transport may wait for {@link #load}. It must not wait
   * for the memory of long messages, which its own next frame may hold.
   */
  public boolean isWorthLoading(int slot) {
    return slots.body(slot) == null
        && (slots.size(slot) <= budget.longMessageBytes()
            || budget.usedBytes(MemoryUse.LONG_MESSAGES) == 0
            || budget.hasRoom(MemoryUse.LONG_MESSAGES, weight(slots.size(slot)) + READ_OVERHEAD));
  }

  /**
   * Brings a message into memory. It is there when {@code then} runs, unless it moved meanwhile.
   */
  public void load(int slot, Runnable then) {
    readAhead(slot, any -> Slots.NONE, then);
  }

  /** As {@link #load}, with some of the messages that follow. */
  void readAhead(int first, IntUnaryOperator next, Runnable then) {
    int limit = budget.longMessageBytes() / (fitsSlack(budget.longMessageBytes()) ? 1 : 16);
    IntArrayList wanted = IntArrayList.from(first);
    long bytes = slots.size(first);
    for (int slot = next.applyAsInt(first);
        slot != Slots.NONE
            && slots.body(slot) == null
            && bytes + slots.size(slot) <= limit
            && wanted.size() < READ_AHEAD_MESSAGES;
        slot = next.applyAsInt(slot)) {
      wanted.add(slot);
      bytes += slots.size(slot);
    }
    long[] positions = Arrays.stream(wanted.toArray()).mapToLong(slots::position).toArray();
    read(
        wanted.toArray(),
        found -> {
          for (int i = 0; i < positions.length; i++) {
            int slot = wanted.get(i);
            Envelope message = found.get(positions[i]);
            if (message != null
                && slots.holdsMessage(slot)
                && slots.position(slot) == positions[i]) {
              keep(slot, message);
            }
          }
          afterDispatch.add(() -> dropBeyondSlack(wanted));
          then.run();
        });
  }

  /** Evicts unused read-ahead while the cache is over its limit, or each queue would add more. */
  private void dropBeyondSlack(IntArrayList read) {
    long floor = budget.reserveBytes(MemoryUse.CACHE);
    for (int i = read.size() - 1; i >= 0 && !fitsSlack(0) && contentBytes > floor; i--) {
      int slot = read.get(i);
      if (slots.holdsMessage(slot)) {
        dropIfShort(slot);
      }
    }
  }

  /**
   * Gives a message's content: at once if it is in memory, and otherwise later.
   *
   * @param missed runs instead if the message was moved or removed before it could be read
   */
  public void withContent(int slot, Consumer<Envelope> then, Runnable missed) {
    Envelope cached = slots.body(slot);
    if (cached != null) {
      then.accept(cached);
    } else {
      read(
          new int[] {slot},
          found -> found.values().stream().findAny().ifPresentOrElse(then, missed));
    }
  }

  /**
   * Reads the messages of some slots once the budget has room, and gives each by its position. The
   * wait can be long, so it pins no segment. If the oldest one needed is discarded meanwhile, the
   * result is empty.
   */
  private void read(int[] wanted, Consumer<Map<Long, Envelope>> then) {
    borrow(
        wanted,
        (found, release) -> {
          then.accept(found);
          afterDispatch.add(release);
        });
  }

  /** As {@link #read}, but the memory stays charged until the task that comes with them is run. */
  void borrow(int[] wanted, BiConsumer<Map<Long, Envelope>, Runnable> then) {
    List<Fragments> places =
        Arrays.stream(wanted)
            .mapToObj(slots::fragments)
            .sorted(Comparator.comparingLong(Fragments::first))
            .toList();
    MemoryUse use =
        budget.useFor(MemoryUse.READS, places.stream().mapToInt(Fragments::size).max().orElse(0));
    long bytes = places.stream().mapToLong(place -> weight(place.size()) + READ_OVERHEAD).sum();
    SegmentUsage usage = log.state().usage();
    long oldest = places.get(0).first();
    Consumer<Map<Long, Envelope>> finish =
        found -> then.accept(found, () -> budget.charge(use, -bytes));
    Runnable granted =
        () -> {
          if (Journal.segmentOf(oldest) < log.journal().oldestSegment()) {
            scheduler.soon(() -> finish.accept(Map.of()));
            return;
          }
          usage.pin(oldest, 0);
          host.read(
              () -> readFromDisk(places),
              found -> {
                usage.unpin(oldest, 0);
                finish.accept(found);
              });
        };
    Runnable start =
        () -> {
          if (budget.tryCharge(use, bytes)) {
            granted.run();
          } else {
            budget.request(use, bytes, true, granted);
          }
        };
    long durable = log.journal().durable();
    if (places.stream().allMatch(place -> place.last() <= durable)) {
      start.run();
    } else {
      effects.whenDurable(start);
    }
  }

  private Map<Long, Envelope> readFromDisk(List<Fragments> places) throws IOException {
    Map<Long, Envelope> found = new LinkedHashMap<>();
    for (Fragments place : places) {
      if (!found.containsKey(place.first())) {
        found.put(place.first(), place.read(log.journal()::read));
      }
    }
    return found;
  }
}
