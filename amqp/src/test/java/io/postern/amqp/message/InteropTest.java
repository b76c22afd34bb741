package io.postern.amqp.message;

import static io.postern.amqp.message.Wire.bytes;
import static io.postern.amqp.message.Wire.content;
import static io.postern.amqp.message.Wire.section;
import static org.assertj.core.api.Assertions.assertThat;

import io.postern.jms.PosternConnectionFactory;
import io.postern.jms.Proxy;
import io.postern.manager.QueueManager;
import io.postern.transport.frame.ManagerFrame.Deliver;
import jakarta.jms.BytesMessage;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import jakarta.jms.MapMessage;
import jakarta.jms.Message;
import jakarta.jms.ObjectMessage;
import jakarta.jms.Queue;
import jakarta.jms.StreamMessage;
import jakarta.jms.TextMessage;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Date;
import java.util.Deque;
import java.util.Enumeration;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.qpid.jms.JmsConnectionFactory;
import org.apache.qpid.proton.amqp.Binary;
import org.apache.qpid.proton.amqp.Symbol;
import org.apache.qpid.proton.amqp.UnsignedInteger;
import org.apache.qpid.proton.amqp.UnsignedLong;
import org.apache.qpid.proton.amqp.messaging.Accepted;
import org.apache.qpid.proton.amqp.messaging.AmqpValue;
import org.apache.qpid.proton.amqp.messaging.ApplicationProperties;
import org.apache.qpid.proton.amqp.messaging.Footer;
import org.apache.qpid.proton.amqp.messaging.Header;
import org.apache.qpid.proton.amqp.messaging.MessageAnnotations;
import org.apache.qpid.proton.amqp.messaging.Properties;
import org.apache.qpid.proton.amqp.messaging.Rejected;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** AMQP and JMS programs on two queue managers, with a channel each way. */
@Tag("long")
class InteropTest {
  private static final int PATIENCE_MS = 60_000;
  private static final String QPID = "qpid";
  private static final String POSTERN = "postern";

  @TempDir private Path folder;
  private final Deque<AutoCloseable> opened = new ArrayDeque<>();
  private final Properties properties = new Properties();
  private QueueManager shop;
  private QueueManager bank;

  @BeforeEach
  void start() throws IOException {
    shop = start("SHOP");
    bank = start("BANK");
    link(shop, bank);
    link(bank, shop);
  }

  private QueueManager start(String name) throws IOException {
    String queues = "DEFINE QLOCAL(WORK) REPLACE\nDEFINE QLOCAL(REPLIES) REPLACE";
    return closing(
        QueueManager.builder(name).data(folder.resolve(name)).listen(0).mqsc(queues).start());
  }

  private static void link(QueueManager from, QueueManager to) {
    to.mqsc("DEFINE CHANNEL(TO.%s) CHLTYPE(RCVR)".formatted(to.name()));
    from.mqsc(
        """
        DEFINE QLOCAL(%1$s) USAGE(XMITQ)
        DEFINE CHANNEL(TO.%1$s) CHLTYPE(SDR) XMITQ(%1$s) CONNAME('127.0.0.1(%2$s)')
        START CHANNEL(TO.%1$s)
        """
            .formatted(to.name(), to.port()));
  }

  @AfterEach
  void stop() throws Exception {
    while (!opened.isEmpty()) {
      opened.pop().close();
    }
  }

  private <T extends AutoCloseable> T closing(T resource) {
    opened.push(resource);
    return resource;
  }

  private JMSContext jms(String client, int port) {
    return closing(
        client.equals(QPID)
            ? new JmsConnectionFactory("amqp://127.0.0.1:" + port).createContext()
            : new PosternConnectionFactory("tcp://127.0.0.1:" + port).createContext());
  }

  private static Message next(JMSConsumer consumer) {
    Message message = consumer.receive(PATIENCE_MS);
    assertThat(message).isNotNull();
    return message;
  }

  private static JMSConsumer work(JMSContext context, String selector) {
    return context.createConsumer(context.createQueue("WORK"), selector);
  }

