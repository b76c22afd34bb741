package io.postern.manager.simulation;

import static javax.transaction.xa.XAException.XAER_RMFAIL;
import static javax.transaction.xa.XAResource.XA_OK;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.postern.jms.client.protocol.AckMode;
import io.postern.jms.client.protocol.ManagerClock;
import io.postern.jms.client.protocol.ProtocolConsumer;
import io.postern.jms.client.protocol.ProtocolSession;
import io.postern.jms.client.protocol.Request;
import io.postern.jms.client.protocol.TemporaryDestinations;
import io.postern.jms.client.protocol.XaOperations;
import io.postern.jms.client.reconnect.PreparedBranches;
import io.postern.manager.definition.ObjectType;
import io.postern.transport.Reason;
import io.postern.transport.Refusal;
import io.postern.transport.frame.BranchId;
import io.postern.transport.frame.ConnectionFrame;
import io.postern.transport.frame.ConnectionFrame.CreateTemporary;
import io.postern.transport.frame.FrameType;
import io.postern.transport.frame.ManagerFrame.Deliver;
import io.postern.transport.frame.ManagerFrame.Refused;
import io.postern.transport.frame.SessionFrame;
import io.postern.transport.frame.SessionFrame.CloseConsumer;
import io.postern.transport.frame.SessionFrame.Credit;
import io.postern.transport.frame.SessionFrame.OpenConsumer;
import io.postern.transport.frame.SessionFrame.OpenSession;
import io.postern.transport.frame.Source;
import io.postern.transport.frame.XaStep;
import io.postern.transport.message.Address;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import java.util.function.ToIntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * The real client in the situations that random work seldom reaches. The seed chooses the order of
 * events and the figures, and each test is named after the promise that it checks.
 */
class ClientSimulationTest {
  private static final BranchId BRANCH = new BranchId(1, "0a", "0b");
  private static final Source QUEUE = Source.consuming(Address.queue("Q"), "");

  @TempDir Path folder;
  private World world;
  private Node node;
  private SimulatedClient client;
  private int sent;

  @BeforeEach
  void start() {
    world = new World(folder, World.seed("client"));
    node = world.start("QM1", 1 << 20);
    node.define(ObjectType.QLOCAL, "Q", "RDLVDLY=0");
    client = connect("tcp://QM1");
  }

  @AfterEach
  void stop() {
    world.close();
  }

  @Test
  void aConnectionStaysWithItsQueueManager() {
    world.start("QM2", 1 << 20);
    client = connect("tcp://QM1,QM2");
    beginOutage();
    world.pass(20_000);
    assertThat(client.connection.welcome().manager()).isEqualTo("QM1");
    endOutage();
    assertThat(client.connection.transport()).isNotNull();
  }

  @Test
  void everyAddressOfAHostIsTried() {
    assertThat(connect("tcp://NOBODY.QM1").connection.welcome().manager()).isEqualTo("QM1");
  }

  @Test
  void aListenerOutlastsAnyOutage() {
    ProtocolSession session = client.openSession(AckMode.AUTO);
    session.consumers().setListening(client.open(session, QUEUE), true);
    beginOutage();
    put(1);
    world.pass(world.random.nextInt(130_000, 600_000));
    endOutage();
    assertThat(poll(session.consumers()::pollListeners)).isEqualTo(1);
  }

  @Test
  void callsGiveUpDuringAnOutageAndSayWhetherTheyMayHaveTakenEffect() {
    ProtocolSession session = client.openSession(AckMode.AUTO);
    Request inFlight = session.send(draft().encode(), null, true);
    client.flush();
    beginOutage();
    long beganMs = world.nowMs;
    assertThat(reasonOf(() -> client.call(session.whenOpen()).result()))
        .isEqualTo(Reason.CONNECTION_BROKEN);
    assertThat(world.nowMs - beganMs).isBetween(30_000L, 31_000L);
    assertThat(reasonOf(() -> client.await(inFlight).result())).isEqualTo(Reason.CALL_INTERRUPTED);
    endOutage();
    assertThat(session.isOpen()).isTrue();
  }

