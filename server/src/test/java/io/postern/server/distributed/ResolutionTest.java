package io.postern.server.distributed;

import static io.postern.server.distributed.Node.assertRefused;
import static io.postern.server.distributed.Node.next;
import static org.assertj.core.api.Assertions.assertThat;

import io.postern.jms.PosternQueue;
import io.postern.jms.PosternTopic;
import jakarta.jms.DeliveryMode;
import jakarta.jms.Destination;
import jakarta.jms.InvalidDestinationRuntimeException;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSException;
import jakarta.jms.JMSProducer;
import jakarta.jms.Message;
import jakarta.jms.Queue;
import jakarta.jms.TemporaryQueue;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Names on three queue managers in a line: A and C reach each other only through B. */
class ResolutionTest {
  private static Node a;
  private static Node b;
  private static Node c;

  @BeforeAll
  static void link(@TempDir Path folder) throws IOException {
    a = new Node("A", folder);
    b = new Node("B", folder);
    c = new Node("C", folder);
    a.linkTo(b);
    b.linkTo(a);
    b.linkTo(c);
    c.linkTo(b);
    b.mqsc("DEFINE QLOCAL(IN)");
    c.mqsc("DEFINE QLOCAL(IN)", "ALTER QMGR DEFXMITQ(B)");
    a.mqsc(
        """
        DEFINE QLOCAL(IN)
        DEFINE QMODEL(MODEL)
        DEFINE TOPIC(NEWS) TOPICSTR('news/eu')
        DEFINE QALIAS(ALIAS) TARGET(IN)
        DEFINE QALIAS(ALIAS.REMOTE) TARGET(REMOTE)
        DEFINE QALIAS(ALIAS.TOPIC) TARGET(NEWS) TARGTYPE(TOPIC)
        DEFINE QALIAS(ALIAS.ALIAS) TARGET(ALIAS)
        DEFINE QALIAS(ALIAS.NOTHING) TARGET(NOTHING)
        DEFINE QREMOTE(REMOTE) RNAME(IN) RQMNAME(B)
        DEFINE QREMOTE(REMOTE.FAR) RNAME(IN) RQMNAME(C) XMITQ(B)
        DEFINE QREMOTE(REMOTE.SELF) RNAME(IN) RQMNAME(A)
        DEFINE QREMOTE(REMOTE.CIRCLE) RNAME(REMOTE.CIRCLE) RQMNAME(A)
        DEFINE QREMOTE(REMOTE.NOWAY) RNAME(IN) RQMNAME(NOWHERE)
        DEFINE QREMOTE(XMITQ.MISSING) RNAME(IN) RQMNAME(B) XMITQ(NOTHING)
        DEFINE QREMOTE(XMITQ.ALIAS) RNAME(IN) RQMNAME(B) XMITQ(ALIAS)
        DEFINE QREMOTE(XMITQ.NORMAL) RNAME(IN) RQMNAME(B) XMITQ(IN)
        DEFINE QREMOTE(C) RQMNAME(C) XMITQ(B)
        DEFINE QREMOTE(BRANCH) RQMNAME(B)
        DEFINE QREMOTE(HOME) RQMNAME(A) XMITQ(B)
        """);
  }

  @AfterAll
  static void close() {
    List.of(a, b, c).forEach(Node::close);
  }

  @ParameterizedTest
  @CsvSource({
    "IN, A",
    "queue:///IN, A",
    "queue://A/IN, A",
    "ALIAS, A",
    "REMOTE.SELF, A",
    "queue://HOME/IN, A",
    "REMOTE, B",
    "ALIAS.REMOTE, B",
    "queue://B/IN, B",
    "queue://BRANCH/IN, B",
    "REMOTE.FAR, C",
    "queue://C/IN, C"
  })
  void aNameLeadsToItsQueue(String name, String manager) throws JMSException {
    a.send(name, name);
    Map.of("A", a, "B", b, "C", c).get(manager).expect("IN", name);
  }

  @ParameterizedTest
  @CsvSource({
    "NOTHING, 2085, NOTHING",
    "in, 2085, in",
    "ALIAS.NOTHING, 2082, NOTHING",
    "ALIAS.ALIAS, 2001, ALIAS.ALIAS",
    "REMOTE.CIRCLE, 2001, circle",
    "queue://NOWHERE/IN, 2087, NOWHERE",
    "REMOTE.NOWAY, 2087, NOWHERE",
    "XMITQ.MISSING, 2196, NOTHING",
    "XMITQ.ALIAS, 2091, ALIAS",
    "XMITQ.NORMAL, 2092, USAGE(XMITQ)",
    "B, 2092, transmission queue",
    "MODEL, 2045, MODEL",
    "BRANCH, 2045, BRANCH",
    "queue://B, 2152, slash",
    "queue:///IN?priorty=1, 2152, priorty",
    "queue:///IN?priority=10, 2152, priority"
  })
  void aNameThatLeadsNowhereIsRefusedWithItsReason(String name, int reason, String naming) {
    assertRefused(
        () -> a.send(name, "lost"), InvalidDestinationRuntimeException.class, reason, naming);
  }

