package io.postern.amqp;

import static io.postern.amqp.RawPeer.credit;
import static io.postern.amqp.RawPeer.encode;
import static io.postern.amqp.RawPeer.frame;
import static io.postern.amqp.RawPeer.receiver;
import static io.postern.amqp.RawPeer.sender;
import static io.postern.amqp.RawPeer.transfer;
import static org.assertj.core.api.Assertions.assertThat;

import jakarta.jms.DeliveryMode;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.Session;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.qpid.protonj2.types.Binary;
import org.apache.qpid.protonj2.types.Symbol;
import org.apache.qpid.protonj2.types.messaging.Accepted;
import org.apache.qpid.protonj2.types.messaging.AmqpValue;
import org.apache.qpid.protonj2.types.messaging.Modified;
import org.apache.qpid.protonj2.types.messaging.Rejected;
import org.apache.qpid.protonj2.types.transactions.Coordinator;
import org.apache.qpid.protonj2.types.transactions.Declare;
import org.apache.qpid.protonj2.types.transactions.Declared;
import org.apache.qpid.protonj2.types.transactions.Discharge;
import org.apache.qpid.protonj2.types.transactions.TransactionErrors;
import org.apache.qpid.protonj2.types.transactions.TransactionalState;
import org.apache.qpid.protonj2.types.transport.AmqpError;
import org.apache.qpid.protonj2.types.transport.Attach;
import org.apache.qpid.protonj2.types.transport.Close;
import org.apache.qpid.protonj2.types.transport.DeliveryState;
import org.apache.qpid.protonj2.types.transport.Detach;
import org.apache.qpid.protonj2.types.transport.Disposition;
import org.apache.qpid.protonj2.types.transport.ErrorCondition;
import org.apache.qpid.protonj2.types.transport.Flow;
import org.apache.qpid.protonj2.types.transport.Role;
import org.apache.qpid.protonj2.types.transport.Transfer;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Well-formed frames in forms and orders that the usual clients seldom send. */
class UnusualFramesTest extends Served {
  private static final int LINK = 0;
  private static final int COORDINATOR = 1;
  private static final byte[] MESSAGE = encode(new AmqpValue<>("x"));

  private RawPeer peer;
  private String queue;
  private int nextId;

  @BeforeEach
  void attachCoordinator() throws IOException {
    queue = define("");
    nextId = 0;
    peer = closing(new RawPeer(manager.port())).begin();
    peer.write(frame(sender(COORDINATOR, "").setTarget(new Coordinator()))).await(Flow.class);
  }

  private void fillAndAttach(int count) throws Exception {
    Session session = session(Session.SESSION_TRANSACTED);
    String[] texts = IntStream.range(0, count).mapToObj(String::valueOf).toArray(String[]::new);
    send(session, session.createQueue(queue), texts);
    session.commit();
    peer.write(frame(receiver(LINK, queue))).await(Attach.class);
  }

  private void receive(int count) throws Exception {
    fillAndAttach(count);
    peer.write(frame(credit(LINK, count)));
    for (int i = 0; i < count; i++) {
      peer.await(Transfer.class);
    }
  }

  /** Sends the coordinator a request, and returns its outcome. */
  private DeliveryState ask(Object request) throws IOException {
    int id = nextId++;
    peer.write(frame(transfer(COORDINATOR, id), encode(new AmqpValue<>(request))));
    Disposition answer;
    do {
      answer = peer.await(Disposition.class);
    } while (answer.getRole() != Role.RECEIVER
        || Math.max(answer.getFirst(), answer.getLast()) != id);
    return answer.getState();
  }

  private Binary declare() throws IOException {
    return ((Declared) ask(new Declare())).getTxnId();
  }

  private DeliveryState commit(Binary transaction) throws IOException {
    return ask(new Discharge().setTxnId(transaction));
  }

  private static Disposition range(int first, int last, DeliveryState state) {
    return new Disposition().setRole(Role.RECEIVER).setFirst(first).setLast(last).setState(state);
  }

  @Test
  void aTransactionAcceptsAllOfALongUnsettledRange() throws Exception {
    receive(600);
    // The first transaction takes the link's own session of the core.
    declare();
    Binary second = declare();
    peer.write(frame(range(0, 589, acceptedIn(second))));
    assertThat(commit(second)).isInstanceOf(Accepted.class);
    assertThat(depth(queue)).isEqualTo(10);
  }

