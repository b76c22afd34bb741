package io.postern.server;

import io.postern.activation.Activator;
import io.postern.activation.TriggerMonitor;
import io.postern.jms.PosternConnectionFactory;
import io.postern.manager.QueueManager;
import io.postern.manager.core.Replica;
import io.postern.manager.security.Identity;
import io.postern.server.bridge.ProgramBridge;
import io.postern.server.monitor.ProgramUrl;
import jakarta.jms.JMSException;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options by which a command runs listeners and the program bridge in its own JVM. */
final class HostedPrograms {
  @Option(
      names = "--plugins",
      paramLabel = "DIR",
      description =
          "Jars and classes for APPLTYPE(JAVA) processes. Runs listeners and the program bridge.")
  private @Nullable Path plugins;

  @Option(names = "--program-bridge", description = "Run the program bridge without plug-ins.")
  private boolean programBridge;

  @Option(
      names = "--queue",
      paramLabel = "INITQ",
      description =
          "An initiation queue; may be repeated. Default: " + TriggerMonitor.DEFAULT_QUEUE)
  private List<String> queues = new ArrayList<>();

  @Option(
      names = "--max-listeners",
      paramLabel = "N",
      description = "The most on one queue. Default: 8 listeners, or 16 bridge tasks.")
  private @Nullable Integer maxListeners;

  @Option(
      names = "--program-timeout",
      paramLabel = "SECONDS",
      description =
          "Time limit for a bridge program, and between the requests of a unit. Default: 30.")
  private @Nullable Integer timeoutSeconds;

  private final List<TriggerMonitor> started = new CopyOnWriteArrayList<>();
  private volatile @Nullable LeaderOnly leaderOnly;

  List<String> queues() {
    return queues.isEmpty() ? List.of(TriggerMonitor.DEFAULT_QUEUE) : queues;
  }

  /** Starts what the options ask for beside a queue manager, with the authority of its owner. */
  void startIn(QueueManager manager) throws IOException, JMSException {
    if (plugins == null && !programBridge && !queues.isEmpty()) {
      throw new IllegalArgumentException("--queue goes with --plugins or --program-bridge");
    }
    PosternConnectionFactory factory = new PosternConnectionFactory("vm://" + manager.name());
    factory.setUser(Identity.TOKEN_USER);
    factory.setPassword(manager.dataFolder().access().orElseThrow().token());
    ProgramUrl url = trigger -> ManagerOptions.of(manager.dataFolder()).programUrl();
    if (!manager.isReplica()) {
      start(factory, url);
    } else if (plugins != null || programBridge) {
      ClassLoader loader = plugins == null ? null : load(plugins);
      leaderOnly =
          new LeaderOnly(
              manager.unwrap(Replica.class), () -> start(factory, url, loader), this::stop);
    }
  }

  /** Starts what the options ask for. */
  void start(PosternConnectionFactory factory, ProgramUrl url) throws IOException, JMSException {
    start(factory, url, plugins == null ? null : load(plugins));
  }

  private void start(PosternConnectionFactory factory, ProgramUrl url, @Nullable ClassLoader loader)
      throws JMSException {
    if (loader == null && !programBridge) {
      return;
    }
    Activator listeners = new Activator(factory);
    ProgramBridge programs = new ProgramBridge(factory).programUrl(url);
    if (loader != null) {
      listeners.plugins(loader);
      programs.plugins(loader);
    }
    if (maxListeners != null) {
      listeners.maxListeners(maxListeners);
      programs.maxTasks(maxListeners);
    }
    if (timeoutSeconds != null) {
      programs.timeout(Duration.ofSeconds(timeoutSeconds));
    }
    for (String queue : queues()) {
      started.add(programs.initiationQueue(queue).start());
      if (loader != null) {
        started.add(listeners.initiationQueue(queue).start());
      }
    }
  }

  /** Closes what has started. Any thread may call it. */
  void close() {
    LeaderOnly following = leaderOnly;
    if (following != null) {
      following.close();
    }
    stop();
  }

  private void stop() {
    started.forEach(TriggerMonitor::close);
    started.clear();
  }

  private static ClassLoader load(Path folder) throws IOException {
    if (!Files.isDirectory(folder)) {
      throw new IOException("--plugins takes a folder of jars, and " + folder + " is not one");
    }
    return new URLClassLoader(
        ClassPath.of(folder).toArray(URL[]::new), HostedPrograms.class.getClassLoader());
  }
}
