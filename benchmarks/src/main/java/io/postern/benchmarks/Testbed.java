package io.postern.benchmarks;

import static java.util.Objects.requireNonNull;

import io.postern.benchmarks.load.DriverCommand;
import io.postern.benchmarks.load.LoadDriver;
import io.postern.benchmarks.load.Measurement;
import io.postern.benchmarks.load.Setup;
import io.postern.benchmarks.load.Workload;
import io.postern.benchmarks.load.Workload.Trait;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One product's servers and driver, on a new data folder. One thread owns it. */
final class Testbed implements AutoCloseable {
  /** What a workload may take to open, empty and close its destinations. */
  private static final Duration LIMIT = Duration.ofSeconds(30);

  private static final Duration BACKLOG_LIMIT = Duration.ofMinutes(4);
  private static final int SLOW_ROUND_TRIP_MS = 1;
  private static final String QPID_FACTORY = "org.apache.qpid.jms.JmsConnectionFactory";

  private final Product product;
  private final RunOptions conditions;
  private final ScratchFolder scratch;
  private final ServerConfig config;
  private final List<Jvm> servers = new ArrayList<>();
  private ServerConfig dialled;
  private @Nullable LatencyProxy proxy;
  private @Nullable DriverJvm driver;

  Testbed(Product product, Setup setup, RunOptions conditions) throws IOException {
    this.product = product;
    this.conditions = conditions;
    scratch = ScratchFolder.create();
    List<Integer> ports = Jvm.freePorts(setup.isReplicated() ? product.broker.replicas() : 1);
    config = new ServerConfig(setup, scratch.path(), ports, 0);
    dialled = config;
  }

  void start() throws IOException, InterruptedException {
    boolean embedded = config.setup().isInVm();
    if (config.setup() == Setup.TLS) {
      makeKey();
    }
    List<String> options = new ArrayList<>(List.of(embedded ? "-Xmx3g" : "-Xmx1g"));
    options.addAll(storeOptions("trustStore"));
    options.addAll(diskOptions());
    options.addAll(conditions.driverOptions);
    String classPath = config.setup() == Setup.AMQP ? Jvm.PEERS : product.broker.classPath();
    List<String> arguments = embedded ? product.broker.embedded(config) : List.of();
    driver = new DriverJvm(product, classPath, options, arguments);
    if (!embedded) {
      startServers();
    }
    if (config.setup() == Setup.SLOW_LINK) {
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

  /** The driver gets the slow disk too, so that it can time a lone sync. */
  private List<String> diskOptions() {
    return config.setup().hasSlowDisk() ? List.of("-javaagent:" + Jvm.JAR) : List.of();
  }

  /** Returns when they are up. Any earlier ones must have been killed. */
  void startServers() throws IOException, InterruptedException {
    List<String> options = new ArrayList<>(storeOptions("keyStore"));
    options.add(config.setup() == Setup.SMALL_HEAP ? "-Xmx128m" : "-Xmx2g");
    options.addAll(diskOptions());
    options.addAll(conditions.serverOptions);
    servers.clear();
    for (int index = 0; index < config.ports().size(); index++) {
      ServerConfig own = config.replica(index);
      String role = config.setup().isReplicated() ? "replica" + index : "server";
      ProcessBuilder command = Jvm.command(product, role, options, product.broker.server(own));
      command.environment().put("POSTERN_KEY_STORE_PASSWORD", ServerConfig.KEY_PASSWORD);
      servers.add(new Jvm(command));
    }
    for (int index = 0; index < servers.size(); index++) {
      ServerConfig own = config.replica(index);
      servers.get(index).await(() -> product.broker.isUp(own));
    }
  }

  /** The server of a setup that has just one. */
  Jvm server() {
    return servers.get(0);
  }

  Measurement run(Workload workload, double warmUpS, double measuredS, long amount)
      throws IOException, InterruptedException {
    DriverCommand command =
        new DriverCommand(
            workload.name(),
            factory(workload.has(Trait.XA)),
            url(workload.has(Trait.CONFIRMED)),
            config.data(),
            servers.stream().map(server -> server.process().pid()).toList(),
            Math.round(warmUpS * 1000),
            Math.round(measuredS * 1000),
            measuredS == 0 ? 1 : conditions.attempts,
            workload.bytes() == 0 ? conditions.bytes : workload.bytes(),
            amount);
    return requireNonNull(driver)
        .execute(command, workload.has(Trait.DEEP) ? BACKLOG_LIMIT : LIMIT);
  }

  /** Has the driver take one of its own steps, on a backlog of some depth. */
  void step(String task, long depth) throws IOException, InterruptedException {
    DriverCommand command =
        DriverCommand.step(task, factory(false), url(false), conditions.bytes, depth);
    requireNonNull(driver).execute(command, depth == 0 ? LIMIT : BACKLOG_LIMIT);
  }

  private String factory(boolean xa) {
    return config.setup() == Setup.AMQP ? QPID_FACTORY : product.broker.factory(xa);
  }

  private String url(boolean confirmed) {
    return config.setup() == Setup.AMQP
        ? "amqp://127.0.0.1:" + dialled.port()
        : product.broker.url(dialled, confirmed);
  }

  @Override
  public void close() throws IOException {
    if (driver != null) {
      driver.close();
    }
    if (proxy != null) {
      proxy.close();
    }
    // All are told at once, so that none takes over from another.
    servers.forEach(server -> server.process().destroy());
    servers.forEach(Jvm::close);
    scratch.close();
  }
}
