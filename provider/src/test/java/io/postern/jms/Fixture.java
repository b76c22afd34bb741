package io.postern.jms;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.postern.manager.QueueManager;
import jakarta.jms.CompletionListener;
import jakarta.jms.Connection;
import jakarta.jms.ConnectionFactory;
import jakarta.jms.Destination;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageListener;
import jakarta.jms.Queue;
import jakarta.jms.Session;
import jakarta.jms.Topic;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.extension.AfterAllCallback;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeAllCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.springframework.util.FileSystemUtils;

/**
 * A queue manager for a test class. Each test gets a new queue, a new topic and a {@link Proxy},
 * and has its connections closed.
 */
final class Fixture
    implements BeforeAllCallback, AfterAllCallback, BeforeEachCallback, AfterEachCallback {
  static final int PATIENCE_MS = 60_000;

  private static final AtomicInteger NAMES = new AtomicInteger();

  QueueManager manager;
  Proxy proxy;
  Queue queue;
  Topic topic;

  private final Deque<AutoCloseable> opened = new ConcurrentLinkedDeque<>();
  private Path root;
  private Path data;

  @Override
  public void beforeAll(ExtensionContext context) throws IOException {
    Awaitility.setDefaultTimeout(Duration.ofMillis(PATIENCE_MS));
    Awaitility.setDefaultPollInterval(Duration.ofMillis(10));
    root = Files.createTempDirectory("postern");
    data = newFolder();
    start();
  }

  @Override
  public void beforeEach(ExtensionContext context) throws IOException {
    queue = newQueue();
    topic = new PosternTopic("t/" + NAMES.incrementAndGet());
    proxy = closing(new Proxy());
    proxy.forwardTo(manager.port());
  }

  @Override
  public void afterEach(ExtensionContext context) throws Exception {
    while (!opened.isEmpty()) {
      opened.pop().close();
    }
  }

  @Override
  public void afterAll(ExtensionContext context) throws IOException {
    manager.close();
    FileSystemUtils.deleteRecursively(root);
  }

  Path newFolder() {
    return root.resolve("data" + NAMES.incrementAndGet());
  }

  Queue newQueue() {
    return new PosternQueue("Q" + NAMES.incrementAndGet());
  }

  private void start() throws IOException {
    manager = QueueManager.builder("QM1").data(data).listen(0).start();
  }

  /** Restarts the queue manager. The proxy follows it to its new port. */
  void restart() {
    proxy.down();
    manager.close();
    try {
      start();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    proxy.forwardTo(manager.port());
    proxy.up();
  }

  /** Puts a queue manager with the same name and no history in its place. */
  void recreate() {
    data = newFolder();
    restart();
  }

  <T extends AutoCloseable> T closing(T resource) {
    opened.push(resource);
    return resource;
  }

  PosternXAConnectionFactory factory(String options) {
    return new PosternXAConnectionFactory(manager.url() + "?" + options);
  }

  PosternXAConnectionFactory proxied(String options) {
    return new PosternXAConnectionFactory(proxy.url() + "?" + options);
  }

  /** A started connection. */
  Connection connect(ConnectionFactory factory) throws JMSException {
    Connection connection = closing(factory.createConnection());
    connection.start();
    return connection;
  }

  Connection connect() throws JMSException {
    return connect(factory(""));
  }

  Session session(int mode) throws JMSException {
    return connect().createSession(mode);
  }

  Session proxiedSession(int mode) throws JMSException {
    return connect(proxied("")).createSession(mode);
  }

  JMSContext context(int mode) {
    return closing(factory("").createContext(mode));
  }

  /** Commits text messages, through a connection of their own. */
  void put(Destination to, String... texts) {
    try (JMSContext context = factory("").createContext(Session.SESSION_TRANSACTED)) {
      for (String text : texts) {
        context.createProducer().send(to, text);
      }
      context.commit();
    }
  }

  /** Takes all that is on a queue, through a connection of its own. */
  List<String> drain(Queue from) throws JMSException {
    try (JMSContext context = factory("").createContext(Session.DUPS_OK_ACKNOWLEDGE)) {
      JMSConsumer consumer = context.createConsumer(from);
      List<String> texts = new ArrayList<>();
      for (Message next; (next = consumer.receiveNoWait()) != null; ) {
        texts.add(next.getBody(String.class));
      }
      return texts;
    }
  }

  static Message next(MessageConsumer consumer) throws JMSException {
    Message message = consumer.receive(PATIENCE_MS);
    assertThat(message).as("the next message").isNotNull();
    return message;
  }

  static String text(MessageConsumer consumer) throws JMSException {
    return next(consumer).getBody(String.class);
  }

  static <T> T next(BlockingQueue<T> events) throws InterruptedException {
    T event = events.poll(PATIENCE_MS, TimeUnit.MILLISECONDS);
    assertThat(event).as("the next event").isNotNull();
    return event;
  }

  static String[] numbers(int count) {
    return IntStream.range(0, count).mapToObj(Integer::toString).toArray(String[]::new);
  }

  /** Runs a call on a new thread, and returns once that has ended or is waiting. */
  static <T> Future<T> inBackground(Callable<T> call) {
    FutureTask<T> task = new FutureTask<>(call);
    Thread thread = new Thread(task);
    thread.start();
    await().until(() -> task.isDone() || thread.getState().name().endsWith("WAITING"));
    return task;
  }

  /** A listener that may throw checked exceptions. */
  interface Handler {
    void handle(Message message) throws Exception;
  }

  static MessageListener listener(Handler handler) {
    return message -> {
      try {
        handler.handle(message);
      } catch (Exception e) {
        throw new RuntimeException(e);
      }
    };
  }

  /** A completion listener that adds each message, or each exception, to a queue. */
  static CompletionListener recording(BlockingQueue<Object> outcomes) {
    return new CompletionListener() {
      @Override
      public void onCompletion(Message message) {
        outcomes.add(message);
      }

      @Override
      public void onException(Message message, Exception error) {
        outcomes.add(error);
      }
    };
  }
}
