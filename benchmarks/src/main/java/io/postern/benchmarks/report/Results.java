package io.postern.benchmarks.report;

import io.postern.benchmarks.load.Measurement;
import io.postern.benchmarks.load.Workload;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** The samples of a CSV file, which is saved at every change. One thread owns it. */
public final class Results {
  private final Path file;
  private final List<Sample> samples = new ArrayList<>();

  private Results(Path file) {
    this.file = file;
  }

  public static Results open(Path file) throws IOException {
    Results results = new Results(file);
    if (Files.exists(file)) {
      Files.readAllLines(file).stream()
          .skip(1)
          .filter(line -> !line.isBlank())
          .map(Sample::parse)
          .forEach(results.samples::add);
    }
    return results;
  }

  /** Saves a sample, and shows it on standard error. */
  public void add(Sample sample) throws IOException {
    System.err.println(sample);
    samples.add(sample);
    save();
  }

  public void forget(Workload workload, List<String> servers) throws IOException {
    samples.removeIf(sample -> sample.workload() == workload && servers.contains(sample.server()));
    save();
  }

  private void save() throws IOException {
    Path draft = Path.of(file + ".new");
    Files.write(
        draft,
        Stream.concat(Stream.of(Sample.HEADER), samples.stream().map(Sample::line)).toList());
    Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
  }

  public boolean has(Workload workload, String server, int round) {
    return of(workload)
        .anyMatch(sample -> sample.server().equals(server) && sample.round() == round);
  }

  boolean has(Workload workload) {
    return of(workload).findAny().isPresent();
  }

  public List<Sample> failures() {
    return samples.stream().filter(sample -> !sample.succeeded()).toList();
  }

  /** Postern has no figure for a workload that it failed in any round. */
  Optional<ServerResult> ours(Workload workload) {
    boolean sound = of(workload).filter(Sample::isOurs).allMatch(Sample::succeeded);
    return byServer(workload, Sample::isOurs).filter(result -> sound).findAny();
  }

  public Optional<ServerResult> bestPeer(Workload workload) {
    return bestPeer(workload, server -> true);
  }

  /**
   * The peer with the best median among those with the most rounds, so one lucky round cannot win.
   */
  public Optional<ServerResult> bestPeer(Workload workload, Predicate<String> among) {
    int sign = workload.category().countsMessages() ? 1 : -1;
    return byServer(workload, sample -> !sample.isOurs() && among.test(sample.server()))
        .max(
            Comparator.<ServerResult>comparingInt(result -> result.measurements().size())
                .thenComparingDouble(result -> sign * result.value().median()));
  }

  /** How many times better than the best peer Postern is, if both have a figure above zero. */
  Optional<Double> ratio(Workload workload) {
    double ours = ours(workload).map(result -> result.value().median()).orElse(0.0);
    double peer = bestPeer(workload).map(result -> result.value().median()).orElse(0.0);
    if (ours <= 0 || peer <= 0) {
      return Optional.empty();
    }
    return Optional.of(workload.category().countsMessages() ? ours / peer : peer / ours);
  }

  private Stream<ServerResult> byServer(Workload workload, Predicate<Sample> wanted) {
    Map<String, List<Measurement>> byServer = new LinkedHashMap<>();
    for (Sample sample : of(workload).filter(wanted.and(Sample::succeeded)).toList()) {
      byServer
          .computeIfAbsent(sample.server(), name -> new ArrayList<>())
          .add(sample.measurement());
    }
    return byServer.entrySet().stream()
        .map(entry -> new ServerResult(entry.getKey(), entry.getValue()));
  }

  private Stream<Sample> of(Workload workload) {
    return samples.stream().filter(sample -> sample.workload() == workload);
  }
}
