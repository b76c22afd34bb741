package io.postern.server.distributed;

import static io.postern.server.distributed.Node.next;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.postern.jms.PosternQueue;
import io.postern.jms.PosternTopic;
import io.postern.jms.PosternXAConnectionFactory;
import io.postern.transport.Reason;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import jakarta.jms.JMSRuntimeException;
import jakarta.jms.Message;
import jakarta.jms.ResourceAllocationRuntimeException;
import jakarta.jms.TransactionRolledBackRuntimeException;
import jakarta.jms.XAJMSContext;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Collections;
import java.util.Enumeration;
import java.util.List;
import java.util.stream.IntStream;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import javax.transaction.xa.Xid;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Duplicate ids, on each way by which a message reaches a queue or leaves it. */
class DuplicatesTest {
  private static final String KEY = "JMS_Postern_DuplicateId";
  private static Node a;
  private static Node b;

  private record Branch(int getFormatId) implements Xid {
    @Override
    public byte[] getGlobalTransactionId() {
      return new byte[] {1};
    }

    @Override
    public byte[] getBranchQualifier() {
      return new byte[] {2};
    }
  }

  @BeforeAll
  static void link(@TempDir Path folder) throws IOException {
    a = new Node("A", folder);
    b = new Node("B", folder);
    a.linkTo(b);
    List.of(a, b).forEach(node -> node.mqsc("ALTER QMGR AUTODEFQ(ENABLED)"));
  }

  @AfterAll
  static void close() {
    a.close();
    b.close();
  }

  private static void send(JMSContext context, String queue, String key, String text) {
    context.createProducer().setProperty(KEY, key).send(new PosternQueue(queue), text);
  }

  private static void send(Node node, String queue, String key, String text) {
    send(node.context(), queue, key, text);
  }

  private static JMSContext transacted(Node node) {
    return node.factory("").createContext(JMSContext.SESSION_TRANSACTED);
  }

  private static XAJMSContext xa(Node node) {
    return new PosternXAConnectionFactory("tcp://127.0.0.1:" + node.port).createXAContext();
  }

  private static void prepare(Node node, Xid branch, String queue, String key) throws XAException {
    try (XAJMSContext context = xa(node)) {
      context.getXAResource().start(branch, XAResource.TMNOFLAGS);
      send(context, queue, key, "prepared " + key);
      send(context, queue, key, "twice in its branch");
      context.getXAResource().end(branch, XAResource.TMSUCCESS);
      context.getXAResource().prepare(branch);
    }
  }

  @Test
  void aQueueTakesAKeyOnceHoweverItIsSent() throws JMSException {
    a.mqsc("DEFINE QLOCAL(ONCE) MAXDEPTH(1)", "DEFINE QALIAS(ONCE.ALIAS) TARGET(ONCE)");
    send(a, "ONCE", "k", "first");
    send(a, "ONCE.ALIAS", "k", "while the queue is full");
    a.expect("ONCE", "first");
    send(a, "ONCE?persistence=1", "k", "non-persistent");
    send(a, "ONCE", "k", "long".repeat(500_000));
    a.producer()
        .setProperty("_AMQ_DUPL_ID", "k")
        .send(new PosternQueue("ONCE"), "by its other name");
    a.producer()
        .setProperty("_AMQ_DUPL_ID", "k")
        .send(new PosternQueue("ONCE?targetClient=1"), "bare");
    a.expect("ONCE");
    send(a, "OTHER", "k", "elsewhere");
    a.expect("OTHER", "elsewhere");
    assertThatThrownBy(() -> send(a, "ONCE?persistence=1", "", ""))
        .hasMessageContaining("not empty");
  }

  @Test
  void theFirstCommitWinsAndARollbackFreesItsKeys() throws JMSException {
    try (JMSContext one = transacted(a);
        JMSContext other = transacted(a)) {
      send(one, "RACE", "freed", "rolled back");
      one.rollback();
      send(one, "RACE", "k", "sent first");
      send(one, "RACE", "freed", "sent again");
      send(other, "RACE", "k", "committed first");
      send(other, "RACE", "k", "twice in its transaction");
      other.commit();
      one.commit();
    }
    a.expect("RACE", "committed first", "sent again");
  }

