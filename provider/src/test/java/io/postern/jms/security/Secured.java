package io.postern.jms.security;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.postern.jms.PosternConnectionFactory;
import io.postern.manager.QueueManager;
import io.postern.manager.security.PasswordHash;
import jakarta.jms.Connection;
import jakarta.jms.Destination;
import jakarta.jms.JMSException;
import jakarta.jms.JMSSecurityException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.Session;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.io.TempDir;

/** Starts queue managers on loopback, and closes what a test has opened. */
abstract class Secured {
  static final int PATIENCE_MS = 60_000;
  static final String PASSWORD = "sesame";

  @TempDir Path folder;
  private final Deque<AutoCloseable> opened = new ArrayDeque<>();

  @AfterEach
  void closeAll() throws Exception {
    while (!opened.isEmpty()) {
      opened.pop().close();
    }
  }

  <T extends AutoCloseable> T closing(T resource) {
    opened.push(resource);
    return resource;
  }

  QueueManager.Builder builder(String name) {
    return QueueManager.builder(name).data(folder.resolve(name)).listen(0);
  }

  static String user(String name, String more) {
    return "DEFINE USER('%s') PWHASH('%s') %s\n"
        .formatted(name, PasswordHash.of(PASSWORD, 1), more);
  }

  Connection connect(String url) throws JMSException {
    Connection connection = closing(new PosternConnectionFactory(url).createConnection());
    connection.start();
    return connection;
  }

  Connection connect(QueueManager manager, String user) throws JMSException {
    return connect(manager.url() + "?user=" + user + "&password=" + PASSWORD);
  }

  Session session(QueueManager manager, String user) throws JMSException {
    return connect(manager, user).createSession();
  }

  static void send(Session session, Destination to, String text) throws JMSException {
    session.createProducer(to).send(session.createTextMessage(text));
  }

  static Message next(MessageConsumer consumer) throws JMSException {
    Message message = consumer.receive(PATIENCE_MS);
    assertThat(message).as("the next message").isNotNull();
    return message;
  }

  static void assertDenied(ThrowingCallable call, String... words) {
    assertThatThrownBy(call)
        .isInstanceOf(JMSSecurityException.class)
        .hasMessageContainingAll(words);
  }
}
