package io.postern.benchmarks.load;

import jakarta.jms.Connection;
import jakarta.jms.ConnectionFactory;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.Session;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Locale;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** One run of a workload: its connections, threads and clock. The driver's main thread owns it. */
public final class Trial {
  private static final int RETRY_MS = 10;

  private final DriverCommand command;
  private final Consumer<Throwable> onFailure;
  private final ConnectionFactory factory;
  private final Deque<Task> endings = new ArrayDeque<>();
  private volatile boolean over;

  interface Task {
    void run() throws Exception;
  }

  interface Source {
    @Nullable Message receive() throws JMSException;
  }

  interface Handler {
    void handle(Message message) throws JMSException;
  }

  Trial(DriverCommand command, Consumer<Throwable> onFailure) throws ReflectiveOperationException {
    this.command = command;
    this.onFailure = onFailure;
    factory =
        Class.forName(command.factory())
            .asSubclass(ConnectionFactory.class)
            .getConstructor(String.class)
            .newInstance(command.url());
    if (factory instanceof AutoCloseable closeable) {
      atEnd(closeable::close);
    }
  }

  static String uniqueName() {
    return "LOAD." + UUID.randomUUID().toString().substring(0, 8).toUpperCase(Locale.ROOT);
  }

  DriverCommand command() {
    return command;
  }

  ConnectionFactory factory() {
    return factory;
  }

  Connection connection() throws JMSException {
    Connection connection = factory.createConnection();
    atEnd(connection::close);
    connection.start();
    return connection;
  }

  /** A session on a connection of its own. */
  Session session(int mode) throws JMSException {
    return session(connection(), mode);
  }

  static Session session(Connection connection, int mode) throws JMSException {
    return connection.createSession(mode == Session.SESSION_TRANSACTED, mode);
  }

  /** Retries, as a server may open its port before it takes clients. The parent JVM times out. */
  Session sessionOnceUp(int mode) throws InterruptedException {
    while (true) {
      try {
        return session(mode);
      } catch (JMSException notYet) {
        System.err.println(notYet);
        Thread.sleep(RETRY_MS);
      }
    }
  }

  Thread start(Task task) {
    Thread thread = new Thread(() -> attempt(task));
    thread.start();
    return thread;
  }

  /** Starts a thread that handles each message, until its consumer is closed. */
  void receive(Source consumer, Handler handler) {
    start(
        () -> {
          for (Message message; (message = consumer.receive()) != null; ) {
            handler.handle(message);
          }
        });
  }

  /** Starts a thread that repeats a task, which must not wait long, until the trial is over. */
  void poll(Task task) {
    Thread thread =
        start(
            () -> {
              while (!over) {
                task.run();
              }
            });
    atEnd(thread::join);
  }

  /** Runs a task on any thread. Once the trial is over, closing may break a waiting receive. */
  void attempt(Task task) {
    try {
      task.run();
    } catch (Exception cause) {
      if (!over) {
        onFailure.accept(cause);
      }
    }
  }

  void fail(Throwable cause) {
    onFailure.accept(cause);
  }

  Measurement leastDisturbed(Callable<Measurement> attempt) throws Exception {
    return new Attempts(command.attempts(), HostTime::now).leastDisturbed(attempt);
  }

  /** Waits out the warm-up, and then gives the rate at which a count grows. */
  Measurement measure(LongSupplier count) throws Exception {
    Thread.sleep(command.warmUpMs());
    return leastDisturbed(() -> rate(count));
  }

  /** The measured time goes on until the count has grown at all. The parent JVM times out. */
  private Measurement rate(LongSupplier count) throws InterruptedException {
    MeasurementWindow window = new MeasurementWindow(command.serverPids());
    long before = count.getAsLong();
    Thread.sleep(command.measuredMs());
    while (command.measuredMs() > 0 && count.getAsLong() == before) {
      Thread.sleep(RETRY_MS);
    }
    return window.close(count.getAsLong() - before);
  }

  /** Adds a task for {@link #finish}, which runs the newest first. */
  void atEnd(Task ending) {
    endings.push(ending);
  }

  void finish() throws Exception {
    over = true;
    for (Task ending : endings) {
      ending.run();
    }
  }
}
