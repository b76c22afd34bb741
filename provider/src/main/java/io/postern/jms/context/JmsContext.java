package io.postern.jms.context;

import static io.postern.jms.session.Unchecked.get;
import static io.postern.jms.session.Unchecked.run;

import io.postern.jms.error.Errors;
import io.postern.jms.session.JmsConnection;
import io.postern.jms.session.JmsConsumer;
import io.postern.jms.session.JmsSession;
import io.postern.jms.session.MessageSender;
import io.postern.jms.session.Unchecked;
import jakarta.jms.BytesMessage;
import jakarta.jms.ConnectionMetaData;
import jakarta.jms.Destination;
import jakarta.jms.ExceptionListener;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import jakarta.jms.JMSProducer;
import jakarta.jms.MapMessage;
import jakarta.jms.Message;
import jakarta.jms.ObjectMessage;
import jakarta.jms.Queue;
import jakarta.jms.QueueBrowser;
import jakarta.jms.StreamMessage;
import jakarta.jms.TemporaryQueue;
import jakarta.jms.TemporaryTopic;
import jakarta.jms.TextMessage;
import jakarta.jms.Topic;
import java.io.Serializable;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * A session on a connection that contexts share. The session is opened on first use, so that a
 * client id can be set before. One thread uses it at a time, but any may close it.
 */
public class JmsContext implements JMSContext {
  private final JmsConnection connection;
  private final AtomicInteger connectionRefCount;
  private final int mode;
  private volatile @Nullable JmsSession session;
  private volatile boolean closed;
  private boolean autoStart = true;

  /** Producers are often made for one message, so they share a sender's cached destination. */
  private @Nullable MessageSender sender;

  public JmsContext(JmsConnection connection, int mode) {
    this(connection, new AtomicInteger(), mode);
  }

  private JmsContext(JmsConnection connection, AtomicInteger connectionRefCount, int mode) {
    this.connection = connection;
    this.connectionRefCount = connectionRefCount;
    this.mode = mode;
    connectionRefCount.incrementAndGet();
  }

  /** Opens the session, on first use. */
  protected JmsSession openSession() throws JMSException {
    return connection.createSession(mode);
  }

  private JmsConnection connection() throws JMSException {
    if (closed) {
      throw Errors.closed("context");
    }
    return connection;
  }

  protected final JmsSession session() throws JMSException {
    JmsSession open = session;
    return open != null && !closed ? open : firstSession();
  }

  private synchronized JmsSession firstSession() throws JMSException {
    connection();
    JmsSession open = session;
    if (open == null) {
      open = openSession();
      session = open;
    }
    return open;
  }

  private JMSConsumer consumer(Unchecked.Query<JmsConsumer> opener) {
    JmsConsumer consumer = get(opener);
    if (autoStart) {
      start();
    }
    return new ContextConsumer(consumer);
  }

  @Override
  public JMSContext createContext(int sessionMode) {
    run(() -> connection().markUsed());
    run(() -> JmsSession.ackModeOf(sessionMode));
    return new JmsContext(connection, connectionRefCount, sessionMode);
  }

  @Override
  public JMSProducer createProducer() {
    JmsSession open = get(this::session);
    if (sender == null) {
      sender = new MessageSender(open);
    }
    return new ContextProducer(open, sender);
  }

  @Override
  public void close() {
    JmsSession open = session;
    if (open == null) {
      leaveConnection();
      return;
    }
    run(() -> open.checkNotInCallback("close its own context"));
    try {
      run(open::close); // It may report refused sends, and is closed all the same.
    } finally {
      leaveConnection();
    }
  }

  private void leaveConnection() {
    synchronized (this) {
      if (closed) {
        return;
      }
      closed = true;
    }
    if (connectionRefCount.decrementAndGet() == 0) {
      run(connection::close);
    }
  }

  @Override
  public void setAutoStart(boolean autoStart) {
    run(this::connection);
    this.autoStart = autoStart;
  }

  @Override
  public boolean getAutoStart() {
    run(this::connection);
    return autoStart;
  }

  @Override
  public int getSessionMode() {
    run(this::connection);
    return mode;
  }

  @Override
  public boolean getTransacted() {
    return getSessionMode() == SESSION_TRANSACTED;
  }

  @Override
  public @Nullable String getClientID() {
    return Unchecked.getNullable(() -> connection().getClientID());
  }

