package io.postern.benchmarks;

import io.postern.server.Postern;
import java.io.IOException;
import java.net.HttpURLConnection;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.stream.Collectors;

/** Three replicas on loopback, each in a process of its own. */
final class ReplicaGroup implements AutoCloseable {
  private static final int SIZE = 3;

  private final Path folder;
  private final List<Integer> ports = new ArrayList<>();
  private final List<Integer> httpPorts = new ArrayList<>();
  private final List<Jvm> replicas = new ArrayList<>();

  ReplicaGroup(Path folder) throws IOException, InterruptedException {
    this.folder = folder;
    Files.writeString(folder.resolve("key"), UUID.randomUUID().toString());
    for (int i = 0; i < SIZE; i++) {
      ports.add(Jvm.freePort());
      httpPorts.add(Jvm.freePort());
    }
    for (int i = 0; i < SIZE; i++) {
      replicas.add(start(i));
    }
  }

  private Jvm start(int replica) throws IOException, InterruptedException {
    List<String> command =
        List.of(
            Postern.class.getName(),
            "start",
            "--name=QM1",
            "--data=" + folder.resolve("replica" + replica),
            "--port=" + ports.get(replica),
            "--http-port=" + httpPorts.get(replica),
            "--replicas=" + addresses(),
            "--replica-key=" + folder.resolve("key"));
    Jvm jvm =
        new Jvm(Jvm.command(Product.POSTERN, "replica" + replica, List.of("-Xmx1g"), command));
    jvm.awaitPort(httpPorts.get(replica));
    return jvm;
  }

  private String addresses() {
    return ports.stream().map(port -> "127.0.0.1:" + port).collect(Collectors.joining(","));
  }

  String url() {
    return "tcp://" + addresses();
  }

  /** The number of the replica that says it leads. */
  int leader() throws IOException {
    for (int i = 0; i < SIZE; i++) {
      URI health = URI.create("http://127.0.0.1:" + httpPorts.get(i) + "/health/leader");
      if (((HttpURLConnection) health.toURL().openConnection()).getResponseCode()
          == HttpURLConnection.HTTP_OK) {
        return i;
      }
    }
    throw new IOException("No replica leads. See " + Jvm.LOGS);
  }

  void signal(int replica, String signal) throws IOException, InterruptedException {
    new ProcessBuilder("sh", "-c", "kill -" + signal + " " + replicas.get(replica).process().pid())
        .start()
        .waitFor();
  }

  boolean isAlive(int replica) {
    return replicas.get(replica).process().isAlive();
  }

  void restart(int replica) throws IOException, InterruptedException {
    replicas.get(replica).kill();
    replicas.set(replica, start(replica));
  }

  @Override
  public void close() {
    replicas.forEach(Jvm::kill);
  }
}
