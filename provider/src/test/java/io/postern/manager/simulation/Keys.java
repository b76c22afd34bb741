package io.postern.manager.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.postern.manager.simulation.History.State;
import io.postern.manager.simulation.History.Unit;
import io.postern.transport.message.Address;
import io.postern.transport.message.PropertyNames;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Chooses each message's duplicate id. One that was confirmed makes a repeat, which must never be
 * delivered. One that was rolled back makes a message that is owed like any other.
 */
final class Keys {
  private final World world;
  private final Map<Address, List<Use>> uses = new HashMap<>();
  private final BitSet repeats = new BitSet();

  private record Use(String key, Unit unit, boolean persistent) {}

  Keys(World world) {
    this.world = world;
  }

  /** Returns false if the message has become a repeat. */
  boolean giveTo(Draft draft, Unit unit) {
    List<Use> earlier = uses.computeIfAbsent(draft.to, unused -> new ArrayList<>());
    String key = "key " + draft.number;
    if (!earlier.isEmpty() && world.random.nextBoolean()) {
      int index = world.random.nextInt(earlier.size());
      Use use = earlier.get(index);
      if (use.unit.state == State.COMMITTED && (use.persistent || !draft.persistent)) {
        world.count("key repeated");
        repeats.set(draft.number);
        unit.repeats.add(draft);
        draft.with(PropertyNames.DUPLICATE_ID, use.key);
        return false;
      }
      // A branch counts as rolled back before the queue manager has heard of that.
      if (use.unit.state == State.ROLLED_BACK && use.unit.branch == null) {
        world.count("key freed");
        key = earlier.remove(index).key;
      }
    }
    earlier.add(new Use(key, unit, draft.persistent));
    draft.with(PropertyNames.DUPLICATE_ID, key);
    return true;
  }

  void checkNotRepeat(int number) {
    assertThat(repeats.get(number)).as("AKeyIsTakenOnce: message %s is a repeat", number).isFalse();
  }
}
