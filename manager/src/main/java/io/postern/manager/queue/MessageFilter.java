package io.postern.manager.queue;

import io.postern.manager.selector.Selector;
import io.postern.manager.selector.SelectorException;
import io.postern.transport.Reason;
import io.postern.transport.message.AmqpRemainder;
import io.postern.transport.message.Envelope;
import io.postern.transport.message.HexIds;
import io.postern.transport.message.ImpliedProperties;
import io.postern.transport.message.MessageId;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A selector, applied to messages. Two filters are equal if they were made from the same text. */
public final class MessageFilter {
  /** Lets every message through. */
  public static final MessageFilter ALL = new MessageFilter(null, 0);

  /** The heap of a short selector, with its entry in a {@link FilterIndex}. */
  private static final int FIXED_BYTES = 1000;

  /** The densest text, such as {@code a+a+a}, parses to this much heap for each character. */
  private static final int BYTES_PER_CHARACTER = 48;

  private static final int CHARACTERS_PER_STEP = 128;

  /** The descriptor's id, which differs from the JMSMessageID of a message that came by AMQP. */
  private static final String DESCRIPTOR_ID = "JMS descriptor id";

  private final @Nullable Selector selector;
  private final String text;
  private final int minPriority;
  private final List<String> requiredFields;
  private final List<Object> requiredValues;
  private final IndexedId id;
  private final int idHash;

  /** The ids that a queue can index. */
  enum IndexedId {
    MESSAGE,
    CORRELATION
  }

  private MessageFilter(@Nullable Selector selector, int minPriority) {
    this.selector = selector;
    this.minPriority = minPriority;
    text = selector == null ? "" : selector.toString();
    Map<String, Object> required = selector == null ? Map.of() : selector.requiredValues();
    requiredValues = List.copyOf(required.values());
    MessageId messageId =
        required.get("JMSMessageID") instanceof String value ? MessageId.parse(value) : null;
    id = messageId != null ? IndexedId.MESSAGE : IndexedId.CORRELATION;
    requiredFields = required.keySet().stream().map(this::fieldFor).toList();
    if (messageId != null) {
      idHash = messageId.hashCode();
    } else {
      idHash =
          required.get("JMSCorrelationID") instanceof String value ? Envelope.hashOf(value) : 0;
    }
  }

  /** Reads a selector, or refuses it. A blank one selects everything. */
  public static MessageFilter parse(String selector) {
    try {
      return selector.isBlank() ? ALL : new MessageFilter(Selector.parse(selector), 0);
    } catch (SelectorException e) {
      throw Reason.SELECTOR_SYNTAX_ERROR.because(String.valueOf(e.getMessage()));
    }
  }

  /** Reads the selector of an object that exists, which an earlier release may have accepted. */
  public static MessageFilter parseStored(String selector) {
    return selector.isBlank() ? ALL : new MessageFilter(Selector.parseStored(selector), 0);
  }

  /** The most heap that a selector takes once it is parsed. Its holder charges that first. */
  public static long heapBytesOf(String selector) {
    return selector.isBlank() ? 0 : FIXED_BYTES + (long) BYTES_PER_CHARACTER * selector.length();
  }

  /** A filter that also leaves out the messages below a priority. */
  public MessageFilter fromPriority(int priority) {
    return new MessageFilter(selector, priority);
  }

  public boolean accepts(Envelope message) {
    return (minPriority == 0 || message.priority() >= minPriority)
        && (selector == null || selector.matches(name -> field(message, fieldFor(name))));
  }

  /** A selector that requires an id of the descriptor's form finds any message by that id. */
  private String fieldFor(String name) {
    return id == IndexedId.MESSAGE && name.equals("JMSMessageID") ? DESCRIPTOR_ID : name;
  }

  String text() {
    return text;
  }

  /** The cost of testing one message, in dispatch steps. */
  int steps() {
    return 1 + text.length() / CHARACTERS_PER_STEP;
  }

  /** The fields that must each have one value, in alphabetical order. */
  List<String> requiredFields() {
    return requiredFields;
  }

  /** The required values, as {@link Selector#keyOf} gives them. */
  List<Object> requiredValues() {
    return requiredValues;
  }

  /** The keys of the values that a message has in some fields. */
  static List<@Nullable Object> valuesOf(Envelope message, List<String> fields) {
    if (fields.isEmpty()) {
      return List.of();
    }
    List<@Nullable Object> values = new ArrayList<>(fields.size());
    for (String name : fields) {
      Object value = field(message, name);
      values.add(
          name.equals(Selector.CORRELATION_ID) && value instanceof String id
              ? HexIds.canonical(id)
              : Selector.keyOf(value));
    }
    return values;
  }

  IndexedId id() {
    return id;
  }

  /** The hash of the one id that it selects, or zero if an index is of no use to it. */
  int idHash() {
    return idHash;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof MessageFilter filter
        && text.equals(filter.text)
        && minPriority == filter.minPriority;
  }

  @Override
  public int hashCode() {
    return text.hashCode();
  }

  /** Section 3.8.1.1 of the specification names the header fields that a selector can see. */
  private static @Nullable Object field(Envelope message, String name) {
    if (!name.startsWith("JMS")) {
      return message.property(name);
    }
    return switch (name) {
      case "JMSDeliveryMode" -> message.persistent() ? "PERSISTENT" : "NON_PERSISTENT";
      case "JMSPriority" -> message.priority();
      case "JMSMessageID" -> AmqpRemainder.jmsMessageId(message);
      case DESCRIPTOR_ID -> message.id().toString();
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
