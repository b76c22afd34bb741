package io.postern.manager.status;

import io.postern.manager.trace.Actor;
import io.postern.manager.transaction.PreparedBranch.BranchState;
import java.util.List;

/**
 * An XA branch in doubt, as an operator sees it.
 *
 * @param queues the first twenty queues that its messages are on
 * @param messages its first twenty messages. A list of branches has them for its oldest hundred.
 */
public record BranchStatus(
    String id,
    BranchState state,
    long preparedAtMs,
    Actor owner,
    int puts,
    int gets,
    List<String> queues,
    List<Message> messages) {

  /** A message that the branch has put, or else has taken. */
  public record Message(String id, String queue, boolean put) {}

  public List<String> messageIds() {
    return messages.stream().map(Message::id).toList();
  }

  BranchStatus with(List<Message> found) {
    return new BranchStatus(id, state, preparedAtMs, owner, puts, gets, queues, List.copyOf(found));
  }
}
