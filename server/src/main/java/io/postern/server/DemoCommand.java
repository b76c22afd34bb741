package io.postern.server;

import io.postern.server.demo.Demo;
import jakarta.jms.JMSException;
import java.io.IOException;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;

/** Runs the demonstration, and fails if anything that it shows is not so. */
@Command(name = "demo", description = "Show what Postern does, in a temporary folder.")
final class DemoCommand implements Callable<Integer> {
  @Override
  public Integer call() throws IOException, JMSException, InterruptedException {
    // The log would say again, and in the middle of it, what the demo narrates.
    System.getProperties().putIfAbsent("org.slf4j.simpleLogger.defaultLogLevel", "error");
    Demo.run(System.out);
    return ExitCode.OK;
  }
}
