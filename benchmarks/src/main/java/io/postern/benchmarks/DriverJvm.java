package io.postern.benchmarks;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.postern.benchmarks.load.DriverCommand;
import io.postern.benchmarks.load.LoadDriver;
import io.postern.benchmarks.load.Measurement;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.PrintStream;
import java.io.UncheckedIOException;
import java.lang.ProcessBuilder.Redirect;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** A {@link LoadDriver} in a process of its own. One thread sends it commands. */
final class DriverJvm implements AutoCloseable {
  private final Jvm jvm;
  private final PrintStream commands;
  private final BlockingQueue<String> answers = new LinkedBlockingQueue<>();

  DriverJvm(Product product, String classPath, List<String> options, List<String> arguments)
      throws IOException {
    List<String> main =
        Stream.concat(Stream.of(LoadDriver.class.getName()), arguments.stream()).toList();
    jvm =
        new Jvm(
            Jvm.command(classPath, product + "-driver", options, main)
                .redirectOutput(Redirect.PIPE));
    commands = new PrintStream(jvm.process().getOutputStream(), true, UTF_8);
    Thread reader = new Thread(this::readAnswers);
    reader.setDaemon(true);
    reader.start();
  }

  /** A JVM's options may make it print other lines. */
  private void readAnswers() {
    try (BufferedReader output = jvm.process().inputReader(UTF_8)) {
      output
          .lines()
          .filter(line -> line.startsWith(LoadDriver.DONE) || line.startsWith(LoadDriver.FAILED))
          .forEach(answers::add);
      answers.add(LoadDriver.FAILED + "The driver ended. See " + Jvm.LOGS);
    } catch (IOException | UncheckedIOException closed) {
      answers.add(LoadDriver.FAILED + closed);
    }
  }

  /**
   * Runs a command, and waits for its duration plus a limit.
   *
   * @throws IOException if the driver fails or hangs; then it is of no further use
   */
  Measurement execute(DriverCommand command, Duration limit)
      throws IOException, InterruptedException {
    commands.println(command.line());
    long limitMs =
        command.attempts() * (command.warmUpMs() + command.measuredMs()) + limit.toMillis();
    String answer = answers.poll(limitMs, TimeUnit.MILLISECONDS);
    if (answer == null) {
      throw new IOException("No answer in " + limitMs / 1000 + " s");
    }
    if (answer.startsWith(LoadDriver.FAILED)) {
      throw new IOException(answer.substring(LoadDriver.FAILED.length()));
    }
    return Measurement.parse(answer.substring(LoadDriver.DONE.length()));
  }

  @Override
  public void close() {
    jvm.close();
  }
}
