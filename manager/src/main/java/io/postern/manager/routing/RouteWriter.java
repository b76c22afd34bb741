package io.postern.manager.routing;

import io.postern.manager.queue.LocalQueue;
import io.postern.manager.queue.Queues;
import io.postern.manager.topic.Subscriptions;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.IntConsumer;

/**
 * Stores a prepared message and its copies on the queues that their routes lead to.
 *
 * <p>Owned by the core's thread.
 */
final class RouteWriter {
  private final Queues queues;
  private final Subscriptions subscriptions;
  private final Capacity capacity;

  RouteWriter(Queues queues, Subscriptions subscriptions, Capacity capacity) {
    this.queues = queues;
    this.subscriptions = subscriptions;
    this.capacity = capacity;
  }

  void store(RoutedMessage routed, IntConsumer holder) {
    Route route = routed.route();
    if (route.isRemote() && routed.key() == null) {
      // The next queue manager cannot tell a copy or a dead letter from a new message.
      routed.message().spendKey();
    }
    List<LocalQueue> targets =
        route.queue() != null
            ? List.of(route.queue())
            : subscriptions.queuesFor(route.target().name(), routed.message(), routed.sender());
    if (!routed.copies().isEmpty()) {
      storeWithCopies(routed, new ArrayList<>(targets), holder);
    } else if (!targets.isEmpty()) {
      queues.store(routed.message(), targets, holder);
    }
  }

  /** All are in one write batch, so a crash keeps all or none. */
  private void storeWithCopies(RoutedMessage routed, List<LocalQueue> targets, IntConsumer holder) {
    for (RoutedMessage copy : routed.copies()) {
      if (routed.sharesRecordWith(copy)) {
        targets.add(Objects.requireNonNull(copy.route().queue()));
      }
    }
    if (!targets.isEmpty()) {
      queues.store(routed.message(), targets, holder);
    }
    for (RoutedMessage copy : routed.copies()) {
      if (!routed.sharesRecordWith(copy)) {
        store(copy, holder);
      }
    }
  }

  /** Stores a message that the queue manager has made, if there is room. */
  void storeReplacement(RoutedMessage routed, IntConsumer holder) {
    capacity.checkReplacement(routed);
    store(routed, holder);
  }

  /** Stores a message that would stay where it is if this were refused. */
  void storeMoved(RoutedMessage routed, IntConsumer holder) {
    capacity.checkMoved(routed.message());
    storeReplacement(routed, holder);
  }
}
