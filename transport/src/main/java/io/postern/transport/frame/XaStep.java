package io.postern.transport.frame;

/** The steps of an XA branch. The order is part of the protocol. */
public enum XaStep {
  /** Creates the branch. */
  START,
  /** Checks that the branch can take more work, for a join or a resume. */
  JOIN,
  /** Hands the session's work to the branch, for an end or a suspend. */
  END,
  /** As {@link #END}, and the branch can only roll back. */
  FAIL,
  PREPARE,
  COMMIT,
  COMMIT_ONE_PHASE,
  ROLLBACK,
  FORGET;

  /** Whether the step writes nothing, so that its answer waits for no sync. */
  public boolean isInMemory() {
    return this == START || this == JOIN || this == END;
  }
}
