package io.postern.jms.session;

import io.postern.jms.client.ClientConsumer;
import io.postern.jms.client.ClientSession;
import io.postern.jms.client.protocol.AckMode;
import io.postern.jms.destination.Destinations;
import io.postern.jms.error.Errors;
import io.postern.jms.message.JmsMessage;
import io.postern.jms.message.Messages;
import io.postern.jms.message.ReceiveContext;
import io.postern.transport.Reason;
import io.postern.transport.frame.ManagerFrame.Deliver;
import io.postern.transport.frame.Source;
import io.postern.transport.message.Address;
import io.postern.transport.message.BodyType;
import jakarta.jms.BytesMessage;
import jakarta.jms.Destination;
import jakarta.jms.IllegalStateException;
import jakarta.jms.InvalidDestinationException;
import jakarta.jms.JMSException;
import jakarta.jms.MapMessage;
import jakarta.jms.Message;
import jakarta.jms.MessageListener;
import jakarta.jms.ObjectMessage;
import jakarta.jms.Queue;
import jakarta.jms.QueueBrowser;
import jakarta.jms.QueueReceiver;
import jakarta.jms.QueueSender;
import jakarta.jms.QueueSession;
import jakarta.jms.StreamMessage;
import jakarta.jms.TemporaryQueue;
import jakarta.jms.TemporaryTopic;
import jakarta.jms.TextMessage;
import jakarta.jms.Topic;
import jakarta.jms.TopicPublisher;
import jakarta.jms.TopicSession;
import jakarta.jms.TopicSubscriber;
import java.io.Serializable;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A session. One thread uses it at a time, but any may close it. */
public class JmsSession implements QueueSession, TopicSession {
  private static final Logger LOG = LoggerFactory.getLogger(JmsSession.class);

  final JmsConnection connection;
  final ClientSession clientSession;

  final Completions completions = new Completions();

  private final int mode;
  private final MessagingDomain domain;
  private final Object closing = new Object();
  private volatile @Nullable MessageListener listener;
  private volatile boolean closed;
  private @Nullable ReceiveContext receiveContext;
  private int receiveEpoch;

  protected JmsSession(
      JmsConnection connection, ClientSession clientSession, int mode, MessagingDomain domain) {
    this.domain = domain;
    this.connection = connection;
    this.clientSession = clientSession;
    this.mode = mode;
  }

  /** Converts a JMS session mode, and throws if it is invalid. */
  public static AckMode ackModeOf(int mode) throws JMSException {
    return switch (mode) {
      case AUTO_ACKNOWLEDGE -> AckMode.AUTO;
      case DUPS_OK_ACKNOWLEDGE -> AckMode.DUPS_OK;
      case CLIENT_ACKNOWLEDGE -> AckMode.CLIENT;
      case SESSION_TRANSACTED -> AckMode.TRANSACTED;
      default -> throw new JMSException(mode + " is not a session mode. Use a constant of Session");
    };
  }

  public final void checkOpen() throws JMSException {
    if (closed) {
      throw Errors.closed("session");
    }
  }

  final void checkNotInListener(String action) throws JMSException {
    if (clientSession.isInListener()) {
      throw new IllegalStateException("A MessageListener cannot " + action);
    }
  }

  /** Throws if this thread is in one of its callbacks, which the action would wait for. */
  public final void checkNotInCallback(String action) throws JMSException {
    checkNotInListener(action);
    completions.checkNotInListener(action);
  }

  /** Waits until every asynchronous send has ended and its listener has returned. */
  protected final void awaitCompletions(String action) throws JMSException {
    completions.checkNotInListener(action);
    if (clientSession.isInListener() && completions.areOutstanding()) {
      clientSession.waitInListener(completions::isOnListenerThread, completions::awaitAll);
    } else {
      completions.awaitAll();
    }
  }

  /** Wraps the session's latest delivery as a JMS message. */
  final JmsMessage received(Deliver delivery) {
    int epoch = clientSession.epoch();
    if (receiveContext == null || receiveEpoch != epoch) {
      receiveContext =
          new ReceiveContext(
              connection.client, connection.allowedClasses, () -> acknowledge(epoch));
      receiveEpoch = epoch;
    }
    return Messages.received(delivery, receiveContext);
  }

  /** Calls a listener, and says whether it returned normally. */
  final boolean deliver(MessageListener to, Deliver delivery) {
    Message message = received(delivery);
    try {
      to.onMessage(message);
      return true;
    } catch (Throwable e) { // Other JVM languages throw checked exceptions undeclared.
      LOG.warn("A MessageListener failed on {}", message, e);
      return false;
    }
  }

  /** Acknowledges all that the session has delivered, if that is left to the application. */
  public final void acknowledge() throws JMSException {
    acknowledge(clientSession.epoch());
  }

