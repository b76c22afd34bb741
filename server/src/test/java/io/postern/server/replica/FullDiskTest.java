package io.postern.server.replica;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.postern.manager.QueueManager;
import io.postern.manager.core.Replica;
import io.postern.server.testing.Ports;
import io.postern.server.testing.SmallDisk;
import io.postern.store.SpaceWait;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A group of one, on a small disk of its own. */
@Tag("long")
class FullDiskTest {
  private static final int PAGE_BYTES = 4096;

  private final int port = Ports.reserve();
  @TempDir private Path folder;
  private SmallDisk disk;

  @BeforeEach
  void mount() throws IOException {
    disk = new SmallDisk(folder);
    assumeTrue(disk.mount(32), "needs root");
    Files.writeString(folder.resolve("key"), "k".repeat(32));
  }

  @AfterEach
  void unmount() {
    disk.close();
  }

  @Test
  void theRoomThatAReplicaReportsIncludesItsReserve() throws IOException {
    try (QueueManager manager = startAndLead()) {
      Path reserve = manager.dataFolder().replicaJournal().resolve("reserve");
      Replica replica = manager.unwrap(Replica.class);
      assertThat(reserve).isNotEmptyFile();
      Replicas.patiently()
          .untilAsserted(
              () ->
                  assertThat(replica.status().replicas().get(0).freeBytes())
                      .isEqualTo(usableBytes() + Files.size(reserve)));
    }
  }

  @Test
  void aReplicaThatWaitsForRoomToStartCanBeClosed() throws IOException {
    startAndLead().close();
    try (Stream<Path> files = Files.walk(folder)) {
      for (Path reserve : files.filter(file -> file.endsWith("reserve")).toList()) {
        Files.delete(reserve);
      }
    }
    // That leaves room for the lock and the token, but not for the journal.
    Files.write(folder.resolve("filler"), new byte[(int) usableBytes() - 5 * PAGE_BYTES]);
    QueueManager manager = start();
    Replicas.patiently().until(FullDiskTest::isAnyWaitingForSpace);
    assertThat(CompletableFuture.runAsync(manager::close, task -> new Thread(task).start()))
        .succeedsWithin(Duration.ofMinutes(1));
  }

  private static boolean isAnyWaitingForSpace() {
    return Thread.getAllStackTraces().values().stream()
        .flatMap(Arrays::stream)
        .anyMatch(frame -> frame.getClassName().equals(SpaceWait.class.getName()));
  }

  private long usableBytes() {
    return folder.toFile().getUsableSpace();
  }

  private QueueManager startAndLead() throws IOException {
    QueueManager manager = start();
    Replicas.patiently().until(() -> manager.unwrap(Replica.class).status().leads());
    return manager;
  }

  private QueueManager start() throws IOException {
    return QueueManager.builder("FULL")
        .data(folder.resolve("data"))
        .listen(port)
        .replicas("127.0.0.1:" + port, folder.resolve("key"))
        .start();
  }
}
