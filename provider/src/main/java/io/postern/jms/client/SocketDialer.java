package io.postern.jms.client;

import io.postern.jms.client.protocol.ConnectionSettings;
import io.postern.jms.client.reconnect.Connector;
import io.postern.transport.Reason;
import io.postern.transport.frame.Frame;
import io.postern.transport.frame.ManagerFrame;
import io.postern.transport.net.EmbeddedManagers;
import io.postern.transport.net.HostRotation;
import io.postern.transport.net.Sockets;
import io.postern.transport.net.Tls;
import io.postern.transport.net.Transport;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.ServiceLoader;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Opens real transports for one attempt to connect, on that attempt's thread. */
final class SocketDialer implements Connector.Dialer {
  private final ConnectionSettings settings;
  private final Sockets sockets;
  private final HostRotation rotation;
  private final Supplier<TransportListener> listeners;
  private TransportListener latest;

  SocketDialer(
      ConnectionSettings settings,
      Sockets sockets,
      HostRotation rotation,
      Supplier<TransportListener> listeners) {
    this.rotation = rotation;
    this.settings = settings;
    this.sockets = sockets;
    this.listeners = listeners;
    latest = listeners.get();
  }

  @Override
  public Transport dial(@Nullable InetSocketAddress address) {
    latest = listeners.get();
    if (address == null) {
      return latest.listenTo(embedded(latest));
    }
    Tls.TlsClient tls = settings.tlsOptions().clientFor(address, settings.password());
    return latest.listenTo(
        sockets.connectBlocking(
            address, tls, rotation.patienceMs(settings.connectTimeoutMs()), latest));
  }

  private Transport embedded(TransportListener listener) {
    EmbeddedManagers managers =
        ServiceLoader.load(EmbeddedManagers.class, SocketDialer.class.getClassLoader())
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

  @Override
  public ManagerFrame exchange(IntFunction<Frame> request) {
    return latest.handshake(request, settings.connectTimeoutMs());
  }

  /** Throws if the latest transport has closed already. */
  void checkOpen() {
    latest.checkOpen();
  }
}
