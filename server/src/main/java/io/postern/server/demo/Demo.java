package io.postern.server.demo;

import jakarta.jms.JMSException;
import java.io.IOException;
import java.io.PrintStream;

/** Plays the scenes in turn, on queue managers that leave nothing behind. */
public final class Demo {
  private Demo() {}

  public static void run(PrintStream out) throws IOException, JMSException, InterruptedException {
    try (Stage stage = new Stage(out)) {
      Runtime.getRuntime().addShutdownHook(new Thread(stage::close, "postern-shutdown"));
      new Basics(stage).play();
      new Channels(stage).play();
      new Triggering(stage).play();
    }
    out.println();
    out.println("Every step was checked, and the temporary folder is gone.");
    out.println("Next: run 'postern start', and see docs/samples.md.");
  }
}
