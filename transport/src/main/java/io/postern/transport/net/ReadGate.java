package io.postern.transport.net;

import io.netty.channel.Channel;

/**
 * Counts requests to pause a channel's reading, and reads only while there are none. Owned by the
 * channel's event loop.
 */
final class ReadGate {
  private final Channel channel;

  private int pauses;

  ReadGate(Channel channel) {
    this.channel = channel;
  }

  void pause(boolean paused) {
    pauses += paused ? 1 : -1;
    channel.config().setAutoRead(pauses == 0);
  }

  boolean isPaused() {
    return pauses > 0;
  }
}
