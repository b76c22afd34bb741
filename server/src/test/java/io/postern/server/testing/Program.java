package io.postern.server.testing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.awaitility.Awaitility.await;

import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.FutureTask;

/** A child process, with its standard output and standard error gathered into one text. */
public final class Program implements AutoCloseable {
  private static final Duration PATIENCE = Duration.ofMinutes(2);

  private final Process process;
  private final ByteArrayOutputStream output = new ByteArrayOutputStream();
  private final FutureTask<Long> gathering;
  private final Thread reaper = new Thread(this::kill);

  /** Starts the process. It is killed with this JVM, should a test never close it. */
  public Program(ProcessBuilder builder) {
    try {
      process = builder.redirectErrorStream(true).start();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    gathering = new FutureTask<>(() -> process.getInputStream().transferTo(output));
    Thread gatherer = new Thread(gathering, "output-of-" + process.pid());
    gatherer.setDaemon(true);
    gatherer.start();
    Runtime.getRuntime().addShutdownHook(reaper);
  }

  /** The checkout, which Failsafe names in the system property {@code postern.root}. */
  public static Path root() {
    return Path.of(
        Objects.requireNonNull(System.getProperty("postern.root"), "Run this test in Failsafe"));
  }

  public static Path jar() {
    return root().resolve("server/target/postern.jar");
  }

  /** The command for a small JVM that starts quickly. A later option overrides these. */
  public static ProcessBuilder java(List<String> arguments) {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(List.of("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-Xmx256m"));
    command.addAll(arguments);
    return new ProcessBuilder(command);
  }

  /** Starts {@code postern} with these arguments. */
  public static Program postern(String... arguments) {
    ProcessBuilder builder = java(List.of("-jar", jar().toString()));
    builder.command().addAll(List.of(arguments));
    return new Program(builder);
  }

  /** Starts a main class of the server's tests, with {@code postern.jar} as its library. */
  public static Program application(Class<?> main, String jvmOption, String... arguments) {
    String path = jar() + File.pathSeparator + root().resolve("server/target/test-classes");
    ProcessBuilder builder = java(List.of(jvmOption, "-cp", path, main.getName()));
    builder.command().addAll(List.of(arguments));
    return new Program(builder);
  }

  /** Writes all of its standard input. */
  public Program input(String text) {
    try (OutputStream in = process.getOutputStream()) {
      in.write(text.getBytes(UTF_8));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return this;
  }

  /** What it has printed so far. */
  public String output() {
    return output.toString(UTF_8);
  }

  /** Waits until it has printed this, and fails at once if it ends without doing so. */
  public Program awaitOutput(String text) {
    await()
        .atMost(PATIENCE)
        .pollInterval(Duration.ofMillis(10))
        .until(this::output, printed -> printed.contains(text) || gathering.isDone());
    if (!output().contains(text)) {
      throw new AssertionError("It ended without printing '" + text + "':\n" + output());
    }
    return this;
  }

  /** Waits until it has ended and all that it printed has been gathered, and gives its status. */
  public int awaitExit() {
    await()
        .atMost(PATIENCE)
        .pollInterval(Duration.ofMillis(10))
        .until(this::output, printed -> !process.isAlive() && gathering.isDone());
    return process.exitValue();
  }

  /** Waits for it to end with status 0, and gives what it printed. */
  public String awaitSuccess() {
    int status = awaitExit();
    if (status != 0) {
      throw new AssertionError("It ended with status " + status + ":\n" + output());
    }
    return output();
  }

  public ProcessHandle handle() {
    return process.toHandle();
  }

  /** Sends SIGTERM, and waits for it to end. */
  public void stop() {
    handle().destroy();
    awaitExit();
  }

  /** Sends SIGKILL, and waits for it to end. */
  public void kill() {
    handle().destroyForcibly();
    process.onExit().join();
  }

  @Override
  public void close() {
    kill();
    Runtime.getRuntime().removeShutdownHook(reaper);
  }
}
