package io.postern.manager.queue;

import io.postern.manager.trace.Actor;

/**
 * One consumer's, browser's, sender's or channel's use of a queue, as an operator sees it.
 *
 * @param queue a queue's name, a subscription's, or the topic string of a publisher
 * @param messages how many it has been given, or has sent
 * @param held how many deliveries it has not settled, with those that it has only prefetched
 * @param inTransaction whether its session has sends that are not yet committed
 */
public record Handle(
    String queue,
    Actor actor,
    Access access,
    String selector,
    long messages,
    int held,
    boolean inTransaction) {

  /** What it does with the queue. */
  public enum Access {
    INPUT_SHARED,
    INPUT_EXCLUSIVE,
    BROWSE,
    OUTPUT;

    public boolean isInput() {
      return this == INPUT_SHARED || this == INPUT_EXCLUSIVE;
    }
  }
}
