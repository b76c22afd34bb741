package io.postern.jms.context;

import io.postern.jms.session.JmsConsumer;
import io.postern.jms.session.Unchecked;
import jakarta.jms.JMSConsumer;
import jakarta.jms.Message;
import jakarta.jms.MessageListener;
import org.jspecify.annotations.Nullable;

/** A consumer of the simplified API. */
final class ContextConsumer implements JMSConsumer {
  private static final long NO_LIMIT = 0;
  private static final long NO_WAIT = -1;

  private final JmsConsumer consumer;

  ContextConsumer(JmsConsumer consumer) {
    this.consumer = consumer;
  }

  @Override
  public @Nullable String getMessageSelector() {
    return Unchecked.getNullable(() -> consumer.getMessageSelector());
  }

  @Override
  public @Nullable MessageListener getMessageListener() {
    return Unchecked.getNullable(() -> consumer.getMessageListener());
  }

  @Override
  public void setMessageListener(@Nullable MessageListener listener) {
    Unchecked.run(() -> consumer.setMessageListener(listener));
  }

  @Override
  public @Nullable Message receive() {
    return receive(NO_LIMIT);
  }

  @Override
  public @Nullable Message receive(long timeoutMs) {
    return Unchecked.getNullable(() -> consumer.receive(timeoutMs));
  }

  @Override
  public @Nullable Message receiveNoWait() {
    return receive(NO_WAIT);
  }

  @Override
  public <T> @Nullable T receiveBody(Class<T> type) {
    return receiveBody(type, NO_LIMIT);
  }

  @Override
  public <T> @Nullable T receiveBody(Class<T> type, long timeoutMs) {
    return Unchecked.getNullable(() -> consumer.receiveBody(type, timeoutMs));
  }

  @Override
  public <T> @Nullable T receiveBodyNoWait(Class<T> type) {
    return receiveBody(type, NO_WAIT);
  }

  @Override
  public void close() {
    consumer.close();
  }
}
