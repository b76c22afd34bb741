package io.postern.benchmarks.load;

import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * What a driver is told to do, as one line of its input.
 *
 * @param task the name of a workload, or of one of the driver's own steps
 * @param data the server's data folder
 * @param serverPids none if the server is in the driver's JVM, or its CPU time is of no interest
 * @param attempts how often it may measure, if the host disturbs it
 * @param amount the depth of a backlog, or the messages a second of a paced workload
 */
public record DriverCommand(
    String task,
    String factory,
    String url,
    Path data,
    List<Long> serverPids,
    long warmUpMs,
    long measuredMs,
    int attempts,
    int bytes,
    long amount) {
  private static final Pattern PID = Pattern.compile("\\d+");

  /** One of the driver's own steps, on a backlog of some depth. */
  public static DriverCommand step(String task, String factory, String url, int bytes, long depth) {
    return new DriverCommand(task, factory, url, Path.of(""), List.of(), 0, 0, 1, bytes, depth);
  }

  static DriverCommand parse(String line) {
    String[] words = line.split("\t", -1);
    return new DriverCommand(
        words[0],
        words[1],
        words[2],
        Path.of(words[3]),
        PID.matcher(words[4]).results().map(pid -> Long.valueOf(pid.group())).toList(),
        Long.parseLong(words[5]),
        Long.parseLong(words[6]),
        Integer.parseInt(words[7]),
        Integer.parseInt(words[8]),
        Long.parseLong(words[9]));
  }

  public String line() {
    return Stream.of(
            task, factory, url, data, serverPids, warmUpMs, measuredMs, attempts, bytes, amount)
        .map(Object::toString)
        .collect(Collectors.joining("\t"));
  }
}
