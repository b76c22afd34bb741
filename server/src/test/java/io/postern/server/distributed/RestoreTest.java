package io.postern.server.distributed;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.postern.jms.PosternConnectionFactory;
import io.postern.jms.PosternQueue;
import io.postern.jms.PosternXAConnectionFactory;
import io.postern.jms.Proxy;
import io.postern.manager.DataFolder;
import io.postern.manager.QueueManager;
import io.postern.manager.repair.Backups;
import io.postern.transport.frame.BranchId;
import io.postern.transport.frame.FrameType;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import jakarta.jms.XAJMSContext;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import javax.transaction.xa.Xid;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A queue manager that is put back to an earlier time, among partners and clients that are not. */
class RestoreTest {
  private static final String TARGET = "queue://B/IN";

  @TempDir private Path folder;
  private Node a;
  private Node b;

  @BeforeEach
  void link() throws IOException {
    a = new Node("A", folder);
    b = new Node("B", folder);
    a.linkTo(b);
    a.mqsc("DEFINE QLOCAL(Q)");
    b.mqsc("DEFINE QLOCAL(IN)");
  }

  @AfterEach
  void close() {
    List.of(a, b).forEach(Node::close);
  }

  private Path backUp(Node node) throws IOException {
    Path backup = folder.resolve("backup");
    Backups.take(new DataFolder(node.data()), new DataFolder(backup), (done, total) -> {});
    return backup;
  }

  private void restore(Node node, Path backup) throws IOException {
    Path restored = folder.resolve("restored");
    Backups.restore(new DataFolder(backup), new DataFolder(restored), (done, total) -> {});
    node.restartOn(restored);
  }

