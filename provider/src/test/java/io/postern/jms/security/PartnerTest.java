package io.postern.jms.security;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.postern.jms.PosternQueue;
import io.postern.manager.QueueManager;
import io.postern.transport.message.PropertyNames;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.Session;
import java.io.IOException;
import java.time.Duration;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** What a message may reach at the far end of a channel. Ann may do anything at the near end. */
class PartnerTest extends Secured {
  private QueueManager near;
  private QueueManager far;
  private Session ann;

  @BeforeEach
  void start() throws IOException, JMSException {
    far = closing(builder("FAR").start());
    far.mqsc(
        user("link", "")
            + user("root", "ADMIN(YES)")
            + """
            DEFINE QLOCAL(ORDERS)
            DEFINE QLOCAL(PAYROLL)
            DEFINE CHANNEL(C) CHLTYPE(RCVR)
            SET AUTHREC OBJTYPE(QMGR) PRINCIPAL('link') AUTHADD(CONNECT,SETALL)
            SET AUTHREC PROFILE(ORDERS) OBJTYPE(QUEUE) PRINCIPAL('link') AUTHADD(PUT)
            SET AUTHREC PROFILE('SYSTEM.DEAD.**') OBJTYPE(QUEUE) PRINCIPAL('link') AUTHADD(PUT)
            """);
    near = closing(builder("NEAR").start());
    near.mqsc(
        user("ann", "")
            + """
            DEFINE QLOCAL(FAR) USAGE(XMITQ)
            DEFINE CHANNEL(C) CHLTYPE(SDR) XMITQ(FAR) CONNAME('127.0.0.1(%d)') USERID('link') PASSWORD('%s')
            """
                .formatted(far.port(), PASSWORD));
    ann = session(near, "ann");
  }

  private Message nextAtFar(String queue) throws JMSException {
    return next(session(far, "root").createConsumer(new PosternQueue(queue)));
  }

  @Test
  void aPartnerWithoutItsPasswordIsRefused() {
    assertThat(near.mqsc("PING CHANNEL(C)")).contains("FAR");
    assertThatThrownBy(() -> near.mqsc("ALTER CHANNEL(C) PASSWORD('old')\nPING CHANNEL(C)"))
        .hasMessageContaining("is wrong");
  }

  @Test
  void noReportReachesAQueueThatThePartnerCouldNot() throws JMSException {
    Message request = ann.createMessage();
    request.setJMSReplyTo(ann.createQueue("queue://FAR/PAYROLL"));
    request.setIntProperty("JMS_IBM_Report_COA", 1 << 8);
    request.setIntProperty("JMS_IBM_Report_COD", 1 << 11);
    request.setIntProperty("JMS_IBM_Report_Exception", 1 << 24);
    ann.createProducer(ann.createQueue("queue://FAR/ORDERS")).send(request);
    send(ann, ann.createQueue("queue://FAR/ORDERS"), "behind it");
    Message letter = nextAtFar("SYSTEM.DEAD.LETTER.QUEUE");
    assertThat(letter.getIntProperty(PropertyNames.DEAD_REASON)).isEqualTo(2035);
    assertThat(letter.getJMSReplyTo()).isNull();
    assertThat(nextAtFar("ORDERS").getBody(String.class)).isEqualTo("behind it");
    assertThat(far.mqsc("DIS QSTATUS(PAYROLL)")).contains("MSGSIN(0)");
  }

  @Test
  void withoutAuthorityOnTheDeadLetterQueueTheChannelWaitsAndLosesNothing() throws JMSException {
    far.mqsc("DELETE AUTHREC PROFILE('SYSTEM.DEAD.**') OBJTYPE(QUEUE) PRINCIPAL('link')");
    send(ann, ann.createQueue("queue://FAR/PAYROLL"), "raise");
    await()
        .atMost(Duration.ofMillis(PATIENCE_MS))
        .untilAsserted(
            () ->
                assertThat(far.mqsc("DIS CHSTATUS(C)"))
                    .contains("PAUSED", "No PUT authority on queue PAYROLL"));
    far.mqsc("SET AUTHREC PROFILE(PAYROLL) OBJTYPE(QUEUE) PRINCIPAL('link') AUTHADD(PUT)");
    assertThat(nextAtFar("PAYROLL").getBody(String.class)).isEqualTo("raise");
  }

  @Test
  void putautCtxChecksTheSendingUserToo() throws JMSException {
    far.mqsc("ALTER CHANNEL(C) PUTAUT(CTX)");
    send(ann, ann.createQueue("queue://FAR/ORDERS"), "first");
    assertThat(nextAtFar("SYSTEM.DEAD.LETTER.QUEUE").getBody(String.class)).isEqualTo("first");
    far.mqsc("SET AUTHREC PROFILE(ORDERS) OBJTYPE(QUEUE) PRINCIPAL('ann') AUTHADD(PUT)");
    send(ann, ann.createQueue("queue://FAR/ORDERS"), "second");
    assertThat(nextAtFar("ORDERS").getBody(String.class)).isEqualTo("second");
  }
}
