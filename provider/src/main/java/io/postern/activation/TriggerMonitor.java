package io.postern.activation;

import io.postern.jms.PosternConnectionFactory;
import io.postern.jms.PosternQueue;
import io.postern.jms.session.JmsConnection;
import io.postern.transport.message.TriggerMessage;
import jakarta.jms.Connection;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.Queue;
import jakarta.jms.Session;
import java.util.Collection;
import java.util.Optional;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.Semaphore;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Reads an initiation queue and passes each genuine trigger message to a {@link Starter}. The
 * message stays unacknowledged, in a session of its own, until its program ends. The queue manager
 * learns from that whether a program is running, and when to trigger again.
 *
 * <p>The monitor has one thread, which keeps the JVM alive, and one more for each running program.
 * Any thread may close it.
 */
public final class TriggerMonitor implements AutoCloseable {
  public static final String DEFAULT_QUEUE = "SYSTEM.DEFAULT.INITIATION.QUEUE";

  private static final Logger LOG = LoggerFactory.getLogger(TriggerMonitor.class);
  private static final String USER = "JMSXUserID";

  /** Every monitor also selects forged trigger messages, to log and dead-letter them. */
  private static final String FORGED =
      "%s IS NULL OR %s <> '%s'".formatted(USER, USER, TriggerMessage.MANAGER_USER);

  /** MQFB_TM_ERROR. */
  private static final int BAD_TRIGGER_MESSAGE = 266;

  private static final int RETRY_MS = 1000;
  private static final int CLOSING_GRACE_SECONDS = 10;

  private final PosternConnectionFactory factory;
  private final Queue queue;
  private final String selector;
  private final Starter starter;
  private final Semaphore permits;
  private final ExecutorService threads;
  private final Thread reader = new Thread(this::read, "postern-trigger-monitor");
  private final CountDownLatch closing = new CountDownLatch(1);
  private volatile JmsConnection connection;
  private volatile @Nullable Session keepOpenSession;
  private volatile @Nullable MessageConsumer waiting;
  private volatile @Nullable JMSException failure;

  /** Starts the programs of one kind. */
  @FunctionalInterface
  public interface Starter {
    /**
     * Runs the program of a trigger to its end.
     *
     * @param threads for any more threads that it needs, which closing the monitor waits for
     */
    void run(Trigger trigger, Executor threads) throws Exception;

    /** Asks the running programs to end, because the monitor is closing. */
    default void stop() {}
  }

  private TriggerMonitor(
      PosternConnectionFactory factory, String queue, String selector, int limit, Starter starter)
      throws JMSException {
    this.factory = factory;
    this.queue = new PosternQueue(queue);
    this.selector = selector + " OR " + FORGED;
    this.starter = starter;
    permits = new Semaphore(limit);
    threads =
        new ThreadPoolExecutor(
            0,
            Integer.MAX_VALUE,
            1,
            TimeUnit.SECONDS,
            new SynchronousQueue<>(),
            task -> new Thread(task, "postern-activation"));
    connection = (JmsConnection) factory.createConnection();
  }

  /**
   * Connects and opens an initiation queue.
   *
   * @param selector which trigger messages are this monitor's, so that several can share the queue
   * @param limit the most triggers that it acts on at a time
   */
  public static TriggerMonitor start(
      PosternConnectionFactory factory, String queue, String selector, int limit, Starter starter)
      throws JMSException {
    if (limit < 1) {
      throw new IllegalArgumentException("A limit of " + limit + " starts nothing. Give 1 or more");
    }
    TriggerMonitor monitor = new TriggerMonitor(factory, queue, selector, limit, starter);
    try {
      monitor.keepOpenSession = monitor.openKeepOpenSession();
    } catch (JMSException e) {
      monitor.connection.close();
      throw e;
    }
    monitor.reader.setDaemon(false);
    monitor.reader.start();
    return monitor;
  }

  /** Selects the triggers of these processes. */
  public static String ofProcesses(Collection<String> names) {
    return oneOf(TriggerMessage.PROCESS, names);
  }

  /** Selects the triggers of these APPLTYPEs. */
  public static String ofTypes(Collection<String> types) {
    return oneOf(TriggerMessage.APPLICATION_TYPE, types);
  }

  /** As {@link #ofTypes}, but leaves a process with no APPLICID to whoever registers its name. */
  public static String ofPrograms(Collection<String> types) {
    return ofTypes(types) + " AND " + TriggerMessage.APPLICATION_ID + " <> ''";
  }

  private static String oneOf(String property, Collection<String> values) {
    return values.stream()
        .map(value -> "'" + value.replace("'", "''") + "'")
        .collect(Collectors.joining(", ", property + " IN (", ")"));
  }

