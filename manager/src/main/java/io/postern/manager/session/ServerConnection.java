package io.postern.manager.session;

import io.postern.manager.channel.ChannelInstance;
import io.postern.manager.channel.ChannelStatus;
import io.postern.manager.channel.ReceiverAgent;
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
import io.postern.transport.net.Transport;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One accepted transport, from its handshake to its close. It carries a client, or the receiving
 * end of a message channel. Bad input closes this transport and touches nothing else.
 *
 * <p>Owned by the core's thread.
 */
final class ServerConnection
    implements Transport.Listener, InboundFlowControl.FrameHandler, ChannelInstance {
  private static final Logger LOG = LoggerFactory.getLogger(ServerConnection.class);
  private static final int MIN_HEARTBEAT_MS = 50;
  private static final int MAX_HEARTBEAT_MS = 600_000;

  private final ServerConnections connections;
  private final Services services;
  private final Transport transport;
  private final Outbox outbox;
  private final InboundFlowControl flowControl;
  private boolean helloReceived;
  private boolean ended;

  /** Set for a sending queue manager, which must not act as a client. */
  private boolean isPartner;

  private @Nullable Admission admission;
  private @Nullable ServerClient client;
  private @Nullable ReceiverAgent receiver;

  ServerConnection(ServerConnections connections, Transport transport) {
    this.connections = connections;
    this.transport = transport;
    services = connections.services();
    outbox = services.effects().outbox(transport);
    flowControl = new InboundFlowControl(services, transport, this);
  }

  Transport transport() {
    return transport;
  }

  Outbox outbox() {
    return outbox;
  }

  @Override
  public void received(Frame frame) {
    if (frame instanceof Transfer transfer) {
      transfer.adoptClock(services.scheduler().nowMs());
    }
    if (client != null && !ended) {
      flowControl.add(frame);
    } else {
      handle(frame);
    }
  }

  @Override
  public void skipped(Frame frame, int messageBytes, Refusal why) {
    flowControl.addSkipped(frame, why);
  }

  @Override
  public void refuseSkipped(Frame frame, Refusal why) {
    // A channel's sender still has the message, and tries again.
    if (ended
        || isPartner
        || client == null
        || !(frame instanceof Send send)
        || !client.refuseSkipped(send, why)) {
      disconnect(why);
    }
  }

  @Override
  public void drained() {
    outbox.window().reopen();
  }

  @Override
  public boolean takesAsItIs(Frame frame) {
    if (frame instanceof Send send) {
      return !ended && client != null && client.takesAsItIs(send);
    }
    return !ended
        && receiver != null
        && frame instanceof Transfer transfer
        && receiver.takesAsItIs(transfer.message());
  }

  @Override
  public void handle(Frame frame) {
    if (ended) {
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
        receiver =
            services.channels().receive(open, partner, transport.peer(), outbox, this::disconnect);
      } else if (!helloReceived && frame instanceof Hello hello) {
        handleHello(hello);
      } else if (frame instanceof Refused) {
        // A channel's sender says why it is leaving, and its own log has that.
        end(false);
        transport.close();
      } else {
        throw Reason.PROTOCOL_ERROR.because("A " + frame.type() + " frame is out of place");
      }
    } catch (Refusal refusal) {
      disconnect(refusal);
    }
  }

  @Override
  public void readComplete() {

    if (receiver != null) {
      receiver.confirm();
    }
  }

  private void handleHello(Hello hello) {
    helloReceived = true;
    services
        .security()
        .authorizer()
        .logIn(
            transport,
            hello.user(),
            hello.password(),
            login -> welcome(hello, login),
            refusal -> refuse(hello.request(), refusal));
  }

  private void welcome(Hello hello, Login login) {
    if (ended) {
      return;
    }
    Admission checked = new Admission(services.security().authorizer(), login, transport);
    isPartner = hello.channel().equals(Hello.PARTNER);
    ServerClient welcomed;
    try {
      welcomed = new ServerClient(connections, this, hello, checked.ofClient(hello.channel()));
      connections.fence(welcomed);
      if (!hello.channel().isEmpty() && !isPartner) {
        services.channels().admitClient(hello.channel(), this);
      }
    } catch (Refusal refusal) {
      refuse(hello.request(), refusal);
      return;
    }
    client = welcomed;
    admission = checked;
    connections.add(welcomed, this);
    transport.establish(
        Math.max(MIN_HEARTBEAT_MS, Math.min(hello.heartbeatMs(), MAX_HEARTBEAT_MS)));
    outbox.send(
        new Welcome(
            hello.request(),
            services.catalog().name(),
            services.catalog().incarnation(),
            connections.bootId(),
            hello.agreedVersion(),
            services.scheduler().nowMs()));
  }

  /** Ends whatever the definitions no longer allow. */
  void recheckAuthority() {
    if (!ended && admission != null && client != null) {
      try {
        admission.recheck();
        client.recheckAuthority();
      } catch (Refusal refusal) {
        disconnect(refusal);
      }
    }
  }

  @Override
  public ChannelStatus status() {
    String channel = client == null ? "" : client.hello().channel();
    return ChannelStatus.of(
        channel, "SVRCONN", ChannelStatus.ChannelState.RUNNING, transport.peer());
  }

  @Override
  public void disconnect(Refusal why) {
    refuse(Frame.NO_REQUEST, why);
  }

  private void refuse(int request, Refusal why) {
    if (!ended) {
      LOG.warn("Closing the connection from {}: {}", transport.peer(), why.forLog());
      end(false);
      transport.write(Refused.of(request, why));
      transport.close();
    }
  }

  /** The client said goodbye. */
  void endOrderly() {
    end(true);
  }

  @Override
  public void closed(Refusal why) {
    if (!ended && (why.reason() == Reason.PROTOCOL_ERROR || why.reason() == Reason.JSSE_ERROR)) {
      LOG.warn("Closed a connection: {}", why.forLog());
    }
    end(false);
  }

  private void end(boolean orderly) {
    if (ended) {
      return;
    }
    ended = true;
    outbox.window().close();
    if (receiver != null) {
      receiver.close();
    }
    if (client != null) {
      services.channels().removeClient(client.hello().channel(), this);
      connections.remove(client, orderly);
    }
  }
}
