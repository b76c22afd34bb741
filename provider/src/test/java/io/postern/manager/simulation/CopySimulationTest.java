package io.postern.manager.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.postern.manager.definition.ObjectType;
import io.postern.manager.simulation.GroupNode.Safeguard;
import io.postern.manager.simulation.Workload.Faults;
import java.nio.file.Path;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.LongFunction;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * The seeded workload with a streaming queue and a SUB. The invariants count a copy as part of its
 * original's unit of work, so they fail if a fault ever parts the two. Some runs add duplicate ids.
 */
class CopySimulationTest {
  private static final Workload.Starter GROUP =
      (world, name, cacheBytes, hardware) ->
          new GroupNode(world, name, cacheBytes, hardware, Safeguard.NONE);

  @TempDir Path folder;

  @Test
  void copiesStayWithTheirOriginalsThroughPowerCuts() {
    assertThat(run(1, GroupSimulationTest.STORM, GroupSimulationTest.AMPLE, World::start))
        .containsKeys("cut in a sync", "taken from AUDIT", "taken from FED");
  }

  @Test
  @Tag("long")
  void copiesStayWithTheirOriginalsThroughFailovers() {
    assertThat(run(runs(), GroupSimulationTest.STORM, GroupSimulationTest.AMPLE, GROUP))
        .containsKeys("replica crashed", "tail lost", "taken from AUDIT", "taken from FED");
  }

  @Test
  @Tag("long")
  void copiesStayWithinAShortHeapAndAFullDisk() {
    assertThat(run(runs(), GroupSimulationTest.OVERLOAD, Hardware::cramped, World::start))
        .containsKeys("refused for disk", "taken from AUDIT", "taken from FED");
  }

  @Test
  @Tag("long")
  void copiesGiveBackAllTheirMemory() {
    assertThat(run(runs(), new Faults(0, 0, 300, 500, 150), Hardware::cramped, World::start))
        .containsKeys("refused for heap", "taken from AUDIT", "taken from FED");
  }

  @Test
  void aKeyIsTakenOnceThroughPowerCuts() {
    assertThat(
            run(
                1,
                GroupSimulationTest.STORM,
                GroupSimulationTest.AMPLE,
                World::start,
                Workload::withKeys))
        .containsKeys("cut in a sync", "key repeated", "key freed");
  }

  @Test
  @Tag("long")
  void aKeyIsTakenOnceThroughFailovers() {
    assertThat(
            run(
                runs(),
                GroupSimulationTest.STORM,
                GroupSimulationTest.AMPLE,
                GROUP,
                Workload::withKeys))
        .containsKeys("replica crashed", "tail lost", "key repeated", "key freed");
  }

  @Test
  @Tag("long")
  void keysStayWithinAShortHeapAndGiveItBack() {
    assertThat(
            run(
                runs(),
                new Faults(0, 0, 300, 500, 150),
                Hardware::cramped,
                World::start,
                Workload::withKeys))
        .containsKeys("refused for heap", "key repeated");
  }

  @Test
  void aNewLeaderHasTheNonPersistentMessagesOfAQueueOfHighClass() {
    try (World world = new World(folder, 1)) {
      GroupNode node = new GroupNode(world, "QM1", 1 << 20, Hardware.AMPLE, Safeguard.NONE);
      node.define(ObjectType.QLOCAL, "KEPT", "NPMCLASS=HIGH");
      node.define(ObjectType.QLOCAL, "IN", "STREAMQ=KEPT");
      new Program(node).send(Draft.to("IN", 1).nonPersistent());
      node.deposeSilently();
      world.settle();

      assertThat(Program.numbersOn(node, "IN")).isEmpty();
      assertThat(Program.numbersOn(node, "KEPT")).containsExactly(1);
    }
  }

  private static int runs() {
    return Integer.getInteger("postern.runs", 4);
  }

  private Map<String, Integer> run(
      int runs, Faults faults, LongFunction<Hardware> hardware, Workload.Starter starter) {
    return run(runs, faults, hardware, starter, UnaryOperator.identity());
  }

  private Map<String, Integer> run(
      int runs,
      Faults faults,
      LongFunction<Hardware> hardware,
      Workload.Starter starter,
      UnaryOperator<Workload> more) {
    Map<String, Integer> tally = new TreeMap<>();
    long firstSeed = World.seed("copies");
    for (long seed = firstSeed; seed < firstSeed + runs; seed++) {
      try (Workload workload =
          new Workload(folder.resolve("seed" + seed), seed, hardware.apply(seed), starter)) {
        more.apply(workload.withCopies()).run(6000, faults);
        workload.world.tally.forEach((event, times) -> tally.merge(event, times, Integer::sum));
      } catch (AssertionError | RuntimeException e) {
        throw new AssertionError("Seed " + seed + ": " + e, e);
      }
    }
    System.out.println(tally);
    return tally;
  }
}
