package io.postern.manager;

import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/** The queue managers that run in this JVM, for {@code vm://} URLs to find. Any thread may call. */
final class RunningManagers {
  private static final List<QueueManager> RUNNING = new CopyOnWriteArrayList<>();

  private RunningManagers() {}

  static void add(QueueManager manager) {
    RUNNING.add(manager);
    manager.loop().stopped().thenRun(() -> remove(manager));
  }

  static boolean remove(QueueManager manager) {
    return RUNNING.remove(manager);
  }

  static List<QueueManager> named(String name) {
    return RUNNING.stream().filter(manager -> manager.name().equals(name)).toList();
  }
}
