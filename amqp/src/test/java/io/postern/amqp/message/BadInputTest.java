package io.postern.amqp.message;

import static io.postern.amqp.message.Wire.bytes;
import static io.postern.amqp.message.Wire.content;
import static io.postern.amqp.message.Wire.delivered;
import static io.postern.amqp.message.Wire.stored;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.postern.transport.Refusal;
import io.postern.transport.message.BodyType;
import io.postern.transport.message.Envelope;
import java.util.Collections;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import org.apache.qpid.proton.amqp.UnsignedInteger;
import org.apache.qpid.proton.amqp.messaging.AmqpValue;
import org.apache.qpid.proton.amqp.messaging.ApplicationProperties;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class BadInputTest {
  private static void assertRefused(byte[] payload, String cause) {
    assertThatThrownBy(() -> stored(payload))
        .isInstanceOf(Refusal.class)
        .hasMessageContaining(cause);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          005375 b0 7fffffff 00                  | needs 2147483647 bytes, and has 1
          005375 b0 ffffffff 00                  | needs 4294967295 bytes, and has 1
          005377 d0 00000005 ffffffff 40         | needs 1 bytes, and has 0
          005377 c0 03 01 40 40                  | a size and a count disagree
          005377 c1 02 01 40                     | a key with no value
          005377 f0 00000005 7fffffff 40         | elements that take no bytes
          005377 f0 00000005 7fffffff 98         | needs 34359738352 bytes
          005377 a1 02 c328                      | not UTF-8
          005377 57                              | is no format code
          a1 01 41                               | is not a section
          005310 45                              | is not a section
          005373 a1 00                           | its properties section is not a list
          005370 45 005370 45                    | two header sections
          005377 40 005377 40                    | begins a second body
          005375 a000 005376 45                  | begins a second body
          005370 c0 03 01 5401                   | its durable has the wrong type
          005373 c0 03 01 5401                   | its message-id has the wrong type
          005374 c1 04 02 5401 40                | is not a string
          005374 c1 09 04 a10161 40 a10161 40    | is a repeat
          005373 c0 0f 05 40404040 a108 71756575653a2f2f | Bad address 'queue://'
          """)
  void aMalformedMessageIsRefusedWithItsCause(String hex, String cause) {
    assertRefused(HexFormat.of().parseHex(hex.replace(" ", "")), cause);
  }

  @Test
  void valuesNestAHundredDeepAndNoMore() {
    Object nested = "core";
    for (int depth = 0; depth < Validator.MAX_DEPTH; depth++) {
      nested = List.of(nested);
    }
    byte[] deepest = bytes(new AmqpValue(nested));
    assertThat(content(delivered(stored(deepest)))).isEqualTo(content(deepest));
    assertRefused(bytes(new AmqpValue(List.of(nested))), "more than 100 deep");
    assertRefused(new byte[1_000_000], "more than 100 deep");
  }

  @Test
  void propertiesAreLimitedInNumberAndSize() {
    Map<String, Object> properties = new HashMap<>();
    for (int i = 0; i < 10_000; i++) {
      properties.put("p" + i, i);
    }
    assertThat(stored(new ApplicationProperties(properties)).property("p9999")).isEqualTo(9999);
    properties.put("more", 1);
    assertRefused(bytes(new ApplicationProperties(properties)), "10001 application properties");
    assertRefused(
        bytes(new ApplicationProperties(Map.of("p", "x".repeat(1 << 20)))),
        "Move data to the body");
  }

  @Test
  void aListThatWouldGrowTooMuchIsStoredAsItCame() {
    for (List<?> items :
        List.of(
            Collections.nCopies(600_000, 1L),
            Collections.nCopies(Body.MAX_NOTES + 1, UnsignedInteger.ZERO))) {
      byte[] sent = bytes(new AmqpValue(items));
      Envelope message = stored(sent);
      assertThat(message.bodyType()).isEqualTo(BodyType.BYTES);
      assertThat(message.size()).isLessThan(sent.length + 200);
      assertThat(delivered(message)).endsWith(sent);
    }
  }

  @Test
  void aMessageOnALinkWithNoTargetMustNameItsDestination() {
    assertThatThrownBy(() -> new MessageDecoder("", "").decode(new byte[0], null, Wire.NOW))
        .hasMessageContaining("Set its 'to' field");
  }
}
