package io.postern.server.testing;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;

/**
 * {@code postern start} as a process on loopback, which keeps its port and its data folder through
 * any number of restarts. One thread at a time may start and end it.
 */
public final class ServerProcess implements AutoCloseable {
  private final String name;
  private final Path folder;
  private final int port = Ports.reserve();
  private final List<String> jvmOptions = new ArrayList<>();
  private final List<String> options = new ArrayList<>();
  private final List<Program> runs = new ArrayList<>();

  /** Prepares a queue manager, whose files go into a folder that others may share. */
  public ServerProcess(String name, Path folder) {
    this.name = name;
    this.folder = folder;
  }

  /** MQSC to apply at every start. With it, first use no longer creates a queue. */
  public ServerProcess mqsc(String script) {
    try {
      return options("--mqsc", Files.writeString(folder.resolve(name + ".mqsc"), script) + "");
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** The largest heap, which is otherwise 256 MB. */
  public ServerProcess heapMegabytes(int size) {
    return jvmOptions("-Xmx" + size + "m");
  }

  public ServerProcess jvmOptions(String... more) {
    jvmOptions.addAll(List.of(more));
    return this;
  }

  /** Further options of {@code postern start}. */
  public ServerProcess options(String... more) {
    options.addAll(List.of(more));
    return this;
  }

  /** Starts it, or starts it again, and waits until it takes connections. */
  public ServerProcess start() {
    launch();
    return awaitReady();
  }

  /** Starts it without waiting, so that several can start at once or one can be seen to fail. */
  public Program launch() {
    List<String> arguments = new ArrayList<>(jvmOptions);
    arguments.addAll(List.of("-jar", Program.jar().toString(), "start", "--name", name));
    arguments.addAll(List.of("--data", data().toString(), "--port", Integer.toString(port)));
    arguments.addAll(options);
    runs.add(new Program(Program.java(arguments)));
    return program();
  }

  public ServerProcess awaitReady() {
    program().awaitOutput(" is ready at ");
    return this;
  }

  /** Ends it as {@code kill -9} does. */
  public void kill() {
    program().kill();
  }

  /** Ends it as {@code kill} does, which lets it close in order. */
  public void stop() {
    program().stop();
  }

  /** Kills it if it still runs, and starts it again. */
  public ServerProcess restart() {
    kill();
    return start();
  }

  /** Runs a script through {@code postern mqsc}, which must succeed, and gives what it printed. */
  public String administer(String script) {
    try (Program mqsc = Program.postern("mqsc", "--data", data().toString())) {
      return mqsc.input(script).awaitSuccess();
    }
  }

  public int port() {
    return port;
  }

  public String url() {
    return "tcp://127.0.0.1:" + port;
  }

  public Path data() {
    return folder.resolve(name);
  }

  /** Its latest run. */
  public Program program() {
    return runs.get(runs.size() - 1);
  }

  /** What all its runs have printed. */
  public String log() {
    return runs.stream().map(Program::output).collect(Collectors.joining());
  }

  @Override
  public void close() {
    runs.forEach(Program::close);
  }
}
