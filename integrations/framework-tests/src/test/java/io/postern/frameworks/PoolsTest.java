package io.postern.frameworks;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.postern.jms.PosternConnectionFactory;
import io.postern.jms.PosternQueue;
import io.postern.jms.Proxy;
import io.postern.junit.WithQueueManager;
import io.postern.manager.QueueManager;
import jakarta.jms.Connection;
import jakarta.jms.ConnectionFactory;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.Session;
import java.io.IOException;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.messaginghub.pooled.jms.JmsPoolConnectionFactory;
import org.springframework.jms.core.JmsTemplate;
import org.springframework.jms.listener.DefaultMessageListenerContainer;
import org.springframework.jms.listener.SessionAwareMessageListener;

/** Pools and caches, when the socket under them is cut. */
@WithQueueManager
class PoolsTest {
  private final JmsPoolConnectionFactory pool = new JmsPoolConnectionFactory();
  private final BlockingQueue<Object> heard = new LinkedBlockingQueue<>();
  private Proxy proxy;
  private String url;
  private JmsTemplate direct;

  @BeforeEach
  void connect(QueueManager manager, ConnectionFactory factory) throws IOException {
    proxy = new Proxy();
    proxy.forwardTo(manager.port());
    url = "tcp://127.0.0.1:" + proxy.port();
    direct = new JmsTemplate(factory);
  }

  @AfterEach
  void close() throws IOException {
    pool.stop();
    proxy.close();
  }

  /** With the link still down, so that no call can succeed by waiting for a new link. */
  @ParameterizedTest
  @ValueSource(strings = {"", "?reconnectMs=0"})
  void aCutSessionFailsItsAcknowledgementAndStillCloses(String options) throws Exception {
    pool.setConnectionFactory(new PosternConnectionFactory(url + options));
    direct.convertAndSend("Q", "one");
    Connection connection = pool.createConnection();
    connection.start();
    Session session = connection.createSession(Session.CLIENT_ACKNOWLEDGE);
    Message message = session.createConsumer(new PosternQueue("Q")).receive(60_000);

    proxy.down();
    assertThatThrownBy(message::acknowledge).isInstanceOf(JMSException.class);
    session.close();
    connection.close();

    proxy.up();
    JmsTemplate pooled = new JmsTemplate(pool);
    Message again =
        await()
            .atMost(Duration.ofMinutes(1))
            .ignoreExceptions()
            .until(() -> pooled.receive("Q"), Objects::nonNull);
    assertThat(again.getBody(String.class)).isEqualTo("one");
    assertThat(again.getJMSRedelivered()).isTrue();
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "?reconnectMs=0"})
  void aContainerResumesAndGetsTheMessageAgain(String options) throws Exception {
    pool.setConnectionFactory(new PosternConnectionFactory(url + options));
    var container = new DefaultMessageListenerContainer();
    container.setConnectionFactory(pool);
    container.setDestinationName("Q");
    container.setSessionAcknowledgeMode(Session.CLIENT_ACKNOWLEDGE);
    container.setCacheLevel(DefaultMessageListenerContainer.CACHE_NONE);
    container.setRecoveryInterval(50);
    container.setReceiveTimeout(100);
    container.setMessageListener(
        (SessionAwareMessageListener<Message>)
            (message, session) -> {
              if (!message.getJMSRedelivered()) {
                proxy.down();
              }
              heard.add(message.getJMSRedelivered());
            });
    direct.convertAndSend("Q", "one");
    container.afterPropertiesSet();
    container.start();
    try {
      assertThat(next()).isEqualTo(false);
      proxy.up();
      assertThat(next()).isEqualTo(true);
    } finally {
      container.shutdown();
    }
  }

  @Test
  void aPoolHearsNothingOfAMendedLink() throws Exception {
    pool.setConnectionFactory(new PosternConnectionFactory(url));
    Connection connection = listen(pool);
    proxy.down();
    direct.convertAndSend("Q", "during");
    proxy.up();
    assertThat(next()).isEqualTo("during");
    direct.convertAndSend("Q", "after");
    assertThat(next()).isEqualTo("after");
    assertThat(heard).isEmpty();
    connection.close();
  }

  @Test
  void aPoolHearsOfADeadConnectionAndReplacesIt() throws Exception {
    pool.setConnectionFactory(new PosternConnectionFactory(url + "?reconnectMs=50"));
    Connection dead = listen(pool);
    proxy.down();
    assertThat(next()).isInstanceOf(JMSException.class);
    dead.close();
    proxy.up();
    Connection fresh = listen(pool);
    direct.convertAndSend("Q", "after");
    assertThat(next()).isEqualTo("after");
    fresh.close();
  }

  private Connection listen(ConnectionFactory factory) throws JMSException {
    Connection connection = factory.createConnection();
    connection.setExceptionListener(heard::add);
    connection
        .createSession()
        .createConsumer(new PosternQueue("Q"))
        .setMessageListener(message -> heard.add(Texts.of(message)));
    connection.start();
    return connection;
  }

  private Object next() throws InterruptedException {
    return heard.poll(1, TimeUnit.MINUTES);
  }
}
