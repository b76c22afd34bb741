package io.postern.amqp.message;

import static io.postern.amqp.message.FormatCode.BINARY;
import static io.postern.amqp.message.FormatCode.STRING;
import static io.postern.amqp.message.FormatCode.SYMBOL;
import static io.postern.amqp.message.FormatCode.TIMESTAMP;
import static io.postern.amqp.message.FormatCode.UINT;

import io.netty.buffer.ByteBuf;
import io.postern.transport.message.Address;
import io.postern.transport.message.BodyType;
import io.postern.transport.message.Descriptor;
import io.postern.transport.message.PropertyNames;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The properties section (AMQP 1.0, section 3.2.4), most of which JMS has as header fields. */
final class Properties {
  private static final String CONTENT_TYPE_NAME = "JMS_AMQP_ContentType";
  private static final String CONTENT_ENCODING_NAME = "JMS_AMQP_ContentEncoding";
  private static final String REPLY_TO_GROUP_NAME = "JMS_AMQP_ReplyToGroupID";

  /** The JMS properties that stand for fields of this section. */
  static final Set<String> JMS_NAMES =
      Set.of(
          CONTENT_TYPE_NAME,
          CONTENT_ENCODING_NAME,
          REPLY_TO_GROUP_NAME,
          PropertyNames.GROUP_ID,
          PropertyNames.GROUP_SEQUENCE);

  private static final List<String> FIELD_NAMES =
      List.of(
          "message-id",
          "user-id",
          "to",
          "subject",
          "reply-to",
          "correlation-id",
          "content-type",
          "content-encoding",
          "absolute-expiry-time",
          "creation-time",
          "group-id",
          "group-sequence",
          "reply-to-group-id");

  private static final int MESSAGE_ID = 0;
  private static final int USER_ID = 1;
  private static final int TO = 2;
  private static final int SUBJECT = 3;
  private static final int REPLY_TO = 4;
  private static final int CORRELATION_ID = 5;
  private static final int CONTENT_TYPE = 6;
  private static final int CONTENT_ENCODING = 7;
  private static final int EXPIRY_TIME = 8;
  private static final int CREATION_TIME = 9;
  private static final int GROUP_ID = 10;
  private static final int GROUP_SEQUENCE = 11;
  private static final int REPLY_TO_GROUP_ID = 12;

  private final Value[] fields;

  /** Refuses a list that has a field of the wrong type. */
  Properties(Value list) {
    fields = list.fields(FIELD_NAMES.size());
    for (int i = 0; i < fields.length; i++) {
      if (!fields[i].isNull() && !fits(i, fields[i])) {
        throw Validator.malformed("its %s has the wrong type".formatted(FIELD_NAMES.get(i)));
      }
    }
  }

  private static boolean fits(int field, Value value) {
    int type = value.type();
    return switch (field) {
      case MESSAGE_ID, CORRELATION_ID ->
          type == STRING || type == BINARY || type == FormatCode.UUID || type == FormatCode.ULONG;
      case USER_ID -> type == BINARY;
      case CONTENT_TYPE, CONTENT_ENCODING -> type == SYMBOL;
      case EXPIRY_TIME, CREATION_TIME -> type == TIMESTAMP;
      case GROUP_SEQUENCE -> type == UINT;
      default -> type == STRING;
    };
  }

  @Nullable String messageId() {
    return Ids.toMessageId(fields[MESSAGE_ID]);
  }

  @Nullable String correlationId() {
    return Ids.toCorrelationId(fields[CORRELATION_ID]);
  }

  @Nullable String subject() {
    return text(SUBJECT);
  }

  @Nullable String contentType() {
    return text(CONTENT_TYPE);
  }

  /** Zero if it has none. */
  long expiryTime() {
    return fields[EXPIRY_TIME].number();
  }

  /** Zero if it has none. */
  long creationTime() {
    return fields[CREATION_TIME].number();
  }

  @Nullable Address to(Annotations annotations) {
    String to = text(TO);
    return to == null || to.isEmpty()
        ? null
        : Addresses.parse(to, annotations.destinationIsTopic());
  }

