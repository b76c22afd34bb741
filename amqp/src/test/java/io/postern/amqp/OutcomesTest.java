package io.postern.amqp;

import static org.assertj.core.api.Assertions.assertThat;

import io.postern.transport.message.PropertyNames;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.Session;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.qpid.protonj2.test.driver.ProtonTestClient;
import org.apache.qpid.protonj2.test.driver.actions.DispositionInjectAction;
import org.apache.qpid.protonj2.test.driver.codec.primitives.UnsignedLong;
import org.apache.qpid.protonj2.test.driver.codec.transactions.Declared;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Credit, outcomes and transactions, scripted frame by frame. */
class OutcomesTest extends Served {
  private static final String DEAD = "SYSTEM.DEAD.LETTER.QUEUE";

  /** A message whose body is the string "x". */
  private static final byte[] MESSAGE = {0, 0x53, 0x77, (byte) 0xA1, 1, 'x'};

  private ProtonTestClient peer;
  private Session jms;

  @BeforeEach
  void beginSession() throws Exception {
    jms = connect("jms.prefetchPolicy.all=0").createSession();
    peer = closing(new ProtonTestClient());
    peer.connect("127.0.0.1", manager.port());
    peer.expectAMQPHeader();
    peer.expectOpen().withContainerId(manager.name());
    peer.expectBegin();
    peer.remoteAMQPHeader().now();
    peer.remoteOpen().withContainerId("script").now();
    peer.remoteBegin().withNextOutgoingId(0).withIncomingWindow(1000).now();
    complete();
  }

  private void complete() {
    peer.waitForScriptToComplete(PATIENCE_MS, TimeUnit.MILLISECONDS);
  }

  private String queueOf(String attributes, String... texts) throws JMSException {
    String queue = define(attributes);
    send(jms, jms.createQueue(queue), texts);
    return queue;
  }

  private void attachReceiver(String queue) {
    peer.expectAttach().ofSender();
    peer.remoteAttach().ofReceiver().withHandle(0).withSource().withAddress(queue).also().now();
    complete();
  }

  private void attachSender(String queue) {
    peer.expectAttach().ofReceiver();
    peer.expectFlow();
    peer.remoteAttach()
        .ofSender()
        .withInitialDeliveryCount(0)
        .withHandle(0)
        .withTarget()
        .withAddress(queue)
        .also()
        .now();
    complete();
  }

  private void flow(int deliveryCount, int credit, boolean drain) {
    peer.remoteFlow()
        .withHandle(0)
        .withDeliveryCount(deliveryCount)
        .withLinkCredit(credit)
        .withDrain(drain)
        .withNextIncomingId(0)
        .withIncomingWindow(1000)
        .now();
  }

  private void receive(String queue, int count) {
    attachReceiver(queue);
    for (int id = 0; id < count; id++) {
      peer.expectTransfer().withDeliveryId(id);
    }
    flow(0, count, false);
    complete();
  }

  private DispositionInjectAction.DeliveryStateBuilder outcome(int id) {
    peer.expectDisposition().withFirst(id).withSettled(true);
    return peer.remoteDisposition().withRole(true).withFirst(id).withSettled(false).withState();
  }

  private MessageConsumer consumerOf(String queue) throws JMSException {
    return jms.createConsumer(jms.createQueue(queue));
  }

  @Test
  void eachOutcomeAppliesToItsOwnDeliveryInAnyOrder() throws Exception {
    String failed = define("");
    String queue = queueOf("BOQNAME(" + failed + ")", "0", "1", "2", "3", "4", "5");
    receive(queue, 6);
    outcome(5).modified(true, true).now();
    complete();
    outcome(4).rejected("app:bad", "No such account").now();
    complete();
    outcome(2).modified(true).now();
    outcome(3).modified(false).now();
    outcome(1).released().now();
    outcome(0).accepted().now();
    complete();

    MessageConsumer consumer = consumerOf(queue);
    List<String> left = new ArrayList<>();
    for (int i = 0; i < 3; i++) {
      Message message = next(consumer);
      left.add(message.getBody(String.class) + " " + message.getJMSRedelivered());
    }
    assertThat(left).containsExactly("1 false", "2 true", "3 false");
    assertThat(consumer.receiveNoWait()).isNull();
    MessageConsumer rejects = consumerOf(failed);
    assertThat(text(rejects)).isEqualTo("5");
    assertThat(next(rejects).getStringProperty(PropertyNames.DEAD_TEXT))
        .contains("app:bad No such account");
  }

