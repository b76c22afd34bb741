package io.postern.jms.client;

import static io.postern.transport.frame.Frame.NO_REQUEST;

import io.postern.transport.Refusal;
import io.postern.transport.frame.BranchId;
import io.postern.transport.frame.Event;
import io.postern.transport.frame.ManagerFrame.Deliver;
import io.postern.transport.frame.ManagerFrame.Refused;
import io.postern.transport.frame.Mark;
import io.postern.transport.frame.SessionFrame.Notice;
import io.postern.transport.frame.Source;
import jakarta.jms.JMSException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The consumers of a session, and the hand-over of their messages to the application. The
 * connection's monitor guards it.
 */
public final class Intake {
  private static final int SWEEP_MS = 200;

  /** How long past its timeout a receive waits to hear that there is nothing for it. */
  private static final long DRAIN_GRACE_NS = 5_000_000_000L;

  final Signal arrivals;

  private final ClientSession session;
  private final Client client;
  private final Acknowledgements acknowledgements;
  private final Dispatcher dispatcher;
  private final Signal handEmptied;
  private final List<Inbox> inboxes = new ArrayList<>();

  /** The thread that is working on a message, which close and stop wait for. */
  private volatile @Nullable Thread hand;

  private @Nullable Inbox handInbox;

  /** The message in hand, while its automatic acknowledgement is still to come. */
  private @Nullable Deliver undecided;

  /** Whether a lost link took the message in hand back, so that it will come again. */
  private boolean handTakenBack;

  private @Nullable Deliver adopted;
  private int era;
  private boolean sweeping;
  private boolean halted;

  Intake(ClientSession session) {
    this.session = session;
    client = session.client;
    acknowledgements = session.acknowledgements;
    arrivals = new Signal(client.monitor);
    handEmptied = new Signal(client.monitor);
    dispatcher = new Dispatcher(session, this);
  }

  /** Opens a consumer or a browser. It gets no message until it asks. */
  public Inbox open(Source source) throws JMSException {
    client.temporaries().checkOwn(source.address(), "read");
    client.temporaries().checkNotDeleted(source.address());
    Inbox inbox = new Inbox(session, source);
    while (true) {
      if (session.ask(() -> attach(inbox)) instanceof Refused refused) {
        throw Errors.of(refused.refusal());
      }
      synchronized (client.monitor) {
        if (session.isReady() && client.inboxes.get(inbox.number()) == inbox) {
          inboxes.add(inbox);
          return inbox;
        }
        inbox.reset(); // It is not listed yet, so a lost link or a close has passed it by.
      }
    }
  }

