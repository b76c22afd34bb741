package io.postern.manager.channel;

import io.postern.manager.definition.Attribute;
import io.postern.manager.definition.ConnectionName;
import io.postern.manager.definition.Definition;
import io.postern.manager.security.ChannelTls;
import io.postern.manager.turn.Outbox;
import io.postern.transport.Reason;
import io.postern.transport.Refusal;
import io.postern.transport.frame.ChannelFrame.ChannelOpened;
import io.postern.transport.frame.ChannelFrame.Confirm;
import io.postern.transport.frame.ChannelFrame.OpenChannel;
import io.postern.transport.frame.ConnectionFrame.Hello;
import io.postern.transport.frame.Frame;
import io.postern.transport.frame.ManagerFrame.Refused;
import io.postern.transport.frame.ManagerFrame.Welcome;
import io.postern.transport.link.Link;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * One link from a sender to its partner: it dials each address in turn, greets, and opens the
 * channel. After it ends, its caller hears nothing more from it.
 *
 * <p>Owned by the core's thread.
 */
final class Call implements Link.Listener {
  private static final int LONGEST_HEARTBEAT_SECONDS = 600;

  private final Surroundings core;
  private final Definition channel;
  private final Caller caller;
  private final List<ConnectionName> addresses;
  private int address;
  private @Nullable Link link;
  private @Nullable Outbox outbox;
  private String partner = "";
  private boolean sharesClock;
  private boolean opened;
  private boolean over;

  /** Whoever makes a call. Each method may refuse, which ends it. */
  interface Caller {
    /** Names the connection. The partner cuts off an older link of the same name. */
    UUID connection();

    /** Says how to open the channel with the queue manager that answered. */
    OpenChannel welcomed(Welcome welcome);

    void opened(ChannelOpened answer, Outbox outbox);

    default void confirmed(long reached) {}

    void failed(Refusal why);
  }

  Call(Surroundings core, Definition channel, Caller caller) {
    this.core = core;
    this.channel = channel;
    this.caller = caller;
    addresses = ConnectionName.parse(channel.text(Attribute.CONNAME));
  }

  void dial() {
    ConnectionName name = addresses.get(address);
    InetSocketAddress to = InetSocketAddress.createUnresolved(name.host(), name.port());
    if (channel.is(Attribute.SSLCIPH, "")) {
      core.host().dial(to, this::connected, this::unreachable);
      return;
    }
    try {
      core.host()
          .dialTls(
              to,
              ChannelTls.cipher(channel),
              channel.on(Attribute.CHCKHOST),
              this::connected,
              this::unreachable);
    } catch (Refusal refusal) {
      core.scheduler().soon(() -> closed(refusal));
    }
  }

  private void unreachable(Refusal why) {
    if (!over && ++address < addresses.size()) {
      dial();
    } else {
      closed(why);
    }
  }

  private Link.Listener connected(Link connected) {
    link = connected;
    outbox = core.effects().outbox(connected);
    try {
      ChannelTls.checkOutgoing(channel, connected);
    } catch (Refusal refusal) {
      core.scheduler().soon(() -> closed(refusal));
      return this;
    }
    if (over) {
      connected.close();
    } else {
      outbox.send(
          new Hello(
              Frame.VERSION,
              caller.connection(),
              channel.text(Attribute.USERID),
              channel.text(Attribute.PASSWORD),
              Hello.PARTNER,
              "channel " + channel.name() + " from " + core.catalog().name(),
              heartbeatMs(),
              0));
    }
    return this;
  }

  private int heartbeatMs() {
    int seconds = channel.number(Attribute.HBINT);
    return 1000
        * (seconds == 0 ? LONGEST_HEARTBEAT_SECONDS : Math.min(seconds, LONGEST_HEARTBEAT_SECONDS));
  }

  String peer() {
    return link == null ? "" : link.peer();
  }

  /** Whether the partner can be told this queue manager's time. */
  boolean sharesClock() {
    return sharesClock;
  }

  String partner() {
    return partner;
  }

  @Override
  public void received(Frame frame) {
    if (over || link == null || outbox == null) {
      return;
    }
    try {
      if (frame instanceof Confirm confirm && opened) {
        caller.confirmed(confirm.reached());
      } else if (frame instanceof Welcome welcome && partner.isEmpty()) {
        partner = welcome.manager();
        sharesClock = welcome.hasClock();
        link.establish(heartbeatMs());
        OpenChannel open = caller.welcomed(welcome);
        outbox.sendWhenDurable(open);
      } else if (frame instanceof ChannelOpened answer && !partner.isEmpty() && !opened) {
        opened = true;
        caller.opened(answer, outbox);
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
    if (!over) {
      hangUp();
      caller.failed(why);
    }
  }

  void hangUp() {
    over = true;
    if (outbox != null) {
      outbox.window().close();
    }
    if (link != null) {
      link.close();
    }
  }
}
