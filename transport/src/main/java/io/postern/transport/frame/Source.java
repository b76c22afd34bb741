package io.postern.transport.frame;

import io.postern.transport.message.Address;

/**
 * What a consumer reads, and how.
 *
 * @param selector empty for every message
 * @param subscription the name of a durable or shared subscription; otherwise empty
 * @param noLocal whether a subscription leaves out what its own connection or client id publishes
 */
public record Source(
    Address address, Mode mode, String selector, String subscription, boolean noLocal) {

  /** The order is part of the protocol. */
  public enum Mode {
    /** Takes from a queue, or from a subscription that lasts as long as the consumer. */
    CONSUME,
    /** Looks at a queue. Its deliveries are never settled. */
    BROWSE,
    SHARED,
    DURABLE,
    SHARED_DURABLE
  }

  public static Source consuming(Address address, String selector) {
    return new Source(address, Mode.CONSUME, selector, "", false);
  }

  /**
   * A durable subscription by its name alone. It must exist and have no consumer, and its own topic
   * and selector apply.
   */
  public static Source existing(String subscription) {
    return new Source(Address.queue(""), Mode.DURABLE, "", subscription, false);
  }

  /** The same source, with its address resolved. */
  public Source at(Address resolved) {
    return new Source(resolved, mode, selector, subscription, noLocal);
  }
}
