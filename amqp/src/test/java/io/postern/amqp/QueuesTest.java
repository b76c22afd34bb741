package io.postern.amqp;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.postern.transport.memory.MemoryAccount;
import io.postern.transport.memory.MemoryBudget;
import io.postern.transport.memory.MemoryUse;
import jakarta.jms.Connection;
import jakarta.jms.DeliveryMode;
import jakarta.jms.InvalidDestinationException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.Queue;
import jakarta.jms.QueueBrowser;
import jakarta.jms.ResourceAllocationException;
import jakarta.jms.Session;
import jakarta.jms.TemporaryQueue;
import jakarta.jms.TransactionRolledBackException;
import java.util.Collections;
import java.util.Enumeration;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Queues and transactions, through Qpid JMS. */
class QueuesTest extends Served {
  @Test
  void messagesArriveInOrderAndLeaveTheQueue() throws Exception {
    Session session = session(Session.AUTO_ACKNOWLEDGE);
    Queue queue = session.createQueue(define(""));
    MessageProducer producer = session.createProducer(queue);
    producer.setDeliveryMode(DeliveryMode.NON_PERSISTENT);
    // More than the credit that either end gives at first.
    for (int i = 0; i < 1200; i++) {
      producer.send(session.createTextMessage("m" + i));
    }
    MessageConsumer consumer = session.createConsumer(queue);
    for (int i = 0; i < 1200; i++) {
      assertThat(text(consumer)).isEqualTo("m" + i);
    }
    assertThat(consumer.receiveNoWait()).isNull();
    assertThat(depth(queue.getQueueName())).isZero();
  }

  @Test
  void aConsumerThatFoundNothingKeepsItsTurn() throws Exception {
    Session session = session(Session.AUTO_ACKNOWLEDGE);
    Queue queue = session.createQueue(define(""));
    MessageProducer producer = session.createProducer(queue);
    List<MessageConsumer> consumers =
        List.of(session.createConsumer(queue), session.createConsumer(queue));
    for (int i = 0; i < 6; i++) {
      // This drains its credit, and then renews it.
      assertThat(consumers.get(i % 2).receiveNoWait()).isNull();
      producer.send(session.createTextMessage("m" + i));
      assertThat(text(consumers.get(i % 2))).isEqualTo("m" + i);
    }
  }

  @Test
  void aLongMessageCrossesInManyFrames() throws Exception {
    Session session = connect("amqp.maxFrameSize=4096").createSession();
    Queue queue = session.createQueue(define(""));
    String text = "0123456789".repeat(200_000);
    send(session, queue, text, "short");
    MessageConsumer consumer = session.createConsumer(queue);
    assertThat(text(consumer).equals(text)).isTrue();
    assertThat(text(consumer)).isEqualTo("short");
  }

  @Test
  void duplicateIdsAndOtherBrokersPropertiesAct() throws Exception {
    Session session = session(Session.AUTO_ACKNOWLEDGE);
    Queue queue = session.createQueue(define(""));
    MessageProducer producer = session.createProducer(queue);
    for (String name : List.of("AMQ_SCHEDULED_DELAY", "_AMQ_DUPL_ID", "JMS_Postern_DuplicateId")) {
      Message message = session.createTextMessage(name);
      message.setStringProperty(name, "3600000");
      producer.send(message);
    }
    Message repeating = session.createMessage();
    repeating.setIntProperty("AMQ_SCHEDULED_REPEAT", 3);
    assertThatThrownBy(() -> producer.send(repeating)).hasMessageContaining("setDeliveryDelay");
    send(session, queue, "last");
    MessageConsumer consumer = session.createConsumer(queue);
    assertThat(List.of(text(consumer), text(consumer))).containsExactly("_AMQ_DUPL_ID", "last");
  }

