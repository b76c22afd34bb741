package io.postern.replication.jraft;

import static io.postern.replication.jraft.TestGroup.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Random faults under load. Whatever a leader has applied must be in every replica at the end. */
@Tag("long")
class FaultSoakTest {
  private long next;

  @Test
  void nothingCommittedIsLostRepeatedOrReordered(@TempDir Path root) throws Exception {
    long seed = Long.getLong("seed", 1);
    Random random = new Random(seed);
    try (TestGroup group = new TestGroup(root, 3).start()) {

      for (int fault = 0; fault < 40; fault++) {
        TestReplica leader = group.leader();
        long term = leader.machine.term;
        for (int i = 0; i < 200; i++) {
          long number = random.nextInt(150) == 0 ? TestMachine.SNAPSHOT : next++;
          leader.engine().propose(term, TestMachine.entry(number, random.nextInt(8, 20_000)));
        }
        TimeUnit.MILLISECONDS.sleep(random.nextInt(30));
        List<Long> committed = leader.machine.numbers();
        inflict(random.nextInt(5), group.get(random.nextInt(3)), group);
        List<Long> agreed = settle(group);
        assertThat(agreed.subList(0, committed.size())).as("seed %s", seed).isEqualTo(committed);
        assertThat(agreed.stream().filter(number -> number >= 0).toList())
            .isSorted()
            .doesNotHaveDuplicates();
      }
    }
  }

  private static void inflict(int fault, TestReplica victim, TestGroup group) throws Exception {
    switch (fault) {
      case 0 -> victim.stop();
      case 1 -> victim.loseDisk();
      case 2 -> group.replicas.forEach(TestReplica::stop);
      case 3 ->
          group.leader().engine().handOver(victim.address).exceptionally(refusal -> null).get();
      default -> {
        group.followers().forEach(follower -> follower.deaf = true);
        TestReplica leader = group.leader();
        leader.propose(TestMachine.SNAPSHOT);
        leader.stop();
        group.replicas.forEach(replica -> replica.deaf = false);
        group.leader();
      }
    }
    for (TestReplica replica : group.replicas) {
      if (!replica.isRunning()) {
        replica.start();
      }
    }
  }

  /** Waits until all vote and have applied a last entry, and returns what they agree on. */
  private List<Long> settle(TestGroup group) {
    eventually(
        () ->
            assertThat(group.replicas)
                .as(group::describe)
                .allMatch(
                    replica ->
                        replica.status().replicas().stream()
                            .allMatch(member -> member.votes() && member.reachable())));
    TestReplica first = group.get(0);
    // A leader that has just handed over may not have been told yet, and loses what it proposes.
    long[] proposed = {0, -1};
    eventually(
        () -> {
          TestReplica leader = group.leader();
          long term = leader.machine.term;
          if (term != proposed[0]) {
            proposed[0] = term;
            proposed[1] = next++;
            leader.engine().propose(term, TestMachine.entry(proposed[1], Long.BYTES));
          }
          assertThat(first.machine.numbers().lastIndexOf(proposed[1]))
              .as(group::describe)
              .isNotNegative();
        });
    group.expected.clear();
    group.expected.addAll(first.machine.numbers());
    group.awaitAgreement();
    return group.expected;
  }
}
