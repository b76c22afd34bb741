package io.postern.transport.link;

import io.netty.channel.Channel;
import java.util.ArrayList;
import java.util.List;

/** Stops a channel being read while anyone has a reason to. Owned by the channel's event loop. */
final class Valve {
  private final Channel channel;
  private final List<Runnable> onOpen = new ArrayList<>(0);
  private int reasons;

  Valve(Channel channel) {
    this.channel = channel;
  }

  void shut(boolean shut) {
    reasons += shut ? 1 : -1;
    channel.config().setAutoRead(reasons == 0);
    while (reasons == 0 && !onOpen.isEmpty()) {
      onOpen.remove(onOpen.size() - 1).run();
    }
  }

  boolean isShut() {
    return reasons > 0;
  }

  void whenOpen(Runnable task) {
    if (isShut()) {
      onOpen.add(task);
    } else {
      task.run();
    }
  }

  /** The channel has closed, so nobody need wait for it. */
  void close() {
    onOpen.forEach(Runnable::run);
    onOpen.clear();
  }
}
