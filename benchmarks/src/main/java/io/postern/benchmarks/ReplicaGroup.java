package io.postern.benchmarks;

import io.postern.benchmarks.load.Setup;
import java.io.IOException;
import java.net.HttpURLConnection;
import java.net.URI;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Three replicas on loopback, each in a process of its own. */
final class ReplicaGroup implements AutoCloseable {
  private static final Broker POSTERN = Product.POSTERN.broker;

  private final ServerConfig config;
  private final List<Integer> httpPorts;
  private final List<Jvm> replicas = new ArrayList<>();

  ReplicaGroup(Path folder) throws IOException, InterruptedException {
    config = new ServerConfig(Setup.REPLICATED, folder, Jvm.freePorts(POSTERN.replicas()), 0);
    httpPorts = Jvm.freePorts(POSTERN.replicas());
    for (int i = 0; i < POSTERN.replicas(); i++) {
      replicas.add(start(i));
    }
  }

  private Jvm start(int replica) throws IOException, InterruptedException {
    List<String> command = new ArrayList<>(POSTERN.server(config.replica(replica)));
    command.add("--http-port=" + httpPorts.get(replica));
    Jvm jvm =
        new Jvm(Jvm.command(Product.POSTERN, "replica" + replica, List.of("-Xmx1g"), command));
    jvm.awaitPort(httpPorts.get(replica));
    return jvm;
  }

  String url() {
    return POSTERN.url(config, false);
  }

  /** The number of the replica that says it leads. */
  int leader() throws IOException {
    for (int i = 0; i < replicas.size(); i++) {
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