  @ParameterizedTest
  @CsvSource({"NOTHING, 2197", "ALIAS, 2198", "IN, 2199"})
  void aBadDefaultTransmissionQueueHasReasonsOfItsOwn(String queue, int reason) {
    a.mqsc("ALTER QMGR DEFXMITQ(" + queue + ")");
    try {
      assertRefused(
          () -> a.send("queue://NOWHERE/IN", "lost"),
          InvalidDestinationRuntimeException.class,
          reason,
          queue);
    } finally {
      a.mqsc("ALTER QMGR DEFXMITQ(' ')");
    }
  }

  @Test
  void theDefaultTransmissionQueueServesAnyOtherQueueManager() throws JMSException {
    c.send("queue://A/IN", "by default");
    a.expect("IN", "by default");
  }

  @ParameterizedTest
  @ValueSource(strings = {"REMOTE", "ALIAS.REMOTE", "queue://B/IN"})
  void aRemoteQueueCannotBeRead(String name) {
    assertRefused(() -> a.take(name), InvalidDestinationRuntimeException.class, 2045, "remote");
  }

  @Test
  void anAliasCanBeRead() throws JMSException {
    a.send("IN", "through the alias");
    a.expect("ALIAS", "through the alias");
  }

  @Test
  void anAliasOfATopicPublishesEvenWhatAChannelBrings() throws JMSException {
    try (JMSConsumer subscriber = a.context().createConsumer(new PosternTopic("news/eu"))) {
      a.send("ALIAS.TOPIC", "local");
      b.send("queue://A/ALIAS.TOPIC", "remote");
      assertThat(next(subscriber).getBody(String.class)).isEqualTo("local");
      assertThat(next(subscriber).getBody(String.class)).isEqualTo("remote");
    }
  }

