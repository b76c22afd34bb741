package io.postern.server.ledger;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The ledger of AMQP clients, through the loss of a leader and then of every replica. */
@Tag("long")
class AmqpFaultsIT {
  @Test
  void nothingConfirmedIsLostAndNoTransactionIsSplit(@TempDir Path root) throws Exception {
    long seed = Long.getLong("seed", System.nanoTime());
    System.out.println("Seed " + seed);
    try (Site site = new Site(root);
        Load load = new Load(site)) {
      site.start();
      load.awaitThat("a leader", () -> site.leader().lastTermLed() > 0);
      load.startAmqp();
      load.awaitProgress();
      for (int failovers = 0; failovers < 2; failovers++) {
        Machine leader = site.leader();
        leader.kill();
        load.awaitProgress();
        leader.launch();
        leader.server.awaitReady();
      }
      Faults faults = new Faults(site, load, new Random(seed));
      for (Faults.Kind kind : List.of(Faults.Kind.ALL_KILLED, Faults.Kind.CUT_OFF_FROM_REPLICAS)) {
        faults.inflict(kind);
      }
      load.finish();
      System.out.println("Checked " + load.received());
      assertThat(site.logs().lines()).noneMatch(line -> line.contains("ERROR"));
    }
  }
}
