package io.postern.manager.trigger;

/**
 * The trigger of one queue, as an operator sees it.
 *
 * @param type FIRST, EVERY or DEPTH
 * @param fired how many trigger messages it has written since it was last defined or started
 * @param firedAtMs when it last fired, or zero
 * @param failures how many starts in a row have come to nothing
 * @param cause a sentence on why it is in that state; empty if it is armed or served
 */
public record TriggerStatus(
    String queue,
    String type,
    String process,
    String initiationQueue,
    TriggerState state,
    int depth,
    long fired,
    long firedAtMs,
    int failures,
    String cause) {

  /** Why it is not firing now. */
  public enum TriggerState {
    /** It waits for messages. */
    ARMED,
    /** Messages wait, but TRIGDPTH, TRIGMPRI or TRIGSEL keeps it from firing. */
    HELD_BACK,
    /** It has fired, and no program has opened the queue yet. */
    STARTING,
    /** A program has the queue open. */
    SERVED,
    /** Programs have failed, so it waits before it fires again. */
    BACKING_OFF,
    /** Nothing reads its initiation queue, or no monitor there takes its process. */
    NO_MONITOR,
    /** Its process or initiation queue is missing, or an attribute forbids it to fire. */
    UNUSABLE
  }
}