  @Test
  void aPreparedBranchHoldsItsKeysThroughARestart(@TempDir Path folder) throws Exception {
    try (Node node = new Node("C", folder)) {
      node.mqsc("DEFINE QLOCAL(XA)");
      send(node, "XA", "plain", "plain");
      prepare(node, new Branch(1), "XA", "kept");
      prepare(node, new Branch(2), "XA", "freed");
      node.restartOn(node.data());

      assertThatThrownBy(() -> send(node, "XA", "kept", "")).hasMessageContaining("prepared XA");
      try (JMSContext context = transacted(node)) {
        send(context, "XA", "freed", "");
        assertThatThrownBy(context::commit)
            .isInstanceOf(TransactionRolledBackRuntimeException.class);
      }
      try (XAJMSContext context = xa(node)) {
        context.getXAResource().commit(new Branch(1), false);
        context.getXAResource().rollback(new Branch(2));
      }
      node.restartOn(node.data());
      List.of("plain", "kept", "freed").forEach(key -> send(node, "XA", key, "again " + key));
      node.expect("XA", "plain", "prepared kept", "again freed");
    }
  }

  @Test
  void aPersistentMessageDoesNotRelyOnANonPersistentOne(@TempDir Path folder) throws Exception {
    try (Node node = new Node("E", folder)) {
      node.mqsc("DEFINE QLOCAL(MIXED)");
      send(node, "MIXED?persistence=1", "k", "lost in the restart");
      send(node, "MIXED?persistence=1", "k", "a repeat");
      assertThat(node.mqsc("DISPLAY QLOCAL(MIXED) CURDEPTH")).contains("CURDEPTH(1)");
      send(node, "MIXED", "k", "persistent");
      send(node, "MIXED", "k", "a repeat");
      node.restartOn(node.data());
      assertThat(node.mqsc("DISPLAY QLOCAL(MIXED) CURDEPTH")).contains("CURDEPTH(1)");
      node.expect("MIXED", "persistent");
    }
  }

  @Test
  void aMessageInARoutingLoopIsDeadLetteredAndNotTakenForItsOwnDuplicate() throws JMSException {
    b.linkTo(a);
    a.mqsc("DEFINE QREMOTE(LOOP) RNAME(LOOP) RQMNAME(B)");
    b.mqsc("DEFINE QREMOTE(LOOP) RNAME(LOOP) RQMNAME(A)", "ALTER QMGR MAXHOPS(5)");
    send(a, "LOOP", "k", "round and round");
    b.expectDeadLetter("round and round", Reason.TOO_MANY_HOPS.code());
  }

  @Test
  void aRepeatMakesNoCopies() throws JMSException {
    a.mqsc(
        "DEFINE QLOCAL(AUDIT)",
        "DEFINE QLOCAL(FED) STREAMQ(AUDIT)",
        "DEFINE SUB(FED) TOPICSTR('keyed/+') DEST(FED)");
    for (String topic : List.of("keyed/a", "keyed/a", "keyed/b")) {
      a.producer().setProperty(KEY, "k").send(new PosternTopic(topic), topic);
    }
    a.expect("FED", "keyed/a", "keyed/b");
    a.expect("AUDIT", "keyed/a", "keyed/b");
  }

  @Test
  void theQueueManagerThatOwnsARemoteQueueChecksToo() throws Exception {
    send(b, "FAR", "k", "sent there");
    prepare(b, new Branch(3), "FAR", "held");
    send(a, "queue://B/FAR", "k", "a repeat");
    send(a, "queue://B/FAR", "held", "waited");
    send(a, "queue://B/FAR", "held", "a repeat");
    send(a, "queue://B/FAR", "last", "last");
    b.awaitDisplay("CHSTATUS(A.B)", "PAUSED");
    try (XAJMSContext context = xa(b)) {
      context.getXAResource().rollback(new Branch(3));
    }
    b.expect("FAR", "sent there", "waited", "last");
  }

  @Test
  void backoutsWithOneKeyAllReachARemoteBackoutQueue() throws JMSException {
    b.mqsc("DEFINE QLOCAL(POISON)");
    a.mqsc("DEFINE QREMOTE(POISON) RNAME(POISON) RQMNAME(B)");
    for (String queue : List.of("BAD1", "BAD2")) {
      a.mqsc("DEFINE QLOCAL(%s) BOTHRESH(1) BOQNAME(POISON)".formatted(queue));
      send(a, queue, "k", queue);
      try (JMSContext context = transacted(a)) {
        next(context.createConsumer(new PosternQueue(queue)));
        context.rollback();
      }
      b.expect("POISON", queue);
    }
  }

