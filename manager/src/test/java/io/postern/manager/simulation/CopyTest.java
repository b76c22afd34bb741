package io.postern.manager.simulation;

import static io.postern.manager.definition.ObjectType.QLOCAL;
import static io.postern.manager.definition.ObjectType.QREMOTE;
import static io.postern.manager.definition.ObjectType.SUB;
import static org.assertj.core.api.Assertions.assertThat;

import io.postern.manager.definition.ObjectType;
import io.postern.transport.frame.ManagerFrame;
import io.postern.transport.frame.ManagerFrame.Done;
import io.postern.transport.frame.ManagerFrame.Refused;
import io.postern.transport.frame.SessionFrame.Send;
import io.postern.transport.frame.SettleAction;
import io.postern.transport.frame.XaStep;
import io.postern.transport.memory.MemoryUse;
import io.postern.transport.message.Address;
import io.postern.transport.message.Envelope;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The copies of SUB objects and streaming queues, through power cuts and at the limits. */
class CopyTest {
  private static final String DEAD = "SYSTEM.DEAD.LETTER.QUEUE";
  private static final Address NEWS = Address.topic("news");

  @TempDir Path folder;

  /** A publication reaches IN by a SUB, and from there another queue manager by a stream. */
  @Tag("long")
  @ParameterizedTest
  @ValueSource(ints = {20, 2000})
  void aPowerCutAtAnyStepKeepsBothTheOriginalAndItsRemoteCopyOrNeither(int bodyBytes) {
    Set<List<Integer>> outcomes = new HashSet<>();
    boolean more = true;
    for (int step = 0; more; step++) {
      try (Network network = new Network(folder.resolve("step" + step), World.seed("copies"), 2)) {
        Node node = network.first;
        node.define(QREMOTE, "AUDIT", "RNAME=" + Network.TARGET, "RQMNAME=QM2");
        node.define(QLOCAL, "IN", "STREAMQ=AUDIT", "STRMQOS=MUSTDUP");
        node.define(SUB, "FEED", "TOPICSTR=news", "DEST=IN");
        new Program(node).post(draft(1, NEWS, bodyBytes));
        for (int i = 0; i < step && more; i++) {
          more = network.world.step() && network.last.depth(Network.TARGET) == 0;
        }
        node.cutPower();

        List<Integer> copies = network.arrivals();
        assertThat(Program.numbersOn(node, "IN")).as("after step %s", step).isEqualTo(copies);
        outcomes.add(copies);
      }
    }
    assertThat(outcomes).containsExactlyInAnyOrder(List.of(), List.of(1));
  }

  @Test
  void aPreparedBranchKeepsItsCopiesThroughAPowerCut() {
    try (World world = new World(folder, 1)) {
      Node node = streaming(world, Hardware.AMPLE, "MUSTDUP");
      Draft expiring = Draft.to("IN", 2);
      expiring.expiration = node.nowMs() + 3_600_000;
      new Program(node)
          .xa(XaStep.START)
          .sendInTransaction(Draft.to("IN", 1))
          .sendInTransaction(expiring)
          .xa(XaStep.END, XaStep.PREPARE);
      node.cutPower();

      assertThat(Program.numbersOn(node, "AUDIT")).isEmpty();
      new Program(node).xa(XaStep.COMMIT);
      assertThat(Program.numbersOn(node, "AUDIT")).containsExactly(1, 2);
      assertThat(Program.numbersOn(node, "IN")).containsExactly(1, 2);
    }
  }

  @Test
  void anUnchangedCopyIsWrittenOnceWithItsOriginal() {
    try (World world = new World(folder, 1)) {
      Node node = streaming(world, Hardware.AMPLE, "MUSTDUP");
      new Program(node).send(draft(1, Address.queue("IN"), 20_000));

      assertThat(node.depth("AUDIT")).isOne();
      assertThat(node.core().log().state().usage().liveBytes()).isBetween(20_000L, 25_000L);
    }
  }

  /** Each copy loses its original's expiry, and so needs a record of its own. */
  @ParameterizedTest
  @CsvSource({"MUSTDUP, 0", "BESTEF, 1"})
  void aDiskWithRoomForOnlyTheOriginalTakesItOnlyAtBestEffort(String quality, int originals) {
    try (World world = new World(folder, 1)) {
      world.fragmentBytes = 32 * 1024;
      Node node =
          streaming(world, new Hardware(64 << 20, 4 << 20, 0, true, Integer.MAX_VALUE), quality);
      node.define(QLOCAL, "FILLER");
      Program program = new Program(node);
      for (int n = 2; node.core().log().journal().hasRoomFor(75_000); n++) {
        program.send(draft(n, Address.queue("FILLER"), 5000));
      }
      Draft last = draft(1, Address.queue("IN"), 50_000);
      last.expiration = node.nowMs() + 3_600_000;

      ManagerFrame answer =
          program.ask(new Send(1, program.next(), 1_000_000, false, last.encode()));

      assertThat(answer).isInstanceOf(originals == 0 ? Refused.class : Done.class);
      assertThat(node.depth("IN")).isEqualTo(originals);
      assertThat(node.depth("AUDIT")).isZero();
    }
  }