  @Test
  void whatFindsNoRoomAfterAReconnectionIsAskedForAgain() {
    ProtocolSession session = client.openSession(AckMode.AUTO);
    ProtocolConsumer consumer = client.open(session, QUEUE);
    TemporaryDestinations temporaries = client.connection.temporaries();
    client
        .call(temporaries.create(temporaries.newAddress(Address.AddressKind.TEMPORARY_QUEUE)))
        .result();
    Map<FrameType, Integer> asked = new HashMap<>();
    client.onWrite =
        frame -> {
          int request =
              frame instanceof SessionFrame own
                  ? own.request()
                  : ((ConnectionFrame) frame).request();
          boolean opens =
              frame instanceof OpenSession
                  || frame instanceof OpenConsumer
                  || frame instanceof CreateTemporary;
          boolean refused = opens && asked.merge(frame.type(), 1, Integer::sum) == 1;
          if (refused) {
            client.schedule(
                () ->
                    client.provider.received(
                        new Refused(request, Reason.HANDLE_NOT_AVAILABLE, "No room")),
                0);
          }
          return !refused;
        };
    client.loseTransport();
    put(1);
    assertThat(receive(session, consumer)).isEqualTo(1);
    assertThat(asked.values()).containsExactly(2, 2, 2);
  }

  @Test
  void aRefusedSessionFailsItsOwnCallAndNothingElse() {
    world.start("SMALL", 1500, Hardware.cramped(1));
    client = connect("tcp://SMALL");
    Runnable openMany =
        () -> IntStream.range(0, 2000).forEach(i -> client.openSession(AckMode.AUTO));
    assertThat(reasonOf(openMany).category()).isEqualTo(Reason.Category.RESOURCE);
    world.settle();
    assertThat(client.transportsLost).isZero();
  }

  @Test
  void noSendIsDroppedSilently() {
    node.define(ObjectType.QLOCAL, "Q", "MAXDEPTH=1");
    node.define(ObjectType.QMGR, "QM1", "DEADQ=");
    ProtocolSession session = client.openSession(AckMode.AUTO);
    for (int left = world.random.nextInt(2, 9); left > 0; left--) {
      session.send(draft().nonPersistent().encode(), null, false);
    }
    client.flush();
    world.pass(5000);
    assertThat(reasonOf(() -> session.send(draft().encode(), null, true))).isEqualTo(Reason.Q_FULL);
  }

  @Test
  void aWrongClockNeitherDestroysAMessageNorSkipsItsDelay() {
    ProtocolSession session = client.openSession(AckMode.AUTO);
    ProtocolConsumer consumer = client.open(session, QUEUE);
    for (int round = 0; round < 8; round++) {
      client.wallClockErrorMs = world.random.nextLong(-Workload.DAY_MS, Workload.DAY_MS);
      node.stepWallClock(world.random.nextLong(-Workload.DAY_MS, Workload.DAY_MS));
      ManagerClock clock = client.connection.clock();
      client.call(clock.whenFresh());
      Draft draft = draft();
      draft.deliveryTime = clock.nowMs() + 2000;
      draft.expiration = clock.nowMs() + 4000;
      long sentMs = world.nowMs;
      client.await(session.send(draft.encode(), null, true)).result();
      assertThat(receive(session, consumer)).isEqualTo(draft.number);
      assertThat(world.nowMs - sentMs).isGreaterThanOrEqualTo(2000);
    }
  }

  @Test
  void aListenerThatWaitsToCheckAnExpiryIsWoken() {
    AtomicBoolean woken = new AtomicBoolean();
    ProtocolSession session =
        client.connection.newSession(AckMode.AUTO, () -> woken.set(true), () -> {});
    client.await(session.open());
    ProtocolConsumer consumer = client.open(session, QUEUE);
    session.consumers().setListening(consumer, true);
    session.consumers().pollListeners();
    Draft draft = draft();
    draft.expiration = client.connection.clock().nowMs() + 2000;
    client.await(session.send(draft.encode(), null, true)).result();
    world.pass(3000);
    client.call(client.connection.clock().whenFresh());
    assertThat(consumer.hasFetched()).isTrue();

    client.pauseMs = 100;
    assertThat(session.consumers().pollListeners()).isNull();
    woken.set(false);
    client.flush();
    put(1);
    world.pass(1000);
    assertThat(woken).isTrue();
    assertThat(poll(session.consumers()::pollListeners)).isEqualTo(2);
  }

  @Test
  void noWorkEscapesABranchThatAnotherThreadEnded() {
    ProtocolSession session = client.openSession(AckMode.AUTO);
    XaOperations xa = enter(session, 0);
    Object worker = client.caller;
    client.caller = "the transaction manager's timer";
    session.association().ending(BRANCH, false);
    client.await(xa.leave(XaStep.FAIL, BRANCH));
    client.caller = worker;
    assertRefusesWork(session);
  }

