package io.postern.manager.channel;

import io.postern.manager.catalog.Catalog;
import io.postern.manager.definition.Definition;
import io.postern.manager.turn.Effects;
import io.postern.manager.turn.Outbox;
import io.postern.manager.turn.Scheduler;
import io.postern.transport.Reason;
import io.postern.transport.Refusal;
import io.postern.transport.frame.ChannelFrame.ChannelOpened;
import io.postern.transport.frame.ChannelFrame.Confirm;
import io.postern.transport.frame.ChannelFrame.OpenChannel;
import io.postern.transport.frame.Frame;
import io.postern.transport.frame.ManagerFrame.Refused;
import io.postern.transport.frame.ManagerFrame.Welcome;
import io.postern.transport.net.Transport;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * One outbound connection of a sender channel. Once its {@link PartnerDialer} has logged in, it
 * opens the channel. Once it is closed, its listener is not called again.
 *
 * <p>Owned by the core's thread.
 */
final class PartnerConnection implements PartnerDialer.Owner {

  private final Scheduler scheduler;
  private final Effects effects;
  private final Catalog catalog;
  private final PartnerDialer dialer;
  private final Definition channel;
  private final ChannelListener listener;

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
      Scheduler scheduler,
      Effects effects,
      Catalog catalog,
      Definition channel,
      PartnerDialer dialer,
      ChannelListener listener) {
    this.scheduler = scheduler;
    this.effects = effects;
    this.catalog = catalog;
    this.channel = channel;
    this.dialer = dialer;
    this.listener = listener;
  }

  @Override
  public void welcomed(Transport connected, Outbox itsOutbox, Welcome welcome) {
    transport = connected;
    outbox = itsOutbox;
    partner = welcome;
    listener.welcomed(this, welcome);
  }

  void openChannel(long confirmed, boolean reset, boolean ping) {
    OpenChannel open =
        new OpenChannel(
            channel.name(), catalog.name(), catalog.incarnation(), confirmed, reset, ping);
    outbox().send(open);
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
    dialer.cancel();
    if (outbox != null) {
      outbox.window().close();
    }
    if (transport != null) {
      transport.close();
    }
  }
}
