package io.postern.frameworks;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.postern.jms.PosternConnectionFactory;
import io.postern.jms.PosternQueue;
import io.postern.server.testing.ServerProcess;
import jakarta.jms.Connection;
import jakarta.jms.ConnectionFactory;
import jakarta.jms.JMSException;
import jakarta.jms.Session;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.camel.CamelContext;
import org.apache.camel.ProducerTemplate;
import org.apache.camel.builder.RouteBuilder;
import org.apache.camel.component.jms.JmsComponent;
import org.apache.camel.impl.DefaultCamelContext;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.messaginghub.pooled.jms.JmsPoolConnectionFactory;
import org.springframework.jms.connection.CachingConnectionFactory;
import org.springframework.jms.core.JmsTemplate;

/** Frameworks, while their queue manager's process is killed and started again. */
class OutageIT {
  @TempDir Path folder;
  @AutoClose private ServerProcess server;

  @BeforeEach
  void start() {
    server = new ServerProcess("QM1", folder).start();
  }

  @Test
  void camelAsksAndIsAnsweredOverAPool() throws Exception {
    JmsPoolConnectionFactory pool = new JmsPoolConnectionFactory();
    pool.setConnectionFactory(new PosternConnectionFactory(server.url()));
    try (CamelContext camel = new DefaultCamelContext()) {
      camel.addComponent("jms", JmsComponent.jmsComponent(pool));
      RouteBuilder.addRoutes(
          camel,
          routes ->
              routes
                  .from("jms:queue:QUESTIONS?receiveTimeout=100")
                  .process(asked -> asked.getMessage().setBody("re: " + asked.getIn().getBody())));
      camel.start();
      ProducerTemplate template = camel.createProducerTemplate();
      String temporary = "jms:queue:QUESTIONS?requestTimeout=60000&receiveTimeout=100";
      List<String> ways = List.of(temporary, temporary + "&replyTo=ANSWERS");

      ways.forEach(way -> assertThat(template.requestBody(way, "one")).isEqualTo("re: one"));
      server.restart();
      ways.forEach(way -> assertThat(template.requestBody(way, "two")).isEqualTo("re: two"));
    } finally {
      pool.stop();
    }
  }

  @Test
  @Tag("long")
  void aPooledSenderLosesAndRepeatsNothing() throws Exception {
    ConnectionFactory factory = new PosternConnectionFactory(server.url());
    JmsPoolConnectionFactory pool = new JmsPoolConnectionFactory();
    pool.setConnectionFactory(factory);
    List<String> sent = new CopyOnWriteArrayList<>();
    AtomicBoolean enough = new AtomicBoolean();
    CompletableFuture<Void> sender =
        CompletableFuture.runAsync(
            () -> {
              while (!enough.get()) {
                new JmsTemplate(pool).convertAndSend("Q", "m" + sent.size());
                sent.add("m" + sent.size());
              }
            });
    await().atMost(Duration.ofMinutes(1)).until(() -> sent.size() > 50);
    server.restart();
    int atRestart = sent.size();
    await()
        .atMost(Duration.ofMinutes(1))
        .until(() -> sent.size() > atRestart + 50 || sender.isDone());
    enough.set(true);
    sender.get();
    pool.stop();
    assertThat(Texts.on(factory, "Q")).isEqualTo(sent);
  }

  /** A plain listener makes no calls that could fail, so it would be the one to idle unnoticed. */
  @Test
  @Tag("long")
  void aListenerBehindACacheWorksAgainOrIsTold() throws Exception {
    BlockingQueue<Object> mended = new LinkedBlockingQueue<>();
    BlockingQueue<Object> dead = new LinkedBlockingQueue<>();
    CachingConnectionFactory patient = listen("", "MENDED", mended);
    CachingConnectionFactory impatient = listen("?reconnectMs=50", "DEAD", dead);

    server.kill();
    assertThat(dead.poll(1, TimeUnit.MINUTES)).isInstanceOf(JMSException.class);
    server.start();
    new JmsTemplate(impatient).convertAndSend("MENDED", "again");
    assertThat(mended.poll(1, TimeUnit.MINUTES)).isEqualTo("again");
    patient.destroy();
    impatient.destroy();
  }

  private CachingConnectionFactory listen(String options, String queue, BlockingQueue<Object> heard)
      throws JMSException {
    var cache = new CachingConnectionFactory(new PosternConnectionFactory(server.url() + options));
    Connection connection = cache.createConnection();
    connection.setExceptionListener(heard::add);
    connection
        .createSession(false, Session.AUTO_ACKNOWLEDGE)
        .createConsumer(new PosternQueue(queue))
        .setMessageListener(message -> heard.add(Texts.of(message)));
    connection.start();
    return cache;
  }
}
