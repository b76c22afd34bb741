package io.postern.manager.channel;

import io.postern.transport.Refusal;

/** One live use of a receiver or server-connection channel, which many may use at once. */
public interface ChannelInstance {
  ChannelStatus status();

  void disconnect(Refusal why);
}
