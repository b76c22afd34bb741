package io.postern.manager.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.postern.manager.definition.ObjectType;
import io.postern.manager.state.Slots;
import io.postern.transport.Refusal;
import io.postern.transport.frame.BranchId;
import io.postern.transport.frame.ConnectionFrame.Check;
import io.postern.transport.frame.ConnectionFrame.CreateTemporary;
import io.postern.transport.frame.ConnectionFrame.Goodbye;
import io.postern.transport.frame.ManagerFrame.Deliver;
import io.postern.transport.frame.ManagerFrame.Done;
import io.postern.transport.frame.ManagerFrame.Refused;
import io.postern.transport.frame.ManagerFrame.Resumed;
import io.postern.transport.frame.ManagerFrame.XaResult;
import io.postern.transport.frame.SessionFrame.OpenConsumer;
import io.postern.transport.frame.SessionFrame.OpenSession;
import io.postern.transport.frame.SessionFrame.Send;
import io.postern.transport.frame.SessionFrame.Xa;
import io.postern.transport.frame.SettleAction;
import io.postern.transport.frame.Source;
import io.postern.transport.frame.XaStep;
import io.postern.transport.message.Address;
import io.postern.transport.message.BodyType;
import io.postern.transport.message.Descriptor;
import io.postern.transport.message.Envelope;
import io.postern.transport.message.MessageId;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.IntStream;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Corners of a session that the random runs seldom reach. */
class SessionTest {
  private World world;
  private Node node;

  @BeforeEach
  void start(@TempDir Path folder) {
    world = new World(folder, World.seed("sessions"));
    world.fragmentBytes = Envelope.MAX_LENGTH;
    node = world.start("QM1", 0);
    node.define(ObjectType.QLOCAL, "BACKOUT");
    node.define(ObjectType.QLOCAL, "Q", "BOTHRESH=3", "BOQNAME=BACKOUT");
  }

  @AfterEach
  void stop() {
    world.close();
  }

  @Test
  void theThirdRollbackMovesTheMessageOnce() {
    Program program = new Program(node).send(Draft.to("Q", 1)).open("Q");
    for (int i = 0; i < 3; i++) {
      program.get(1);
      program.settle(SettleAction.ROLLBACK);
    }
    node.cutPower();
    assertThat(program.deliveries).map(Deliver::count).containsExactly(1, 2, 3);
    assertThat(Program.numbersOn(node, "BACKOUT")).containsExactly(1);
    assertThat(node.depth("Q")).isZero();
  }

  @Test
  void aMoveThatACrashInterruptedIsFinishedAfterRecovery() {
    Program program = new Program(node).send(Draft.to("Q", 1)).open("Q");
    program.get(1);
    program.settle(SettleAction.ROLLBACK);
    node.define(ObjectType.QLOCAL, "Q", "BOTHRESH=1");
    world.settle();
    node.cutPower();
    assertThat(Program.numbersOn(node, "BACKOUT")).containsExactly(1);
  }

  @Test
  void theSegmentsOfManyRestartsAreMerged() {
    for (int i = 1; i <= 70; i++) {
      new Program(node).send(Draft.to("Q", i));
      node.cutPower();
    }
    assertThat(Program.numbersOn(node, "Q")).isEqualTo(Network.numbers(1, 70));
    assertThat(node.folder().toFile().list()).hasSizeLessThan(20);
  }

  @Test
  void aTemporaryTopicWithAnImpossibleNameLeavesNothingThatStopsARestart() {
    Address topic =
        new Address(Address.AddressKind.TEMPORARY_TOPIC, "SYSTEM.TEMP." + "/".repeat(300), "");
    Program program = new Program(node);
    assertThat(program.ask(new CreateTemporary(program.next(), topic, "")))
        .isInstanceOf(Refused.class);
    program.ask(
        new OpenConsumer(
            1, program.next(), 1, new Source(topic, Source.Mode.DURABLE, "", "s", false)));
    node.cutPower();
    assertThat(node.core().subscriptions().all()).isEmpty();
  }

