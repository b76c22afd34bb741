package io.postern.server.distributed;

import static io.postern.server.distributed.Node.assertRefused;
import static io.postern.server.distributed.Node.next;
import static org.assertj.core.api.Assertions.assertThat;

import io.postern.jms.PosternQueue;
import jakarta.jms.DeliveryMode;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import jakarta.jms.JMSProducer;
import jakarta.jms.JMSRuntimeException;
import jakarta.jms.Message;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Reports on what A sends to B, which come home to the queue REPORTS. */
class ReportsTest {
  private static final String BODY = "0123456789".repeat(30);
  private static final int ARRIVED = 259;
  private static final int DELIVERED = 260;
  private static final int EXPIRED = 258;

  private static Node a;
  private static Node b;

  @BeforeAll
  static void link(@TempDir Path folder) throws IOException {
    a = new Node("A", folder);
    b = new Node("B", folder);
    a.linkTo(b);
    b.linkTo(a);
    a.mqsc("DEFINE QLOCAL(REPORTS)", "DEFINE QLOCAL(UNSERVED) USAGE(XMITQ)");
    b.mqsc("DEFINE QLOCAL(IN)");
  }

  @AfterAll
  static void close() {
    List.of(a, b).forEach(Node::close);
  }

  /** A marker follows any report over the channels, so that none can be missed by looking early. */
  @AfterEach
  void findNoOtherReport() throws JMSException {
    a.send("queue://B/IN", "marker");
    b.expect("IN", "marker");
    b.send("queue://A/REPORTS", "marker");
    a.expect("REPORTS", "marker");
  }

  private static JMSProducer asking(String report, int options) {
    return a.producer()
        .setJMSReplyTo(new PosternQueue("REPORTS"))
        .setProperty("JMS_IBM_Report_" + report, options);
  }

  private static Message send(JMSProducer producer, String queue) {
    Message message = a.context().createTextMessage(BODY);
    producer.setPriority(6).send(new PosternQueue(queue), message);
    return message;
  }

  private static void expectReport(Message on, int feedback, int length) throws JMSException {
    Message report = a.take("REPORTS");
    assertThat(report.getIntProperty("JMS_IBM_MsgType")).isEqualTo(4);
    assertThat(report.getIntProperty("JMS_IBM_Feedback")).isEqualTo(feedback);
    assertThat(report.getJMSCorrelationID()).isEqualTo(on.getJMSMessageID());
    assertThat(report.getJMSMessageID()).isNotEqualTo(on.getJMSMessageID());
    assertThat(report.getJMSPriority()).isEqualTo(6);
    assertThat(report.getJMSDeliveryMode()).isEqualTo(DeliveryMode.PERSISTENT);
    assertThat(report.getBody(String.class))
        .isEqualTo(length == 0 ? null : BODY.substring(0, length));
  }

  @ParameterizedTest
  @CsvSource({"256, 0", "768, 100", "1792, 300"})
  void arrivalIsReportedOnceByTheQueueManagerThatOwnsTheQueue(int options, int length)
      throws JMSException {
    expectReport(send(asking("COA", options), "queue://B/IN"), ARRIVED, length);
    b.expect("IN", BODY);
  }

  @ParameterizedTest
  @CsvSource({"2048, 0", "6144, 100", "14336, 300"})
  void deliveryIsReportedOnlyForAGetThatCommits(int options, int length) throws JMSException {
    Message sent = send(asking("COD", options), "queue://B/IN");
    try (JMSContext context = b.context().createContext(JMSContext.SESSION_TRANSACTED)) {
      JMSConsumer consumer = context.createConsumer(new PosternQueue("IN"));
      next(consumer);
      context.rollback();
      next(consumer);
      context.commit();
    }
    expectReport(sent, DELIVERED, length);
  }

  @ParameterizedTest
  @CsvSource({"2097152, 0, B", "6291456, 100, B", "14680064, 300, B", "2097152, 0, UNSERVED"})
  void expiryIsReportedWithNobodyReading(int options, int length, String manager)
      throws JMSException {
    JMSProducer producer = asking("Expiration", options).setTimeToLive(100);
    expectReport(send(producer, "queue://" + manager + "/IN"), EXPIRED, length);
  }

  @ParameterizedTest
  @CsvSource({"16777216, 0", "50331648, 100", "117440512, 300"})
  void anExceptionIsReportedWithItsReason(int options, int length) throws JMSException {
    expectReport(send(asking("Exception", options), "queue://B/NOTHING"), 2085, length);
    b.expectDeadLetter(BODY, 2085);
  }

  @Test
  void discardWithFullDataReturnsTheMessageToItsSender() throws JMSException {
    JMSProducer producer =
        asking("Exception", 117_440_512).setProperty("JMS_IBM_Report_Discard_Msg", 134_217_728);
    expectReport(send(producer, "queue://B/NOTHING"), 2085, BODY.length());
    b.expect(Node.DEAD);
  }

  @Test
  void aReportCanKeepTheIdsOfItsMessage() throws JMSException {
    JMSProducer producer =
        asking("COA", 256)
            .setJMSCorrelationID("order-7")
            .setProperty("JMS_IBM_Report_Pass_Correl_ID", 64)
            .setProperty("JMS_IBM_Report_Pass_Msg_ID", 128);
    Message sent = send(producer, "queue://B/IN");
    Message report = a.take("REPORTS");
    assertThat(report.getJMSCorrelationID()).isEqualTo("order-7");
    assertThat(report.getJMSMessageID()).isEqualTo(sent.getJMSMessageID());
    b.expect("IN", BODY);
  }

  @Test
  void aPutThatRollsBackReportsNoArrival() throws JMSException {
    try (JMSContext context = b.context().createContext(JMSContext.SESSION_TRANSACTED)) {
      context
          .createProducer()
          .setJMSReplyTo(new PosternQueue("queue://A/REPORTS"))
          .setProperty("JMS_IBM_Report_COA", 256)
          .send(new PosternQueue("IN"), BODY);
      context.rollback();
    }
    b.expect("IN");
  }

  @Test
  void aReportWithNoWayHomeIsDeadLettered() throws JMSException {
    send(asking("COA", 1792).setJMSReplyTo(new PosternQueue("queue://Z/Q")), "queue://B/IN");
    assertThat(b.expectDeadLetter(BODY, 2087).getIntProperty("JMS_IBM_Feedback"))
        .isEqualTo(ARRIVED);
    b.expect("IN", BODY);
  }

  @Test
  void aReportNeedsAReplyTo() {
    JMSProducer producer = a.producer().setProperty("JMS_IBM_Report_COA", 256);
    assertRefused(
        () -> send(producer, "queue://B/IN"), JMSRuntimeException.class, 2027, "reply-to");
  }
}
