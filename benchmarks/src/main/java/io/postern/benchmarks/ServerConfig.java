package io.postern.benchmarks;

import io.postern.benchmarks.load.Setup;
import java.nio.file.Path;

/** Where one server keeps its files and takes its clients, and how it is started. */
record ServerConfig(Setup setup, Path folder, int port) {
  /** It guards a key that is made for one run on loopback. */
  static final String KEY_PASSWORD = "benchmark";

  static String tcp(int port) {
    return "tcp://127.0.0.1:" + port;
  }

  Path data() {
    return folder.resolve("data");
  }

  Path keyStore() {
    return folder.resolve("keys.p12");
  }

  /** The same server, as reached through a proxy. */
  ServerConfig at(int otherPort) {
    return new ServerConfig(setup, folder, otherPort);
  }
}
