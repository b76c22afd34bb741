package io.postern.manager.channel;

import io.postern.manager.channel.ChannelStatus.ChannelState;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * What a receiver channel remembers of its connections that have ended, until the queue manager
 * stops. Owned by the core's thread.
 */
final class PastSenders {
  private static final int MAX_REMEMBERED = 64;

  /** A sender chooses its own name, so a longer one than a queue manager can have is not kept. */
  private static final int MAX_NAME_LENGTH = 48;

  /** By the sender's name, with the one that left longest ago first. */
  private final Map<String, ChannelStatus> byName = new LinkedHashMap<>();

  private long moved;

  long moved() {
    return moved;
  }

  void add(ChannelStatus last) {
    moved += last.messages();
    if (last.partner().length() > MAX_NAME_LENGTH) {
      return;
    }
    ChannelStatus ended =
        new ChannelStatus(
            last.name(),
            last.type(),
            ChannelState.INACTIVE,
            last.peer(),
            last.partner(),
            last.messages(),
            last.sequence(),
            0,
            "");
    byName.put(last.partner(), takeEarlier(byName, ended));
    if (byName.size() > MAX_REMEMBERED) {
      byName.remove(byName.keySet().iterator().next());
    }
  }

  /** The running senders and then the others, each with all the messages that it has sent. */
  List<ChannelStatus> with(List<ChannelStatus> running) {
    Map<String, ChannelStatus> absent = new LinkedHashMap<>(byName);
    List<ChannelStatus> all = new ArrayList<>();
    running.forEach(one -> all.add(takeEarlier(absent, one)));
    all.addAll(absent.values());
    return List.copyOf(all);
  }

  private static ChannelStatus takeEarlier(Map<String, ChannelStatus> from, ChannelStatus now) {
    ChannelStatus earlier = from.remove(now.partner());
    return earlier == null ? now : now.withMessages(earlier.messages() + now.messages());
  }
}
