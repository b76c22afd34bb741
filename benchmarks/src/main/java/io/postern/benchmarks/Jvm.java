package io.postern.benchmarks;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.File;
import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** A server or a client in a process of its own. Closing kills it. */
final class Jvm implements AutoCloseable {
  private static final int POLL_MS = 20;

  private final Process process;

  Jvm(String jars, String main, List<String> arguments) throws IOException {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(
        List.of("-Xmx2g", "-cp", "benchmarks/target/classes" + File.pathSeparator + jars));
    command.add(main);
    command.addAll(arguments);
    process = new ProcessBuilder(command).redirectError(Redirect.DISCARD).start();
    Runtime.getRuntime().addShutdownHook(new Thread(process::destroyForcibly));
  }

  static int freePort() throws IOException {
    try (ServerSocket probe = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      return probe.getLocalPort();
    }
  }

  Jvm awaitPort(int port) throws IOException, InterruptedException {
    while (process.isAlive()) {
      try {
        new Socket(InetAddress.getLoopbackAddress(), port).close();
        return this;
      } catch (IOException notYet) {
        Thread.sleep(POLL_MS);
      }
    }
    throw new IOException("A server ended before it opened port " + port);
  }

  void awaitSuccess() throws IOException, InterruptedException {
    String output = new String(process.getInputStream().readAllBytes(), UTF_8).strip();
    if (process.waitFor() != 0) {
      throw new IOException("A client failed: " + output);
    }
  }

  @Override
  public void close() {
    process.destroyForcibly().onExit().join();
  }
}
