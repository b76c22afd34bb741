package io.postern.manager.status;

import io.postern.manager.session.ConnectionStatus;
import io.postern.manager.trigger.TriggerStatus;
import java.util.List;

/**
 * A queue manager, as an operator sees it. Its queues are read in slices, so two of them may be a
 * few turns apart.
 *
 * @param deadLetterQueue the local queue that DEADQ leads to, or else the name in DEADQ
 * @param queues the local queues, temporary ones too
 * @param subscriptions those that programs have made
 * @param branches the XA branches in doubt, oldest first
 */
public record Status(
    String name,
    String deadLetterQueue,
    List<QueueStatus> queues,
    List<ChannelSummary> channels,
    List<TriggerStatus> triggers,
    List<ConnectionStatus> connections,
    List<SubscriptionStatus> subscriptions,
    List<DefinedSubscriptionStatus> definedSubscriptions,
    List<BranchStatus> branches,
    DuplicateStatus duplicates) {
  /** That of a replica that does not lead. */
  public static final Status EMPTY =
      new Status(
          "",
          "",
          List.of(),
          List.of(),
          List.of(),
          List.of(),
          List.of(),
          List.of(),
          List.of(),
          new DuplicateStatus(0, 0, 0));

  /**
   * Duplicate detection.
   *
   * @param dropped the duplicates since the start
   * @param limitBytes the {@code heapBytes} at which new keys are refused
   */
  public record DuplicateStatus(long dropped, long heapBytes, long limitBytes) {}

  /** A subscription. One that has no name of its own goes by its topic. */
  public record SubscriptionStatus(
      String name,
      String clientId,
      String topic,
      String selector,
      boolean durable,
      int depth,
      int consumers,
      int delayed,
      int held,
      int prepared) {}
}
