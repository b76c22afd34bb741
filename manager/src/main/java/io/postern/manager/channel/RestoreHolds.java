package io.postern.manager.channel;

import io.netty.buffer.ByteBuf;
import io.postern.manager.state.Log;
import io.postern.manager.state.Register;

/**
 * The channels whose sequence numbers come from a backup. Each is held until an operator releases
 * it, and a sender then stays unverified until it has agreed its numbers with its partner.
 *
 * <p>Owned by the core's thread.
 */
final class RestoreHolds {
  /** Stands for every channel, until the definitions have been read. No channel has this name. */
  private static final String ALL = "*";

  /** True while a channel is held, and false while it is only unverified. */
  private final Register<Boolean> held;

  RestoreHolds(Log log) {
    held = new Register<>(log, "restored-channels", ByteBuf::writeBoolean, ByteBuf::readBoolean);
  }

  void markRestored() {
    hold(ALL);
  }

  /** Whether this is the first start since a restore. It is true only once. */
  boolean takeMark() {
    boolean marked = isHeld(ALL);
    held.remove(ALL);
    return marked;
  }

  void hold(String channel) {
    held.put(channel, true);
  }

  boolean isHeld(String channel) {
    return Boolean.TRUE.equals(held.get(channel));
  }

  void release(String channel) {
    if (isHeld(channel)) {
      held.put(channel, false);
    }
  }

  boolean isUnverified(String channel) {
    return held.get(channel) != null;
  }

  void verified(String channel) {
    held.remove(channel);
  }
}
