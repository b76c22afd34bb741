package io.postern.amqp;

import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/**
 * The consumers that share a session's window. Once one of them has deliveries that it cannot send,
 * all look at the window, so that no more messages gather behind it while it is closed.
 *
 * <p>Owned by the socket's event loop.
 */
final class SessionWindow {
  private final Set<ConsumerLink> consumers = new LinkedHashSet<>();
  private final Set<ConsumerLink> parked = new HashSet<>();

  void add(ConsumerLink consumer) {
    consumers.add(consumer);
  }

  void remove(ConsumerLink consumer) {
    consumers.remove(consumer);
    parked.remove(consumer);
  }

  boolean anyParked() {
    return !parked.isEmpty();
  }

  void setParked(ConsumerLink consumer, boolean isParked) {
    if (!isParked) {
      if (anyParked()) {
        parked.remove(consumer);
      }
    } else if (parked.add(consumer) && parked.size() == 1) {
      List.copyOf(consumers).forEach(ConsumerLink::updateCredit);
    }
  }
}
