package io.postern.manager.channel;

import io.postern.transport.Refusal;

/** One running instance of a receiver or server-connection channel, which may have many. */
public interface ChannelInstance {
  ChannelStatus status();

  void disconnect(Refusal why);
}
