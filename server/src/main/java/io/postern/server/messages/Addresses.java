package io.postern.server.messages;

import io.postern.jms.destination.DestinationName;
import io.postern.transport.message.Address;
import jakarta.jms.InvalidDestinationRuntimeException;

/** Destinations as an operator types them. */
public final class Addresses {
  private Addresses() {}

  /**
   * Reads a queue's name or URI, or a topic's URI.
   *
   * @throws IllegalArgumentException with the cause, if it is neither
   */
  public static Address parse(String text) {
    if (text.contains("?")) {
      throw new IllegalArgumentException("A destination takes no options here: " + text);
    }
    try {
      return (text.startsWith("topic://")
              ? DestinationName.ofTopic(text)
              : DestinationName.ofQueue(text))
          .address();
    } catch (InvalidDestinationRuntimeException e) {
      throw new IllegalArgumentException(e.getMessage(), e);
    }
  }
}
