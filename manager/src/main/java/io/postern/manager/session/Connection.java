package io.postern.manager.session;

import io.postern.manager.channel.ChannelStatus;
import io.postern.manager.channel.Instance;
import io.postern.manager.channel.Receiver;
import io.postern.manager.security.Admission;
import io.postern.manager.security.Identity;
import io.postern.manager.security.Login;
import io.postern.manager.turn.Outbox;
import io.postern.transport.Reason;
import io.postern.transport.Refusal;
import io.postern.transport.frame.ChannelFrame.OpenChannel;
import io.postern.transport.frame.ChannelFrame.Transfer;
import io.postern.transport.frame.ConnectionFrame;
import io.postern.transport.frame.ConnectionFrame.Hello;
import io.postern.transport.frame.Frame;
import io.postern.transport.frame.ManagerFrame.Refused;
import io.postern.transport.frame.ManagerFrame.Welcome;
import io.postern.transport.frame.SessionFrame;
import io.postern.transport.frame.SessionFrame.Send;
import io.postern.transport.link.Link;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One accepted link, from its greeting to its end. It carries a client, or the receiving end of a
 * message channel. Bad input closes this link and touches nothing else.
 *
 * <p>Owned by the core's thread.
 */
final class Connection implements Link.Listener, Inflow.Handler, Instance {
  private static final Logger LOG = LoggerFactory.getLogger(Connection.class);
  private static final int MIN_HEARTBEAT_MS = 50;
  private static final int MAX_HEARTBEAT_MS = 600_000;

  private final Connections connections;
  private final Services services;
  private final Link link;
  private final Outbox outbox;
  private final Inflow inflow;
  private boolean greeted;
  private boolean over;

  /** Set for a sending queue manager, which must not act as a client. */
  private boolean isPartner;

  private @Nullable Admission admission;
  private @Nullable Client client;
  private @Nullable Receiver receiver;

  Connection(Connections connections, Link link) {
    this.connections = connections;
    this.link = link;
    services = connections.services();
    outbox = services.effects().outbox(link);
    inflow = new Inflow(services, link, this);
  }

  Link link() {
    return link;
  }

  Outbox outbox() {
    return outbox;
  }

  @Override
  public void received(Frame frame) {
    if (frame instanceof Transfer transfer) {
      transfer.adoptClock(services.scheduler().nowMs());
    }
    if (client != null && !over) {
      inflow.add(frame);
    } else {
      handle(frame);
    }
  }

  @Override
  public void skipped(Frame frame, int messageBytes, Refusal why) {
    inflow.addSkipped(frame, why);
  }

  @Override
  public void refuseSkipped(Frame frame, Refusal why) {
    // A channel's sender still has the message, and tries again.
    if (over
        || isPartner
        || client == null
        || !(frame instanceof Send send)
        || !client.refuseSkipped(send, why)) {
      cutOff(why);
    }
  }

  @Override
  public void drained() {
    outbox.window().reopen();
  }

  @Override
  public boolean takesAsItIs(Frame frame) {
    if (frame instanceof Send send) {
      return !over && client != null && client.takesAsItIs(send);
    }
    return !over
        && receiver != null
        && frame instanceof Transfer transfer
        && receiver.takesAsItIs(transfer.message());
  }

  @Override
  public void handle(Frame frame) {
    if (over) {
      return;
    }
    try {
      if (client != null && !isPartner && frame instanceof SessionFrame forSession) {
        client.handle(forSession);
      } else if (receiver != null && frame instanceof Transfer transfer) {
        receiver.transfer(transfer);
      } else if (client != null && !isPartner && frame instanceof ConnectionFrame forConnection) {
        client.handle(forConnection);
      } else if (admission != null && receiver == null && frame instanceof OpenChannel open) {
        Identity partner = admission.ofPartner(open.channel(), open.manager());
        receiver = services.channels().receive(open, partner, link.peer(), outbox, this::cutOff);
      } else if (!greeted && frame instanceof Hello hello) {
        greet(hello);
      } else if (frame instanceof Refused) {
        // A channel's sender says why it is leaving, and its own log has that.
        end(false);
        link.close();
      } else {
        throw Reason.PROTOCOL_ERROR.because("A " + frame.type() + " frame is out of place");
      }
    } catch (Refusal refusal) {
      cutOff(refusal);
    }
  }

  @Override
  public void caughtUp() {

    if (receiver != null) {
      receiver.confirm();
    }
  }

  private void greet(Hello hello) {
    greeted = true;
    services
        .security()
        .gate()
        .logIn(
            link,
            hello.user(),
            hello.password(),
            login -> welcome(hello, login),
            refusal -> refuse(hello.request(), refusal));
  }

  private void welcome(Hello hello, Login login) {
    if (over) {
      return;
    }
    Admission grounds = new Admission(services.security().gate(), login, link);
    isPartner = hello.channel().equals(Hello.PARTNER);
    Client welcomed;
    try {
      welcomed = new Client(connections, this, hello, grounds.ofClient(hello.channel()));
      connections.fence(welcomed);
      if (!hello.channel().isEmpty() && !isPartner) {
        services.channels().admitClient(hello.channel(), this);
      }
    } catch (Refusal refusal) {
      refuse(hello.request(), refusal);
      return;
    }
    client = welcomed;
    admission = grounds;
    connections.add(welcomed, this);
    link.establish(Math.max(MIN_HEARTBEAT_MS, Math.min(hello.heartbeatMs(), MAX_HEARTBEAT_MS)));
    outbox.send(
        new Welcome(
            hello.request(),
            services.catalog().name(),
            services.catalog().incarnation(),
            connections.run(),
            hello.agreedVersion(),
            services.scheduler().nowMs()));
  }

  /** Ends whatever the definitions no longer allow. */
  void review() {
    if (!over && admission != null && client != null) {
      try {
        admission.review();
        client.review();
      } catch (Refusal refusal) {
        cutOff(refusal);
      }
    }
  }

  @Override
  public ChannelStatus status() {
    String channel = client == null ? "" : client.hello().channel();
    return ChannelStatus.of(channel, "SVRCONN", ChannelStatus.State.RUNNING, link.peer());
  }

  @Override
  public void cutOff(Refusal why) {
    refuse(Frame.NO_REQUEST, why);
  }

  private void refuse(int request, Refusal why) {
    if (!over) {
      LOG.warn("Closing the connection from {}: {}", link.peer(), why.forLog());
      end(false);
      link.write(Refused.of(request, why));
      link.close();
    }
  }

  /** The client said goodbye. */
  void leave() {
    end(true);
  }

  @Override
  public void closed(Refusal why) {
    if (!over && (why.reason() == Reason.PROTOCOL_ERROR || why.reason() == Reason.JSSE_ERROR)) {
      LOG.warn("Closed a connection: {}", why.forLog());
    }
    end(false);
  }

  private void end(boolean orderly) {
    if (over) {
      return;
    }
    over = true;
    outbox.window().close();
    if (receiver != null) {
      receiver.close();
    }
    if (client != null) {
      services.channels().dismiss(client.hello().channel(), this);
      connections.remove(client, orderly);
    }
  }
}
