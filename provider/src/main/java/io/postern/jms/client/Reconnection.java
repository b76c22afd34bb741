package io.postern.jms.client;

import io.postern.transport.Reason;
import io.postern.transport.Refusal;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Reconnects with back-off, on its own thread, until it succeeds or time runs out. */
final class Reconnection implements Runnable {
  private static final Logger LOG = LoggerFactory.getLogger(Reconnection.class);
  private static final long FIRST_DELAY_MS = 20;
  private static final long WARNING_INTERVAL_MS = 60_000;

  private final ClientConnection client;
  private final Connector connector;
  private final ConnectionSettings settings;
  private final Refusal cause;

  private Reconnection(ClientConnection client, Connector connector, Refusal cause) {
    this.client = client;
    this.connector = connector;
    this.cause = cause;
    settings = client.settings();
  }

  /** Whether reconnecting can help after a transport closed for this cause. */
  static boolean isRetriable(Refusal cause) {
    return cause.reason() != Reason.PROTOCOL_ERROR
        && cause.reason().category() != Reason.Category.SECURITY;
  }

  static Thread start(ClientConnection client, Connector connector, Refusal cause) {
    Thread thread = new Thread(new Reconnection(client, connector, cause), "postern-reconnection");
    thread.setDaemon(true);
    thread.start();
    return thread;
  }

  @Override
  public void run() {
    LOG.warn("{}. Reconnecting to {}", cause.forLog(), settings);
    try {
      retry();
    } catch (InterruptedException closed) {
      LOG.debug("The connection to {} was closed during an outage", settings);
    } catch (RuntimeException e) {
      client.fail(Reason.CONNECTION_BROKEN.because("Cannot reconnect to " + settings + ": " + e));
    }
  }

  private void retry() throws InterruptedException {
    long startNs = System.nanoTime();
    long nextWarningMs = WARNING_INTERVAL_MS;
    // After a lack of resources, start at the longest delay, to let the queue manager recover.
    long delayMs =
        cause.reason().category() == Reason.Category.RESOURCE
            ? settings.reconnectMaxDelayMs()
            : FIRST_DELAY_MS;
    for (int attempt = 1; ; attempt++) {
      // Jitter keeps the clients of a restarted queue manager from all connecting at once.
      Thread.sleep(ThreadLocalRandom.current().nextLong(delayMs / 2, delayMs + 1));
      try {
        if (client.attach(connector.connect(client.clientId()))) {
          LOG.warn("Reconnected to {} after {} ms", settings, elapsedMs(startNs));
        }
        return;
      } catch (Refusal refusal) {
        client.recordFailure(refusal);
        long leftMs =
            settings.reconnectMs() == ConnectionSettings.NO_LIMIT
                ? Long.MAX_VALUE
                : settings.reconnectMs() - elapsedMs(startNs);
        if (leftMs <= 0 || refusal.reason().category() == Reason.Category.SECURITY) {
          client.fail(givenUp(refusal, elapsedMs(startNs)));
          return;
        }
        if (elapsedMs(startNs) >= nextWarningMs) {
          nextWarningMs += WARNING_INTERVAL_MS;
          LOG.warn("Still reconnecting to {}: {}", settings, refusal.forLog());
        }
        if (elapsedMs(startNs) < WARNING_INTERVAL_MS) {
          LOG.info("Attempt {} to reconnect to {} failed: {}", attempt, settings, refusal.text());
        }
        delayMs = Math.min(2 * delayMs, Math.min(settings.reconnectMaxDelayMs(), leftMs));
      }
    }
  }

  private Refusal givenUp(Refusal last, long afterMs) {
    Reason reason =
        last.reason().category() == Reason.Category.CONNECTION
            ? Reason.CONNECTION_BROKEN
            : last.reason();
    return reason.because(
        "Gave up reconnecting to %s after %s ms %s, so create a new connection. %s"
            .formatted(
                settings,
                afterMs,
                reason.category() == Reason.Category.SECURITY
                    ? "as the login was refused"
                    : "(option reconnectMs)",
                last.text()));
  }

  private static long elapsedMs(long startNs) {
    return TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - startNs);
  }
}
