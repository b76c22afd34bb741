package io.postern.benchmarks;

import static java.util.Objects.requireNonNull;

import io.postern.benchmarks.load.Driver;
import io.postern.benchmarks.load.Order;
import io.postern.benchmarks.load.Reading;
import io.postern.benchmarks.load.Setup;
import io.postern.benchmarks.load.Workload;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One product's server and driver, on a new data folder. One thread owns it. */
final class Rig implements AutoCloseable {
  /** What a workload may take to open, empty and close its destinations. */
  private static final Duration LIMIT = Duration.ofSeconds(30);

  private static final Duration BACKLOG_LIMIT = Duration.ofMinutes(4);
  private static final int SLOW_ROUND_TRIP_MS = 1;

  private final Product product;
  private final Conditions conditions;
  private final Scratch scratch;
  private final Site site;
  private Site dialled;
  private @Nullable Jvm server;
  private @Nullable SlowLink link;
  private @Nullable DriverJvm driver;

  Rig(Product product, Setup setup, Conditions conditions) throws IOException {
    this.product = product;
    this.conditions = conditions;
    scratch = Scratch.create();
    site = new Site(setup, scratch.path(), Jvm.freePort());
    dialled = site;
  }

  void start() throws IOException, InterruptedException {
    boolean embedded = site.setup() == Setup.IN_VM;
    if (site.setup() == Setup.TLS) {
      makeKey();
    }
    List<String> options = new ArrayList<>(List.of(embedded ? "-Xmx3g" : "-Xmx1g"));
    options.addAll(storeOptions("trustStore"));
    options.addAll(conditions.driverOptions);
    driver =
        new DriverJvm(product, options, embedded ? product.broker().embedded(site) : List.of());
    if (!embedded) {
      startServer();
    }
    if (site.setup() == Setup.SLOW) {
      dialled = site.at(Jvm.freePort());
      link = new SlowLink(dialled.port(), site.port(), SLOW_ROUND_TRIP_MS);
    }
    step(Driver.CONNECT, 0);
  }

  private void makeKey() throws IOException, InterruptedException {
    Jvm.runTool(
        "keytool",
        List.of(
            "-genkeypair",
            "-keyalg",
            "EC",
            "-dname",
            "CN=localhost",
            "-ext",
            "san=ip:127.0.0.1,dns:localhost",
            "-keystore",
            site.keyStore().toString(),
            "-storepass",
            Site.KEY_PASSWORD));
  }

  private List<String> storeOptions(String store) {
    String property = "-Djavax.net.ssl." + store;
    return site.setup() == Setup.TLS
        ? List.of(property + "=" + site.keyStore(), property + "Password=" + Site.KEY_PASSWORD)
        : List.of();
  }

  /** Returns when its port is open. */
  void startServer() throws IOException, InterruptedException {
    List<String> options = new ArrayList<>(storeOptions("keyStore"));
    options.add(site.setup() == Setup.SMALL_HEAP ? "-Xmx128m" : "-Xmx2g");
    if (site.setup() == Setup.SLOW) {
      options.add("-javaagent:" + Jvm.JAR);
    }
    options.addAll(conditions.serverOptions);
    ProcessBuilder command = Jvm.command(product, "server", options, product.broker().server(site));
    command.environment().put("POSTERN_KEY_STORE_PASSWORD", Site.KEY_PASSWORD);
    server = new Jvm(command);
    server.awaitPort(site.port());
  }

  Jvm server() {
    return requireNonNull(server);
  }

  Reading run(Workload workload, double warmUpS, double measuredS, long amount)
      throws IOException, InterruptedException {
    Order order =
        new Order(
            workload.toString(),
            product.broker().factory(workload == Workload.XA),
            product.broker().url(dialled, workload.confirmsAcknowledgements()),
            server == null ? 0 : server.process().pid(),
            Math.round(warmUpS * 1000),
            Math.round(measuredS * 1000),
            conditions.bytes,
            amount);
    boolean deep = workload == Workload.BACKLOG || workload == Workload.RESTART;
    return requireNonNull(driver).carryOut(order, deep ? BACKLOG_LIMIT : LIMIT);
  }

  /** Has the driver take one of its own steps, on a backlog of some depth. */
  void step(String task, long depth) throws IOException, InterruptedException {
    Broker broker = product.broker();
    Order order =
        new Order(
            task,
            broker.factory(false),
            broker.url(dialled, false),
            0,
            0,
            0,
            conditions.bytes,
            depth);
    requireNonNull(driver).carryOut(order, depth == 0 ? LIMIT : BACKLOG_LIMIT);
  }

  @Override
  public void close() throws IOException {
    if (driver != null) {
      driver.close();
    }
    if (link != null) {
      link.close();
    }
    if (server != null) {
      server.close();
    }
    scratch.close();
  }
}
