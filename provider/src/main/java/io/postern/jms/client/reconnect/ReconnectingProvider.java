package io.postern.jms.client.reconnect;

import io.postern.jms.client.protocol.ClientCommand;
import io.postern.jms.client.protocol.ConnectionSettings;
import io.postern.jms.client.protocol.Environment;
import io.postern.jms.client.protocol.ProtocolConnection;
import io.postern.jms.client.protocol.Provider;
import io.postern.jms.client.protocol.Request;
import io.postern.transport.BackOff;
import io.postern.transport.Reason;
import io.postern.transport.Refusal;
import io.postern.transport.frame.ManagerFrame;
import io.postern.transport.net.HostRotation;
import java.util.concurrent.TimeUnit;

/** Replaces a lost transport, with back-off, and holds commands back in the meantime. */
public final class ReconnectingProvider implements Provider {
  private static final long FIRST_DELAY_MS = 20;

  /** A group soon has a new leader, so the delay starts from this and grows only slowly. */
  private static final long FAILOVER_DELAY_MS = 50;

  /** In a group, the delay is at most one part in this many of the outage so far. */
  private static final int FAILOVER_SHARE = 8;

  private static final long WARNING_INTERVAL_MS = 60_000;

  private final ProtocolConnection connection;
  private final ConnectionSettings settings;
  private final Environment environment;
  private final HostRotation hosts;
  private final Runnable dial;
  private final PendingCommands commands;
  private final Resumption resumption;
  private long outageBeganNs;
  private long nextWarningMs;
  private long firstDelayMs;
  private int attempts;

  /** Wraps a connection. Each {@code dial} must end in a call of connected or disconnected. */
  public ReconnectingProvider(ProtocolConnection connection, HostRotation hosts, Runnable dial) {
    this.hosts = hosts;
    this.connection = connection;
    this.dial = dial;
    settings = connection.settings();
    environment = connection.environment();
    resumption = new Resumption(connection);
    commands = new PendingCommands(connection, resumption::lastFailure);
    connection.onChange(commands::tryWaiting);
  }

  @Override
  public void connected(LoggedIn login) {
    if (attempts > 0) {
      environment.warn("Reconnected to {} after {} ms", settings, outageMs());
    }
    attempts = 0;
    connection.connected(login);
    resumption.restore();
    commands.tryWaiting();
  }

  @Override
  public void received(ManagerFrame frame) {
    connection.received(frame);
  }

  @Override
  public void disconnected(Refusal why) {
    resumption.failed(why);
    if (connection.transport() == null) {
      attemptFailed(why);
    } else if (connection.isClosing()
        || why.reason() == Reason.PROTOCOL_ERROR
        || isLoginRefused(why)) {
      connection.disconnected(why);
    } else {
      beginOutage(why);
    }
  }

  @Override
  public Request submit(ClientCommand command) {
    return commands.submit(command);
  }

  @Override
  public void cancel(Request request) {
    commands.cancel(request);
  }

  private void beginOutage(Refusal why) {
    environment.warn("{}. Reconnecting to {}", why.forLog(), settings);
    resumption.transportLost();
    connection.dropTransport(why);
    outageBeganNs = environment.nowNs();
    nextWarningMs = WARNING_INTERVAL_MS;
    // After a lack of resources, start at the longest delay, to let the queue manager recover.
    boolean overloaded = why.reason().category() == Reason.Category.RESOURCE;
    firstDelayMs = overloaded ? settings.reconnectMaxDelayMs() : FIRST_DELAY_MS;
    dialLater(Long.MAX_VALUE);
  }

  private void attemptFailed(Refusal why) {
    boolean limited = settings.reconnectMs() != ConnectionSettings.NO_LIMIT;
    long leftMs = limited ? settings.reconnectMs() - outageMs() : Long.MAX_VALUE;
    if (leftMs <= 0 || isLoginRefused(why) || !connection.isAlive()) {
      connection.end(givenUp(why));
      return;
    }
    if (outageMs() >= nextWarningMs) {
      nextWarningMs += WARNING_INTERVAL_MS;
      environment.warn("Still reconnecting to {}: {}", settings, why.forLog());
    } else if (outageMs() < WARNING_INTERVAL_MS) {
      environment.info("Attempt {} to reconnect to {} failed: {}", attempts, settings, why.text());
    }
    dialLater(leftMs);
  }

  private void dialLater(long leftMs) {
    long capMs = Math.min(settings.reconnectMaxDelayMs(), leftMs);
    if (hosts.isGroup() && firstDelayMs == FIRST_DELAY_MS) {
      capMs = Math.min(capMs, Math.max(FAILOVER_DELAY_MS, outageMs() / FAILOVER_SHARE));
    }
    long delayMs = BackOff.delayMs(firstDelayMs, ++attempts, capMs);
    // Jitter keeps the clients of a restarted queue manager from all connecting at once.
    environment.schedule(
        dial, delayMs - Math.floorMod(environment.newId().hashCode(), delayMs / 2 + 1));
  }

  private static boolean isLoginRefused(Refusal why) {
    return why.reason().category() == Reason.Category.SECURITY;
  }

  private Refusal givenUp(Refusal last) {
    boolean unreachable = last.reason().category() == Reason.Category.CONNECTION;
    String cause = isLoginRefused(last) ? "as the login was refused" : "(option reconnectMs)";
    return (unreachable ? Reason.CONNECTION_BROKEN : last.reason())
        .because(
            "Gave up reconnecting to %s after %s ms %s, so create a new connection. %s"
                .formatted(settings, outageMs(), cause, last.text()));
  }

  private long outageMs() {
    return TimeUnit.NANOSECONDS.toMillis(environment.nowNs() - outageBeganNs);
  }
}
