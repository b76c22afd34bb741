package io.postern.jms;

import static io.postern.jms.Fixture.next;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import jakarta.jms.DeliveryMode;
import jakarta.jms.InvalidDestinationException;
import jakarta.jms.InvalidSelectorException;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.Session;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.springframework.beans.factory.support.DefaultListableBeanFactory;
import org.springframework.beans.factory.xml.XmlBeanDefinitionReader;
import org.springframework.core.io.ByteArrayResource;

/** What programs bring from IBM MQ, Artemis and ActiveMQ Classic works, or is refused. */
class ForeignHabitsTest {
  private static final long HOUR_MS = 3_600_000;

  @RegisterExtension static final Fixture QM = new Fixture();

  private JMSContext context;
  private Session session;

  @BeforeEach
  void connect() throws JMSException {
    context = QM.context(Session.AUTO_ACKNOWLEDGE);
    session = QM.session(Session.AUTO_ACKNOWLEDGE);
  }

  private void send(String property, Object value) {
    context.createProducer().setProperty(property, value).send(QM.queue, property);
  }

  private Message take() throws JMSException {
    try (MessageConsumer consumer = session.createConsumer(QM.queue)) {
      return next(consumer);
    }
  }

  @Test
  void theirPropertiesDelayAMessage() throws JMSException {
    send("AMQ_SCHEDULED_DELAY", HOUR_MS);
    send("AMQ_SCHEDULED_DELAY", "" + HOUR_MS);
    send("_AMQ_SCHED_DELIVERY", System.currentTimeMillis() + HOUR_MS);
    send("_AMQ_SCHED_DELIVERY", 1L);
    assertThat(QM.drain(QM.queue)).containsExactly("_AMQ_SCHED_DELIVERY");

    long beforeMs = System.currentTimeMillis();
    send("AMQ_SCHEDULED_DELAY", 50);
    Message delayed = take();
    assertThat(delayed.getJMSDeliveryTime()).isBetween(beforeMs + 50, System.currentTimeMillis());
    assertThat(delayed.propertyExists("AMQ_SCHEDULED_DELAY")).isFalse();
  }

  @Test
  void aTimeToLiveStartsAfterActiveMqsDelay() throws JMSException {
    context
        .createProducer()
        .setTimeToLive(HOUR_MS)
        .setProperty("AMQ_SCHEDULED_DELAY", 50)
        .send(QM.queue, "");
    Message delayed = take();
    assertThat(delayed.getJMSExpiration() - delayed.getJMSTimestamp()).isEqualTo(HOUR_MS + 50);
  }

  @Test
  void aUrisCcsidLabelsBytesThatHaveNoCharacterSetOfTheirOwn() throws JMSException {
    PosternQueue ebcdic = new PosternQueue(QM.queue.getQueueName() + "?CCSID=37&encoding=273");
    context.createProducer().send(ebcdic, new byte[1]);
    assertThat(take().getStringProperty("JMS_IBM_Character_Set")).isEqualTo("IBM037");
    context.createProducer().setProperty("JMS_IBM_Character_Set", 819).send(ebcdic, new byte[1]);
    assertThat(take().getStringProperty("JMS_IBM_Character_Set")).isEqualTo("ISO-8859-1");
    context.createProducer().send(ebcdic, "text");
    assertThat(take().getStringProperty("JMS_IBM_Character_Set")).isEqualTo("UTF-8");
  }

  @Test
  void uriOptionsThatWouldChangeAMessageAreRefusedWithTheAlternative() {
    Map.of(
            "encoding=546", "JMS_IBM_Encoding",
            "messageBody=1", "targetClient=1",
            "mdReadEnabled=true", "JMSXUserID",
            "mdWriteEnabled=TRUE", "setJMSCorrelationID",
            "CCSID=latin", "cannot be")
        .forEach(
            (option, advice) ->
                assertThatThrownBy(() -> new PosternQueue("Q?" + option))
                    .hasMessageContaining(advice));
    String harmless = "Q?messageBody=2&mdReadEnabled=false&mdWriteEnabled=false&mdMessageContext=0";
    assertThat(new PosternQueue(harmless).getQueueName()).isEqualTo("Q");
  }

  @Test
  void artemissGroupIdIsTheStandardOne() throws JMSException {
    send("_AMQ_GROUP_ID", "g");
    assertThat(take().getStringProperty("JMSXGroupID")).isEqualTo("g");
  }

  @Test
  void otherOrdersAreRefusedEvenOnASendThatWouldNotWait() throws JMSException {
    Map.of(
            "AMQ_SCHEDULED_PERIOD", "setDeliveryDelay",
            "AMQ_SCHEDULED_REPEAT", "setDeliveryDelay",
            "AMQ_SCHEDULED_CRON", "setDeliveryDelay",
            "AMQ_SCHEDULER_ACTION", "their own queues",
            "_AMQ_LVQ_NAME", "CAPEXPRY")
        .forEach(
            (name, advice) ->
                assertThatThrownBy(
                        () ->
                            context
                                .createProducer()
                                .setDeliveryMode(DeliveryMode.NON_PERSISTENT)
                                .setProperty(name, "5")
                                .send(QM.queue, ""))
                    .hasMessageContainingAll(name, advice));
    assertThatThrownBy(() -> send("AMQ_SCHEDULED_DELAY", "soon")).hasMessageContaining("number");
    assertThat(QM.drain(QM.queue)).isEmpty();
  }

