package io.postern.manager.status;

import io.postern.manager.channel.ChannelStatus;

/**
 * A channel, as an operator sees it.
 *
 * @param channel its first instance, or one that is paused, with the messages that all have moved
 * @param instances how many connections it has, or is trying to make
 * @param queue a sender's transmission queue, and otherwise empty
 * @param depth how many messages are on that queue
 */
public record ChannelSummary(ChannelStatus channel, int instances, String queue, int depth) {}
