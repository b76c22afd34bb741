package io.postern.benchmarks;

import io.postern.store.FileTree;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** A folder for one measurement. It is under target, since a temporary folder may be in memory. */
public record ScratchFolder(Path path) implements AutoCloseable {
  public static ScratchFolder create() throws IOException {
    return new ScratchFolder(Files.createTempDirectory(Path.of("benchmarks", "target"), "data"));
  }

  @Override
  public void close() throws IOException {
    FileTree.delete(path);
  }
}
