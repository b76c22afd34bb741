package io.postern.server.distributed;

import static io.postern.server.distributed.Node.assertRefused;
import static io.postern.server.distributed.Node.next;
import static org.assertj.core.api.Assertions.assertThat;

import io.postern.jms.PosternConnectionFactory;
import io.postern.jms.PosternQueue;
import io.postern.jms.PosternTopic;
import jakarta.jms.Connection;
import jakarta.jms.IllegalStateRuntimeException;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import jakarta.jms.JMSRuntimeException;
import jakarta.jms.Message;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What topics inherit, and the attributes that limit lifetimes, consumers and connections. */
class AttributesTest {
  private static final long HOUR_MS = 3_600_000;
  private static final Class<? extends Exception> REFUSED = JMSRuntimeException.class;
  private static Node node;

  @BeforeAll
  static void start(@TempDir Path folder) throws IOException {
    node = new Node("A", folder);
  }

  @AfterAll
  static void close() {
    node.close();
  }

  private static void publish(String topic) {
    node.producer().send(new PosternTopic(topic), topic);
  }

  private static JMSConsumer subscribe(String topic) {
    return node.context().createConsumer(new PosternTopic(topic));
  }

  @Test
  void aTopicInheritsEachAttributeFromTheNearestThatSetsIt() {
    node.mqsc(
        """
        DEFINE TOPIC(HR) TOPICSTR('hr') PUB(DISABLED) DURSUB(NO)
        DEFINE TOPIC(PAY) TOPICSTR('hr/pay') PUB(ASPARENT)
        DEFINE TOPIC(JUNE) TOPICSTR('hr/pay/june') PUB(ENABLED)
        DEFINE TOPIC(JULY) TOPICSTR('hr/pay/july') DURSUB(YES) SUB(ENABLED)
        """);
    JMSContext context = node.context();

    assertRefused(() -> publish("hr/pay/may"), REFUSED, 2051, "TOPIC(HR) has PUB(DISABLED)");
    publish("hr/pay/june/1");
    assertRefused(
        () -> context.createSharedDurableConsumer(new PosternTopic("hr/pay/june"), "june"),
        REFUSED,
        2503,
        "TOPIC(HR) has DURSUB(NO)");
    subscribe("hr/pay/june").close();
    context.createSharedDurableConsumer(new PosternTopic("hr/pay/july"), "july").close();

    node.mqsc("ALTER TOPIC(JULY) DURSUB(ASPARENT)", "ALTER TOPIC(SYSTEM.BASE.TOPIC) SUB(DISABLED)");
    try {
      assertRefused(() -> subscribe("any"), REFUSED, 2503, "SYSTEM.BASE.TOPIC");
      context.createSharedDurableConsumer(new PosternTopic("hr/pay/july"), "july").close();
    } finally {
      node.mqsc("ALTER TOPIC(SYSTEM.BASE.TOPIC) SUB(ENABLED)");
    }
  }

  @ParameterizedTest
  @CsvSource({
    "sport/#, false",
    "#, false",
    "sport/+/home, false",
    "sport/#/home, false",
    "sport/chess/#, true",
    "sport/chess/+, true",
    "sport/chess/home, true"
  })
  void aBlockedTopicIsHiddenFromWildcardsThatBeginAboveIt(String pattern, boolean reaches)
      throws JMSException {
    node.mqsc(
        "DEFINE TOPIC(CHESS) TOPICSTR('sport/chess') WILDCARD(BLOCK) REPLACE",
        "DEFINE QLOCAL(SPORT) REPLACE",
        "DEFINE SUB(SPORT) TOPICSTR('" + pattern + "') DEST(SPORT)");
    try (JMSConsumer subscriber = subscribe(pattern)) {
      publish("sport/chess/home");
      assertThat(subscriber.receiveNoWait() != null).isEqualTo(reaches);
      node.expect("SPORT", reaches ? new String[] {"sport/chess/home"} : new String[0]);

      node.mqsc("ALTER TOPIC(CHESS) WILDCARD(PASSTHRU)");
      publish("sport/chess/home");
      next(subscriber);
      node.expect("SPORT", "sport/chess/home");
    } finally {
      node.mqsc("DELETE SUB(SPORT)");
    }
  }

  @Test
  void theLeastCapOnTheWayLimitsALife() throws JMSException {
    node.mqsc(
        """
        DEFINE QLOCAL(CAPPED.COPY) CAPEXPRY(288000)
        DEFINE QLOCAL(CAPPED) CAPEXPRY(144000) STREAMQ(CAPPED.COPY)
        DEFINE QALIAS(SOONER) TARGET(CAPPED) CAPEXPRY(72000)
        DEFINE TOPIC(BRIEF) TOPICSTR('brief') CAPEXPRY(36000)
        DEFINE TOPIC(KEPT) TOPICSTR('brief/kept') CAPEXPRY(NOLIMIT)
        DEFINE SUB(BRIEF) TOPICSTR('brief/#') DEST(CAPPED)
        """);

    node.send("CAPPED", "no expiry of its own");
    node.producer().setTimeToLive(9 * HOUR_MS).send(new PosternQueue("SOONER"), "later");
    node.producer().setTimeToLive(3 * HOUR_MS).send(new PosternQueue("CAPPED"), "earlier");
    publish("brief/any");
    publish("brief/kept");

    for (long hours : List.of(4, 2, 3, 1, 4)) {
      assertThat(hoursToLive(node.take("CAPPED"))).isEqualTo(hours);
      assertThat(hoursToLive(node.take("CAPPED.COPY"))).isEqualTo(8);
    }
  }

  private static long hoursToLive(Message message) throws JMSException {
    return Math.round((double) (message.getJMSExpiration() - message.getJMSTimestamp()) / HOUR_MS);
  }

  @Test
  void aCappedMessageExpiresOnItsQueue() {
    node.mqsc("DEFINE QLOCAL(FLEETING) CAPEXPRY(1)");
    node.send("FLEETING", "gone");
    node.awaitDisplay("QSTATUS(FLEETING)", "MSGSIN(1)", "CURDEPTH(0)");
  }

  @Test
  void anExclusiveQueueHasOneConsumerAndAnyBrowsers() throws JMSException {
    node.mqsc("DEFINE QLOCAL(ONE) DEFSOPT(EXCL)");
    PosternQueue queue = new PosternQueue("ONE");
    JMSConsumer first = node.context().createConsumer(queue);

    assertRefused(
        () -> node.context().createConsumer(queue),
        IllegalStateRuntimeException.class,
        2042,
        "ONE");
    assertThat(node.context().createBrowser(queue).getEnumeration().hasMoreElements()).isFalse();
    first.close();
    node.expect("ONE");
  }

  @Test
  void aChannelLimitsTheConnectionsFromOneAddress() throws JMSException {
    node.mqsc("DEFINE CHANNEL(APP) CHLTYPE(SVRCONN) MAXINSTC(1)");
    PosternConnectionFactory factory = node.factory("channel=APP&reconnectMs=0");
    Connection first = factory.createConnection();

    assertRefused(factory::createConnection, JMSException.class, 2537, "MAXINSTC(1)");
    new PosternConnectionFactory("vm://A?channel=APP").createConnection().close();
    first.close();
    node.awaitDisplay("CHSTATUS(APP)", "STATUS(INACTIVE)");
    factory.createConnection().close();
  }
}
