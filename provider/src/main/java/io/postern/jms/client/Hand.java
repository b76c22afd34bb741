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
public final class Hand {
  private final ClientSession session;
  private final Client client;
  private final Acknowledgements acknowledgements;
  private final Signal emptied;

  /** The thread that is working on a message, which close and stop wait for. */
  private volatile @Nullable Thread holder;

  private @Nullable Inbox from;

  /** The message, while its automatic acknowledgement is still to come. */
  private @Nullable Deliver undecided;

  /** Whether a lost link took the message back, so that it will come again. */
  private boolean takenBack;

  /** Whether the queue manager would count the undecided message into any acknowledgement. */
  private boolean exposed;

  /** A listener's own message, while the listener receives another tentatively. */
  private @Nullable Outer outer;

  private @Nullable Deliver adopted;
  private @Nullable BooleanSupplier isAwaitedByHolder;
  private int era;

  private record Outer(@Nullable Inbox from, @Nullable Deliver undecided) {}

  Hand(ClientSession session) {
    this.session = session;
    client = session.client;
    acknowledgements = session.acknowledgements;
    emptied = new Signal(client.monitor);
  }

  /** Whether this thread is inside one of the session's listeners. */
  public boolean isMine() {
    return Thread.currentThread().equals(holder);
  }

  /** Whether any thread is working on a message. */
  boolean isHeld() {
    return holder != null;
  }

  /** Tells the messages handed over last from those that a lost link has since taken back. */
  public int era() {
    return era;
  }

  /**
   * Accounts for a message that the application is getting.
   *
   * @param held whether it is in hand until {@link #finish}, or else consumed at once
   */
  void take(@Nullable Inbox inbox, Deliver delivery, boolean held) {
    era = acknowledgements.era();
    if (isMine()) {
      expose(from);
      outer = held ? new Outer(from, undecided) : outer;
    }
    if (held) {
      holder = Thread.currentThread();
      from = inbox;
    }
    if (!session.settlement.isAutomatic()) {
      acknowledgements.owe(inbox, delivery);
    } else if (held) {
      undecided = delivery;
    } else {
      acknowledgements.consumed(inbox, delivery);
    }
    if (inbox != null) {
      session.intake.watch(inbox);
    }
  }

  /**
   * A frame is about to name all that a consumer has handed over as taken, after which the queue
   * manager cannot acknowledge the earlier messages without the one in hand. So those go first.
   */
  void expose(@Nullable Inbox inbox) {
    if (undecided != null && inbox == from) {
      acknowledgements.sendAutomatic();
      exposed = true;
    }
  }

  /** Whether an acknowledgement would also remove a message that has not been consumed yet. */
  boolean barsAcknowledgement() {
    return exposed || adopted != null;
  }

  /** Ends the work on the message. If acknowledgement is automatic, a failure backs it out. */
  public void finish(boolean consumed) {
    Request rollback = null;
    synchronized (client.monitor) {
      exposed &= outer != null || !consumed;
      if (undecided != null && consumed) {
        acknowledgements.consumed(from, undecided);
      } else if (undecided != null) {
        rollback = session.beginRollback();
      }
      empty();
    }
    client.await(rollback);
  }

  /** Ends a tentative receive as if it had not been, where acknowledgement is automatic. */
  public void putBack() {
    synchronized (client.monitor) {
      if (undecided != null
          && !exposed
          && from != null
          && from.isAttachedAs(undecided.consumer())) {
        from.putBack(undecided);
        undecided = null;
      }
    }
    finish(false);
  }

  private void empty() {
    if (from != null) {
      from.asking = false;
      session.intake.watch(from);
    }
    if (outer != null) {
      from = outer.from();
      undecided = outer.undecided();
      outer = null;
      return;
    }
    exposed = false;
    undecided = null;
    takenBack = false;
    from = null;
    holder = null;
    emptied.raise();
  }

  boolean isTakenBack() {
    return takenBack;
  }

  /** Makes the message part of what the session settles next. */
  void owe() {
    if (undecided != null) {
      acknowledgements.owe(from, undecided);
      undecided = null;
    }
    if (outer != null && outer.undecided() != null) {
      acknowledgements.owe(outer.from(), outer.undecided());
      outer = new Outer(outer.from(), null);
    }
    exposed = false;
  }

  /** As {@link #owe}, for an adopted message that now will not be handed over. */
  void oweAdopted() {
    if (adopted != null) {
      acknowledgements.owe(null, adopted);
      adopted = null;
    }
  }

  /** Waits until no other thread is working on a message, of one consumer or of any. */
  void awaitEmpty(@Nullable Inbox of) {
    emptied.await(
        () ->
            holder == null
                || isMine()
                || (of != null && of != from)
                || (isAwaitedByHolder != null && isAwaitedByHolder.getAsBoolean()));
  }

  /**
   * Has the holder wait for another thread. That one then does not wait for the holder, as closing
   * a consumer or stopping the connection otherwise would, for ever.
   */
  public void waitFor(BooleanSupplier isThatThread, Runnable waiting) {
    synchronized (client.monitor) {
      isAwaitedByHolder = isThatThread;
      emptied.raise();
    }
    try {
      waiting.run();
    } finally {
      synchronized (client.monitor) {
        isAwaitedByHolder = null;
      }
    }
  }

  /**
   * Takes over a delivery to another session, for {@link #takeAdopted}.
   *
   * @return false if the queue manager has taken it back already
   */
  public boolean adopt(Deliver delivery) {
    synchronized (client.monitor) {
      if (!session.isReady() || client.inboxes.find(delivery.consumer()) == null) {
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

  boolean hasAdopted() {
    return adopted != null;
  }

  /** Puts the adopted message, if there is one, in hand until {@link #finish}. */
  public @Nullable Deliver takeAdopted() {
    session.intake.arrivals.await(() -> !acknowledgements.holdBack());
    synchronized (client.monitor) {
      Deliver delivery = session.intake.isHalted() ? null : adopted;
      adopted = null;
      if (delivery != null) {
        take(null, delivery, true);
        exposed = undecided != null;
      }
      return delivery;
    }
  }

  void linkLost() {
    takenBack |= undecided != null;
    exposed = false;
    outer = outer == null ? null : new Outer(outer.from(), null);
    undecided = null;
    adopted = null;
  }
}
