package io.postern.amqp;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.postern.manager.QueueManager;
import io.postern.manager.internal.ManagerInternals;
import io.postern.transport.memory.MemoryBudget;
import io.postern.transport.memory.MemoryUse;
import jakarta.jms.Connection;
import jakarta.jms.Destination;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.Session;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.qpid.jms.JmsConnectionFactory;
import org.awaitility.core.ThrowingRunnable;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;

/** One queue manager for a class of tests, each of which has queues of its own. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class Served {
  static final int PATIENCE_MS = 60_000;
  private static final AtomicInteger NAMES = new AtomicInteger();

  QueueManager manager;
  private final List<AutoCloseable> opened = new ArrayList<>();

  QueueManager.Builder configure(QueueManager.Builder builder, Path folder) throws Exception {
    return builder;
  }

  @BeforeAll
  void start(@TempDir Path folder) throws Exception {
    QueueManager.Builder builder =
        QueueManager.builder("AMQP" + NAMES.incrementAndGet()).data(folder.resolve("data"));
    manager = configure(builder.listen(0).mqsc("DISPLAY QMGR"), folder).start();
  }

  @AfterEach
  void closeClients() throws Exception {
    for (AutoCloseable client : opened) {
      client.close();
    }
    opened.clear();
  }

  @AfterAll
  void stop() {
    manager.close();
  }

  <T extends AutoCloseable> T closing(T client) {
    opened.add(client);
    return client;
  }

  /** Defines a new queue, and returns its name. */
  String define(String attributes) {
    String name = "Q" + NAMES.incrementAndGet();
    manager.mqsc("DEFINE QLOCAL(%s) RDLVDLY(0) %s".formatted(name, attributes));
    return name;
  }

  int depth(String queue) {
    Matcher shown =
        Pattern.compile("CURDEPTH\\((\\d+)\\)")
            .matcher(manager.mqsc("DISPLAY QLOCAL('%s') CURDEPTH".formatted(queue)));
    assertThat(shown.find()).isTrue();
    return Integer.parseInt(shown.group(1));
  }

  static void eventually(ThrowingRunnable assertion) {
    await()
        .atMost(Duration.ofMillis(PATIENCE_MS))
        .pollDelay(Duration.ZERO)
        .pollInterval(Duration.ofMillis(5))
        .untilAsserted(assertion);
  }

  MemoryBudget budget() {
    return ManagerInternals.of(manager)
        .loop()
        .ask((core, answer) -> answer.accept(core.log().budget()));
  }

  /** Closes the test's clients, and waits until all that they were charged for is free. */
  void assertNoMemoryIsLeftCharged() throws Exception {
    closeClients();
    MemoryBudget budget = budget();
    for (String use :
        List.of(
            "HANDLES",
            "INBOUND",
            "PAUSED_INPUT",
            "OUTBOUND",
            "LONG_MESSAGES",
            "HELD",
            "TRANSACTIONS")) {
      eventually(() -> assertThat(budget.usedBytes(MemoryUse.valueOf(use))).as(use).isZero());
    }
  }

  String url() {
    return "amqp://127.0.0.1:" + manager.port();
  }

  /** Connects Qpid JMS, with options that may be empty. */
  Connection connect(String options) throws JMSException {
    String url = url() + (options.isEmpty() ? "" : "?" + options);
    Connection connection = closing(new JmsConnectionFactory(url).createConnection());
    connection.start();
    return connection;
  }

  Session session(int mode) throws JMSException {
    return connect("").createSession(mode);
  }

  static void send(Session session, Destination to, String... texts) throws JMSException {
    try (MessageProducer producer = session.createProducer(to)) {
      for (String text : texts) {
        producer.send(session.createTextMessage(text));
      }
    }
  }

  static Message next(MessageConsumer consumer) throws JMSException {
    Message message = consumer.receive(PATIENCE_MS);
    assertThat(message).isNotNull();
    return message;
  }

  static String text(MessageConsumer consumer) throws JMSException {
    return next(consumer).getBody(String.class);
  }
}
