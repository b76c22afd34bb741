package io.postern.manager.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.postern.manager.definition.ObjectType;
import io.postern.manager.queue.DeliveryOutcome;
import io.postern.transport.memory.MemoryBudget;
import io.postern.transport.memory.MemoryUse;
import java.nio.file.Path;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What dispatch costs in work and memory. Work is counted in calls, reads and turns. */
class DispatchTest {
  private static final int ALL = Integer.MAX_VALUE;

  private World world;
  private Node node;
  private MemoryBudget budget;

  @BeforeEach
  void open(@TempDir Path folder) {
    world = new World(folder, World.seed("dispatch"));
    start("QM1", 64 << 20);
  }

  private void start(String name, long cacheBytes) {
    node = world.start(name, cacheBytes);
    node.define(ObjectType.QLOCAL, "Q", "RDLVDLY=0", "BOTHRESH=0");
    budget = node.core().log().budget();
  }

  @AfterEach
  void stop() {
    world.close();
  }

  private static Draft message(int number) {
    return Draft.to("Q", number).nonPersistent();
  }

  private void put(int count, IntFunction<Draft> drafts) {
    IntStream.range(0, count).forEach(number -> Taker.put(node, drafts.apply(number)));
    world.settle();
  }

  private Taker taker(String selector, int credit) {
    return new Taker(node, "Q", selector).want(credit);
  }

  private List<Taker> idleTakers(int count, String selector) {
    List<Taker> takers =
        IntStream.range(0, count).mapToObj(i -> taker(selector.replace("$", "" + i), ALL)).toList();
    world.settle();
    takers.forEach(taker -> taker.timesAsked = 0);
    return takers;
  }

  @ParameterizedTest
  @ValueSource(strings = {"n = $", "JMSCorrelationID = 'x$'", "n > 9999 + $", "n < 0"})
  void idleConsumersHearNothingOfOthersMessages(String selector) {
    List<Taker> idle = idleTakers(9000, selector);
    assertThat(node.core().turn()).as("the sleep of an idle queue manager").isPositive();
    Taker busy = taker("busy", ALL);
    put(20, number -> message(number).with("busy", true));
    busy.giveBack(DeliveryOutcome.BACKED_OUT);
    world.settle();

    assertThat(busy.received).hasSize(40);
    assertThat(idle).allMatch(taker -> taker.timesAsked == 0);
  }

  @Test
  void aMessageWakesOnlyTheConsumerThatSelectsIt() {
    List<Taker> idle = idleTakers(100, "kind = 'order' AND n = $");
    put(1, number -> message(7).with("kind", "order").with("n", 42.0));
    assertThat(idle.get(42).received).containsExactly(7);
    assertThat(idle).filteredOn(taker -> taker.timesAsked > 0).hasSize(1);
  }

  @Test
  void idleConsumersTakeTurnsWhateverTheirSelectors() {
    List<Taker> takers = List.of(taker("", ALL), taker("n = 1", ALL), taker("n > 0", ALL));
    world.settle();
    for (int number = 0; number < 6; number++) {
      Taker.put(node, message(number).with("n", 1));
      world.settle();
    }
    assertThat(takers)
        .map(taker -> taker.received)
        .containsExactly(List.of(0, 3), List.of(1, 4), List.of(2, 5));
  }