  private void acknowledge(int epoch) throws JMSException {
    checkOpen();
    if (mode == CLIENT_ACKNOWLEDGE && !Errors.get(() -> clientSession.acknowledge(epoch))) {
      throw new IllegalStateException(
          "The connection was lost before this acknowledgement, so the messages will come again",
          Integer.toString(Reason.CONNECTION_BROKEN.code()));
    }
  }

  @Override
  public boolean getTransacted() throws JMSException {
    return getAcknowledgeMode() == SESSION_TRANSACTED;
  }

  @Override
  public int getAcknowledgeMode() throws JMSException {
    checkOpen();
    return mode;
  }

  @Override
  public void commit() throws JMSException {
    endTransaction("commit");
    Errors.run(clientSession::commit);
  }

  @Override
  public void rollback() throws JMSException {
    endTransaction("roll back");
    clientSession.rollback();
  }

  private void endTransaction(String action) throws JMSException {
    if (!getTransacted()) {
      throw new IllegalStateException("A session that is not transacted cannot " + action);
    }
    awaitCompletions(action);
  }

  @Override
  public void recover() throws JMSException {
    if (getTransacted()) {
      throw new IllegalStateException("A transacted session cannot recover. Roll it back");
    }
    clientSession.rollback();
  }

  @Override
  public void close() throws JMSException {
    checkNotInCallback("close its own session");
    synchronized (closing) {
      if (closed) {
        return;
      }
      clientSession.halt();
      completions.close();
      closed = true;
      closeClientSession();
      connection.forget(this);
      Errors.run(clientSession::reportRefusal);
    }
  }

  /** The last step of closing, which ends the protocol's session. */
  protected void closeClientSession() {
    clientSession.close();
  }

  @Override
  public @Nullable MessageListener getMessageListener() throws JMSException {
    checkOpen();
    return listener;
  }

  @Override
  public void setMessageListener(@Nullable MessageListener listener) throws JMSException {
    checkOpen();
    this.listener = listener;
  }

  /** Gives the session's listener the message that a connection consumer left for it. */
  @Override
  public void run() {
    Deliver delivery = clientSession.takeAdopted();
    if (delivery != null) {
      MessageListener to = listener;
      clientSession.finishDelivery(to != null && deliver(to, delivery));
    }
  }

  @Override
  public JmsProducer createProducer(@Nullable Destination destination) throws JMSException {
    checkOpen();
    return new JmsProducer(this, destination);
  }

  @Override
  public QueueSender createSender(@Nullable Queue queue) throws JMSException {
    return createProducer(queue);
  }

  @Override
  public TopicPublisher createPublisher(@Nullable Topic topic) throws JMSException {
    return createProducer(topic);
  }

  private JmsConsumer consume(Destination destination, Source source) throws JMSException {
    if (source.mode() == Source.Mode.DURABLE && connection.client.clientId().isEmpty()) {
      throw new IllegalStateException(
          "The durable subscription %s needs a client id. Set one, or share the subscription"
              .formatted(source.subscription()));
    }
    return new JmsConsumer(this, destination, source, open(source));
  }

  final ClientConsumer open(Source source) throws JMSException {
    return Errors.get(() -> clientSession.open(source));
  }

  @Override
  public TemporaryQueue createTemporaryQueue() throws JMSException {
    checkOpenFor(MessagingDomain.QUEUES);
    return (TemporaryQueue) createTemporary(Address.AddressKind.TEMPORARY_QUEUE);
  }

  @Override
  public TemporaryTopic createTemporaryTopic() throws JMSException {
    checkOpenFor(MessagingDomain.TOPICS);
    return (TemporaryTopic) createTemporary(Address.AddressKind.TEMPORARY_TOPIC);
  }

  private Destination createTemporary(Address.AddressKind kind) throws JMSException {
    return Destinations.at(
        Errors.get(() -> connection.client.createTemporary(kind)), connection.client);
  }

  @Override
  public void unsubscribe(String name) throws JMSException {
    checkOpenFor(MessagingDomain.TOPICS);
    String subscription = subscriptionName(name);
    Errors.run(() -> connection.client.unsubscribe(subscription));
  }

  private static Source source(
      Destination destination,
      Source.Mode mode,
      @Nullable String selector,
      String subscription,
      boolean noLocal)
      throws JMSException {
    Address address = Destinations.nameOf(destination).address();
    String filter = selector == null || selector.isBlank() ? "" : selector;
    return new Source(address, mode, filter, subscription, noLocal && address.isTopic());
  }

  private static String subscriptionName(@Nullable String name) throws JMSException {
    if (name == null || name.isEmpty()) {
      throw new InvalidDestinationException("A subscription's name cannot be null or empty");
    }
    return name;
  }

  private JmsConsumer subscribe(
      Topic topic, Source.Mode mode, String name, @Nullable String selector, boolean noLocal)
      throws JMSException {
    checkOpenFor(MessagingDomain.TOPICS);
    return consume(topic, source(topic, mode, selector, subscriptionName(name), noLocal));
  }

