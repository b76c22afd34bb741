package io.postern.server.ledger;

import static org.assertj.core.api.Assertions.assertThat;

import io.postern.server.testing.Program;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/**
 * Three replicas under mixed load, through every kind of fault. The system property {@code seed}
 * picks their order and their victims, and {@code faults} their number, by default one of each
 * kind.
 */
@Tag("long")
class ReplicaFaultsIT {
  @Test
  @Timeout(value = 30, unit = TimeUnit.MINUTES)
  void theGuaranteesHoldThroughEveryKindOfFault(@TempDir Path root) throws Exception {
    long seed = Long.getLong("seed", System.nanoTime());
    System.out.println("Seed " + seed);
    try (Site site = new Site(root);
        Load load = new Load(site)) {
      try {
        site.start();
        load.awaitThat("a leader", () -> site.leader().lastTermLed() > 0);
        load.start();
        load.awaitProgress();
        Faults faults = new Faults(site, load, new Random(seed));
        for (Faults.Kind kind :
            faults.plan(Integer.getInteger("faults", Faults.Kind.values().length))) {
          long startNs = System.nanoTime();
          System.out.println(Instant.now() + " " + kind);
          String victim = faults.inflict(kind);
          System.out.println(
              "  " + victim + ", " + (System.nanoTime() - startNs) / 1_000_000 + " ms");
        }
        load.finish();
        System.out.println("Checked " + load.received());
        assertNothingIsLeft(site);
        assertAdministrationNeedsCredentials(site);
        // A channel may meet a full disk before the lead is handed over, and rightly says so.
        assertThat(site.logs().lines())
            .filteredOn(line -> !line.contains("cannot go on: The disk of"))
            .noneMatch(line -> line.contains("ERROR") || line.contains("Dead-lettered"));
      } finally {
        Files.writeString(Program.root().resolve("server/target/replica-faults.log"), site.logs());
      }
    }
  }

  private static void assertNothingIsLeft(Site site) {
    List<String> queues = new ArrayList<>(Site.QUEUES);
    queues.add("SYSTEM.DEAD.LETTER.QUEUE");
    String script =
        queues.stream()
            .map("DISPLAY QLOCAL(%s) CURDEPTH\n"::formatted)
            .collect(Collectors.joining());
    String depths = site.machines.get(0).server.administer(script);
    assertThat(depths.split("CURDEPTH\\(0\\)", -1)).as(depths).hasSize(queues.size() + 1);
  }

  private static void assertAdministrationNeedsCredentials(Site site) {
    ProcessBuilder command =
        Program.java(
            List.of(
                "-jar", Program.jar().toString(), "mqsc", "--url", site.url(), "--user", "nobody"));
    command.environment().put("POSTERN_PASSWORD", "wrong");
    try (Program mqsc = new Program(command)) {
      assertThat(mqsc.input("DISPLAY QMGR\n").awaitExit()).isNotZero();
      assertThat(mqsc.output()).contains("2035");
    }
  }
}
