package io.postern.amqp;

import io.postern.amqp.message.Addresses;
import io.postern.amqp.message.MessageDecoder;
import io.postern.transport.Reason;
import io.postern.transport.Refusal;
import io.postern.transport.frame.ConnectionFrame.Goodbye;
import io.postern.transport.frame.ConnectionFrame.Hello;
import io.postern.transport.frame.Frame;
import io.postern.transport.frame.ManagerFrame;
import io.postern.transport.frame.ManagerFrame.Refused;
import io.postern.transport.frame.ManagerFrame.Replicas;
import io.postern.transport.frame.ManagerFrame.Welcome;
import io.postern.transport.net.AdaptedSocket;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;
import org.apache.qpid.protonj2.engine.Connection;
import org.apache.qpid.protonj2.engine.exceptions.ProtocolViolationException;
import org.apache.qpid.protonj2.engine.exceptions.ProtonException;
import org.apache.qpid.protonj2.engine.impl.ProtonConstants;
import org.apache.qpid.protonj2.types.Symbol;
import org.apache.qpid.protonj2.types.transport.ConnectionError;
import org.apache.qpid.protonj2.types.transport.ErrorCondition;
import org.jspecify.annotations.Nullable;

/**
 * One AMQP connection, from its login to its close. The client is logged in to the core as soon as
 * its credentials are known, and nothing more is read until the core has answered.
 *
 * <p>Owned by the socket's event loop.
 */
final class AmqpConnection {
  private static final int MAX_FRAME_BYTES = 64 * 1024;
  private static final int MAX_FRAME_BYTES_BEFORE_LOGIN = 4096;
  private static final int MAX_CHANNEL = 4095;
  private static final int MIN_IDLE_MS = 100;
  private static final int MAX_IDLE_MS = 30_000;
  private static final String SOLE_CONNECTION = "sole-connection-for-container";

  private final AdaptedSocket socket;
  private final AmqpEngine engine;
  private final CoreClient core;
  private final EndpointMemory memory;
  private final @Nullable SaslExchange sasl;
  private final Connection connection;
  private final Set<AmqpSession> sessions = new LinkedHashSet<>();
  private String user = "";
  private @Nullable Welcome welcome;
  private @Nullable Replicas replicas;
  private @Nullable ClientId clientId;

  /** Why the core did not let the client in. It can be told only after its open frame. */
  private @Nullable Refusal refusal;

  private boolean qpidJms;
  private boolean loggingIn;
  private boolean suspended;
  private boolean closed;

  AmqpConnection(AdaptedSocket socket, boolean withSasl) {
    this.socket = socket;
    engine = new AmqpEngine(socket, withSasl);
    core = new CoreClient(socket);
    memory = new EndpointMemory(socket.budget());
    sasl =
        withSasl
            ? new SaslExchange(engine.sasl().server(), socket.tls(), this::logIn, this::refuseSasl)
            : null;
    connection = engine.start();
    connection
        .setContainerId("postern")
        .setMaxFrameSize(MAX_FRAME_BYTES)
        .setChannelMax(MAX_CHANNEL);
    connection.openHandler(opened -> opened()).closeHandler(closing -> closeRequested());
    connection.localCloseHandler(done -> closeSocket(closeReason()));
    connection.sessionOpenHandler(
        early -> {
          throw new ProtocolViolationException("A session began before its connection was open");
        });
    if (!withSasl) {
      logIn("", "");
    }
  }

  boolean isClosed() {
    return closed;
  }

  boolean isSuspended() {
    return suspended || core.hasAbandoned() || (clientId != null && clientId.isClaiming());
  }

  boolean owesRefusal() {
    return refusal != null && !closed;
  }

  int maxFrameBytes() {
    return welcome == null ? MAX_FRAME_BYTES_BEFORE_LOGIN : MAX_FRAME_BYTES;
  }

  void read(byte[] frame) {
    Throwable fault = engine.read(frame);
    if (fault != null) {
      closeSocket(Reason.PROTOCOL_ERROR.because("Bad AMQP input: " + fault));
    }
  }

  void refuseFrame(long length) {
    String text = "A frame of %s bytes is not between 8 and %s".formatted(length, maxFrameBytes());
    if (connection.isRemotelyOpen()) {
      close(new ErrorCondition(ConnectionError.FRAMING_ERROR, text));
    }
    closeSocket(Reason.PROTOCOL_ERROR.because(text));
  }

  private void logIn(String name, String password) {
    user = name;
    loggingIn = true;
    suspended = true;
    core.tell(
        new Hello(
            Frame.VERSION,
            UUID.randomUUID(),
            name,
            password,
            "",
            AmqpProtocol.NAME,
            MAX_IDLE_MS,
            0));
  }

  private void refuseSasl(String why) {
    Objects.requireNonNull(sasl).finish(false);
    closeSocket(Reason.PROTOCOL_ERROR.because(why));
  }

  /** A SASL outcome has no text, so any refusal but of the credentials waits for the open frame. */
  private void finishLogin() {
    loggingIn = false;
    boolean authenticated = refusal == null || refusal.reason() != Reason.NOT_AUTHORIZED;
    if (sasl != null) {
      sasl.finish(authenticated);
    }
    if (sasl != null && !authenticated) {
      closeSocket(Objects.requireNonNull(refusal));
    } else {
      suspended = false;
      socket.resumeInput();
    }
  }

