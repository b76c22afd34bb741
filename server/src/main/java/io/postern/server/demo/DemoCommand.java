package io.postern.server.demo;

import jakarta.jms.JMSException;
import java.io.IOException;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;

/** Runs the demonstrations on temporary queue managers, and fails if what they show is not so. */
@Command(name = "demo", description = "Show what Postern does, in a temporary folder.")
public final class DemoCommand implements Callable<Integer> {
  @Override
  public Integer call() throws IOException, JMSException, InterruptedException {
    // The log would say again, and in the middle of it, what the demo narrates.
    System.getProperties().putIfAbsent("org.slf4j.simpleLogger.defaultLogLevel", "error");
    try (DemoRun demo = new DemoRun()) {
      Runtime.getRuntime().addShutdownHook(new Thread(demo::close, "postern-shutdown"));
      new BasicsDemo(demo).run();
      new ChannelsDemo(demo).run();
      new TriggeringDemo(demo).run();
      new FailoverDemo(demo).run();
    }
    System.out.println();
    System.out.println("Every step was checked, and the temporary folder is gone.");
    System.out.println("Next: run 'postern start', and see docs/samples.md.");
    return ExitCode.OK;
  }
}
