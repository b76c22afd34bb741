package io.postern.benchmarks;

import java.io.IOException;
import java.util.List;

/** How one product's server is started and its clients reach it. */
interface Broker {
  /** By default the peers, with all that they and the driver need. */
  default String classPath() {
    return Jvm.PEERS;
  }

  /** The server's main class, and then its arguments. */
  List<String> server(ServerConfig config) throws IOException;

  /** How many servers it has when it is replicated. */
  int replicas();

  /** Whether a server that has been started is ready for load. */
  default boolean isUp(ServerConfig config) {
    return Jvm.isOpen(config.port());
  }

  /**
   * The command for a server at one end of a channel. It forwards to a port, or receives if zero.
   */
  List<String> channelEnd(ServerConfig config, int forwardTo) throws IOException;

  /** The driver's arguments that start the server in its JVM. */
  default List<String> embedded(ServerConfig config) throws IOException {
    return server(config);
  }

  String factory(boolean xa);

  /** With {@code confirmed}, a consumer waits until each acknowledgement is on disk. */
  String url(ServerConfig config, boolean confirmed);
}
