package io.postern.server.distributed;

import static io.postern.server.distributed.Node.assertRefused;
import static io.postern.server.distributed.Node.next;
import static org.assertj.core.api.Assertions.assertThat;

import io.postern.jms.PosternQueue;
import io.postern.jms.PosternTopic;
import jakarta.jms.DeliveryMode;
import jakarta.jms.InvalidDestinationRuntimeException;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import jakarta.jms.JMSProducer;
import jakarta.jms.Message;
import jakarta.jms.ResourceAllocationRuntimeException;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** SUB objects and streaming queues, on each way by which a message reaches a queue. */
class CopiesTest {
  private static final Class<? extends Exception> NO_ROOM =
      ResourceAllocationRuntimeException.class;
  private static Node a;
  private static Node b;

  @BeforeAll
  static void link(@TempDir Path folder) throws IOException {
    a = new Node("A", folder);
    b = new Node("B", folder);
    a.linkTo(b);
    b.linkTo(a);
  }

  @AfterAll
  static void close() {
    a.close();
    b.close();
  }

  /** Defines a queue that streams to another, whose name ends in .COPY. */
  private static void stream(String queue, String quality, String copyAttributes) {
    a.mqsc(
        "DEFINE QLOCAL(%s.COPY) %s".formatted(queue, copyAttributes),
        "DEFINE QLOCAL(%s) STREAMQ(%1$s.COPY) STRMQOS(%s)".formatted(queue, quality));
  }

  private static void publish(String topic, String text) {
    a.producer().setProperty("letters", text.length()).send(new PosternTopic(topic), text);
  }

  @Test
  void subsFeedLocalAndRemoteQueuesBesideOtherSubscribers() throws JMSException {
    b.mqsc("DEFINE QLOCAL(FED)");
    a.mqsc(
        """
        DEFINE QLOCAL(FED)
        DEFINE QREMOTE(FED.FAR) RNAME(FED) RQMNAME(B)
        DEFINE TOPIC(PRICES) TOPICSTR('prices')
        DEFINE SUB(ALL) TOPICOBJ(PRICES) TOPICSTR('#') DEST(FED)
        DEFINE SUB(AGAIN) TOPICSTR('prices/+') SELECTOR('letters = 4') DEST(FED)
        DEFINE SUB(EU) TOPICSTR('prices/eu') DEST(FED.FAR)
        DEFINE SUB(US) TOPICSTR('prices/us') DEST(FED) DESTQMGR(B)
        """);
    try (JMSConsumer subscriber = a.context().createConsumer(new PosternTopic("prices/us"))) {
      publish("prices/eu", "gold");
      publish("prices/us", "oil");
      publish("other", "gold");
      assertThat(next(subscriber).getBody(String.class)).isEqualTo("oil");
    }
    a.expect("FED", "gold", "gold", "oil");
    b.expect("FED", "gold", "oil");

    a.mqsc("DELETE SUB(ALL)", "ALTER SUB(AGAIN) DESTCORL(0AFF)");
    publish("prices/uk", "oil");
    publish("prices/uk", "gold");
    assertThat(a.take("FED").getJMSCorrelationID()).isEqualTo("ID:0aff" + "0".repeat(44));
    a.expect("FED");
  }

  @Test
  void aPublicationThatASubCannotTakeGoesToNobody() throws JMSException {
    a.mqsc(
        """
        DEFINE QLOCAL(ROOMY)
        DEFINE QLOCAL(TIGHT) MAXDEPTH(3)
        DEFINE SUB(ROOMY) TOPICSTR('tight') DEST(ROOMY)
        DEFINE SUB(TIGHT1) TOPICSTR('tight') DEST(TIGHT)
        DEFINE SUB(TIGHT2) TOPICSTR('tight') DEST(TIGHT)
        """);
    JMSProducer producer = a.producer().setDeliveryMode(DeliveryMode.NON_PERSISTENT);
    producer.send(new PosternTopic("tight"), "fits");

    assertRefused(
        () -> producer.send(new PosternTopic("tight"), "no"), NO_ROOM, 2053, "SUB(TIGHT2)");
    a.expect("ROOMY", "fits");
    a.expect("TIGHT", "fits", "fits");
  }