  @Test
  void aRangeCoversMessagesThatCameInSlices() throws Exception {
    Session session = session(Session.AUTO_ACKNOWLEDGE);
    String text = "x".repeat(600_000);
    send(session, session.createQueue(queue), text, "short", text, "short", "left");
    peer.write(frame(receiver(LINK, queue)), frame(credit(LINK, 5)));
    Transfer transfer;
    do {
      transfer = peer.await(Transfer.class);
      assertThat(transfer.getSettled()).isFalse();
      assertThat(transfer.getState()).isNull();
    } while (transfer.getDeliveryId() < 4);
    peer.write(frame(range(0, 3, Accepted.getInstance()).setSettled(true)), frame(new Close()));
    peer.await(Close.class);
    assertThat(depth(queue)).isEqualTo(1);
  }

  @Test
  void aRangeThatEndsBeforeItBeginsAcceptsNothing() throws Exception {
    receive(8);
    peer.write(frame(range(5, 2, Accepted.getInstance())), frame(new Close())).readToEnd();
    assertThat(depth(queue)).isEqualTo(8);
  }

  @Test
  void aCommitFailsWhileOneOfItsMessagesIsUnfinished() throws Exception {
    peer.write(frame(sender(LINK, queue))).await(Flow.class);
    Binary whole = declare();
    beginMessageIn(whole);
    peer.write(frame(new Transfer().setHandle(LINK)));
    assertThat(commit(whole)).isInstanceOf(Accepted.class);

    Binary unfinished = declare();
    beginMessageIn(unfinished);
    assertThat(commit(unfinished))
        .isInstanceOfSatisfying(
            Rejected.class,
            rejected ->
                assertThat(rejected.getError().getCondition())
                    .isEqualTo(TransactionErrors.TRANSACTION_ROLLBACK));
    assertThat(depth(queue)).isEqualTo(1);
  }

  private void beginMessageIn(Binary transaction) throws IOException {
    DeliveryState state = new TransactionalState().setTxnId(transaction);
    peer.write(frame(transfer(LINK, nextId++).setMore(true).setState(state), MESSAGE));
  }

  @Test
  void creditInATransactionClosesItsLink() throws Exception {
    fillAndAttach(1);
    peer.write(frame(credit(LINK, 1).setProperties(Map.of(Symbol.valueOf("txn-id"), declare()))));
    assertThat(peer.await(Detach.class).getError().getCondition())
        .isEqualTo(AmqpError.NOT_IMPLEMENTED);
  }

  @Test
  void creditThatIsTakenBackBehindAClosedWindowLeavesMessagesToOthers() throws Exception {
    fillAndAttach(3);
    peer.write(frame(credit(LINK, 3).setNextIncomingId(0).setIncomingWindow(1)));
    peer.await(Transfer.class);
    // Its answer follows the other two deliveries out of the core.
    declare();
    peer.write(
        frame(credit(LINK, 0).setDeliveryCount(1).setNextIncomingId(1).setIncomingWindow(0)));
    Session session = session(Session.AUTO_ACKNOWLEDGE);
    MessageConsumer other = session.createConsumer(session.createQueue(queue));
    assertThat(List.of(text(other), text(other))).containsExactly("1", "2");
  }

  /** Otherwise one packet could hold thousands of them, and none would be charged for. */
  @Test
  void inputWaitsForTheCoreAfterALinkThatEndsBeforeItOpens() throws Exception {
    Detach detach = new Detach().setHandle(LINK).setClosed(true);
    peer.write(
        frame(receiver(2, queue)),
        frame(receiver(LINK, queue)),
        frame(detach),
        frame(credit(0, 0).clearHandle().setEcho(true)));
    List<Object> attached = new ArrayList<>();
    for (Object next = peer.read(); next != null && !(next instanceof Flow); next = peer.read()) {
      if (next instanceof Attach attach) {
        attached.add(attach.getName());
      }
    }
    assertThat(attached).containsExactlyInAnyOrder("r0", "r2");
  }

  /** The engine would keep that state, which nothing is charged for. */
  @Test
  void aSendersDispositionDoesNotReplaceTheStateOfItsMessage() throws Exception {
    peer.write(frame(sender(LINK, queue))).await(Flow.class);
    Binary transaction = declare();
    int id = nextId;
    beginMessageIn(transaction);
    Rejected bulky = new Rejected(new ErrorCondition("x".repeat(60_000), ""));
    peer.write(frame(range(id, id, bulky).setRole(Role.SENDER)));
    peer.write(frame(new Transfer().setHandle(LINK)));
    assertThat(ask(new Discharge().setTxnId(transaction).setFail(true)))
        .isInstanceOf(Accepted.class);
    assertThat(depth(queue)).isZero();
  }

