package io.postern.server.overload;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.postern.server.testing.SmallDisk;
import java.nio.file.Path;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * A server with a 64 MB heap and a 200 MB disk never stops, wedges, or loses or repeats a confirmed
 * message. Odd seeds fill the heap, and even ones the disk. {@code -Dpostern.seed=N} repeats a
 * run's choices, though not the timing between its threads.
 */
class SeededOverloadIT {
  @TempDir private Path folder;

  @Test
  void survivesOneSeed() throws Exception {
    Long chosen = Long.getLong("postern.seed");
    if (chosen == null) {
      assertThat(survives(1)).contains(Limit.HEAP);
    } else {
      survives(chosen);
    }
  }

  @Tag("long")
  @DisabledIfSystemProperty(named = "postern.seed", matches = ".+")
  @ParameterizedTest
  @ValueSource(longs = {2, 4, 7})
  void survivesEitherLimit(long seed) throws Exception {
    assertThat(survives(seed)).contains(Limit.aimedAtBy(seed));
  }

  @Tag("long")
  @DisabledIfSystemProperty(named = "postern.seed", matches = ".+")
  @Test
  void survivesAFreshSeed() throws Exception {
    survives(new Random().nextInt(Integer.MAX_VALUE));
  }

  /** Gives the limits at which it was refused. */
  private Set<Limit> survives(long seed) throws Exception {
    System.out.println("overload starts from -Dpostern.seed=" + seed);
    try (SmallDisk disk = new SmallDisk(folder)) {
      // Without a small disk, the heap can still be filled.
      assumeTrue(
          disk.mount(200) || Limit.aimedAtBy(seed) == Limit.HEAP, "Mounting is not permitted here");
      try (Run run = new Run(seed, folder)) {
        try {
          run.perform();
          return run.progress().limitsReached();
        } catch (Exception | AssertionError failure) {
          throw new AssertionError(
              "-Dpostern.seed=%s failed: %s%nThe server printed:%n%s"
                  .formatted(seed, failure, run.serverLog()),
              failure);
        } finally {
          System.out.print(run.progress());
        }
      }
    }
  }
}
