package io.postern.server.migration;

import io.postern.jms.session.JmsConnection;
import jakarta.jms.Connection;
import jakarta.jms.Destination;
import jakarta.jms.JMSException;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.Queue;
import jakarta.jms.Session;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One end of a route: a transacted session that is opened on demand. Its route's thread owns it.
 */
final class JmsBridgeEndpoint {
  private static final Logger LOG = LoggerFactory.getLogger(JmsBridgeEndpoint.class);

  private final String name;
  private final Callable<Connection> connections;
  private final Callable<Destination> destination;
  private AtomicReference<@Nullable JMSException> connectionFailure = new AtomicReference<>();
  private @Nullable Connection connection;
  private @Nullable Session session;
  private @Nullable MessageConsumer consumer;
  private @Nullable MessageProducer producer;
  private boolean postern;

  JmsBridgeEndpoint(
      String name, Callable<Connection> connections, Callable<Destination> destination) {
    this.name = name;
    this.connections = connections;
    this.destination = destination;
  }

  /** Throws what the ExceptionListener reported: some providers' receive hides a failure. */
  Session session() throws Exception {
    JMSException broken = connectionFailure.get();
    if (broken != null) {
      throw broken;
    }
    if (session == null) {
      connection = connections.call();
      postern = connection instanceof JmsConnection;
      connection.setExceptionListener(connectionFailure::set);
      connection.start();
      session = connection.createSession(true, Session.SESSION_TRANSACTED);
    }
    return session;
  }

  /** Whether it was last opened on Postern, whose refusals carry reason codes. */
  boolean isPostern() {
    return postern;
  }

  MessageConsumer consumer() throws Exception {
    Session current = session();
    if (consumer == null) {
      if (!(destination.call() instanceof Queue queue)) {
        throw new IllegalArgumentException(
            "it is a topic, which keeps nothing while the bridge is down. Move from a queue");
      }
      consumer = current.createConsumer(queue);
    }
    return consumer;
  }

  MessageProducer producer() throws Exception {
    Session current = session();
    if (producer == null) {
      producer = current.createProducer(destination.call());
    }
    return producer;
  }

  /** Closes the connection, which rolls back whatever is not committed. */
  void reset() {
    try {
      if (connection != null) {
        connection.close();
      }
    } catch (JMSException | RuntimeException e) {
      LOG.debug("The broken connection for {} did not close in order", name, e);
    }
    connection = null;
    session = null;
    consumer = null;
    producer = null;
    // The old connection's listener may yet be called.
    connectionFailure = new AtomicReference<>();
  }

  @Override
  public String toString() {
    return name;
  }
}
