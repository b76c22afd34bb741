package io.postern.jms.client.reconnect;

import io.postern.jms.client.protocol.ConnectionSettings;
import io.postern.jms.client.protocol.ProtocolConnection;
import io.postern.jms.client.protocol.Provider.LoggedIn;
import io.postern.transport.Reason;
import io.postern.transport.Refusal;
import io.postern.transport.frame.ConnectionFrame.ClaimClientId;
import io.postern.transport.frame.ConnectionFrame.Hello;
import io.postern.transport.frame.Frame;
import io.postern.transport.frame.ManagerFrame;
import io.postern.transport.frame.ManagerFrame.Welcome;
import io.postern.transport.net.HostList;
import io.postern.transport.net.Transport;
import io.postern.transport.net.Url;
import java.net.InetSocketAddress;
import java.util.UUID;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/** Finds a connection's own queue manager among its hosts, and logs in. One caller at a time. */
public final class Connector {
  private final ProtocolConnection connection;
  private final ConnectionSettings settings;
  private final HostList hosts;
  private final UUID identity;
  private final boolean pinned;

  /** Identifies the queue manager of the last transport or, if pinned, the only acceptable one. */
  private @Nullable UUID incarnation;

  /** Makes the calls that wait. Each throws a {@link Refusal} if it fails. */
  public interface Dialer {
    /** Opens a transport to an address, or with null to the embedded queue manager. */
    Transport dial(@Nullable InetSocketAddress address);

    /** Sends a request on the latest transport, and waits for its answer. */
    ManagerFrame exchange(IntFunction<Frame> request);
  }

  public Connector(ProtocolConnection connection, HostList hosts, @Nullable UUID incarnation) {
    this.connection = connection;
    this.hosts = hosts;
    this.incarnation = incarnation;
    settings = connection.settings();
    identity = connection.environment().newId();
    pinned = incarnation != null;
  }

  /** Tries each host once, and throws a {@link Refusal} if none will do. */
  public LoggedIn connect(Dialer dialer) {
    if (settings.url().scheme() == Url.Scheme.VM) {
      return logIn(dialer, dialer.dial(null), false);
    }
    return hosts.connect(
        (address, elsewhere) -> {
          boolean mustMatch = pinned || (elsewhere && !settings.reconnectToAny());
          try {
            return logIn(dialer, dialer.dial(address), mustMatch);
          } catch (Refusal refusal) {
            // The refusal may come from another queue manager, so the other hosts must still be
            // tried.
            throw mustMatch ? Reason.HOST_NOT_AVAILABLE.because(refusal.text()) : refusal;
          }
        });
  }

  private LoggedIn logIn(Dialer dialer, Transport transport, boolean mustMatch) {
    long askedNs = connection.environment().nowNs();
    try {
      if (!(dialer.exchange(this::hello) instanceof Welcome welcome)) {
        throw Reason.PROTOCOL_ERROR.because(
            transport.peer() + " did not answer as a queue manager.");
      }
      if (mustMatch && !welcome.incarnation().equals(incarnation)) {
        throw Reason.Q_MGR_NAME_ERROR.because(
            "%s at %s is not the queue manager that the connection was on (option reconnectToAny)."
                .formatted(welcome.manager(), transport.peer()));
      }
      transport.establish(hosts.rotation().heartbeatMs(settings.heartbeatMs()));
      if (!connection.clientId().isEmpty()) {
        dialer.exchange(request -> new ClaimClientId(request, connection.clientId()));
      }
      incarnation = welcome.incarnation();
      return new LoggedIn(transport, welcome, askedNs);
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