  @Override
  public JmsConsumer createConsumer(Destination destination) throws JMSException {
    return createConsumer(destination, null);
  }

  @Override
  public JmsConsumer createConsumer(Destination destination, @Nullable String selector)
      throws JMSException {
    return createConsumer(destination, selector, false);
  }

  @Override
  public JmsConsumer createConsumer(
      Destination destination, @Nullable String selector, boolean noLocal) throws JMSException {
    checkOpen();
    return consume(destination, source(destination, Source.Mode.CONSUME, selector, "", noLocal));
  }

  @Override
  public QueueReceiver createReceiver(Queue queue) throws JMSException {
    return createConsumer(queue);
  }

  @Override
  public QueueReceiver createReceiver(Queue queue, @Nullable String selector) throws JMSException {
    return createConsumer(queue, selector);
  }

  @Override
  public TopicSubscriber createSubscriber(Topic topic) throws JMSException {
    return createConsumer(topic);
  }

  @Override
  public TopicSubscriber createSubscriber(Topic topic, @Nullable String selector, boolean noLocal)
      throws JMSException {
    return createConsumer(topic, selector, noLocal);
  }

  @Override
  public JmsConsumer createSharedConsumer(Topic topic, String name) throws JMSException {
    return createSharedConsumer(topic, name, null);
  }

  @Override
  public JmsConsumer createSharedConsumer(Topic topic, String name, @Nullable String selector)
      throws JMSException {
    return subscribe(topic, Source.Mode.SHARED, name, selector, false);
  }

  @Override
  public TopicSubscriber createDurableSubscriber(Topic topic, String name) throws JMSException {
    return createDurableConsumer(topic, name);
  }

  @Override
  public TopicSubscriber createDurableSubscriber(
      Topic topic, String name, @Nullable String selector, boolean noLocal) throws JMSException {
    return createDurableConsumer(topic, name, selector, noLocal);
  }

  @Override
  public JmsConsumer createDurableConsumer(Topic topic, String name) throws JMSException {
    return createDurableConsumer(topic, name, null, false);
  }

  @Override
  public JmsConsumer createDurableConsumer(
      Topic topic, String name, @Nullable String selector, boolean noLocal) throws JMSException {
    return subscribe(topic, Source.Mode.DURABLE, name, selector, noLocal);
  }

  @Override
  public JmsConsumer createSharedDurableConsumer(Topic topic, String name) throws JMSException {
    return createSharedDurableConsumer(topic, name, null);
  }

  @Override
  public JmsConsumer createSharedDurableConsumer(
      Topic topic, String name, @Nullable String selector) throws JMSException {
    return subscribe(topic, Source.Mode.SHARED_DURABLE, name, selector, false);
  }

  @Override
  public QueueBrowser createBrowser(Queue queue) throws JMSException {
    return createBrowser(queue, null);
  }

  @Override
  public QueueBrowser createBrowser(Queue queue, @Nullable String selector) throws JMSException {
    checkOpenFor(MessagingDomain.QUEUES);
    Source source = source(queue, Source.Mode.BROWSE, selector, "", false);
    open(source).close(); // A bad queue or selector must show now.
    return new JmsBrowser(this, queue, source);
  }

  private void checkOpenFor(MessagingDomain needed) throws JMSException {
    checkOpen();
    domain.require(needed);
  }

  private Message create(BodyType type) throws JMSException {
    checkOpen();
    return Messages.create(type);
  }

  @Override
  public Message createMessage() throws JMSException {
    return create(BodyType.NONE);
  }

  @Override
  public BytesMessage createBytesMessage() throws JMSException {
    return (BytesMessage) create(BodyType.BYTES);
  }

  @Override
  public MapMessage createMapMessage() throws JMSException {
    return (MapMessage) create(BodyType.MAP);
  }

  @Override
  public StreamMessage createStreamMessage() throws JMSException {
    return (StreamMessage) create(BodyType.STREAM);
  }

  @Override
  public ObjectMessage createObjectMessage() throws JMSException {
    return (ObjectMessage) create(BodyType.OBJECT);
  }

  @Override
  public ObjectMessage createObjectMessage(@Nullable Serializable object) throws JMSException {
    ObjectMessage message = createObjectMessage();
    message.setObject(object);
    return message;
  }

  @Override
  public TextMessage createTextMessage() throws JMSException {
    return (TextMessage) create(BodyType.TEXT);
  }

  @Override
  public TextMessage createTextMessage(@Nullable String text) throws JMSException {
    TextMessage message = createTextMessage();
    message.setText(text);
    return message;
  }

  @Override
  public Queue createQueue(String name) throws JMSException {
    checkOpenFor(MessagingDomain.QUEUES);
    return Destinations.queue(name);
  }

  @Override
  public Topic createTopic(String name) throws JMSException {
    checkOpenFor(MessagingDomain.TOPICS);
    return Destinations.topic(name);
  }
}
