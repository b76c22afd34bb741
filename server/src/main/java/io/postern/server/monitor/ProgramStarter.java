package io.postern.server.monitor;

import io.postern.activation.ProcessDefinition;
import io.postern.activation.StartException;
import io.postern.activation.Trigger;
import io.postern.activation.TriggerMonitor;
import io.postern.jms.PosternConnectionFactory;
import io.postern.transport.message.TriggerMessage;
import jakarta.jms.JMSException;
import java.io.IOException;
import java.util.concurrent.Executor;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Answers a trigger with the operating-system program of its stored process definition. */
public final class ProgramStarter implements TriggerMonitor.Starter {
  private static final Logger LOG = LoggerFactory.getLogger(ProgramStarter.class);

  private final ProgramUrl url;

  private ProgramStarter(ProgramUrl url) {
    this.url = url;
  }

  /**
   * Serves an initiation queue until the monitor is closed.
   *
   * @param limit the most programs that run at a time
   */
  public static TriggerMonitor start(
      PosternConnectionFactory factory, String queue, int limit, ProgramUrl url)
      throws JMSException {
    return TriggerMonitor.start(
        factory,
        queue,
        TriggerMonitor.ofPrograms(Executable.TYPES),
        limit,
        new ProgramStarter(url));
  }

  @Override
  public void run(Trigger trigger, Executor threads)
      throws JMSException, StartException, IOException, InterruptedException {
    ProcessDefinition process = trigger.definition();
    String mqtmc2 =
        new TriggerMessage(
                trigger.queue(),
                process.name(),
                trigger.data(),
                process.applicationType(),
                process.applicationId(),
                process.environmentData(),
                process.userData())
            .text(trigger.manager());
    Executable executable = new Executable(process, url);
    Process program = executable.start(executable.command(trigger, mqtmc2));
    LOG.info("Started {} for queue {}, as pid {}", process.name(), trigger.queue(), program.pid());
    program.getOutputStream().close();
    int status = program.waitFor();
    if (status != 0) {
      throw new StartException(process.applicationId() + " ended with status " + status);
    }
    LOG.info("{} has ended, as pid {}", process.name(), program.pid());
  }
}