  @Test
  void aRejectFromTheDeadLetterQueueKeepsTheOrigin() throws Exception {
    String parked = define("");
    manager.mqsc("ALTER QLOCAL(%s) BOQNAME(%s)".formatted(DEAD, parked));
    String queue = queueOf("", "poison");
    for (String from : List.of(queue, DEAD)) {
      // Qpid JMS takes 2 for the outcome rejected.
      Session session = session(Session.CLIENT_ACKNOWLEDGE);
      Message message = next(session.createConsumer(session.createQueue(from)));
      message.setIntProperty("JMS_AMQP_ACK_TYPE", 2);
      message.acknowledge();
    }
    assertThat(next(consumerOf(parked)).getStringProperty(PropertyNames.DEAD_DESTINATION))
        .isEqualTo("queue:///" + queue);
  }

  @Test
  void aRejectThatNoQueueTakesIsBackedOut() throws Exception {
    String queue = queueOf("", "poison");
    receive(queue, 1);
    manager.mqsc("ALTER QMGR DEADQ('')");
    try {
      peer.expectDisposition().withSettled(true).withState().modified(true);
      peer.remoteDisposition().withRole(true).withFirst(0).withState().rejected().now();
      complete();
    } finally {
      manager.mqsc("ALTER QMGR DEADQ(%s)".formatted(DEAD));
    }
    assertThat(next(consumerOf(queue)).getJMSRedelivered()).isTrue();
  }

  @Test
  void deliveriesWithNoOutcomeComeAgainAsRedelivered() throws Exception {
    String queue = queueOf("", "settled", "unsettled");
    receive(queue, 2);
    peer.expectDetach();
    peer.remoteDisposition().withRole(true).withFirst(0).withSettled(true).now();
    peer.remoteDetach().withHandle(0).withClosed(true).now();
    complete();
    MessageConsumer consumer = consumerOf(queue);
    assertThat(next(consumer).getJMSRedelivered()).isTrue();
    assertThat(next(consumer).getJMSRedelivered()).isTrue();
  }

  @Test
  void aDrainDeliversWhatWaitsAndUsesUpTheRest() throws Exception {
    attachReceiver(queueOf("", "only"));
    peer.expectTransfer();
    peer.expectFlow().withDeliveryCount(5).withLinkCredit(0).withDrain(true);
    flow(0, 5, true);
    complete();
  }

  @Test
  void creditThatIsTakenBackLeavesMessagesToOthers() throws Exception {
    String queue = define("");
    attachReceiver(queue);
    flow(0, 100, false);
    flow(0, 0, false);
    // An answer shows that the flows before it have been read.
    peer.expectFlow();
    peer.remoteFlow().withNullHandle().withEcho(true).now();
    complete();
    send(jms, jms.createQueue(queue), "a", "b");
    MessageConsumer consumer = consumerOf(queue);
    assertThat(List.of(text(consumer), text(consumer))).containsExactly("a", "b");
  }

  @Test
  void aClosedSessionWindowHoldsDeliveriesBack() throws Exception {
    attachReceiver(queueOf("", "a", "b"));
    peer.expectTransfer().withDeliveryId(0);
    peer.remoteFlow()
        .withHandle(0)
        .withDeliveryCount(0)
        .withLinkCredit(2)
        .withNextIncomingId(0)
        .withIncomingWindow(1)
        .now();
    complete();
    peer.expectFlow();
    peer.remoteFlow()
        .withNullHandle()
        .withNextIncomingId(1)
        .withIncomingWindow(0)
        .withEcho(true)
        .now();
    complete();
    peer.expectTransfer().withDeliveryId(1);
    peer.remoteFlow().withNullHandle().withNextIncomingId(1).withIncomingWindow(1).now();
    complete();
  }

  @Test
  void aSettledDeliveryIsRemovedAsItIsSent() throws Exception {
    String queue = queueOf("", "once");
    peer.expectAttach().withSenderSettleModeSettled();
    peer.expectTransfer().withSettled(true);
    peer.remoteAttach()
        .ofReceiver()
        .withHandle(0)
        .withSenderSettleModeSettled()
        .withSource()
        .withAddress(queue)
        .also()
        .now();
    flow(0, 1, false);
    complete();
    eventually(() -> assertThat(depth(queue)).isZero());
  }

