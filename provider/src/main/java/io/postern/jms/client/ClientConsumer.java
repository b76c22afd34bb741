package io.postern.jms.client;

import io.postern.jms.client.protocol.ProtocolConsumer;
import io.postern.jms.client.protocol.SessionConsumers;
import io.postern.transport.frame.BranchId;
import io.postern.transport.frame.ManagerFrame.Deliver;
import io.postern.transport.net.WaitStrategy;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** A blocking consumer or browser. Its session's thread owns it, but any may close it. */
public final class ClientConsumer implements AutoCloseable {
  private static final int PAGE_MESSAGES = 256;

  private final Driver driver;
  private final ClientSession session;
  private final SessionConsumers consumers;
  private final ProtocolConsumer protocol;

  ClientConsumer(Driver driver, ClientSession session, ProtocolConsumer protocol) {
    this.driver = driver;
    this.session = session;
    this.protocol = protocol;
    consumers = session.protocol().consumers();
  }

  /** Fetches one message at a time, so that there is never a prefetched message to release. */
  public void disablePrefetch() {
    driver.run(protocol::disablePrefetch);
  }

  /**
   * Waits for a message. Null means that there was none, or that the consumer was closed.
   *
   * @param timeoutNs zero not to wait for one to arrive, or {@link Long#MAX_VALUE} for no limit
   * @param tentative whether the caller will end with {@link ClientSession#finishDelivery} or
   *     {@link ClientSession#putBack}
   */
  public @Nullable Deliver receive(long timeoutNs, boolean tentative) {
    boolean forever = timeoutNs == WaitStrategy.FOREVER;
    long startNs = forever ? 0 : System.nanoTime();
    BranchId branch = session.protocol().association().beginCall();
    Deliver delivery = null;
    try {
      for (boolean first = true; ; first = false) {
        long waitNs = 0;
        synchronized (driver.lock()) {
          if (first) {
            protocol.beginReceive();
          }
          if (consumers.hasNothingFor(protocol)) {
            return null;
          }
          delivery = consumers.receive(protocol, branch, tentative);
          if (delivery == null) {
            session.addMessageWaiter();
            waitNs =
                forever
                    ? timeoutNs
                    : consumers.waitNs(protocol, timeoutNs - (System.nanoTime() - startNs));
          }
        }
        driver.connection().flush(true);
        if (waitNs <= 0) {
          return delivery;
        }
        driver.lock().parkInterruptibly(waitNs);
      }
    } finally {
      if (delivery == null) {
        driver.run(() -> consumers.stopWaiting(protocol));
      }
    }
  }

  /** Waits until {@link #nextPage} has something to give, or for so long. */
  public void awaitPage(long timeoutNs) {
    long startNs = System.nanoTime();
    driver.run(protocol::requestOne);
    for (long leftNs = timeoutNs; leftNs > 0; leftNs = timeoutNs - (System.nanoTime() - startNs)) {
      synchronized (driver.lock()) {
        if (!protocol.isAwaitingPage()) {
          return;
        }
        session.addMessageWaiter();
      }
      driver.lock().parkInterruptibly(leftNs);
    }
  }

  /** A browser's next messages; empty at the end. It can go on after reason 2218, too long. */
  public List<Deliver> nextPage() {
    return nextPage(PAGE_MESSAGES);
  }

  /**
   * Messages that are available now, up to a limit. A consumer that uses this in place of {@link
   * #receive} prefetches nothing, and ends at reason 2218 without backing that message out.
   */
  public List<Deliver> nextPage(long limit) {
    driver.await(() -> protocol.fetch((int) Math.min(limit, PAGE_MESSAGES)));
    synchronized (driver.lock()) {
      return protocol.takePage();
    }
  }

  /** Sets or removes a listener. It runs on the session's thread, and says if it has consumed. */
  public void listen(@Nullable Predicate<Deliver> listener) {
    driver.run(() -> session.dispatcher().listen(protocol, listener));
  }

  /** Closes the consumer, after any other thread has finished with a message of it. */
  @Override
  public void close() {
    driver.run(() -> consumers.halt(protocol));
    listen(null);
    session.awaitProcessed(protocol);
    driver.await(() -> consumers.close(protocol));
  }
}
