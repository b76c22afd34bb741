package io.postern.activation;

import jakarta.jms.MessageListener;
import jakarta.jms.Session;

/** Makes the listener of one session. Several threads may call it at once. */
@FunctionalInterface
public interface ListenerFactory {
  /**
   * Makes a listener, which is closed after its last message if it is {@link AutoCloseable}.
   *
   * @param session transacted: it commits when the listener returns, and rolls back if that throws
   */
  MessageListener create(Session session, Trigger trigger) throws Exception;
}