  @Test
  void aFilterThatIsNotKnownRefusesItsLink() throws Exception {
    String queue = define("");
    peer.expectAttach().withNullSource();
    peer.expectDetach().withError("amqp:invalid-field").respond();
    peer.remoteAttach()
        .ofReceiver()
        .withHandle(1)
        .withSource()
        .withAddress(queue)
        .withFilterMap(Map.of("xpath", "/a"))
        .also()
        .now();
    complete();
  }

  @Test
  void aMessageTooLongForItsLinkStaysOnItsQueue() throws Exception {
    String queue = queueOf("", "x".repeat(1000));
    peer.expectAttach();
    peer.expectDetach().withError("amqp:link:message-size-exceeded");
    peer.remoteAttach()
        .ofReceiver()
        .withHandle(0)
        .withMaxMessageSize(UnsignedLong.valueOf(500))
        .withSource()
        .withAddress(queue)
        .also()
        .now();
    flow(0, 1, false);
    complete();
    assertThat(next(consumerOf(queue)).getJMSRedelivered()).isFalse();
  }

  private void transfer(int handle, int id, byte[] payload, boolean settled) {
    peer.remoteTransfer()
        .withHandle(handle)
        .withDeliveryId(id)
        .withSettled(settled)
        .withPayload(payload)
        .now();
  }

  @Test
  void aMalformedOrAbortedMessageLeavesItsLinkOpen() throws Exception {
    String queue = define("");
    attachSender(queue);
    peer.expectDisposition().withFirst(0).withState().rejected("amqp:decode-error");
    peer.expectDisposition().withFirst(2).withState().accepted();
    transfer(0, 0, new byte[] {1, 2, 3}, false);
    peer.remoteTransfer().withHandle(0).withDeliveryId(1).withMore(true).withPayload(MESSAGE).now();
    peer.remoteTransfer().withHandle(0).withDeliveryId(1).withAborted(true).now();
    transfer(0, 2, MESSAGE, false);
    complete();
    assertThat(depth(queue)).isEqualTo(1);
  }

  @Test
  void aSettledSendThatIsRefusedClosesItsLink() throws Exception {
    attachSender(queueOf("MAXDEPTH(1)", "full"));
    peer.expectDetach().withError("amqp:resource-limit-exceeded");
    transfer(0, 0, MESSAGE, true);
    complete();
  }

  private byte[] declare(int id) {
    AtomicReference<byte[]> declared = new AtomicReference<>();
    peer.expectDisposition()
        .withCapture(answer -> declared.set(((Declared) answer.getState()).getTxnId().arrayCopy()));
    peer.remoteDeclare().withHandle(1).withDeliveryId(id).now();
    complete();
    return declared.get();
  }

  private void discharge(int id, byte[] transaction, boolean fail) {
    peer.remoteDischarge()
        .withTxnId(transaction)
        .withFail(fail)
        .withHandle(1)
        .withDeliveryId(id)
        .now();
    complete();
  }

  @Test
  void transactionsOfOneSessionEndApart() throws Exception {
    String queue = queueOf("", "rolled back", "committed", "left open");
    receive(queue, 3);
    peer.expectAttach().ofReceiver();
    peer.expectFlow();
    peer.remoteAttach()
        .ofSender()
        .withInitialDeliveryCount(0)
        .withHandle(1)
        .withCoordinator()
        .also()
        .now();
    complete();
    List<byte[]> transactions = List.of(declare(0), declare(1), declare(2));
    for (int id = 0; id < 3; id++) {
      outcome(id).transactional().withTxnId(transactions.get(id)).withAccepted().also().now();
      complete();
    }
    peer.expectDisposition().withState().accepted();
    discharge(3, transactions.get(1), false);
    peer.expectDisposition().withState().accepted();
    discharge(4, transactions.get(0), true);
    peer.expectDisposition().withState().rejected("amqp:transaction:unknown-id");
    discharge(5, transactions.get(0), false);
    peer.expectDetach();
    peer.remoteDetach().withHandle(1).withClosed(true).now();
    complete();

    MessageConsumer consumer = consumerOf(queue);
    assertThat(List.of(text(consumer), text(consumer))).containsExactly("rolled back", "left open");
    assertThat(consumer.receiveNoWait()).isNull();
  }
}
