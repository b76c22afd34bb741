package io.postern.manager.queue;

import com.carrotsearch.hppc.IntArrayList;
import io.postern.manager.state.Fragments;
import io.postern.manager.state.JournalRecord.Stored;
import io.postern.manager.state.Log;
import io.postern.manager.state.SegmentUsage;
import io.postern.manager.state.Slots;
import io.postern.manager.turn.Effects;
import io.postern.manager.turn.Host;
import io.postern.manager.turn.Scheduler;
import io.postern.transport.message.Envelope;
import java.io.IOException;
import java.util.Arrays;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;

/**
 * Keeps messages in memory up to a budget, and reads the others back from the journal. That is why
 * depth is bounded by disk.
 *
 * <p>Owned by the core's thread.
 */
public final class Bodies {
  private static final int OBJECT_OVERHEAD = 40;
  private static final int READ_AHEAD_MESSAGES = 1024;
  private static final int READ_AHEAD_BYTES = 1024 * 1024;

  private static final int TRIMMED_A_TURN = 64 * 1024;
  private static final int TRIM_PAUSE_MS = 100;

  /** A queue this shallow is keeping up, and should not go to disk for another's backlog. */
  private static final int SHALLOW = 1024;

  private final Log log;
  private final Slots slots;
  private final Host host;
  private final Effects effects;
  private final Scheduler scheduler;
  private final Memory memory;
  private final Staging staging;
  private boolean trimming;
  private long cachedBytes;
  private int readsUnderWay;

  public Bodies(Log log, Host host, Scheduler scheduler, Effects effects, Memory memory) {
    this.log = log;
    this.host = host;
    this.effects = effects;
    this.scheduler = scheduler;
    this.memory = memory;
    slots = log.state().slots();
    staging = new Staging(log, scheduler, effects, memory.fragmentBytes());
  }

  public Memory memory() {
    return memory;
  }

  public Staging staging() {
    return staging;
  }

  /** Whether a message is bound for the disk, and long enough to hold others up on its way. */
  public boolean needsStaging(Envelope message) {
    return staging.isLong(message) && (message.persistent() || !hasRoomFor(message.size()));
  }

  private long budgetBytes() {
    return memory.cacheBytesBeside(slots.bytes());
  }

  /** Whether memory has room for a message, whichever queue it is for. */
  public boolean hasRoomFor(long bytes) {
    return cachedBytes + bytes <= budgetBytes();
  }

  boolean shouldKeep(Envelope message, LocalQueue queue) {
    return hasRoomFor(message.size())
        || (queue.takers() > 0 && queue.waiting() < SHALLOW && fitsReserve(message.size()));
  }

  private boolean fitsReserve(long bytes) {
    return cachedBytes + bytes <= budgetBytes() / 4 * 5;
  }

  void keep(int slot, Envelope message) {
    if (slots.body(slot) == null) {
      slots.body(slot, message);
      cachedBytes += message.size() + OBJECT_OVERHEAD;
    }
  }

  void drop(int slot) {
    if (slots.body(slot) != null) {
      slots.body(slot, null);
      cachedBytes -= slots.size(slot) + OBJECT_OVERHEAD;
    }
  }

  /** Lets go of a message that has been looked at, if memory is short and the journal has it. */
  void dropIfShort(int slot) {
    if (cachedBytes > budgetBytes() && slots.position(slot) != 0) {
      drop(slot);
    }
  }

  /** Starts to empty the cache, if slots have taken so much of the heap that it must make way. */
  void trimIfCrowded() {
    if (!trimming && budgetBytes() < memory.cacheBytes() && !fitsReserve(-READ_AHEAD_BYTES)) {
      trimming = true;
      scheduler.soon(() -> trimFrom(0));
    }
  }

  /** A slice frees a bounded amount, since what is not persistent has to be written first. */
  private void trimFrom(int from) {
    long floor = cachedBytes - 4L * READ_AHEAD_BYTES;
    int slot = slots.firstFrom(from);
    for (int left = TRIMMED_A_TURN; left > 0 && slot != Slots.NONE && cachedBytes > floor; left--) {
      Envelope message = slots.body(slot);
      if (message != null && slots.isLinked(slot)) {
        if (slots.position(slot) == 0 && log.journal().hasRoomFor(message.size())) {
          log.write(new Stored(List.of(slots.placement(slot)), message));
        }
        dropIfShort(slot);
      }
      slot = slots.firstFrom(slot + 1);
    }
    int next = slot;
    if (next != Slots.NONE && !hasRoomFor(0)) {
      effects.whenDurable(() -> scheduler.soon(() -> trimFrom(next)));
    } else {
      scheduler.after(TRIM_PAUSE_MS, () -> trimming = false);
    }
  }

  int readsUnderWay() {
    return readsUnderWay;
  }

  /** Brings a waiting message into memory, alone or with those behind it in its lane. */
  void readAhead(int first, boolean alone, Runnable then) {
    IntArrayList wanted = new IntArrayList();
    int limit = fitsReserve(0) ? READ_AHEAD_BYTES : READ_AHEAD_BYTES / 32;
    long bytes = 0;
    for (int slot = first;
        slot != Slots.NONE
            && slots.body(slot) == null
            && bytes < limit
            && wanted.size() < (alone ? 1 : READ_AHEAD_MESSAGES);
        slot = slots.next(slot)) {
      wanted.add(slot);
      bytes += slots.size(slot);
    }
    long[] positions = Arrays.stream(wanted.toArray()).mapToLong(slots::position).toArray();
    read(
        wanted.toArray(),
        found -> {
          for (int i = 0; i < positions.length; i++) {
            int slot = wanted.get(i);
            if (slots.holdsMessage(slot) && slots.position(slot) == positions[i]) {
              keep(slot, Objects.requireNonNull(found.get(positions[i])));
            }
          }
          then.run();
        });
  }

  /** Gives a message's content to its holder: at once if it is in memory, and otherwise later. */
  public void withContent(int slot, Consumer<Envelope> then) {
    Envelope cached = slots.body(slot);
    if (cached != null) {
      then.accept(cached);
    } else {
      read(new int[] {slot}, found -> found.values().forEach(then));
    }
  }

  /** Reads the messages of some slots, and gives each by its position. Their segments stay. */
  public void read(int[] wanted, Consumer<Map<Long, Envelope>> then) {
    List<Fragments> places =
        Arrays.stream(wanted)
            .mapToObj(slots::fragments)
            .sorted(Comparator.comparingLong(Fragments::first))
            .toList();
    SegmentUsage usage = log.state().usage();
    long oldest = places.get(0).first();
    usage.retain(oldest, 0);
    readsUnderWay++;
    Runnable start =
        () ->
            host.read(
                () -> readFromDisk(places),
                found -> {
                  usage.release(oldest, 0);
                  readsUnderWay--;
                  then.accept(found);
                });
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
        found.put(place.first(), place.read(log.journal()));
      }
    }
    return found;
  }
}
