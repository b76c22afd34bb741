package io.postern.manager.status;

import io.postern.manager.channel.ChannelStatus;
import java.util.List;

/**
 * A channel, as an operator sees it.
 *
 * @param channel its first instance, or one that is paused, with the messages that all have moved
 * @param instances how many connections it has, or is trying to make
 * @param queue a sender's transmission queue, and otherwise empty
 * @param depth how many messages are on that queue
 * @param connectionName a sender's CONNAME, which names a partner that it has not yet reached
 * @param partners a sender's one partner, or each of a receiver's senders, with its own count of
 *     messages. Those that are down are remembered until the queue manager stops.
 */
public record ChannelSummary(
    ChannelStatus channel,
    int instances,
    String queue,
    int depth,
    String connectionName,
    List<ChannelStatus> partners) {}