  @Test
  void aSubIsChargedUntilItIsDeleted() {
    try (World world = new World(folder, 1)) {
      Node node = streaming(world, Hardware.AMPLE, "BESTEF");
      long before = node.budget().usedBytes(MemoryUse.STORED);
      node.define(
          SUB, "FEED", "TOPICSTR=#", "DEST=IN", "SELECTOR=n = 1" + " OR n = 1".repeat(1000));
      assertThat(node.budget().usedBytes(MemoryUse.STORED) - before).isGreaterThan(400_000);

      node.core().catalog().delete(node.core().catalog().find(SUB, "FEED"), false);
      assertThat(node.budget().usedBytes(MemoryUse.STORED)).isEqualTo(before);
    }
  }

  @Test
  void onlyAQueueOfHighClassKeepsItsNonPersistentCopyThroughAPowerCut() {
    try (World world = new World(folder, 1)) {
      Node node = streaming(world, Hardware.AMPLE, "MUSTDUP");
      node.define(QLOCAL, "AUDIT", "NPMCLASS=HIGH");
      Program program = new Program(node).send(Draft.to("IN", 1).nonPersistent());
      assertThat(Program.numbersOn(node, "AUDIT")).containsExactly(1);
      program
          .send(Draft.to("IN", 2).nonPersistent())
          .send(draft(3, Address.queue("IN"), 2000).nonPersistent());
      node.cutPower();

      assertThat(Program.numbersOn(node, "IN")).isEmpty();
      assertThat(Program.empty(node, "AUDIT"))
          .noneMatch(Envelope::persistent)
          .map(Draft::numberOf)
          .containsExactly(2, 3);
    }
  }

  @Tag("long")
  @Test
  void aTransmissionQueueOfHighClassSendsNonPersistentMessagesOnceThroughAPowerCut() {
    boolean more = true;
    for (int step = 0; more; step++) {
      try (Network network = new Network(folder.resolve("step" + step), World.seed("high"), 2)) {
        network.first.define(QLOCAL, "XMIT", "NPMCLASS=HIGH");
        network.channels().stop(network.sender());
        new Program(network.first).send(network.next(Network.TARGET).nonPersistent());
        network.channels().start(network.sender());
        for (int i = 0; i < step && more; i++) {
          more = network.world.step();
        }
        network.first.cutPower();
        network.channels().start(network.sender());

        assertThat(network.arrivals()).as("after step %s", step).containsExactly(1);
      }
    }
  }

  @Test
  void backoutsAndTriggerMessagesAreStreamedToo() {
    try (World world = new World(folder, 1)) {
      Node node = streaming(world, Hardware.AMPLE, "MUSTDUP");
      node.define(QLOCAL, "WORK", "BOTHRESH=1", "BOQNAME=IN");
      Program worker = new Program(node).send(Draft.to("WORK", 1)).open("WORK");
      worker.get(1);
      worker.settle(SettleAction.ROLLBACK).die();
      assertThat(Program.numbersOn(node, "AUDIT")).containsExactly(1);
      assertThat(Program.numbersOn(node, "IN")).containsExactly(1);

      node.define(ObjectType.PROCESS, "P", "APPLICID=p");
      node.define(QLOCAL, "WORK", "TRIGGER=YES", "INITQ=IN", "PROCESS=P");
      Program monitor = new Program(node).open("IN");
      new Program(node).send(Draft.to("WORK", 2));
      assertThat(monitor.get(2)).hasSize(1);
      assertThat(Program.empty(node, "AUDIT")).hasSize(1);
    }
  }

  @ParameterizedTest
  @CsvSource({"'', " + DEAD, "BAD, BAD"})
  void poisonIsNotStreamedBackToTheQueueThatItLeaves(String backoutQueue, String target) {
    try (World world = new World(folder, 1)) {
      Node node = world.start("QM1", 1500);
      node.define(QLOCAL, "AUDIT", "BOTHRESH=1", "BOQNAME=" + backoutQueue);
      node.define(QLOCAL, target, "STREAMQ=AUDIT", "STRMQOS=MUSTDUP");
      Program program = new Program(node).send(Draft.to("AUDIT", 1)).open("AUDIT");
      program.get(1);

      program.settle(SettleAction.ROLLBACK);

      assertThat(node.depth(target)).isOne();
      assertThat(node.depth("AUDIT")).isZero();
    }
  }

  @Test
  void aMessageThatIsTooLongForItsChannelIsNotStreamedBackToIt() {
    try (Network network = new Network(folder, 1, 2)) {
      Node node = network.first;
      node.define(QREMOTE, "CENTRAL", "RNAME=" + Network.TARGET, "RQMNAME=QM2");
      node.define(QLOCAL, DEAD, "STREAMQ=CENTRAL");
      network.channels().stop(network.sender());
      node.define(ObjectType.CHANNEL, "IN.QM2", "MAXMSGL=1000");
      network.channels().start(network.sender());

      new Program(node).send(draft(1, Address.queue("CENTRAL"), 2000));

      assertThat(network.arrivals()).isEmpty();
      assertThat(node.depth(DEAD)).isOne();
    }
  }

  private static Node streaming(World world, Hardware hardware, String quality) {
    Node node = world.start("QM1", 1 << 20, hardware);
    node.define(QLOCAL, "AUDIT");
    node.define(QLOCAL, "IN", "STREAMQ=AUDIT", "STRMQOS=" + quality);
    return node;
  }

  private static Draft draft(int number, Address to, int bodyBytes) {
    Draft draft = new Draft(number, to);
    draft.bodyBytes = bodyBytes;
    return draft;
  }
}
