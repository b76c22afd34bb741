package io.postern.jms.client;

import io.postern.transport.Reason;
import io.postern.transport.net.WaitStrategy;
import jakarta.jms.JMSException;
import java.util.concurrent.TimeUnit;

/** Limits how long one call waits for reconnection. The calling thread owns it. */
final class CallTimeout {
  private final ClientConnection client;
  private boolean started;
  private long startNs;
  private boolean outcomeUnknown;

  CallTimeout(ClientConnection client) {
    this.client = client;
  }

  /** Records that an attempt was sent and its answer lost. */
  void outcomeUnknown() {
    outcomeUnknown = true;
  }

  /**
   * Parks, outside the lock, or throws if the time is up.
   *
   * @param connected whether the transport is up, in which case the wait has no limit
   */
  void park(boolean connected) throws JMSException {
    if (connected) {
      client.lock.parkInterruptibly(WaitStrategy.FOREVER);
      return;
    }
    if (!started) {
      started = true;
      startNs = System.nanoTime();
    }
    int limitMs = client.settings().callTimeoutMs();
    long leftNs = TimeUnit.MILLISECONDS.toNanos(limitMs) - (System.nanoTime() - startNs);
    if (leftNs <= 0) {
      Reason reason = outcomeUnknown ? Reason.CALL_INTERRUPTED : Reason.CONNECTION_BROKEN;
      throw Errors.of(
          reason.because(
              "%s was not available for %s ms (option callTimeoutMs), and the call %s. The connection keeps trying, so try again later. %s"
                  .formatted(
                      client.settings(),
                      limitMs,
                      outcomeUnknown ? "may have taken effect" : "had no effect",
                      client.lastFailureText())));
    }
    client.lock.parkInterruptibly(leftNs);
  }
}