  void write(Frame frame) {
    try {
      if (!closed) {
        dispatch(frame);
      }
    } catch (ProtonException fault) {
      closeSocket(Reason.PROTOCOL_ERROR.because("An AMQP client cannot be answered: " + fault));
    }
  }

  private void dispatch(Frame frame) {
    if (frame instanceof Frame.Heartbeat) {
      engine.sendHeartbeat();
    } else if (frame instanceof Replicas group) {
      replicas = group;
    } else if (frame instanceof Welcome welcomed) {
      welcome = welcomed;
      finishLogin();
    } else if (frame instanceof Refused refused
        && (loggingIn || refused.request() == Frame.NO_REQUEST)) {
      disconnected(refused.refusal());
    } else if (frame instanceof ManagerFrame answer) {
      core.received(answer);
    }
  }

  private void disconnected(Refusal why) {
    if (loggingIn) {
      refusal = why;
      finishLogin();
    } else if (connection.isRemotelyOpen() && (qpidJms || !isOutage(why))) {
      close(Conditions.of(why));
    } else {
      closeSocket(why);
    }
  }

  /** Qpid Proton reconnects at once if its socket just closes, but not after a close frame. */
  private static boolean isOutage(Refusal why) {
    return why.reason() == Reason.Q_MGR_NOT_AVAILABLE || why.reason() == Reason.Q_MGR_QUIESCING;
  }

  private void opened() {
    Map<Symbol, Object> properties = connection.getRemoteProperties();
    qpidJms = properties != null && "QpidJMS".equals(properties.get(Symbol.valueOf("product")));
    if (connection.getRemoteMaxFrameSize() < ProtonConstants.MIN_MAX_AMQP_FRAME_SIZE) {
      throw new ProtocolViolationException("A max-frame-size must be at least 512");
    } else if (refusal != null) {
      refuseOpen(refusal);
      return;
    }
    String containerId = Objects.toString(connection.getRemoteContainerId(), "");
    memory.charge(2L * containerId.length(), "a container id");
    clientId = new ClientId(socket, core, containerId);
    ConnectionScope scope =
        new ConnectionScope(
            socket,
            engine,
            core,
            memory,
            clientId,
            new Transactions(core, memory),
            new MessageDecoder(user, AmqpProtocol.NAME),
            qpidJms);
    connection.sessionOpenHandler(session -> new AmqpSession(scope, session, sessions).begin());
    if (Termini.has(connection.getRemoteDesiredCapabilities(), SOLE_CONNECTION)) {
      scope.clientId().use(false, this::claimed);
    } else {
      open();
    }
  }

  private void claimed(@Nullable Refusal inUse) {
    if (inUse == null) {
      open();
    } else {
      close(Conditions.of(inUse));
    }
  }

  private void refuseOpen(Refusal why) {
    if (replicas == null || why.reason() != Reason.Q_MGR_NOT_AVAILABLE) {
      close(Conditions.of(why));
    } else if (qpidJms && !replicas.leader().isEmpty()) {
      close(Failover.redirect(replicas, socket.tls() != null, why));
    } else {
      // Other clients take an open frame for success, and would not try their next address.
      closeSocket(why);
    }
  }

  private void open() {
    Map<Symbol, Object> properties = new HashMap<>();
    properties.put(Symbol.valueOf("product"), "Postern");
    properties.put(Symbol.valueOf("topic-prefix"), Addresses.TOPIC_PREFIX);
    if (replicas != null) {
      properties.putAll(Failover.serverList(replicas, socket.tls() != null));
    }
    long askedMs = connection.getRemoteIdleTimeout();
    int idleMs =
        (int) Math.max(MIN_IDLE_MS, Math.min(askedMs == 0 ? MAX_IDLE_MS : askedMs, MAX_IDLE_MS));
    connection.setContainerId(Objects.requireNonNull(welcome).manager());
    connection.setOfferedCapabilities(
        Termini.symbols(
            "ANONYMOUS-RELAY", "DELAYED_DELIVERY", Termini.SHARED_SUBS, SOLE_CONNECTION));
    connection.setIdleTimeout(idleMs).setProperties(properties).open();
    socket.startHeartbeats(idleMs / 2, idleMs);
  }

  /** The answer waits for the core's, so a client that has it knows that its work is on disk. */
  private void closeRequested() {
    if (!connection.isLocallyOpen()) {
      throw new ProtocolViolationException("A connection closed before it was open");
    }
    suspended = true;
    List.copyOf(sessions).forEach(session -> session.stop(true));
    core.ask(Goodbye::new, ignored -> connection.close());
  }

  private void close(ErrorCondition error) {
    if (!connection.isLocallyOpen() && !connection.isLocallyClosed()) {
      connection.setProperties(
          Map.of(Symbol.valueOf("amqp:connection-establishment-failed"), true));
      connection.open();
    }
    connection.setCondition(error).close();
  }

  private Refusal closeReason() {
    ErrorCondition error = connection.getCondition();
    return error != null && ConnectionError.FRAMING_ERROR.equals(error.getCondition())
        ? Reason.PROTOCOL_ERROR.because("Bad AMQP input: " + error.getDescription())
        : Reason.CONNECTION_BROKEN.because("The AMQP connection was closed");
  }

  private void closeSocket(Refusal why) {
    if (!closed) {
      closed = true;
      socket.close(why);
    }
  }

  void flush() {
    if (!closed && engine.isRunning()) {
      engine.dispositions().flush();
    }
  }

  void closed() {
    closed = true;
    memory.releaseAll();
  }
}
