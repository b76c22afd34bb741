package io.postern.manager.status;

/**
 * A local queue, as an operator sees it.
 *
 * @param depth the sum of {@code waiting}, {@code delayed}, {@code held} and {@code prepared}
 * @param uncommitted the sends of open transactions, which are not yet in its depth
 * @param puts how many messages have arrived since the queue manager started
 * @param removals how many have left for good since then
 * @param oldestAgeMs how long ago the first message that waits for a consumer was sent, or reached
 *     its delivery time; zero if none waits
 * @param backoutQueue the name in BOQNAME, which may be empty
 * @param delayed how many wait for their delivery time, or out a redelivery delay
 * @param held how many are out with consumers and channels
 * @param prepared how many have been put or taken by prepared XA branches
 * @param lastPutMs zero if none has arrived since the queue manager started
 * @param lastGetMs when it last delivered a message, or zero
 * @param backouts how many deliveries have been backed out since the queue manager started
 */
public record QueueStatus(
    String name,
    Role role,
    int depth,
    int maxDepth,
    int consumers,
    int uncommitted,
    long puts,
    long removals,
    long oldestAgeMs,
    String backoutQueue,
    int waiting,
    int delayed,
    int held,
    int prepared,
    int senders,
    long lastPutMs,
    long lastGetMs,
    long backouts,
    boolean traced) {

  /** The puts and gets that could still be rolled back. */
  public int unsettled() {
    return uncommitted + held + prepared;
  }

  public QueueCounts counts() {
    return new QueueCounts(name, depth, consumers, puts, removals);
  }

  /** What a queue is for. */
  public enum Role {
    NORMAL,
    TRANSMISSION,
    TEMPORARY
  }
}
