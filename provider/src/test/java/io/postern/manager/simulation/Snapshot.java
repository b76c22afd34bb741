package io.postern.manager.simulation;

import io.postern.manager.core.Core;
import io.postern.manager.queue.LocalQueue;
import io.postern.manager.state.Slots;
import io.postern.manager.transaction.PreparedBranch;
import io.postern.transport.frame.BranchId;
import io.postern.transport.message.Envelope;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * What a queue manager holds once it has recovered from an image of a disk.
 *
 * @param messages by {@link History#key}, less those that a prepared branch has yet to send
 */
record Snapshot(Map<String, Held> messages, List<String> twice, List<BranchId> prepared) {
  /** A message, and what is known of its deliveries. */
  record Held(String place, int deliveryCount, int backouts) {}

  /** Starts a second queue manager, on the same hardware, from what a power cut would leave. */
  static Snapshot recover(Node original) {
    Path image = original.image();
    try (World aside = new World(image, 0)) {
      aside.nowMs = original.nowMs();
      Node node = new Node(aside, original.name, 1 << 20, original.hardware);
      aside.nodes.add(node);
      node.restartFrom(image);
      return of(node.core());
    }
  }

  private static Snapshot of(Core core) {
    Snapshot found = new Snapshot(new HashMap<>(), new ArrayList<>(), new ArrayList<>());
    Set<Integer> unsent = new HashSet<>();
    Set<Integer> taken = new HashSet<>();
    for (PreparedBranch branch : core.branches().inDoubt()) {
      found.prepared.add(branch.id());
      Arrays.stream(branch.sent().toArray()).forEach(unsent::add);
      Arrays.stream(branch.taken().toArray()).forEach(taken::add);
    }
    Slots slots = core.log().state().slots();
    for (int slot = slots.firstFrom(0); slot != Slots.NONE; slot = slots.firstFrom(slot + 1)) {
      LocalQueue queue = core.queues().of(slot);
      if (queue == null || queue.name().equals(Workload.REPORTS)) {
        continue;
      }
      String place = queue.name();
      String key = History.key(place, Draft.numberOf(body(core, slot)));
      // What a prepared branch has taken can only come back as a backout.
      int count = core.queues().deliveryCount(slot) + (taken.contains(slot) ? 1 : 0);
      Held held = new Held(place, count, slots.backouts(slot));
      if (!unsent.contains(slot) && found.messages.put(key, held) != null) {
        found.twice.add(key);
      }
    }
    return found;
  }

  private static Envelope body(Core core, int slot) {
    try {
      return core.log().state().slots().fragments(slot).read(core.log().journal()::read);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  boolean has(History.Copy copy) {
    return messages.containsKey(copy.toString());
  }
}
