package io.postern.manager.simulation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.postern.manager.channel.ChannelStatus;
import io.postern.manager.channel.ChannelStatus.ChannelState;
import io.postern.manager.definition.ObjectType;
import io.postern.manager.queue.Handle;
import io.postern.manager.status.ChannelSummary;
import io.postern.manager.status.DefinedSubscriptionStatus;
import io.postern.manager.status.InDoubtLog;
import io.postern.manager.status.QueueStatus;
import io.postern.manager.status.Status;
import io.postern.manager.trigger.TriggerStatus;
import io.postern.manager.trigger.TriggerStatus.TriggerState;
import io.postern.transport.frame.SettleAction;
import io.postern.transport.frame.Source;
import io.postern.transport.frame.XaStep;
import io.postern.transport.memory.MemoryUse;
import io.postern.transport.message.Address;
import io.postern.transport.message.TriggerMessage;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What the status and the log say of queues, branches, triggers and channels in trouble. */
class DiagnosisTest {
  private World world;
  private Node node;

  @BeforeEach
  void start(@TempDir Path folder) {
    world = new World(folder, World.seed("diagnosis"));
    node = world.start("QM1", 1500);
    node.define(ObjectType.QLOCAL, "Q");
  }

  @AfterEach
  void stop() {
    world.close();
  }

  private Status status(Node of) {
    List<Status> answers = new ArrayList<>();
    world.settle();
    of.runInCore(() -> of.core().statusCollector().collect(answers::add));
    world.settle();
    assertThat(answers).hasSize(1);
    return answers.get(0);
  }

  /** The messages of Q that are waiting, delayed, held and prepared. */
  private List<Integer> counts() {
    QueueStatus queue =
        status(node).queues().stream()
            .filter(one -> one.name().equals("Q"))
            .findAny()
            .orElseThrow();
    return List.of(queue.waiting(), queue.delayed(), queue.held(), queue.prepared());
  }

  @Test
  void everyMessageIsCountedInOneState() {
    node.define(ObjectType.QLOCAL, "Q", "RDLVDLY=5000");
    Draft later = Draft.to("Q", 4);
    later.deliveryTime = world.nowMs + 9000;
    Program program = new Program(node).open("Q");
    program.send(Draft.to("Q", 1)).send(Draft.to("Q", 2)).send(Draft.to("Q", 3)).send(later);

    program.get(2);
    assertThat(counts()).containsExactly(1, 1, 2, 0);

    program.settle(SettleAction.ROLLBACK);
    assertThat(counts()).containsExactly(1, 3, 0, 0);

    world.pass(10_000);
    program.xa(XaStep.START).get(1);
    program.sendInTransaction(Draft.to("Q", 5)).xa(XaStep.END, XaStep.PREPARE);
    assertThat(counts()).containsExactly(3, 0, 0, 2);

    node.cutPower();
    assertThat(counts()).containsExactly(3, 0, 0, 2);

    new Program(node).xa(XaStep.COMMIT);
    assertThat(counts()).containsExactly(4, 0, 0, 0);
  }

  @Test
  void aBranchThatStaysPreparedIsLoggedSoonThenEveryTenMinutesAndAtEachStart() {
    Draft payment = Draft.to("Q", 1);
    String[] facts = {"XA(1:0A:0B)", "1 puts and 0 gets on Q", payment.encode().id().toString()};
    new Program(node).xa(XaStep.START).sendInTransaction(payment).xa(XaStep.END, XaStep.PREPARE);

    assertThat(CapturedLog.of(InDoubtLog.class, () -> world.pass(29_000))).isEmpty();
    assertThat(CapturedLog.of(InDoubtLog.class, () -> world.pass(32_000)))
        .contains(facts)
        .hasLineCount(1);
    assertThat(CapturedLog.of(InDoubtLog.class, () -> world.pass(600_000)))
        .contains(facts)
        .hasLineCount(1);
    assertThat(
            CapturedLog.of(
                InDoubtLog.class,
                () -> {
                  node.cutPower();
                  world.settle();
                }))
        .contains(facts);

    new Program(node).xa(XaStep.COMMIT);
    assertThat(CapturedLog.of(InDoubtLog.class, () -> world.pass(700_000))).isEmpty();
    assertThat(status(node).branches()).isEmpty();
  }

