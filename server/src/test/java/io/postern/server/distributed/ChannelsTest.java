package io.postern.server.distributed;

import static io.postern.server.distributed.Node.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.postern.jms.PosternConnectionFactory;
import io.postern.jms.PosternQueue;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import jakarta.jms.JMSRuntimeException;
import jakarta.jms.Message;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The channel A.B, when its target refuses messages and when an operator steps in. */
class ChannelsTest {
  private static final String TARGET = "queue://B/IN";

  @TempDir private Path folder;
  private Node a;
  private Node b;

  @BeforeEach
  void link() throws IOException {
    a = new Node("A", folder);
    b = new Node("B", folder);
    a.linkTo(b);
    b.mqsc("DEFINE QLOCAL(IN)");
  }

  @AfterEach
  void close() {
    List.of(a, b).forEach(Node::close);
  }

  @Test
  void anUnknownTargetIsDeadLetteredAndNeverCreated() throws JMSException {
    b.mqsc("ALTER QMGR AUTODEFQ(ENABLED)");
    a.send("queue://B/TYPO", "astray");
    a.send(TARGET, "behind it");
    b.expect("IN", "behind it");
    Message letter = b.expectDeadLetter("astray", 2085);
    assertThat(letter.getStringProperty("JMS_Postern_DeadDestination")).isEqualTo("queue://B/TYPO");
  }

  @ParameterizedTest
  @CsvSource({"MAXDEPTH(0), 2053", "PUT(DISABLED), 2051", "MAXMSGL(1), 2030"})
  void aTargetThatRefusesDoesNotBlockTheChannelForGood(String attribute, int reason)
      throws JMSException {
    b.mqsc(
        "DEFINE QLOCAL(SHUT) " + attribute, "ALTER CHANNEL(A.B) CHLTYPE(RCVR) MRRTY(2) MRTMR(20)");
    a.send("queue://B/SHUT", "first", "second");
    a.send(TARGET, "behind them");
    b.expect("IN", "behind them");
    b.expectDeadLetter("first", reason);
    b.expectDeadLetter("second", reason);
  }

  @Test
  void aFullTargetIsGivenTimeToDrain() throws JMSException {
    b.mqsc(
        "ALTER QLOCAL(IN) MAXDEPTH(1)", "ALTER CHANNEL(A.B) CHLTYPE(RCVR) MRRTY(9999) MRTMR(20)");
    a.send(TARGET, "1", "2", "3");
    b.awaitDisplay("CHSTATUS(A.B)", "STATUS(PAUSED)", "MAXDEPTH(1)");
    b.expect("IN", "1", "2", "3");
    b.expect(Node.DEAD);
  }

  @Test
  void withNoDeadLetterQueueTheMessageWaitsUntilItsTargetIsDefined() throws JMSException {
    b.mqsc("ALTER QMGR DEADQ(' ')");
    a.send("queue://B/LATER", "kept");
    b.awaitDisplay("CHSTATUS(A.B)", "STATUS(PAUSED)", "LATER", "DEADQ");
    b.mqsc("DEFINE QLOCAL(LATER)");
    b.expect("LATER", "kept");
  }

  @Test
  void aMessageTooLongForTheChannelIsDeadLetteredAtHome() throws JMSException {
    b.mqsc("ALTER CHANNEL(A.B) CHLTYPE(RCVR) MAXMSGL(100)");
    a.send(TARGET, "x".repeat(101), "short");
    b.expect("IN", "short");
    a.expectDeadLetter("x".repeat(101), 2218);
  }

  @Test
  void aStoppedSenderStaysStoppedThroughARestart() throws Exception {
    a.mqsc("STOP CHANNEL(A.B)");
    a.send(TARGET, "1", "2");
    a.restartOn(a.data());
    assertThat(a.mqsc("DISPLAY CHSTATUS(A.B)", "DISPLAY QSTATUS(B)"))
        .contains("STATUS(STOPPED)", "CURDEPTH(2)");
    a.mqsc("START CHANNEL(A.B)");
    b.expect("IN", "1", "2");
    a.awaitDisplay("QSTATUS(B)", "CURDEPTH(0)");
  }

  @Test
  void aSenderRetriesUntilItsReceiverIsStarted() throws JMSException {
    b.mqsc("STOP CHANNEL(A.B)");
    a.send(TARGET, "waits");
    a.awaitDisplay("CHSTATUS(A.B)", "STATUS(RETRYING)", "is stopped on B");
    b.mqsc("START CHANNEL(A.B)");
    b.expect("IN", "waits");
  }

  @Test
  void pingSaysWhoAnsweredOrWhyNot() {
    assertThat(a.mqsc("PING CHANNEL(A.B)")).contains("reached B");
    assertThat(a.mqsc("DISPLAY CHSTATUS(A.B)")).contains("STATUS(INACTIVE)");
    b.mqsc("DELETE CHANNEL(A.B)");
    assertThatThrownBy(() -> a.mqsc("PING CHANNEL(A.B)"))
        .hasMessageContainingAll("2540", "B has no channel A.B");
    b.close();
    assertThatThrownBy(() -> a.mqsc("PING CHANNEL(A.B)"))
        .hasMessageContainingAll("2538", Integer.toString(b.port));
  }

  @Test
  void aResetSenderTakesItsReceiverAlong() throws JMSException {
    deliver("1");
    a.mqsc("RESET CHANNEL(A.B) SEQNUM(500)");
    deliver("2");
    b.awaitDisplay("CHSTATUS(A.B)", "LSTSEQNO(500)");
  }

  @Test
  void aReceiverThatDisagreesStopsTheFlowAndNamesTheRepair() throws JMSException {
    deliver("1");
    b.mqsc("RESET CHANNEL(A.B) SEQNUM(500)");
    a.awaitDisplay("CHSTATUS(A.B)", "sent up to 1", "B has reached 499", "RESET CHANNEL(A.B)");
    a.send(TARGET, "2");
    a.mqsc("RESET CHANNEL(A.B)");
    b.expect("IN", "2");
  }

  @Test
  void eitherEndCanBeCreatedAnewWithNoOperator() throws Exception {
    deliver("1");
    b.restartOn(folder.resolve("new-B"));
    b.mqsc("DEFINE QLOCAL(IN)", "DEFINE CHANNEL(A.B) CHLTYPE(RCVR)");
    b.awaitDisplay("CHSTATUS(A.B)", "STATUS(RUNNING)");
    deliver("2");
    a.restartOn(folder.resolve("new-A"));
    a.linkTo(b);
    deliver("3");
    deliver("4");
  }

  @Test
  void aFatClientKeepsSendingWhereASlimOneIsRefused() throws Exception {
    PosternConnectionFactory slim = b.factory("");
    b.close();
    assertRefused(slim::createContext, JMSRuntimeException.class, 2538, "127.0.0.1:" + b.port);

    try (JMSContext fat = new PosternConnectionFactory("vm://A").createContext()) {
      fat.createProducer().send(new PosternQueue(TARGET), "1").send(new PosternQueue(TARGET), "2");
    }
    a.restartOn(a.data());
    a.awaitDisplay("CHSTATUS(A.B)", "STATUS(RETRYING)");
    b.start();
    b.expect("IN", "1", "2");
  }

  /** Has a message cross, and waits until the sender knows that it has. */
  private void deliver(String text) throws JMSException {
    a.send(TARGET, text);
    b.expect("IN", text);
    a.awaitDisplay("QSTATUS(B)", "CURDEPTH(0)");
  }
}
