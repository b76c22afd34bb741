package io.postern.replication.jraft;

import static io.postern.replication.jraft.TestGroup.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.alipay.sofa.jraft.storage.snapshot.Snapshot;
import com.alipay.sofa.jraft.storage.snapshot.local.LocalSnapshotWriter;
import io.postern.manager.replica.GroupStatus.Role;
import io.postern.store.SpaceWait;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class GroupTest {
  @TempDir Path root;

  @Test
  void entriesOutliveTheLeaderAndARestartOfAll() throws Exception {
    try (TestGroup group = new TestGroup(root, 3).start()) {
      group.commit(3000);
      eventually(() -> assertThat(group.leader().status().role()).isEqualTo(Role.LEADER));
      eventually(
          () ->
              assertThat(group.leader().status().replicas())
                  .allMatch(
                      member ->
                          member.votes()
                              && member.level() == 7
                              && member.freeBytes() == member.address().port()));
      TestReplica first = group.leader();
      long firstTerm = first.machine.term;
      first.stop();
      assertThat(first.machine.calls).endsWith("elected " + firstTerm, "deposed: it is stopping");

      group.leader().engine().propose(firstTerm, TestMachine.entry(-5, 8));
      group.commit(5);
      first.start();
      group.awaitAgreement();
      group.snapshot();

      group.replicas.forEach(TestReplica::stop);
      TestMachine offline = new TestMachine();
      StoppedReplica.replay(first.folder, offline);
      assertThat(offline.numbers()).isEqualTo(group.expected);
      group.start().commit(5);
    }
  }

  @Test
  void aReplicaThatFellBehindThePurgedLogGetsASnapshot() throws Exception {
    try (TestGroup group = new TestGroup(root, 3).start()) {
      TestReplica away = leaveBehind(group);
      Path kept = Files.createLink(root.resolve("kept"), firstFileOf(away));
      leaveUnfinishedCopy(away);
      away.start();
      group.commit(1);
      assertThat(away.machine.loads).hasValue(2);
      eventually(
          () ->
              assertThat(Files.isSameFile(kept, firstFileOf(away)))
                  .as("it is not copied again")
                  .isTrue());
    }
  }

  @Test
  void aCopyThatCouldNotWriteItsListLeavesNoOldSnapshotBehind() throws Exception {
    try (TestGroup group = new TestGroup(root, 3).start()) {
      TestReplica away = leaveBehind(group);
      Path draft = away.folder.resolve("snapshots/temp");
      Path obstacle =
          Files.createDirectories(draft.resolve(Snapshot.JRAFT_SNAPSHOT_META_FILE + ".tmp"));
      away.start();
      // Each attempt links this file, so the first has failed once there is a second.
      for (int attempt = 0; attempt < 2; attempt++) {
        eventually(() -> assertThat(Files.deleteIfExists(draft.resolve("part0"))).isTrue());
      }
      Files.deleteIfExists(obstacle);

      group.commit(1);
      eventually(() -> assertThat(firstFileOf(away)).exists());
    }
  }

  @Test
  void aFileThatAnUnfinishedCopyListsButLacksIsCopiedAgain() throws Exception {
    try (TestGroup group = new TestGroup(root, 3).start()) {
      TestReplica away = leaveBehind(group);
      LocalSnapshotWriter copy = unfinishedCopy(away);
      Path draft = Path.of(copy.getPath());
      Snapshots.addFiles(copy, TestMachine.write(group.expected, draft));
      copy.sync();
      Files.delete(draft.resolve("part30"));

      away.start();
      group.commit(1);
    }
  }

  /** Stops a follower that has a snapshot, and purges the entries that it would need next. */
  private static TestReplica leaveBehind(TestGroup group) {
    group.commit(25);
    group.snapshot();
    TestReplica away = group.followers().get(0);

    away.stop();
    for (int i = 0; i < 2; i++) {
      group.commit(25);
      group.snapshot();
    }
    return away;
  }

  private static LocalSnapshotWriter unfinishedCopy(TestReplica replica) {
    Snapshots snapshots =
        new Snapshots(
            replica.folder.resolve("snapshots"), JRaftSetup.raftOptions(), new SpaceWait());
    return (LocalSnapshotWriter) snapshots.create(false);
  }

  /** As a kill would, of a snapshot whose files the leader no longer has. */
  private static void leaveUnfinishedCopy(TestReplica replica) throws IOException {
    LocalSnapshotWriter copy = unfinishedCopy(replica);
    for (String name : List.of("gone1", "gone2")) {
      Files.createFile(Path.of(copy.getPath(), name));
      Snapshots.addFiles(copy, Map.of(name, name));
    }
    copy.sync();
  }

  private static Path firstFileOf(TestReplica replica) throws IOException {
    Path snapshots = replica.folder.resolve("snapshots");
    String[] names = snapshots.toFile().list();
    assertThat(names).as("older snapshots are deleted").hasSize(1);
    return snapshots.resolve(names[0]).resolve("part0");
  }

  @Test
  void everySnapshotThatIsAskedForIsSavedAtItsEntry() throws Exception {
    try (TestGroup group = new TestGroup(root, 1).start()) {
      TestReplica only = group.leader();
      for (int i = 0; i < 5; i++) {

        group.expected.add(TestMachine.SNAPSHOT);
      }
      group.commit(3);
      eventually(() -> assertThat(only.machine.saves).hasValue(5));
      only.stop();
      group.start().commit(1);
    }
  }

  @Test
  void theLeadIsHandedOverWithoutAGapInTheEntries() throws Exception {
    try (TestGroup group = new TestGroup(root, 3).start()) {
      TestReplica follower = group.followers().get(0);
      assertThatThrownBy(() -> follower.engine().handOver(null).get())
          .hasMessageContaining("does not lead");
      // A hand-over has a time limit, which a busy machine can miss.
      eventually(() -> handOverUnderLoad(group));
    }
  }

  private static void handOverUnderLoad(TestGroup group) {
    TestReplica leader = group.leader();
    TestReplica successor = group.followers().get(1);
    long term = leader.machine.term;
    long first = leader.machine.numbers.size();
    CompletableFuture<Void> handed = leader.engine().handOver(successor.address);
    for (long number = first; !handed.isDone() && number < first + 20_000; number++) {
      leader.engine().propose(term, TestMachine.entry(number, 8));
    }
    assertThat(handed).succeedsWithin(Duration.ofMinutes(1));
    eventually(() -> assertThat(successor.machine.term).isGreaterThan(term));
    LongStream.range(group.expected.size(), successor.machine.numbers.size())
        .forEach(group.expected::add);
    group.commit(1);
    assertThat(leader.machine.calls)
        .containsSequence("elected " + term, "deposed: it is handing over the lead");
  }

  @Test
  void aHandOverThatFailsEndsInANewTerm() throws Exception {
    try (TestGroup group = new TestGroup(root, 3).start()) {
      group.commit(1);
      TestReplica leader = group.leader();
      TestReplica successor = group.followers().get(0);
      long term = leader.machine.term;
      successor.deaf = true;

      assertThatThrownBy(() -> leader.engine().handOver(successor.address).get())
          .hasMessageContaining("did not take the lead");

      successor.stop();
      eventually(() -> assertThat(group.leader().machine.term).isGreaterThan(term));
      group.commit(1);
    }
  }

  @Test
  void aLeaderThatNobodyHearsStepsDownAndCommitsNothing() throws Exception {
    try (TestGroup group = new TestGroup(root, 3).start()) {
      group.commit(1);
      TestReplica leader = group.leader();
      group.followers().forEach(follower -> follower.deaf = true);
      leader.propose(99);

      eventually(
          () ->
              assertThat(leader.machine.calls)
                  .contains("deposed: it cannot reach a majority of the replicas"));
      assertThat(leader.machine.numbers()).containsExactly(0L);
    }
  }

  @Test
  @Tag("long")
  void aReplicaWhoseStateMachineIsStuckDoesNotKeepTheLead() throws Exception {
    CompletableFuture<Void> room = new CompletableFuture<>();
    try (TestGroup group = new TestGroup(root, 3).start()) {
      TestReplica stuck = group.followers().get(0);
      long term = group.leader().machine.term;
      stuck.machine.beforeApply = room::join;
      group.expected.add(0L);
      eventually(() -> assertThat(group.proposeExpected().machine.numbers()).hasSize(1));
      eventually(
          () ->
              assertThat(group.leader().engine().handOver(stuck.address))
                  .succeedsWithin(Duration.ofMinutes(1)));
      eventually(() -> assertThat(group.leader().machine.term).isGreaterThan(term + 1));
      room.complete(null);
      group.commit(1);
    }
  }

  @Test
  @Tag("long")
  void aLeaderWhoseMainThreadIsStuckGivesUpTheLead() throws Exception {
    try (TestGroup group = new TestGroup(root, 3).start()) {
      TestReplica stuck = group.leader();
      stuck.service = new CompletableFuture<>();
      eventually(() -> assertThat(group.leader()).isNotSameAs(stuck));
      group.commit(1);
    }
  }

  @Test
  void aStateMachineThatThrowsStopsItsReplicaWithTheCause() throws Exception {
    try (TestGroup group = new TestGroup(root, 3).start()) {
      TestReplica faulty = group.leader();
      faulty.machine.beforeApply =
          () -> {
            throw new IllegalStateException("a wrong position");
          };
      group.expected.add(0L);

      eventually(
          () -> {
            if (faulty.machine.failure == null) {
              group.proposeExpected();
            }
            assertThat(faulty.machine.failure).hasMessage("a wrong position");
          });
      assertThatThrownBy(() -> faulty.engine().handOver(null).get())
          .hasMessageContaining("has stopped");
      faulty.stop();
      group.commit(1);
    }
  }

  @Test
  void longEntriesTravelOverTlsAndClosingLeavesNoThread() throws Exception {
    try (TestGroup group = new TestGroup(root, 3)) {
      group.get(0).alwaysTls = true;
      group.entryBytes = 1 << 20;
      group.start().commit(3);
    }
    eventually(
        () ->
            assertThat(Thread.getAllStackTraces().keySet())
                .extracting(Thread::getName)
                .noneMatch(
                    name ->
                        name.matches("(?i).*(jraft|postern-raft|postern-peer|ReadOnlyService).*")));
  }
}
