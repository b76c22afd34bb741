package io.postern.benchmarks.load;

import jakarta.jms.JMSException;
import jakarta.jms.MessageConsumer;
import jakarta.jms.Session;
import java.io.IOException;
import java.io.Writer;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;

/**
 * One of Postern's commands works through a backlog. It is timed from the start of its JVM to its
 * exit. The driver then receives and checks the messages.
 */
enum CommandLoad implements Load {
  PUT,
  EXPORT,
  IMPORT,
  MOVE;

  private static final int MAX_MESSAGES = 100_000;
  private static final int MAX_BYTES = 128 << 20;

  @Override
  public Measurement run(Trial trial) throws Exception {
    return trial.leastDisturbed(() -> attempt(trial));
  }

  private Measurement attempt(Trial trial) throws IOException, InterruptedException, JMSException {
    int count = Math.min(MAX_MESSAGES, MAX_BYTES / trial.command().bytes());
    String queue = Trial.uniqueName();
    Path file = trial.command().data().resolveSibling(queue);
    trial.atEnd(() -> Files.deleteIfExists(file));
    double seconds =
        this == PUT ? put(trial, queue, file, count) : onBacklog(trial, queue, file, count);
    return Measurement.of(count / seconds);
  }

  private double put(Trial trial, String queue, Path file, int count)
      throws IOException, InterruptedException, JMSException {
    String line = "x".repeat(trial.command().bytes());
    try (Writer lines = Files.newBufferedWriter(file)) {
      for (int written = 0; written < count; written++) {
        lines.append(line).append('\n');
      }
    }
    double seconds = execute(trial, Redirect.from(file.toFile()), queue);
    Session session = trial.session(Session.DUPS_OK_ACKNOWLEDGE);
    MessageConsumer consumer = session.createConsumer(session.createQueue(queue));
    for (int received = 0; received < count; received++) {
      if (!line.equals(BacklogLoad.next(consumer).getBody(String.class))) {
        throw new IllegalStateException("A line arrived changed");
      }
    }
    BacklogLoad.checkEmpty(consumer);
    return seconds;
  }

  private double onBacklog(Trial trial, String queue, Path file, int count)
      throws IOException, InterruptedException, JMSException {
    BacklogLoad source = new BacklogLoad(trial, queue, count);
    source.put(false);
    String target = Trial.uniqueName();
    // Finding it empty defines it, which the commands do not.
    new BacklogLoad(trial, target, 0).takeAll();
    double seconds =
        this == MOVE
            ? execute(trial, Redirect.PIPE, queue, target)
            : EXPORT.execute(trial, Redirect.PIPE, queue, file.toString());
    if (this == IMPORT) {
      seconds = execute(trial, Redirect.PIPE, target, file.toString());
    }
    if (this == EXPORT && Files.size(file) < (long) count * trial.command().bytes()) {
      throw new IllegalStateException("The export is too short for its messages");
    }
    new BacklogLoad(trial, queue, this == MOVE ? 0 : count).takeAll();
    new BacklogLoad(trial, target, this == EXPORT ? 0 : count).takeAll();
    return seconds;
  }

  /** Runs the command, and gives the seconds that it took. */
  private double execute(Trial trial, Redirect input, String... arguments)
      throws IOException, InterruptedException {
    List<String> words = new ArrayList<>();
    words.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    Collections.addAll(words, "-jar", "server/target/postern.jar", toString());
    words.add("--data=" + trial.command().data());
    Collections.addAll(words, arguments);
    long fromNs = System.nanoTime();
    int status = new ProcessBuilder(words).inheritIO().redirectInput(input).start().waitFor();
    if (status != 0) {
      throw new IOException("postern " + this + " ended with status " + status);
    }
    return (double) (System.nanoTime() - fromNs) / 1e9;
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
