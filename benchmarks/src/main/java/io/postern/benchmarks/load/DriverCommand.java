package io.postern.benchmarks.load;

import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * What a driver is told to do, as one line of its input.
 *
 * @param task the name of a workload, or of one of the driver's own steps
 * @param serverPid zero if the server is in the driver's JVM, or its CPU time is of no interest
 * @param amount the depth of a backlog, or the messages a second of a paced workload
 */
public record DriverCommand(
    String task,
    String factory,
    String url,
    long serverPid,
    long warmUpMs,
    long measuredMs,
    int bytes,
    long amount) {

  static DriverCommand parse(String line) {
    String[] words = line.split("\t", -1);
    return new DriverCommand(
        words[0],
        words[1],
        words[2],
        Long.parseLong(words[3]),
        Long.parseLong(words[4]),
        Long.parseLong(words[5]),
        Integer.parseInt(words[6]),
        Long.parseLong(words[7]));
  }

  public String line() {
    return Stream.of(task, factory, url, serverPid, warmUpMs, measuredMs, bytes, amount)
        .map(Object::toString)
        .collect(Collectors.joining("\t"));
  }
}
