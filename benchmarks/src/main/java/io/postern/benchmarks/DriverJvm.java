package io.postern.benchmarks;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.postern.benchmarks.load.Driver;
import io.postern.benchmarks.load.Order;
import io.postern.benchmarks.load.Reading;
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

/** A {@link Driver} in a process of its own, which takes orders from one thread. */
final class DriverJvm implements AutoCloseable {
  private final Jvm jvm;
  private final PrintStream orders;
  private final BlockingQueue<String> answers = new LinkedBlockingQueue<>();

  DriverJvm(Product product, List<String> options, List<String> arguments) throws IOException {
    List<String> main =
        Stream.concat(Stream.of(Driver.class.getName()), arguments.stream()).toList();
    jvm = new Jvm(Jvm.command(product, "driver", options, main).redirectOutput(Redirect.PIPE));
    orders = new PrintStream(jvm.process().getOutputStream(), true, UTF_8);
    Thread reader = new Thread(this::readAnswers);
    reader.setDaemon(true);
    reader.start();
  }

  /** A JVM's options may make it print other lines. */
  private void readAnswers() {
    try (BufferedReader output = jvm.process().inputReader(UTF_8)) {
      output
          .lines()
          .filter(line -> line.startsWith(Driver.DONE) || line.startsWith(Driver.FAILED))
          .forEach(answers::add);
      answers.add(Driver.FAILED + "The driver ended. See " + Jvm.LOGS);
    } catch (IOException | UncheckedIOException closed) {
      answers.add(Driver.FAILED + closed);
    }
  }

  /**
   * Waits for the order's own time, and a limit beyond that.
   *
   * @throws IOException if the driver fails or hangs; then it is of no further use
   */
  Reading carryOut(Order order, Duration limit) throws IOException, InterruptedException {
    orders.println(order.line());
    long limitMs = order.warmUpMs() + order.measuredMs() + limit.toMillis();
    String answer = answers.poll(limitMs, TimeUnit.MILLISECONDS);
    if (answer == null) {
      throw new IOException("No answer in " + limitMs / 1000 + " s");
    }
    if (answer.startsWith(Driver.FAILED)) {
      throw new IOException(answer.substring(Driver.FAILED.length()));
    }
    return Reading.parse(answer.substring(Driver.DONE.length()));
  }

  @Override
  public void close() {
    jvm.close();
  }
}
