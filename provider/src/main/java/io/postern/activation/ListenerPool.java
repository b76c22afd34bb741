package io.postern.activation;

import io.postern.jms.PosternQueue;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageListener;
import jakarta.jms.Queue;
import jakarta.jms.Session;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.Phaser;
import java.util.concurrent.RejectedExecutionException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The listeners on one triggered queue, each with a thread and a session. When all are busy, one
 * more is added, up to the limit; idle listeners retire. This object's lock guards the counts.
 */
final class ListenerPool {
  private static final Logger LOG = LoggerFactory.getLogger(ListenerPool.class);

  private final Trigger trigger;
  private final ListenerFactory factory;
  private final Queue queue;
  private final String selector;
  private final long idleMs;
  private final Executor threads;
  private final Set<MessageConsumer> consumers = ConcurrentHashMap.newKeySet();
  private final Phaser ended = new Phaser(1);
  private volatile boolean stopped;
  private int limit;

  /** The workers that have the queue open, or are about to, and will ask for another message. */
  private int live = 1;

  private int busy;

  ListenerPool(
      Trigger trigger,
      ListenerFactory factory,
      Listeners.Limits limits,
      String selector,
      Executor threads) {
    this.trigger = trigger;
    this.factory = factory;
    this.selector = selector;
    this.threads = threads;
    queue = new PosternQueue(trigger.queue());
    idleMs = limits.idle().toMillis();
    limit = limits.count();
  }

  /** False before the last consumer closes, so that a trigger from that close is not ignored. */
  synchronized boolean isLive() {
    return live > 0;
  }

  /** Works as the first listener, and then waits for the others. */
  void run() throws Exception {
    try {
      new Worker().work(true);
    } finally {
      ended.arriveAndAwaitAdvance();
    }
  }

  void stop() {
    stopped = true;
    for (MessageConsumer consumer : consumers) {
      try {
        consumer.close();
      } catch (JMSException e) {
        LOG.warn("A listener on {} did not stop cleanly: {}", queue, e.getMessage());
      }
    }
  }

  private synchronized void began(boolean mayGrow) {
    if (++busy == live && live < limit && mayGrow && !stopped) {
      live++;
      ended.register();
      try {
        threads.execute(this::runAnother);
      } catch (RejectedExecutionException closing) {
        live--;
        ended.arriveAndDeregister();
      }
    }
  }

  private synchronized void finished() {
    busy--;
  }

  private void runAnother() {
    try {
      new Worker().work(false);
    } catch (Exception e) {
      if (!stopped) {
        LOG.warn("Queue {} goes on with one listener fewer: {}", queue, e.toString());
      }
      synchronized (this) {
        limit = Math.max(1, live);
      }
    } finally {
      ended.arriveAndDeregister();
    }
  }

  /** Runs one listener, on a thread of its own. */
  private final class Worker {
    private @Nullable MessageListener listener;
    private boolean counted = true;

    /**
     * Consumes messages until the idle time passes with none.
     *
     * @param first whether to create the listener before receiving, so that a failing factory backs
     *     out no message. Other workers create a listener at their first message.
     */
    void work(boolean first) throws Exception {
      try (Session session = trigger.connection().createSession(Session.SESSION_TRANSACTED)) {
        try {
          if (first) {
            listener = factory.create(session, trigger);
          }
          consume(session);
        } finally {
          retire(true);
          if (listener instanceof AutoCloseable closeable) {
            closeable.close();
          }
        }
      } finally {
        retire(true);
      }
    }

    private void consume(Session session) throws Exception {
      MessageConsumer consumer = session.createConsumer(queue, selector);
      consumers.add(consumer);
      try {
        while (!stopped) {
          Message message = consumer.receive(idleMs);
          if (message != null) {
            deliver(session, message, true);
          } else if (retire(selector.isEmpty()) || !consumeUnselected(session)) {
            return;
          }
        }
      } catch (JMSException e) {
        if (!stopped) {
          throw e;
        }
      } finally {
        consumers.remove(consumer);
      }
    }

    /** Removes this worker from the live count, and returns whether it is now removed. */
    private boolean retire(boolean evenIfLast) {
      synchronized (ListenerPool.this) {
        if (counted && (evenIfLast || live > 1)) {
          counted = false;
          live--;
        }
        return !counted;
      }
    }

    /** Consumes messages that the selector does not match. Returns whether there were any. */
    private boolean consumeUnselected(Session session) throws Exception {
      boolean found = false;
      for (Message message = oldest(session, ""); message != null; message = oldest(session, "")) {
        found = true;
        deliver(session, message, false);
        // A message matches the selector, so return to the main loop, where the pool may grow.
        Message shared = oldest(session, selector);
        if (shared != null) {
          deliver(session, shared, true);
          break;
        }
      }
      return found;
    }

    /** A new consumer takes one message, and prefetches no other. */
    private @Nullable Message oldest(Session session, String among) throws JMSException {
      try (MessageConsumer consumer = session.createConsumer(queue, among)) {
        return stopped ? null : consumer.receiveNoWait();
      }
    }

    private void deliver(Session session, Message message, boolean mayGrow) throws Exception {
      if (listener == null) {
        listener = factory.create(session, trigger);
      }
      began(mayGrow);
      try {
        listener.onMessage(message);
        commit(session, message);
      } catch (Throwable e) { // Other JVM languages throw checked exceptions undeclared.
        LOG.warn("The listener on {} failed, so its {} is rolled back", queue, message, e);
        session.rollback();
      } finally {
        finished();
      }
    }

    private void commit(Session session, Message message) {
      try {
        session.commit();
      } catch (JMSException e) {
        LOG.warn("The {} on {} may come again: {}", message, queue, e.getMessage());
      }
    }
  }
}