  @Test
  void aRoutingLoopEndsOnADeadLetterQueue() throws JMSException {
    a.mqsc("DEFINE QREMOTE(LOOP) RQMNAME(LOOP) XMITQ(B)");
    b.mqsc("DEFINE QREMOTE(LOOP) RQMNAME(LOOP) XMITQ(A)");
    a.send("queue://LOOP/IN", "round and round");
    Message letter = a.expectDeadLetter("round and round", 9003);
    assertThat(letter.getStringProperty("JMS_Postern_DeadText")).contains("16", "MAXHOPS");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aReplyGoesHomeOverTwoHops(boolean temporary) throws JMSException {
    Queue replies = temporary ? a.context().createTemporaryQueue() : new PosternQueue("IN");
    Message sent = a.context().createTextMessage("question");
    a.producer().setJMSReplyTo(replies).send(new PosternQueue("REMOTE.FAR"), sent);

    Message request = c.take("IN");
    assertThat(request.getJMSReplyTo()).hasToString("queue://A/" + replies.getQueueName());
    c.producer()
        .setJMSCorrelationID(request.getJMSMessageID())
        .send(request.getJMSReplyTo(), "answer");

    String selector = "JMSCorrelationID = '" + sent.getJMSMessageID() + "'";
    try (JMSConsumer consumer = a.context().createConsumer(replies, selector)) {
      assertThat(next(consumer).getBody(String.class)).isEqualTo("answer");
    }
  }

  @Test
  void aReplyToATemporaryQueueThatHasGoneIsDeadLettered() throws JMSException {
    TemporaryQueue replies = a.context().createTemporaryQueue();
    a.producer().setJMSReplyTo(replies).send(new PosternQueue("REMOTE"), "question");
    replies.delete();
    b.producer().send(b.take("IN").getJMSReplyTo(), "too late");
    a.expectDeadLetter("too late", 2085);
  }

  @Test
  void aReplyToAliasReplacesBothPartsOfTheAddress() throws JMSException {
    a.mqsc("DEFINE QREMOTE(ANSWERS) RNAME(IN) RQMNAME(HOME)");
    b.mqsc("DEFINE QREMOTE(HOME) RQMNAME(HOME) XMITQ(A)");
    a.producer()
        .setJMSReplyTo(new PosternQueue("ANSWERS"))
        .send(new PosternQueue("REMOTE"), "question");
    Destination replyTo = b.take("IN").getJMSReplyTo();
    assertThat(replyTo).hasToString("queue://HOME/IN");
    b.producer().send(replyTo, "answer");
    a.expect("IN", "answer");
  }

  @Test
  void aReplyToAliasMayHaveATransmissionQueue() throws JMSException {
    a.mqsc("DEFINE QREMOTE(VIA.B) RNAME(IN) RQMNAME(BEYOND) XMITQ(B)");
    JMSProducer producer = a.producer().setJMSReplyTo(new PosternQueue("VIA.B"));
    producer.send(new PosternQueue("REMOTE"), "far").send(new PosternQueue("IN"), "near");

    assertThat(b.take("IN").getJMSReplyTo()).hasToString("queue://BEYOND/IN");
    // From here, only the definition itself leads to BEYOND.
    assertThat(a.take("IN").getJMSReplyTo()).isEqualTo(new PosternQueue("VIA.B"));
  }

  @Test
  void aReplyToThatNamesAThirdQueueManagerIsKept() throws JMSException {
    a.producer()
        .setJMSReplyTo(new PosternQueue("queue://C/IN"))
        .send(new PosternQueue("REMOTE"), "question");
    b.producer().send(b.take("IN").getJMSReplyTo(), "answer");
    c.expect("IN", "answer");
  }

  @Test
  void theDescriptorAndPropertiesCrossChannelsUnchanged() throws JMSException {
    Message sent = a.context().createTextMessage("café");
    a.producer()
        .setPriority(7)
        .setTimeToLive(600_000)
        .setJMSType("order")
        .setJMSCorrelationID("longer than the twenty-four bytes of a CorrelId")
        .setProperty("total", 12L)
        .setProperty("JMS_IBM_MsgType", 2)
        .setProperty("JMS_IBM_Feedback", 65_536)
        .setProperty("JMS_IBM_Format", "ORDER")
        .send(new PosternQueue("REMOTE.FAR"), sent);
    Message got = c.take("IN");
    assertThat(got.getBody(String.class)).isEqualTo("café");
    assertThat(got.getJMSMessageID()).isEqualTo(sent.getJMSMessageID()).matches("ID:[0-9a-f]{48}");
    assertThat(got.getJMSCorrelationID()).isEqualTo(sent.getJMSCorrelationID());
    assertThat(got.getJMSTimestamp()).isEqualTo(sent.getJMSTimestamp());
    assertThat(got.getJMSExpiration()).isEqualTo(sent.getJMSExpiration());
    assertThat(got.getJMSPriority()).isEqualTo(7);
    assertThat(got.getJMSType()).isEqualTo("order");
    assertThat(got.getJMSRedelivered()).isFalse();
    assertThat(got.getObjectProperty("total")).isEqualTo(12L);
    assertThat(got.getIntProperty("JMS_IBM_MsgType")).isEqualTo(2);
    assertThat(got.getIntProperty("JMS_IBM_Feedback")).isEqualTo(65_536);
    assertThat(got.getStringProperty("JMS_IBM_Format")).startsWith("ORDER");
  }

  @Test
  void descriptorPropertiesThatTheSenderLeftOutAreImplied() throws JMSException {
    a.producer().send(new PosternQueue("IN"), new byte[] {1});
    a.producer().setJMSReplyTo(new PosternQueue("IN")).send(new PosternQueue("IN"), "request");
    try (JMSConsumer requests =
        a.context().createConsumer(new PosternQueue("IN"), "JMS_IBM_MsgType = 1")) {
      Message request = next(requests);
      assertThat(request.getStringProperty("JMS_IBM_Format")).isEqualTo("MQSTR   ");
      assertThat(request.getStringProperty("JMS_IBM_PutDate")).matches("\\d{8}");
      assertThat(request.getStringProperty("JMS_IBM_PutTime")).matches("\\d{8}");
      assertThat(request.getIntProperty("JMS_IBM_PutApplType")).isEqualTo(28);
    }
    Message datagram = a.take("IN");
    assertThat(datagram.getIntProperty("JMS_IBM_MsgType")).isEqualTo(8);
    assertThat(datagram.getStringProperty("JMS_IBM_Format")).isBlank();
  }

  @Test
  void theOptionsOfAUriOverrideTheProducer() throws JMSException {
    String uri = "queue://B/IN?persistence=1&priority=8&expiry=600000&targetClient=1&CCSID=1208";
    a.producer().setPriority(1).setProperty("own", true).send(new PosternQueue(uri), "text");
    Message got = b.take("IN");
    assertThat(got.getJMSDeliveryMode()).isEqualTo(DeliveryMode.NON_PERSISTENT);
    assertThat(got.getJMSPriority()).isEqualTo(8);
    assertThat(got.getJMSExpiration()).isEqualTo(got.getJMSTimestamp() + 600_000);
    assertThat(got.propertyExists("own")).isFalse();
  }

  @Test
  void defaultsComeFromTheFirstObjectOnTheWay() throws JMSException {
    a.mqsc("DEFINE QALIAS(CASUAL) TARGET(IN) DEFPSIST(NO) DEFPRTY(2)");
    a.send("queue:///CASUAL?persistence=-1&priority=-1", "text");
    Message got = a.take("IN");
    assertThat(got.getJMSDeliveryMode()).isEqualTo(DeliveryMode.NON_PERSISTENT);
    assertThat(got.getJMSPriority()).isEqualTo(2);
  }
}