  @Test
  void refusalsCarryTheirConditionAndText() throws Exception {
    Session session = session(Session.AUTO_ACKNOWLEDGE);
    Queue missing = session.createQueue("MISSING");
    Queue small = session.createQueue(define("MAXDEPTH(1)"));
    assertThatThrownBy(() -> session.createProducer(missing))
        .isInstanceOf(InvalidDestinationException.class)
        .hasMessageContaining("2085");
    assertThatThrownBy(() -> session.createConsumer(missing))
        .isInstanceOf(InvalidDestinationException.class);
    MessageProducer anonymous = session.createProducer(null);
    assertThatThrownBy(() -> anonymous.send(missing, session.createMessage()))
        .hasMessageContaining("amqp:not-found");
    anonymous.send(small, session.createMessage());
    assertThatThrownBy(() -> anonymous.send(small, session.createMessage()))
        .isInstanceOf(ResourceAllocationException.class)
        .hasMessageContaining("2053");
    assertThat(depth(small.getQueueName())).isEqualTo(1);
  }

  @Test
  void aSelectorPicksAndABrowserLeavesMessages() throws Exception {
    Session session = session(Session.AUTO_ACKNOWLEDGE);
    Queue queue = session.createQueue(define(""));
    MessageProducer producer = session.createProducer(queue);
    for (int i = 0; i < 3; i++) {
      Message message = session.createTextMessage("m" + i);
      message.setIntProperty("n", i);
      producer.send(message);
    }
    try (QueueBrowser browser = session.createBrowser(queue, "n > 0")) {
      Enumeration<?> browsed = browser.getEnumeration();
      assertThat(Collections.list(browsed)).hasSize(2);
    }
    assertThat(depth(queue.getQueueName())).isEqualTo(3);
    assertThat(text(session.createConsumer(queue, "n = 2"))).isEqualTo("m2");
  }

  @Test
  void onlyWhatTheApplicationSawComesBackAsRedelivered() throws Exception {
    Connection first = connect("");
    Session session = first.createSession(Session.CLIENT_ACKNOWLEDGE);
    Queue queue = session.createQueue(define(""));
    send(session, queue, "seen", "prefetched");
    next(session.createConsumer(queue));
    first.close();
    MessageConsumer consumer = session(Session.AUTO_ACKNOWLEDGE).createConsumer(queue);
    assertThat(next(consumer).getJMSRedelivered()).isTrue();
    assertThat(next(consumer).getJMSRedelivered()).isFalse();
  }

  @Test
  void withNoPrefetchEachReceiveTakesOneMessage() throws Exception {
    Session session = connect("jms.prefetchPolicy.all=0").createSession();
    Queue queue = session.createQueue(define(""));
    MessageConsumer one = session.createConsumer(queue);
    MessageConsumer other = session.createConsumer(queue);
    assertThat(one.receiveNoWait()).isNull();
    send(session, queue, "a", "b", "c");
    assertThat(List.of(text(other), text(one), text(other))).containsExactly("a", "b", "c");
  }

  @Test
  void aDelayedMessageWaitsAndAnExpiredOneNeverComes() throws Exception {
    Session session = session(Session.AUTO_ACKNOWLEDGE);
    Queue queue = session.createQueue(define(""));
    MessageProducer producer = session.createProducer(queue);
    producer.send(session.createTextMessage("expired"), DeliveryMode.PERSISTENT, 4, 1);
    producer.setDeliveryDelay(200);
    Message delayed = session.createTextMessage("delayed");
    producer.send(delayed);
    await().until(() -> System.currentTimeMillis() > delayed.getJMSTimestamp() + 50);
    assertThat(text(session.createConsumer(queue))).isEqualTo("delayed");
    assertThat(System.currentTimeMillis()).isGreaterThanOrEqualTo(delayed.getJMSDeliveryTime() - 1);
  }

  @Test
  void aGroupStaysWithOneConsumer() throws Exception {
    Session session = session(Session.CLIENT_ACKNOWLEDGE);
    Queue queue = session.createQueue(define(""));
    List<MessageConsumer> consumers =
        List.of(session.createConsumer(queue), session.createConsumer(queue));
    MessageProducer producer = session.createProducer(queue);
    for (int i = 0; i < 6; i++) {
      Message message = session.createMessage();
      message.setStringProperty("JMSXGroupID", "g");
      producer.send(message);
    }
    int[] counts = new int[2];
    while (counts[0] + counts[1] < 6) {
      for (int i = 0; i < 2; i++) {
        counts[i] += consumers.get(i).receiveNoWait() == null ? 0 : 1;
      }
    }
    assertThat(counts).containsExactlyInAnyOrder(0, 6);
  }

