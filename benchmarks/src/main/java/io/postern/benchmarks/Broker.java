package io.postern.benchmarks;

import io.postern.benchmarks.load.DriverCommand;
import java.io.IOException;
import java.util.List;

/** How one product's server is started and its clients reach it. */
interface Broker {
  /** By default the peers, with all that they and the driver need. */
  default String classPath() {
    return "benchmarks/target/peers/*";
  }

  /** The server's main class, and then its arguments. */
  List<String> server(ServerConfig config);

  /**
   * The command for a server at one end of a channel. It forwards to a port, or receives if zero.
   */
  List<String> channelEnd(ServerConfig config, int forwardTo) throws IOException;

  /** The driver's arguments that start the server in its JVM. */
  default List<String> embedded(ServerConfig config) {
    return server(config);
  }

  String factory(boolean xa);

  /** With {@code confirmed}, a consumer waits until each acknowledgement is on disk. */
  String url(ServerConfig config, boolean confirmed);

  /** The command for one of the driver's own steps, on a backlog of some depth. */
  default DriverCommand step(String task, ServerConfig config, int bytes, long depth) {
    return new DriverCommand(task, factory(false), url(config, false), 0, 0, 0, bytes, depth);
  }
}