  @Test
  void aSessionWhoseWindowIsClosedHoldsUpNoOtherAndGoesOnLater() throws Exception {
    // More than may be on its way to one connection.
    int count = 24;
    Session session = session(Session.AUTO_ACKNOWLEDGE);
    try (MessageProducer producer = session.createProducer(session.createQueue(queue))) {
      producer.setDeliveryMode(DeliveryMode.NON_PERSISTENT);
      for (int i = 0; i < count; i++) {
        producer.send(session.createTextMessage("x".repeat(400_000)));
      }
    }
    eventually(() -> assertThat(depth(queue)).isEqualTo(count));
    String other = define("");
    send(session, session.createQueue(other), "y".repeat(500_000));
    peer.write(frame(receiver(LINK, queue))).await(Attach.class);
    peer.write(frame(credit(LINK, count).setNextIncomingId(0).setIncomingWindow(1)));
    peer.await(Transfer.class);

    peer.write(onSecondChannel(RawPeer.session()), onSecondChannel(receiver(7, other)));
    peer.await(Attach.class);
    peer.write(onSecondChannel(credit(7, 1)));
    awaitWholeDeliveries(1);

    peer.write(frame(credit(0, 0).clearHandle().setNextIncomingId(1)));
    awaitWholeDeliveries(count);
    assertNoMemoryIsLeftCharged();
  }

  @Test
  void aLinkBehindAClosedWindowTakesNoMoreMessagesUntilItOpens() throws Exception {
    String other = define("");
    peer.write(frame(receiver(2, other)), frame(credit(2, 1))).await(Attach.class);
    fillAndAttach(2);
    peer.write(frame(credit(LINK, 2).setNextIncomingId(0).setIncomingWindow(1)));
    peer.await(Transfer.class);
    // The first answer follows the delivery that has to wait, and the second what that causes.
    declare();
    declare();

    Session session = session(Session.AUTO_ACKNOWLEDGE);
    send(session, session.createQueue(other), "for another");
    try (MessageConsumer another = session.createConsumer(session.createQueue(other))) {
      assertThat(text(another)).isEqualTo("for another");
    }
    send(session, session.createQueue(other), "for this link");
    peer.write(frame(credit(0, 0).clearHandle().setNextIncomingId(1)));
    awaitWholeDeliveries(2);
  }

  private static byte[] onSecondChannel(Object performative) {
    return ByteBuffer.wrap(frame(performative)).putShort(6, (short) 1).array();
  }

  private void awaitWholeDeliveries(int count) throws IOException {
    int whole = 0;
    while (whole < count) {
      whole += peer.await(Transfer.class).getMore() ? 0 : 1;
    }
  }

  @Test
  void aDetachThatDoesNotCloseSettlesTheDeliveriesThatGoBack() throws Exception {
    receive(1);
    peer.write(frame(new Detach().setHandle(LINK)));
    assertThat(peer.read())
        .isInstanceOfSatisfying(
            Disposition.class,
            told -> {
              assertThat(told.getSettled()).isTrue();
              assertThat(told.getState()).isInstanceOf(Modified.class);
            });
    peer.await(Detach.class);
    assertThat(depth(queue)).isOne();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aTransactionThatAcceptsAfterTheDetachCannotCommit(boolean closed) throws Exception {
    receive(1);
    Binary late = declare();
    peer.write(frame(new Detach().setHandle(LINK).setClosed(closed)));
    peer.write(frame(range(0, 0, acceptedIn(late)).setSettled(true)));
    assertThat(commit(late)).isInstanceOf(Rejected.class);

    peer.write(frame(receiver(2, queue)), frame(credit(2, 1).setNextIncomingId(1)));
    peer.await(Transfer.class);
    Binary next = declare();
    peer.write(frame(range(1, 1, acceptedIn(next)).setSettled(true)));
    assertThat(commit(next)).isInstanceOf(Accepted.class);
    assertThat(depth(queue)).isZero();
  }

  private static DeliveryState acceptedIn(Binary transaction) {
    return new TransactionalState().setTxnId(transaction).setOutcome(Accepted.getInstance());
  }
}