  @Test
  void theirNamesAreRefusedWithPosternsSpelling() {
    Map.of("a.>", "a/#", "a.#", "a/#", "a.*.c", "a/+/c", "A,B", "DEFINE SUB", "a::q", "Shared")
        .forEach(
            (name, spelling) -> {
              for (var place : List.of(new PosternQueue(name), new PosternTopic(name))) {
                assertThatThrownBy(() -> session.createConsumer(place))
                    .isInstanceOf(InvalidDestinationException.class)
                    .hasMessageContaining(spelling);
                assertThatThrownBy(() -> session.createProducer(place))
                    .hasMessageContaining(spelling);
              }
            });
    assertThatThrownBy(() -> session.createConsumer(new PosternQueue("Consumer.A.VirtualTopic.X")))
        .hasMessageContaining("TOPICSTR('VirtualTopic.X')");
  }

  @Test
  void objectsOfSuchNamesWorkOnceTheyExist() throws JMSException {
    QM.manager.mqsc(
        """
        DEFINE QLOCAL('Consumer.B.VirtualTopic.Y')
        DEFINE SUB(Y) TOPICSTR('VirtualTopic.Y') DEST('Consumer.B.VirtualTopic.Y')
        DEFINE TOPIC(COMMA) TOPICSTR('1,5')
        """);
    QM.put(new PosternTopic("VirtualTopic.Y"), "virtual");
    assertThat(QM.drain(new PosternQueue("Consumer.B.VirtualTopic.Y"))).containsExactly("virtual");
    for (String topic : List.of("1,5", "prices/1,5", "prices.eu")) {
      MessageConsumer consumer = session.createConsumer(new PosternTopic(topic));
      QM.put(new PosternTopic(topic), topic);
      assertThat(Fixture.text(consumer)).isEqualTo(topic);
    }
  }

  @Test
  void ibmsUriOptionsAreRead() throws JMSException {
    String uri = "queue:///" + QM.queue.getQueueName();
    QM.put(new PosternQueue(uri + "?persistence=3&receiveConversion=2"), "high");
    assertThat(take().getJMSDeliveryMode()).isEqualTo(DeliveryMode.PERSISTENT);
    assertThat(new PosternTopic("topic://a/#?brokerVersion=1&wildcardFormat=0").getTopicName())
        .endsWith("a/#");
    assertThatThrownBy(() -> new PosternTopic("topic://a*?wildcardFormat=1"))
        .hasMessageContaining("+ and #");
    assertThatThrownBy(() -> new PosternQueue(uri + "?receiveConversion=9"))
        .hasMessageContaining("cannot be");
  }

  @Test
  void aBinaryCorrelationIdIsSelectedInAnySpelling() throws JMSException {
    for (String test : List.of("= 'ID:AB0C'", "= 'ID:ab0c00'", "IN ('x', 'ID:Ab0C0000')")) {
      for (byte[] id : List.of(new byte[] {-85, 12}, Arrays.copyOf(new byte[] {-85, 12}, 24))) {
        context.createProducer().setJMSCorrelationID("ID:ab0c01").send(QM.queue, "other");
        context.createProducer().setJMSCorrelationIDAsBytes(id).send(QM.queue, "stored");
        try (MessageConsumer consumer =
            session.createConsumer(QM.queue, "JMSCorrelationID " + test)) {
          assertThat(next(consumer).getJMSCorrelationIDAsBytes()).isEqualTo(id);
          assertThat(consumer.receiveNoWait()).isNull();
          context.createProducer().setJMSCorrelationID("ID:AB0C").send(QM.queue, "awaited");
          assertThat(Fixture.text(consumer)).isEqualTo("awaited");
        }
      }
    }
  }

  @Test
  void theManualsSpringBeanIsAQueue() throws IOException {
    String page = Files.readString(Path.of("../docs/migration.md"));
    String bean = page.substring(page.indexOf("<bean "), page.indexOf("</bean>"));
    DefaultListableBeanFactory beans = new DefaultListableBeanFactory();
    XmlBeanDefinitionReader reader = new XmlBeanDefinitionReader(beans);
    reader.setValidating(false);
    String xml = "<beans xmlns='http://www.springframework.org/schema/beans'>%s</bean></beans>";
    reader.loadBeanDefinitions(
        new ByteArrayResource(xml.formatted(bean).getBytes(StandardCharsets.UTF_8)));
    assertThat(beans.getBean("orders")).isEqualTo(new PosternQueue("ORDERS"));
  }

  @Test
  void aSelectorOnTheDeliveryCountIsRefused() {
    assertThatThrownBy(() -> session.createConsumer(QM.queue, "JMSXDeliveryCount < 3"))
        .isInstanceOf(InvalidSelectorException.class)
        .hasMessageContaining("BOTHRESH");
  }

  @Test
  void aCcsidReadsAsACharsetsName() throws JMSException {
    for (var pair :
        Map.of(1208, "UTF-8", 37, "IBM037", 1200, "UTF-16BE", 819, "ISO-8859-1").entrySet()) {
      send("JMS_IBM_Character_Set", pair.getKey());
      assertThat(take().getStringProperty("JMS_IBM_Character_Set")).isEqualTo(pair.getValue());
    }
  }
}
