package io.postern.jms.client;

import static io.postern.transport.frame.Frame.NO_REQUEST;

import io.postern.transport.Reason;
import io.postern.transport.Refusal;
import io.postern.transport.frame.BranchId;
import io.postern.transport.frame.ManagerFrame.Deliver;
import io.postern.transport.frame.ManagerFrame.Refused;
import io.postern.transport.frame.Source;
import io.postern.transport.net.WaitStrategy;
import jakarta.jms.JMSException;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The consumers of a session, and the delivery of their messages to the application. The
 * connection's lock guards it.
 */
public final class SessionConsumers {
  private static final int SWEEP_MS = 200;
  private static final int MAX_BROWSERS = 256;

  /** How long past its timeout a receive waits for the answer to its drain. */
  private static final long DRAIN_GRACE_NS = 5_000_000_000L;

  final Signal arrivals;

  private final ClientSession session;
  private final ClientConnection client;
  private final Acknowledgements acknowledgements;
  private final ListenerDispatcher dispatcher;
  private final List<ClientConsumer> consumers = new ArrayList<>();

  private final Set<ClientConsumer> browsers = new LinkedHashSet<>();
  private boolean sweepScheduled;
  private boolean halted;

  SessionConsumers(ClientSession session) {
    this.session = session;
    client = session.client;
    acknowledgements = session.acknowledgements;
    arrivals = new Signal(client.lock);
    dispatcher = new ListenerDispatcher(session, this);
  }

  /** Opens a consumer or a browser. It has no credit until a message is asked for. */
  public ClientConsumer open(Source source) throws JMSException {
    client.temporaries().checkOwn(source.address(), "read");
    client.temporaries().checkNotDeleted(source.address());
    ClientConsumer consumer = new ClientConsumer(session, source);
    CallTimeout timeout = new CallTimeout(client);
    while (true) {
      if (session.call(timeout, () -> attach(consumer)) instanceof Refused refused) {
        throw Errors.of(refused.refusal());
      }
      synchronized (client.lock) {
        if (session.isReady() && client.attachedConsumers.find(consumer.number()) == consumer) {
          consumers.add(consumer);
          limitBrowsers(consumer);
          return consumer;
        }
        consumer.reset(); // Not yet in the list, so a disconnect or close did not reset it.
      }
    }
  }

  /** JMS has no way to close an enumeration, so the oldest is taken to be abandoned. */
  private void limitBrowsers(ClientConsumer opened) {
    if (opened.isBrowser() && browsers.add(opened) && browsers.size() > MAX_BROWSERS) {
      ClientConsumer oldest = browsers.iterator().next();
      browsers.remove(oldest);
      consumers.remove(oldest);
      oldest.fault =
          Reason.HANDLE_NOT_AVAILABLE.because(
              "A session keeps its last %s enumerations open, and this one of %s is older. Start again"
                  .formatted(MAX_BROWSERS, oldest.source.address()));
      if (!oldest.isDetached()) {
        oldest.detach(NO_REQUEST);
      }
    }
  }

  private PendingRequest attach(ClientConsumer consumer) {
    if (consumer.isBrowser()) {
      client.attachedConsumers.releaseFrom(consumer.source.address());
    }
    return consumer.attach();
  }

  /** Closes a consumer, after any other thread has finished with a message of it. */
  public void close(ClientConsumer consumer) {
    synchronized (client.lock) {
      consumer.closed = true;
      dispatcher.listen(consumer, null);
      arrivals.wakeAll();
    }
    session.currentDelivery.awaitFinished(consumer);
    PendingRequest request = null;
    synchronized (client.lock) {
      consumers.remove(consumer);
      browsers.remove(consumer);
      if (!consumer.isDetached()) {
        request = client.requests.open();
        consumer.detach(request.number);
      }
    }
    client.await(request);
  }

  /** Stops delivery for good, and waits for a running listener to return. */
  public void halt() {
    synchronized (client.lock) {
      halted = true;
      stateChanged();
    }
    session.currentDelivery.awaitFinished(null);
  }

  /** Closes every consumer without waiting. Unacknowledged deliveries stay with the session. */
  public void closeAll() {
    synchronized (client.lock) {
      detachAll();
    }
    client.flush(true);
  }

  void detachAll() {
    for (ClientConsumer consumer : consumers) {
      consumer.closed = true;
      dispatcher.listen(consumer, null);
      if (!consumer.isDetached()) {
        consumer.detach(NO_REQUEST);
      }
    }
    consumers.clear();
    browsers.clear();
    acknowledgements.sendAutomatic();
    arrivals.wakeAll();
  }

  /**
   * Sets a consumer's listener, or with null removes it. The listener runs on the session's thread,
   * and returns whether it consumed the message.
   */
  public void listen(ClientConsumer consumer, @Nullable Predicate<Deliver> listener) {
    synchronized (client.lock) {
      dispatcher.listen(consumer, listener);
      stateChanged();
    }
  }

