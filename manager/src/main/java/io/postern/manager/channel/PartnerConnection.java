package io.postern.manager.channel;

import io.postern.manager.catalog.Catalog;
import io.postern.manager.definition.Attribute;
import io.postern.manager.definition.ConnectionName;
import io.postern.manager.definition.Definition;
import io.postern.manager.security.ChannelTls;
import io.postern.manager.turn.Effects;
import io.postern.manager.turn.Host;
import io.postern.manager.turn.Outbox;
import io.postern.manager.turn.Scheduler;
import io.postern.transport.Reason;
import io.postern.transport.Refusal;
import io.postern.transport.frame.ChannelFrame.ChannelOpened;
import io.postern.transport.frame.ChannelFrame.Confirm;
import io.postern.transport.frame.ChannelFrame.OpenChannel;
import io.postern.transport.frame.ConnectionFrame.Hello;
import io.postern.transport.frame.Frame;
import io.postern.transport.frame.ManagerFrame.Refused;
import io.postern.transport.frame.ManagerFrame.Welcome;
import io.postern.transport.net.Transport;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Objects;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * One outbound connection of a sender channel. It tries each address in turn, does the handshake
 * and opens the channel. Once it is closed, its listener is not called again.
 *
 * <p>Owned by the core's thread.
 */
final class PartnerConnection implements Transport.Listener {
  private static final int MAX_HEARTBEAT_SECONDS = 600;

  private final Host host;
  private final Scheduler scheduler;
  private final Effects effects;
  private final Catalog catalog;
  private final UUID id;
  private final Definition channel;
  private final ChannelListener listener;
  private final List<ConnectionName> addresses;
  private int address;
  private @Nullable Transport transport;
  private @Nullable Outbox outbox;
  private @Nullable Welcome partner;
  private boolean opened;
  private boolean closed;

  /** The connection's user. A {@link Refusal} from any method closes the connection. */
  interface ChannelListener {
    /** The partner has accepted the connection. The listener must now call {@link #openChannel}. */
    void welcomed(PartnerConnection connection, Welcome partner);

    void opened(PartnerConnection connection, Welcome partner, ChannelOpened answer);

    default void confirmed(long lastReceived) {}

    void failed(Refusal why);
  }

  PartnerConnection(
      Host host,
      Scheduler scheduler,
      Effects effects,
      Catalog catalog,
      Definition channel,
      UUID id,
      ChannelListener listener) {
    this.host = host;
    this.scheduler = scheduler;
    this.effects = effects;
    this.catalog = catalog;
    this.id = id;
    this.channel = channel;
    this.listener = listener;
    addresses = channel.get(Attribute.CONNAME);
  }

  void connect() {
    ConnectionName name = addresses.get(address);
    InetSocketAddress to = InetSocketAddress.createUnresolved(name.host(), name.port());
    try {
      Host.PartnerTls tls =
          channel.isBlank(Attribute.SSLCIPH)
              ? null
              : new Host.PartnerTls(ChannelTls.cipher(channel), channel.get(Attribute.CHCKHOST));
      host.connect(to, tls, this::connected, this::unreachable);
    } catch (Refusal refusal) {
      scheduler.soon(() -> closed(refusal));
    }
  }

  private void unreachable(Refusal why) {
    if (!closed && ++address < addresses.size()) {
      connect();
    } else {
      closed(why);
    }
  }

  private Transport.Listener connected(Transport connected) {
    transport = connected;
    outbox = effects.outbox(connected);
    try {
      ChannelTls.checkOutgoing(channel, connected);
    } catch (Refusal refusal) {
      scheduler.soon(() -> closed(refusal));
      return this;
    }
    if (closed) {
      connected.close();
    } else {
      outbox.send(
          new Hello(
              Frame.VERSION,
              id,
              channel.get(Attribute.USERID),
              channel.get(Attribute.PASSWORD),
              Hello.PARTNER,
              "channel " + channel.name() + " from " + catalog.name(),
              heartbeatMs(),
              0));
    }
    return this;
  }

  void openChannel(long confirmed, boolean reset, boolean ping) {
    OpenChannel open =
        new OpenChannel(
            channel.name(), catalog.name(), catalog.incarnation(), confirmed, reset, ping);
    outbox().send(open);
  }

  private int heartbeatMs() {
    int seconds = channel.get(Attribute.HBINT);
    return 1000 * (seconds == 0 ? MAX_HEARTBEAT_SECONDS : Math.min(seconds, MAX_HEARTBEAT_SECONDS));
  }

  Definition channel() {
    return channel;
  }

  String peer() {
    return transport == null ? "" : transport.peer();
  }

  /** This queue manager's time, or zero for a partner that cannot be told it. */
  long nowMsForPartner() {
    return partner != null && partner.hasClock() ? scheduler.nowMs() : 0;
  }

  /** Only a connection that has reached its partner has one. */
  Outbox outbox() {
    return Objects.requireNonNull(outbox);
  }

  String partner() {
    return partner == null ? "" : partner.manager();
  }

  @Override
  public void received(Frame frame) {
    if (closed || transport == null || outbox == null) {
      return;
    }
    try {
      if (frame instanceof Confirm confirm && opened) {
        listener.confirmed(confirm.lastReceived());
      } else if (frame instanceof Welcome welcome && partner == null) {
        partner = welcome;
        transport.establish(heartbeatMs());
        listener.welcomed(this, welcome);
      } else if (frame instanceof ChannelOpened answer && partner != null && !opened) {
        opened = true;
        listener.opened(this, partner, answer);
      } else if (frame instanceof Refused refused) {
        throw refused.refusal();
      } else {
        throw Reason.PROTOCOL_ERROR.because("The partner sent a " + frame.type() + " out of place");
      }
    } catch (Refusal refusal) {
      closed(refusal);
    }
  }

  @Override
  public void skipped(Frame frame, int messageBytes, Refusal why) {
    closed(why);
  }

  @Override
  public void drained() {
    if (outbox != null) {
      outbox.window().reopen();
    }
  }

  @Override
  public void closed(Refusal why) {
    if (transport != null) {
      effects.transportClosed(transport);
    }
    if (!closed) {
      close();
      listener.failed(why);
    }
  }

  void close() {
    closed = true;
    if (outbox != null) {
      outbox.window().close();
    }
    if (transport != null) {
      transport.close();
    }
  }
}
