package io.postern.amqp.message;

import static io.postern.amqp.message.Wire.NOW;
import static io.postern.amqp.message.Wire.ORDERS;
import static io.postern.amqp.message.Wire.content;
import static io.postern.amqp.message.Wire.delivered;
import static io.postern.amqp.message.Wire.section;
import static io.postern.amqp.message.Wire.stored;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.postern.transport.Reason;
import io.postern.transport.Refusal;
import io.postern.transport.Utf8;
import io.postern.transport.message.Address;
import io.postern.transport.message.AmqpRemainder;
import io.postern.transport.message.BodyType;
import io.postern.transport.message.Descriptor;
import io.postern.transport.message.Envelope;
import io.postern.transport.message.MessageId;
import io.postern.transport.message.Values;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Map;
import java.util.Random;
import java.util.function.BiConsumer;
import org.apache.qpid.proton.amqp.messaging.Properties;
import org.junit.jupiter.api.Test;

/** Seeded properties. {@code -Dpostern.cases=N} tries more cases. */
class RoundTripTest {
  private static final int CASES = Integer.getInteger("postern.cases", 500);

  private static void forEachSeed(int cases, BiConsumer<Random, RandomMessages> check) {
    for (int seed = 0; seed < cases; seed++) {
      // Neighbouring seeds would begin alike.
      Random random = new Random(seed * 0x9e3779b97f4a7c15L);
      try {
        check.accept(random, new RandomMessages(random));
      } catch (RuntimeException | AssertionError e) {
        throw new AssertionError("Seed " + seed + " failed", e);
      }
    }
  }

  @Test
  void nothingIsLostFromAmqpToAmqp() {
    forEachSeed(
        CASES,
        (random, messages) -> {
          byte[] sent = messages.next();
          Envelope message = stored(sent);
          // The queue manager encodes a message anew when it changes its properties.
          Envelope again =
              Envelope.encode(message.descriptor(), message.properties(), message.body());
          assertThat(content(delivered(again))).isEqualTo(content(sent));
        });
  }

  @Test
  void aReplyGivesBackTheIdThatItWasCorrelatedWith() {
    forEachSeed(
        CASES,
        (random, messages) -> {
          Properties sent = new Properties();
          sent.setMessageId(messages.id());
          sent.setCorrelationId(messages.id());
          Envelope request = stored(sent);
          assertThat(AmqpRemainder.jmsMessageId(request)).startsWith("ID:");
          assertThat(correlationOfReply(request, AmqpRemainder.jmsMessageId(request)))
              .isEqualTo(sent.getMessageId());
          assertThat(correlationOfReply(request, request.descriptor().correlationId()))
              .isEqualTo(sent.getCorrelationId());
        });
  }

  private static Object correlationOfReply(Envelope request, String id) {
    Descriptor reply =
        request.descriptor().answer(new MessageId(1, 2, 3), BodyType.NONE, NOW, ORDERS, id);
    return section(delivered(Envelope.encode(reply, Map.of(), null)), Properties.class)
        .getCorrelationId();
  }

  @Test
  void aJmsMessageThatAnAmqpProgramPassesOnIsUnchanged() {
    forEachSeed(
        CASES,
        (random, messages) -> {
          Envelope sent = jmsMessage(random, messages);
          Envelope back = stored(delivered(sent));
          assertThat(back.descriptor()).isEqualTo(sent.descriptor());
          assertThat(AmqpRemainder.without(back.properties())).isEqualTo(sent.properties());
          assertThat(back.body()).isEqualTo(sent.body());
        });
  }

