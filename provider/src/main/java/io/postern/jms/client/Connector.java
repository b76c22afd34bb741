package io.postern.jms.client;

import io.postern.transport.Reason;
import io.postern.transport.Refusal;
import io.postern.transport.frame.ConnectionFrame.ClaimClientId;
import io.postern.transport.frame.ConnectionFrame.Hello;
import io.postern.transport.frame.ManagerFrame.Welcome;
import io.postern.transport.net.ClockReading;
import io.postern.transport.net.EmbeddedManagers;
import io.postern.transport.net.HostList;
import io.postern.transport.net.Sockets;
import io.postern.transport.net.Tls;
import io.postern.transport.net.Transport;
import io.postern.transport.net.Url;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.ServiceLoader;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Opens a connection's transports, and does the handshake. One thread calls it at a time. */
final class Connector {
  /** A transport after its handshake. The clock is null if the queue manager sent no time. */
  record Established(
      Transport transport,
      TransportListener listener,
      Welcome welcome,
      @Nullable ClockReading clock) {}

  private final ClientConnection client;
  private final ConnectionSettings settings;
  private final Sockets sockets;
  private final boolean pinned;
  private final UUID identity = UUID.randomUUID();
  private final HostList hosts;

  /** Identifies the queue manager of the last transport or, if pinned, the only acceptable one. */
  private @Nullable UUID incarnation;

  Connector(
      ClientConnection client,
      ConnectionSettings settings,
      Sockets sockets,
      @Nullable UUID incarnation) {
    this.incarnation = incarnation;
    pinned = incarnation != null;
    this.client = client;
    this.settings = settings;
    this.sockets = sockets;
    hosts = new HostList(settings.url());
  }

  /** Tries each host once, and throws a {@link Refusal} if none will do. */
  Established connect(String clientId) {
    if (settings.url().scheme() == Url.Scheme.VM) {
      TransportListener listener = new TransportListener(client);
      return handshake(embedded(listener), listener, clientId, false);
    }
    return hosts.connect(
        (address, elsewhere) ->
            connect(address, clientId, pinned || (elsewhere && !settings.reconnectToAny())));
  }

  private Established connect(
      InetSocketAddress address, String clientId, boolean mustMatchIncarnation) {
    TransportListener listener = new TransportListener(client);
    try {
      Tls.TlsClient tls = settings.tlsOptions().clientFor(address, settings.password());
      Transport transport =
          sockets.connectBlocking(address, tls, settings.connectTimeoutMs(), listener);
      return handshake(transport, listener, clientId, mustMatchIncarnation);
    } catch (Refusal refusal) {
      // The refusal may come from another queue manager, so the other hosts must still be tried.
      throw mustMatchIncarnation ? Reason.HOST_NOT_AVAILABLE.because(refusal.text()) : refusal;
    }
  }

  private Transport embedded(TransportListener listener) {
    EmbeddedManagers managers =
        ServiceLoader.load(EmbeddedManagers.class, Connector.class.getClassLoader())
            .findFirst()
            .orElseThrow(
                () ->
                    Reason.Q_MGR_NOT_AVAILABLE.because(
                        settings + " needs io.postern:postern-manager on the class path"));
    try {
      return managers.connect(settings.url(), transport -> listener);
    } catch (IOException | IllegalArgumentException e) {
      throw Reason.Q_MGR_NOT_AVAILABLE.because("Cannot open " + settings + ": " + e.getMessage());
    }
  }

  private Established handshake(
      Transport transport,
      TransportListener listener,
      String clientId,
      boolean mustMatchIncarnation) {
    int timeoutMs = settings.connectTimeoutMs();
    long askedNs = System.nanoTime();
    try {
      if (!(listener.handshake(transport, this::hello, timeoutMs) instanceof Welcome welcome)) {
        throw Reason.PROTOCOL_ERROR.because(
            transport.peer() + " did not answer as a queue manager.");
      }
      ClockReading clock = welcome.hasClock() ? new ClockReading(welcome.nowMs(), askedNs) : null;
      if (mustMatchIncarnation && !welcome.incarnation().equals(incarnation)) {
        throw Reason.Q_MGR_NAME_ERROR.because(
            "%s at %s is not the queue manager that the connection was on (option reconnectToAny)."
                .formatted(welcome.manager(), transport.peer()));
      }
      transport.establish(settings.heartbeatMs());
      if (!clientId.isEmpty()) {
        listener.handshake(transport, request -> new ClaimClientId(request, clientId), timeoutMs);
      }
      incarnation = welcome.incarnation();
      return new Established(transport, listener, welcome, clock);
    } catch (Refusal refusal) {
      transport.close();
      throw refusal;
    }
  }

  private Hello hello(int request) {
    return new Hello(
        request,
        identity,
        settings.user(),
        settings.password(),
        settings.channel(),
        settings.application(),
        settings.heartbeatMs(),
        settings.reconnectMs());
  }
}
