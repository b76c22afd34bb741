package io.postern.manager.simulation;

import static io.postern.transport.frame.Outcome.ACCEPT;
import static io.postern.transport.frame.Outcome.BACK_OUT;
import static io.postern.transport.frame.Outcome.REJECT;
import static io.postern.transport.frame.Outcome.RELEASE;
import static org.assertj.core.api.Assertions.assertThat;

import io.postern.manager.definition.ObjectType;
import io.postern.transport.Reason;
import io.postern.transport.frame.AckPosition;
import io.postern.transport.frame.BranchId;
import io.postern.transport.frame.DeliveryEvent;
import io.postern.transport.frame.Frame;
import io.postern.transport.frame.ManagerFrame;
import io.postern.transport.frame.ManagerFrame.Deliver;
import io.postern.transport.frame.ManagerFrame.Done;
import io.postern.transport.frame.ManagerFrame.Refused;
import io.postern.transport.frame.Outcome;
import io.postern.transport.frame.SessionFrame.Credit;
import io.postern.transport.frame.SessionFrame.Drain;
import io.postern.transport.frame.SessionFrame.Notice;
import io.postern.transport.frame.SessionFrame.OpenConsumer;
import io.postern.transport.frame.SessionFrame.Settle;
import io.postern.transport.frame.SessionFrame.SettleDelivery;
import io.postern.transport.frame.SessionFrame.Xa;
import io.postern.transport.frame.SettleAction;
import io.postern.transport.frame.Source;
import io.postern.transport.frame.XaStep;
import io.postern.transport.memory.MemoryUse;
import io.postern.transport.message.Address;
import io.postern.transport.message.Envelope;
import io.postern.transport.message.PropertyNames;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Deliveries that are settled one by one. With no cache, a reject must read its message first. */
class SettlementTest {
  static final String DEAD = "SYSTEM.DEAD.LETTER.QUEUE";

  private World world;
  private Node node;
  private Program program;
  private long commits;

  @BeforeEach
  void start(@TempDir Path folder) {
    world = new World(folder, World.seed("settlement"));
    node = world.start("QM1", 0);
    node.define(ObjectType.QLOCAL, "Q");
  }

  @AfterEach
  void stop() {
    world.close();
  }

  private void deliver(int messages) {
    IntStream.rangeClosed(1, messages).forEach(number -> Taker.put(node, Draft.to("Q", number)));
    program = new Program(node).open("Q");
    assertThat(program.get(messages)).hasSize(messages);
  }

  private static SettleDelivery frame(int request, long tag, Outcome outcome, boolean transacted) {
    return new SettleDelivery(1, request, new AckPosition(1, tag), outcome, transacted, 77, "Bad");
  }

  private ManagerFrame settle(long tag, Outcome outcome, boolean transacted) {
    return program.ask(frame(program.next(), tag, outcome, transacted));
  }

  private ManagerFrame end(SettleAction action) {
    return program.ask(new Settle(1, program.next(), ++commits, action, List.of()));
  }

  private static void assertRefused(ManagerFrame answer, Reason reason) {
    assertThat(answer)
        .isInstanceOfSatisfying(Refused.class, it -> assertThat(it.reason()).isEqualTo(reason));
  }

  /** Each waiting message as its number, a slash and its delivery count. */
  private List<String> waiting() {
    Program reader = new Program(node).open("Q");
    reader.get(100);
    return reader.deliveries.stream()
        .map(one -> Draft.numberOf(one.message()) + "/" + one.count())
        .toList();
  }

