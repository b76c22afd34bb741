package io.postern.manager.simulation;

import static io.postern.transport.frame.MessageAction.DELETE;
import static io.postern.transport.frame.MessageState.HELD;
import static io.postern.transport.frame.MessageState.PREPARED;
import static io.postern.transport.frame.MessageState.RETRYING;
import static io.postern.transport.frame.MessageState.SCHEDULED;
import static io.postern.transport.frame.MessageState.WAITING;
import static org.assertj.core.api.Assertions.assertThat;

import io.postern.manager.definition.ObjectType;
import io.postern.manager.queue.DeliveryOutcome;
import io.postern.transport.frame.ActionResult;
import io.postern.transport.frame.ConnectionFrame.ActOnMessages;
import io.postern.transport.frame.ConnectionFrame.InquireProgress;
import io.postern.transport.frame.ListedMessage;
import io.postern.transport.frame.ManagerFrame;
import io.postern.transport.frame.ManagerFrame.Acted;
import io.postern.transport.frame.ManagerFrame.Done;
import io.postern.transport.frame.ManagerFrame.Refused;
import io.postern.transport.frame.MessageAction;
import io.postern.transport.frame.MessageSelection;
import io.postern.transport.frame.SessionFrame.Send;
import io.postern.transport.frame.SettleAction;
import io.postern.transport.frame.XaStep;
import io.postern.transport.memory.MemoryUse;
import io.postern.transport.message.Address;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** An operator lists and removes messages, whoever holds them. */
class OperatorTest {
  private static final MessageSelection ALL = MessageSelection.ofQueue("Q");
  private static final MessageAction PARK = MessageAction.moveTo(Address.queue("PARK"));

  private World world;
  private Node node;

  @BeforeEach
  void prepare(@TempDir Path folder) {
    world = new World(folder, World.seed("operator"));
  }

  private void start(Hardware hardware) {
    node = world.start("QM1", 0, hardware);
    node.define(ObjectType.QLOCAL, "Q", "RDLVDLY=60000", "RDLVSEQ=RELAXED");
    node.define(ObjectType.QLOCAL, "PARK");
  }

  @AfterEach
  void stop() {
    world.close();
  }

  private Draft scheduled(int number, long delayMs) {
    Draft draft = Draft.to("Q", number);
    draft.deliveryTime = world.nowMs + delayMs;
    return draft;
  }

  private static List<Integer> numbers(List<ListedMessage> listed) {
    return listed.stream().map(one -> Draft.numberOf(one.message())).toList();
  }

  /**
   * Messages 1 to 6 are retrying, prepared for a get, held, waiting, scheduled and prepared for a
   * put.
   */
  private void putOneInEachState() {
    start(Hardware.AMPLE);
    Program sender = new Program(node);
    IntStream.rangeClosed(1, 4).forEach(number -> sender.send(Draft.to("Q", number)));
    sender.send(scheduled(5, 60_000));
    Program branch = new Program(node).open("Q");
    branch.get(1);
    branch.settle(SettleAction.ROLLBACK).xa(XaStep.START).get(1);
    branch.sendInTransaction(Draft.to("Q", 6)).xa(XaStep.END, XaStep.PREPARE);
    new Program(node).open("Q").get(1);
  }

  @Test
  void everyMessageIsListedWithItsState() {
    putOneInEachState();

    List<ListedMessage> listed = new Program(node).list(ALL, 4);

    assertThat(numbers(listed)).containsExactly(1, 2, 3, 4, 5, 6);
    assertThat(listed)
        .map(ListedMessage::state)
        .containsExactly(RETRYING, PREPARED, HELD, WAITING, SCHEDULED, PREPARED);
    assertThat(numbers(new Program(node).list(ALL.in(Set.of(HELD, SCHEDULED)), 1)))
        .containsExactly(3, 5);
  }

  @Test
  void keysAndPreparedStatesSurviveARestart() {
    putOneInEachState();
    List<String> keys = new Program(node).list(ALL, 9).stream().map(ListedMessage::key).toList();

    node.cutPower();

    List<ListedMessage> listed = new Program(node).list(ALL, 9);
    assertThat(listed).map(ListedMessage::key).isEqualTo(keys);
    assertThat(listed)
        .map(ListedMessage::state)
        .containsExactly(WAITING, PREPARED, WAITING, WAITING, SCHEDULED, PREPARED);
  }

