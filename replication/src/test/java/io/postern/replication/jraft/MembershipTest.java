package io.postern.replication.jraft;

import static io.postern.replication.jraft.TestGroup.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.postern.manager.replica.GroupStatus.Role;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import java.util.function.Consumer;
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
      TestReplica leader = group.leader();
      TestReplica removed = group.followers().get(0);
      TestReplica away = group.followers().get(1);
      away.stop();
      assertThatThrownBy(() -> leader.engine().add(away.address).get())
          .hasMessageContaining("already");
      eventually(
          () -> assertThat(leader.status().replicas()).anyMatch(member -> !member.reachable()));
      assertThatThrownBy(() -> leader.engine().remove(removed.address).get())
          .hasMessageContaining("majority");

      TestReplica added = group.newReplica();
      leader.engine().add(added.address).get();
      assertThat(leader.status().replicas()).filteredOn(member -> !member.votes()).hasSize(1);
      added.replicas = group.addresses();
      added.start();
      away.replicas = group.addresses();
      away.start();
      group.awaitVotes(4);

      leader.engine().remove(removed.address).get();
      eventually(
          () -> assertThat(removed.machine.failure).hasMessageContaining("has been removed"));
      removed.stop();
      assertThatThrownBy(removed::start).hasMessageContaining("has been removed");

      leader.engine().remove(leader.address).get();
      eventually(() -> assertThat(leader.machine.failure).hasMessageContaining("has been removed"));
      leader.stop();
      group.commit(5);
      eventually(() -> assertThat(away.status().replicas()).hasSize(2));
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
      leader.engine().add(added.address).get();
      added.replicas = group.addresses();
      added.start();
      group.awaitVotes(4);
      leader.engine().remove(removed.address).get();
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