  /**
   * Waits for a message. Null means that there was none, or that the consumer was closed.
   *
   * @param timeoutNs zero not to wait for one to arrive, or {@link Long#MAX_VALUE} for no limit
   * @param tentative whether the caller will end with {@link CurrentDelivery#finish} or {@link
   *     CurrentDelivery#putBack}
   */
  public @Nullable Deliver receive(ClientConsumer consumer, long timeoutNs, boolean tentative)
      throws JMSException {
    long startNs = timeoutNs == WaitStrategy.FOREVER ? 0 : System.nanoTime();
    BranchId branch = session.association.beginCall();
    Deliver delivery = null;
    try {
      for (boolean first = true; delivery == null; first = false) {
        long waitNs = 0;
        synchronized (client.lock) {
          if (first) {
            consumer.beginReceive();
          }
          if (consumer.closed || halted || client.isClosing() || consumer.foundNothing()) {
            return null;
          }
          session.association.checkStillIn(branch);
          delivery = tryReceive(consumer, tentative);
          if (delivery == null) {
            waitNs = prepareToWait(consumer, timeoutNs, startNs);
          }
        }
        client.flush(true);
        if (delivery == null && waitNs <= 0) {
          return null;
        } else if (delivery == null) {
          client.lock.parkInterruptibly(waitNs);
        }
      }
      return delivery;
    } finally {
      if (delivery == null) {
        stopWaiting(consumer);
      }
    }
  }

  private @Nullable Deliver tryReceive(ClientConsumer consumer, boolean tentative)
      throws JMSException {
    client.checkAlive();
    consumer.waiting = true;
    Deliver delivery = consumer.fault == null && canDeliver() ? consumer.poll() : null;
    Refusal fault = consumer.fault;
    if (fault != null) {
      consumer.fault = null; // The next call attaches it again, in case the cause has gone.
      throw Errors.of(fault);
    }
    if (delivery != null) {
      // A tentative receive still counts as waiting, so that no sweep releases the buffer.
      consumer.waiting = tentative;
      session.currentDelivery.begin(consumer, delivery, tentative);
    }
    return delivery;
  }

  /** Returns how long to park. At the timeout, a drain checks that no message is available. */
  private long prepareToWait(ClientConsumer consumer, long timeoutNs, long startNs) {
    arrivals.addWaiter();
    session.sendWindow.sessionWaited();
    if (timeoutNs == WaitStrategy.FOREVER) {
      return WaitStrategy.FOREVER;
    }
    long leftNs = timeoutNs - (System.nanoTime() - startNs);
    if (leftNs > 0 || !canDeliver() || consumer.awaitsRetry()) {
      return leftNs;
    }
    consumer.drain();
    return leftNs + DRAIN_GRACE_NS;
  }

  private void stopWaiting(ClientConsumer consumer) {
    synchronized (client.lock) {
      consumer.waiting = false;
      scheduleSweep(consumer);
    }
    client.flush(true);
  }

  boolean isStarted() {
    return client.isStarted() && client.isAlive() && !halted;
  }

  boolean canDeliver() {
    return isStarted() && session.isReady();
  }

  boolean isHalted() {
    return halted;
  }

  /** Schedules the sweep that releases an idle consumer's prefetched messages. */
  void scheduleSweep(ClientConsumer consumer) {
    if (!sweepScheduled && consumer.mayStarveOthers()) {
      sweepScheduled = true;
      client.schedule(this::sweep, SWEEP_MS);
    }
  }

  private void sweep() {
    sweepScheduled = false;
    for (ClientConsumer consumer : consumers) {
      consumer.sweep();
      scheduleSweep(consumer);
    }
  }

  void releaseAll() {
    for (ClientConsumer consumer : consumers) {
      if (!consumer.isBrowser()) {
        consumer.release();
      }
    }
  }

  /** Resumes delivery after an acknowledgement is confirmed, if there is a message to deliver. */
  void ackConfirmed() {
    boolean waiting = session.currentDelivery.hasAdopted();
    for (int i = 0; i < consumers.size() && !waiting; i++) {
      waiting = !consumers.get(i).isEmpty();
    }
    if (waiting) {
      arrivals.wakeAll();
    }
  }

  /** The connection has stopped, so even a waiting consumer releases its prefetched messages. */
  void stopped() {
    consumers.forEach(this::scheduleSweep);
    stateChanged();
  }

  /** Wakes receivers and the listener thread, to check again whether they can deliver. */
  void stateChanged() {
    arrivals.wakeAll();
    dispatcher.startIfNeeded();
  }

  /** Resumes the listeners that a lost XA branch suspended. */
  void resumeListeners() {
    if (dispatcher.isSuspended()) {
      arrivals.wakeAll();
    }
  }

  void transportLost() {
    consumers.forEach(ClientConsumer::reset);
    arrivals.wakeAll();
  }

  void resume() {
    for (ClientConsumer consumer : consumers) {
      if (!consumer.isBrowser() && !consumer.closed) {
        consumer.restore();
      }
    }
    stateChanged();
  }
}
