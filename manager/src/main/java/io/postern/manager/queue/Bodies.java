package io.postern.manager.queue;

import com.carrotsearch.hppc.IntArrayList;
import io.postern.manager.state.Log;
import io.postern.manager.state.SegmentUsage;
import io.postern.manager.state.Slots;
import io.postern.manager.turn.Effects;
import io.postern.manager.turn.Host;
import io.postern.transport.message.Envelope;
import java.io.IOException;
import java.util.Arrays;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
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

  /** A queue this shallow is keeping up, and should not go to disk for another's backlog. */
  private static final int SHALLOW = 1024;

  private final Log log;
  private final Slots slots;
  private final Host host;
  private final Effects effects;
  private final long budgetBytes;
  private long cachedBytes;
  private int readsUnderWay;

  public Bodies(Log log, Host host, Effects effects, long budgetBytes) {
    this.log = log;
    this.host = host;
    this.effects = effects;
    this.budgetBytes = budgetBytes;
    slots = log.state().slots();
  }

  /** Whether memory has room for a message, whichever queue it is for. */
  public boolean hasRoomFor(long bytes) {
    return cachedBytes + bytes <= budgetBytes;
  }

  boolean shouldKeep(Envelope message, LocalQueue queue) {
    return hasRoomFor(message.size())
        || (queue.takers() > 0 && queue.waiting() < SHALLOW && fitsReserve(message.size()));
  }

  private boolean fitsReserve(long bytes) {
    return cachedBytes + bytes <= budgetBytes + budgetBytes / 4;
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
    if (cachedBytes > budgetBytes && slots.position(slot) != 0) {
      drop(slot);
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
        positions,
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
      read(new long[] {slots.position(slot)}, found -> found.values().forEach(then));
    }
  }

  /** Reads messages by position, in the journal's order. Their segments stay until it is done. */
  public void read(long[] positions, Consumer<Map<Long, Envelope>> then) {
    SegmentUsage usage = log.state().usage();
    long oldest = Arrays.stream(positions).min().orElseThrow();
    usage.retain(oldest, 0);
    readsUnderWay++;
    Runnable start =
        () ->
            host.read(
                () -> readFromDisk(positions),
                found -> {
                  usage.release(oldest, 0);
                  readsUnderWay--;
                  then.accept(found);
                });
    if (Arrays.stream(positions).max().orElseThrow() <= log.journal().durable()) {
      start.run();
    } else {
      effects.whenDurable(start);
    }
  }

  private Map<Long, Envelope> readFromDisk(long[] positions) throws IOException {
    Map<Long, Envelope> found = new TreeMap<>();
    for (long position : Arrays.stream(positions).sorted().distinct().toArray()) {
      found.put(position, Envelope.wrap(log.journal().read(position)));
    }
    return found;
  }
}
