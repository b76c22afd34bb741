package io.postern.manager.queue;

/** Why a delivered message returns to its queue. */
public enum DeliveryOutcome {
  /** No application saw it. */
  RELEASED,
  /** An application may have seen it. It is marked as redelivered, but its backout count stays. */
  POSSIBLY_DELIVERED,
  /** An application saw it and rolled back. That counts towards the backout threshold. */
  BACKED_OUT
}
