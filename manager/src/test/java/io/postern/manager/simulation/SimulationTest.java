package io.postern.manager.simulation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.postern.manager.simulation.Workload.Faults;
import java.nio.file.Path;
import java.util.Map;
import java.util.TreeMap;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SimulationTest {
  private static final Faults STORM = new Faults(60, 150, 120);

  @TempDir Path folder;

  @Test
  void keepsItsPromisesThroughPowerCutsAndLostLinks() {
    assertThat(run(World.seed("storm"), 6, 10_000, STORM))
        .containsKeys(
            "cut in a sync",
            "cut in a roll",
            "cut in reclaiming",
            "cut between syncs",
            "commit had taken effect",
            "commit had not taken effect",
            "send had taken effect",
            "send had not taken effect",
            "branch decided again",
            "redelivered",
            "taken from BACKOUT",
            "taken from S1")
        .doesNotContainEntry("bodies read back", 0);
  }

  @Test
  void survivesAPowerCutAtEveryMomentOfTheDisk() {
    assertThat(run(World.seed("every moment"), 1, 4000, new Faults(1, 0, 200)))
        .containsKeys("inspected in a sync", "inspected in a roll", "inspected in reclaiming");
  }

  @Test
  void countsDeliveriesExactlyAndStaysSmallWhenNothingFails() {
    assertThat(run(World.seed("calm"), 1, 60_000, new Faults(0, 0, 0))).containsKey("redelivered");
  }

  @Test
  @Tag("long")
  void keepsItsPromisesUnderManySeeds() {
    assertThat(
            run(
                World.seed("long storm") + 100,
                Integer.getInteger("postern.runs", 30),
                10_000,
                STORM))
        .containsKey("cut in reclaiming");
  }

  @Test
  void aSeedAlwaysGivesTheSameRun() {
    assertThat(run(7, 1, 1500, STORM)).isEqualTo(run(7, 1, 1500, STORM));
  }

  @Test
  void goesRedWithTheSyncTakenOut() {
    try (Workload workload = new Workload(folder, 1)) {
      workload.node.takeOutSyncs();
      assertThatThrownBy(() -> workload.run(3000, new Faults(1, 0, 0)))
          .isInstanceOf(AssertionError.class)
          .hasMessageMatching(
              "(?s)(NoConfirmedMessageIsLost|NothingSettledComesBack|NothingShowsBeforeItIsDurable|WhatWasSeenIsMarkedRedelivered): .*");
    }
  }

  private Map<String, Integer> run(long firstSeed, int runs, int steps, Faults faults) {
    Map<String, Integer> tally = new TreeMap<>();
    for (long seed = firstSeed; seed < firstSeed + runs; seed++) {
      try (Workload workload = new Workload(folder.resolve("seed" + seed), seed)) {
        workload.run(steps, faults);
        workload.history.tally.forEach((event, times) -> tally.merge(event, times, Integer::sum));
      } catch (AssertionError | RuntimeException e) {
        throw new AssertionError("Seed " + seed + ": " + e, e);
      }
    }
    System.out.println(tally);
    return tally;
  }
}