  /**
   * Holds the queue open between triggers. Otherwise the queue manager would take each new reader
   * for a new monitor, and cut short its back-off.
   */
  private Session openKeepOpenSession() throws JMSException {
    connection.start();
    Session session = connection.createSession();
    try {
      session.createConsumer(queue, selector);
      return session;
    } catch (JMSException e) {
      session.close();
      throw e;
    }
  }

  private void read() {
    String lastError = "";
    while (!isClosing()) {
      try {
        if (!lastError.isEmpty()) {
          recover();
          lastError = "";
        }
        takeNext();
      } catch (JMSException e) {
        if (isClosing() || stopIfFatal(e)) {
          return;
        }
        String error = String.valueOf(e.getMessage());
        if (!error.equals(lastError)) {
          LOG.warn("Cannot read triggers from {}, and will keep trying: {}", queue, error);
        }
        lastError = error;
        pause();
      }
    }
  }

  /** Stops the monitor if its connection has ended and may not reconnect, as in-VM. */
  private boolean stopIfFatal(JMSException error) {
    if (connection.client().isAlive() || connection.client().settings().reconnectMs() > 0) {
      return false;
    }
    failure = error;
    close();
    return true;
  }

  /** Reopens the initiation queue, on a new connection if the old one gave up reconnecting. */
  private void recover() throws JMSException {
    if (!connection.client().isAlive()) {
      JmsConnection ended = connection;
      connection = (JmsConnection) factory.createConnection();
      ended.close();
      if (isClosing()) {
        connection.close();
      }
    }
    Session old = keepOpenSession;
    keepOpenSession = openKeepOpenSession();
    if (old != null) {
      old.close();
    }
  }

  private void takeNext() throws JMSException {
    JmsConnection current = connection;
    permits.acquireUninterruptibly();
    Session session = null;
    boolean handedOver = false;
    try {
      Session own = current.createSession(Session.SESSION_TRANSACTED);
      session = own;
      MessageConsumer consumer = own.createConsumer(queue, selector);
      waiting = consumer;
      Message message = isClosing() ? null : consumer.receive();
      if (message != null) {
        threads.execute(() -> serve(current, own, message));
        handedOver = true;
      }
    } catch (RejectedExecutionException closed) {
      LOG.debug("A trigger goes back to {}, whose monitor has closed", queue, closed);
    } finally {
      if (!handedOver) {
        permits.release();
        if (session != null) {
          session.close();
        }
      }
    }
  }

  private void serve(JmsConnection current, Session session, Message message) {
    try (session) {
      // The provider reads this property from the descriptor, whatever the sender set.
      if (TriggerMessage.MANAGER_USER.equals(message.getStringProperty(USER))) {
        run(new Trigger(current, message));
      } else {
        String text = "It is not a trigger message from the queue manager, so it started nothing";
        LOG.warn("The {} on {} is forged, and starts nothing", message, queue);
        new Rejects(current, session, queue.getQueueName())
            .deadLetter(message, BAD_TRIGGER_MESSAGE, text, queue.toString());
      }
      session.commit();
    } catch (JMSException e) {
      if (!isClosing()) {
        LOG.warn("The {} on {} may come again: {}", message, queue, e.getMessage());
      }
    } finally {
      permits.release();
    }
  }

  private void run(Trigger trigger) {
    String failed = "Process {} failed for queue {}, which keeps its messages and tries again: {}";
    try {
      starter.run(trigger, threads);
    } catch (StartException | JMSException e) {
      LOG.error(failed, trigger.process(), trigger.queue(), e.getMessage());
    } catch (Exception | LinkageError e) {
      LOG.error(failed, trigger.process(), trigger.queue(), e.toString(), e);
    }
  }

  private boolean isClosing() {
    return closing.getCount() == 0;
  }

  private void pause() {
    try {
      if (closing.await(RETRY_MS, TimeUnit.MILLISECONDS)) {
        LOG.debug("The monitor of {} closed during an outage", queue);
      }
    } catch (InterruptedException e) {
      close();
    }
  }

  /** Waits until it has stopped reading, and returns the failure that stopped it, if one did. */
  public Optional<JMSException> awaitStop() throws InterruptedException {
    reader.join();
    return Optional.ofNullable(failure);
  }

  /** Takes no more triggers, gives running programs ten seconds to end, and disconnects. */
  @Override
  public void close() {
    closing.countDown();
    permits.release();
    try (Connection last = connection) {
      MessageConsumer consumer = waiting;
      if (consumer != null) {
        consumer.close();
      }
      starter.stop();
      threads.shutdown();
      if (!threads.awaitTermination(CLOSING_GRACE_SECONDS, TimeUnit.SECONDS)) {
        LOG.warn("Programs are still running as the {} closes", last);
      }
    } catch (JMSException e) {
      LOG.warn("The monitor of {} did not close cleanly: {}", queue, e.getMessage());
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}