  @ParameterizedTest
  @EnumSource
  void anOutcomeSurvivesAPowerCutAtTheMomentOfItsAnswer(Outcome outcome) {
    deliver(1);
    program.heard.clear();
    program.tell(frame(program.next(), 1, outcome, false));
    while (program.wire.near.onItsWay().isEmpty()) {
      if (!world.step()) {
        world.nowMs++;
      }
    }
    assertThat(program.wire.near.onItsWay()).singleElement().isInstanceOf(Done.class);

    node.cutPower();

    assertThat(node.depth(DEAD)).isEqualTo(outcome == REJECT ? 1 : 0);
    switch (outcome) {
      case RELEASE -> assertThat(waiting()).containsExactly("1/1");
      case BACK_OUT -> {
        assertThat(node.core().log().state().placement(0).backouts()).isOne();
        assertThat(waiting()).containsExactly("1/2");
      }
      default -> assertThat(waiting()).isEmpty();
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "MISSING", "FAILED"})
  void aRejectedMessageKeepsItsIdentityAndCarriesTheReason(String backoutQueue) {
    node.define(ObjectType.QLOCAL, "FAILED");
    node.define(ObjectType.QLOCAL, "Q", "BOQNAME=" + backoutQueue);
    deliver(2);

    assertThat(settle(2, REJECT, false)).isInstanceOf(Done.class);

    Envelope letter = Program.empty(node, backoutQueue.equals("FAILED") ? "FAILED" : DEAD).get(0);
    assertThat(Draft.numberOf(letter)).isEqualTo(2);
    assertThat(letter.body()).isEqualTo(Draft.to("Q", 2).encode().body());
    assertThat(letter.property(PropertyNames.DEAD_REASON)).isEqualTo(77);
    assertThat((String) letter.property(PropertyNames.DEAD_TEXT)).startsWith("Bad");
    assertThat(letter.property(PropertyNames.DEAD_DESTINATION)).isEqualTo("queue:///Q");
    assertThat(node.depth("Q")).isOne();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aMessageInFragmentsIsRejectedWhole(boolean transacted) {
    Draft draft = Draft.to("Q", 1);
    draft.bodyBytes = 600_000;
    program = new Program(node).send(draft).open("Q");
    program.get(1);
    commits++;

    assertThat(settle(1, REJECT, transacted)).isInstanceOf(Done.class);
    assertThat(end(SettleAction.COMMIT)).isInstanceOf(Done.class);

    node.cutPower();
    assertThat(node.depth("Q")).isZero();
    assertThat(Program.empty(node, DEAD).get(0).body()).isEqualTo(draft.encode().body());
  }

  @Test
  void aRejectThatNoQueueTakesLeavesTheDeliveryUnsettled() {
    node.define(ObjectType.QMGR, "QM1", "DEADQ=");
    deliver(1);

    assertRefused(settle(1, REJECT, false), Reason.BACKED_OUT);

    assertThat(settle(1, RELEASE, false)).isInstanceOf(Done.class);
    assertThat(waiting()).containsExactly("1/1");
  }

  @Test
  void aCommitThatCannotMoveAllOfItsRejectsMovesNone() {
    node.define(ObjectType.QLOCAL, DEAD, "MAXDEPTH=1");
    deliver(3);
    settle(1, REJECT, true);
    settle(2, ACCEPT, true);
    settle(3, REJECT, true);

    assertRefused(end(SettleAction.COMMIT), Reason.BACKED_OUT);

    assertThat(node.depth(DEAD)).isZero();
    assertThat(node.budget().usedBytes(MemoryUse.TRANSACTIONS)).isZero();
    assertThat(waiting()).containsExactly("1/2", "2/2", "3/2");
  }

  @Test
  void aCommitThatFollowsARejectWithoutWaitingCoversIt() {
    deliver(1);

    program.tell(frame(Frame.NO_REQUEST, 1, REJECT, true));
    assertThat(end(SettleAction.COMMIT)).isInstanceOf(Done.class);

    node.cutPower();
    assertThat(Program.numbersOn(node, DEAD)).containsExactly(1);
    assertThat(node.depth("Q")).isZero();
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aPreparedBranchKeepsItsOutcomesThroughARestart(boolean commits) {
    deliver(3);
    program.xa(XaStep.START);
    settle(3, REJECT, true);
    settle(1, ACCEPT, true);
    program.ask(
        new Xa(1, program.next(), 0, XaStep.END, new BranchId(1, "0a", "0b"), 0, List.of()));
    program.xa(XaStep.PREPARE);

    node.cutPower();
    assertThat(Program.numbersOn(node, DEAD)).isEmpty();
    new Program(node).xa(commits ? XaStep.COMMIT : XaStep.ROLLBACK);

    assertThat(Program.numbersOn(node, DEAD)).isEqualTo(commits ? List.of(3) : List.of());
    assertThat(Program.numbersOn(node, "Q")).isEqualTo(commits ? List.of(2) : List.of(1, 2, 3));
  }

  @ParameterizedTest
  @EnumSource
  void aRepeatAfterAReconnectionChangesNothing(Outcome outcome) {
    deliver(2);
    settle(1, ACCEPT, false);
    program.die();
    program = new Program(node, program.id);
    program.ask(new OpenConsumer(1, program.next(), 2, Source.consuming(Address.queue("Q"), "")));
    program.tell(new Credit(1, 2, 1, Integer.MAX_VALUE));
    program.ask(new Drain(1, program.next(), 2));
    assertThat(program.deliveries).extracting(Deliver::tag).containsExactly(1L);

    program.tell(frame(Frame.NO_REQUEST, 1, outcome, false));
    assertRefused(settle(1, outcome, false), Reason.CALL_INTERRUPTED);

    assertThat(waiting()).isEmpty();
    program.die();
    assertThat(Program.numbersOn(node, "Q")).containsExactly(2);
  }

  @Test
  void aCommitFailsIfADeliveryThatItShouldCoverWasLost() {
    deliver(1);
    program.die();
    program = new Program(node, program.id);

    program.tell(frame(Frame.NO_REQUEST, 1, ACCEPT, true));

    assertRefused(end(SettleAction.COMMIT), Reason.BACKED_OUT);
  }

  @Test
  void aReleasedMessageThatWasSeenIsRedelivered() {
    deliver(2);
    program.tell(new Notice(1, new AckPosition(1, 1), DeliveryEvent.SEEN));

    settle(2, RELEASE, false);
    settle(1, RELEASE, false);

    assertThat(waiting()).containsExactly("1/2", "2/1");
  }

  @Test
  void backingOutCountsTowardsTheThreshold() {
    node.define(ObjectType.QLOCAL, "Q", "BOTHRESH=2");
    deliver(1);
    settle(1, BACK_OUT, false);
    program.get(1);

    settle(2, BACK_OUT, false);

    assertThat(Program.numbersOn(node, DEAD)).containsExactly(1);
  }

  @Test
  void anAcceptMakesTheDeliveryReportAndARejectDoesNot() {
    node.define(ObjectType.QLOCAL, "REPORTS");
    for (int number = 1; number <= 2; number++) {
      Draft draft = Draft.to("Q", number).with("JMS_IBM_Report_COD", 1 << 11);
      draft.replyTo = Address.queue("REPORTS");
      Taker.put(node, draft);
    }
    program = new Program(node).open("Q");
    program.get(2);

    settle(2, REJECT, true);
    end(SettleAction.COMMIT);
    assertThat(node.depth("REPORTS")).isZero();
    settle(1, ACCEPT, false);
    assertThat(node.depth("REPORTS")).isOne();
  }

  @Test
  void thousandsAreSettledInAnyOrderBehindOneThatStays() {
    deliver(5000);
    List<Long> tags = new ArrayList<>(LongStream.rangeClosed(2, 5000).boxed().toList());
    Collections.shuffle(tags, world.random);
    assertThat(node.budget().usedBytes(MemoryUse.HELD)).isPositive();

    tags.forEach(tag -> program.tell(frame(Frame.NO_REQUEST, tag, ACCEPT, false)));
    settle(1, RELEASE, false);

    assertThat(node.budget().usedBytes(MemoryUse.HELD)).isZero();
    assertThat(waiting()).containsExactly("1/1");
  }
}