  @Test
  void anOperatorsMoveOrReplayIsNeverADuplicate() throws JMSException {
    send(a, "HOME", "k", "first");
    send(a, "AWAY", "k", "second");
    a.mqsc("MOVE QMSG(AWAY) TO(HOME)");
    a.expect("HOME", "first", "second");

    a.mqsc("DEFINE QLOCAL(FAILING) BOTHRESH(1) BOQNAME(FAILED)", "DEFINE QLOCAL(FAILED)");
    send(a, "FAILING", "k", "replayed");
    try (JMSContext context = transacted(a)) {
      next(context.createConsumer(new PosternQueue("FAILING")));
      context.rollback();
    }
    a.awaitDisplay("QLOCAL(FAILED) CURDEPTH", "CURDEPTH(1)");
    a.mqsc("REPLAY QMSG(FAILED)");
    a.expect("FAILING", "replayed");
  }

  @Test
  void aConsumerCanPutAMessageBack() throws JMSException {
    send(a, "RETRY", "k", "text");
    Message taken = a.take("RETRY");
    assertThat(Collections.list((Enumeration<?>) taken.getPropertyNames()).contains(KEY)).isFalse();
    a.producer().send(new PosternQueue("RETRY"), taken);
    try (JMSConsumer consumer =
        a.context().createConsumer(new PosternQueue("RETRY"), KEY + " = 'k'")) {
      assertThat(next(consumer).getStringProperty(KEY)).isEqualTo("k");
    }
  }

  @Test
  void theOldestKeysGoPastDupmax() throws JMSException {
    a.mqsc("DEFINE QLOCAL(FEW) DUPMAX(2)");
    List.of("1", "2", "1", "3", "2", "1").forEach(key -> send(a, "FEW", key, key));
    a.expect("FEW", "1", "2", "3", "1");
  }

  @Test
  @Tag("long")
  void aKeyIsFreeAfterDupwin() {
    a.mqsc("DEFINE QLOCAL(BRIEF)");
    send(a, "BRIEF", "k", "first");
    a.mqsc("ALTER QLOCAL(BRIEF) DUPWIN(1)");
    Node.patiently()
        .until(
            () -> {
              send(a, "BRIEF", "k", "again");
              return a.mqsc("DISPLAY QLOCAL(BRIEF) CURDEPTH").contains("CURDEPTH(2)");
            });
  }

  @Test
  @Tag("long")
  void keysPastTheirShareOfTheHeapAreRefusedAndOtherMessagesAreNot(@TempDir Path folder)
      throws Exception {
    try (Node node = new Node("D", folder, 32 << 20);
        JMSContext context = transacted(node)) {
      node.mqsc("DEFINE QLOCAL(MANY) DUPMAX(999999)");
      assertThatThrownBy(
              () -> {
                for (int batch = 0; batch < 200; batch++) {
                  IntStream.range(batch * 500, batch * 500 + 500)
                      .forEach(key -> send(context, "MANY", "k" + key, ""));
                  context.commit();
                }
              })
          .isInstanceOf(JMSRuntimeException.class)
          .hasMessageContaining("Lower DUPMAX");
      node.mqsc("CLEAR QLOCAL(MANY)");
      assertThatThrownBy(() -> send(node, "MANY", "new", ""))
          .isInstanceOf(ResourceAllocationRuntimeException.class);
      send(node, "MANY", "k0", "a repeat");
      node.send("MANY", "no key");
      node.expect("MANY", "no key");

      node.mqsc("ALTER QLOCAL(MANY) DUPMAX(10)", "DEFINE QLOCAL(NEXT)");
      Node.patiently()
          .ignoreException(ResourceAllocationRuntimeException.class)
          .untilAsserted(() -> send(node, "NEXT", "k", "there is room again"));
    }
  }

  @Test
  @Tag("long")
  void keysOnEverNewTopicsLeaveRoomForQueues(@TempDir Path folder) throws Exception {
    try (Node node = new Node("F", folder, 32 << 20);
        JMSContext context = transacted(node)) {
      node.mqsc("DEFINE QLOCAL(PAYMENTS)");
      assertThatThrownBy(
              () -> {
                for (int order = 1; order < 100_000; order++) {
                  context
                      .createProducer()
                      .setProperty(KEY, "k")
                      .send(new PosternTopic("orders/" + order), "");
                  if (order % 100 == 0) {
                    context.commit();
                  }
                }
              })
          .hasMessageContaining("Duplicate ids");
      context.rollback();
      IntStream.range(0, 500).forEach(key -> send(context, "PAYMENTS", "k" + key, ""));
      context.commit();
      send(node, "PAYMENTS", "last", "");
      assertThat(node.mqsc("DISPLAY QLOCAL(PAYMENTS) CURDEPTH")).contains("CURDEPTH(501)");
    }
  }
}
