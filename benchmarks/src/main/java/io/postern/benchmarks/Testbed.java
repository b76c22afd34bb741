package io.postern.benchmarks;

import static java.util.Objects.requireNonNull;

import io.postern.benchmarks.load.DriverCommand;
import io.postern.benchmarks.load.LoadDriver;
import io.postern.benchmarks.load.Measurement;
import io.postern.benchmarks.load.Setup;
import io.postern.benchmarks.load.Workload;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One product's server and driver, on a new data folder. One thread owns it. */
final class Testbed implements AutoCloseable {
  /** What a workload may take to open, empty and close its destinations. */
  private static final Duration LIMIT = Duration.ofSeconds(30);

  private static final Duration BACKLOG_LIMIT = Duration.ofMinutes(4);
  private static final int SLOW_ROUND_TRIP_MS = 1;

  private final Product product;
  private final RunOptions conditions;
  private final ScratchFolder scratch;
  private final ServerConfig config;
  private ServerConfig dialled;
  private @Nullable Jvm server;
  private @Nullable LatencyProxy proxy;
  private @Nullable DriverJvm driver;

  Testbed(Product product, Setup setup, RunOptions conditions) throws IOException {
    this.product = product;
    this.conditions = conditions;
    scratch = ScratchFolder.create();
    config = new ServerConfig(setup, scratch.path(), Jvm.freePort());
    dialled = config;
  }

  void start() throws IOException, InterruptedException {
    boolean embedded = config.setup() == Setup.IN_VM;
    if (config.setup() == Setup.TLS) {
      makeKey();
    }
    List<String> options = new ArrayList<>(List.of(embedded ? "-Xmx3g" : "-Xmx1g"));
    options.addAll(storeOptions("trustStore"));
    options.addAll(conditions.driverOptions);
    driver =
        new DriverJvm(product, options, embedded ? product.broker.embedded(config) : List.of());
    if (!embedded) {
      startServer();
    }
    if (config.setup() == Setup.SLOW) {
      dialled = config.at(Jvm.freePort());
      proxy = new LatencyProxy(dialled.port(), config.port(), SLOW_ROUND_TRIP_MS);
    }
    step(LoadDriver.CONNECT, 0);
  }

  private void makeKey() throws IOException, InterruptedException {
    String key = "-genkeypair -keyalg EC -dname CN=localhost -ext san=ip:127.0.0.1,dns:localhost";
    List<String> arguments = new ArrayList<>(List.of(key.split(" ", -1)));
    arguments.addAll(List.of("-keystore", config.keyStore().toString()));
    arguments.addAll(List.of("-storepass", ServerConfig.KEY_PASSWORD));
    Jvm.runTool("keytool", arguments);
  }

  private List<String> storeOptions(String store) {
    String property = "-Djavax.net.ssl." + store;
    return config.setup() == Setup.TLS
        ? List.of(
            property + "=" + config.keyStore(), property + "Password=" + ServerConfig.KEY_PASSWORD)
        : List.of();
  }

  /** Returns when its port is open. */
  void startServer() throws IOException, InterruptedException {
    List<String> options = new ArrayList<>(storeOptions("keyStore"));
    options.add(config.setup() == Setup.SMALL_HEAP ? "-Xmx128m" : "-Xmx2g");
    if (config.setup() == Setup.SLOW) {
      options.add("-javaagent:" + Jvm.JAR);
    }
    options.addAll(conditions.serverOptions);
    ProcessBuilder command = Jvm.command(product, "server", options, product.broker.server(config));
    command.environment().put("POSTERN_KEY_STORE_PASSWORD", ServerConfig.KEY_PASSWORD);
    server = new Jvm(command);
    server.awaitPort(config.port());
  }

  Jvm server() {
    return requireNonNull(server);
  }

  Measurement run(Workload workload, double warmUpS, double measuredS, long amount)
      throws IOException, InterruptedException {
    DriverCommand command =
        new DriverCommand(
            workload.toString(),
            product.broker.factory(workload == Workload.XA),
            product.broker.url(dialled, workload.confirmsAcknowledgements()),
            server == null ? 0 : server.process().pid(),
            Math.round(warmUpS * 1000),
            Math.round(measuredS * 1000),
            conditions.bytes,
            amount);
    boolean deep = workload == Workload.BACKLOG || workload == Workload.RESTART;
    return requireNonNull(driver).execute(command, deep ? BACKLOG_LIMIT : LIMIT);
  }

  /** Has the driver take one of its own steps, on a backlog of some depth. */
  void step(String task, long depth) throws IOException, InterruptedException {
    DriverCommand command = product.broker.step(task, dialled, conditions.bytes, depth);
    requireNonNull(driver).execute(command, depth == 0 ? LIMIT : BACKLOG_LIMIT);
  }

  @Override
  public void close() throws IOException {
    if (driver != null) {
      driver.close();
    }
    if (proxy != null) {
      proxy.close();
    }
    if (server != null) {
      server.close();
    }
    scratch.close();
  }
}