  @Test
  void aDelayedMessageAgesFromItsDeliveryTime() {
    Draft later = Draft.to("Q", 1);
    later.deliveryTime = node.nowMs() + 9000;
    new Program(node).send(later);

    world.pass(11_000);

    assertThat(status(node).queues())
        .filteredOn(one -> one.name().equals("Q"))
        .extracting(QueueStatus::oldestAgeMs)
        .containsExactly(2000L);
  }

  @ParameterizedTest
  @CsvSource({
    "QLOCAL, Q, MAXDEPTH=0, Q is full",
    "QLOCAL, Q, PUT=DISABLED, PUT(DISABLED)",
    "QLOCAL, Q, STRMQOS=MUSTDUP, GONE is not defined",
    "SUB, FEED, DESTQMGR=FAR, no way to queue manager FAR"
  })
  void aDefinedSubscriptionSaysWhyItsPublicationsAreRefused(
      ObjectType type, String name, String change, String error) {
    node.define(ObjectType.QLOCAL, "Q", "STREAMQ=GONE");
    node.define(ObjectType.SUB, "FEED", "TOPICSTR=news/#", "DEST=Q");
    assertThat(status(node).definedSubscriptions())
        .containsExactly(new DefinedSubscriptionStatus("FEED", "news/#", "", "Q", "", ""));

    node.define(type, name, change);

    assertThat(status(node).definedSubscriptions().get(0).error()).contains(error);
  }

  private List<String> senders() {
    return node.core()
        .statusCollector()
        .handles("*")
        .filter(one -> one.access() == Handle.Access.OUTPUT)
        .map(one -> (one.queue() + " " + one.messages() + " " + one.actor().channel()).strip())
        .toList();
  }

  @Test
  void aPublisherHasHandlesOnItsTopicAndOnTheQueuesThatTakeCopies() {
    node.define(ObjectType.QLOCAL, "AUDIT");
    node.define(ObjectType.QLOCAL, "Q", "STREAMQ=AUDIT");
    node.define(ObjectType.SUB, "FEED", "TOPICSTR=news", "DEST=Q", "SELECTOR=n = 1");
    Address news = Address.topic("news");
    Program program = new Program(node);

    program.send(new Draft(1, news).with("n", 1)).send(new Draft(2, news).with("n", 2));
    assertThat(senders()).containsExactlyInAnyOrder("news 2", "Q 1", "AUDIT 1");

    for (int number = 3; number < 50; number++) {
      program.send(new Draft(number, Address.topic("news/" + number)));
    }
    assertThat(senders()).hasSize(32).contains("news/49 1");

    program.leave();
    assertThat(senders()).isEmpty();
  }

  @Test
  void aReceiverChannelHasAHandleForAsLongAsItRuns() {
    node.define(ObjectType.CHANNEL, "IN", "CHLTYPE=RCVR");
    long unused = node.budget().usedBytes(MemoryUse.HANDLES);

    Node east = sender("EAST", 1);
    assertThat(senders()).containsExactly("Q 1 IN");

    east.kill();
    world.settle();
    assertThat(senders()).isEmpty();
    assertThat(node.budget().usedBytes(MemoryUse.HANDLES)).isEqualTo(unused);
  }

  private TriggerStatus trigger() {
    return status(node).triggers().stream()
        .filter(one -> one.queue().equals("Q"))
        .findAny()
        .orElseThrow();
  }