  @Test
  void nothingIsLostThroughAChannelARestartAndTheDeadLetterQueue() throws IOException {
    Header header = new Header();
    header.setDurable(true);
    properties.setMessageId(UUID.randomUUID());
    properties.setCorrelationId(UnsignedLong.valueOf(7));
    properties.setContentType(Symbol.valueOf("application/x-order"));
    Map<String, Object> own = Map.of("due", new Date(5), "key", new Binary(new byte[] {1}));
    byte[] sent =
        bytes(
            header,
            new MessageAnnotations(Map.of(Symbol.valueOf("x-opt-path"), List.of("a", "b"))),
            properties,
            new ApplicationProperties(own),
            new AmqpValue(Map.of("lines", List.of(Map.of("count", UnsignedInteger.ONE)))),
            new Footer(Map.of(Symbol.valueOf("x-opt-sum"), 42L)));
    assertThat(closing(new RawClient(shop.port())).send("queue://BANK/WORK", sent))
        .isInstanceOf(Accepted.class);

    RawClient first = closing(new RawClient(bank.port()));
    assertThat(content(first.receive("WORK", new Rejected()))).isEqualTo(content(sent));
    // Its answer follows the rejection on to the disk.
    first.send("REPLIES", sent);
    shop.close();
    bank.close();
    bank = start("BANK");

    byte[] dead = closing(new RawClient(bank.port())).receive("SYSTEM.DEAD.LETTER.QUEUE");
    List<Object> sections = Wire.sections(dead);
    Map<String, Object> marked = section(dead, ApplicationProperties.class).getValue();
    assertThat(marked).containsAllEntriesOf(own).containsKey("JMS_Postern_DeadReason").hasSize(5);
    sections.replaceAll(
        one -> one instanceof ApplicationProperties ? new ApplicationProperties(own) : one);
    assertThat(content(bytes(sections.toArray()))).isEqualTo(content(sent));
  }

  @Test
  void aJmsResponderAnswersEachTypeOfIdByEitherHabit() throws Exception {
    RawClient requester = closing(new RawClient(shop.port()));
    JMSContext responder = jms(POSTERN, bank.port());
    JMSConsumer requests = work(responder, null);
    properties.setReplyTo("REPLIES");
    for (Object id :
        List.of("seven", UUID.randomUUID(), UnsignedLong.valueOf(7), new Binary(new byte[] {7}))) {
      properties.setMessageId(id);
      properties.setCorrelationId(id);
      requester.send("queue://BANK/WORK", bytes(properties));
      Message request = next(requests);
      for (String given : List.of(request.getJMSMessageID(), request.getJMSCorrelationID())) {
        responder.createProducer().setJMSCorrelationID(given).send(request.getJMSReplyTo(), "ok");
        assertThat(section(requester.receive("REPLIES"), Properties.class).getCorrelationId())
            .isEqualTo(id);
      }
    }
  }

  @ParameterizedTest
  @CsvSource({"qpid, postern", "postern, qpid", "qpid, qpid"})
  void aRequesterSelectsItsReplyFromATemporaryQueue(String asking, String answering)
      throws JMSException {
    JMSContext requester = jms(asking, shop.port());
    Queue replies = requester.createTemporaryQueue();
    Message sent = requester.createTextMessage("pay");
    sent.setJMSReplyTo(replies);
    requester.createProducer().send(requester.createQueue("queue://BANK/WORK"), sent);
    String id = sent.getJMSMessageID();

    JMSContext responder = jms(answering, bank.port());
    Message request = next(work(responder, "JMSMessageID = '" + id + "'"));
    responder
        .createProducer()
        .setJMSCorrelationID(request.getJMSMessageID())
        .send(request.getJMSReplyTo(), "paid");
    Message reply = next(requester.createConsumer(replies, "JMSCorrelationID = '" + id + "'"));
    assertThat(reply.getBody(String.class)).isEqualTo("paid");
  }