  @Test
  void aMoveLeavesWhatOthersHoldAndKeepsADeliveryTime() {
    putOneInEachState();

    ActionResult result = new Program(node).act(PARK, ALL);

    assertThat(result.done()).isEqualTo(3);
    assertThat(result.left().values()).containsExactly(1L, 2L);
    assertThat(Program.numbersOn(node, "PARK")).containsExactly(1, 4);
    world.pass(61_000);
    assertThat(Program.numbersOn(node, "PARK")).containsExactly(5);
    assertThat(numbers(new Program(node).list(ALL, 9))).containsExactly(2, 3, 6);
  }

  @Test
  void deletingAPoisonMessageLetsTheQueueBehindItFlow() {
    start(Hardware.AMPLE);
    node.define(ObjectType.QLOCAL, "Q", "RDLVSEQ=STRICT");
    Program consumer = new Program(node).send(Draft.to("Q", 1)).send(Draft.to("Q", 2)).open("Q");
    consumer.get(1);
    assertThat(consumer.settle(SettleAction.ROLLBACK).get(1)).isEmpty();

    new Program(node).act(DELETE, ALL.in(Set.of(RETRYING)));

    assertThat(consumer.get(1)).map(Draft::numberOf).containsExactly(2);
  }

  @Test
  void pagesGiveEachMessageOnceInTheOrderOfDeliveryThoughSlotsAreReused() {
    start(Hardware.AMPLE);
    Program operator = new Program(node);
    for (int number = 0; number < 14_000; number++) {
      Taker.put(
          node, Draft.to("Q", number).priority(world.random.nextInt(3) * 4).with("n", number % 3));
      if (number == 9000) {
        assertThat(operator.act(DELETE, ALL.matching("n = 0")).done()).isEqualTo(3001);
      }
    }

    List<Integer> listed = numbers(operator.list(ALL, 777));

    assertThat(listed).hasSize(10_999).isEqualTo(Program.numbersOn(node, "Q"));
  }

  @Test
  void theDelayedMessagesThatStayComeAtTheirTimes() {
    start(Hardware.AMPLE);
    long startMs = world.nowMs;
    Map<Integer, Long> dueMs = new HashMap<>();
    Taker taker = new Taker(node, "Q", "");
    for (int number = 0; number < 200; number++) {
      boolean goes = world.random.nextBoolean();
      long delayMs = number % 2 == 0 ? 30_000 + world.random.nextInt(9000) : 0;
      Taker.put(
          node, scheduled(number, delayMs).priority(world.random.nextInt(3)).with("goes", goes));
      taker.want(1);
      world.settle();
      taker.want(0).giveBack(DeliveryOutcome.BACKED_OUT);
      if (!goes) {
        dueMs.put(number, world.nowMs + (delayMs == 0 ? 60_000 : delayMs));
      }
      world.pass(10);
    }
    node.define(ObjectType.QLOCAL, "Q", "RDLVDLY=5");

    assertThat(new Program(node).act(DELETE, ALL.matching("goes")).done())
        .isEqualTo(200 - dueMs.size());

    Map<Integer, Long> cameMs = new HashMap<>();
    taker.onDelivery = message -> cameMs.put(Draft.numberOf(message), world.nowMs);
    taker.want(200);
    world.pass(startMs + 70_000 - world.nowMs);
    assertThat(cameMs).isEqualTo(dueMs);
  }

  @Test
  void anActionLeavesWhatArrivedAfterItsCount() {
    start(Hardware.AMPLE);
    Program operator = new Program(node).send(Draft.to("Q", 1));
    ActionResult count = countOfPurge(operator);
    operator.send(Draft.to("Q", 2));

    assertThat(count.done()).isOne();
    assertThat(operator.act(DELETE, ALL.upTo(count.upTo())).done()).isOne();
    assertThat(Program.numbersOn(node, "Q")).containsExactly(2);
  }

