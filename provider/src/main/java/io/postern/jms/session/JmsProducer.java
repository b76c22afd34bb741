package io.postern.jms.session;

import io.postern.jms.destination.Destinations;
import io.postern.jms.error.Errors;
import jakarta.jms.CompletionListener;
import jakarta.jms.Destination;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.Queue;
import jakarta.jms.QueueSender;
import jakarta.jms.Topic;
import jakarta.jms.TopicPublisher;
import org.jspecify.annotations.Nullable;

/** A producer. Its session's thread owns it, but any may close it. */
public final class JmsProducer implements QueueSender, TopicPublisher {
  private final JmsSession session;
  private final MessageSender sender;
  private final @Nullable Destination destination;
  private SendOptions options = SendOptions.DEFAULT;
  private boolean disableMessageId;
  private boolean disableTimestamp;
  private volatile boolean closed;

  JmsProducer(JmsSession session, @Nullable Destination destination) throws JMSException {
    this.session = session;
    this.destination = destination;
    sender = new MessageSender(session);
    if (destination != null) {
      sender.check(Destinations.nameOf(destination));
    }
  }

  private void checkOpen() throws JMSException {
    session.checkOpen();
    if (closed) {
      throw Errors.closed("producer");
    }
  }

  private SendOptions options() throws JMSException {
    checkOpen();
    return options;
  }

  private Destination fixedDestination() throws JMSException {
    checkOpen();
    if (destination == null) {
      throw new UnsupportedOperationException("This producer has no destination. Name one in send");
    }
    return destination;
  }

  private Destination explicitDestination(Destination to) throws JMSException {
    checkOpen();
    if (destination != null) {
      throw new UnsupportedOperationException("This producer sends only to " + destination);
    }
    return to;
  }

  private static CompletionListener required(@Nullable CompletionListener listener) {
    if (listener == null) {
      throw new IllegalArgumentException("The CompletionListener is null");
    }
    return listener;
  }

  @Override
  public void close() throws JMSException {
    session.awaitCompletions("close its own producer");
    closed = true;
  }

  @Override
  public void send(Message message) throws JMSException {
    sender.send(fixedDestination(), message, options, null);
  }

  @Override
  public void send(Message message, int mode, int priority, long timeToLive) throws JMSException {
    sender.send(fixedDestination(), message, options.with(mode, priority, timeToLive), null);
  }

  @Override
  public void send(Destination to, Message message) throws JMSException {
    sender.send(explicitDestination(to), message, options, null);
  }

  @Override
  public void send(Destination to, Message message, int mode, int priority, long timeToLive)
      throws JMSException {
    sender.send(explicitDestination(to), message, options.with(mode, priority, timeToLive), null);
  }

  @Override
  public void send(Message message, CompletionListener listener) throws JMSException {
    sender.send(fixedDestination(), message, options, required(listener));
  }

  @Override
  public void send(
      Message message, int mode, int priority, long timeToLive, CompletionListener listener)
      throws JMSException {
    sender.send(
        fixedDestination(), message, options.with(mode, priority, timeToLive), required(listener));
  }

  @Override
  public void send(Destination to, Message message, CompletionListener listener)
      throws JMSException {
    sender.send(explicitDestination(to), message, options, required(listener));
  }

  @Override
  public void send(
      Destination to,
      Message message,
      int mode,
      int priority,
      long timeToLive,
      CompletionListener listener)
      throws JMSException {
    sender.send(
        explicitDestination(to),
        message,
        options.with(mode, priority, timeToLive),
        required(listener));
  }

  @Override
  public void send(Queue to, Message message) throws JMSException {
    send((Destination) to, message);
  }

  @Override
  public void send(Queue to, Message message, int mode, int priority, long timeToLive)
      throws JMSException {
    send((Destination) to, message, mode, priority, timeToLive);
  }

  @Override
  public void publish(Message message) throws JMSException {
    send(message);
  }

  @Override
  public void publish(Message message, int mode, int priority, long timeToLive)
      throws JMSException {
    send(message, mode, priority, timeToLive);
  }

  @Override
  public void publish(Topic to, Message message) throws JMSException {
    send(to, message);
  }

  @Override
  public void publish(Topic to, Message message, int mode, int priority, long timeToLive)
      throws JMSException {
    send(to, message, mode, priority, timeToLive);
  }

  @Override
  public @Nullable Destination getDestination() throws JMSException {
    checkOpen();
    return destination;
  }

  @Override
  public @Nullable Queue getQueue() throws JMSException {
    return getDestination() instanceof Queue queue ? queue : null;
  }

  @Override
  public @Nullable Topic getTopic() throws JMSException {
    return getDestination() instanceof Topic topic ? topic : null;
  }

  @Override
  public int getDeliveryMode() throws JMSException {
    return options().deliveryMode();
  }

  @Override
  public void setDeliveryMode(int deliveryMode) throws JMSException {
    options = options().withDeliveryMode(deliveryMode);
  }

  @Override
  public int getPriority() throws JMSException {
    return options().priority();
  }

  @Override
  public void setPriority(int priority) throws JMSException {
    options = options().withPriority(priority);
  }

  @Override
  public long getTimeToLive() throws JMSException {
    return options().timeToLive();
  }

  @Override
  public void setTimeToLive(long timeToLive) throws JMSException {
    options = options().withTimeToLive(timeToLive);
  }

  @Override
  public long getDeliveryDelay() throws JMSException {
    return options().deliveryDelay();
  }

  @Override
  public void setDeliveryDelay(long deliveryDelay) throws JMSException {
    options = options().withDeliveryDelay(deliveryDelay);
  }

  @Override
  public boolean getDisableMessageID() throws JMSException {
    checkOpen();
    return disableMessageId;
  }

  @Override
  public void setDisableMessageID(boolean value) throws JMSException {
    checkOpen();
    disableMessageId = value;
  }

  @Override
  public boolean getDisableMessageTimestamp() throws JMSException {
    checkOpen();
    return disableTimestamp;
  }

  @Override
  public void setDisableMessageTimestamp(boolean value) throws JMSException {
    checkOpen();
    disableTimestamp = value;
  }
}