  @Test
  void anUnawaitedSendThatWasDeadLetteredIsNotRepeatedAfterACrash() {
    UUID id = world.newId();
    for (int attempt = 0; attempt < 2; attempt++) {
      new Program(node, id).post(Draft.to("NOWHERE", 1));
      world.settle();
      node.cutPower();
    }
    assertThat(node.depth("SYSTEM.DEAD.LETTER.QUEUE")).isOne();
  }

  @Test
  void aSessionThatWasCrowdedOutIsToldThatNothingIsCertain() {
    UUID early = world.newId();
    new Program(node, early).send(Draft.to("Q", 1)).die();
    Envelope unheard =
        Envelope.encode(
            Descriptor.of(new MessageId(1, 1, 1), BodyType.NONE, false, 0, Address.topic("t")),
            Map.of(),
            null);
    for (int connection = 0; connection < 20; connection++) {
      Program crowd = new Program(node);
      for (int session = 2; session < 5002; session++) {
        crowd.tell(new OpenSession(session, 0, world.newId()));
        crowd.tell(new Send(session, 0, 1, false, unheard));
      }
      world.settle();
      crowd.die();
    }

    assertThat(new Program(node, early).heard)
        .contains(new Resumed(2, Long.MAX_VALUE, Long.MAX_VALUE, false));
  }

  @Test
  void theAnswerToGoodbyeComesLast() {
    node.define(ObjectType.QMGR, "QM1", "AUTODEFQ=ENABLED");
    Program program = new Program(node);
    program.tell(new Check(program.next(), Address.queue("NEW")));
    program.tell(new Send(1, program.next(), 1, false, Draft.to("Q", 1).encode()));
    program.tell(new Goodbye(program.next()));
    while (program.wire.far.hasNews()) {
      program.wire.far.hear();
    }
    world.settle();
    assertThat(program.heard).endsWith(new Done(4), new Done(5));
  }

  @Test
  void routingDoesNotLengthenPropertiesThatAreNotUtf8() {
    node.define(ObjectType.QLOCAL, "QM2", "USAGE=XMITQ", "MAXMSGL=402000");
    Envelope message =
        new Draft(1, Address.queue("Q").at("QM2")).with("text", "x".repeat(401_000)).encode();
    // Each of these bytes would take three if the properties were decoded and written again.
    Arrays.fill(message.bytes(), 1000, 400_000, (byte) 0xff);
    Program program = new Program(node);

    assertThat(program.ask(new Send(1, program.next(), 1, false, message)))
        .isInstanceOf(Done.class);
  }

  @Test
  void refusesHeadersThatADeadLetterWouldHaveNoRoomFor() {
    node.define(ObjectType.QLOCAL, "QM2", "USAGE=XMITQ");
    assertThat(refusalOf(new Draft(1, Address.queue("Q".repeat(70_000)).at("QM2")).encode()))
        .hasMessageContaining("headers");
  }

  private Refusal refusalOf(Envelope message) {
    Program program = new Program(node);
    return ((Refused) program.ask(new Send(1, program.next(), 1, false, message))).refusal();
  }

  @Test
  void aBrowserIsNotShownARolledBackMessageAgain() {
    Program consumer = new Program(node).send(Draft.to("Q", 1)).send(Draft.to("Q", 2));
    Program browser =
        new Program(node).open(new Source(Address.queue("Q"), Source.Mode.BROWSE, "", "", false));
    assertThat(browser.get(1)).map(Draft::numberOf).containsExactly(1);

    consumer.open("Q").get(1);
    consumer.settle(SettleAction.ROLLBACK);

    assertThat(browser.get(9)).map(Draft::numberOf).containsExactly(2);
  }

