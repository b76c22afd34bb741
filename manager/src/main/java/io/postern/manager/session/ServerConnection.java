package io.postern.manager.session;

import io.postern.manager.channel.ChannelInstance;
import io.postern.manager.channel.ChannelStatus;
import io.postern.manager.channel.Channels;
import io.postern.manager.channel.ReceiverAgent;
import io.postern.manager.security.Admission;
import io.postern.manager.security.Identity;
import io.postern.manager.state.QueuedMessages;
import io.postern.manager.turn.Effects;
import io.postern.manager.turn.Outbox;
import io.postern.transport.Reason;
import io.postern.transport.Refusal;
import io.postern.transport.frame.ChannelFrame.OpenChannel;
import io.postern.transport.frame.ChannelFrame.Transfer;
import io.postern.transport.frame.ConnectionFrame;
import io.postern.transport.frame.ConnectionFrame.Goodbye;
import io.postern.transport.frame.ConnectionFrame.Hello;
import io.postern.transport.frame.Frame;
import io.postern.transport.frame.ManagerFrame.Done;
import io.postern.transport.frame.ManagerFrame.Refused;
import io.postern.transport.frame.ManagerFrame.Replicas;
import io.postern.transport.frame.SessionFrame;
import io.postern.transport.frame.SessionFrame.Send;
import io.postern.transport.frame.SessionFrame.SettleDelivery;
import io.postern.transport.net.Transport;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One accepted transport, from its handshake to its close. It carries a client, or the receiving
 * end of a message channel. Bad input closes this transport and touches nothing else.
 *
 * <p>Owned by the core's thread.
 */
public final class ServerConnection
    implements Transport.Listener, InboundFlowControl.FrameHandler, ChannelInstance {
  private static final Logger LOG = LoggerFactory.getLogger(ServerConnection.class);

  private final Transport transport;
  private final Effects effects;
  private final Outbox outbox;

  private final Handshake handshake;
  private final ServerConnections connections;
  private final ConnectionRequests requests;
  private final Channels channels;
  private final InboundFlowControl flowControl;
  private @Nullable Replicas announced;
  private boolean helloReceived;
  private boolean ended;

  /** Set for a sending queue manager, which must not act as a client. */
  private boolean isPartner;

  private @Nullable Admission admission;
  private @Nullable ServerClient client;
  private @Nullable ReceiverAgent receiver;

  public ServerConnection(
      Transport transport,
      Effects effects,
      Function<InboundFlowControl.FrameHandler, InboundFlowControl> newFlowControl,
      Handshake handshake,
      ServerConnections connections,
      ConnectionRequests requests,
      Channels channels) {
    this.transport = transport;
    this.effects = effects;

    this.handshake = handshake;
    this.connections = connections;
    this.requests = requests;
    this.channels = channels;
    outbox = effects.outbox(transport);
    flowControl = newFlowControl.apply(this);
  }

  String peer() {
    return transport.peer();
  }

  String protocol() {
    return transport.protocol();
  }

  Outbox outbox() {
    return outbox;
  }

  @Override
  public void received(Frame frame) {
    if (frame instanceof Transfer transfer) {
      channels.adoptClock(transfer);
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
    ServerSession session = sessionOf(frame);
    if (session != null && frame instanceof Send send) {
      session.refuseSkipped(send, why);
    } else {
      // A channel's sender still has the message, and tries again.
      disconnect(why);
    }
  }

  /** The open session that a frame is for, if any. */
  private @Nullable ServerSession sessionOf(Frame frame) {
    return !ended && client != null && frame instanceof SessionFrame forSession
        ? client.session(forSession.session())
        : null;
  }

  @Override
  public void drained() {
    outbox.window().reopen();
  }

  @Override
  public boolean takesAsItIs(Frame frame) {
    if (frame instanceof Send send) {
      ServerSession session = sessionOf(send);
      return session != null && session.takesAsItIs(send.message());
    }
    return !ended
        && receiver != null
        && frame instanceof Transfer transfer
        && receiver.takesAsItIs(transfer.message());
  }

  @Override
  public int slotOf(SettleDelivery frame) {
    ServerSession session = sessionOf(frame);
    return session == null ? QueuedMessages.NONE : session.slotOf(frame.delivery());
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
      } else if (client != null && !isPartner && frame instanceof Goodbye goodbye) {
        end(true);
        outbox.sendLast(new Done(goodbye.request()));
      } else if (client != null && !isPartner && frame instanceof ConnectionFrame forConnection) {
        requests.handle(client, outbox, forConnection);
      } else if (admission != null && receiver == null && frame instanceof OpenChannel open) {
        Identity partner = admission.ofPartner(open.channel(), open.manager());
        receiver = channels.receive(open, partner, transport.peer(), outbox, this::disconnect);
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
    announceGroup(hello);
    handshake.logIn(
        transport, hello, checked -> welcome(hello, checked), why -> refuse(hello.request(), why));
  }

  void announceGroup(Hello hello) {
    handshake
        .replicas(hello)
        .filter(now -> !now.equals(announced))
        .ifPresent(
            now -> {
              announced = now;
              outbox.send(now);
            });
  }

  private void welcome(Hello hello, Admission checked) {
    if (ended) {
      return;
    }

    isPartner = hello.channel().equals(Hello.PARTNER);
    ServerClient welcomed;
    try {
      if (hello.channel().equals(Hello.STOP)) {
        handshake.requestStop(transport, hello, checked);
        end(true);
        return;
      }
      welcomed = handshake.newClient(this, hello, checked.ofClient(hello));
      connections.fence(welcomed);
      if (!hello.channel().isEmpty() && !isPartner) {
        channels.admitClient(hello.channel(), this);
      }
    } catch (Refusal refusal) {
      refuse(hello.request(), refusal);
      return;
    }
    client = welcomed;
    admission = checked;
    connections.add(welcomed);
    handshake.establish(transport, hello);
    outbox.send(handshake.welcome(hello));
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

  @Override
  public void closed(Refusal why) {
    effects.transportClosed(transport);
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
      channels.removeClient(client.hello().channel(), this);
      connections.remove(client, orderly);
    }
  }
}
