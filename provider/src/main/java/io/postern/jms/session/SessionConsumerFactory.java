package io.postern.jms.session;

import io.postern.jms.destination.Destinations;
import io.postern.transport.frame.Source;
import io.postern.transport.message.Address;
import jakarta.jms.Destination;
import jakarta.jms.InvalidDestinationException;
import jakarta.jms.JMSException;
import jakarta.jms.Queue;
import jakarta.jms.QueueBrowser;
import jakarta.jms.QueueReceiver;
import jakarta.jms.Topic;
import jakarta.jms.TopicSubscriber;
import org.jspecify.annotations.Nullable;

/**
 * The methods of a session that open consumers and browsers. Each comes down to a {@link Source}.
 */
abstract class SessionConsumerFactory extends SessionMessageFactory {
  SessionConsumerFactory(MessagingDomain domain) {
    super(domain);
  }

  abstract JmsConsumer consume(Destination destination, Source source) throws JMSException;

  abstract QueueBrowser browse(Queue queue, Source source) throws JMSException;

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

  static String subscriptionName(@Nullable String name) throws JMSException {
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
    return browse(queue, source(queue, Source.Mode.BROWSE, selector, "", false));
  }
}
