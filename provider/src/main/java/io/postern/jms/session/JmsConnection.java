package io.postern.jms.session;

import io.postern.jms.client.ClientConnection;
import io.postern.jms.client.ClientSession;
import io.postern.jms.client.protocol.AckMode;
import io.postern.jms.client.protocol.ConnectionSettings;
import io.postern.jms.error.Errors;
import io.postern.jms.message.AllowedClasses;
import io.postern.transport.Refusal;
import jakarta.jms.ConnectionConsumer;
import jakarta.jms.ConnectionMetaData;
import jakarta.jms.Destination;
import jakarta.jms.ExceptionListener;
import jakarta.jms.IllegalStateException;
import jakarta.jms.InvalidClientIDException;
import jakarta.jms.JMSException;
import jakarta.jms.Queue;
import jakarta.jms.QueueConnection;
import jakarta.jms.QueueSession;
import jakarta.jms.ServerSessionPool;
import jakarta.jms.Session;
import jakarta.jms.Topic;
import jakarta.jms.TopicConnection;
import jakarta.jms.TopicSession;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** A connection. Any thread may call it. */
public class JmsConnection implements QueueConnection, TopicConnection {
  final ClientConnection client;
  final AllowedClasses allowedClasses;

  private final MessagingDomain domain;
  private final Set<JmsSession> sessions = ConcurrentHashMap.newKeySet();
  private final Object closing = new Object();
  private volatile @Nullable ExceptionListener exceptionListener;
  private volatile boolean used;
  private volatile boolean closed;

  public JmsConnection(ClientConnection client, MessagingDomain domain) {
    this.client = client;
    this.domain = domain;
    allowedClasses = AllowedClasses.of(client.settings().allowedClasses());
    client.onFailure(this::failed);
  }

  private void failed(Refusal why) {
    ExceptionListener listener = exceptionListener;
    if (listener != null) {
      listener.onException(Errors.of(why));
    }
  }

  /** Opens the client for a connection. */
  public static ClientConnection connect(ConnectionSettings settings) throws JMSException {
    return Errors.get(() -> ClientConnection.connect(settings));
  }

  public final ClientConnection client() {
    return client;
  }

  private void checkOpen() throws JMSException {
    if (closed) {
      throw Errors.closed("connection");
    }
  }

  /** Checks that it is open, and ends the time in which a client id may be set. */
  public final void markUsed() throws JMSException {
    checkOpen();
    used = true;
  }

  /** Opens the protocol's side of a session, for {@link #register}. */
  protected final ClientSession openSession(AckMode ackMode) throws JMSException {
    markUsed();
    return Errors.get(() -> client.openSession(ackMode));
  }

  /** Registers a new session, to be closed with the connection. */
  protected final <S extends JmsSession> S register(S session) throws JMSException {
    sessions.add(session);
    checkOpen();
    return session;
  }

  final void forget(JmsSession session) {
    sessions.remove(session);
  }

  private JmsSession newSession(int mode, MessagingDomain of) throws JMSException {
    checkOpen();
    return register(new JmsSession(this, openSession(JmsSession.ackModeOf(mode)), mode, of));
  }

  private static int mode(boolean transacted, int acknowledgeMode) throws JMSException {
    if (!transacted && acknowledgeMode == Session.SESSION_TRANSACTED) {
      throw new JMSException("A session that is not transacted needs an acknowledgement mode");
    }
    return transacted ? Session.SESSION_TRANSACTED : acknowledgeMode;
  }

  @Override
  public JmsSession createSession() throws JMSException {
    return createSession(Session.AUTO_ACKNOWLEDGE);
  }

  @Override
  public JmsSession createSession(int sessionMode) throws JMSException {
    return newSession(sessionMode, MessagingDomain.BOTH);
  }

  @Override
  public Session createSession(boolean transacted, int acknowledgeMode) throws JMSException {
    return createSession(mode(transacted, acknowledgeMode));
  }

  @Override
  public QueueSession createQueueSession(boolean transacted, int acknowledgeMode)
      throws JMSException {
    return newSession(mode(transacted, acknowledgeMode), MessagingDomain.QUEUES);
  }

  @Override
  public TopicSession createTopicSession(boolean transacted, int acknowledgeMode)
      throws JMSException {
    return newSession(mode(transacted, acknowledgeMode), MessagingDomain.TOPICS);
  }

