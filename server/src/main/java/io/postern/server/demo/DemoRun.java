package io.postern.server.demo;

import io.postern.manager.internal.LocalGroup;
import io.postern.store.FileTree;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import org.jspecify.annotations.Nullable;

/**
 * The temporary folder, all that runs in it, and the narration. The demo's thread owns it, but the
 * shutdown hook may close it.
 */
final class DemoRun implements AutoCloseable {
  /** How long a step may take before the demo fails. */
  static final long TIMEOUT_MS = 60_000;

  private final Path folder;
  private final Deque<Runnable> closers = new ArrayDeque<>();
  private int headings;
  private boolean closed;

  DemoRun() throws IOException {
    folder = Files.createTempDirectory("postern-demo");
    System.out.println("Queue managers run in " + folder + ", and talk over loopback TCP.");
  }

  /** Starts a queue manager that has these definitions. */
  DemoNode open(String name, String mqsc) throws IOException {
    DemoNode node = new DemoNode(this, name, folder.resolve(name), mqsc);
    atEnd(node::stop);
    node.start();
    return node;
  }

  /** Starts a queue manager as a group of three replicas. */
  LocalGroup openGroup(String name, String mqsc) throws IOException {
    LocalGroup group = LocalGroup.start(name, 3, folder.resolve(name), mqsc);
    atEnd(group::close);
    return group;
  }

  /** Registers a clean-up action. Actions run in reverse order at close. */
  synchronized void atEnd(Runnable closer) {
    closers.push(closer);
  }

  void heading(String title) {
    System.out.printf("%n%s. %s%n", ++headings, title);
  }

  void say(String where, String what) {
    System.out.printf("   %-16s %s%n", where, what);
  }

  static void check(@Nullable Object found, Object wanted) {
    if (!wanted.equals(found)) {
      throw new IllegalStateException("The demo expected " + wanted + ", but found " + found);
    }
  }

  @Override
  public synchronized void close() {
    if (closed) {
      return;
    }
    closed = true;
    closers.forEach(Runnable::run);
    try {
      FileTree.delete(folder);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
