package io.postern.manager.routing;

import io.postern.transport.message.Address;
import io.postern.transport.message.AmqpRemainder;
import io.postern.transport.message.BodyType;
import io.postern.transport.message.Descriptor;
import io.postern.transport.message.Envelope;
import io.postern.transport.message.ImpliedProperties;
import io.postern.transport.message.MessageId;
import io.postern.transport.message.PropertyNames;
import java.nio.ByteBuffer;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The reports that a sender can ask for. Each has three bits of the report options: one asks for
 * it, the next adds the start of the body, and the third the rest.
 */
enum ReportType {
  ARRIVAL(1 << 8, 259),
  DELIVERY(1 << 11, 260),
  EXPIRY(1 << 21, 258),
  /** Its feedback is the reason code. */
  EXCEPTION(1 << 24, 0);

  private static final int PASS_CORRELATION_ID = 64;
  private static final int PASS_MESSAGE_ID = 128;
  private static final int DISCARD = 1 << 27;
  private static final int START_BYTES = 100;
  private static final int ALL_BITS = ARRIVAL.bit | DELIVERY.bit | EXPIRY.bit | EXCEPTION.bit;

  private final int bit;
  private final int feedback;

  ReportType(int bit, int feedback) {
    this.bit = bit;
    this.feedback = feedback;
  }

  static boolean anyAskedBy(Envelope message) {
    return (message.reportOptions() & ALL_BITS) != 0;
  }

  /** A message's properties, less its requests for these reports. */
  static Map<String, @Nullable Object> propertiesWithoutRequests(Envelope message) {
    Map<String, @Nullable Object> properties = message.properties();
    for (String name : PropertyNames.REPORTS) {
      if (properties.get(name) instanceof Number options && (options.intValue() & ALL_BITS) != 0) {
        properties.remove(name);
      }
    }
    return properties;
  }

  /** Whether the sender would rather have the message dropped than dead-lettered. */
  static boolean discards(Envelope message) {
    return (message.reportOptions() & DISCARD) != 0;
  }

  boolean isAskedBy(Envelope message) {
    return (message.reportOptions() & bit) != 0;
  }

  int feedback() {
    return feedback;
  }

  /** Whether this report was asked for with all of the message's properties and body. */
  boolean quotesAllOf(Envelope message) {
    return (message.reportOptions() & bit << 2) != 0;
  }

  Envelope about(Envelope message, boolean whole, int feedbackCode, MessageId newId, long nowMs) {
    int options = message.reportOptions();
    Descriptor original = message.descriptor();
    Address to = Objects.requireNonNull(original.replyTo());

    ByteBuffer body = (options & bit << 1) != 0 ? message.body() : null;
    BodyType type = body == null ? BodyType.NONE : original.bodyType();
    if (body != null && !whole && body.remaining() > START_BYTES) {
      body.limit(body.position() + START_BYTES);
      type = type == BodyType.TEXT ? type : BodyType.BYTES;
    }
    Map<String, @Nullable Object> properties =
        whole ? AmqpRemainder.without(message.properties()) : new LinkedHashMap<>();
    PropertyNames.REPORTS.forEach(properties::remove);
    properties.put(PropertyNames.MESSAGE_TYPE, ImpliedProperties.REPORT);
    properties.put(PropertyNames.FEEDBACK, feedbackCode);
    MessageId id = (options & PASS_MESSAGE_ID) != 0 ? original.id() : newId;
    String correlation =
        (options & PASS_CORRELATION_ID) != 0
            ? original.correlationId()
            : AmqpRemainder.jmsMessageId(message);
    return Envelope.encode(original.answer(id, type, nowMs, to, correlation), properties, body);
  }
}