  @Override
  public @Nullable String getClientID() throws JMSException {
    checkOpen();
    return client.clientId().isEmpty() ? null : client.clientId();
  }

  @Override
  public void setClientID(@Nullable String clientId) throws JMSException {
    checkOpen();
    if (!client.clientId().isEmpty()) {
      throw new IllegalStateException("The connection has the client id " + client.clientId());
    } else if (used) {
      throw new IllegalStateException("Set the client id before anything else on a connection");
    } else if (clientId == null || clientId.isEmpty()) {
      throw new InvalidClientIDException("A client id cannot be null or empty");
    }
    Errors.run(() -> client.claimClientId(clientId));
  }

  @Override
  public ConnectionMetaData getMetaData() throws JMSException {
    checkOpen();
    return new JmsConnectionMetaData();
  }

  @Override
  public @Nullable ExceptionListener getExceptionListener() throws JMSException {
    checkOpen();
    return exceptionListener;
  }

  @Override
  public void setExceptionListener(@Nullable ExceptionListener listener) throws JMSException {
    markUsed();
    exceptionListener = listener;
  }

  @Override
  public void start() throws JMSException {
    markUsed();
    Errors.run(client::start);
  }

  @Override
  public void stop() throws JMSException {
    markUsed();
    for (JmsSession session : sessions) {
      session.checkNotInListener("stop its own connection");
    }
    client.stop();
  }

  @Override
  public void close() throws JMSException {
    for (JmsSession session : sessions) {
      session.checkNotInCallback("close its own connection");
    }
    synchronized (closing) {
      if (closed) {
        return;
      }
      client.stopReconnecting();
      client.stop();
      JMSException failure = null;
      for (JmsSession session : sessions) {
        try {
          session.close();
        } catch (JMSException e) {
          failure = e;
        }
      }
      closed = true;
      client.close();
      if (failure != null) {
        throw failure;
      }
    }
  }

  @Override
  public ConnectionConsumer createConnectionConsumer(
      Destination destination, @Nullable String selector, ServerSessionPool pool, int maxMessages)
      throws JMSException {
    return startConnectionConsumer(pool, session -> session.createConsumer(destination, selector));
  }

  @Override
  public ConnectionConsumer createConnectionConsumer(
      Queue queue, @Nullable String selector, ServerSessionPool pool, int maxMessages)
      throws JMSException {
    return createConnectionConsumer((Destination) queue, selector, pool, maxMessages);
  }

  @Override
  public ConnectionConsumer createConnectionConsumer(
      Topic topic, @Nullable String selector, ServerSessionPool pool, int maxMessages)
      throws JMSException {
    return createConnectionConsumer((Destination) topic, selector, pool, maxMessages);
  }

  @Override
  public ConnectionConsumer createSharedConnectionConsumer(
      Topic topic, String name, @Nullable String selector, ServerSessionPool pool, int maxMessages)
      throws JMSException {
    domain.require(MessagingDomain.TOPICS);
    return startConnectionConsumer(
        pool, session -> session.createSharedConsumer(topic, name, selector));
  }

  @Override
  public ConnectionConsumer createDurableConnectionConsumer(
      Topic topic, String name, @Nullable String selector, ServerSessionPool pool, int maxMessages)
      throws JMSException {
    domain.require(MessagingDomain.TOPICS);
    return startConnectionConsumer(
        pool, session -> session.createDurableConsumer(topic, name, selector, false));
  }

  @Override
  public ConnectionConsumer createSharedDurableConnectionConsumer(
      Topic topic, String name, @Nullable String selector, ServerSessionPool pool, int maxMessages)
      throws JMSException {
    domain.require(MessagingDomain.TOPICS);
    return startConnectionConsumer(
        pool, session -> session.createSharedDurableConsumer(topic, name, selector));
  }

  private ConnectionConsumer startConnectionConsumer(
      ServerSessionPool pool, JmsConnectionConsumer.Opener opener) throws JMSException {
    return JmsConnectionConsumer.start(createSession(Session.CLIENT_ACKNOWLEDGE), opener, pool);
  }

  @Override
  public String toString() {
    return "connection to " + client.settings();
  }
}