  @Override
  public void setClientID(String clientId) {
    run(() -> connection().setClientID(clientId));
  }

  @Override
  public ConnectionMetaData getMetaData() {
    return get(() -> connection().getMetaData());
  }

  @Override
  public @Nullable ExceptionListener getExceptionListener() {
    return Unchecked.getNullable(() -> connection().getExceptionListener());
  }

  @Override
  public void setExceptionListener(@Nullable ExceptionListener listener) {
    run(() -> connection().setExceptionListener(listener));
  }

  @Override
  public void start() {
    run(() -> connection().start());
  }

  @Override
  public void stop() {
    run(() -> connection().stop());
  }

  @Override
  public BytesMessage createBytesMessage() {
    return get(() -> session().createBytesMessage());
  }

  @Override
  public MapMessage createMapMessage() {
    return get(() -> session().createMapMessage());
  }

  @Override
  public Message createMessage() {
    return get(() -> session().createMessage());
  }

  @Override
  public ObjectMessage createObjectMessage() {
    return get(() -> session().createObjectMessage());
  }

  @Override
  public ObjectMessage createObjectMessage(@Nullable Serializable object) {
    return get(() -> session().createObjectMessage(object));
  }

  @Override
  public StreamMessage createStreamMessage() {
    return get(() -> session().createStreamMessage());
  }

  @Override
  public TextMessage createTextMessage() {
    return get(() -> session().createTextMessage());
  }

  @Override
  public TextMessage createTextMessage(@Nullable String text) {
    return get(() -> session().createTextMessage(text));
  }

  @Override
  public void commit() {
    run(() -> session().commit());
  }

  @Override
  public void rollback() {
    run(() -> session().rollback());
  }

  @Override
  public void recover() {
    run(() -> session().recover());
  }

  @Override
  public void acknowledge() {
    run(() -> session().acknowledge());
  }

  @Override
  public Queue createQueue(String name) {
    return get(() -> session().createQueue(name));
  }

  @Override
  public Topic createTopic(String name) {
    return get(() -> session().createTopic(name));
  }

  @Override
  public TemporaryQueue createTemporaryQueue() {
    return get(() -> session().createTemporaryQueue());
  }

  @Override
  public TemporaryTopic createTemporaryTopic() {
    return get(() -> session().createTemporaryTopic());
  }

  @Override
  public void unsubscribe(String name) {
    run(() -> session().unsubscribe(name));
  }

  @Override
  public QueueBrowser createBrowser(Queue queue) {
    return get(() -> session().createBrowser(queue));
  }

  @Override
  public QueueBrowser createBrowser(Queue queue, @Nullable String selector) {
    return get(() -> session().createBrowser(queue, selector));
  }

  @Override
  public JMSConsumer createConsumer(Destination destination) {
    return consumer(() -> session().createConsumer(destination));
  }

  @Override
  public JMSConsumer createConsumer(Destination destination, @Nullable String selector) {
    return consumer(() -> session().createConsumer(destination, selector));
  }

  @Override
  public JMSConsumer createConsumer(
      Destination destination, @Nullable String selector, boolean noLocal) {
    return consumer(() -> session().createConsumer(destination, selector, noLocal));
  }

  @Override
  public JMSConsumer createDurableConsumer(Topic topic, String name) {
    return consumer(() -> session().createDurableConsumer(topic, name));
  }

  @Override
  public JMSConsumer createDurableConsumer(
      Topic topic, String name, @Nullable String selector, boolean noLocal) {
    return consumer(() -> session().createDurableConsumer(topic, name, selector, noLocal));
  }

  @Override
  public JMSConsumer createSharedConsumer(Topic topic, String name) {
    return consumer(() -> session().createSharedConsumer(topic, name));
  }

  @Override
  public JMSConsumer createSharedConsumer(Topic topic, String name, @Nullable String selector) {
    return consumer(() -> session().createSharedConsumer(topic, name, selector));
  }

  @Override
  public JMSConsumer createSharedDurableConsumer(Topic topic, String name) {
    return consumer(() -> session().createSharedDurableConsumer(topic, name));
  }

  @Override
  public JMSConsumer createSharedDurableConsumer(
      Topic topic, String name, @Nullable String selector) {
    return consumer(() -> session().createSharedDurableConsumer(topic, name, selector));
  }
}
