package io.postern.jms.client;

import io.postern.transport.Refusal;
import io.postern.transport.frame.ManagerFrame.Deliver;
import io.postern.transport.net.WaitStrategy;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The thread that runs one session's listeners, round robin. It exists only while the session has
 * listeners and the connection is started, and keeps the JVM alive. The connection's lock guards
 * its state.
 */
final class ListenerDispatcher implements Runnable {
  private static final Logger LOG = LoggerFactory.getLogger(ListenerDispatcher.class);

  private static final long WARNING_INTERVAL_NS = 60_000_000_000L;

  private final ClientSession session;
  private final ClientConnection client;
  private final SessionConsumers consumers;
  private final List<ClientConsumer> listening = new ArrayList<>();
  private int cursor;
  private boolean running;
  private boolean suspended;
  private boolean retryScheduled;
  private long nextWarningNs = System.nanoTime();

  ListenerDispatcher(ClientSession session, SessionConsumers consumers) {
    this.session = session;
    this.consumers = consumers;
    client = session.client;
  }

  void listen(ClientConsumer consumer, @Nullable Predicate<Deliver> listener) {
    if (consumer.listener != null) {
      listening.remove(consumer);
      consumer.waiting = false;
      consumers.scheduleSweep(consumer);
    }
    consumer.listener = consumer.closed ? null : listener;
    if (consumer.listener != null) {
      listening.add(consumer);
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

  boolean isSuspended() {
    return suspended;
  }

  private boolean isNeeded() {
    return consumers.isStarted() && !listening.isEmpty();
  }

  @Override
  public void run() {
    while (true) {
      Deliver delivery = null;
      Predicate<Deliver> listener = null;
      synchronized (client.lock) {
        if (!isNeeded()) {
          stopWaiting();
          running = false;
          return;
        }
        suspended = session.association.suspendsListeners();
        if (suspended) {
          stopWaiting();
        }
        for (int left = listening.size(); left > 0 && delivery == null && !suspended; left--) {
          cursor = (cursor + 1) % listening.size();
          ClientConsumer consumer = listening.get(cursor);
          listener = consumer.listener;
          delivery = poll(consumer);
        }
        if (delivery == null) {
          consumers.arrivals.addWaiter();
          session.sendWindow.sessionWaited();
        }
      }
      client.flush(true);
      if (delivery != null && listener != null) {
        deliver(listener, delivery);
      } else {
        client.lock.park(WaitStrategy.FOREVER);
      }
      Thread.interrupted(); // An interrupt left by a listener would make every park return at once.
    }
  }

  private @Nullable Deliver poll(ClientConsumer consumer) {
    consumer.waiting = true;
    Deliver delivery = consumer.fault == null && consumers.canDeliver() ? consumer.poll() : null;
    if (consumer.fault != null) {
      retryLater(consumer, consumer.fault);
    } else if (delivery != null) {
      stopWaiting();
      session.currentDelivery.begin(consumer, delivery, true);
    }
    return delivery;
  }

  private void stopWaiting() {
    for (int i = 0; i < listening.size(); i++) {
      ClientConsumer consumer = listening.get(i);
      consumer.waiting = false;
      consumers.scheduleSweep(consumer);
    }
  }

  private void deliver(Predicate<Deliver> listener, Deliver delivery) {
    boolean consumed = false;
    try {
      consumed = listener.test(delivery);
    } finally {
      session.currentDelivery.finish(consumed);
    }
  }

  /** A listener has no caller to throw to, so the failure is logged and the get retried. */
  private void retryLater(ClientConsumer consumer, Refusal fault) {
    if (System.nanoTime() - nextWarningNs >= 0) {
      nextWarningNs = System.nanoTime() + WARNING_INTERVAL_NS;
      LOG.warn(
          "The listener on {} could not get a message, and will keep trying: {}",
          consumer.source.address(),
          fault.forLog());
    }
    if (!retryScheduled) {
      retryScheduled = true;
      client.schedule(this::retry, ClientConnection.RETRY_MS);
    }
  }

  private void retry() {
    retryScheduled = false;
    listening.forEach(consumer -> consumer.fault = null);
    consumers.arrivals.wakeAll();
  }
}