  @Test
  void noWorkEscapesABranchThatTimedOutAtTheQueueManager() {
    ProtocolSession session = client.openSession(AckMode.AUTO);
    XaOperations xa = enter(session, 1);
    world.pass(5000);
    client.await(xa.leave(XaStep.END, BRANCH));
    assertRefusesWork(session);
  }

  private void assertRefusesWork(ProtocolSession session) {
    assertThat(reasonOf(session.association()::beginCall)).isEqualTo(Reason.BACKED_OUT);
    assertThat(reasonOf(() -> session.send(draft().encode(), BRANCH, true)))
        .isEqualTo(Reason.BACKED_OUT);
    session.consumers().setListening(client.open(session, QUEUE), true);
    put(1);
    assertThat(poll(session.consumers()::pollListeners)).as("the listener's message").isZero();
  }

  @Test
  void aPreparedBranchIsCommittedAfterItsConnectionHasEnded() {
    ProtocolSession session = client.openSession(AckMode.AUTO);
    XaOperations xa = enter(session, 0);
    session.send(draft().encode(), BRANCH, false);
    client.await(xa.leave(XaStep.END, BRANCH));
    assertThat(step(client, xa, XaStep.PREPARE)).isEqualTo(XA_OK);
    client.connection.end(Reason.CONNECTION_BROKEN.because("The container destroyed it"));
    node.cutPower();
    ToIntFunction<UUID> elsewhere =
        incarnation -> {
          SimulatedClient other =
              new SimulatedClient(world, "tcp://QM1?reconnectMs=0", 0, incarnation);
          return step(
              other,
              new XaOperations(other.connection, other.openSession(AckMode.AUTO)),
              XaStep.COMMIT);
        };
    // As after recovery, this resource did not prepare the branch itself.
    PreparedBranches branches = new PreparedBranches(client.connection);
    assertThat(
            branches.complete(
                XaStep.COMMIT, BRANCH, () -> step(client, xa, XaStep.COMMIT), elsewhere))
        .isEqualTo(XA_OK);
    assertThat(Program.numbersOn(node, "Q")).containsExactly(1);
  }

  @Test
  void orderIsKeptThroughARollbackOnAnotherSession() {
    put(20);
    ProtocolSession session = client.openSession(AckMode.AUTO);
    ProtocolConsumer consumer = client.open(session, QUEUE);
    XaOperations xa = enter(session, 0);
    takeUntilPrefetched(session, consumer);
    client.await(xa.leave(XaStep.END, BRANCH));
    step(
        client,
        new XaOperations(client.connection, client.openSession(AckMode.AUTO)),
        XaStep.ROLLBACK);
    assertThat(receive(session, consumer)).isEqualTo(1);
  }

  @Test
  void orderIsKeptThroughARefusedCommit() {
    put(20);
    node.define(ObjectType.QLOCAL, "FULL", "MAXDEPTH=0");
    ProtocolSession session = client.openSession(AckMode.TRANSACTED);
    ProtocolConsumer consumer = client.open(session, QUEUE);
    takeUntilPrefetched(session, consumer);
    session.send(Draft.to("FULL", 99).encode(), null, false);
    assertThat(client.await(session.commit()).answer()).isInstanceOf(Refused.class);
    assertThat(receive(session, consumer)).isEqualTo(1);
  }

  @Test
  void noAcknowledgementRemovesAMessageThatAListenerStillHas() {
    put(20);
    ProtocolSession session = client.openSession(AckMode.DUPS_OK);
    node.define(ObjectType.QLOCAL, "OTHER");
    new Program(node).send(Draft.to("OTHER", 99));
    ProtocolConsumer other = client.open(session, Source.consuming(Address.queue("OTHER"), ""));
    session.consumers().setListening(client.open(session, QUEUE), true);
    for (int left = world.random.nextInt(4, 9); left > 0; left--) {
      poll(session.consumers()::pollListeners);
      session.finishDelivery(true);
    }
    int inHand = poll(session.consumers()::pollListeners);
    client.open(session, new Source(QUEUE.address(), Source.Mode.BROWSE, "", "", false));
    assertThat(receive(session, other)).as("what the listener itself receives").isEqualTo(99);
    world.pass(1000);
    client.await(session.finishDelivery(false));
    assertThat(poll(session.consumers()::pollListeners)).isEqualTo(inHand);
  }