  @Test
  void delayedMessagesComeByTheirTimesAndThenInTheOrderSent() {
    List<Draft> drafts = IntStream.range(0, 500).mapToObj(n -> Draft.to("Q", n)).toList();
    drafts.forEach(draft -> draft.deliveryTime = world.nowMs + 1 + world.random.nextInt(100));
    Program sender = new Program(node);
    drafts.forEach(sender::post);
    world.settle();

    for (int half = 0; half < 2; half++) {
      long fromMs = world.nowMs;
      node.cutPower();
      world.pass(50);
      assertThat(Program.numbersOn(node, "Q"))
          .isEqualTo(
              drafts.stream()
                  .filter(draft -> draft.deliveryTime > fromMs && draft.deliveryTime <= world.nowMs)
                  .sorted(Comparator.comparingLong(draft -> draft.deliveryTime))
                  .map(draft -> draft.number)
                  .toList());
    }
  }

  @Test
  void eachRolledBackMessageWaitsOutItsOwnDelay() {
    node.define(ObjectType.QLOCAL, "Q", "RDLVDLY=100", "BOTHRESH=0", "RDLVSEQ=RELAXED");
    Program program = new Program(node).open("Q");
    for (int number = 1; number <= 3; number++) {
      program.send(Draft.to("Q", number)).get(1);
      program.settle(SettleAction.ROLLBACK);
      world.pass(30);
    }
    List<Integer> backAtMs = new ArrayList<>();

    for (int ms = 90; ms < 400; ms += 10) {
      if (!program.get(9).isEmpty()) {
        backAtMs.add(ms);
        program.settle(SettleAction.ROLLBACK);
      }
      world.pass(10);
    }

    assertThat(backAtMs).containsExactly(100, 130, 160, 300, 330, 360);
  }

  @Test
  void aTopicObjectInhibitsAllBelowItHoweverItsStringEnds() {
    node.define(ObjectType.TOPIC, "DEV", "TOPICSTR=dev/", "PUB=DISABLED");

    assertThat(refusalOf(new Draft(1, Address.topic("dev/eu")).encode()))
        .hasMessageContaining("TOPIC(DEV) has PUB(DISABLED)");
  }

  @Test
  void delayedMessagesGoWithTheirQueue() {
    Draft delayed = Draft.to("Q", 1);
    delayed.deliveryTime = world.nowMs + 1000;
    new Program(node).send(delayed);
    node.core().catalog().clear(node.core().catalog().find(ObjectType.QLOCAL, "Q"));
    assertThat(node.core().log().state().slots().firstFrom(0)).isEqualTo(Slots.NONE);
    new Program(node).send(Draft.to("Q", 2));
    world.pass(2000);
    assertThat(Program.numbersOn(node, "Q")).containsExactly(2);
  }

  @Test
  void aSelectorWhoseIdManyMessagesShareDoesNotHoldThemAllInMemory() {
    Program program = new Program(node);
    for (int i = 1; i <= 1000; i++) {
      program.post(Draft.to("Q", 2 * i).with("wanted", i % 500 == 0));
    }
    program.open(Source.consuming(Address.queue("Q"), "JMSCorrelationID = 'c0' AND wanted"));
    assertThat(program.get(9)).map(Draft::numberOf).containsExactly(1000, 2000);
    Slots slots = node.core().log().state().slots();
    assertThat(IntStream.range(0, 1000).filter(slot -> slots.body(slot) != null).count())
        .isLessThan(100);
  }

  @Test
  void branchesAreLimitedAndThoseOfALostClientAreForgotten() {
    Program flood = new Program(node);
    for (int i = 0; i <= 100_000; i++) {
      flood.tell(
          new Xa(1, 1, 0, XaStep.START, new BranchId(i, "", ""), Integer.MAX_VALUE, List.of()));
    }
    world.settle();
    assertThat(flood.heard)
        .endsWith(new XaResult(1, XAResource.XA_OK), new XaResult(1, XAException.XAER_RMERR));
    flood.die();
    world.pass(600_000);
    new Program(node).xa(XaStep.START);
  }
}
