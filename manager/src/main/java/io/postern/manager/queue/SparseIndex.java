package io.postern.manager.queue;

import static io.postern.manager.state.Slots.NONE;

import com.carrotsearch.hppc.BitMixer;
import io.postern.manager.state.Slots;
import io.postern.transport.memory.MemoryAccount;
import java.util.TreeSet;

/**
 * A sorted sample of a queue's waiting messages, so that a search for any place in a lane starts
 * close to it. A hash of the sequence number decides whether a message is in the sample.
 *
 * <p>Owned by the core's thread.
 */
final class SparseIndex {
  private static final int ONE_IN = 256;
  private static final int ENTRY_BYTES = 72;

  private final Slots slots;
  private final MemoryAccount memory;
  private final TreeSet<OrderKey> sample = new TreeSet<>();

  SparseIndex(Slots slots, MemoryAccount memory) {
    this.slots = slots;
    this.memory = memory;
  }

  private boolean isSampled(int slot) {
    return BitMixer.mix64(slots.sequence(slot)) % ONE_IN == 0;
  }

  void add(int slot) {
    if (isSampled(slot)) {
      sample.add(OrderKey.of(slots, slot));
      memory.add(ENTRY_BYTES);
    }
  }

  void remove(int slot) {
    if (isSampled(slot)) {
      sample.remove(OrderKey.of(slots, slot));
      memory.add(-ENTRY_BYTES);
    }
  }

  /** The last sampled message of a lane at or before a key, or {@link Slots#NONE}. */
  int floor(OrderKey place) {
    OrderKey found = sample.floor(place);
    return found != null && found.lane() == place.lane() ? found.slot() : NONE;
  }
}
