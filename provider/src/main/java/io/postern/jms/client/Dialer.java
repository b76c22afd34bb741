package io.postern.jms.client;

import io.postern.transport.Reason;
import io.postern.transport.Refusal;
import io.postern.transport.frame.ConnectionFrame.ClaimClientId;
import io.postern.transport.frame.ConnectionFrame.Hello;
import io.postern.transport.frame.ManagerFrame.Welcome;
import io.postern.transport.link.ClockReading;
import io.postern.transport.link.EmbeddedManagers;
import io.postern.transport.link.Hosts;
import io.postern.transport.link.Link;
import io.postern.transport.link.Sockets;
import io.postern.transport.link.Tls;
import io.postern.transport.link.Url;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.ServiceLoader;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Opens and greets the links of one connection. One thread calls it at a time. */
final class Dialer {
  /** A link that the queue manager has welcomed, with its time if it told that. */
  record Greeted(Link link, Wire wire, Welcome welcome, @Nullable ClockReading clock) {}

  private final Client client;
  private final Settings settings;
  private final Sockets sockets;
  private final boolean onlyHome;
  private final UUID identity = UUID.randomUUID();
  private final Hosts hosts;

  /** The queue manager that the connection was last on, or has to find. */
  private @Nullable UUID home;

  Dialer(Client client, Settings settings, Sockets sockets, @Nullable UUID home) {
    this.home = home;
    onlyHome = home != null;
    this.client = client;
    this.settings = settings;
    this.sockets = sockets;
    hosts = new Hosts(settings.url());
  }

  /** Tries each host once, and throws a {@link Refusal} if none will do. */
  Greeted dial(String clientId) {
    if (settings.url().scheme() == Url.Scheme.VM) {
      Wire wire = new Wire(client);
      return greet(embedded(wire), wire, clientId, false);
    }
    return hosts.reach(
        (address, elsewhere) ->
            dial(address, clientId, onlyHome || (elsewhere && !settings.reconnectToAny())));
  }

  private Greeted dial(InetSocketAddress address, String clientId, boolean mustBeHome) {
    Wire wire = new Wire(client);
    try {
      Tls.Caller tls = settings.protection().toward(address, settings.password());
      Link link = sockets.dial(address, tls, settings.connectTimeoutMs(), wire);
      return greet(link, wire, clientId, mustBeHome);
    } catch (Refusal refusal) {
      // It may be another queue manager's refusal, which must not end the search for this one.
      throw mustBeHome ? Reason.HOST_NOT_AVAILABLE.because(refusal.text()) : refusal;
    }
  }

  private Link embedded(Wire wire) {
    EmbeddedManagers managers =
        ServiceLoader.load(EmbeddedManagers.class, Dialer.class.getClassLoader())
            .findFirst()
            .orElseThrow(
                () ->
                    Reason.Q_MGR_NOT_AVAILABLE.because(
                        settings + " needs io.postern:postern-manager on the class path"));
    try {
      return managers.connect(settings.url(), link -> wire);
    } catch (IOException | IllegalArgumentException e) {
      throw Reason.Q_MGR_NOT_AVAILABLE.because("Cannot open " + settings + ": " + e.getMessage());
    }
  }

  private Greeted greet(Link link, Wire wire, String clientId, boolean mustBeHome) {
    int timeoutMs = settings.connectTimeoutMs();
    long askedNs = System.nanoTime();
    try {
      if (!(wire.greet(link, this::hello, timeoutMs) instanceof Welcome welcome)) {
        throw Reason.PROTOCOL_ERROR.because(link.peer() + " did not answer as a queue manager.");
      }
      ClockReading clock = welcome.hasClock() ? new ClockReading(welcome.nowMs(), askedNs) : null;
      if (mustBeHome && !welcome.incarnation().equals(home)) {
        throw Reason.Q_MGR_NAME_ERROR.because(
            "%s at %s is not the queue manager that the connection was on (option reconnectToAny)."
                .formatted(welcome.manager(), link.peer()));
      }
      link.establish(settings.heartbeatMs());
      if (!clientId.isEmpty()) {
        wire.greet(link, request -> new ClaimClientId(request, clientId), timeoutMs);
      }
      home = welcome.incarnation();
      return new Greeted(link, wire, welcome, clock);
    } catch (Refusal refusal) {
      link.close();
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
