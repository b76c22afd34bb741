package io.postern.jms.client;

import io.postern.transport.frame.Event;
import io.postern.transport.frame.ManagerFrame.Deliver;
import io.postern.transport.frame.Mark;
import io.postern.transport.frame.SessionFrame.Notice;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * The message of a session that the application is working on, from its hand-over to its
 * acknowledgement. The connection's monitor guards it.
 */
public final class CurrentDelivery {
  private final ClientSession session;
  private final ClientConnection client;
  private final Acknowledgements acknowledgements;
  private final Signal finished;

  /** The thread that is working on a message, which close and stop wait for. */
  private volatile @Nullable Thread owner;

  private @Nullable ClientConsumer consumer;

  /** The message, while its automatic acknowledgement is still to come. */
  private @Nullable Deliver pendingAck;

  /** Whether a lost link took the message back, so that it will come again. */
  private boolean requeued;

  /** Whether the queue manager would count the undecided message into any acknowledgement. */
  private boolean coveredByAck;

  /** A listener's own message, while the listener receives another tentatively. */
  private @Nullable OuterDelivery outer;

  private @Nullable Deliver adopted;
  private @Nullable BooleanSupplier isAwaitedByOwner;
  private int epoch;

  private record OuterDelivery(@Nullable ClientConsumer consumer, @Nullable Deliver pendingAck) {}

  CurrentDelivery(ClientSession session) {
    this.session = session;
    client = session.client;
    acknowledgements = session.acknowledgements;
    finished = new Signal(client.lock);
  }

  /** Whether this thread is inside one of the session's listeners. */
  public boolean isOnThisThread() {
    return Thread.currentThread().equals(owner);
  }

  /** Whether any thread is working on a message. */
  boolean isInProgress() {
    return owner != null;
  }

  /** Tells the messages handed over last from those that a lost link has since taken back. */
  public int epoch() {
    return epoch;
  }

  /**
   * Accounts for a message that the application is getting.
   *
   * @param inProgress whether it is in hand until {@link CurrentDelivery#finish}, or else consumed
   *     at once
   */
  void begin(@Nullable ClientConsumer from, Deliver delivery, boolean inProgress) {
    epoch = acknowledgements.epoch();
    if (isOnThisThread()) {
      coverByAck(consumer);
      outer = inProgress ? new OuterDelivery(consumer, pendingAck) : outer;
    }
    if (inProgress) {
      owner = Thread.currentThread();
      consumer = from;
    }
    if (!session.ackMode.isAutomatic()) {
      acknowledgements.markUnacked(from, delivery);
    } else if (inProgress) {
      pendingAck = delivery;
    } else {
      acknowledgements.consumed(from, delivery);
    }
    if (from != null) {
      session.consumers.scheduleSweep(from);
    }
  }

  /**
   * A frame is about to name all that a consumer has handed over as taken, after which the queue
   * manager cannot acknowledge the earlier messages without the one in hand. So those go first.
   */
  void coverByAck(@Nullable ClientConsumer from) {
    if (pendingAck != null && from == consumer) {
      acknowledgements.sendAutomatic();
      coveredByAck = true;
    }
  }

  /** Whether an acknowledgement would also remove a message that has not been consumed yet. */
  boolean blocksAck() {
    return coveredByAck || adopted != null;
  }

  /** Ends the work on the message. If acknowledgement is automatic, a failure backs it out. */
  public void finish(boolean consumed) {
    PendingRequest rollback = null;
    synchronized (client.lock) {
      coveredByAck &= outer != null || !consumed;
      if (pendingAck != null && consumed) {
        acknowledgements.consumed(consumer, pendingAck);
      } else if (pendingAck != null) {
        rollback = session.beginRollback();
      }
      clear();
    }
    client.await(rollback);
  }

  /** Ends a tentative receive as if it had not been, where acknowledgement is automatic. */
  public void putBack() {
    synchronized (client.lock) {
      if (pendingAck != null
          && !coveredByAck
          && consumer != null
          && consumer.isAttachedAs(pendingAck.consumer())) {
        consumer.putBack(pendingAck);
        pendingAck = null;
      }
    }
    finish(false);
  }

  private void clear() {
    if (consumer != null) {
      consumer.waiting = false;
      session.consumers.scheduleSweep(consumer);
    }
    if (outer != null) {
      consumer = outer.consumer();
      pendingAck = outer.pendingAck();
      outer = null;
      return;
    }
    coveredByAck = false;
    pendingAck = null;
    requeued = false;
    consumer = null;
    owner = null;
    finished.wakeAll();
  }

  boolean isRequeued() {
    return requeued;
  }

  /** Makes the message part of what the session settles next. */
  void markUnacked() {
    if (pendingAck != null) {
      acknowledgements.markUnacked(consumer, pendingAck);
      pendingAck = null;
    }
    if (outer != null && outer.pendingAck() != null) {
      acknowledgements.markUnacked(outer.consumer(), outer.pendingAck());
      outer = new OuterDelivery(outer.consumer(), null);
    }
    coveredByAck = false;
  }

  /**
   * As {@link CurrentDelivery#markUnacked}, for an adopted message that now will not be handed
   * over.
   */
  void markAdoptedUnacked() {
    if (adopted != null) {
      acknowledgements.markUnacked(null, adopted);
      adopted = null;
    }
  }

  /** Waits until no other thread is working on a message, of one consumer or of any. */
  void awaitFinished(@Nullable ClientConsumer of) {
    finished.await(
        () ->
            owner == null
                || isOnThisThread()
                || (of != null && of != consumer)
                || (isAwaitedByOwner != null && isAwaitedByOwner.getAsBoolean()));
  }

  /**
   * Has the holder wait for another thread. That one then does not wait for the holder, as closing
   * a consumer or stopping the connection otherwise would, for ever.
   */
  public void waitFor(BooleanSupplier isThatThread, Runnable waiting) {
    synchronized (client.lock) {
      isAwaitedByOwner = isThatThread;
      finished.wakeAll();
    }
    try {
      waiting.run();
    } finally {
      synchronized (client.lock) {
        isAwaitedByOwner = null;
      }
    }
  }

  /**
   * Takes over a delivery to another session, for {@link CurrentDelivery#takeAdopted}.
   *
   * @return false if the queue manager has taken it back already
   */
  public boolean adopt(Deliver delivery) {
    synchronized (client.lock) {
      if (!session.isReady() || client.attachedConsumers.find(delivery.consumer()) == null) {
        return false;
      }
      if (adopted != null) {
        session.beginRollback(); // It never ran, and must not be acknowledged with this one.
      }
      acknowledgements.sendAutomatic();
      Mark position = new Mark(delivery.consumer(), delivery.tag());
      client.write(new Notice(session.number, position, Event.ADOPTED));
      adopted = delivery;
      return true;
    }
  }

  boolean hasAdopted() {
    return adopted != null;
  }

  /** Puts the adopted message, if there is one, in hand until {@link CurrentDelivery#finish}. */
  public @Nullable Deliver takeAdopted() {
    session.consumers.arrivals.await(() -> !acknowledgements.isAwaitingConfirm());
    synchronized (client.lock) {
      Deliver delivery = session.consumers.isHalted() ? null : adopted;
      adopted = null;
      if (delivery != null) {
        begin(null, delivery, true);
        coveredByAck = pendingAck != null;
      }
      return delivery;
    }
  }

  void transportLost() {
    requeued |= pendingAck != null;
    coveredByAck = false;
    outer = outer == null ? null : new OuterDelivery(outer.consumer(), null);
    pendingAck = null;
    adopted = null;
  }
}
