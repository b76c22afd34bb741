package io.postern.benchmarks;

import io.postern.jms.PosternConnectionFactory;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSProducer;
import jakarta.jms.Queue;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Option;

/**
 * Times the loss of a group's leader as a client meets it: the longest gap between two confirmed
 * sends. Each fault is followed by the replica's return, so later ones meet replicas that have led.
 */
@Command(name = "failover", description = "How long clients wait when a group loses its leader.")
final class FailoverBenchmark implements Callable<Integer> {
  private static final int BATCH = 1000;
  private static final int SETTLE_MS = 8000;
  private static final int SENDS_AFTER = 200;

  private enum Fault {
    KILL("kill -9", 3000),
    STOP("silent loss", 6000),
    TERM("planned stop", 500);

    final String title;
    final int targetMs;

    Fault(String title, int targetMs) {
      this.title = title;
      this.targetMs = targetMs;
    }
  }

  @Option(names = "--messages", description = "How many are queued. Default: ${DEFAULT-VALUE}.")
  private int messages = 1_000_000;

  @Option(names = "--rounds", description = "Default: ${DEFAULT-VALUE}.")
  private int rounds = 3;

  @Override
  public Integer call() throws IOException, InterruptedException {
    boolean met = true;
    try (ScratchFolder folder = ScratchFolder.create();
        ReplicaGroup group = new ReplicaGroup(folder.path())) {
      PosternConnectionFactory factory = new PosternConnectionFactory(group.url());
      fill(factory);
      for (Fault fault : Fault.values()) {
        List<Long> gapsMs = new ArrayList<>();
        for (int round = 0; round < rounds; round++) {
          gapsMs.add(longestGapMs(factory, group, fault));
        }
        System.out.printf("%-12s %s ms, target %,d ms%n", fault.title, gapsMs, fault.targetMs);
        met &= gapsMs.stream().allMatch(gapMs -> gapMs <= fault.targetMs);
      }
    }
    return met ? ExitCode.OK : ExitCode.SOFTWARE;
  }

  private void fill(PosternConnectionFactory factory) {
    try (JMSContext jms = factory.createContext(JMSContext.SESSION_TRANSACTED)) {
      JMSProducer producer = jms.createProducer();
      Queue backlog = jms.createQueue("BACKLOG");
      for (int sent = 1; sent <= messages; sent++) {
        producer.send(backlog, new byte[1024]);
        if (sent % BATCH == 0 || sent == messages) {
          jms.commit();
        }
      }
    }
  }

  private static long longestGapMs(
      PosternConnectionFactory factory, ReplicaGroup group, Fault fault)
      throws IOException, InterruptedException {
    Thread.sleep(SETTLE_MS);
    int leader = group.leader();
    long longestNs = 0;
    try (JMSContext jms = factory.createContext()) {
      JMSProducer producer = jms.createProducer();
      Queue probe = jms.createQueue("PROBE");
      producer.send(probe, "before");
      long lastNs = System.nanoTime();
      group.signal(leader, fault.name());
      // After a planned stop, the old leader may confirm some more.
      for (int after = 0;
          after < SENDS_AFTER;
          after += fault == Fault.TERM && group.isAlive(leader) ? 0 : 1) {
        producer.send(probe, "during");
        long nowNs = System.nanoTime();
        longestNs = Math.max(longestNs, nowNs - lastNs);
        lastNs = nowNs;
      }
    }
    group.restart(leader);
    return TimeUnit.NANOSECONDS.toMillis(longestNs);
  }
}
