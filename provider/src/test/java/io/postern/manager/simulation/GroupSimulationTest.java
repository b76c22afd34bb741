package io.postern.manager.simulation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.postern.manager.simulation.GroupNode.Safeguard;
import io.postern.manager.simulation.Workload.Faults;
import java.nio.file.Path;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.LongFunction;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The workloads and invariants of {@link SimulationTest}, over a group of three replicas. */
class GroupSimulationTest {
  static final Faults STORM = new Faults(150, 100, 200, 500, 0);

  /** Clients go to and fro between a deposed leader and its successor. */
  static final Faults FLAPPING = new Faults(0, 10, 40, 0, 0);

  static final Faults OVERLOAD = new Faults(300, 150, 300, 500, 150);
  static final LongFunction<Hardware> AMPLE = seed -> Hardware.AMPLE;

  private static final int STEPS = 6000;

  private static final String[] CHANGES_OF_LEADER = {
    "replica crashed",
    "snapshot installed",
    "tail lost",
    "tail kept by the next leader",
    "deposed leader called",
    "redirected"
  };

  /** What only many seeds are sure to reach. */
  private static final String[] RARE = {
    "all crashed at once",
    "entry of a deposed leader lost",
    "entry refused by the term fence",
    "commit had taken effect",
    "commit had not taken effect",
    "branch decided again"
  };

  @TempDir Path folder;

  @Test
  void keepsItsPromisesThroughChangesOfLeader() {
    assertThat(run(World.seed("group storm"), 3, STEPS, STORM, AMPLE, Safeguard.NONE))
        .containsKeys(CHANGES_OF_LEADER);
  }

  @Test
  void keepsItsPromisesWhileADeposedLeaderGoesOnServing() {
    assertThat(run(World.seed("flapping"), 1, STEPS, FLAPPING, AMPLE, Safeguard.NONE))
        .containsKeys("deposed leader called", "send had taken effect");
  }

  @Test
  void keepsItsPromisesInAShortHeapOnFullDisks() {
    long seed = World.seed("group overload");
    assertThat(run(seed, 2, STEPS, OVERLOAD, Hardware::cramped, Safeguard.NONE))
        .containsKeys("refused for disk", "replica crashed");
  }

  @Test
  @Tag("long")
  void keepsItsPromisesUnderManySeeds() {
    long seed = World.seed("long group") + 100;
    int runs = Integer.getInteger("postern.runs", 20);
    assertThat(run(seed, runs, STEPS, STORM, AMPLE, Safeguard.NONE))
        .containsKeys(CHANGES_OF_LEADER)
        .containsKeys(RARE);
    assertThat(run(seed, runs, STEPS, FLAPPING, AMPLE, Safeguard.NONE))
        .containsKey("deposed leader called");
    assertThat(run(seed, runs, STEPS, OVERLOAD, Hardware::cramped, Safeguard.NONE))
        .containsKeys("refused for disk", "batch lost in the middle");
  }

  @Test
  void aSeedAlwaysGivesTheSameRun() {
    assertThat(run(7, 1, 1000, STORM, AMPLE, Safeguard.NONE))
        .isEqualTo(run(7, 1, 1000, STORM, AMPLE, Safeguard.NONE));
  }

  @Test
  void goesRedWithoutTheTermFence() {
    assertThatThrownBy(() -> run(1, 10, STEPS, STORM, AMPLE, Safeguard.TERM_FENCE))
        .hasMessageMatching("(?s).*NoReplicaStops: .*(did not propose|next batch is at).*");
  }

  @Test
  void goesRedWithoutTheQuorumBarrier() {
    assertThatThrownBy(() -> run(1, 10, STEPS, FLAPPING, AMPLE, Safeguard.QUORUM_BARRIER))
        .hasMessageMatching("(?s).*(ResumedTellsTheTruth|OutcomesAreTrue): .*");
  }

  Map<String, Integer> run(
      long firstSeed,
      int runs,
      int steps,
      Faults faults,
      LongFunction<Hardware> hardware,
      Safeguard takenOut) {
    Map<String, Integer> tally = new TreeMap<>();
    for (long seed = firstSeed; seed < firstSeed + runs; seed++) {
      Path root = folder.resolve("seed" + seed);
      try (Workload workload =
          new Workload(
              root,
              seed,
              hardware.apply(seed),
              (world, name, cacheBytes, machine) ->
                  new GroupNode(world, name, cacheBytes, machine, takenOut))) {
        ((GroupNode) workload.node).onlyPartitions = faults.equals(FLAPPING);
        workload.run(steps, faults);
        workload.world.tally.forEach((event, times) -> tally.merge(event, times, Integer::sum));
      } catch (AssertionError | RuntimeException e) {
        throw new AssertionError("Seed " + seed + ": " + e, e);
      }
      World.delete(root);
    }
    System.out.println(tally);
    return tally;
  }
}
