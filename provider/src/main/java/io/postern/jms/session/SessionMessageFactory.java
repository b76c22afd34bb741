package io.postern.jms.session;

import io.postern.jms.destination.Destinations;
import io.postern.jms.message.Messages;
import io.postern.transport.message.BodyType;
import jakarta.jms.BytesMessage;
import jakarta.jms.JMSException;
import jakarta.jms.MapMessage;
import jakarta.jms.Message;
import jakarta.jms.ObjectMessage;
import jakarta.jms.Queue;
import jakarta.jms.QueueSession;
import jakarta.jms.StreamMessage;
import jakarta.jms.TextMessage;
import jakarta.jms.Topic;
import jakarta.jms.TopicSession;
import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/** The methods of a session that make messages and name destinations, and need no queue manager. */
abstract class SessionMessageFactory implements QueueSession, TopicSession {
  private final MessagingDomain domain;

  SessionMessageFactory(MessagingDomain domain) {
    this.domain = domain;
  }

  /** Throws if the session is closed. */
  public abstract void checkOpen() throws JMSException;

  final void checkOpenFor(MessagingDomain needed) throws JMSException {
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
