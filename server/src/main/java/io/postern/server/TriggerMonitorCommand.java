package io.postern.server;

import io.postern.activation.TriggerMonitor;
import io.postern.jms.PosternConnectionFactory;
import io.postern.manager.security.Identity;
import io.postern.server.monitor.Executable;
import io.postern.server.monitor.ProgramStarter;
import io.postern.server.monitor.ProgramUrl;
import io.postern.transport.Refusal;
import jakarta.jms.Connection;
import jakarta.jms.JMSException;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CopyOnWriteArrayList;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Runs trigger monitors until the process is told to end. */
@Command(name = "trigger-monitor", description = "Start programs when their queues have messages.")
final class TriggerMonitorCommand implements Callable<Integer> {
  @Mixin private ManagerOptions manager = new ManagerOptions();
  @Mixin private HostedPrograms hosted = new HostedPrograms();

  @Option(
      names = "--max-programs",
      paramLabel = "N",
      description = "Programs at a time, for each initiation queue. Default: ${DEFAULT-VALUE}.")
  private int maxPrograms = 32;

  @Override
  public Integer call() throws IOException, JMSException, InterruptedException {
    ManagerOptions.LoginOptions login = manager.login();
    PosternConnectionFactory factory =
        login.user().equals(Identity.TOKEN_USER) ? new FolderFactory(manager) : login.factory("");
    ProgramUrl url = trigger -> manager.programUrl();
    List<TriggerMonitor> monitors = new CopyOnWriteArrayList<>();
    Runnable shutDown =
        () -> {
          hosted.close();
          monitors.forEach(TriggerMonitor::close);
        };
    Runtime.getRuntime().addShutdownHook(new Thread(shutDown, "postern-shutdown"));
    for (String queue : hosted.queues()) {
      monitors.add(
          TriggerMonitor.start(
              factory,
              queue,
              TriggerMonitor.ofPrograms(Executable.TYPES),
              maxPrograms,
              new ProgramStarter(url)));
    }
    hosted.start(factory, url);
    System.out.printf(
        "The trigger monitor is ready, on %s at %s%n", String.join(", ", hosted.queues()), login);
    return monitors.get(0).awaitStop().isPresent() ? ExitCode.SOFTWARE : ExitCode.OK;
  }

  /** A restart changes the folder's token, and may change its port, so each connection asks. */
  private static final class FolderFactory extends PosternConnectionFactory {
    private static final long serialVersionUID = 1;

    private final transient ManagerOptions manager;

    FolderFactory(ManagerOptions manager) {
      this.manager = manager;
    }

    @Override
    public Connection createConnection() throws JMSException {
      try {
        return manager.login().factory("&reconnectMs=1000").createConnection();
      } catch (IOException | Refusal e) {
        throw new JMSException(e.getMessage(), null, e);
      }
    }
  }
}
