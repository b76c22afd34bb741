package io.postern.server;

import io.postern.manager.QueueManager;
import io.postern.manager.security.StopSwitch;
import io.postern.server.http.WebServer;
import io.postern.transport.net.Url;
import jakarta.jms.JMSException;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Runs a queue manager until the process is told to end, or a fault stops it. */
@Command(name = "start", description = "Run a queue manager.")
final class StartCommand implements Callable<Integer> {
  @Option(names = "--name", description = "Its name. Default: the folder's, or QM1 if that is new.")
  private @Nullable String name;

  @Option(names = "--data", paramLabel = "DIR", description = "Default: postern-data/NAME.")
  private @Nullable Path data;

  @Option(names = "--port", description = "Default: ${DEFAULT-VALUE}. Zero picks a free one.")
  private int port = Url.DEFAULT_PORT;

  @Option(
      names = "--bind",
      paramLabel = "ADDR",
      description = "The address to listen on, or 0.0.0.0 for all. Default: loopback.")
  private InetAddress bind = InetAddress.getLoopbackAddress();

  @Option(
      names = "--mqsc",
      paramLabel = "FILE",
      description = "Definitions to apply first. First use then no longer creates a queue.")
  private @Nullable Path mqsc;

  @Option(
      names = "--replicas",
      paramLabel = "H:P,H:P,H:P",
      description = "Be one replica of a group. List them all, as clients reach them.")
  private @Nullable String replicas;

  @Option(
      names = "--replica-key",
      paramLabel = "FILE",
      description = "The secret that the replicas share.")
  private @Nullable Path replicaKey;

  @Option(
      names = "--advertise",
      paramLabel = "H:P",
      description = "Which of the replicas this is. Default: the one with this host and port.")
  private @Nullable String advertise;

  @Mixin private HostedPrograms hosted = new HostedPrograms();

  @Mixin private StoreOptions stores = new StoreOptions();

  @Option(
      names = "--http-port",
      paramLabel = "N",
      description = "Serve the console, /metrics and /health there. Default: none.")
  private @Nullable Integer httpPort;

  @Option(
      names = "--io-threads",
      paramLabel = "N",
      description = "Threads for sockets and TLS. Default: 0 under 4 cores, else half, up to 4.")
  private @Nullable Integer ioThreads;

  @Override
  public Integer call() throws IOException, JMSException {
    QueueManager.Builder builder =
        name == null ? QueueManager.builder() : QueueManager.builder(name);
    if (data != null) {
      builder.data(data);
    }
    if (ioThreads != null) {
      builder.ioThreads(ioThreads);
    }
    if (replicas != null && replicaKey != null) {
      builder.replicas(replicas, replicaKey);
    } else if (replicas != null || replicaKey != null) {
      throw new IllegalArgumentException("--replicas and --replica-key go together");
    }
    if (advertise != null) {
      builder.advertise(advertise);
    }
    stores.applyTo(builder);
    if (mqsc != null) {
      builder.mqsc(Files.readString(mqsc));
    }
    QueueManager manager = builder.listen(new InetSocketAddress(bind, port)).start();
    Runnable stopHttp = httpPort == null ? () -> {} : serveHttp(manager, httpPort);
    Runnable shutDown =
        () -> {
          stopHttp.run();
          hosted.close();
          manager.close();
          System.out.printf("Queue manager %s has stopped%n", manager.name());
        };
    Runtime.getRuntime().addShutdownHook(new Thread(shutDown, "postern-shutdown"));
    manager
        .unwrap(StopSwitch.class)
        .connect(() -> new Thread(() -> System.exit(ExitCode.OK), "postern-stop").start());
    hosted.startIn(manager);
    System.out.printf(
        "%s %s is ready at %s, with its data in %s%n",
        manager.isReplica() ? "A replica of queue manager" : "Queue manager",
        manager.name(),
        manager.url(),
        manager.dataFolder().path());
    manager.awaitStop().ifPresent(Postern::halt);
    return ExitCode.OK;
  }

  /** Starts the web server, and returns the action that stops it. */
  private Runnable serveHttp(QueueManager manager, int wanted) throws IOException {
    try {
      WebServer web = new WebServer(manager, new InetSocketAddress(bind, wanted));
      System.out.println("The console is at " + web.url());
      return web::close;
    } catch (IOException | RuntimeException e) {
      manager.close();
      throw e;
    }
  }
}
