package io.postern.manager.internal;

import io.postern.manager.QueueManager;
import io.postern.manager.core.Replica;
import io.postern.manager.replica.GroupStatus;
import io.postern.manager.replica.ReplicaAddress;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * A group whose replicas all run in this JVM, on loopback ports, for tests and the demo. It needs
 * postern-replication on the class path. One thread at a time may call it.
 */
public final class LocalGroup implements AutoCloseable {
  private static final Duration PATIENCE = Duration.ofMinutes(1);
  private static final int KEY_BYTES = 32;

  private final String name;
  private final Path folder;
  private final @Nullable String script;
  private final ReservedPorts reserved = new ReservedPorts();
  private final List<Integer> ports = new ArrayList<>();
  private final Map<Integer, QueueManager> running = new ConcurrentHashMap<>();

  private LocalGroup(String name, Path folder, @Nullable String script) {
    this.name = name;
    this.folder = folder;
    this.script = script;
  }

  /**
   * Starts a new group, and waits until it has a leader.
   *
   * @param folder takes the key, and a data folder for each replica
   * @param script each replica's start-up script
   */
  public static LocalGroup start(String name, int size, Path folder, @Nullable String script)
      throws IOException {
    byte[] key = new byte[KEY_BYTES];
    new SecureRandom().nextBytes(key);
    LocalGroup group = new LocalGroup(name, Files.createDirectories(folder), script);
    Files.writeString(group.keyFile(), Base64.getEncoder().encodeToString(key));
    try {
      while (group.ports.size() < size) {
        group.ports.add(group.reserved.next());
      }
      group.startMissing();
      return group;
    } catch (IOException | RuntimeException e) {
      group.close();
      throw e;
    }
  }

  private Path keyFile() {
    return folder.resolve("replica.key");
  }

  private String addresses() {
    String host = InetAddress.getLoopbackAddress().getHostAddress();
    return ReplicaAddress.join(ports.stream().map(port -> new ReplicaAddress(host, port)).toList());
  }

  /** A URL that lists every replica. */
  public String url() {
    return "tcp://" + addresses();
  }

  /** The replicas that run. */
  public List<QueueManager> replicas() {
    return List.copyOf(running.values());
  }

  /** Starts each replica that does not run, and waits until a leader counts on them all. */
  public void startMissing() throws IOException {
    for (int port : ports) {
      if (!running.containsKey(port)) {
        QueueManager.Builder builder =
            QueueManager.builder(name)
                .data(folder.resolve("replica-" + port))
                .listen(port)
                .replicas(addresses(), keyFile());
        running.put(port, (script == null ? builder : builder.mqsc(script)).start());
      }
    }
    awaitLeader(
        status -> status.replicas().stream().allMatch(one -> one.votes() && one.reachable()));
  }

  /** Waits until a replica leads. */
  public QueueManager leader() {
    return awaitLeader(status -> true);
  }

  private QueueManager awaitLeader(Predicate<GroupStatus> ready) {
    long deadlineNs = System.nanoTime() + PATIENCE.toNanos();
    List<GroupStatus> seen = new ArrayList<>();
    do {
      seen.clear();
      for (QueueManager replica : running.values()) {
        GroupStatus status = replica.unwrap(Replica.class).status();
        if (status.leads() && ready.test(status)) {
          return replica;
        }
        seen.add(status);
      }
      LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(5));
    } while (System.nanoTime() - deadlineNs < 0 && !Thread.currentThread().isInterrupted());
    throw new IllegalStateException("The group has no leader that is ready: " + seen);
  }

  /** Stops a replica abruptly: it hands nothing over, and answers no request in progress. */
  public void kill(QueueManager replica) throws IOException {
    running.remove(replica.port());
    try (replica) {
      replica.unwrap(Replica.class).kill();
    }
  }

  /** Kills every replica, since there is nobody left to hand over to. */
  @Override
  public void close() {
    try (reserved) {
      for (QueueManager replica : replicas()) {
        kill(replica);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
