package io.postern.transport.link;

import io.netty.channel.Channel;

/** Stops a channel being read while anyone has a reason to. Owned by the channel's event loop. */
final class Valve {
  private final Channel channel;

  private int reasons;

  Valve(Channel channel) {
    this.channel = channel;
  }

  void shut(boolean shut) {
    reasons += shut ? 1 : -1;
    channel.config().setAutoRead(reasons == 0);
  }

  boolean isShut() {
    return reasons > 0;
  }
}
