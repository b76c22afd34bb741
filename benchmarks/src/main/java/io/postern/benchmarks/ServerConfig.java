package io.postern.benchmarks;

import io.postern.benchmarks.load.Setup;
import java.nio.file.Path;
import java.util.List;

/**
 * Where one server keeps its files and takes its clients, and how it is started.
 *
 * @param ports those of all the servers that replicate one another, or else this one's alone
 * @param index this server's place among them
 */
record ServerConfig(Setup setup, Path folder, List<Integer> ports, int index) {
  /** It guards a key that is made for one run on loopback. */
  static final String KEY_PASSWORD = "benchmark";

  ServerConfig(Setup setup, Path folder, int port) {
    this(setup, folder, List.of(port), 0);
  }

  static String tcp(int port) {
    return "tcp://127.0.0.1:" + port;
  }

  int port() {
    return ports.get(index);
  }

  ServerConfig replica(int other) {
    return new ServerConfig(setup, folder, ports, other);
  }

  Path data() {
    return folder.resolve("data" + index);
  }

  Path keyStore() {
    return folder.resolve("keys.p12");
  }

  /** The same server, as reached through a proxy. */
  ServerConfig at(int otherPort) {
    return new ServerConfig(setup, folder, otherPort);
  }
}
