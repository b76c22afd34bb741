package io.postern.manager.simulation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.postern.manager.simulation.Workload.Faults;
import java.nio.file.Path;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.LongFunction;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;

class SimulationTest {
  private static final Faults STORM = new Faults(60, 150, 120, 500, 0);
  private static final Faults OVERLOAD = new Faults(200, 400, 300, 500, 150);

  /** A leak shows only in a queue manager that has not been restarted. */
  private static final Faults OVERLOAD_WITHOUT_CUTS = new Faults(0, 0, 300, 500, 150);

  private static final LongFunction<Hardware> AMPLE = seed -> Hardware.AMPLE;

  /** The limits that runs on cramped hardware must reach, and the paths that they must take. */
  private static final String[] LIMITS = {
    "browsed",
    "reports cleared",
    "transaction doomed",
    "message skipped",
    "reading paused",
    "deliveries waited for the socket",
    "group forced by the core",
    "group kept open",
    "syncs overlapped",
    "clock set back",
    "clock set forward"
  };

  private static final String FRESH_SEED = "postern.freshSeed";

  @TempDir Path folder;

  @Test
  void keepsItsPromisesThroughPowerCutsAndLostTransports() {
    assertThat(run(World.seed("storm"), 6, 6500, STORM, AMPLE))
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
    assertThat(run(World.seed("every moment"), 1, 3200, new Faults(1, 0, 200, 0, 0), AMPLE))
        .containsKeys("inspected in a sync", "inspected in a roll", "inspected in reclaiming");
  }

  @Test
  void countsDeliveriesExactlyAndStaysSmallWhenNothingFails() {
    assertThat(run(World.seed("calm"), 1, 40_000, Faults.NONE, AMPLE)).containsKey("redelivered");
  }

  @Test
  void keepsItsPromisesInAShortHeapOnAFullDisk() {
    assertThat(run(World.seed("overload"), 3, 6000, OVERLOAD, Hardware::cramped))
        .containsKeys(LIMITS)
        .containsKeys(
            "cut in a sync", "cut in a roll", "cut in reclaiming", "restarted on a full disk");
  }

  @Test
  void givesBackAllItsMemoryAfterAnOverload() {
    assertThat(run(World.seed("leaks") + 3, 3, 7000, OVERLOAD_WITHOUT_CUTS, Hardware::cramped))
        .containsKeys(LIMITS)
        .containsKeys("refused for heap", "refused for disk");
  }

  @Test
  @Tag("long")
  void keepsItsPromisesUnderManyOverloads() {
    long seed = World.seed("long overload") + 100;
    assertThat(
            run(seed, Integer.getInteger("postern.runs", 12), 10_000, OVERLOAD, Hardware::cramped))
        .containsKeys(LIMITS)
        .containsKeys("refused for heap", "refused for disk", "prepare refused");
  }

  /** One seed need not reach every limit, so only the invariants can fail this. */
  @Test
  @EnabledIfSystemProperty(named = FRESH_SEED, matches = ".+")
  void keepsItsPromisesUnderAFreshSeed() {
    long seed = Long.parseLong(System.getProperty(FRESH_SEED));
    System.out.println("The fresh seed is -D" + FRESH_SEED + "=" + seed);
    run(seed, 1, 10_000, STORM, AMPLE);
    run(seed, 1, 10_000, OVERLOAD, Hardware::cramped);
    run(seed, 1, 10_000, OVERLOAD_WITHOUT_CUTS, Hardware::cramped);
  }

  @Test
  @Tag("long")
  void keepsItsPromisesUnderManySeeds() {
    assertThat(
            run(
                World.seed("long storm") + 100,
                Integer.getInteger("postern.runs", 30),
                10_000,
                STORM,
                AMPLE))
        .containsKey("cut in reclaiming");
  }

  @Test
  void aSeedAlwaysGivesTheSameRun() {
    assertThat(run(7, 1, 1500, STORM, AMPLE)).isEqualTo(run(7, 1, 1500, STORM, AMPLE));
    assertThat(run(7, 1, 1500, OVERLOAD, Hardware::cramped))
        .isEqualTo(run(7, 1, 1500, OVERLOAD, Hardware::cramped));
  }

  @Test
  void goesRedWithTheSyncTakenOut() {
    try (Workload workload = new Workload(folder, 1, Hardware.AMPLE)) {
      workload.node.takeOutSyncs();
      assertThatThrownBy(() -> workload.run(3000, new Faults(1, 0, 0, 0, 0)))
          .isInstanceOf(AssertionError.class)
          .hasMessageMatching(
              "(?s)(NoConfirmedMessageIsLost|NothingSettledComesBack|NothingShowsBeforeItIsDurable|WhatWasSeenIsMarkedRedelivered): .*");
    }
  }

  private Map<String, Integer> run(
      long firstSeed, int runs, int steps, Faults faults, LongFunction<Hardware> hardware) {
    Map<String, Integer> tally = new TreeMap<>();
    for (long seed = firstSeed; seed < firstSeed + runs; seed++) {
      try (Workload workload =
          new Workload(folder.resolve("seed" + seed), seed, hardware.apply(seed))) {
        workload.run(steps, faults);
        workload.world.tally.forEach((event, times) -> tally.merge(event, times, Integer::sum));
      } catch (AssertionError | RuntimeException e) {
        throw new AssertionError("Seed " + seed + ": " + e, e);
      }
    }
    System.out.println(tally);
    return tally;
  }
}
