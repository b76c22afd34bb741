package io.postern.manager.operator;

import io.postern.manager.queue.LocalQueue;
import io.postern.manager.queue.QueueContents;
import io.postern.manager.queue.Queues;
import io.postern.manager.routing.NameResolver;
import io.postern.manager.topic.Subscription;
import io.postern.manager.topic.Subscriptions;
import io.postern.transport.Reason;
import io.postern.transport.Refusal;
import io.postern.transport.frame.MessageSelection;
import io.postern.transport.message.Address;

/** Finds the queue that holds a selection's messages. Owned by the core's thread. */
public record Places(Queues queues, NameResolver resolver, Subscriptions subscriptions) {
  QueueContents find(MessageSelection selection, Operator operator) {
    if (selection.subscription()) {
      Subscription found = subscriptions.named(selection.name(), selection.clientId());
      if (found == null) {
        throw Reason.NO_SUBSCRIPTION.because(
            "No client has a durable subscription %.300s. DISPLAY SUB(*) lists them"
                .formatted(selection.name()));
      }
      return queues.contentsOf(found.queue());
    }
    LocalQueue queue = resolver.localQueue(selection.name());
    // An administrator disables gets in order to work on a queue undisturbed.
    Refusal inhibited =
        operator.administers()
            ? null
            : resolver.readInhibition(Address.queue(selection.name()), queue);
    if (inhibited != null) {
      throw inhibited;
    }
    return queues.contentsOf(queue);
  }
}
