package io.postern.manager.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.postern.manager.definition.Attribute;
import io.postern.manager.definition.ObjectType;
import io.postern.manager.queue.DeliveryOutcome;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What the rest of a queue does while some of its messages wait for redelivery. */
class RedeliveryTest {
  private World world;
  private Node node;

  @BeforeEach
  void start(@TempDir Path folder) {
    world = new World(folder, World.seed("redelivery"));
    node = world.start("QM1", 0);
    node.define(ObjectType.QLOCAL, "Q");
    IntStream.rangeClosed(1, 20).forEach(number -> Taker.put(node, Draft.to("Q", number)));
    world.settle();
  }

  @AfterEach
  void stop() {
    world.close();
  }

  private List<Taker> takers(int count) {
    return IntStream.range(0, count).mapToObj(i -> new Taker(node, "Q", "")).toList();
  }

  /** Rolls back the next message, and says whether there was one. */
  private boolean fail(Taker taker) {
    taker.want(1);
    world.settle();
    boolean got = !taker.held.isEmpty();
    taker.want(0).giveBack(DeliveryOutcome.BACKED_OUT);
    return got;
  }

  @ParameterizedTest
  @CsvSource({"AUTO, 1, 1", "AUTO, 3, 3", "STRICT, 3, 1", "RELAXED, 1, 20"})
  void anOutageOf215SecondsDeadLettersOneMessageForEachConsumer(
      String order, int consumers, int deadLetters) {
    node.define(ObjectType.QLOCAL, "Q", "RDLVSEQ=" + order);
    List<Taker> takers = takers(consumers);
    for (int second = 0; second < 215; second++) {
      int turn = second;
      while (fail(takers.get(turn % consumers))) {
        turn++;
      }
      world.pass(1000);
    }
    takers.forEach(Taker::close);
    world.pass(60_000);

    assertThat(Program.numbersOn(node, node.core().catalog().manager().get(Attribute.DEADQ)))
        .hasSize(deadLetters);
    assertThat(Program.numbersOn(node, "Q")).isEqualTo(Network.numbers(deadLetters + 1, 20));
  }

  @Test
  void aSecondConsumerLetsOthersPassADelayedMessageWhileItIsThere() {
    node.define(ObjectType.QLOCAL, "Q", "RDLVDLY=1000");
    Taker first = takers(1).get(0);
    fail(first);
    first.want(1);
    world.settle();
    assertThat(first.received).containsExactly(1);

    Taker second = takers(1).get(0);
    world.settle();
    assertThat(first.received).containsExactly(1, 2);

    second.close();
    first.want(1);
    world.pass(999);
    assertThat(first.received).containsExactly(1, 2);
    world.pass(1);
    assertThat(first.received).containsExactly(1, 2, 1);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aPoisonMessageThatNoQueueTakesIsNotOvertaken(boolean restart) {
    node.define(ObjectType.QMGR, "QM1", "DEADQ=");
    node.define(ObjectType.QLOCAL, "Q", "BOTHRESH=1");
    Taker taker = takers(1).get(0);
    fail(taker);
    if (restart) {
      world.settle();
      node.cutPower();
      taker = takers(1).get(0);
    }
    taker.received.clear();
    taker.want(2);
    world.pass(1000);
    assertThat(taker.received).containsExactly(1, 2);
  }

  @ParameterizedTest
  @ValueSource(longs = {-3_600_000, 3_600_000})
  void aStepOfTheWallClockDoesNotChangeADelay(long stepMs) {
    node.define(ObjectType.QLOCAL, "Q", "RDLVDLY=5000");
    Taker taker = takers(1).get(0);
    fail(taker);
    node.stepWallClock(stepMs);
    taker.want(1);
    world.pass(4999);
    assertThat(taker.received).containsExactly(1);
    world.pass(1);
    assertThat(taker.received).containsExactly(1, 1);
  }
}
