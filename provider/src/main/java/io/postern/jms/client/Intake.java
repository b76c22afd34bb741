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
public final class Intake {
  private static final int SWEEP_MS = 200;
  private static final int MAX_BROWSERS = 256;

  /** How long past its timeout a receive waits to hear that there is nothing for it. */
  private static final long DRAIN_GRACE_NS = 5_000_000_000L;

  final Signal arrivals;

  private final ClientSession session;
  private final Client client;
  private final Acknowledgements acknowledgements;
  private final Dispatcher dispatcher;
  private final List<Inbox> inboxes = new ArrayList<>();

  private final Set<Inbox> browsers = new LinkedHashSet<>();
  private boolean sweeping;
  private boolean halted;

  Intake(ClientSession session) {
    this.session = session;
    client = session.client;
    acknowledgements = session.acknowledgements;
    arrivals = new Signal(client.monitor);
    dispatcher = new Dispatcher(session, this);
  }

  /** Opens a consumer or a browser. It gets no message until it asks. */
  public Inbox open(Source source) throws JMSException {
    client.temporaries().checkOwn(source.address(), "read");
    client.temporaries().checkNotDeleted(source.address());
    Inbox inbox = new Inbox(session, source);
    CallTimeout timeout = new CallTimeout(client);
    while (true) {
      if (session.ask(timeout, () -> attach(inbox)) instanceof Refused refused) {
        throw Errors.of(refused.refusal());
      }
      synchronized (client.monitor) {
        if (session.isReady() && client.inboxes.find(inbox.number()) == inbox) {
          inboxes.add(inbox);
          limitBrowsers(inbox);
          return inbox;
        }
        inbox.reset(); // It is not listed yet, so a lost link or a close has passed it by.
      }
    }
  }

  /** JMS has no way to close an enumeration, so the oldest is taken to be abandoned. */
  private void limitBrowsers(Inbox opened) {
    if (opened.isBrowser() && browsers.add(opened) && browsers.size() > MAX_BROWSERS) {
      Inbox oldest = browsers.iterator().next();
      browsers.remove(oldest);
      inboxes.remove(oldest);
      oldest.fault =
          Reason.HANDLE_NOT_AVAILABLE.because(
              "A session keeps its last %s enumerations open, and this one of %s is older. Start again"
                  .formatted(MAX_BROWSERS, oldest.source.address()));
      if (!oldest.isDetached()) {
        oldest.detach(NO_REQUEST);
      }
    }
  }

  private Request attach(Inbox inbox) {
    if (inbox.isBrowser()) {
      client.inboxes.recallFrom(inbox.source.address());
    }
    return inbox.attach();
  }

  /** Closes a consumer, after any other thread has finished with a message of it. */
  public void close(Inbox inbox) {
    synchronized (client.monitor) {
      inbox.closed = true;
      dispatcher.listen(inbox, null);
      arrivals.raise();
    }
    session.hand.awaitEmpty(inbox);
    Request request = null;
    synchronized (client.monitor) {
      inboxes.remove(inbox);
      browsers.remove(inbox);
      if (!inbox.isDetached()) {
        request = client.requests.open();
        inbox.detach(request.number);
      }
    }
    client.await(request);
  }

  /** Hands over no more, and waits for a listener that is running. */
  public void halt() {
    synchronized (client.monitor) {
      halted = true;
      changed();
    }
    session.hand.awaitEmpty(null);
  }

  /** Closes every consumer, with no waiting. What they took stays with the session. */
  public void closeAll() {
    synchronized (client.monitor) {
      detachAll();
    }
    client.flush(true);
  }

  void detachAll() {
    for (Inbox inbox : inboxes) {
      inbox.closed = true;
      dispatcher.listen(inbox, null);
      if (!inbox.isDetached()) {
        inbox.detach(NO_REQUEST);
      }
    }
    inboxes.clear();
    browsers.clear();
    acknowledgements.sendAutomatic();
    arrivals.raise();
  }

  /**
   * Has the session's own thread pass a consumer's messages to a listener, or with null stops that.
   * The listener says whether it consumed the message.
   */
  public void listen(Inbox inbox, @Nullable Predicate<Deliver> listener) {
    synchronized (client.monitor) {
      dispatcher.listen(inbox, listener);
      changed();
    }
  }

