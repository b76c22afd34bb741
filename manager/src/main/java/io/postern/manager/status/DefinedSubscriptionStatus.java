package io.postern.manager.status;

import io.postern.manager.definition.Attribute;
import io.postern.manager.routing.NameResolver;
import io.postern.manager.topic.DefinedSubscription;
import io.postern.transport.Refusal;

/**
 * A SUB object, as an operator sees it. Its messages are on its queue.
 *
 * @param queueManager empty unless DESTQMGR is set
 * @param error why the publications that it selects are being refused; empty if they are not
 */
public record DefinedSubscriptionStatus(
    String name, String topic, String selector, String queue, String queueManager, String error) {

  static DefinedSubscriptionStatus of(DefinedSubscription sub, NameResolver resolver) {
    String error = "";
    try {
      resolver.forCopiesOf(sub).checkOpen();
    } catch (Refusal refusal) {
      error = refusal.getMessage();
    }
    return new DefinedSubscriptionStatus(
        sub.definition().name(),
        sub.topic(),
        sub.definition().get(Attribute.SELECTOR),
        sub.destination().name(),
        sub.destination().manager(),
        error);
  }
}
