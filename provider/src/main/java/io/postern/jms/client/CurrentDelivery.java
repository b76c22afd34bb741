package io.postern.jms.client;

import io.postern.transport.frame.AckPosition;
import io.postern.transport.frame.DeliveryEvent;
import io.postern.transport.frame.ManagerFrame.Deliver;
import io.postern.transport.frame.SessionFrame.Notice;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * The message that a session's application is processing, from its delivery to its acknowledgement.
 * The connection's lock guards it.
 */
public final class CurrentDelivery {
  private final ClientSession session;
  private final ClientConnection client;
  private final Acknowledgements acknowledgements;
  private final Signal finished;

  /** The thread that is processing the message. Close and stop wait for it. */
  private volatile @Nullable Thread owner;

  private @Nullable ClientConsumer consumer;

  /** The message, while its automatic acknowledgement is still to come. */
  private @Nullable Deliver pendingAck;

  /** Whether the transport was lost during processing, so that the message will be redelivered. */
  private boolean requeued;

  /** Whether the queue manager would include {@link #pendingAck} in the next acknowledgement. */
  private boolean coveredByAck;

  /** A listener's own message, saved while the listener calls {@code receiveBody}. */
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

  /** Whether any thread is processing a message. */
  boolean isInProgress() {
    return owner != null;
  }

  /** The session's {@link Acknowledgements#epoch} at the latest delivery. */
  public int epoch() {
    return epoch;
  }

  /**
   * Records the delivery of a message to the application.
   *
   * @param inProgress whether processing lasts until {@link #finish}; if not, the message counts as
   *     consumed at once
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
   * Call before releasing or closing a consumer. That frame reports the current message as taken,
   * and any later acknowledgement would include it. So earlier messages are acknowledged first.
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

  /** Ends processing. With automatic acknowledgement, an unconsumed message is backed out. */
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

  /** Ends a tentative receive. With automatic acknowledgement, the message is buffered again. */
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

  /** Includes the current message in the session's next acknowledgement, commit or rollback. */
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

  /** As {@link #markUnacked}, for an adopted message that will not be delivered. */
  void markAdoptedUnacked() {
    if (adopted != null) {
      acknowledgements.markUnacked(null, adopted);
      adopted = null;
    }
  }

  /** Waits until no other thread is processing a message of this consumer, or with null of any. */
  void awaitFinished(@Nullable ClientConsumer of) {
    finished.await(
        () ->
            owner == null
                || isOnThisThread()
                || (of != null && of != consumer)
                || (isAwaitedByOwner != null && isAwaitedByOwner.getAsBoolean()));
  }

  /**
   * Runs a wait in which the owner depends on another thread. Meanwhile that thread may close a
   * consumer or stop the connection without waiting for the owner, which would deadlock.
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
   * Moves another session's delivery to this session, for {@link #takeAdopted}.
   *
   * @return false if the queue manager has requeued the message already
   */
  public boolean adopt(Deliver delivery) {
    synchronized (client.lock) {
      if (!session.isReady() || client.attachedConsumers.find(delivery.consumer()) == null) {
        return false;
      }
      if (adopted != null) {
        session.beginRollback(); // The earlier message was never delivered.
      }
      acknowledgements.sendAutomatic();
      AckPosition position = new AckPosition(delivery.consumer(), delivery.tag());
      client.write(new Notice(session.number, position, DeliveryEvent.ADOPTED));
      adopted = delivery;
      return true;
    }
  }

  boolean hasAdopted() {
    return adopted != null;
  }

  /** Makes the adopted message, if any, the current delivery until {@link #finish}. */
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
