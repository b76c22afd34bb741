package io.postern.ra;

import io.postern.jms.session.JmsSession;
import io.postern.jms.session.Unchecked;
import jakarta.jms.Connection;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import jakarta.jms.QueueConnection;
import jakarta.jms.QueueConnectionFactory;
import jakarta.jms.TopicConnection;
import jakarta.jms.TopicConnectionFactory;
import jakarta.resource.Referenceable;
import jakarta.resource.ResourceException;
import jakarta.resource.spi.ConnectionManager;
import java.io.Serializable;
import javax.naming.Reference;
import org.jspecify.annotations.Nullable;

/** The factory that applications look up. It borrows from the server's pool, on any thread. */
public final class PooledConnectionFactory
    implements QueueConnectionFactory, TopicConnectionFactory, Serializable, Referenceable {
  private static final long serialVersionUID = 1;

  private final PosternManagedConnectionFactory factory;
  private final ConnectionManager pool;
  private @Nullable Reference reference;

  PooledConnectionFactory(PosternManagedConnectionFactory factory, ConnectionManager pool) {
    this.factory = factory;
    this.pool = pool;
  }

  ConnectionTarget target() {
    return factory.target();
  }

  @Override
  public Connection createConnection() throws JMSException {
    return createConnection(null, null);
  }

  @Override
  public Connection createConnection(@Nullable String user, @Nullable String password)
      throws JMSException {
    try {
      return (Connection) pool.allocateConnection(factory, new ConnectionRequest(user, password));
    } catch (ResourceException e) {
      // The client's own exception has the reason code, and says whether it is about security.
      for (Throwable cause = e; cause != null; cause = cause.getCause()) {
        if (cause instanceof JMSException original) {
          throw original;
        }
      }
      JMSException failure = new JMSException("The pool gave no connection: " + e);
      failure.initCause(e);
      throw failure;
    }
  }

  @Override
  public QueueConnection createQueueConnection() throws JMSException {
    return createQueueConnection(null, null);
  }

  @Override
  public QueueConnection createQueueConnection(@Nullable String user, @Nullable String password)
      throws JMSException {
    return (QueueConnection) createConnection(user, password);
  }

  @Override
  public TopicConnection createTopicConnection() throws JMSException {
    return createTopicConnection(null, null);
  }

  @Override
  public TopicConnection createTopicConnection(@Nullable String user, @Nullable String password)
      throws JMSException {
    return (TopicConnection) createConnection(user, password);
  }

  @Override
  public JMSContext createContext() {
    return createContext(null, null);
  }

  @Override
  public JMSContext createContext(int sessionMode) {
    return createContext(null, null, sessionMode);
  }

  @Override
  public JMSContext createContext(@Nullable String user, @Nullable String password) {
    return createContext(user, password, JMSContext.AUTO_ACKNOWLEDGE);
  }

  @Override
  public JMSContext createContext(
      @Nullable String user, @Nullable String password, int sessionMode) {
    Unchecked.run(() -> JmsSession.ackModeOf(sessionMode));
    return Unchecked.get(() -> ConnectionLease.of(createConnection(user, password)).context());
  }

  @Override
  public @Nullable Reference getReference() {
    return reference;
  }

  @Override
  public void setReference(Reference reference) {
    this.reference = reference;
  }
}
