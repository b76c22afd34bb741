package io.postern.jms.client;

import io.postern.transport.Refusal;
import io.postern.transport.frame.ManagerFrame.Deliver;
import io.postern.transport.link.Parking;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The thread that runs the listeners of one session, in turn. It exists only while there are some
 * and the connection is started, and keeps the JVM alive meanwhile. The monitor guards its state.
 */
final class Dispatcher implements Runnable {
  private static final Logger LOG = LoggerFactory.getLogger(Dispatcher.class);

  private static final long WARNING_INTERVAL_NS = 60_000_000_000L;

  private final ClientSession session;
  private final Client client;
  private final Intake intake;
  private final List<Inbox> listening = new ArrayList<>();
  private int turn;
  private boolean running;
  private boolean heldBack;
  private boolean retryScheduled;
  private long nextWarningNs = System.nanoTime();

  Dispatcher(ClientSession session, Intake intake) {
    this.session = session;
    this.intake = intake;
    client = session.client;
  }

  void listen(Inbox inbox, @Nullable Predicate<Deliver> listener) {
    if (inbox.listener != null) {
      listening.remove(inbox);
      inbox.asking = false;
      intake.watch(inbox);
    }
    inbox.listener = inbox.closed ? null : listener;
    if (inbox.listener != null) {
      listening.add(inbox);
    }
  }

  void startIfNeeded() {
    if (!running && isNeeded()) {
      running = true;
      Thread thread = new Thread(this, "postern-session-" + session.number);
      thread.setDaemon(false);
      thread.start();
    }
  }

  boolean isHeldBack() {
    return heldBack;
  }

  private boolean isNeeded() {
    return intake.isWanted() && !listening.isEmpty();
  }

  @Override
  public void run() {
    while (true) {
      Deliver delivery = null;
      Predicate<Deliver> listener = null;
      synchronized (client.monitor) {
        if (!isNeeded()) {
          stopAsking();
          running = false;
          return;
        }
        heldBack = session.association.holdsListenersBack();
        if (heldBack) {
          stopAsking();
        }
        for (int left = listening.size(); left > 0 && delivery == null && !heldBack; left--) {
          turn = (turn + 1) % listening.size();
          Inbox inbox = listening.get(turn);
          listener = inbox.listener;
          delivery = ask(inbox);
        }
        if (delivery == null) {
          intake.arrivals.enlist();
          session.outbox.waited();
        }
      }
      client.flush(true);
      if (delivery != null && listener != null) {
        deliver(listener, delivery);
      } else {
        client.monitor.park(Parking.FOREVER);
      }
      Thread.interrupted(); // A flag that a listener left would make every park return at once.
    }
  }

  private @Nullable Deliver ask(Inbox inbox) {
    inbox.asking = true;
    Deliver delivery = inbox.fault == null && intake.isFlowing() ? inbox.poll() : null;
    if (inbox.fault != null) {
      retryLater(inbox, inbox.fault);
    } else if (delivery != null) {
      stopAsking();
      session.hand.take(inbox, delivery, true);
    }
    return delivery;
  }

  private void stopAsking() {
    for (int i = 0; i < listening.size(); i++) {
      Inbox inbox = listening.get(i);
      inbox.asking = false;
      intake.watch(inbox);
    }
  }

  private void deliver(Predicate<Deliver> listener, Deliver delivery) {
    boolean consumed = false;
    try {
      consumed = listener.test(delivery);
    } finally {
      session.hand.finish(consumed);
    }
  }

  /** A listener has no caller to throw to, so it says why it is idle and keeps trying. */
  private void retryLater(Inbox inbox, Refusal fault) {
    if (System.nanoTime() - nextWarningNs >= 0) {
      nextWarningNs = System.nanoTime() + WARNING_INTERVAL_NS;
      LOG.warn(
          "The listener on {} could not get a message, and will keep trying: {}",
          inbox.source.address(),
          fault.forLog());
    }
    if (!retryScheduled) {
      retryScheduled = true;
      client.later(this::retry, Client.RETRY_MS);
    }
  }

  private void retry() {
    retryScheduled = false;
    listening.forEach(inbox -> inbox.fault = null);
    intake.arrivals.raise();
  }
}
