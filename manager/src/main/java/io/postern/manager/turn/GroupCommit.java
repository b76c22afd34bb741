package io.postern.manager.turn;

/** Decides how long a small write batch stays open, so that more sessions share its sync. */
public interface GroupCommit {
  /** What one session tells it. */
  interface Member {
    /** The session has asked for something that needs a sync. */
    void requested();

    /** The last answer that the session was waiting for has left. */
    void answered();
  }

  Member newMember();

  /**
   * How much longer to keep the batch open. Zero means that the caller submits it now.
   *
   * @param syncDepth how many syncs the disk serves at once
   */
  long waitLeftNs(long typicalSyncNs, int syncDepth);

  /** The same for a batch that nobody waits for, such as one of unconfirmed acknowledgements. */
  long unawaitedWaitLeftNs(long typicalSyncNs);

  /** The open batch has been submitted. */
  void submitted();
}
