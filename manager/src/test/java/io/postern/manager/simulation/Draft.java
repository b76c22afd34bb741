package io.postern.manager.simulation;

import io.postern.transport.message.Address;
import io.postern.transport.message.BodyType;
import io.postern.transport.message.Descriptor;
import io.postern.transport.message.Envelope;
import io.postern.transport.message.MessageId;
import java.nio.ByteBuffer;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Random;

/** A message to be sent, known by its number. */
final class Draft {
  final int number;
  final Address to;
  final Map<String, Object> properties = new LinkedHashMap<>();
  boolean persistent = true;
  int priority = Descriptor.DEFAULT_PRIORITY;
  Address replyTo;
  long expiration;
  long deliveryTime;
  int bodyBytes = 20;

  Draft(int number, Address to) {
    this.number = number;
    this.to = to;
  }

  static Draft to(String queue, int number) {
    return new Draft(number, Address.queue(queue));
  }

  Draft with(String property, Object value) {
    properties.put(property, value);
    return this;
  }

  Draft priority(int value) {
    priority = value;
    return this;
  }

  Draft nonPersistent() {
    persistent = false;
    return this;
  }

  static int numberOf(Envelope message) {
    return (int) message.id().count();
  }

  Envelope encode() {
    byte[] body = new byte[bodyBytes];
    new Random(number).nextBytes(body);
    Descriptor descriptor =
        new Descriptor(
            new MessageId(1, 2, number),
            BodyType.BYTES,
            persistent,
            priority,
            0,
            expiration,
            deliveryTime,
            to,
            replyTo,
            "c" + number % 2,
            null,
            "",
            "",
            0);
    return Envelope.encode(descriptor, properties, ByteBuffer.wrap(body));
  }
}