  @Test
  void aStreamedCopyKeepsItsIdsButNotItsExpiryOrReports() throws JMSException {
    stream("PAY", "MUSTDUP", "");
    a.mqsc("DEFINE QLOCAL(PAY.REPORTS)", "DEFINE QALIAS(PAY.ALIAS) TARGET(PAY)");
    a.producer()
        .setTimeToLive(3_600_000)
        .setJMSCorrelationID("order-1")
        .setProperty("total", 12)
        .setProperty("JMS_IBM_Report_COD", 2048)
        .setJMSReplyTo(new PosternQueue("PAY.REPORTS"))
        .send(new PosternQueue("PAY.ALIAS"), "pay");

    Message copy = a.take("PAY.COPY");
    a.expect("PAY.REPORTS");
    Message original = a.take("PAY");
    assertThat(a.take("PAY.REPORTS").getJMSCorrelationID()).isEqualTo(original.getJMSMessageID());
    assertThat(original.getJMSExpiration()).isPositive();
    assertThat(copy.getJMSExpiration()).isZero();
    assertThat(copy.getJMSMessageID()).isEqualTo(original.getJMSMessageID());
    assertThat(copy.getJMSCorrelationID()).isEqualTo("order-1");
    assertThat(copy.getIntProperty("total")).isEqualTo(12);
    assertThat(copy.getBody(String.class)).isEqualTo("pay");
  }

  @ParameterizedTest
  @ValueSource(ints = {DeliveryMode.PERSISTENT, DeliveryMode.NON_PERSISTENT})
  void onlyBestEffortLetsAMessageGoWithoutItsCopy(int mode) throws JMSException {
    String must = "MUST" + mode;
    String best = "BEST" + mode;
    stream(must, "MUSTDUP", "MAXDEPTH(1)");
    stream(best, "BESTEF", "MAXDEPTH(1)");
    JMSProducer producer = a.producer().setDeliveryMode(mode);
    producer
        .send(new PosternQueue(must), "1")
        .send(new PosternQueue(best), "1")
        .send(new PosternQueue(best), "2");

    assertRefused(() -> producer.send(new PosternQueue(must), "2"), NO_ROOM, 2053, "STREAMQ");
    a.expect(must, "1");
    a.expect(must + ".COPY", "1");
    a.expect(best, "1", "2");
    a.expect(best + ".COPY", "1");
  }

  @Test
  void aTransactionHoldsItsCopiesPlacesUntilItEnds() throws JMSException {
    stream("TX", "MUSTDUP", "MAXDEPTH(1)");
    try (JMSContext transacted = a.factory("").createContext(JMSContext.SESSION_TRANSACTED)) {
      transacted.createProducer().send(new PosternQueue("TX"), "undone");
      assertRefused(() -> a.send("TX", "no room"), NO_ROOM, 2053, "TX.COPY");
      a.expect("TX.COPY");
      transacted.rollback();
      transacted.createProducer().send(new PosternQueue("TX"), "done");
      transacted.commit();
    }
    a.expect("TX", "done");
    a.expect("TX.COPY", "done");
  }

  @Test
  void whatAChannelBringsIsStreamedOrDeadLetteredWhole() throws JMSException {
    stream("FAR", "MUSTDUP", "MAXMSGL(10)");
    b.send("queue://A/FAR", "too long for the copy", "short");

    a.expect("FAR", "short");
    a.expect("FAR.COPY", "short");
    a.expectDeadLetter("too long for the copy", 2030);
  }

  @Test
  void aDeadLetterIsStreamedWithItsReason() throws JMSException {
    b.mqsc("DEFINE QLOCAL(DEAD.COPY)", "ALTER QLOCAL(" + Node.DEAD + ") STREAMQ(DEAD.COPY)");
    a.send("queue://B/TYPO", "lost");

    b.expectDeadLetter("lost", 2085);
    assertThat(b.take("DEAD.COPY").getIntProperty("JMS_Postern_DeadReason")).isEqualTo(2085);
  }

  @Test
  void aStreamToATopicMakesManyCopiesAndCannotLoop() throws JMSException {
    a.mqsc(
        """
        DEFINE TOPIC(FAN) TOPICSTR('fan')
        DEFINE QALIAS(FAN.OUT) TARGET(FAN) TARGTYPE(TOPIC)
        DEFINE QLOCAL(FAN) STREAMQ(FAN.OUT) STRMQOS(MUSTDUP)
        DEFINE QLOCAL(FAN.COPY)
        DEFINE SUB(FAN) TOPICOBJ(FAN) DEST(FAN.COPY)
        """);
    try (JMSConsumer subscriber = a.context().createConsumer(new PosternTopic("fan"))) {
      a.send("FAN", "many");
      assertThat(next(subscriber).getBody(String.class)).isEqualTo("many");
    }
    a.mqsc("DEFINE SUB(LOOP) TOPICOBJ(FAN) DEST(FAN)");

    assertRefused(
        () -> a.send("FAN", "loop"),
        InvalidDestinationRuntimeException.class,
        2045,
        "not streamed again");
    a.expect("FAN", "many");
    a.expect("FAN.COPY", "many");
  }
}
