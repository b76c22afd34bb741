package io.postern.server.demo;

import jakarta.jms.JMSException;
import java.io.IOException;
import java.io.PrintStream;

/** Runs the demonstrations in turn, on temporary queue managers. */
public final class Demo {
  private Demo() {}

  public static void run(PrintStream out) throws IOException, JMSException, InterruptedException {
    try (DemoRun demo = new DemoRun(out)) {
      Runtime.getRuntime().addShutdownHook(new Thread(demo::close, "postern-shutdown"));
      new BasicsDemo(demo).run();
      new ChannelsDemo(demo).run();
      new TriggeringDemo(demo).run();
      new FailoverDemo(demo).run();
    }
    out.println();
    out.println("Every step was checked, and the temporary folder is gone.");
    out.println("Next: run 'postern start', and see docs/samples.md.");
  }
}
