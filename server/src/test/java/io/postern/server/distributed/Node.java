package io.postern.server.distributed;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.postern.jms.PosternConnectionFactory;
import io.postern.jms.PosternQueue;
import io.postern.manager.QueueManager;
import io.postern.manager.internal.ManagerInternals;
import io.postern.manager.status.Status;
import io.postern.server.testing.Ports;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import jakarta.jms.JMSProducer;
import jakarta.jms.Message;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.awaitility.core.ConditionFactory;

/** An embedded queue manager on a loopback port, with a client connected to it. */
final class Node implements AutoCloseable {
  static final int PATIENCE_MS = 20_000;
  static final String DEAD = "SYSTEM.DEAD.LETTER.QUEUE";

  final int port = Ports.reserve();

  private final String name;
  private final long heapBytes;
  private Path data;
  private QueueManager manager;
  private JMSContext context;

  Node(String name, Path folder) throws IOException {
    this(name, folder, Runtime.getRuntime().maxMemory());
  }

  Node(String name, Path folder, long heapBytes) throws IOException {
    this.heapBytes = heapBytes;
    this.name = name;
    data = folder.resolve(name);
    start();
  }

  void start() throws IOException {
    manager =
        QueueManager.builder(name).heapBytes(heapBytes).data(data).listen(port).mqsc("").start();
    context = factory("").createContext();
  }

  /** Stops it, and starts it on another data folder. */
  void restartOn(Path otherData) throws IOException {
    close();
    data = otherData;
    start();
  }

  Status status() {
    return ManagerInternals.of(manager).status();
  }

  Path data() {
    return data;
  }

  PosternConnectionFactory factory(String options) {
    return new PosternConnectionFactory(manager.url() + "?" + options);
  }

  JMSContext context() {
    return context;
  }

  String mqsc(String... commands) {
    return manager.mqsc(String.join("\n", commands));
  }

  /** Defines both ends of the channel THIS.OTHER, on a transmission queue named OTHER. */
  void linkTo(Node other) {
    linkTo(other, other.port);
  }

  void linkTo(Node other, int viaPort) {
    String channel = "DEFINE CHANNEL(%s.%s) REPLACE ".formatted(name, other.name);
    other.mqsc(channel + "CHLTYPE(RCVR)");
    mqsc(
        "DEFINE QLOCAL(%s) USAGE(XMITQ) REPLACE".formatted(other.name),
        channel
            + "CHLTYPE(SDR) XMITQ(%s) CONNAME('127.0.0.1(%d)') SHORTTMR(1)"
                .formatted(other.name, viaPort));
  }

  JMSProducer producer() {
    return context.createProducer();
  }

  void send(String queue, String... texts) {
    for (String text : texts) {
      producer().send(new PosternQueue(queue), text);
    }
  }

  Message take(String queue) {
    try (JMSConsumer consumer = context.createConsumer(new PosternQueue(queue))) {
      return next(consumer);
    }
  }

  static Message next(JMSConsumer consumer) {
    Message message = consumer.receive(PATIENCE_MS);
    assertThat(message).as("the next message").isNotNull();
    return message;
  }

  /** Takes these texts in this order, and finds nothing behind them. */
  void expect(String queue, String... texts) throws JMSException {
    try (JMSConsumer consumer = context.createConsumer(new PosternQueue(queue))) {
      for (String text : texts) {
        assertThat(next(consumer).getBody(String.class)).isEqualTo(text);
      }
      assertThat(consumer.receiveNoWait()).isNull();
    }
  }

  /** Takes the next dead letter, which must be this text with this reason. */
  Message expectDeadLetter(String text, int reason) throws JMSException {
    Message letter = take(DEAD);
    assertThat(letter.getBody(String.class)).isEqualTo(text);
    assertThat(letter.getIntProperty("JMS_Postern_DeadReason")).isEqualTo(reason);
    return letter;
  }

  /** Waits until a DISPLAY command shows all of these. */
  void awaitDisplay(String what, String... parts) {
    patiently().untilAsserted(() -> assertThat(mqsc("DISPLAY " + what)).contains(parts));
  }

  static ConditionFactory patiently() {
    return await().atMost(Duration.ofMillis(PATIENCE_MS)).pollInterval(Duration.ofMillis(10));
  }

  static void assertRefused(
      ThrowingCallable call, Class<? extends Exception> type, int reason, String naming) {
    assertThatThrownBy(call)
        .isExactlyInstanceOf(type)
        .hasFieldOrPropertyWithValue("errorCode", Integer.toString(reason))
        .hasMessageContaining(naming);
  }

  @Override
  public void close() {
    context.close();
    manager.close();
  }
}
