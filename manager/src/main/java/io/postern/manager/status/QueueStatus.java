package io.postern.manager.status;

/**
 * A local queue, as an operator sees it.
 *
 * @param puts how many messages have arrived since the queue manager started
 * @param removals how many have left for good since then
 * @param oldestAgeMs the age, by its sender's clock, of the first message that waits for a
 *     consumer; zero if none waits
 * @param backoutQueue the name in BOQNAME, which may be empty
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
    String backoutQueue) {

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