  @Test
  void anActionLeavesWhatAConsumerGaveBackAfterItsCount() {
    start(Hardware.AMPLE);
    Program operator = new Program(node).send(Draft.to("Q", 1)).send(Draft.to("Q", 2));
    Program consumer = new Program(node).open("Q");
    consumer.get(1);
    ActionResult count = countOfPurge(operator);
    consumer.die();

    ActionResult result = operator.act(DELETE, ALL.upTo(count.upTo()));

    assertThat(count.done()).isOne();
    assertThat(result.done()).isOne();
    assertThat(result.left().values()).containsExactly(1L);
  }

  @Test
  void aMarkFromBeforeARestartIsRefusedSinceItsNumbersAreUsedAgain() {
    start(Hardware.AMPLE);
    ActionResult count = countOfPurge(new Program(node).send(Draft.to("Q", 1).nonPersistent()));
    node.cutPower();
    Program operator = new Program(node).send(Draft.to("Q", 2));

    ManagerFrame answer =
        operator.ask(new ActOnMessages(operator.next(), DELETE, ALL.upTo(count.upTo()), 9, false));

    assertThat(Program.numbersOn(node, "Q")).containsExactly(2);
    assertThat(answer).isInstanceOf(Refused.class).asString().contains("Count again");
  }

  private static ActionResult countOfPurge(Program operator) {
    return ((Acted) operator.ask(new ActOnMessages(operator.next(), DELETE, ALL, 9, true)))
        .result();
  }

  @Test
  void aPurgeGoesInSlicesAndStopsWhenItsOperatorLeaves() {
    start(Hardware.AMPLE);
    IntStream.range(0, 10_000).forEach(number -> Taker.put(node, Draft.to("Q", number)));
    Program operator = new Program(node);
    long handleBytes = node.budget().usedBytes(MemoryUse.HANDLES);

    operator.tell(new ActOnMessages(operator.next(), DELETE, ALL, Long.MAX_VALUE, false));
    while (node.depth("Q") == 10_000) {
      assertThat(world.step()).isTrue();
    }
    operator.die();

    assertThat(node.depth("Q")).isBetween(1, 9999);
    assertThat(node.budget().usedBytes(MemoryUse.HANDLES)).isLessThanOrEqualTo(handleBytes);
  }

  @Test
  void anActionTellsItsProgressWhileItRuns() {
    start(Hardware.AMPLE);
    IntStream.range(0, 10_000).forEach(number -> Taker.put(node, Draft.to("Q", number)));
    Program operator = new Program(node);
    operator.tell(new ActOnMessages(operator.next(), PARK, ALL, Long.MAX_VALUE, false));
    while (node.depth("Q") == 10_000) {
      assertThat(world.step()).isTrue();
    }

    Acted soFar = (Acted) operator.ask(new InquireProgress(operator.next()));

    assertThat(soFar.result().done()).isBetween(1L, 9999L);
  }

  @ParameterizedTest
  @CsvSource({"500000, 100000000, 0, heap", "100000000, 800000, 2000, disk"})
  void aPurgeFreesAFullHeapOrDisk(long heapBytes, long diskBytes, int bodyBytes, String full) {
    start(new Hardware(heapBytes, diskBytes, 0, true, Integer.MAX_VALUE));
    Program sender = new Program(node);
    Draft draft = Draft.to("Q", 1);
    draft.bodyBytes = bodyBytes;
    ManagerFrame answer;
    long sequence = 0;
    do {
      int request = sender.next();
      sender.heard.clear();
      sender.tell(new Send(1, request, ++sequence, false, draft.encode()));
      world.settle();
      if (sender.heard.isEmpty()) {
        world.pass(11_000);
      }
      answer = (ManagerFrame) sender.heard.get(sender.heard.size() - 1);
    } while (answer instanceof Done);
    assertThat(((Refused) answer).text()).contains(full);
    int depth = node.depth("Q");

    Program operator = Program.administrator(node);
    assertThat(operator.list(ALL.containing("absent text"), 9)).isEmpty();
    assertThat(operator.act(DELETE, ALL).done()).isEqualTo(depth);

    world.pass(1000);
    new Program(node).send(draft);
  }
}