  private Request attach(Inbox inbox) {
    if (inbox.isBrowser()) {
      // A browser should see what this connection has merely prefetched.
      for (Inbox other : client.inboxes.values()) {
        if (other.mayHoard() && other.source.address().equals(inbox.source.address())) {
          other.recall();
        }
      }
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
    awaitEmptyHand(inbox);
    Request request = null;
    synchronized (client.monitor) {
      inboxes.remove(inbox);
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
    awaitEmptyHand(null);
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

  /** Whether this thread is inside one of the session's listeners. */
  public boolean isInHand() {
    return Thread.currentThread().equals(hand);
  }

  /** Tells the messages handed over last from those that a lost link has since taken back. */
  public int era() {
    return era;
  }

  /**
   * Waits for a message. Null means that there was none, or that the consumer was closed.
   *
   * @param timeoutNs zero not to wait for one to arrive, or {@link Long#MAX_VALUE} for no limit
   * @param tentative whether the caller will end with {@link #finish} or {@link #putBack}
   */
  public @Nullable Deliver receive(Inbox inbox, long timeoutNs, boolean tentative)
      throws JMSException {
    long startNs = timeoutNs == Signal.FOREVER ? 0 : System.nanoTime();
    BranchId branch = session.beginCall();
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
          session.checkStillIn(branch);
          delivery = ask(inbox, tentative);
          if (delivery == null) {
            waitNs = prepareToWait(inbox, timeoutNs, startNs);
          }
        }
        client.flush(true);
        if (delivery == null && waitNs <= 0) {
          return null;
        } else if (delivery == null) {
          Signal.park(waitNs);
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
    Refusal fault = inbox.fault;
    if (fault != null) {
      inbox.fault = null; // The next call attaches it again, in case the cause has gone.
      throw Errors.of(fault);
    }
    inbox.asking = true;
    Deliver delivery = isFlowing() ? inbox.poll() : null;
    if (delivery != null) {
      // A tentative taker goes on asking, so that nothing is recalled from behind its message.
      inbox.asking = tentative;
      handOver(inbox, delivery, tentative);
    }
    return delivery;
  }

  /** How long to park. Once time is up, a drain makes sure that nothing is there already. */
  private long prepareToWait(Inbox inbox, long timeoutNs, long startNs) {
    arrivals.enlist();
    session.outbox.waited();
    if (timeoutNs == Signal.FOREVER) {
      return Signal.FOREVER;
    }
    long leftNs = timeoutNs - (System.nanoTime() - startNs);
    if (leftNs > 0 || !isFlowing()) {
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
  }

  boolean isWanted() {
    return client.isStarted() && client.isAlive() && !halted;
  }

  boolean isFlowing() {
    return isWanted() && session.isReady();
  }

  /**
   * Accounts for a message that the application is getting.
   *
   * @param held whether it is in hand until {@link #finish}, or else consumed at once
   */
  void handOver(@Nullable Inbox inbox, Deliver delivery, boolean held) {
    era = acknowledgements.era();
    if (held) {
      hand = Thread.currentThread();
      handInbox = inbox;
    }
    if (!session.settlement.isAutomatic()) {
      acknowledgements.owe(inbox, delivery);
    } else if (held) {
      undecided = delivery;
    } else {
      acknowledgements.consumed(inbox, delivery);
    }
    if (inbox != null) {
      watch(inbox);
    }
  }

  /**
   * Ends the work on the message in hand. If acknowledgement is automatic, a failure backs it out.
   */
  public void finish(boolean consumed) {
    Request rollback = null;
    synchronized (client.monitor) {
      if (undecided != null && consumed) {
        acknowledgements.consumed(handInbox, undecided);
      } else if (undecided != null) {
        rollback = session.beginRollback();
      }
      emptyHand();
    }
    client.await(rollback);
  }

  /** Ends a tentative receive as if it had not been, where acknowledgement is automatic. */
  public void putBack() {
    synchronized (client.monitor) {
      if (undecided != null && handInbox != null && handInbox.isAttachedAs(undecided.consumer())) {
        handInbox.putBack(undecided);
        undecided = null;
      }
    }
    finish(false);
  }

  private void emptyHand() {
    if (handInbox != null) {
      handInbox.asking = false;
      watch(handInbox);
    }
    undecided = null;
    handTakenBack = false;
    handInbox = null;
    hand = null;
    handEmptied.raise();
  }

  boolean isHandTakenBack() {
    return handTakenBack;
  }

  /** Makes the message in hand part of what the session settles next. */
  void oweHand() {
    if (undecided != null) {
      acknowledgements.owe(handInbox, undecided);
      undecided = null;
    }
  }

  /** As {@link #oweHand}, for an adopted message that now will not be handed over. */
  void oweAdopted() {
    if (adopted != null) {
      acknowledgements.owe(null, adopted);
      adopted = null;
    }
  }

  /** Waits until no other thread is working on a message, of one consumer or of any. */
  void awaitEmptyHand(@Nullable Inbox of) {
    handEmptied.await(() -> hand == null || isInHand() || (of != null && of != handInbox));
  }

  /**
   * Takes over a delivery to another session, for {@link #takeAdopted}.
   *
   * @return false if the queue manager has taken it back already
   */
  public boolean adopt(Deliver delivery) {
    synchronized (client.monitor) {
      if (!session.isReady() || !client.inboxes.containsKey(delivery.consumer())) {
        return false;
      }
      if (adopted != null) {
        session.beginRollback(); // It never ran, and must not be acknowledged with this one.
      }
      acknowledgements.sendAutomatic();
      Mark mark = new Mark(delivery.consumer(), delivery.tag());
      client.write(new Notice(session.number, mark, Event.ADOPTED));
      adopted = delivery;
      return true;
    }
  }

  /** Puts the adopted message, if there is one, in hand until {@link #finish}. */
  public @Nullable Deliver takeAdopted() {
    arrivals.await(() -> !acknowledgements.holdBack());
    synchronized (client.monitor) {
      Deliver delivery = halted ? null : adopted;
      adopted = null;
      if (delivery != null) {
        handOver(null, delivery, true);
      }
      return delivery;
    }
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
    boolean waiting = adopted != null;
    for (int i = 0; i < inboxes.size() && !waiting; i++) {
      waiting = !inboxes.get(i).isEmpty();
    }
    if (waiting) {
      arrivals.raise();
    }
  }

  /** Something changed that decides whether messages flow. */
  void changed() {
    arrivals.raise();
    dispatcher.startIfNeeded();
  }

  void linkLost() {
    handTakenBack |= undecided != null;
    undecided = null;
    adopted = null;
    inboxes.forEach(Inbox::reset);
    arrivals.raise();
  }

  void resume() {
    for (Inbox inbox : inboxes) {
      if (!inbox.isBrowser() && !inbox.closed) {
        inbox.fault = null;
        inbox.attach();
      }
    }
    changed();
  }
}