  private void defineTrigger() {
    node.define(ObjectType.QLOCAL, "INIT");
    node.define(ObjectType.PROCESS, "P", "APPLTYPE=JAVA");
    node.define(ObjectType.QLOCAL, "Q", "TRIGGER=YES", "INITQ=INIT", "PROCESS=P");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          Q    | GET=DISABLED              | UNUSABLE  | The queue has GET(DISABLED)
          Q    | PROCESS=                  | UNUSABLE  | has no PROCESS
          Q    | PROCESS=OTHER             | UNUSABLE  | PROCESS(OTHER) is not defined
          Q    | INITQ=                    | UNUSABLE  | has no INITQ
          Q    | INITQ=OTHER               | UNUSABLE  | INITQ(OTHER) is not defined
          Q    | MSGDLVSQ=FIFO;TRIGMPRI=5  | UNUSABLE  | DEFPRTY(4), which is below TRIGMPRI(5)
          INIT | PUT=DISABLED              | UNUSABLE  | INITQ(INIT) has PUT(DISABLED)
          INIT | GET=DISABLED              | UNUSABLE  | INITQ(INIT) has GET(DISABLED)
          INIT | USAGE=XMITQ               | UNUSABLE  | INITQ(INIT) has USAGE(XMITQ)
          INIT | TRIGGER=YES               | UNUSABLE  | INITQ(INIT) has TRIGGER itself
          INIT | MAXDEPTH=0                | UNUSABLE  | INITQ(INIT) is at its MAXDEPTH
          Q    | TRIGTYPE=DEPTH;TRIGDPTH=3 | HELD_BACK | TRIGDPTH(3) is not reached: it counts 2 of 2 waiting messages
          Q    | TRIGMPRI=5;TRIGSEL=n > 0  | HELD_BACK | below TRIGMPRI(5)
          Q    | TRIGMPRI=3;TRIGSEL=n > 5  | HELD_BACK | TRIGSEL selects none
          Q    | TRIGTYPE=EVERY;TRIGMPRI=5 | HELD_BACK | below TRIGMPRI(5)
          Q    | TRIGSEL=n = 2             | STARTING  | has not yet opened the queue
          """)
  void aTriggerNamesWhatStopsIt(String queue, String change, TriggerState state, String cause) {
    defineTrigger();
    Program program = new Program(node).open("INIT");
    assertThat(trigger().state()).isEqualTo(TriggerState.ARMED);

    node.define(ObjectType.QLOCAL, queue, change.split(";", -1));
    program.send(Draft.to("Q", 1).with("n", 1)).send(Draft.to("Q", 2).with("n", 2));

    assertThat(trigger().state()).isEqualTo(state);
    assertThat(trigger().cause()).contains(cause);
  }

  @Test
  void aMonitorOfOtherProcessesIsNoMonitor() {
    defineTrigger();
    new Program(node).send(Draft.to("Q", 1));
    assertThat(trigger().cause()).isEqualTo("No trigger monitor reads INIT");

    monitor("UNIX");
    assertThat(trigger().state()).isEqualTo(TriggerState.NO_MONITOR);
    assertThat(trigger().cause()).contains("takes PROCESS(P), which has APPLTYPE(JAVA)");

    monitor("JAVA");
    assertThat(trigger().state()).isEqualTo(TriggerState.STARTING);
  }

  private void monitor(String type) {
    String selector = "%s = '%s'".formatted(TriggerMessage.APPLICATION_TYPE, type);
    new Program(node).open(Source.consuming(Address.queue("INIT"), selector));
  }

  @Test
  void aChannelRemembersEachPartnerAndWhatItMoved() {
    node.define(ObjectType.CHANNEL, "IN", "CHLTYPE=RCVR");
    Node east = sender("EAST", 1);
    Node west = sender("WEST", 2);
    west.core().channels().reset(west.core().catalog().find(ObjectType.CHANNEL, "IN"), 500);
    new Program(west).send(new Draft(3, Address.queue("Q").at("QM1")));
    east.kill();

    ChannelSummary receiver =
        status(node).channels().stream()
            .filter(one -> one.channel().name().equals("IN"))
            .findAny()
            .orElseThrow();
    assertThat(receiver.channel().messages()).isEqualTo(3);
    assertThat(receiver.partners())
        .extracting(ChannelStatus::partner, ChannelStatus::state, ChannelStatus::messages)
        .containsExactly(
            tuple("WEST", ChannelState.RUNNING, 2L), tuple("EAST", ChannelState.INACTIVE, 1L));

    node.kill();
    assertThat(status(west).channels())
        .flatExtracting(ChannelSummary::partners)
        .extracting(ChannelStatus::partner, ChannelStatus::state, ChannelStatus::messages)
        .containsExactly(tuple("QM1", ChannelState.RETRYING, 2L));
  }

  private Node sender(String name, int number) {
    Node sender = world.start(name, 1500);
    sender.define(ObjectType.QLOCAL, "QM1", "USAGE=XMITQ");
    sender.define(ObjectType.CHANNEL, "IN", "CHLTYPE=SDR", "CONNAME=QM1", "XMITQ=QM1");
    new Program(sender).send(new Draft(number, Address.queue("Q").at("QM1")));
    return sender;
  }

  @Test
  void theDeadLetterQueueIsFoundThroughAnAlias() {
    node.define(ObjectType.QALIAS, "DEAD", "TARGET=Q");
    node.define(ObjectType.QMGR, "QM1", "DEADQ=DEAD");

    assertThat(status(node).deadLetterQueue()).isEqualTo("Q");
  }
}