  @Test
  void aStoppedConnectionHoldsNoMessages() {
    ProtocolSession session = client.openSession(AckMode.AUTO);
    assertThat(receive(session, client.open(session, QUEUE))).isZero();
    client.connection.setStarted(false);
    put(1);
    world.pass(1000);
    assertThat(Program.numbersOn(node, "Q")).containsExactly(1);
  }

  @Test
  void abandonedBrowsersAreBounded() {
    ProtocolSession session = client.openSession(AckMode.AUTO);
    AtomicInteger open = new AtomicInteger();
    client.onWrite =
        frame ->
            open.addAndGet(
                    frame instanceof OpenConsumer ? 1 : frame instanceof CloseConsumer ? -1 : 0)
                >= 0;
    for (int i = 0; i < 300; i++) {
      client.open(session, new Source(QUEUE.address(), Source.Mode.BROWSE, "", "", false));
    }
    assertThat(open).hasValue(256);
  }

  @Test
  void consumersShareOnePrefetchBudget() {
    ProtocolSession session = client.openSession(AckMode.AUTO);
    List<ProtocolConsumer> consumers =
        Stream.generate(() -> client.open(session, QUEUE)).limit(8).toList();
    AtomicLong granted = new AtomicLong();
    client.onWrite =
        frame -> granted.addAndGet(frame instanceof Credit credit ? credit.bytes() : 0) >= 0;
    consumers.forEach(consumer -> session.consumers().receive(consumer, null, false));
    assertThat(granted).hasValueBetween(1, SimulatedClient.PREFETCH_BYTES);
  }

  @Test
  void aMessageThatDoesNotFitNeitherBlocksItsQueueNorIsLost() {
    node.define(ObjectType.QLOCAL, "BACKOUT");
    node.define(ObjectType.QLOCAL, "Q", "BOTHRESH=1", "BOQNAME=BACKOUT");
    client.longestMessageBytes = 1000;
    Draft big = draft();
    big.bodyBytes = 2000;
    new Program(node).send(big);
    put(1);
    ProtocolSession session = client.openSession(AckMode.TRANSACTED);
    ProtocolConsumer consumer = client.open(session, QUEUE);
    assertThat(reasonOf(() -> receive(session, consumer)))
        .isEqualTo(Reason.MSG_TOO_BIG_FOR_CHANNEL);
    assertThat(receive(session, consumer)).isEqualTo(2);
    client.await(session.commit()).result();
    assertThat(Program.numbersOn(node, "BACKOUT")).containsExactly(1);
  }

  private SimulatedClient connect(String url) {
    return new SimulatedClient(world, url, 0, null);
  }

  private void beginOutage() {
    client.unreachable.add(node);
    client.loseTransport();
  }

  private void endOutage() {
    client.unreachable.clear();
    world.pass(3000);
  }

  private Draft draft() {
    return Draft.to("Q", ++sent);
  }

  private void put(int count) {
    Program program = new Program(node);
    IntStream.range(0, count).forEach(i -> program.send(draft()));
  }

  private XaOperations enter(ProtocolSession session, int timeoutSeconds) {
    XaOperations xa = new XaOperations(client.connection, session);
    client.call(xa.enter(XaStep.START, BRANCH, timeoutSeconds)).result();
    return xa;
  }

  private static int step(SimulatedClient on, XaOperations xa, XaStep step) {
    return XaOperations.code(on.call(xa.step(step, BRANCH)), XAER_RMFAIL);
  }

  private void takeUntilPrefetched(ProtocolSession session, ProtocolConsumer consumer) {
    while (!consumer.hasFetched()) {
      assertThat(receive(session, consumer)).isPositive();
      world.settle();
    }
  }

  private int receive(ProtocolSession session, ProtocolConsumer consumer) {
    return poll(
        () -> session.consumers().receive(consumer, session.association().beginCall(), false));
  }

  /** The number of the message that comes within five seconds, or zero. */
  private int poll(Supplier<Deliver> attempt) {
    for (int tries = 0; tries < 100; tries++) {
      Deliver delivery = attempt.get();
      client.flush();
      if (delivery != null) {
        return Draft.numberOf(delivery.message());
      }
      world.pass(tries < 3 ? 0 : 50);
    }
    return 0;
  }

  private static Reason reasonOf(Runnable call) {
    Refusal refusal = catchThrowableOfType(Refusal.class, call::run);
    assertThat(refusal).as("the refusal").isNotNull();
    return refusal.reason();
  }
}