  private void carry(String... texts) throws JMSException {
    a.send(TARGET, texts);
    b.expect("IN", texts);
    a.awaitDisplay("QSTATUS(B)", "CURDEPTH(0)");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void onlyTheMessagesOfTheBackupAreMarkedAsRedelivered(boolean startedDirectly) throws Exception {
    a.send("Q", "old");
    Path backup = backUp(a);
    if (startedDirectly) {
      a.restartOn(backup);
    } else {
      restore(a, backup);
    }
    a.send("Q", "new");
    a.restartOn(a.data());

    assertThat(a.take("Q").getJMSRedelivered()).isTrue();
    assertThat(a.take("Q").getJMSRedelivered()).isFalse();
  }

  @Test
  void aSenderWaitsThroughRestartsAndStartUpScriptsThoughItsNumbersAgree() throws Exception {
    carry("one");
    restore(a, backUp(a));
    a.send(TARGET, "two");
    a.close();
    QueueManager.builder()
        .data(a.data())
        .mqsc("START CHANNEL(A.B)\nSTOP CHANNEL(A.B) STATUS(INACTIVE)")
        .start()
        .close();
    a.start();

    a.awaitDisplay("CHSTATUS(A.B)", "STATUS(STOPPED)", "START CHANNEL(A.B)", "no conflict");
    b.expect("IN");
    a.mqsc("START CHANNEL(A.B)");
    b.expect("IN", "two");
    a.restartOn(a.data());
    carry("three");
  }

  @Test
  void aReceiverWaitsToo() throws Exception {
    carry("one");
    restore(b, backUp(b));
    a.send(TARGET, "two");

    a.awaitDisplay("CHSTATUS(A.B)", "STATUS(RETRYING)", "on B was restored from a backup");
    assertThat(b.mqsc("DISPLAY CHSTATUS(A.B)")).contains("STATUS(STOPPED)", "restored");
    b.mqsc("START CHANNEL(A.B)");
    b.expect("IN", "two");
  }

  @Test
  void aResetInTheBackupIsNotForcedOnThePartnerAgain() throws Exception {
    carry("one");
    b.mqsc("STOP CHANNEL(A.B)");
    a.mqsc("RESET CHANNEL(A.B)");
    a.send(TARGET, "two");
    Path backup = backUp(a);
    b.mqsc("START CHANNEL(A.B)");
    b.expect("IN", "two");
    restore(a, backup);

    expectMismatchUntilReset();
    b.expect("IN", "two");
  }

  @Test
  void norAreOldNumbersForcedOnAPartnerThatIsNewerThanTheBackup() throws Exception {
    carry("one");
    Path backup = backUp(a);
    b.restartOn(folder.resolve("new-B"));
    b.mqsc("DEFINE QLOCAL(IN)", "DEFINE CHANNEL(A.B) CHLTYPE(RCVR)");
    carry("two");
    restore(a, backup);

    expectMismatchUntilReset();
    carry("three");
  }

  private void expectMismatchUntilReset() throws JMSException {
    a.awaitDisplay("CHSTATUS(A.B)", "STATUS(STOPPED)", "SEQUENCE_MISMATCH");
    a.mqsc("START CHANNEL(A.B)");
    a.awaitDisplay("CHSTATUS(A.B)", "STATUS(RETRYING)", "SEQUENCE_MISMATCH");
    b.expect("IN");
    a.mqsc("RESET CHANNEL(A.B)");
  }

  @Test
  void aCommitWhoseAnswerWasLostHasAnUnknownOutcome() throws Exception {
    try (Proxy link = new Proxy()) {
      link.forwardTo(a.port);
      try (JMSContext client =
          new PosternConnectionFactory("tcp://127.0.0.1:" + link.port())
              .createContext(JMSContext.SESSION_TRANSACTED)) {
        client.createProducer().send(new PosternQueue("Q"), "before");
        client.commit();
        Path backup = backUp(a);
        client.createProducer().send(new PosternQueue("Q"), "after");
        CountDownLatch lost = new CountDownLatch(1);
        link.observe(
            frame -> {
              if (frame.type() == FrameType.DONE) {
                link.down();
                lost.countDown();
              }
            });
        CompletableFuture<Void> commit = CompletableFuture.runAsync(client::commit);
        assertThat(lost.await(Node.PATIENCE_MS, TimeUnit.MILLISECONDS)).isTrue();
        link.observe(frame -> {});
        restore(a, backup);
        link.up();

        assertThatThrownBy(commit::join)
            .hasMessageContaining("unknown whether the transaction committed");
        client.createProducer().send(new PosternQueue("Q"), "later");
        client.commit();
        a.expect("Q", "before", "later");
      }
    }
  }

  @Test
  void theCommitOfABranchThatTheRestoreLostIsAHazard() throws Exception {
    Path backup = backUp(a);
    Xid lost = prepare(1);
    restore(a, backup);
    Xid later = prepare(2);

    try (XAJMSContext client =
        new PosternXAConnectionFactory("tcp://127.0.0.1:" + a.port).createXAContext()) {
      XAResource resource = client.getXAResource();
      assertThatThrownBy(() -> resource.commit(lost, false))
          .hasFieldOrPropertyWithValue("errorCode", XAException.XA_HEURHAZ);
      resource.commit(later, false);
      assertThatThrownBy(() -> resource.commit(later, false))
          .hasFieldOrPropertyWithValue("errorCode", XAException.XAER_NOTA);
    }
  }

  private Xid prepare(int number) throws XAException {
    Xid xid = BranchId.of(new Numbered(number));
    try (XAJMSContext client =
        new PosternXAConnectionFactory("tcp://127.0.0.1:" + a.port).createXAContext()) {
      client.getXAResource().start(xid, XAResource.TMNOFLAGS);
      client.createProducer().send(new PosternQueue("Q"), "in branch");
      client.getXAResource().end(xid, XAResource.TMSUCCESS);
      client.getXAResource().prepare(xid);
    }
    return xid;
  }

  private record Numbered(int number) implements Xid {
    @Override
    public int getFormatId() {
      return 1;
    }

    @Override
    public byte[] getGlobalTransactionId() {
      return new byte[] {(byte) number};
    }

    @Override
    public byte[] getBranchQualifier() {
      return new byte[] {1};
    }
  }
}