  @Nullable Address replyTo(Annotations annotations) {
    String to = text(REPLY_TO);
    return to == null || to.isEmpty() ? null : Addresses.parse(to, annotations.replyToIsTopic());
  }

  private @Nullable String text(int field) {
    return fields[field].isNull() ? null : fields[field].text();
  }

  /** Adds the fields that JMS has as properties. */
  void addTo(Map<String, @Nullable Object> jms, BodyType bodyType) {
    if (!Objects.equals(contentType(), ContentTypes.impliedBy(bodyType))) {
      putText(jms, CONTENT_TYPE_NAME, CONTENT_TYPE);
    }
    putText(jms, CONTENT_ENCODING_NAME, CONTENT_ENCODING);
    putText(jms, PropertyNames.GROUP_ID, GROUP_ID);
    putText(jms, REPLY_TO_GROUP_NAME, REPLY_TO_GROUP_ID);
    // Some clients always write a sequence, and zero when they have none.
    if (fields[GROUP_SEQUENCE].number() != 0) {
      jms.put(PropertyNames.GROUP_SEQUENCE, (int) fields[GROUP_SEQUENCE].number());
    }
  }

  private void putText(Map<String, @Nullable Object> jms, String name, int field) {
    if (!fields[field].isNull() && fields[field].contentLength() > 0) {
      jms.put(name, fields[field].text());
    }
  }

  /**
   * Writes the section as it arrived, but for what the queue manager decides: the user who logged
   * in, and a reply-to that it has resolved.
   */
  void copy(ByteBuf out, Descriptor message, Annotations annotations) {
    int count = fields.length;
    while (count > REPLY_TO + 1 && fields[count - 1].isNull()) {
      count--;
    }
    int list = ValueWriter.begin(Section.PROPERTIES.begin(out), FormatCode.LIST);
    for (int i = 0; i < count; i++) {
      if (i == USER_ID && !message.user().isEmpty()) {
        ValueWriter.text(out, BINARY, message.user());
      } else if (i == REPLY_TO && !Objects.equals(message.replyTo(), replyTo(annotations))) {
        writeAddress(out, message.replyTo());
      } else {
        fields[i].copyTo(out);
      }
    }
    ValueWriter.end(out, list, count);
  }

  /** Writes the section for a JMS message, and removes the properties that it has written. */
  static void write(
      ByteBuf out, Descriptor message, BodyType type, Map<String, @Nullable Object> jms) {
    int list = ValueWriter.begin(Section.PROPERTIES.begin(out), FormatCode.LIST);
    ValueWriter.text(out, STRING, message.id().toString());
    ValueWriter.text(out, BINARY, message.user().isEmpty() ? null : message.user());
    writeAddress(out, message.destination());
    ValueWriter.text(out, STRING, message.type());
    writeAddress(out, message.replyTo());
    Ids.write(out, message.correlationId());
    String contentType = take(jms, CONTENT_TYPE_NAME, String.class);
    ValueWriter.text(out, SYMBOL, contentType != null ? contentType : ContentTypes.impliedBy(type));
    ValueWriter.text(out, SYMBOL, take(jms, CONTENT_ENCODING_NAME, String.class));
    ValueWriter.numberUnlessZero(out, TIMESTAMP, message.expiration());
    ValueWriter.numberUnlessZero(out, TIMESTAMP, message.timestamp());
    ValueWriter.text(out, STRING, take(jms, PropertyNames.GROUP_ID, String.class));
    Integer sequence = take(jms, PropertyNames.GROUP_SEQUENCE, Integer.class);
    ValueWriter.numberUnlessZero(out, UINT, sequence == null ? 0 : sequence);
    ValueWriter.text(out, STRING, take(jms, REPLY_TO_GROUP_NAME, String.class));
    ValueWriter.end(out, list, FIELD_NAMES.size());
  }

  private static void writeAddress(ByteBuf out, @Nullable Address address) {
    ValueWriter.text(out, STRING, address == null ? null : Addresses.format(address));
  }

  /** Removes a property if it has the field's type. Otherwise it stays an application property. */
  private static <T> @Nullable T take(
      Map<String, @Nullable Object> jms, String name, Class<T> type) {
    return type.isInstance(jms.get(name)) ? type.cast(jms.remove(name)) : null;
  }
}
