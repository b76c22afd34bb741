package io.postern.server.migration;

import io.postern.jms.message.MessageContent;
import io.postern.transport.Sha256;
import io.postern.transport.Utf8;
import io.postern.transport.message.BodyType;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Tells apart messages that share an id, as they may where the sender chooses it: in AMQP, and in
 * IBM MQ. Every delivery of one message has the same digest, in any process.
 */
final class ContentDigest {
  private final MessageDigest digest = Sha256.newDigest();

  private ContentDigest() {}

  static String of(MessageContent content, Map<String, @Nullable Object> properties) {
    ContentDigest parts = new ContentDigest();
    // An object need not serialise to the same bytes twice.
    parts.add(content.bodyType() == BodyType.OBJECT ? null : content.body());
    parts.add(content.correlationId());
    parts.add(content.type());
    parts.add(properties);
    return Base64.getEncoder().withoutPadding().encodeToString(parts.digest.digest());
  }

  private void add(@Nullable Object value) {
    if (value instanceof Map<?, ?> entries) {
      addLength(entries.size());
      new TreeMap<Object, @Nullable Object>(entries)
          .forEach(
              (name, entry) -> {
                add(name);
                add(entry);
              });
    } else if (value instanceof List<?> fields) {
      addLength(fields.size());
      fields.forEach(this::add);
    } else if (value == null) {
      addLength(-1);
    } else {
      byte[] bytes = value instanceof byte[] own ? own : Utf8.encode(value.toString());
      addLength(bytes.length);
      digest.update(bytes);
    }
  }

  private void addLength(int length) {
    digest.update(ByteBuffer.allocate(Integer.BYTES).putInt(length).array());
  }
}
