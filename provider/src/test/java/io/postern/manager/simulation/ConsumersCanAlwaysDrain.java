package io.postern.manager.simulation;

import io.postern.manager.simulation.History.Copy;
import java.util.List;

/**
 * Part of guarantee 9. However full the heap and the disk, and wherever the wall clock stands,
 * consumers get their answers and every message that is due.
 */
final class ConsumersCanAlwaysDrain extends Invariant {
  @Override
  void consumed(History history, List<Application> clients) {
    for (Application client : clients) {
      require(client.isIdle(), "the consumer of " + client.place, "is kept waiting");
    }
    Node node = clients.get(0).node;
    for (Copy copy : history.copies.values()) {
      require(!copy.isOwed(node) || copy.draft.deliveryTime > node.nowMs(), copy, "never came");
    }
  }
}
