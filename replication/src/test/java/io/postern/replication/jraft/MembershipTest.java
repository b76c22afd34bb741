package io.postern.replication.jraft;

import static io.postern.replication.jraft.TestGroup.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.alipay.sofa.jraft.entity.EnumOutter.EntryType;
import com.alipay.sofa.jraft.entity.LogEntry;
import com.alipay.sofa.jraft.entity.LogId;
import com.alipay.sofa.jraft.entity.PeerId;
import io.postern.manager.replica.GroupStatus.Role;
import io.postern.store.EntryLog;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.function.Consumer;
import org.apache.commons.io.FileUtils;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class MembershipTest {
  @TempDir Path root;

  @Test
  void aGroupFormsOnTheDataOfItsFounderOnceAllHaveMet() throws Exception {
    try (TestGroup group = new TestGroup(root, 3)) {
      group.get(2).seed = List.of(0L, 1L);
      group.expected.addAll(group.get(2).seed);
      group.get(2).start();
      group.get(0).start();
      eventually(
          () ->
              assertThat(group.get(2).waitingFor())
                  .contains("all its replicas", group.get(1).address + ":")
                  .doesNotContain(group.get(0).address + ":"));
      assertThat(group.get(2).status().role()).isEqualTo(Role.JOINING);

      group.get(1).start();

      group.commit(1);
    }
  }

  @Test
  void aFounderThatStopsHalfWayFoundsTheGroupWhenItIsBack() throws Exception {
    try (TestGroup group = new TestGroup(root, 3)) {
      TestReplica founder = group.get(1);
      founder.seed = List.of(0L);
      group.expected.add(0L);
      // The last step, writing the identity, cannot succeed.
      Path obstacle = Files.createDirectories(founder.folder.resolve("replica.properties.new"));
      group.start();
      eventually(() -> assertThat(founder.machine.failure).isInstanceOf(IOException.class));
      assertThat(founder.folder.resolve("snapshots")).isNotEmptyDirectory();
      founder.stop();

      Files.delete(obstacle);
      founder.start();
      group.commit(1);

      TestReplica emptied = group.followers().get(0);
      emptied.loseDisk();
      emptied.seed = List.of(7L);
      emptied.start();
      eventually(() -> assertThat(emptied.waitingFor()).contains("both replicas have data"));
    }
  }

  @Test
  void aWrongKeyNameOrListOrASecondSetOfDataIsRefusedOnBothSides() throws Exception {
    assertRefused(replica -> replica.key = TestReplica.KEY + "!", "replica key is not the same");
    assertRefused(replica -> replica.name = "QM2", "replica of the queue manager QM");
    assertRefused(
        replica -> replica.replicas = replica.replicas.subList(0, 2), "its replica list is");
    assertRefused(replica -> replica.seed = List.of(5L), "both replicas have data");
  }

  private void assertRefused(Consumer<TestReplica> mistake, String cause) throws IOException {
    try (TestGroup group = new TestGroup(root, 3)) {
      group.get(0).seed = List.of(0L);
      mistake.accept(group.get(1));
      for (TestReplica replica : List.of(group.get(0).start(), group.get(1).start())) {
        eventually(() -> assertThat(replica.waitingFor()).contains(cause));
        assertThat(replica.folder).doesNotExist();
      }
    }
  }

  @Test
  void anEmptiedReplicaGetsItsVoteBackAndThenCounts() throws Exception {
    try (TestGroup group = new TestGroup(root, 3).start()) {
      group.commit(5);
      TestReplica emptied = group.leader();
      emptied.loseDisk();
      group.commit(5);
      emptied.start();
      eventually(() -> assertThat(emptied.status().role()).isEqualTo(Role.FOLLOWER));
      group.awaitVotes(3);

      group.leader().stop();
      group.commit(5);
    }
  }

  @Test
  @Tag("long")
  void twoEmptiedReplicasElectNobodyWithOrWithoutTheThird() throws Exception {
    try (TestGroup group = new TestGroup(root, 3).start()) {
      group.commit(5);
      group.get(2).stop();
      group.get(0).loseDisk();
      group.get(1).loseDisk();
      group.get(0).start();
      group.get(1).start();
      assertNobodyIsElected(group);
      assertThat(group.get(0).status().role()).isEqualTo(Role.JOINING);

      group.get(2).start();
      assertNobodyIsElected(group);
      eventually(() -> assertThat(group.get(2).waitingFor()).contains("has no vote"));
      eventually(() -> assertThat(group.get(0).status().role()).isEqualTo(Role.LEARNER));
    }
  }

  @Test
  @Tag("long")
  void anEmptiedReplicaDoesNotHelpAStaleOneToLead() throws Exception {
    try (TestGroup group = new TestGroup(root, 3).start()) {
      group.commit(5);
      TestReplica leader = group.leader();
      TestReplica stale = group.followers().get(0);
      TestReplica emptied = group.followers().get(1);
      stale.stop();
      group.commit(5);
      emptied.loseDisk();
      leader.stop();
      stale.start();
      emptied.start();
      assertNobodyIsElected(group);

      leader.start();
      group.awaitVotes(3);
    }
  }

  private static void assertNobodyIsElected(TestGroup group) {
    Awaitility.await()
        .during(Duration.ofSeconds(4))
        .atMost(Duration.ofSeconds(30))
        .until(() -> group.running().stream().allMatch(replica -> replica.machine.calls.isEmpty()));
  }

  @Test
  void aReplicaIsAddedAndAnotherRemoved() throws Exception {
    try (TestGroup group = new TestGroup(root, 3).start()) {
      group.commit(5);
      TestReplica removed = group.followers().get(0);
      TestReplica away = group.followers().get(1);
      away.stop();
      eventually(
          () ->
              assertThatThrownBy(() -> group.leader().engine().add(away.address).get())
                  .hasMessageContaining("already"));
      eventually(
          () ->
              assertThat(group.leader().status().replicas())
                  .anyMatch(member -> !member.reachable()));
      eventually(
          () ->
              assertThatThrownBy(() -> group.leader().engine().remove(removed.address).get())
                  .hasMessageContaining("too few replicas"));

      TestReplica added = group.newReplica();
      group.add(added);
      eventually(
          () ->
              assertThat(group.leader().status().replicas())
                  .filteredOn(member -> !member.votes())
                  .hasSize(1));
      added.replicas = group.addresses();
      added.start();
      away.replicas = group.addresses();
      away.start();
      group.awaitVotes(4);

      group.remove(removed);
      eventually(
          () -> assertThat(removed.machine.failure).hasMessageContaining("has been removed"));
      removed.stop();
      assertThatThrownBy(removed::start).hasMessageContaining("has been removed");

      TestReplica leader = group.leader();
      group.remove(leader);
      eventually(() -> assertThat(leader.machine.failure).hasMessageContaining("has been removed"));
      leader.stop();
      group.commit(5);
      eventually(
          () -> assertThat(group.running()).allMatch(left -> left.status().replicas().size() == 2));
    }
  }

  @Test
  void aReplicaThatWasAwayVotesForOneThatWasAddedMeanwhile() throws Exception {
    try (TestGroup group = new TestGroup(root, 3).start()) {
      TestReplica leader = group.leader();
      TestReplica removed = group.followers().get(0);
      TestReplica away = group.followers().get(1);
      away.stop();
      TestReplica added = group.newReplica();
      group.add(added);
      added.replicas = group.addresses();
      added.start();
      group.awaitVotes(4);
      group.remove(removed);
      removed.stop();
      // A change needs only a majority, which need not include the new replica.
      group.commit(1);
      leader.engine().cutOff();
      leader.stop();
      away.start();
      assertThat(group.leader()).isSameAs(added);
      group.commit(1);
    }
  }

  /** As if the replica that was being removed had been elected, and had died before it was done. */
  @Test
  @Tag("long")
  void aRemovalThatOnlyTheRemovedReplicaLoggedInFullIsFinished() throws Exception {
    try (TestGroup group = new TestGroup(root, 2).start()) {
      group.commit(1);
      group.replicas.forEach(TestReplica::stop);
      TestReplica kept = group.get(0);
      TestReplica leaving = group.get(1);
      // Both logs end alike, but for the last step.
      FileUtils.deleteDirectory(kept.folder.resolve("log").toFile());
      FileUtils.copyDirectory(
          leaving.folder.resolve("log").toFile(), kept.folder.resolve("log").toFile());
      logConfiguration(kept, List.of(kept), group.replicas);
      logConfiguration(leaving, List.of(kept), group.replicas);
      logConfiguration(leaving, List.of(kept), List.of());

      group.start();
      eventually(
          () -> assertThat(leaving.machine.failure).hasMessageContaining("has been removed"));
      leaving.stop();
      group.commit(1);
    }
  }

  private static void logConfiguration(
      TestReplica replica, List<TestReplica> voters, List<TestReplica> oldVoters)
      throws IOException {
    try (EntryLog log = EntryLog.open(replica.folder.resolve("log"))) {
      long last = log.lastIndex();
      LogEntry entry = new LogEntry(EntryType.ENTRY_TYPE_CONFIGURATION);
      entry.setId(new LogId(last + 1, StoredEntry.decode(last, log.read(last)).getId().getTerm()));
      entry.setPeers(idsOf(voters));
      entry.setOldPeers(idsOf(oldVoters));
      log.append(last + 1, List.of(StoredEntry.encode(entry)));
    }
  }

  private static List<PeerId> idsOf(List<TestReplica> replicas) throws IOException {
    List<PeerId> ids = new ArrayList<>();
    for (TestReplica replica : replicas) {
      ids.add(new ReplicaFolder(replica.folder).readIdentity().peerId());
    }
    return ids;
  }

  @Test
  void aFolderStartsOnlyAsTheReplicaThatItHolds() throws Exception {
    try (TestGroup group = new TestGroup(root, 3).start()) {
      TestReplica replica = group.followers().get(0);
      replica.stop();
      replica.name = "QM2";
      assertThatThrownBy(replica::start).hasMessageContaining("of the queue manager QM1");
      replica.name = "QM1";

      replica.replicas = List.of(replica.address, group.leader().address);
      replica.start();
      eventually(
          () -> assertThat(replica.machine.failure).hasMessageContaining("last started with"));
      replica.stop();
      replica.replicas = group.addresses();

      Path identity = replica.folder.resolve("replica.properties");
      String text = Files.readString(identity);
      Files.writeString(identity, text.replaceFirst("group=.*", "group=" + new UUID(1, 2)));
      replica.start();
      eventually(() -> assertThat(replica.waitingFor()).contains("another group"));
      replica.stop();

      Files.delete(replica.folder.resolve("vote"));
      assertThatThrownBy(replica::start).hasMessageContaining("vote is missing");
    }
  }

  @Test
  @Tag("long")
  void fiveReplicasSurviveTheLossOfTwoDisks() throws Exception {
    try (TestGroup group = new TestGroup(root, 5).start()) {
      group.commit(5);
      List<TestReplica> lost = List.of(group.followers().get(0), group.leader());
      for (TestReplica replica : lost) {
        replica.loseDisk();
      }
      group.commit(5);
      for (TestReplica replica : lost) {
        replica.start();
        eventually(() -> assertThat(replica.status().role()).isEqualTo(Role.FOLLOWER));
      }
      group.awaitVotes(5);
    }
  }
}
