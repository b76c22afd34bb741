package io.postern.server.replica;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.postern.jms.PosternConnectionFactory;
import io.postern.manager.DataFolder;
import io.postern.manager.QueueManager;
import io.postern.manager.core.Replica;
import io.postern.manager.repair.Inspection;
import io.postern.replication.OfflineReplica;
import io.postern.server.testing.Ports;
import io.postern.store.FileTree;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import java.io.IOException;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Pins format 1 of a replica's folder: if the golden one no longer opens, nor do those in the
 * field. It was a lone queue manager's, founded a group of two, removed the other replica and was
 * killed. Mistakes with such a folder must delete nothing.
 */
class ReplicaFolderTest {
  /** The golden replica's address. Nothing listens there, or dials it. */
  private static final String ADDRESS = "127.0.0.1:27716";

  private static final List<String> MESSAGES =
      List.of("before the group", "in a group of two", "in a group of one");

  @TempDir private Path temp;
  private DataFolder folder;
  private Path raft;

  @BeforeEach
  void copyGoldenFolder() throws IOException, URISyntaxException {
    folder = new DataFolder(temp.resolve("data"));
    raft = Files.createDirectories(folder.replica()).resolve("raft");
    Path golden = Path.of(getClass().getResource("/replica-format-1").toURI());
    try (Stream<Path> files = Files.walk(golden)) {
      for (Path file : files.toList()) {
        Files.copy(file, raft.resolve(golden.relativize(file)));
      }
    }
  }

  @Test
  void theGoldenFolderStartsAsAReplica() throws IOException {
    try (QueueManager replica = startReplica()) {
      Replicas.patiently().until(() -> replica.unwrap(Replica.class).status().leads());
      assertThat(drain()).isEqualTo(MESSAGES);
    }
  }

  @Test
  void theGoldenFolderDetaches() throws IOException {
    detach(folder);
    assertLoneWithAllMessages(folder);
  }

  @Test
  void aJournalThatHasLostItsRaftFilesIsKeptForSalvage() throws IOException {
    try (OfflineReplica replica = OfflineReplica.lock(folder)) {
      replica.rebuild();
    }
    FileTree.delete(raft);
    assertThatThrownBy(() -> detach(folder)).hasMessageContaining("--salvage");
    assertThatThrownBy(() -> startReplica().close()).hasMessageContaining("--salvage");
    DataFolder salvaged = new DataFolder(temp.resolve("salvaged"));
    try (Inspection inspection = Inspection.of(new DataFolder(folder.replica()), (a, b) -> {})) {
      inspection.salvage(salvaged, (a, b) -> {});
    }
    assertLoneWithAllMessages(salvaged);
  }

  @Test
  void aFolderThatIsOnlyNamedReplicaIsNotDeleted() throws IOException {
    DataFolder named = new DataFolder(temp.resolve("replica"));
    FileTree.move(folder.path(), named.path());
    assertThatThrownBy(() -> detach(new DataFolder(temp))).hasMessageContaining("Check --data");
    detach(named);
    assertThatThrownBy(() -> detach(new DataFolder(temp))).hasMessageContaining("has a journal");
    assertLoneWithAllMessages(named);
  }

  @Test
  void aReplicaWhoseLogWasEmptiedDoesNotStart() throws IOException {
    Files.delete(raft.resolve("log/0000000000000000002.log"));
    assertThatThrownBy(() -> startReplica().close()).hasMessageContaining("log is empty");
  }

  @Test
  void aReplicaWithNoDataDoesNotBecomeAnEmptyQueueManager() throws IOException {
    FileTree.delete(raft);
    assertThatThrownBy(() -> detach(folder)).hasMessageContaining("has no data");
  }

  @Test
  void aDetachThatStoppedWhileDeletingIsNotTakenForDamage() throws IOException {
    byte[] identity = Files.readAllBytes(raft.resolve("replica.properties"));
    detach(folder);
    Files.write(Files.createDirectories(raft).resolve("replica.properties"), identity);
    assertThatThrownBy(() -> startReplica().close()).hasMessageContaining("run it again");
    detach(folder);
    assertLoneWithAllMessages(folder);
  }

  @Test
  void dataThatWaitsForItsGroupIsRefusedUnderAnotherName() throws IOException {
    detach(folder);
    String two = ADDRESS + ",localhost:" + Ports.reserve();
    startReplica("GOLDEN", two).close();
    assertThatThrownBy(() -> startReplica("OTHER", two).close())
        .hasMessageContaining("belongs to queue manager GOLDEN");
    startReplica("GOLDEN", two).close();
    detach(folder);
    assertLoneWithAllMessages(folder);
  }

  private QueueManager startReplica() throws IOException {
    return startReplica("GOLDEN", ADDRESS);
  }

  private QueueManager startReplica(String name, String replicas) throws IOException {
    return QueueManager.builder(name)
        .data(folder.path())
        .listen(Ports.reserve())
        .replicas(replicas, Files.writeString(temp.resolve("key"), "k".repeat(32)))
        .advertise(ADDRESS)
        .start();
  }

  private static void detach(DataFolder folder) throws IOException {
    try (OfflineReplica replica = OfflineReplica.lock(folder)) {
      replica.detach();
    }
  }

  private static void assertLoneWithAllMessages(DataFolder folder) throws IOException {
    try (QueueManager lone = QueueManager.builder().data(folder.path()).start()) {
      assertThat(lone.name()).isEqualTo("GOLDEN");
      assertThat(drain()).isEqualTo(MESSAGES);
    }
  }

  private static List<String> drain() {
    List<String> texts = new ArrayList<>();
    try (JMSContext jms = new PosternConnectionFactory("vm://GOLDEN").createContext()) {
      JMSConsumer consumer = jms.createConsumer(jms.createQueue("PAYMENTS"));
      for (String text; (text = consumer.receiveBodyNoWait(String.class)) != null; ) {
        texts.add(text);
      }
    }
    return texts;
  }
}
