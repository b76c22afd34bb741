package io.postern.manager.queue;

import io.postern.manager.selector.Selector;
import io.postern.manager.selector.SelectorException;
import io.postern.transport.Reason;
import io.postern.transport.message.Envelope;
import io.postern.transport.message.ImpliedProperties;
import io.postern.transport.message.MessageId;
import org.jspecify.annotations.Nullable;

/** A selector, applied to messages. */
public final class Filter {
  /** Lets every message through. */
  public static final Filter ALL = new Filter(null);

  private final @Nullable Selector selector;
  private final Id id;
  private final int idHash;

  /** The ids that a queue can index. */
  enum Id {
    MESSAGE,
    CORRELATION
  }

  private Filter(@Nullable Selector selector) {
    this.selector = selector;
    String correlationId = selector == null ? null : selector.requiredValueOf("JMSCorrelationID");
    String messageId = selector == null ? null : selector.requiredValueOf("JMSMessageID");
    MessageId parsed = messageId == null ? null : MessageId.parse(messageId);
    id = parsed != null ? Id.MESSAGE : Id.CORRELATION;
    if (parsed != null) {
      idHash = parsed.hashCode();
    } else {
      idHash = correlationId == null ? 0 : Envelope.hashOf(correlationId);
    }
  }

  /** Reads a selector, or refuses it. A blank one selects everything. */
  public static Filter parse(String selector) {
    try {
      return selector.isBlank() ? ALL : new Filter(Selector.parse(selector));
    } catch (SelectorException e) {
      throw Reason.SELECTOR_SYNTAX_ERROR.because(String.valueOf(e.getMessage()));
    }
  }

  public boolean accepts(Envelope message) {
    return selector == null || selector.matches(name -> field(message, name));
  }

  Id id() {
    return id;
  }

  /** The hash of the one id that it selects, or zero if an index is of no use to it. */
  int idHash() {
    return idHash;
  }

  /** Section 3.8.1.1 of the specification names the header fields that a selector can see. */
  private static @Nullable Object field(Envelope message, String name) {
    if (!name.startsWith("JMS")) {
      return message.property(name);
    }
    return switch (name) {
      case "JMSDeliveryMode" -> message.persistent() ? "PERSISTENT" : "NON_PERSISTENT";
      case "JMSPriority" -> message.priority();
      case "JMSMessageID" -> message.id().toString();
      case "JMSTimestamp" -> message.descriptor().timestamp();
      case "JMSExpiration" -> message.expiration();
      case "JMSCorrelationID" -> message.descriptor().correlationId();
      case "JMSType" -> message.descriptor().type();
      // The sender cannot choose these by setting a property of the same name.
      case "JMSXUserID", "JMSXAppID" -> ImpliedProperties.of(message.descriptor(), name);
      default -> {
        Object property = message.property(name);
        yield property != null ? property : ImpliedProperties.of(message.descriptor(), name);
      }
    };
  }
}
