package io.postern.manager.queue;

/** Why a message that was taken goes back to its queue. */
public enum DeliveryOutcome {
  /** No application saw it. */
  RELEASED,
  /** An application may have seen it: it is marked as redelivered, but not blamed. */
  POSSIBLY_DELIVERED,
  /** An application saw it and did not keep it. That counts towards the backout threshold. */
  BACKED_OUT
}