  @Test
  void aClientFromBeforeAmqpAnswersWithTheRequestersOwnId() throws Exception {
    AtomicReference<String> seenId = new AtomicReference<>();
    Proxy proxy = closing(new Proxy());
    proxy.forwardTo(shop.port());
    proxy.rewrite(frame -> Proxy.asVersion(3, frame));
    proxy.observe(
        frame -> {
          if (frame instanceof Deliver delivery) {
            seenId.set(delivery.message().id().toString());
          }
        });
    RawClient requester = closing(new RawClient(shop.port()));
    properties.setMessageId(UUID.randomUUID());
    properties.setReplyTo("REPLIES");
    requester.send("WORK", bytes(properties));

    Message request = next(work(jms(POSTERN, proxy.port()), null));
    jms(POSTERN, proxy.port())
        .createProducer()
        .setJMSCorrelationID(seenId.get())
        .send(request.getJMSReplyTo(), "ok");
    assertThat(section(requester.receive("REPLIES"), Properties.class).getCorrelationId())
        .isEqualTo(properties.getMessageId());
  }

  @Test
  void aReportIsCorrelatedWithTheSendersOwnId() throws IOException {
    RawClient sender = closing(new RawClient(shop.port()));
    properties.setMessageId(UnsignedLong.valueOf(7));
    properties.setReplyTo("REPLIES");
    int arrivalWithFullData = 1792;
    sender.send(
        "queue://BANK/WORK",
        bytes(
            properties,
            new ApplicationProperties(Map.of("JMS_IBM_Report_COA", arrivalWithFullData))));
    assertThat(section(sender.receive("REPLIES"), Properties.class).getCorrelationId())
        .isEqualTo(properties.getMessageId());
  }

  @ParameterizedTest
  @CsvSource({"qpid, postern", "postern, qpid"})
  void eachKindOfJmsMessageCrossesBetweenTheProtocols(String sending, String receiving)
      throws JMSException {
    JMSContext sender = jms(sending, shop.port());
    StreamMessage stream = sender.createStreamMessage();
    stream.writeChar('é');
    Queue queue = sender.createQueue("WORK");
    sender
        .createProducer()
        .setPriority(7)
        .setJMSType("order")
        .setJMSReplyTo(sender.createTopic("prices/eu"))
        .setProperty("JMSXGroupID", "g")
        .setProperty("count", (short) 3)
        .send(queue, sender.createMessage())
        .send(queue, "téa")
        .send(queue, sender.createTextMessage())
        .send(queue, new byte[] {1, 2})
        .send(queue, Map.<String, Object>of("n", 1L))
        .send(queue, stream)
        .send(queue, new Date(5))
        .send(queue, sender.createObjectMessage());

    JMSContext receiver = jms(receiving, shop.port());
    JMSConsumer consumer = work(receiver, "count = 3 AND JMSType = 'order' AND JMSPriority = 7");
    Message plain = next(consumer);
    assertThat(plain).isNotInstanceOfAny(TextMessage.class, BytesMessage.class);
    assertThat(plain.getJMSReplyTo()).isEqualTo(receiver.createTopic("prices/eu"));
    assertThat(plain.getJMSDestination()).isEqualTo(receiver.createQueue("WORK"));
    assertThat(plain.getObjectProperty("count")).isEqualTo((short) 3);
    assertThat(plain.getStringProperty("JMSXGroupID")).isEqualTo("g");
    Enumeration<?> names = plain.getPropertyNames();
    for (Object name : Collections.list(names)) {
      assertThat((String) name).matches("count|JMSX(GroupID|DeliveryCount|AppID)");
      assertThat(plain.getObjectProperty((String) name)).isNotInstanceOf(byte[].class);
    }
    assertThat(((TextMessage) next(consumer)).getText()).isEqualTo("téa");
    assertThat(((TextMessage) next(consumer)).getText()).isNull();
    assertThat(((BytesMessage) next(consumer)).getBody(byte[].class)).containsExactly(1, 2);
    assertThat(((MapMessage) next(consumer)).getObject("n")).isEqualTo(1L);
    assertThat(((StreamMessage) next(consumer)).readObject()).isEqualTo('é');
    assertThat(((ObjectMessage) next(consumer)).getObject()).isEqualTo(new Date(5));
    assertThat(((ObjectMessage) next(consumer)).getObject()).isNull();
  }
}
