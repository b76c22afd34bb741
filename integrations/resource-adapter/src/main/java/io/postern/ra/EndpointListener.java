package io.postern.ra;

import io.postern.jms.session.Unchecked;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageListener;
import jakarta.jms.Session;
import jakarta.jms.XASession;
import jakarta.resource.ResourceException;
import jakarta.resource.spi.endpoint.MessageEndpoint;
import java.lang.reflect.Method;
import java.util.concurrent.CompletableFuture;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Passes one session's messages to an endpoint, on that session's thread. An exception from {@link
 * #onMessage} backs the message out, unless a transaction has settled it.
 *
 * @param end completed to make the activation reconnect
 */
record EndpointListener(
    String bean,
    MessageEndpoint endpoint,
    Session session,
    MessageConsumer consumer,
    CompletableFuture<Exception> end)
    implements MessageListener {
  static final Method ON_MESSAGE = MessageListener.class.getMethods()[0];

  private static final Logger LOG = LoggerFactory.getLogger(EndpointListener.class);

  @Override
  public void onMessage(Message message) {
    try {
      endpoint.beforeDelivery(ON_MESSAGE);
    } catch (NoSuchMethodException | ResourceException | RuntimeException e) {
      throw stopConsuming(e);
    }
    try {
      ((MessageListener) endpoint).onMessage(message);
    } finally {
      complete();
    }
  }

  private void complete() {
    try {
      endpoint.afterDelivery();
    } catch (ResourceException e) {
      LOG.warn("The server could not complete a delivery to the bean {}", bean, e);
    }
    if (session instanceof XASession) {
      try {
        // A server may silently fail to enlist the session. The message is then still unsettled,
        // and returning would acknowledge it although the bean's work was rolled back.
        session.recover();
      } catch (JMSException stillInBranch) {
        throw stopConsuming(stillInBranch);
      }
    }
  }

  /** Closes the consumer, or a server fault would back every message out to the DEADQ. */
  private RuntimeException stopConsuming(Exception cause) {
    Unchecked.run(consumer::close);
    end.complete(cause);
    return new IllegalStateException("The server cannot deliver to the bean " + bean, cause);
  }
}
