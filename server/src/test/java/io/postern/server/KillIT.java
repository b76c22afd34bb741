package io.postern.server;

import static org.assertj.core.api.Assertions.assertThat;

import io.postern.jms.Proxy;
import io.postern.server.ledger.Traffic;
import io.postern.server.testing.ServerProcess;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Servers that are killed at random moments. The system property {@code seed} picks the moments.
 */
class KillIT {
  /** Rollbacks that a kill causes must neither delay a message nor move it. */
  private static final String ORDERS = "DEFINE QLOCAL(ORDERS) BOTHRESH(0) RDLVDLY(0) REPLACE\n";

  private final long seed = Long.getLong("seed", System.nanoTime());
  private final Random random = new Random(seed);

  @TempDir private Path folder;

  @BeforeEach
  void printSeed() {
    System.out.println("Seed " + seed);
  }

  @Test
  void twentyKillsUnderLoadLoseNothingAndReviveNothing() throws Exception {
    try (ServerProcess server = new ServerProcess("QM1", folder).mqsc(ORDERS).start();
        Traffic traffic = new Traffic()) {
      traffic.send(server.url(), "ORDERS", 1);
      traffic.send(server.url(), "ORDERS", 1);
      traffic.send(server.url(), "ORDERS", 7);
      traffic.receive(server.url(), "ORDERS");
      traffic.allow(Long.MAX_VALUE);
      for (int kill = 0; kill < 20; kill++) {
        long sent = traffic.sent() + 50 + random.nextInt(500);
        long received = traffic.received() + 50;
        traffic.awaitThat(() -> traffic.sent() >= sent && traffic.received() >= received);
        server.restart();
      }
      traffic.finish();
      assertThat(server.log()).doesNotContain("ERROR");
      System.out.println(traffic.received() + " messages came through 20 kills");
    }
  }

  @Test
  @Tag("long")
  void aChainOfThreeDeliversEachMessageOnceAndInOrder() throws Exception {
    try (Proxy ab = new Proxy();
        Proxy bc = new Proxy();
        ServerProcess a = new ServerProcess("A", folder);
        ServerProcess b = new ServerProcess("B", folder);
        ServerProcess c = new ServerProcess("C", folder);
        Traffic traffic = new Traffic()) {
      ab.forwardTo(b.port());
      bc.forwardTo(c.port());
      a.mqsc(sender("A.B", ab)).launch();
      b.mqsc(receiver("A.B") + sender("B.C", bc)).launch();
      c.mqsc(receiver("B.C") + ORDERS).launch();
      List.of(a, b, c).forEach(ServerProcess::awaitReady);
      traffic.send(a.url(), "queue://C/ORDERS", 50);
      traffic.receive(c.url(), "ORDERS");

      List<Runnable> faults = new ArrayList<>();
      for (int i = 0; i < 8; i++) {
        faults.addAll(List.of(a::restart, b::restart, c::restart, ab::cut, bc::cut));
      }
      Collections.shuffle(faults, random);
      int step = 100_000 / faults.size();
      for (int round = 0; round < faults.size(); round++) {
        // Each fault strikes early in a burst, while the rest of it is on its way.
        long moment = (long) round * step + 1 + random.nextInt(step / 4);
        traffic.allow((round + 1L) * step);
        traffic.awaitThat(() -> traffic.received() >= moment);
        faults.get(round).run();
      }
      traffic.awaitThat(() -> traffic.sent() == 100_000);
      traffic.finish();
      assertThat(traffic.received()).isEqualTo(100_000);
      assertThat(a.log() + b.log() + c.log()).doesNotContain("ERROR", "Dead-lettered");
    }
  }

  private static String sender(String channel, Proxy link) {
    return """
        DEFINE QLOCAL(ONWARD) USAGE(XMITQ) REPLACE
        ALTER QMGR DEFXMITQ(ONWARD)
        DEFINE CHANNEL(%s) CHLTYPE(SDR) XMITQ(ONWARD) CONNAME('127.0.0.1(%d)') SHORTTMR(0) REPLACE
        """
        .formatted(channel, link.port());
  }

  private static String receiver(String channel) {
    return "DEFINE CHANNEL(" + channel + ") CHLTYPE(RCVR) REPLACE\n";
  }
}
