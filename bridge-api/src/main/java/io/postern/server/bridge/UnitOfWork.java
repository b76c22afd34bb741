package io.postern.server.bridge;

/**
 * What the programs of one or more requests do together, or not at all. Any thread may call it,
 * until it ends.
 */
public abstract class UnitOfWork {
  /** Work outside the queue manager, such as a database transaction. */
  public interface Participant {
    /** Comes just before the queue manager's commit, so after a crash the work may be repeated. */
    void commit() throws Exception;

    void backOut() throws Exception;
  }

  /** Sends a persistent BytesMessage when the unit commits, in the same transaction. */
  public abstract void send(String queue, byte[] body);

  /** Adds a participant, which is committed or backed out with the unit. */
  public abstract void enlist(Participant participant);
}
