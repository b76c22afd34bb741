package io.postern.manager.admin;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.postern.transport.frame.ListedMessage;
import io.postern.transport.message.AmqpRemainder;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The rows of DISPLAY QMSG and DISPLAY SUBMSG. */
final class MessageTable {
  /** How much of a body a row shows. */
  static final int BODY_BYTES = 200;

  private static final int MAX_PROPERTIES_LENGTH = 1000;
  private static final Table.Layout<ListedMessage> LAYOUT =
      new Table.Layout<ListedMessage>("KEY", ListedMessage::key)
          .with("STATE", ListedMessage::state)
          .with("MSGID", one -> one.message().id())
          .with("CORRELID", one -> one.message().descriptor().correlationId())
          .with("PUTTIME", one -> time(one.message().descriptor().timestamp()))
          .with("DUE", one -> time(one.dueMs()))
          .with("EXPIRES", one -> time(one.message().expiration()))
          .with("PRIORITY", one -> one.message().priority())
          .with("PERSIST", one -> one.message().persistent() ? "YES" : "NO")
          .with("DELIVERY", ListedMessage::deliveryCount)
          .with("USERID", one -> one.message().descriptor().user())
          .with("BODYTYPE", one -> one.message().bodyType())
          .with("BYTES", ListedMessage::bodyBytes)
          .with("PROPS", MessageTable::properties)
          .with("BODY", MessageTable::body);

  private MessageTable() {}

  static Table of(List<ListedMessage> messages) {
    return LAYOUT.inOrder(messages);
  }

  private static @Nullable Instant time(long epochMs) {
    return epochMs == 0 ? null : Instant.ofEpochMilli(epochMs);
  }

  private static @Nullable String properties(ListedMessage listed) {
    Map<String, @Nullable Object> properties = AmqpRemainder.without(listed.message().properties());
    String text =
        properties.entrySet().stream().map(Object::toString).collect(Collectors.joining(", "));
    if (text.length() > MAX_PROPERTIES_LENGTH) {
      return text.substring(0, MAX_PROPERTIES_LENGTH) + "...";
    }
    return text.isEmpty() ? null : text;
  }

  /** Any kind of body is read as UTF-8, in which its texts are. */
  private static @Nullable String body(ListedMessage listed) {
    ByteBuffer body = listed.message().body();
    return body == null ? null : UTF_8.decode(body) + (listed.whole() ? "" : "...");
  }
}