  /**
   * Waits for a message. Null means that there was none, or that the consumer was closed.
   *
   * @param timeoutNs zero not to wait for one to arrive, or {@link Long#MAX_VALUE} for no limit
   * @param tentative whether the caller will end with {@link Hand#finish} or {@link Hand#putBack}
   */
  public @Nullable Deliver receive(Inbox inbox, long timeoutNs, boolean tentative)
      throws JMSException {
    long startNs = timeoutNs == Parking.FOREVER ? 0 : System.nanoTime();
    BranchId branch = session.association.beginCall();
    Deliver delivery = null;
    try {
      for (boolean first = true; delivery == null; first = false) {
        long waitNs = 0;
        synchronized (client.monitor) {
          if (first) {
            inbox.beginReceive();
          }
          if (inbox.closed || halted || client.isClosing() || inbox.foundNothing()) {
            return null;
          }
          session.association.checkStillIn(branch);
          delivery = ask(inbox, tentative);
          if (delivery == null) {
            waitNs = prepareToWait(inbox, timeoutNs, startNs);
          }
        }
        client.flush(true);
        if (delivery == null && waitNs <= 0) {
          return null;
        } else if (delivery == null) {
          client.monitor.parkInterruptibly(waitNs);
        }
      }
      return delivery;
    } finally {
      if (delivery == null) {
        stopAsking(inbox);
      }
    }
  }

  private @Nullable Deliver ask(Inbox inbox, boolean tentative) throws JMSException {
    client.checkAlive();
    inbox.asking = true;
    Deliver delivery = inbox.fault == null && isFlowing() ? inbox.poll() : null;
    Refusal fault = inbox.fault;
    if (fault != null) {
      inbox.fault = null; // The next call attaches it again, in case the cause has gone.
      throw Errors.of(fault);
    }
    if (delivery != null) {
      // A tentative taker goes on asking, so that nothing is recalled from behind its message.
      inbox.asking = tentative;
      session.hand.take(inbox, delivery, tentative);
    }
    return delivery;
  }

  /** How long to park. Once time is up, a drain makes sure that nothing is there already. */
  private long prepareToWait(Inbox inbox, long timeoutNs, long startNs) {
    arrivals.enlist();
    session.outbox.waited();
    if (timeoutNs == Parking.FOREVER) {
      return Parking.FOREVER;
    }
    long leftNs = timeoutNs - (System.nanoTime() - startNs);
    if (leftNs > 0 || !isFlowing() || inbox.awaitsRetry()) {
      return leftNs;
    }
    inbox.drain();
    return leftNs + DRAIN_GRACE_NS;
  }

  private void stopAsking(Inbox inbox) {
    synchronized (client.monitor) {
      inbox.asking = false;
      watch(inbox);
    }
    client.flush(true);
  }

  boolean isWanted() {
    return client.isStarted() && client.isAlive() && !halted;
  }

  boolean isFlowing() {
    return isWanted() && session.isReady();
  }

  boolean isHalted() {
    return halted;
  }

  /** Starts the sweeps that keep messages from being stranded in an idle consumer. */
  void watch(Inbox inbox) {
    if (!sweeping && inbox.mayHoard()) {
      sweeping = true;
      client.later(this::sweep, SWEEP_MS);
    }
  }

  private void sweep() {
    sweeping = false;
    for (Inbox inbox : inboxes) {
      inbox.sweep();
      watch(inbox);
    }
  }

  void recallAll() {
    for (Inbox inbox : inboxes) {
      if (!inbox.isBrowser()) {
        inbox.recall();
      }
    }
  }

  /** An acknowledgement is confirmed. With nothing to hand over, the waiting thread sleeps on. */
  void released() {
    boolean waiting = session.hand.hasAdopted();
    for (int i = 0; i < inboxes.size() && !waiting; i++) {
      waiting = !inboxes.get(i).isEmpty();
    }
    if (waiting) {
      arrivals.raise();
    }
  }

  /** The connection has stopped, so even a consumer that is waiting gives back what it holds. */
  void stopped() {
    inboxes.forEach(this::watch);
    changed();
  }

  /** Something changed that decides whether messages flow. */
  void changed() {
    arrivals.raise();
    dispatcher.startIfNeeded();
  }

  /** Listeners that a lost XA branch has held back may go on. */
  void releaseListeners() {
    if (dispatcher.isHeldBack()) {
      arrivals.raise();
    }
  }

  void linkLost() {
    inboxes.forEach(Inbox::reset);
    arrivals.raise();
  }

  void resume() {
    for (Inbox inbox : inboxes) {
      if (!inbox.isBrowser() && !inbox.closed) {
        inbox.restore();
      }
    }
    changed();
  }
}
