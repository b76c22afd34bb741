package io.postern.benchmarks;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.postern.manager.internal.ReservedPorts;
import java.io.File;
import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;

/**
 * A server or a driver in a process of its own. What it prints is added to a file in {@link #LOGS}.
 */
final class Jvm implements AutoCloseable {
  private static final ReservedPorts PORTS = new ReservedPorts();
  static final Path LOGS = Path.of("benchmarks", "target", "logs");
  static final String JAR = "benchmarks/target/postern-benchmarks.jar";

  /** The class path of the peers and of Qpid JMS. */
  static final String PEERS = "benchmarks/target/peers/*";

  private static final int POLL_MS = 10;
  private static final long START_LIMIT_NS = TimeUnit.MINUTES.toNanos(2);
  private static final int STOP_LIMIT_S = 10;

  private final Process process;

  Jvm(ProcessBuilder command) throws IOException {
    process = command.start();
  }

  /** The command for a main class and its arguments, on a product's class path. */
  static ProcessBuilder command(
      Product product, String role, List<String> options, List<String> main) throws IOException {
    return command(product.broker.classPath(), product + "-" + role, options, main);
  }

  static ProcessBuilder command(
      String classPath, String logName, List<String> options, List<String> main)
      throws IOException {
    List<String> words = new ArrayList<>(List.of(tool("java"), "-cp"));
    words.add(JAR + File.pathSeparator + classPath);
    words.addAll(options);
    words.addAll(main);
    Redirect log =
        Redirect.appendTo(Files.createDirectories(LOGS).resolve(logName + ".log").toFile());
    return new ProcessBuilder(words).redirectOutput(log).redirectError(log);
  }

  /** Runs one of the JDK's tools, and gives what it printed. */
  static String runTool(String name, List<String> arguments)
      throws IOException, InterruptedException {
    List<String> words = new ArrayList<>(List.of(tool(name)));
    words.addAll(arguments);
    Process tool = new ProcessBuilder(words).redirectErrorStream(true).start();
    String output = new String(tool.getInputStream().readAllBytes(), UTF_8).strip();
    if (tool.waitFor() != 0) {
      throw new IOException(name + " failed: " + output);
    }
    return output;
  }

  private static String tool(String name) {
    return Path.of(System.getProperty("java.home"), "bin", name).toString();
  }

  static int freePort() throws IOException {
    return PORTS.next();
  }

  static List<Integer> freePorts(int count) throws IOException {
    List<Integer> ports = new ArrayList<>();
    while (ports.size() < count) {
      ports.add(freePort());
    }
    return ports;
  }

  Process process() {
    return process;
  }

  static boolean isOpen(int port) {
    try {
      new Socket(InetAddress.getLoopbackAddress(), port).close();
      return true;
    } catch (IOException notYet) {
      return false;
    }
  }

  void awaitPort(int port) throws IOException, InterruptedException {
    await(() -> isOpen(port));
  }

  void await(BooleanSupplier up) throws IOException, InterruptedException {
    long fromNs = System.nanoTime();
    while (!up.getAsBoolean()) {
      if (!process.isAlive() || System.nanoTime() - fromNs > START_LIMIT_NS) {
        throw new IOException("The server did not start. See " + LOGS);
      }
      Thread.sleep(POLL_MS);
    }
  }

  /** The size of what a full collection leaves: the last word of a class histogram. */
  long liveHeapBytes() throws IOException, InterruptedException {
    String histogram = runTool("jcmd", List.of("" + process.pid(), "GC.class_histogram"));
    return Long.parseLong(histogram.substring(histogram.lastIndexOf(' ') + 1));
  }

  void kill() {
    process.destroyForcibly().onExit().join();
  }

  /** It first asks the JVM to end, so that a flight recording is written. */
  @Override
  public void close() {
    process.destroy();
    process.onExit().completeOnTimeout(process, STOP_LIMIT_S, TimeUnit.SECONDS).join();
    kill();
  }
}
