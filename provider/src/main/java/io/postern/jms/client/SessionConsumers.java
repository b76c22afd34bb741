package io.postern.jms.client;

import static io.postern.transport.frame.Frame.NO_REQUEST;

import io.postern.transport.Reason;
import io.postern.transport.Refusal;
import io.postern.transport.frame.BranchId;
import io.postern.transport.frame.ManagerFrame.Deliver;
import io.postern.transport.frame.ManagerFrame.Refused;
import io.postern.transport.frame.Source;
import io.postern.transport.link.Parking;
import jakarta.jms.JMSException;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The consumers of a session, and the hand-over of their messages to the application. The
 * connection's monitor guards it.
 */
public final class SessionConsumers {
  private static final int SWEEP_MS = 200;
  private static final int MAX_BROWSERS = 256;

  /** How long past its timeout a receive waits to hear that there is nothing for it. */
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

  /** Opens a consumer or a browser. It gets no message until it asks. */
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
        consumer.reset(); // It is not listed yet, so a lost link or a close has passed it by.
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

  /** Hands over no more, and waits for a listener that is running. */
  public void halt() {
    synchronized (client.lock) {
      halted = true;
      stateChanged();
    }
    session.currentDelivery.awaitFinished(null);
  }

  /** Closes every consumer, with no waiting. What they took stays with the session. */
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
   * Has the session's own thread pass a consumer's messages to a listener, or with null stops that.
   * The listener says whether it consumed the message.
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
    long startNs = timeoutNs == Parking.FOREVER ? 0 : System.nanoTime();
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
      // A tentative taker goes on asking, so that nothing is recalled from behind its message.
      consumer.waiting = tentative;
      session.currentDelivery.begin(consumer, delivery, tentative);
    }
    return delivery;
  }

  /** How long to park. Once time is up, a drain makes sure that nothing is there already. */
  private long prepareToWait(ClientConsumer consumer, long timeoutNs, long startNs) {
    arrivals.addWaiter();
    session.sendWindow.sessionWaited();
    if (timeoutNs == Parking.FOREVER) {
      return Parking.FOREVER;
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

  /** Starts the sweeps that keep messages from being stranded in an idle consumer. */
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

  /** An acknowledgement is confirmed. With nothing to hand over, the waiting thread sleeps on. */
  void ackConfirmed() {
    boolean waiting = session.currentDelivery.hasAdopted();
    for (int i = 0; i < consumers.size() && !waiting; i++) {
      waiting = !consumers.get(i).isEmpty();
    }
    if (waiting) {
      arrivals.wakeAll();
    }
  }

  /** The connection has stopped, so even a consumer that is waiting gives back what it holds. */
  void stopped() {
    consumers.forEach(this::scheduleSweep);
    stateChanged();
  }

  /** Something changed that decides whether messages flow. */
  void stateChanged() {
    arrivals.wakeAll();
    dispatcher.startIfNeeded();
  }

  /** Listeners that a lost XA branch has held back may go on. */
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
