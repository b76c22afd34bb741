package io.postern.server.ledger;

import static org.assertj.core.api.Assertions.assertThat;

import io.postern.server.testing.Program;
import io.postern.server.testing.ServerProcess;
import io.postern.server.testing.SmallDisk;
import io.postern.store.EntryLog;
import io.postern.store.FileTree;
import java.io.IOException;
import java.io.OutputStream;
import java.io.RandomAccessFile;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** One replica's process and disk, and what can go wrong with them. */
final class Machine implements AutoCloseable {
  private static final int DISK_MEGABYTES = 600;
  private static final Pattern LEADS = Pattern.compile("leads queue manager \\w+, in term (\\d+)");

  final int number;
  final ServerProcess server;
  private final SmallDisk disk;
  private final Path filler;
  private final boolean canFill;
  private boolean running;

  Machine(int number, String name, Path root) throws IOException {
    this.number = number;
    Path folder = Files.createDirectory(root.resolve("machine" + number));
    disk = new SmallDisk(folder);
    canFill = disk.mount(DISK_MEGABYTES);
    filler = folder.resolve("filler");
    server = new ServerProcess(name, folder).heapMegabytes(128);
  }

  /** Whether it has a disk of its own, which takes Linux and its root user. */
  boolean canFill() {
    return canFill;
  }

  /** Starts it without waiting, unless it runs. */
  void launch() {
    if (!running) {
      server.launch();
      running = true;
    }
  }

  void kill() {
    checkAlive();
    server.kill();
    running = false;
  }

  void stop() {
    checkAlive();
    server.stop();
    running = false;
  }

  void checkAlive() {
    if (running && !server.program().handle().isAlive()) {
      throw new AssertionError(
          "Replica " + number + " ended by itself:\n" + server.program().output());
    }
  }

  void signal(String name) {
    String pid = Long.toString(server.program().handle().pid());
    try (Program kill = new Program(new ProcessBuilder("sh", "-c", "kill -" + name + " " + pid))) {
      kill.awaitSuccess();
    }
  }

  /** The last term in which it has led, or 0. */
  long lastTermLed() {
    return LEADS
        .matcher(server.log())
        .results()
        .mapToLong(line -> Long.parseLong(line.group(1)))
        .max()
        .orElse(0);
  }

  /** How often it has given replicas their votes. */
  long promotions() {
    return server.log().lines().filter(line -> line.contains("those that vote are")).count();
  }

  void emptyDisk() throws IOException {
    FileTree.delete(server.data());
  }

  /** Takes all the room that there is now. */
  void fillDisk() throws IOException {
    try (OutputStream out =
        Files.newOutputStream(filler, StandardOpenOption.CREATE, StandardOpenOption.APPEND)) {
      byte[] block = new byte[1 << 20];
      for (int i = 0; i <= DISK_MEGABYTES; i++) {
        out.write(block);
      }
    } catch (IOException full) {
      assertThat(full).hasMessageContaining("No space left");
    }
  }

  void freeDisk() throws IOException {
    Files.deleteIfExists(filler);
  }

  /** Leaves the Raft log as a power cut in the middle of a write would. */
  void tearLog(Random random) throws IOException {
    Path folder = server.data().resolve("replica/raft/log");
    byte[] entry = new byte[random.nextInt(100, 20_000)];
    random.nextBytes(entry);
    try (EntryLog log = EntryLog.open(folder)) {
      log.append(log.lastIndex() + 1, List.of(entry));
    }
    Path newest;
    try (Stream<Path> files = Files.list(folder)) {
      newest =
          files
              .filter(file -> file.toString().endsWith(".log"))
              .max(Comparator.naturalOrder())
              .orElseThrow();
    }
    int at =
        Files.readString(newest, StandardCharsets.ISO_8859_1)
            .lastIndexOf(new String(entry, StandardCharsets.ISO_8859_1));
    assertThat(at).isPositive();
    try (RandomAccessFile file = new RandomAccessFile(newest.toFile(), "rw")) {
      long length = file.length();
      file.setLength(at + random.nextInt(entry.length - 20));
      if (random.nextBoolean()) {
        file.setLength(length);
      }
    }
  }

  @Override
  public void close() {
    server.close();
    disk.close();
  }
}
