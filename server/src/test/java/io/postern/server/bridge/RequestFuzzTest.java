package io.postern.server.bridge;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.postern.jms.message.Messages;
import io.postern.transport.message.BodyType;
import io.postern.transport.message.PropertyNames;
import jakarta.jms.BytesMessage;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.TextMessage;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.Charset;
import java.util.HashSet;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.api.Test;

class RequestFuzzTest {
  private static final long SEED = 20_260_101;
  private static final int[] EDGES = {
    0, 1, 2, -1, -2, 7, 8, 164, 180, 32_775, 32_776, Integer.MAX_VALUE, Integer.MIN_VALUE, 4352
  };

  @Test
  void aDamagedRequestIsReadWithinBoundsOrRefusedWithAReason() throws JMSException {
    Random random = new Random(SEED);
    Set<Integer> reasons = new HashSet<>();
    int accepted = 0;
    for (int round = 0; round < 20_000; round++) {
      ProgramRequest request = new ProgramRequest(damaged(random));
      try {
        request.read();
        assertThat(request.call(new SessionUnit()).commarea().capacity()).isBetween(0, 32_767);
        assertThat(request.header().reply(new byte[0]).length).isIn(164, 180);
        accepted++;
      } catch (Failure failure) {
        reasons.add(failure.reason);
        assertThat(failure.text()).as("seed %d, round %d", SEED, round).matches("\\P{Cc}+");
        assertThat(request.header().reply(failure).length).isGreaterThan(164);
      }
    }
    assertThat(accepted).isGreaterThan(1000);
    assertThat(reasons).containsExactlyInAnyOrder(405, 406, 407, 408, 409, 410);
  }

  @Test
  void textThatTheCharsetCannotHoldIsRefused() throws JMSException {
    TextMessage message = (TextMessage) Messages.create(BodyType.TEXT);
    message.setStringProperty(PropertyNames.FORMAT, "MQSTR");
    message.setText("PROGRAM cut" + (char) 0xd83d);
    assertThatThrownBy(new ProgramRequest(message)::read)
        .isInstanceOfSatisfying(Failure.class, why -> assertThat(why.reason).isEqualTo(405));
  }

  private static Message damaged(Random random) throws JMSException {
    boolean ebcdic = random.nextBoolean();
    boolean big = random.nextBoolean();
    Requests form =
        new Requests(
            ebcdic ? Charset.forName("IBM037") : US_ASCII,
            big ? ByteOrder.BIG_ENDIAN : ByteOrder.LITTLE_ENDIAN);
    ByteBuffer body = form.withHeader(Requests.ONLY, "PROGRAM some data");
    for (int changes = random.nextInt(6); changes > 0; changes--) {
      if (random.nextBoolean()) {
        body.put(random.nextInt(body.capacity()), (byte) random.nextInt());
      } else {
        body.putInt(4 * random.nextInt(16), EDGES[random.nextInt(EDGES.length)]);
      }
    }
    BytesMessage message = (BytesMessage) Messages.create(BodyType.BYTES);
    int length = random.nextInt(4) == 0 ? random.nextInt(body.capacity()) : body.capacity();
    message.writeBytes(body.array(), 0, length);
    message.reset();
    message.setStringProperty("JMS_IBM_Format", rarely(random, "MQCICS  ", "", "MQSTR"));
    message.setStringProperty(
        "JMS_IBM_Character_Set",
        rarely(random, ebcdic ? "37" : "819", "", "1208", "UTF-16", "ISO-2022-CN", "9", "a\nb"));
    message.setStringProperty(
        "JMS_IBM_Encoding", rarely(random, big ? "273" : "546", "0", "785", "-1", "x"));
    return message;
  }

  private static String rarely(Random random, String usual, String... others) {
    return random.nextInt(10) == 0 ? others[random.nextInt(others.length)] : usual;
  }
}
