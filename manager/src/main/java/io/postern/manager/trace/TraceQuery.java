package io.postern.manager.trace;

import io.postern.transport.message.MessageId;
import java.util.Locale;

/**
 * Which events to find. An event must meet every condition that is not empty.
 *
 * @param queue a name, which may end in the wildcard {@code *}
 * @param messageId as in {@code JMSMessageID}; its case and its prefix {@code ID:} do not matter
 */
public record TraceQuery(String queue, String messageId, String correlationId) {
  /** Throws an IllegalArgumentException if the message id is malformed. */
  public TraceQuery {
    if (!messageId.isEmpty()) {
      String digits = messageId.strip().toUpperCase(Locale.ROOT).replaceFirst("^ID:", "");
      MessageId id = MessageId.parse("ID:" + digits);
      if (id == null) {
        throw new IllegalArgumentException(
            "a message id is ID: and 48 hexadecimal digits, not '%.60s'".formatted(messageId));
      }
      messageId = id.toString();
    }
  }
}
