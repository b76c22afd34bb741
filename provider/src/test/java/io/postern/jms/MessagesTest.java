package io.postern.jms;

import static io.postern.jms.Fixture.next;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.mockito.AdditionalAnswers.delegatesTo;
import static org.mockito.Mockito.mock;

import io.postern.jms.client.ClientConnection;
import io.postern.jms.client.ClientSession;
import io.postern.jms.client.protocol.AckMode;
import io.postern.jms.client.protocol.ConnectionSettings;
import io.postern.transport.message.Address;
import io.postern.transport.message.BodyType;
import io.postern.transport.message.Descriptor;
import io.postern.transport.message.Envelope;
import jakarta.jms.BytesMessage;
import jakarta.jms.Connection;
import jakarta.jms.DeliveryMode;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import jakarta.jms.MapMessage;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageEOFException;
import jakarta.jms.MessageFormatException;
import jakarta.jms.MessageNotReadableException;
import jakarta.jms.MessageNotWriteableException;
import jakarta.jms.ObjectMessage;
import jakarta.jms.Queue;
import jakarta.jms.Session;
import jakarta.jms.StreamMessage;
import jakarta.jms.TextMessage;
import java.io.ObjectInputStream;
import java.io.Serializable;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Enumeration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class MessagesTest {
  @RegisterExtension static final Fixture qm = new Fixture();

  private Session session;

  @BeforeEach
  void open() throws JMSException {
    session = qm.session(Session.AUTO_ACKNOWLEDGE);
  }

  @SuppressWarnings("unchecked")
  private <M extends Message> M roundTrip(M message) throws JMSException {
    session.createProducer(qm.queue).send(message);
    try (MessageConsumer consumer = session.createConsumer(qm.queue)) {
      return (M) next(consumer);
    }
  }

  @Test
  void headersArriveAsTheSenderSawThem() throws JMSException {
    Message sent = session.createMessage();
    sent.setJMSCorrelationIDAsBytes(new byte[] {1, -1});
    sent.setJMSType("order");
    sent.setJMSReplyTo(new PosternQueue("queue://QM1/REPLIES"));
    session.createProducer(qm.queue).send(sent, DeliveryMode.NON_PERSISTENT, 7, 600_000);

    Message got = next(session.createConsumer(qm.queue));
    assertThat(got.getJMSMessageID()).matches("ID:[0-9a-f]{48}").isEqualTo(sent.getJMSMessageID());
    assertThat(got.getJMSCorrelationID()).isEqualTo("ID:01ff");
    assertThat(got.getJMSCorrelationIDAsBytes()).containsExactly(1, -1);
    assertThat(got.getJMSType()).isEqualTo("order");
    assertThat(got.getJMSReplyTo()).isEqualTo(new PosternQueue("REPLIES"));
    assertThat(got.getJMSDestination()).isEqualTo(qm.queue);
    assertThat(got.getJMSPriority()).isEqualTo(7);
    assertThat(got.getJMSDeliveryMode()).isEqualTo(DeliveryMode.NON_PERSISTENT);
    assertThat(got.getJMSExpiration()).isEqualTo(sent.getJMSTimestamp() + 600_000);
    assertThat(got.getJMSDeliveryTime()).isEqualTo(sent.getJMSTimestamp());
    assertThat(got.getJMSRedelivered()).isFalse();
  }

  @Test
  void propertiesConvertAsTheTableSays() throws JMSException {
    Message sent = session.createMessage();
    sent.setByteProperty("small", (byte) 3);
    sent.setFloatProperty("real", 1.5f);
    sent.setStringProperty("digits", "42");
    sent.setStringProperty("nothing", null);

    Message got = roundTrip(sent);
    assertThat(got.getLongProperty("small")).isEqualTo(3);
    assertThat(got.getDoubleProperty("real")).isEqualTo(1.5);
    assertThat(got.getIntProperty("digits")).isEqualTo(42);
    assertThat(got.propertyExists("nothing")).isTrue();
    assertThat(got.getBooleanProperty("absent")).isFalse();
    assertThatThrownBy(() -> got.getIntProperty("real")).isInstanceOf(MessageFormatException.class);
    assertThatThrownBy(() -> got.getIntProperty("absent"))
        .isInstanceOf(NumberFormatException.class);
    assertThatThrownBy(() -> got.getFloatProperty("absent"))
        .isInstanceOf(NullPointerException.class);
    assertThatThrownBy(() -> got.setIntProperty("x", 1))
        .isInstanceOf(MessageNotWriteableException.class);
    got.clearProperties();
    got.setIntProperty("x", 1);
    assertThatThrownBy(() -> got.setObjectProperty("x", 'c'))
        .isInstanceOf(MessageFormatException.class);
    assertThatThrownBy(() -> got.setIntProperty("", 1))
        .isInstanceOf(IllegalArgumentException.class);
  }

  @Test
  void theProviderSetsItsOwnPropertiesWhateverTheSenderSays() throws JMSException {
    session = qm.connect(qm.factory("user=ann&application=billing")).createSession();
    Message sent = session.createTextMessage("x");
    sent.setStringProperty("JMSXUserID", "root");
    sent.setIntProperty("JMSXDeliveryCount", 9);

    Message got = roundTrip(sent);
    assertThat(got.getStringProperty("JMSXUserID")).isEqualTo("ann");
    assertThat(got.getIntProperty("JMSXDeliveryCount")).isEqualTo(1);
    assertThat(got.getStringProperty("JMSXAppID")).isEqualTo("billing");
    assertThat(got.getStringProperty("JMS_IBM_Format")).isEqualTo("MQSTR   ");
    Enumeration<?> names = got.getPropertyNames();
    assertThat(Collections.list(names).toArray())
        .containsExactlyInAnyOrder("JMSXUserID", "JMSXDeliveryCount", "JMSXAppID");
  }

  @Test
  void aBodyOfBytesKeepsWhatItWasGivenThoughTheArrayChanges() throws Exception {
    byte[] array = {1, 2, 3};
    BytesMessage written = session.createBytesMessage();
    written.writeBytes(array, 1, 2);
    BlockingQueue<Object> completed = new LinkedBlockingQueue<>();
    JMSContext context = qm.context(Session.AUTO_ACKNOWLEDGE);
    context
        .createProducer()
        .send(qm.queue, array)
        .setAsync(Fixture.recording(completed))
        .send(qm.queue, array);

    Arrays.fill(array, (byte) 0);
    written.writeByte((byte) 4);

    assertThat(written.getBody(byte[].class)).containsExactly(2, 3, 4);
    MessageConsumer consumer = session.createConsumer(qm.queue);
    for (Message sent : List.of((Message) next(completed), next(consumer), next(consumer))) {
      assertThat(sent.isBodyAssignableTo(Serializable.class)).isTrue();
      assertThat(sent.isBodyAssignableTo(String.class)).isFalse();
      assertThat(sent.getBody(byte[].class)).containsExactly(1, 2, 3);
    }
  }

  @Test
  void textMayBeNullEmptyOrLargeAndCanBeSentOn() throws JMSException {
    assertThat(roundTrip(session.createTextMessage()).getText()).isNull();
    assertThat(roundTrip(session.createTextMessage("")).getText()).isEmpty();
    String large = "Grüße \uD83D\uDE00 ".repeat(500_000);
    TextMessage got = roundTrip(roundTrip(session.createTextMessage(large)));
    assertThat(got.getText().equals(large)).isTrue();
    assertThatThrownBy(() -> got.setText("x")).isInstanceOf(MessageNotWriteableException.class);
    got.clearBody();
    got.setText("new");
    assertThat(roundTrip(got).getText()).isEqualTo("new");
  }

  @Test
  void aFailedReadOfBytesKeepsItsPlace() throws JMSException {
    BytesMessage sent = session.createBytesMessage();
    sent.writeUTF("né");
    sent.writeObject(7L);
    sent.writeShort((short) -1);
    assertThatThrownBy(sent::readByte).isInstanceOf(MessageNotReadableException.class);

    BytesMessage got = roundTrip(sent);
    assertThat(got.getBodyLength()).isEqualTo(15);
    assertThat(got.readUTF()).isEqualTo("né");
    assertThat(got.readLong()).isEqualTo(7);
    assertThatThrownBy(got::readInt).isInstanceOf(MessageEOFException.class);
    assertThatThrownBy(got::readUTF).isInstanceOf(MessageEOFException.class);
    assertThat(got.readUnsignedShort()).isEqualTo(0xffff);
    assertThat(got.readBytes(new byte[1])).isEqualTo(-1);
    assertThat(got.getBody(byte[].class)).hasSize(15);
    assertThat(got.readUTF()).isEqualTo("né");
    assertThat(roundTrip(session.createBytesMessage()).getBody(String.class)).isNull();
  }

  @Test
  void aStreamGivesOutAByteArrayInPieces() throws JMSException {
    StreamMessage sent = session.createStreamMessage();
    sent.writeString("x");
    sent.writeBytes(new byte[] {1, 2, 3, 4});
    sent.writeBytes(new byte[0]);
    sent.writeChar('c');

    StreamMessage got = roundTrip(sent);
    assertThatThrownBy(got::readInt).isInstanceOf(NumberFormatException.class);
    assertThat(got.readString()).isEqualTo("x");
    byte[] piece = new byte[2];
    assertThat(got.readBytes(piece)).isEqualTo(2);
    assertThatThrownBy(got::readObject).isInstanceOf(MessageFormatException.class);
    assertThat(got.readBytes(piece)).isEqualTo(2);
    assertThat(piece).containsExactly(3, 4);
    assertThat(got.readBytes(piece)).isEqualTo(-1);
    assertThat(got.readBytes(piece)).isZero();
    assertThat(got.readChar()).isEqualTo('c');
    assertThatThrownBy(got::readObject).isInstanceOf(MessageEOFException.class);
    assertThat(got.isBodyAssignableTo(Object.class)).isFalse();
  }

  @Test
  void aMapKeepsTypesAndCopiesArrays() throws JMSException {
    MapMessage sent = session.createMapMessage();
    byte[] bytes = {1};
    sent.setBytes("bytes", bytes);
    sent.setChar("letter", 'é');
    bytes[0] = 2;

    MapMessage got = roundTrip(sent);
    assertThat(got.getBytes("bytes")).containsExactly(1);
    assertThat(got.getString("letter")).isEqualTo("é");
    assertThatThrownBy(() -> got.getString("bytes")).isInstanceOf(MessageFormatException.class);
    assertThat(got.getBody(Map.class).size()).isEqualTo(2);
  }

  static final class Parcel implements Serializable {
    static final AtomicInteger READS = new AtomicInteger();

    private void readObject(ObjectInputStream in) {
      READS.incrementAndGet();
    }
  }

  @Test
  void aClassOutsideTheAllowListNeverRuns() throws JMSException {
    ObjectMessage got =
        roundTrip(session.createObjectMessage(new ArrayList<>(List.of(new Parcel()))));
    assertThatThrownBy(got::getObject)
        .isInstanceOf(MessageFormatException.class)
        .hasMessageContainingAll("Parcel", "allowedClasses");
    assertThat(Parcel.READS).hasValue(0);

    session = qm.connect(qm.factory("allowedClasses=org.x.Y,io.postern.**")).createSession();
    assertThat((List<?>) roundTrip(got).getObject()).singleElement().isInstanceOf(Parcel.class);
    assertThat(Parcel.READS).hasValue(1);
  }

  @Test
  void valueTypesAreAllowedButNotNestedWithoutEnd() throws JMSException {
    HashMap<String, Object> values = new HashMap<>();
    values.put("amount", new BigDecimal("1.10"));
    values.put("due", List.of(LocalDate.of(2027, 1, 1), new UUID(1, 2)));
    assertThat(roundTrip(session.createObjectMessage(values)).getObject()).isEqualTo(values);

    Object[] nested = {};
    for (int depth = 0; depth < 100; depth++) {
      nested = new Object[] {nested};
    }
    assertThatThrownBy(roundTrip(session.createObjectMessage(nested))::getObject)
        .hasMessageContaining("maxdepth");
  }

  @Test
  void aDamagedBodyIsAFormatError() throws JMSException {
    Random random = new Random(7);
    Connection connection = qm.connect();
    ClientConnection client =
        ClientConnection.connect(ConnectionSettings.of(qm.manager.url(), Map.of()));
    ClientSession raw = client.openSession(AckMode.AUTO);
    MessageConsumer consumer = connection.createSession().createConsumer(qm.queue);
    Address address = Address.queue(qm.queue.getQueueName());
    int refused = 0;
    for (int i = 0; i < 600; i++) {
      BodyType type = List.of(BodyType.MAP, BodyType.STREAM, BodyType.OBJECT).get(i % 3);
      byte[] body = new byte[1 + random.nextInt(20)];
      for (int at = 0; at < body.length; at++) {
        body[at] = (byte) (random.nextInt(14) - 1);
      }
      Descriptor descriptor = Descriptor.of(raw.nextMessageId(), type, false, 0, address);
      raw.send(Envelope.encode(descriptor, Map.of(), ByteBuffer.wrap(body)), null, true);
      Message got = next(consumer);
      try {
        if (got instanceof StreamMessage stream) {
          stream.readObject();
        } else {
          got.getBody(Object.class);
        }
      } catch (MessageFormatException expected) {
        refused++;
      }
    }
    raw.close();
    client.stopReconnecting();
    client.close();
    assertThat(refused).isBetween(300, 599);
  }

  @Test
  void aForeignMessageIsCopiedAndStamped() throws JMSException {
    MapMessage inner = session.createMapMessage();
    inner.setInt("n", 1);
    inner.setStringProperty("colour", "red");
    inner.setJMSReplyTo((Queue) () -> "THEIRS");
    MapMessage foreign = mock(MapMessage.class, delegatesTo(inner));

    MapMessage got = roundTrip(foreign);
    assertThat(got.getInt("n")).isEqualTo(1);
    assertThat(got.getStringProperty("colour")).isEqualTo("red");
    assertThat(got.getJMSReplyTo()).isEqualTo(new PosternQueue("THEIRS"));
    assertThat(foreign.getJMSMessageID()).isEqualTo(got.getJMSMessageID());
  }

  @Test
  void aUrisOptionsOverrideTheProducer() throws JMSException {
    String options = "?persistence=1&priority=8&expiry=90000&targetClient=1&CCSID=1208";
    Message sent = session.createMessage();
    sent.setStringProperty("colour", "red");
    session.createProducer(session.createQueue(qm.queue + options)).send(sent);

    Message got = next(session.createConsumer(qm.queue));
    assertThat(got.getJMSDeliveryMode()).isEqualTo(DeliveryMode.NON_PERSISTENT);
    assertThat(got.getJMSPriority()).isEqualTo(8);
    assertThat(got.getJMSExpiration() - got.getJMSTimestamp()).isEqualTo(90_000);
    assertThat(got.propertyExists("colour")).isFalse();
  }
}
