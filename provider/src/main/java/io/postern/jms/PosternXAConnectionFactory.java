package io.postern.jms;

import io.postern.jms.session.MessagingDomain;
import io.postern.jms.session.Unchecked;
import io.postern.jms.xa.XaConnection;
import io.postern.jms.xa.XaContext;
import jakarta.jms.JMSException;
import jakarta.jms.XAConnection;
import jakarta.jms.XAJMSContext;
import jakarta.jms.XAQueueConnection;
import jakarta.jms.XAQueueConnectionFactory;
import jakarta.jms.XATopicConnection;
import jakarta.jms.XATopicConnectionFactory;
import org.jspecify.annotations.Nullable;

/** A connection factory that also makes connections for a transaction manager to enlist. */
public class PosternXAConnectionFactory extends PosternConnectionFactory
    implements XAQueueConnectionFactory, XATopicConnectionFactory {
  private static final long serialVersionUID = 1;

  /** A factory for {@code tcp://localhost:1414}. */
  public PosternXAConnectionFactory() {}

  /**
   * A factory for a URL.
   *
   * @throws IllegalArgumentException if the URL is malformed or has an unknown option
   */
  public PosternXAConnectionFactory(String url) {
    super(url);
  }

  @Override
  public XAConnection createXAConnection() throws JMSException {
    return createXAConnection(null, null);
  }

  @Override
  public XAConnection createXAConnection(@Nullable String user, @Nullable String password)
      throws JMSException {
    return new XaConnection(connect(user, password), MessagingDomain.BOTH);
  }

  @Override
  public XAQueueConnection createXAQueueConnection() throws JMSException {
    return createXAQueueConnection(null, null);
  }

  @Override
  public XAQueueConnection createXAQueueConnection(@Nullable String user, @Nullable String password)
      throws JMSException {
    return new XaConnection(connect(user, password), MessagingDomain.QUEUES);
  }

  @Override
  public XATopicConnection createXATopicConnection() throws JMSException {
    return createXATopicConnection(null, null);
  }

  @Override
  public XATopicConnection createXATopicConnection(@Nullable String user, @Nullable String password)
      throws JMSException {
    return new XaConnection(connect(user, password), MessagingDomain.TOPICS);
  }

  @Override
  public XAJMSContext createXAContext() {
    return createXAContext(null, null);
  }

  @Override
  public XAJMSContext createXAContext(@Nullable String user, @Nullable String password) {
    return new XaContext(
        Unchecked.get(() -> new XaConnection(connect(user, password), MessagingDomain.BOTH)));
  }
}