  @Test
  void aRemoteQueueLeadsToItsTransmissionQueue() throws Exception {
    String transmission = define("USAGE(XMITQ)");
    manager.mqsc("DEFINE QREMOTE(FAR) RNAME(IN) RQMNAME(%s)".formatted(transmission));
    Session session = session(Session.AUTO_ACKNOWLEDGE);
    send(session, session.createQueue("FAR"), "by definition");
    send(session, session.createQueue("queue://" + transmission + "/IN"), "by name");
    assertThat(depth(transmission)).isEqualTo(2);
  }

  @Test
  void aTemporaryQueueTakesRepliesUntilItIsDeleted() throws Exception {
    Session session = session(Session.AUTO_ACKNOWLEDGE);
    Session other = session(Session.AUTO_ACKNOWLEDGE);
    TemporaryQueue replies = session.createTemporaryQueue();
    Queue byName = other.createQueue(replies.getQueueName());
    send(other, byName, "reply");
    try (MessageConsumer consumer = session.createConsumer(replies)) {
      assertThat(text(consumer)).isEqualTo("reply");
    }
    replies.delete();
    assertThatThrownBy(() -> send(other, byName, "late"))
        .isInstanceOf(InvalidDestinationException.class);
  }

  @Test
  void aTransactionTakesEffectAtItsCommitOrNotAtAll() throws Exception {
    Session session = session(Session.SESSION_TRANSACTED);
    Queue in = session.createQueue(define(""));
    Queue out = session.createQueue(define(""));
    send(session, in, "a", "b");
    session.commit();
    MessageConsumer consumer = session.createConsumer(in);
    send(session, out, text(consumer));
    session.rollback();
    assertThat(depth(out.getQueueName())).isZero();
    Message again = next(consumer);
    assertThat(again.getBody(String.class)).isEqualTo("a");
    assertThat(again.getIntProperty("JMSXDeliveryCount")).isEqualTo(2);
    send(session, out, text(consumer));
    session.commit();
    assertThat(depth(in.getQueueName())).isZero();
    assertThat(depth(out.getQueueName())).isEqualTo(1);
  }

  @Test
  void aRefusedSendFailsItsTransaction() throws Exception {
    Session session = session(Session.SESSION_TRANSACTED);
    Queue queue = session.createQueue(define("MAXDEPTH(1)"));
    send(session, queue, "fits", "does not");
    assertThatThrownBy(session::commit)
        .isInstanceOf(TransactionRolledBackException.class)
        .hasMessageContaining("2053");
    assertThat(depth(queue.getQueueName())).isZero();
    send(session, queue, "fits");
    session.commit();
    assertThat(depth(queue.getQueueName())).isEqualTo(1);
  }

  @Test
  void aNewClientCanDrainAQueueManagerWhoseHeapIsFull() throws Exception {
    Session sending = session(Session.AUTO_ACKNOWLEDGE);
    Queue queue = sending.createQueue(define(""));
    send(sending, queue, "a", "b");
    MemoryBudget budget = budget();
    MemoryAccount filler = budget.account(MemoryUse.STORED);
    // A little more than is free, since earlier clients may yet give some back.
    filler.add(budget.freeBytesWithoutCache() + (1 << 20));
    try {
      assertThatThrownBy(() -> send(sending, queue, "c"))
          .isInstanceOf(ResourceAllocationException.class);
      MessageConsumer consumer = session(Session.AUTO_ACKNOWLEDGE).createConsumer(queue);
      assertThat(List.of(text(consumer), text(consumer))).containsExactly("a", "b");
    } finally {
      filler.set(0);
    }
  }

  @Test
  void closingASessionRollsItBack() throws Exception {
    Session session = session(Session.SESSION_TRANSACTED);
    Queue queue = session.createQueue(define(""));
    send(session, queue, "kept");
    session.commit();
    next(session.createConsumer(queue));
    send(session, queue, "dropped");
    session.close();
    MessageConsumer consumer = session(Session.AUTO_ACKNOWLEDGE).createConsumer(queue);
    assertThat(next(consumer).getJMSRedelivered()).isTrue();
    assertThat(consumer.receiveNoWait()).isNull();
  }
}
