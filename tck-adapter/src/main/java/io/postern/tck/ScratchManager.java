package io.postern.tck;

import io.postern.manager.QueueManager;
import io.postern.manager.internal.LocalGroup;
import io.postern.store.FileTree;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A queue manager on a loopback port, with its journal in a folder that goes when it closes. The
 * system property {@code tck.replicas} makes it a group.
 *
 * @param manager in a group, the leader
 */
record ScratchManager(QueueManager manager, @Nullable LocalGroup group, Path folder)
    implements AutoCloseable {
  static ScratchManager start(String mqsc) throws IOException {
    Path folder = Files.createTempDirectory("postern-conformance");
    int replicas = Integer.parseInt(System.getProperty("tck.replicas", "1"));
    if (replicas > 1) {
      LocalGroup group = LocalGroup.start("QM1", replicas, folder, mqsc);
      return new ScratchManager(group.leader(), group, folder);
    }
    return new ScratchManager(
        QueueManager.builder("QM1").data(folder).listen(0).mqsc(mqsc).start(), null, folder);
  }

  /** Its URL, for the client under test. */
  String url() {
    return Client.chosen().url(manager.port());
  }

  /**
   * Stops it.
   *
   * @throws IllegalStateException if a fault had stopped it, which a test may not have noticed
   */
  @Override
  public void close() throws IOException {
    List<QueueManager> all = group == null ? List.of(manager) : group.replicas();
    if (group != null) {
      group.close();
    }
    manager.close();
    Throwable fault =
        all.stream().flatMap(one -> one.awaitStop().stream()).findFirst().orElse(null);
    if (fault != null) {
      throw new IllegalStateException("A fault stopped the queue manager in " + folder, fault);
    }
    FileTree.delete(folder);
  }
}
