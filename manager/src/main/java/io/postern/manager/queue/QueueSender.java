package io.postern.manager.queue;

/**
 * A session or channel that has sent to a queue or topic, and is shown as having it open for
 * output.
 */
public interface QueueSender {
  Handle handle();

  /** The queue has been deleted, and has forgotten this sender. */
  void queueDeleted();
}
