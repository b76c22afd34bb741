package io.postern.amqp.message;

import static io.postern.amqp.message.Wire.NOW;
import static io.postern.amqp.message.Wire.ORDERS;
import static io.postern.amqp.message.Wire.bytes;
import static io.postern.amqp.message.Wire.delivered;
import static io.postern.amqp.message.Wire.section;
import static io.postern.amqp.message.Wire.stored;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.netty.buffer.Unpooled;
import io.postern.transport.Utf8;
import io.postern.transport.message.Address;
import io.postern.transport.message.AmqpRemainder;
import io.postern.transport.message.BodyType;
import io.postern.transport.message.Descriptor;
import io.postern.transport.message.Envelope;
import io.postern.transport.message.MessageId;
import io.postern.transport.message.Values;
import java.nio.ByteBuffer;
import java.util.Date;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.qpid.proton.amqp.Binary;
import org.apache.qpid.proton.amqp.Symbol;
import org.apache.qpid.proton.amqp.UnsignedByte;
import org.apache.qpid.proton.amqp.UnsignedInteger;
import org.apache.qpid.proton.amqp.UnsignedLong;
import org.apache.qpid.proton.amqp.messaging.AmqpSequence;
import org.apache.qpid.proton.amqp.messaging.AmqpValue;
import org.apache.qpid.proton.amqp.messaging.ApplicationProperties;
import org.apache.qpid.proton.amqp.messaging.Data;
import org.apache.qpid.proton.amqp.messaging.Footer;
import org.apache.qpid.proton.amqp.messaging.Header;
import org.apache.qpid.proton.amqp.messaging.MessageAnnotations;
import org.apache.qpid.proton.amqp.messaging.Properties;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MappingTest {
  private final Header header = new Header();
  private final Properties properties = new Properties();

  private static MessageAnnotations annotation(String name, Object value) {
    return new MessageAnnotations(Map.of(Symbol.valueOf(name), value));
  }

  private static Envelope jms(BodyType type, byte[] body) {
    return Envelope.encode(
        Descriptor.of(new MessageId(1, 2, 3), type, true, NOW, ORDERS),
        Map.of(),
        ByteBuffer.wrap(body));
  }

  @ParameterizedTest
  @CsvSource({
    ", 6869, BYTES",
    "application/json, 6869, TEXT",
    "Text/Plain; charset=\"UTF-8\", c3a9, TEXT",
    "application/soap+xml, 6869, TEXT",
    "text/plain; charset=utf-16, 6869, BYTES",
    "text/plain, e9, BYTES",
    "image/png, 6869, BYTES",
    "application/x-java-serialized-object, aced, OBJECT"
  })
  void theContentTypeSaysWhatDataIs(String contentType, String hex, BodyType expected) {
    properties.setContentType(Symbol.valueOf(contentType));
    byte[] data = HexFormat.of().parseHex(hex);
    Envelope message = stored(properties, new Data(new Binary(data)));
    assertThat(message.bodyType()).isEqualTo(expected);
    assertThat(message.body()).isEqualTo(ByteBuffer.wrap(data));
    assertThat(message.property("JMS_AMQP_ContentType"))
        .isEqualTo(expected == BodyType.OBJECT ? null : contentType);
  }

  @Test
  void flatMapsAndListsAreMapAndStreamMessagesAndOtherValuesAreTheirEncoding() {
    Envelope map = stored(new AmqpValue(Map.of(Symbol.valueOf("n"), UnsignedInteger.MAX_VALUE)));
    assertThat(map.bodyType()).isEqualTo(BodyType.MAP);
    assertThat(Values.readMap(Unpooled.wrappedBuffer(map.body())))
        .isEqualTo(Map.of("n", 4_294_967_295L));
    assertThat(stored(new AmqpValue(List.of(1))).bodyType()).isEqualTo(BodyType.STREAM);
    assertThat(stored(new AmqpSequence(List.of(1))).bodyType()).isEqualTo(BodyType.STREAM);

    byte[] nested = bytes(new AmqpValue(Map.of("lines", List.of(1))));
    assertThat(stored(nested).bodyType()).isEqualTo(BodyType.BYTES);
    assertThat(stored(nested).body()).isEqualTo(ByteBuffer.wrap(nested));
  }

  @Test
  void aLongBodyIsStoredOnceAndDeliveredWithoutACopy() {
    Binary half = new Binary(new byte[500_000]);
    assertThat(stored(new Data(half), new Data(half)).size()).isBetween(1_000_000, 1_000_200);
    assertThat(stored(new AmqpValue(List.of(half, List.of(half)))).size()).isLessThan(1_000_200);
    Envelope message = stored(new Data(half));
    assertThat(MessageEncoder.encode(message, 1, NOW).get(1).array()).isSameAs(message.bytes());
  }

  @Test
  void jmsSeesPropertiesInItsOwnTypesOrNotAtAll() {
    UUID id = UUID.randomUUID();
    Map<String, Object> sent =
        Map.of(
            "small",
            UnsignedByte.valueOf((byte) 200),
            "when",
            new Date(5),
            "id",
            id,
            "letter",
            'x',
            "huge",
            UnsignedLong.valueOf(-1),
            "bytes",
            new Binary(new byte[1]),
            "JMSXAppID",
            "forged");
    assertThat(AmqpRemainder.without(stored(new ApplicationProperties(sent)).properties()))
        .isEqualTo(Map.of("small", (short) 200, "when", 5L, "id", id.toString(), "letter", "x"));
  }

  @Test
  void aPropertyThatTheQueueManagerChangesIsDeliveredAsItIsNow() {
    Envelope message =
        stored(
            new ApplicationProperties(Map.of("a", UnsignedInteger.ONE, "b", UnsignedInteger.ONE)));
    Map<String, Object> changed = message.properties();
    changed.put("a", 2);
    changed.remove("b");
    byte[] payload = delivered(Envelope.encode(message.descriptor(), changed, null));
    assertThat(section(payload, ApplicationProperties.class).getValue()).isEqualTo(Map.of("a", 2));
  }

  @Test
  void aTimeToLiveCountsFromArrivalWhateverTheSendersClockSays() {
    properties.setAbsoluteExpiryTime(new Date(NOW - 3_600_000));
    assertThat(stored(properties).expiration()).isEqualTo(NOW - 3_600_000);

    header.setTtl(UnsignedInteger.valueOf(5000));
    Envelope message = stored(header, properties);
    assertThat(message.expiration()).isEqualTo(NOW + 5000);
    assertThat(section(delivered(message, 1, NOW + 2000), Header.class).getTtl().intValue())
        .isEqualTo(3000);
  }

  @Test
  void deliveryIsDelayedUntilATimeOrForAPeriod() {
    assertThat(stored(annotation("x-opt-delivery-time", new Date(NOW + 7))).deliveryTime())
        .isEqualTo(NOW + 7);
    assertThat(stored(annotation("x-opt-delivery-delay", UnsignedInteger.ONE)).deliveryTime())
        .isEqualTo(NOW + 1);
    assertThat(stored(annotation("x-opt-delivery-delay", Long.MAX_VALUE)).deliveryTime())
        .isEqualTo(Long.MAX_VALUE);
  }

  @Test
  void theHeaderKeepsAHighPriorityAndCountsEarlierDeliveries() {
    assertThat(stored(header).persistent()).isFalse();
    header.setDurable(true);
    header.setPriority(UnsignedByte.valueOf((byte) 200));
    Envelope message = stored(header);
    assertThat(message.priority()).isEqualTo(9);
    Header delivered = section(delivered(message, 3, NOW), Header.class);
    assertThat(delivered.getDurable()).isTrue();
    assertThat(delivered.getPriority().intValue()).isEqualTo(200);
    assertThat(delivered.getDeliveryCount().intValue()).isEqualTo(2);
  }

  @Test
  void theUserIsTheOneWhoLoggedIn() {
    properties.setUserId(new Binary("admin".getBytes(UTF_8)));
    Envelope message = new MessageDecoder("ann", "").decode(bytes(properties), ORDERS, NOW);
    assertThat(message.descriptor().user()).isEqualTo("ann");
    assertThat(section(delivered(message), Properties.class).getUserId())
        .isEqualTo(new Binary("ann".getBytes(UTF_8)));
  }

  @ParameterizedTest
  @CsvSource({
    "ORDERS, false, QUEUE, ORDERS, '', ORDERS",
    "prices/eu, true, TOPIC, prices/eu, '', topic://prices/eu",
    "queue:///ORDERS, true, QUEUE, ORDERS, '', ORDERS",
    "queue://QM2/SYSTEM.TEMP.1, false, TEMPORARY_QUEUE, SYSTEM.TEMP.1, QM2, queue://QM2/SYSTEM.TEMP.1",
    "SYSTEM.TEMP.1, true, TEMPORARY_TOPIC, SYSTEM.TEMP.1, '', topic://SYSTEM.TEMP.1",
    "SYSTEM.TEMP.TOPIC.1, false, TEMPORARY_TOPIC, SYSTEM.TEMP.TOPIC.1, '', SYSTEM.TEMP.TOPIC.1"
  })
  void anAddressNamesADestination(
      String text, boolean topic, Address.AddressKind kind, String name, String at, String usual) {
    Address address = new Address(kind, name, at);
    properties.setTo(text);
    byte[] payload = bytes(annotation("x-opt-jms-dest", (byte) (topic ? 1 : 0)), properties);
    assertThat(new MessageDecoder("", "").decode(payload, null, NOW).descriptor().destination())
        .isEqualTo(address);
    assertThat(Addresses.format(address)).isEqualTo(usual);
    assertThat(Addresses.parse(usual, false)).isEqualTo(address);
  }

  @Test
  void halfASurrogatePairIsReplacedSoThatAnAmqpClientCanReadTheText() {
    byte[] payload = delivered(jms(BodyType.TEXT, Utf8.encode("a" + (char) 0xd83d)));
    assertThat(section(payload, AmqpValue.class).getValue()).isEqualTo("a" + (char) 0xfffd);
  }

  @Test
  void aMalformedMapIsDeliveredAsItsBytes() {
    byte[] body = {9, 9, 9};
    assertThat(section(delivered(jms(BodyType.MAP, body)), Data.class).getValue())
        .isEqualTo(new Binary(body));
  }

  @Test
  void aRemainderThatWasLeftOnAnotherMessageIsIgnored() {
    properties.setMessageId("first");
    Envelope first = stored(properties);
    Descriptor other = Descriptor.of(new MessageId(1, 2, 4), BodyType.NONE, true, NOW, ORDERS);
    Envelope second = Envelope.encode(other, first.properties(), null);
    assertThat(AmqpRemainder.jmsMessageId(second)).isEqualTo(other.id().toString());
    assertThat(section(delivered(second), Properties.class).getMessageId())
        .isEqualTo(other.id().toString());
  }

  /** Messages on disk have this form, so it must stay readable. */
  @Test
  void theFirstVersionOfTheRemainderIsRead() {
    String kept =
        "0000000000000000 00 01 c8 06 02b370"
            + " c10502a3016141 c003015307 c10702a10162a00109 c10502a3016342";
    Envelope message =
        Envelope.encode(
            jms(BodyType.MAP, new byte[0]).descriptor(),
            Map.of("JMSXAppID", HexFormat.of().parseHex(kept.replace(" ", ""))),
            ByteBuffer.wrap(HexFormat.of().parseHex("01016e070000000000000005")));
    properties.setMessageId(UnsignedLong.valueOf(7));
    assertThat(Wire.content(delivered(message)))
        .isEqualTo(
            Wire.content(
                bytes(
                    annotation("a", true),
                    properties,
                    new ApplicationProperties(Map.of("b", new Binary(new byte[] {9}))),
                    new AmqpValue(Map.of(Symbol.valueOf("n"), UnsignedInteger.valueOf(5))),
                    new Footer(Map.of(Symbol.valueOf("c"), false)))));
  }
}