  private static Envelope jmsMessage(Random random, RandomMessages any) {
    BodyType type = any.oneOf(BodyType.values());
    Descriptor descriptor =
        new Descriptor(
            new MessageId(random.nextLong(), random.nextLong(), random.nextLong()),
            type,
            random.nextBoolean(),
            random.nextInt(10),
            NOW - random.nextInt(1000),
            any.oneOf(0L, NOW + 5000, Long.MAX_VALUE),
            any.oneOf(0L, NOW + 100),
            ORDERS,
            any.oneOf(null, ORDERS.at("QM2"), Address.topic("a/b"), Address.queue("topic://odd")),
            any.oneOf(null, any.text(), "ID:0a0b", "ID:AMQP_ULONG:7"),
            any.oneOf(null, any.text()),
            "",
            "test",
            0);
    Map<String, Object> properties = any.map(any::text, () -> jmsProperty(any));
    properties.put("JMSXGroupID", any.oneOf("g", 7));
    properties.put("JMSXGroupSeq", any.oneOf(1, -1, "1"));
    ByteBuf body = Unpooled.buffer();
    switch (type) {
      case TEXT -> body.writeBytes(Utf8.encode(any.text()));
      case MAP -> Values.writeMap(body, any.map(any::text, () -> jmsValue(any)));
      case STREAM -> any.list(() -> jmsValue(any)).forEach(value -> Values.write(body, value));
      default -> body.writeBytes(any.binary().getArray());
    }
    boolean nullable = type == BodyType.TEXT || type == BodyType.OBJECT;
    boolean absent = type == BodyType.NONE || (nullable && random.nextInt(4) == 0);
    return Envelope.encode(descriptor, properties, absent ? null : body.nioBuffer());
  }

  private static Object jmsProperty(RandomMessages any) {
    long n = any.number();
    return any.oneOf(null, n > 0, (byte) n, (short) n, (int) n, n, n / 3f, n / 7d, any.text());
  }

  private static Object jmsValue(RandomMessages any) {
    return any.oneOf(jmsProperty(any), jmsProperty(any), 'é', any.binary().getArray());
  }

  @Test
  void aDamagedMessageIsRefusedOrDeliveredWellFormed() {
    int[] refused = {0};
    forEachSeed(
        4 * CASES,
        (random, messages) -> {
          Envelope message;
          try {
            message = stored(damaged(messages.next(), random));
          } catch (Refusal refusal) {
            assertThat(refusal.reason()).isIn(Reason.PROTOCOL_ERROR, Reason.OBJECT_NAME_ERROR);
            refused[0]++;
            return;
          }
          assertThat(stored(delivered(message)).body()).isEqualTo(message.body());
        });
    assertThat(refused[0]).isBetween(CASES / 2, 7 * CASES / 2);
  }

  @Test
  void aForgedRemainderOrBodyIsStillDeliveredWellFormed() {
    forEachSeed(
        4 * CASES,
        (random, messages) -> {
          Envelope message = stored(messages.next());
          Map<String, Object> properties = message.properties();
          ByteBuffer body = message.body();
          if (body == null || random.nextBoolean()) {
            properties.compute(
                AmqpRemainder.PROPERTY, (name, kept) -> damaged((byte[]) kept, random));
          } else {
            byte[] bytes = Arrays.copyOfRange(body.array(), body.position(), body.limit());
            body = ByteBuffer.wrap(damaged(bytes, random));
            properties.keySet().removeIf(name -> random.nextBoolean());
          }
          byte[] payload = delivered(Envelope.encode(message.descriptor(), properties, body));
          assertThatCode(() -> new Sections(payload, 0, payload.length)).doesNotThrowAnyException();
        });
  }

  /** Changes, cuts or repeats some bytes, mostly near the start, where the structure is. */
  private static byte[] damaged(byte[] whole, Random random) {
    byte[] bytes = whole.clone();
    for (int left = 1 + random.nextInt(2); left > 0 && bytes.length > 0; left--) {
      int at = random.nextInt(random.nextBoolean() ? bytes.length : Math.min(bytes.length, 200));
      switch (random.nextInt(6)) {
        case 0 -> bytes = Arrays.copyOf(bytes, at);
        case 1 -> System.arraycopy(bytes, 0, bytes, at, Math.min(12, bytes.length - at));
        case 2 -> bytes[at] = (byte) (random.nextBoolean() ? 0 : 0xff);
        case 3 -> bytes[at] = (byte) (0x10 * random.nextInt(4, 16) + random.nextInt(4));
        default -> bytes[at] ^= (byte) (1 << random.nextInt(8));
      }
    }
    return bytes;
  }
}
