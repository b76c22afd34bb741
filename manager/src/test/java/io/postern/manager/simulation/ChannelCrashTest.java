package io.postern.manager.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ChannelCrashTest {
  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(strings = {"sender", "receiver", "link"})
  void deliversOnceAndInOrderWhicheverStepOfABatchFails(String victim) {
    long seed = World.seed("each step");
    int step = 0;
    for (boolean more = true; more; step++) {
      try (Network network = new Network(folder.resolve("step" + step), seed, 2)) {
        network.load(5);
        for (int i = 0; i < step && more; i++) {
          more = network.world.step();
        }
        switch (victim) {
          case "sender" -> network.first.cutPower();
          case "receiver" -> network.last.cutPower();
          default -> network.cutTransports();
        }
        assertThat(network.arrivals()).as("after step %d", step).isEqualTo(Network.numbers(1, 5));
        assertThat(network.first.depth("XMIT")).isZero();
      }
    }
    assertThat(step).isGreaterThan(20);
  }

  @Test
  void aChainOfThreeDeliversOnceAndInOrderThroughAStorm() {
    storm(World.seed("chain"));
  }

  @Test
  @Tag("long")
  void aChainOfThreeSurvivesManyStorms() {
    long seed = World.seed("long chain") + 100;
    LongStream.range(seed, seed + Integer.getInteger("postern.runs", 8)).forEach(this::storm);
  }

  private void storm(long seed) {
    try (Network network = new Network(folder.resolve("seed" + seed), seed, 3)) {
      List<Integer> persistent = new ArrayList<>();
      List<Integer> arrived = new ArrayList<>();
      for (int round = 0; round < 10; round++) {
        network.channels().stop(network.sender());
        Program program = new Program(network.first);
        for (int i = 0; i < 20; i++) {
          Draft draft = network.next(Network.TARGET);
          draft.persistent = network.world.random.nextInt(5) > 0;
          program.send(draft);
          if (draft.persistent) {
            persistent.add(draft.number);
          }
        }
        network.channels().start(network.sender());
        network.first.turn();
        network.first.work();
        shake(network);
      }
      arrived.addAll(network.arrivals());
      assertThat(arrived)
          .as("seed %d", seed)
          .isSorted()
          .doesNotHaveDuplicates()
          .containsAll(persistent);
      assertThat(network.world.nodes).allMatch(node -> node.restarts > 0);
      assertThat(network.first.depth("XMIT") + network.world.nodes.get(1).depth("XMIT")).isZero();
    }
  }

  private static void shake(Network network) {
    World world = network.world;
    Random random = world.random;
    for (Node node : world.nodes) {
      node.atDiskMoment =
          () -> {
            if (random.nextInt(60) == 0) {
              node.cutPowerMidStep();
            }
          };
    }
    for (int step = 0; step < 400; step++) {
      int choice = random.nextInt(120);
      if (choice == 0) {
        world.nodes.get(random.nextInt(3)).cutPower();
      } else if (choice == 1) {
        network.cutTransports();
      } else if (!world.step() || choice < 6) {
        world.nowMs += 100;
      }
    }
    world.nodes.forEach(node -> node.atDiskMoment = () -> {});
  }
}
