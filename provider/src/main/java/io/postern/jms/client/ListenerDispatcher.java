package io.postern.jms.client;

import io.postern.jms.client.protocol.ProtocolConsumer;
import io.postern.jms.client.protocol.SessionConsumers;
import io.postern.transport.frame.ManagerFrame.Deliver;
import io.postern.transport.net.WaitStrategy;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The thread that runs one session's listeners. It exists only while the session has listeners and
 * the connection is started, and keeps the JVM alive. The connection's lock guards its state.
 */
final class ListenerDispatcher implements Runnable {
  private final Driver driver;
  private final ClientSession session;
  private final SessionConsumers consumers;
  private final Map<ProtocolConsumer, Predicate<Deliver>> listeners = new HashMap<>();
  private boolean running;

  ListenerDispatcher(Driver driver, ClientSession session) {
    this.driver = driver;
    this.session = session;
    consumers = session.protocol().consumers();
  }

  void listen(ProtocolConsumer consumer, @Nullable Predicate<Deliver> listener) {
    listeners.compute(consumer, (key, old) -> listener);
    consumers.setListening(consumer, listener != null);
    startIfNeeded();
  }

  void startIfNeeded() {
    if (!running && consumers.hasActiveListeners()) {
      running = true;
      Thread thread = new Thread(this, "postern-session-" + session.protocol().id());
      thread.setDaemon(false);
      thread.start();
    }
  }

  @Override
  public void run() {
    while (true) {
      Deliver delivery;
      Predicate<Deliver> listener = null;
      synchronized (driver.lock()) {
        delivery = consumers.pollListeners();
        running = consumers.hasActiveListeners();
        if (delivery != null) {
          listener = listeners.get(consumers.lastPolled());
        } else if (running) {
          session.addMessageWaiter();
        } else {
          return;
        }
      }
      driver.connection().flush(true);
      if (delivery != null) {
        deliver(Objects.requireNonNull(listener), delivery);
      } else {
        driver.lock().park(WaitStrategy.FOREVER);
      }
      Thread.interrupted(); // An interrupt left by a listener would make every park return at once.
    }
  }

  private void deliver(Predicate<Deliver> listener, Deliver delivery) {
    boolean consumed = false;
    try {
      consumed = listener.test(delivery);
    } finally {
      session.finishDelivery(consumed);
    }
  }
}
