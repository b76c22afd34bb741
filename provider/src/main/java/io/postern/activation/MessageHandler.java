package io.postern.activation;

import jakarta.jms.Message;
import jakarta.jms.Session;

/** A listener that is given its session, and may throw. Several threads may call it at once. */
@FunctionalInterface
public interface MessageHandler {
  /** Sends on the session commit together with the message. An exception rolls both back. */
  void onMessage(Message message, Session session) throws Exception;
}
