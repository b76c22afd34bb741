package io.postern.jms.session;

import io.postern.jms.client.ClientConsumer;
import io.postern.jms.error.Errors;
import io.postern.transport.frame.ManagerFrame.Deliver;
import io.postern.transport.frame.Source;
import jakarta.jms.Destination;
import jakarta.jms.IllegalStateException;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageFormatException;
import jakarta.jms.MessageListener;
import jakarta.jms.Queue;
import jakarta.jms.QueueReceiver;
import jakarta.jms.Topic;
import jakarta.jms.TopicSubscriber;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** A consumer. Its session's thread owns it, but any may close it. */
public final class JmsConsumer implements QueueReceiver, TopicSubscriber {
  final ClientConsumer consumer;

  private final JmsSession session;
  private final Destination destination;
  private final Source source;
  private volatile @Nullable MessageListener listener;
  private volatile boolean closed;

  JmsConsumer(JmsSession session, Destination destination, Source source, ClientConsumer consumer) {
    this.session = session;
    this.destination = destination;
    this.source = source;
    this.consumer = consumer;
  }

  private void checkOpen() throws JMSException {
    session.checkOpen();
    if (closed) {
      throw Errors.closed("consumer");
    }
  }

  @Override
  public @Nullable Message receive() throws JMSException {
    return receive(0);
  }

  @Override
  public @Nullable Message receive(long timeoutMs) throws JMSException {
    return take(timeoutMs, false);
  }

  @Override
  public @Nullable Message receiveNoWait() throws JMSException {
    return receive(-1);
  }

  private @Nullable Message take(long timeoutMs, boolean tentative) throws JMSException {
    checkOpen();
    if (listener != null) {
      throw new IllegalStateException("A consumer that has a MessageListener cannot also receive");
    }
    long timeoutNs =
        timeoutMs == 0 ? Long.MAX_VALUE : TimeUnit.MILLISECONDS.toNanos(Math.max(0, timeoutMs));
    Deliver delivery = Errors.get(() -> consumer.receive(timeoutNs, tentative));
    return delivery == null ? null : session.received(delivery);
  }

  /**
   * Receives a body, as {@code JMSConsumer.receiveBody} does.
   *
   * @param timeoutMs zero for no limit, or negative not to wait
   */
  public <T> @Nullable T receiveBody(Class<T> type, long timeoutMs) throws JMSException {
    Message message = take(timeoutMs, true);
    if (message == null) {
      return null;
    }
    T body = null;
    boolean fits = true;
    try {
      body = message.getBody(type);
    } catch (OutOfMemoryError e) {
      fits = false; // If put back, the message would block the queue for ever.
      throw e;
    } finally {
      if (body == null && fits) {
        session.clientSession.putBack();
      } else {
        session.clientSession.finishDelivery(fits);
      }
    }
    if (body == null) {
      throw new MessageFormatException("The " + message + " has no body. Use receive");
    }
    return body;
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
    if (listener == null) {
      consumer.listen(null);
      return;
    }
    // The session's thread may have been started by any other, with any class loader.
    ClassLoader loader = Thread.currentThread().getContextClassLoader();
    consumer.listen(
        delivery -> {
          Thread.currentThread().setContextClassLoader(loader);
          return session.deliver(listener, delivery);
        });
  }

  @Override
  public void close() {
    consumer.close();
    closed = true;
  }

  @Override
  public @Nullable String getMessageSelector() throws JMSException {
    checkOpen();
    return source.selector().isEmpty() ? null : source.selector();
  }

  @Override
  public @Nullable Queue getQueue() throws JMSException {
    checkOpen();
    return destination instanceof Queue queue ? queue : null;
  }

  @Override
  public @Nullable Topic getTopic() throws JMSException {
    checkOpen();
    return destination instanceof Topic topic ? topic : null;
  }

  @Override
  public boolean getNoLocal() throws JMSException {
    checkOpen();
    return source.noLocal();
  }
}