  @Test
  void aGroupsMessageWakesOnlyItsOwner() {
    List<Taker> idle = idleTakers(100, "");
    put(5, number -> message(number).with("JMSXGroupID", "g"));
    assertThat(idle.get(0).received).containsExactly(0, 1, 2, 3, 4);
    assertThat(idle).filteredOn(taker -> taker.timesAsked > 0).hasSize(1);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void neitherARollbackNorTheEndOfAGroupHasParkedMessagesReadAgain(boolean grouped) {
    start("UNCACHED", 0);
    put(1, number -> Draft.to("Q", 0).with("work", true).with("JMSXGroupID", "g"));
    put(1, number -> Draft.to("Q", 1).with("work", true).with(grouped ? "JMSXGroupID" : "x", "g"));
    put(3000, number -> Draft.to("Q", 2 + number));
    Taker first = taker("work", 1);
    world.settle();
    Taker second = taker("work", ALL);
    world.settle();
    int readsBefore = node.reads;

    first.giveBack(DeliveryOutcome.BACKED_OUT);
    first.close();
    world.settle();

    assertThat(second.received).containsExactlyInAnyOrder(0, 1);
    assertThat(node.reads - readsBefore).isLessThanOrEqualTo(2);
  }

  @Test
  void aConsumerForEachMessageReadsTheParkedMessagesOnce() {
    start("UNCACHED", 0);
    put(3000, number -> Draft.to("Q", number));
    put(3, number -> Draft.to("Q", number).with("work", true));
    int readsAfterFirst = 0;
    for (int number = 0; number < 3; number++) {
      Taker taker = taker("work", 1);
      world.settle();
      assertThat(taker.received).containsExactly(number);
      taker.acknowledge();
      taker.close();
      readsAfterFirst = number == 0 ? node.reads : readsAfterFirst;
    }
    assertThat(node.reads - readsAfterFirst).isLessThanOrEqualTo(2);
  }

  @Test
  void aConsumerWithNoRoomIsLeftAloneUntilItWakesItsQueue() {
    Taker full = taker("", ALL);
    world.settle();
    full.hasRoom = false;
    full.timesCaughtUp = 0;
    put(2, DispatchTest::message);
    full.timesAsked = 0;
    put(1, number -> message(2));
    assertThat(List.of(full.timesAsked, full.timesCaughtUp, full.received.size())).containsOnly(0);

    full.hasRoom = true;
    full.want(ALL);
    world.settle();
    assertThat(full.received).containsExactly(0, 1, 2);
  }

  @Test
  void aMassRollbackGoesInSlicesAndNothingOvertakesIt() {
    int count = 30_000;
    put(count + 1, DispatchTest::message);
    Taker first = taker("", count);
    node.turn();
    assertThat(first.received.size()).as("deliveries in one turn").isBetween(1, count - 1);
    world.settle();
    first.giveBack(DeliveryOutcome.BACKED_OUT);
    first.close();
    Taker second = taker("", ALL);

    node.turn();
    assertThat(node.core().catalog().localQueue("Q").waiting()).isBetween(2, count - 1);
    assertThat(second.timesCaughtUp).isZero();
    world.settle();
    assertThat(second.received).isEqualTo(Network.numbers(0, count));
  }

  @Test
  void anIndexIsBuiltInSlicesAndCharged() {
    put(50_000, DispatchTest::message);
    Taker taker = taker(byMessageId(49_999), 1);
    node.turn();
    long afterOneTurn = budget.usedBytes(MemoryUse.INDEXES);
    world.settle();
    assertThat(taker.received).containsExactly(49_999);
    assertThat(afterOneTurn).isPositive().isLessThan(budget.usedBytes(MemoryUse.INDEXES));

    taker("", ALL);
    world.settle();
    assertThat(budget.usedBytes(MemoryUse.INDEXES)).isZero();
  }

  @Test
  void withNoRoomForAnIndexAConsumerSearchesTheQueue() {
    put(1000, DispatchTest::message);
    long others = budget.limitBytes(MemoryUse.INDEXES) - 1000;
    budget.charge(MemoryUse.INDEXES, others);
    Taker taker = taker(byMessageId(999), 1);
    world.settle();
    assertThat(taker.received).containsExactly(999);
    assertThat(budget.usedBytes(MemoryUse.INDEXES)).isEqualTo(others);
  }

  private static String byMessageId(int number) {
    return "JMSMessageID = '" + message(number).encode().id() + "'";
  }

  @Test
  void pinsAreChargedAndThoseIdleLongestGiveWay() {
    String padding = "x".repeat(100_000);
    Taker first = taker("", ALL);
    for (int number = 0; number < 700; number++) {
      Taker.put(node, message(number).with("JMSXGroupID", number + padding));
      world.settle();
      assertThat(budget.usedBytes(MemoryUse.HELD)).isGreaterThan(padding.length());
      first.acknowledge();
    }
    assertThat(budget.usedBytes(MemoryUse.INDEXES))
        .isBetween(budget.totalBytes() / 20, budget.totalBytes() / 10);

    first.want(0);
    Taker second = taker("", ALL);
    put(2, number -> message(number).with("JMSXGroupID", number * 699 + padding));
    assertThat(second.received).containsExactly(0);

    first.close();
    world.settle();
    assertThat(second.received).containsExactly(0, 1);
    second.acknowledge();
    second.close();
    world.settle();
    assertThat(budget.usedBytes(MemoryUse.INDEXES) + budget.usedBytes(MemoryUse.HELD)).isZero();
  }
}
