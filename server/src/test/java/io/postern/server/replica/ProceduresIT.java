package io.postern.server.replica;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatNoException;

import io.postern.jms.PosternConnectionFactory;
import io.postern.manager.DataFolder;
import io.postern.server.replica.Replicas.Node;
import io.postern.store.FileTree;
import jakarta.jms.JMSContext;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The procedures of docs/replication.md, on real processes. */
@Tag("long")
class ProceduresIT {
  @TempDir private Path folder;
  private Replicas group;

  @BeforeEach
  void prepare() throws IOException {
    group = new Replicas(folder, 3);
  }

  @AfterEach
  void stop() {
    group.close();
  }

  @Test
  void aFolderBecomesAGroupAndThenAFolderAgain() throws Exception {
    Node first = group.nodes().get(0);
    first.startAlone();
    first.run("put", "PAYMENTS", "alone");
    first.process.stop();

    first.launch();
    first.awaitWaitingFor("A group forms once");
    assertThat(first.fail("status")).contains("JOINING", "leader none", "A group forms once");
    first.process.kill();
    assertThat(first.fail("status")).contains("No queue manager is running");
    first.run("replica", "detach");
    assertThat(first.run("check")).containsPattern("PAYMENTS +1");

    group.startAll();
    group.send("replicated");
    atLeader(
        node -> {
          assertThat(node.run("status"))
              .contains("Role LEADER", "leader " + node.address, "PAYMENTS");
          assertThat(group.followers().get(0).run("status"))
              .contains("Role FOLLOWER", "leader " + node.address);
        });
    Node leader = group.leader();

    assertThat(leader.fail("replica", "detach")).contains("in use");
    Node last = group.allBut(leader).get(0);
    assertThat(group.handOverTo(last)).contains(last.address + " leads");
    for (Node other : group.allBut(last)) {
      if (group.leader() != last) {
        group.handOverTo(last);
      }
      last.run("replica", "remove", other.address);
      other.process.awaitOutput("has been removed").awaitExit();
      group.dropNode(other);
    }
    assertThat(last.fail("replica", "remove", last.address)).contains("Hand over the lead first");
    assertThat(leader.fail("replica", "detach")).contains("may have confirmed more");
    group.send("last");
    last.process.kill();
    last.run("replica", "detach");
    last.startAlone();
    assertThat(group.drain()).containsExactly("alone", "replicated", "last");
  }

  @Test
  void theNextLeaderKnowsTheDuplicateIds() throws Exception {
    Node leader = group.startAll();
    sendKeyed("one", "two");
    assertThat(group.drain()).containsExactly("one", "two");
    leader.process.kill();
    group.leader();
    sendKeyed("one", "three", "two");
    assertThat(group.drain()).filteredOn(text -> !text.endsWith("*")).containsExactly("three");
  }

  private void sendKeyed(String... keys) {
    try (JMSContext jms = new PosternConnectionFactory(group.url()).createContext()) {
      for (String key : keys) {
        jms.createProducer()
            .setProperty("JMS_Postern_DuplicateId", key)
            .send(jms.createQueue("PAYMENTS"), key);
      }
    }
  }

  @Test
  void aLostReplicaIsReplacedAndAnotherIsAdded() throws Exception {
    group.startAll();
    group.send("one");
    Node lost = group.followers().get(0);
    lost.process.kill();
    FileTree.delete(lost.data);
    group.startAll();

    Node added = group.addNode();
    assertThat(group.leader().run("replica", "add", added.address))
        .contains("--replicas " + group.list);
    atLeader(
        leader -> assertThat(leader.fail("replica", "add", added.address)).contains("already"));
    atLeader(
        leader ->
            assertThat(leader.fail("replica", "hand-over", added.address))
                .contains("not a running replica"));
    atLeader(
        leader ->
            assertThat(
                    leader
                        .command("mqsc")
                        .input("DISPLAY QMSTATUS\nDISPLAY REPLICA(*)")
                        .awaitSuccess())
                .contains(
                    "LEADER(" + leader.address,
                    "QUORUM(3/3)",
                    "ROLE(LEARNER)",
                    "REACHABLE(NO)",
                    "LAG(0)"));
    group.startAll();
    for (Node next : List.of(lost, added)) {
      group.handOverTo(next);
      assertThat(next.run("browse", "PAYMENTS")).contains("one");
    }
  }

  @Test
  void aBackupOfAnyReplicaFoundsANewGroup() throws Exception {
    group.startAll();
    group.send("one", "two");
    atLeader(
        node -> {
          assertThat(backUp(group.allBut(node).get(0), "following")).contains("may lack");
          assertThat(backUp(node, "leading")).doesNotContain("lack");
        });
    Node leader = group.leader();
    Node follower = group.allBut(leader).get(0);
    group.nodes().forEach(node -> node.process.kill());

    // As a power cut may: the unsynced journal is gone.
    FileTree.delete(new DataFolder(leader.data).replicaJournal());
    assertThat(leader.run("check")).contains("is sound").containsPattern("PAYMENTS +2");
    assertThat(leader.run("backup", folder.resolve("stopped") + "")).contains("is stopped");
    leader.launch();
    leader.awaitWaitingFor("needs a majority");
    assertThat(leader.fail("backup", folder.resolve("behind") + "")).contains("far behind");
    leader.process.kill();

    for (Node node : group.nodes()) {
      FileTree.delete(node.data);
    }
    assertThat(group.postern("check", "--data", folder.resolve("stopped") + "").awaitSuccess())
        .containsPattern("PAYMENTS +2");
    follower.run("restore", folder.resolve("leading") + "");
    group.startAll();
    assertThat(group.drain()).containsExactly("one*", "two*");
  }

