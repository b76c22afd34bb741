package io.postern.manager.channel;

import io.netty.buffer.ByteBuf;
import io.postern.manager.definition.Attribute;
import io.postern.manager.definition.Definition;
import io.postern.manager.security.Identity;
import io.postern.manager.state.Register;
import io.postern.manager.turn.Outbox;
import io.postern.transport.Reason;
import io.postern.transport.Refusal;
import io.postern.transport.frame.ChannelFrame.ChannelOpened;
import io.postern.transport.frame.ChannelFrame.OpenChannel;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The place that each receiver has reached with each sender. A place belongs to an incarnation, not
 * a name, so a sender that is created anew starts afresh and senders may even share a name.
 *
 * <p>Owned by the core's thread.
 */
final class Receivers {
  /** A partner chooses its own incarnation, so it could otherwise add places without end. */
  static final int MAX_SENDERS = 4096;

  private final Surroundings core;
  private final Register<Long> places;
  private final SortedMap<String, Receiver> running = new TreeMap<>();

  /** For each channel, the messages of the agents that have ended. */
  private final Map<String, Long> movedBefore = new HashMap<>();

  Receivers(Surroundings core) {
    this.core = core;
    places = new Register<>(core.log(), "receivers", ByteBuf::writeLong, ByteBuf::readLong);
  }

  /** Answers a sender, and returns its agent unless it only pings. */
  @Nullable Receiver open(
      Definition channel,
      OpenChannel open,
      Identity partner,
      String peer,
      Outbox outbox,
      Consumer<Refusal> cutOff) {
    String key = prefix(channel.name()) + open.incarnation();
    Receiver receiver = null;
    if (!open.ping()) {
      Receiver older = running.get(key);
      if (older != null) {
        older.cutOff(Reason.CONNECTION_BROKEN.because("Its sender has reconnected"));
      }
      if (places.get(key) == null) {
        checkRoom(channel.name());
      }
      if (open.reset()) {
        places.put(key, open.confirmed());
      }
      Seat seat = new Seat(this, key, open.manager(), peer, outbox, cutOff);
      receiver = new Receiver(core, channel, partner, seat, reached(key));
      running.put(key, receiver);
    }
    outbox.sendWhenDurable(
        new ChannelOpened(
            reached(key), channel.number(Attribute.BATCHSZ), channel.number(Attribute.MAXMSGL)));
    return receiver;
  }

  private long reached(String key) {
    return Objects.requireNonNullElse(places.get(key), 0L);
  }

  private void checkRoom(String channel) {
    if (places.startingWith(prefix(channel)).size() >= MAX_SENDERS) {
      throw Reason.CHANNEL_NOT_AVAILABLE.because(
          "Channel %s on %s has numbers for %s senders, and takes no new one. Use another channel, or run RESET CHANNEL there and at its senders"
              .formatted(channel, core.catalog().name(), MAX_SENDERS));
    }
  }

  long movedBefore(String channel) {
    return movedBefore.getOrDefault(channel, 0L);
  }

  /** The channel's definition is gone. Its places stay, in case it is defined again. */
  void deleted(String channel) {
    movedBefore.remove(channel);
  }

  List<Receiver> of(String channel) {
    return List.copyOf(
        running.subMap(prefix(channel), prefix(channel) + Character.MAX_VALUE).values());
  }

  /** Sets the number that a channel expects next, from each of its senders. */
  void reset(String channel, long next) {
    for (String key : List.copyOf(places.entries().keySet())) {
      if (key.startsWith(prefix(channel)) && next == 1) {
        places.remove(key);
      } else if (key.startsWith(prefix(channel))) {
        places.put(key, next - 1);
      }
    }
  }

  private static String prefix(String channel) {
    return channel + " ";
  }

  /** One sender's link and place. */
  record Seat(
      Receivers all,
      String key,
      String manager,
      String peer,
      Outbox outbox,
      Consumer<Refusal> cutOff) {
    void record(long reached) {
      all.places.put(key, reached);
    }

    void vacate(Receiver receiver) {
      if (all.running.remove(key, receiver)) {
        ChannelStatus last = receiver.status();
        all.movedBefore.merge(last.name(), last.messages(), Long::sum);
      }
    }
  }
}
