package io.postern.jms.message;

import io.postern.jms.client.ClientConnection;
import jakarta.jms.JMSException;

/** What a received message needs from the session that received it. */
public record ReceiveContext(
    ClientConnection client, AllowedClasses allowedClasses, Acknowledger acknowledger) {
  /** What {@code Message.acknowledge} does. */
  public interface Acknowledger {
    void acknowledge() throws JMSException;
  }
}
