package io.postern.server.monitor;

import io.postern.activation.ProcessDefinition;
import io.postern.activation.StartException;
import io.postern.activation.Trigger;
import io.postern.activation.TriggerMonitor;
import io.postern.transport.message.TriggerMessage;
import jakarta.jms.JMSException;
import java.io.IOException;
import java.util.concurrent.Executor;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Answers a trigger with the operating-system program of its stored process definition. */
public record ProgramStarter(ProgramUrl url) implements TriggerMonitor.Starter {
  private static final Logger LOG = LoggerFactory.getLogger(ProgramStarter.class);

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
