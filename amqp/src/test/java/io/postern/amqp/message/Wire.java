package io.postern.amqp.message;

import io.postern.transport.message.Address;
import io.postern.transport.message.Envelope;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.TreeMap;
import org.apache.qpid.proton.amqp.messaging.ApplicationProperties;
import org.apache.qpid.proton.amqp.messaging.Header;
import org.apache.qpid.proton.codec.AMQPDefinedTypes;
import org.apache.qpid.proton.codec.DecoderImpl;
import org.apache.qpid.proton.codec.DroppingWritableBuffer;
import org.apache.qpid.proton.codec.EncoderImpl;

/** The bytes of deliveries, written and read by Proton-J's codec, which Postern does not use. */
final class Wire {
  static final long NOW = 1_800_000_000_000L;
  static final Address ORDERS = Address.queue("ORDERS");

  private static final DecoderImpl DECODER = new DecoderImpl();
  private static final EncoderImpl ENCODER = new EncoderImpl(DECODER);

  static {
    AMQPDefinedTypes.registerAllTypes(DECODER, ENCODER);
  }

  private Wire() {}

  static synchronized byte[] bytes(Object... sections) {
    DroppingWritableBuffer counter = new DroppingWritableBuffer();
    ENCODER.setByteBuffer(counter);
    Arrays.stream(sections).forEach(ENCODER::writeObject);
    ByteBuffer out = ByteBuffer.allocate(counter.position() + 1024);
    ENCODER.setByteBuffer(out);
    Arrays.stream(sections).forEach(ENCODER::writeObject);
    return Arrays.copyOf(out.array(), out.position());
  }

  static synchronized List<Object> sections(byte[] payload) {
    ByteBuffer in = ByteBuffer.wrap(payload);
    DECODER.setByteBuffer(in);
    List<Object> sections = new ArrayList<>();
    while (in.hasRemaining()) {
      sections.add(DECODER.readObject());
    }
    return sections;
  }

  static <T> T section(byte[] payload, Class<T> kind) {
    return sections(payload).stream().filter(kind::isInstance).map(kind::cast).findFirst().get();
  }

  /** Each section but the header, in a form that is equal if its values and their types are. */
  static List<String> content(byte[] payload) {
    return sections(payload).stream()
        .filter(section -> !(section instanceof Header))
        .map(
            section ->
                section instanceof ApplicationProperties properties
                    ? new ApplicationProperties(new TreeMap<>(properties.getValue()))
                    : section)
        .map(section -> HexFormat.of().formatHex(bytes(section)))
        .toList();
  }

  static Envelope stored(byte[] payload) {
    Envelope message = new MessageDecoder("", "test").decode(payload, ORDERS, NOW);
    message.verify();
    return message;
  }

  static Envelope stored(Object... sections) {
    return stored(bytes(sections));
  }

  static byte[] delivered(Envelope message) {
    return delivered(message, 1, NOW);
  }

  static byte[] delivered(Envelope message, int count, long nowMs) {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    for (ByteBuffer piece : MessageEncoder.encode(message, count, nowMs)) {
      out.write(piece.array(), piece.arrayOffset() + piece.position(), piece.remaining());
    }
    return out.toByteArray();
  }
}
