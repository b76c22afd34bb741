package io.postern.server.http;

import io.postern.manager.channel.ChannelStatus;
import io.postern.manager.channel.ChannelStatus.ChannelState;
import io.postern.manager.status.ChannelSummary;
import io.postern.manager.status.Status;
import java.util.List;

/**
 * A channel with one of its partners, as a row of the console's table and a line on its map.
 *
 * @param address where the partner is, or was, or is looked for
 * @param queue a sender's transmission queue, which has {@code depth} messages
 */
record ChannelRow(ChannelStatus channel, int connections, String address, String queue, int depth) {
  static List<ChannelRow> of(Status status) {
    return status.channels().stream()
        .flatMap(summary -> partners(summary).stream().map(partner -> of(summary, partner)))
        .toList();
  }

  private static ChannelRow of(ChannelSummary summary, ChannelStatus partner) {
    String address = partner.peer().isEmpty() ? summary.connectionName() : partner.peer();
    return new ChannelRow(partner, summary.instances(), address, summary.queue(), summary.depth());
  }

  private static List<ChannelStatus> partners(ChannelSummary summary) {
    if (summary.partners().isEmpty()) {
      return List.of(summary.channel());
    }
    boolean stopped = summary.channel().state() == ChannelState.STOPPED;
    return summary.partners().stream().map(one -> stopped ? asStopped(one) : one).toList();
  }

  /** The senders of a stopped receiver are only inactive, which would hide why they are gone. */
  private static ChannelStatus asStopped(ChannelStatus one) {
    return new ChannelStatus(
        one.name(),
        one.type(),
        ChannelState.STOPPED,
        one.peer(),
        one.partner(),
        one.messages(),
        one.sequence(),
        one.inDoubt(),
        one.error());
  }
}
