package io.postern.benchmarks.load;

import static java.nio.charset.StandardCharsets.UTF_8;

import jakarta.jms.Session;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.util.List;

/**
 * Runs a {@link DriverCommand} for each line of input, and answers with a line. It exits after a
 * failure. To embed the server, pass its class name and the arguments of its {@code start}.
 */
public final class LoadDriver {
  /** Waits until the server takes a connection. */
  public static final String CONNECT = "connect";

  /** Fills a queue with {@link BacklogLoad}. */
  public static final String FILL = "fill";

  /** Consumes all the {@link BacklogLoad}. */
  public static final String DRAIN = "drain";

  /** Starts the answer that holds a {@link Measurement}. */
  public static final String DONE = "done ";

  /** Starts the answer that holds the cause of a failure. */
  public static final String FAILED = "failed ";

  private LoadDriver() {}

  public static void main(String[] arguments) throws Exception {
    Thread.setDefaultUncaughtExceptionHandler((thread, cause) -> fail(cause));
    if (arguments.length > 0) {
      Class.forName(arguments[0])
          .getMethod("start", List.class)
          .invoke(null, List.of(arguments).subList(1, arguments.length));
    }
    BufferedReader commands = new BufferedReader(new InputStreamReader(System.in, UTF_8));
    for (String line = commands.readLine(); line != null; line = commands.readLine()) {
      Trial trial = new Trial(DriverCommand.parse(line), LoadDriver::fail);
      Measurement measurement = load(trial.command().task()).run(trial);
      trial.finish();
      System.out.println(DONE + measurement.text());
    }
    System.exit(0);
  }

  private static Load load(String task) {
    return switch (task) {
      case CONNECT ->
          trial -> {
            trial.sessionOnceUp(Session.AUTO_ACKNOWLEDGE);
            return Measurement.NONE;
          };
      case FILL -> BacklogLoad::fill;
      case DRAIN -> BacklogLoad::drain;
      default -> Workloads.named(task).load();
    };
  }

  private static void fail(Throwable cause) {
    cause.printStackTrace();
    System.out.println(FAILED + cause);
    Runtime.getRuntime().halt(1);
  }
}
