package io.postern.tck;

import io.postern.manager.QueueManager;
import io.postern.store.FileTree;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** A queue manager on a loopback port, with its journal in a folder that goes when it closes. */
record ScratchManager(QueueManager manager, Path folder) implements AutoCloseable {
  static ScratchManager start(String mqsc) throws IOException {
    Path folder = Files.createTempDirectory("postern-conformance");
    return new ScratchManager(
        QueueManager.builder("QM1").data(folder).listen(0).mqsc(mqsc).start(), folder);
  }

  /**
   * Its URL, with reconnection off. That would hide a connection closed in error, and one that a
   * test left open would dial whatever took the port next.
   */
  String url() {
    return manager.url() + "?reconnectMs=0";
  }

  /**
   * Stops it.
   *
   * @throws IllegalStateException if a fault had stopped it, which a test may not have noticed
   */
  @Override
  public void close() throws IOException {
    manager.close();
    Throwable fault = manager.awaitStop().orElse(null);
    if (fault != null) {
      throw new IllegalStateException("A fault stopped the queue manager in " + folder, fault);
    }
    FileTree.delete(folder);
  }
}
