package io.postern.manager.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.postern.manager.definition.ObjectType;
import io.postern.transport.frame.SettleAction;
import io.postern.transport.frame.Source;
import io.postern.transport.frame.XaStep;
import io.postern.transport.message.Address;
import io.postern.transport.message.Envelope;
import io.postern.transport.message.TriggerMessage;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class TriggerTest {
  private World world;
  private Node node;
  private Program sender;
  private int sent;
  private Program monitor;

  @BeforeEach
  void start(@TempDir Path folder) {
    world = new World(folder, World.seed("triggers"));
    node = world.start("QM1", 16 << 20);
    node.define(ObjectType.QLOCAL, "INIT");
    node.define(ObjectType.PROCESS, "P", "APPLICID=run", "USERDATA=user", "ENVRDATA=env");
    alter("TRIGGER=YES", "INITQ=INIT", "PROCESS=P", "TRIGDATA=data");
    monitor = new Program(node).open("INIT");
    sender = new Program(node);
  }

  @AfterEach
  void stop() {
    world.close();
  }

  private void alter(String... attributes) {
    node.define(ObjectType.QLOCAL, "Q", attributes);
  }

  private Draft message() {
    return Draft.to("Q", ++sent);
  }

  private void put(int count) {
    IntStream.range(0, count).forEach(i -> sender.send(message()));
  }

  /** Consumes the trigger messages that have come, and counts them. */
  private int fired() {
    int count = monitor.get(100_000).size();
    monitor.settle(SettleAction.ACKNOWLEDGE);
    return count;
  }

  @Test
  void theTriggerMessageNamesTheQueueAndItsProcess() {
    node.define(ObjectType.QLOCAL, "INIT", "DEFPRTY=7");
    put(1);
    Envelope trigger = monitor.get(2).get(0);
    TriggerMessage expected = new TriggerMessage("Q", "P", "data", "DEF", "run", "env", "user");
    assertThat(trigger.body()).isEqualTo(expected.body());
    assertThat(trigger.properties()).isEqualTo(expected.properties("QM1"));
    assertThat(trigger.persistent()).isFalse();
    assertThat(trigger.priority()).isEqualTo(7);
  }

  @Test
  void firstFiresOnceForABurstOfTenThousand() {
    IntStream.range(0, 10_000).forEach(i -> sender.post(message().nonPersistent()));
    world.settle();
    assertThat(fired()).isOne();
    assertThat(node.depth("Q")).isEqualTo(10_000);
  }

  @Test
  void everyFiresForEachPutEvenWithAConsumer() {
    alter("TRIGTYPE=EVERY");
    put(2);
    new Program(node).open("Q");
    put(3);
    assertThat(fired()).isEqualTo(5);
  }

  @Test
  void depthFiresAtItsThresholdAndArmsItselfAgain() {
    alter("TRIGTYPE=DEPTH", "TRIGDPTH=3");
    for (int round = 0; round < 2; round++) {
      put(2);
      assertThat(fired()).isZero();
      put(2);
      assertThat(fired()).isOne();
      Program.empty(node, "Q");
    }
  }

  @Test
  void aMessageThatHasExpiredNoLongerCountsTowardsDepth() {
    alter("TRIGTYPE=DEPTH", "TRIGDPTH=2");
    Draft brief = message();
    brief.expiration = world.nowMs + 10;
    sender.send(brief);
    world.pass(1000);
    put(1);
    assertThat(fired()).isZero();
  }

  @Test
  void aLowPriorityNeitherFiresNorCounts() {
    alter("TRIGTYPE=DEPTH", "TRIGDPTH=2", "TRIGMPRI=5");
    sender.send(message().priority(4)).send(message().priority(4)).send(message().priority(5));
    assertThat(fired()).isZero();
    sender.send(message().priority(9));
    assertThat(fired()).isOne();
  }

  @ParameterizedTest
  @CsvSource({"4, 9, 0", "5, 0, 1"})
  void onAFifoQueueTheDefaultPriorityDecides(int queueDefault, int priority, int expected) {
    alter("MSGDLVSQ=FIFO", "TRIGMPRI=5", "DEFPRTY=" + queueDefault);
    sender.send(message().priority(priority));
    assertThat(fired()).isEqualTo(expected);
  }

  @ParameterizedTest
  @ValueSource(strings = {"FIRST", "EVERY", "DEPTH"})
  void onlyWhatTheSelectorAcceptsFires(String type) {
    alter("TRIGTYPE=" + type, "TRIGSEL=urgent = TRUE");
    put(2);
    assertThat(fired()).isZero();
    sender.send(message().with("urgent", true));
    assertThat(fired()).isOne();
  }

  @ParameterizedTest
  @ValueSource(strings = {"FIRST", "DEPTH"})
  void aConsumerHoldsItBackUntilTheLastOneCloses(String type) {
    alter("TRIGTYPE=" + type);
    Program one = new Program(node).open("Q");
    Program other = new Program(node).open("Q");
    put(1);
    one.closeConsumer();
    assertThat(fired()).isZero();
    other.die();
    assertThat(fired()).isOne();
  }

  @Test
  void aBrowserDoesNotHoldItBack() {
    new Program(node).open(new Source(Address.queue("Q"), Source.Mode.BROWSE, "", "", false));
    put(1);
    assertThat(fired()).isOne();
  }

  @ParameterizedTest
  @CsvSource({
    "Q, TRIGGER=NO, TRIGGER=YES",
    "Q, TRIGTYPE=NONE, TRIGTYPE=FIRST",
    "Q, GET=DISABLED, GET=ENABLED",
    "Q, PROCESS=UNKNOWN, PROCESS=P",
    "Q, INITQ=UNKNOWN, INITQ=INIT",
    "Q, TRIGMPRI=9, TRIGMPRI=4",
    "INIT, PUT=DISABLED, PUT=ENABLED",
    "INIT, GET=DISABLED, GET=ENABLED",
    "INIT, USAGE=XMITQ, USAGE=NORMAL"
  })
  void anAttributeThatForbidsItFiresWhenItIsChanged(String queue, String off, String on) {
    node.define(ObjectType.QLOCAL, queue, off);
    put(1);
    assertThat(node.depth("INIT")).isZero();
    node.define(ObjectType.QLOCAL, queue, on);
    world.settle();
    assertThat(fired()).isOne();
  }

  @Test
  void firesWhenItsProcessIsDefinedOrItsDepthLowered() {
    alter("PROCESS=LATE");
    put(1);
    node.define(ObjectType.PROCESS, "LATE");
    world.settle();
    assertThat(fired()).isOne();
    alter("TRIGTYPE=DEPTH", "TRIGDPTH=2");
    assertThat(fired()).isZero();
    alter("TRIGDPTH=1");
    world.settle();
    assertThat(fired()).isOne();
  }

  @ParameterizedTest
  @ValueSource(strings = {"FIRST", "EVERY"})
  void withNoMonitorNothingIsWrittenAndTheFirstToStartGetsOneMessage(String type) {
    alter("TRIGTYPE=" + type);
    monitor.die();
    put(3);
    assertThat(node.depth("INIT")).isZero();
    monitor = new Program(node).open("INIT");
    new Program(node).open("INIT");
    assertThat(fired()).isOne();
  }

  @Test
  void firesAgainAfterARestart() {
    put(1);
    assertThat(fired()).isOne();
    node.cutPower();
    monitor = new Program(node).open("INIT");
    assertThat(fired()).isOne();
  }

  @Test
  void oneInitiationQueueServesManyQueues() {
    node.define(ObjectType.PROCESS, "P2");
    node.define(ObjectType.QLOCAL, "Q2", "TRIGGER=YES", "INITQ=INIT", "PROCESS=P2");
    sender.send(message()).send(Draft.to("Q2", 0));
    assertThat(monitor.get(9))
        .map(trigger -> trigger.property(TriggerMessage.PROCESS))
        .containsExactly("P", "P2");
  }

  @Test
  void aStepOfTheWallClockNeitherEndsNorLengthensTheInterval() {
    node.define(ObjectType.QMGR, "QM1", "TRIGINT=1000");
    put(1);
    node.stepWallClock(3_600_000);
    put(1);
    assertThat(fired()).isOne();
    node.stepWallClock(-7_200_000);
    world.pass(1000);
    put(1);
    assertThat(fired()).isOne();
  }

  @Test
  void aConsumerThatLeavesDoesNotHaveTheMessagesThatCannotFireReadAgain() {
    Node uncached = world.start("QM2", 0);
    uncached.define(ObjectType.QLOCAL, "INIT");
    uncached.define(ObjectType.PROCESS, "P");
    uncached.define(ObjectType.QLOCAL, "Q", "TRIGGER=YES", "INITQ=INIT", "PROCESS=P", "TRIGMPRI=9");
    Program program = new Program(uncached);
    new Program(uncached).open("INIT");
    IntStream.range(0, 10).forEach(i -> program.send(message()));
    int reads = uncached.reads;
    program.open("Q").closeConsumer();
    assertThat(reads).isPositive().isEqualTo(uncached.reads);
  }

  @Test
  void aPutFiresAgainOnceTheIntervalHasPassed() {
    node.define(ObjectType.QMGR, "QM1", "TRIGINT=1000");
    put(2);
    world.pass(1000);
    assertThat(fired()).isOne();
    put(1);
    assertThat(fired()).isOne();
  }

  @ParameterizedTest
  @ValueSource(strings = {"FIRST", "EVERY", "DEPTH"})
  void aTransactionFiresOnCommitOnly(String type) {
    alter("TRIGTYPE=" + type);
    sender.sendInTransaction(message()).settle(SettleAction.ROLLBACK).sendInTransaction(message());
    assertThat(fired()).isZero();
    sender.settle(SettleAction.COMMIT);
    assertThat(fired()).isOne();
  }

  @Test
  void aBranchThatCommitsBehindLaterMessagesFires() {
    alter("TRIGSEL=urgent = TRUE");
    Program branch =
        new Program(node).xa(XaStep.START).sendInTransaction(message().with("urgent", true));
    branch.xa(XaStep.END, XaStep.PREPARE);
    put(1);
    assertThat(fired()).isZero();
    branch.xa(XaStep.COMMIT);
    assertThat(fired()).isOne();
  }

  @Test
  void aDelayedMessageFiresWhenItIsDue() {
    Draft delayed = message();
    delayed.deliveryTime = world.nowMs + 1000;
    sender.send(delayed);
    assertThat(fired()).isZero();
    world.pass(1000);
    assertThat(fired()).isOne();
  }

  @Test
  void aRollbackAfterTheCloseFires() {
    Program program = new Program(node).open("Q");
    put(1);
    program.get(1);
    program.closeConsumer();
    assertThat(fired()).isZero();
    program.settle(SettleAction.ROLLBACK);
    assertThat(fired()).isOne();
  }

  @Test
  void aProgramThatDiesBeforeOpeningIsRetriedEverMoreSlowly() {
    put(1);
    assertThat(fired()).isOne();
    assertThat(IntStream.range(0, 5).mapToObj(i -> msUntilFired()))
        .containsExactly(5000L, 10_000L, 20_000L, 40_000L, 60_000L);
  }

  @Test
  void aProgramThatKeepsFailingBacksOffUntilItDoesSomeWork() {
    put(2);
    List<Long> waits = new ArrayList<>();
    for (int run = 0; run < 5; run++) {
      waits.add(msUntilFired());
      new Program(node).open("Q").die();
    }
    assertThat(waits).containsExactly(0L, 0L, 500L, 1000L, 2000L);
    Program working = new Program(node).open("Q");
    working.get(1);
    working.settle(SettleAction.COMMIT).die();
    assertThat(fired()).isOne();
  }

  @Test
  void aFullInitiationQueueIsTriedAgain() {
    node.define(ObjectType.QLOCAL, "INIT", "MAXDEPTH=0");
    put(1);
    node.define(ObjectType.QLOCAL, "INIT", "MAXDEPTH=1");
    assertThat(msUntilFired()).isEqualTo(5000);
  }

  @Test
  void aTransmissionQueueStartsItsChannelWithNoTriggerMessage() {
    world.start("QM2", 1000).define(ObjectType.CHANNEL, "C", "CHLTYPE=RCVR");
    node.define(ObjectType.QLOCAL, "QM2", "USAGE=XMITQ", "TRIGGER=YES", "INITQ=INIT", "TRIGDATA=C");
    node.define(ObjectType.CHANNEL, "C", "CHLTYPE=SDR", "CONNAME=QM2", "XMITQ=QM2");
    sender.send(new Draft(1, Address.queue("ANY").at("QM2")));
    assertThat(node.depth("QM2")).isZero();
    assertThat(fired()).isZero();
  }

  private long msUntilFired() {
    long waitedMs = 0;
    for (; fired() == 0 && waitedMs < 100_000; waitedMs += 500) {
      world.pass(500);
    }
    return waitedMs;
  }
}
