package io.postern.benchmarks.micro;

import io.postern.transport.message.Address;
import io.postern.transport.message.BodyType;
import io.postern.transport.message.Descriptor;
import io.postern.transport.message.Envelope;
import io.postern.transport.message.MessageId;
import java.nio.ByteBuffer;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.UUID;

/** Encodes a message with a few properties and a 1 KB body. */
final class Orders {
  private final Descriptor descriptor =
      Descriptor.of(
          MessageId.of(UUID.randomUUID(), 1),
          BodyType.BYTES,
          true,
          System.currentTimeMillis(),
          Address.queue("ORDERS"));
  private final Map<String, Object> properties = new LinkedHashMap<>();
  private final ByteBuffer body = ByteBuffer.allocate(MicroBenchmark.BODY_BYTES);

  Orders() {
    properties.put("account", "GB29-6016-1331");
    properties.put("urgent", false);
    properties.put("region", "west");
    properties.put("amount", 12_500L);
  }

  Envelope encode() {
    return Envelope.encode(descriptor, properties, body);
  }
}
