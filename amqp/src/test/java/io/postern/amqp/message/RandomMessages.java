package io.postern.amqp.message;

import java.util.ArrayList;
import java.util.Date;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.qpid.proton.amqp.Binary;
import org.apache.qpid.proton.amqp.Decimal128;
import org.apache.qpid.proton.amqp.Decimal32;
import org.apache.qpid.proton.amqp.Decimal64;
import org.apache.qpid.proton.amqp.Symbol;
import org.apache.qpid.proton.amqp.UnknownDescribedType;
import org.apache.qpid.proton.amqp.UnsignedByte;
import org.apache.qpid.proton.amqp.UnsignedInteger;
import org.apache.qpid.proton.amqp.UnsignedLong;
import org.apache.qpid.proton.amqp.UnsignedShort;
import org.apache.qpid.proton.amqp.messaging.AmqpSequence;
import org.apache.qpid.proton.amqp.messaging.AmqpValue;
import org.apache.qpid.proton.amqp.messaging.ApplicationProperties;
import org.apache.qpid.proton.amqp.messaging.Data;
import org.apache.qpid.proton.amqp.messaging.Footer;
import org.apache.qpid.proton.amqp.messaging.Header;
import org.apache.qpid.proton.amqp.messaging.MessageAnnotations;
import org.apache.qpid.proton.amqp.messaging.Properties;

/** Valid AMQP messages with every kind of section and value. */
final class RandomMessages {
  private static final List<String> NAMES =
      List.of("JMSXAppID", "JMSXGroupID", "JMSXGroupSeq", "JMSXUserID", "JMS_AMQP_ContentType");

  private final Random random;

  RandomMessages(Random random) {
    this.random = random;
  }

  byte[] next() {
    List<Object> sections = new ArrayList<>();
    sections.add(maybe(this::header));
    sections.add(maybe(() -> new MessageAnnotations(map(this::symbol, () -> value(2)))));
    sections.add(maybe(this::properties));
    Map<String, Object> properties = map(this::name, () -> value(0));
    sections.add(properties.isEmpty() ? null : new ApplicationProperties(properties));
    sections.addAll(body());
    sections.add(maybe(() -> new Footer(map(this::symbol, () -> value(1)))));
    return Wire.bytes(sections.stream().filter(section -> section != null).toArray());
  }

  private Header header() {
    Header header = new Header();
    header.setDurable(maybe(random::nextBoolean));
    header.setPriority(maybe(() -> UnsignedByte.valueOf((byte) random.nextInt())));
    header.setTtl(maybe(() -> UnsignedInteger.valueOf(random.nextInt(1, Integer.MAX_VALUE))));
    return header;
  }

  private Properties properties() {
    Properties properties = new Properties();
    properties.setMessageId(maybe(this::id));
    properties.setUserId(maybe(this::binary));
    properties.setTo(maybe(this::text));
    properties.setSubject(maybe(this::text));
    properties.setReplyTo(oneOf(null, "", "REPLY", "queue:///R", "queue://QM2/R", "topic://a/b"));
    properties.setCorrelationId(maybe(this::id));
    properties.setContentType(
        Symbol.valueOf(
            oneOf(null, "text/plain", "image/png", "application/x-java-serialized-object")));
    properties.setContentEncoding(maybe(this::symbol));
    properties.setAbsoluteExpiryTime(maybe(() -> new Date(number())));
    properties.setCreationTime(maybe(() -> new Date(number())));
    properties.setGroupId(maybe(this::text));
    properties.setGroupSequence(maybe(() -> UnsignedInteger.valueOf((int) number())));
    properties.setReplyToGroupId(maybe(this::text));
    return properties;
  }

  private List<?> body() {
    return switch (random.nextInt(7)) {
      case 0 -> list(() -> new Data(binary()));
      case 1 -> list(() -> new AmqpSequence(list(() -> value(random.nextInt(2)))));
      case 2 -> List.of(new AmqpValue(map(() -> oneOf(text(), symbol()), () -> value(0))));
      case 3 -> List.of(new AmqpValue(list(() -> value(0))));
      case 4 -> List.of(oneOf(new AmqpValue(text()), new AmqpValue(binary()), new Data(binary())));
      default -> List.of(new AmqpValue(value(3)));
    };
  }

  Object id() {
    return oneOf(
        text(),
        oneOf("ID:", "ID:AMQP_UUID:", "ID:AMQP_STRING:", "ID:AMQP_NO_PREFIX:") + text(),
        "ID:%048x".formatted(number()),
        uuid(),
        UnsignedLong.valueOf(number()),
        binary());
  }

  private Object value(int depth) {
    if (depth > 0 && random.nextBoolean()) {
      return switch (random.nextInt(5)) {
        case 0 -> list(() -> value(depth - 1));
        case 1 -> map(() -> oneOf(text(), number(), uuid()), () -> value(depth - 1));
        case 2 -> new UnknownDescribedType(Symbol.valueOf("test:" + depth), value(depth - 1));
        case 3 -> new String[] {text(), text()};
        default -> new UUID[] {uuid(), uuid(), uuid()};
      };
    }
    long n = number();
    return switch (random.nextInt(5)) {
      case 0 -> oneOf(null, n > 0, (byte) n, (short) n, (int) n, n, (char) n);
      case 1 -> oneOf(text(), binary(), n / 3f, n / 7d, Double.NaN);
      case 2 -> oneOf(symbol(), uuid(), new Date(n), UnsignedLong.valueOf(n));
      case 3 ->
          oneOf(
              UnsignedByte.valueOf((byte) n),
              UnsignedShort.valueOf((short) n),
              UnsignedInteger.valueOf((int) n));
      default ->
          oneOf(n, text(), oneOf(new Decimal32((int) n), new Decimal64(n), new Decimal128(n, n)));
    };
  }

  /** Of any width, so that each of a type's encodings comes up. */
  long number() {
    return random.nextLong() >> random.nextInt(Long.SIZE);
  }

  private int length() {
    return random.nextInt(20) > 0 ? random.nextInt(8) : oneOf(127, 128, 255, 256, 17_000);
  }

  String text() {
    return oneOf("a", "a", "é", "€", "😀").repeat(length()) + oneOf("", "x", "7");
  }

  private String name() {
    return random.nextInt(4) == 0 ? NAMES.get(random.nextInt(NAMES.size())) : text();
  }

  private Symbol symbol() {
    return Symbol.valueOf("x-" + random.nextInt(50));
  }

  private UUID uuid() {
    return new UUID(number(), number());
  }

  Binary binary() {
    byte[] bytes = new byte[length()];
    random.nextBytes(bytes);
    return new Binary(bytes);
  }

  <T> List<T> list(Supplier<T> item) {
    return Stream.generate(item).limit(random.nextInt(5)).toList();
  }

  <K> Map<K, Object> map(Supplier<K> key, Supplier<Object> value) {
    Map<K, Object> map = new LinkedHashMap<>();
    list(key).forEach(name -> map.put(name, value.get()));
    return map;
  }

  private <T> T maybe(Supplier<T> value) {
    return random.nextInt(3) == 0 ? null : value.get();
  }

  @SafeVarargs
  final <T> T oneOf(T... choices) {
    return choices[random.nextInt(choices.length)];
  }
}