  @Test
  void aForcedReplicaFoundsAGroupThatTheOldOnesCannotDisturb() throws Exception {
    group.startAll();
    group.send("one");
    Node survivor = group.leader();
    List<Node> lost = group.allBut(survivor);
    lost.forEach(node -> node.process.kill());
    survivor.awaitWaitingFor("needs a majority");
    assertThat(survivor.fail("status")).contains("needs a majority", lost.get(0).address + ": ");
    survivor.process.stop();
    assertThat(survivor.fail("replica", "force")).contains("is lost", "nothing was changed");
    survivor.run("replica", "force", "--yes");

    // As if it had been interrupted after its rename.
    Files.createDirectories(new DataFolder(survivor.data).replica().resolve("raft"));
    survivor.launch("QM1").awaitOutput("postern replica detach").awaitExit();
    survivor.run("replica", "force");

    Node old = lost.get(0);
    FileTree.move(old.data, folder.resolve("old"));
    FileTree.delete(lost.get(1).data);
    group.startAll();
    old.process.kill();
    FileTree.delete(old.data);
    FileTree.move(folder.resolve("old"), old.data);
    old.launch();
    old.awaitWaitingFor("another group");
    group.leader();
    group.send("two");
    assertThat(group.drain()).containsExactly("one*", "two");
  }

  @Test
  void aRollingRestartUnderLoadLosesAndRepeatsNothing() throws Exception {
    group.startAll();
    List<String> sent = new CopyOnWriteArrayList<>();
    AtomicBoolean done = new AtomicBoolean();
    Runnable sender =
        () -> {
          try (JMSContext jms = new PosternConnectionFactory(group.url()).createContext()) {
            while (!done.get()) {
              String text = "payment " + sent.size();
              jms.createProducer().send(jms.createQueue("PAYMENTS"), text);
              sent.add(text);
              LockSupport.parkNanos(5_000_000);
            }
          }
        };
    CompletableFuture<Void> load =
        CompletableFuture.runAsync(sender, task -> new Thread(task).start());
    try {
      List<Node> order = new ArrayList<>(group.followers());
      order.add(group.leader());
      for (Node node : order) {
        node.process.stop();
        int before = sent.size();
        Replicas.patiently().until(() -> sent.size() > before + 10 || load.isDone());
        group.startAll();
      }
    } finally {
      done.set(true);
    }
    load.join();
    assertThat(group.drain()).isEqualTo(sent);
  }

  @Test
  void aWrongKeyNameOrListIsRefusedWithTheCause() throws IOException {
    group.nodes().get(0).launch().awaitOutput(" is ready");
    Node node = group.nodes().get(1);
    String key = group.key.toString();
    String otherKey = Files.writeString(folder.resolve("other.key"), UUID.randomUUID() + "") + "";
    String shortList = group.nodes().get(0).address + "," + node.address;
    record Mistake(String name, String list, String key, String cause) {}
    for (Mistake mistake :
        List.of(
            new Mistake("QM1", group.list, otherKey, "key"),
            new Mistake("QM2", group.list, key, "queue manager QM1, not of QM2"),
            new Mistake("QM1", shortList, key, "its replica list is"))) {
      node.launch(mistake.name(), "--replicas", mistake.list(), "--replica-key", mistake.key())
          .awaitOutput(" is ready");
      node.awaitWaitingFor(mistake.cause());
      assertThat(node.fail("status")).contains(mistake.cause());
      node.process.stop();
    }
  }

  @Test
  void hostedProgramsFollowTheLead() throws IOException {
    group.options.add("--program-bridge");
    Node first = group.startAll();
    Node next = group.followers().get(0);
    awaitMonitorOn(first);
    assertThat(next.process.output())
        .satisfiesAnyOf(
            log -> assertThat(log).doesNotContain("hosted programs"),
            log -> assertThat(log).contains("This replica leads"));
    group.handOverTo(next);
    awaitMonitorOn(next);
    group.handOverTo(first);
    awaitMonitorOn(first);
  }

  private void awaitMonitorOn(Node node) {
    atLeader(
        leader -> {
          if (leader != node) {
            group.handOverTo(node);
          }
          assertThat(node.run("status"))
              .containsPattern("INITIATION.QUEUE +0 +[1-9]")
              .contains("1 connection");
        });
  }

  /** Repeats a check until it passes, since on a busy machine the lead can move at any time. */
  /** Replaces any earlier backup of that name. */
  private String backUp(Node node, String name) {
    Path target = folder.resolve(name);
    assertThatNoException().isThrownBy(() -> FileTree.delete(Files.createDirectories(target)));
    return node.run("backup", target.toString());
  }

  private void atLeader(Consumer<Node> check) {
    Replicas.patiently().untilAsserted(() -> check.accept(group.leader()));
  }
}
