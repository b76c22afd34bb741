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
  /** A peer is far behind below this share of the best peer's rate. */
  private static final double FAR_BEHIND = 0.7;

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
    samples.removeIf(
        sample -> sample.workload().equals(workload) && servers.contains(sample.server()));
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

  /** The peer with the best median of all the rounds that it has run. */
  public Optional<ServerResult> bestPeer(Workload workload) {
    int sign = workload.group().countsMessages() ? 1 : -1;
    return byServer(workload, sample -> !sample.isOurs())
        .max(Comparator.comparingDouble(result -> sign * result.value().median()));
  }

  /** Whether none of a peer's rounds has come near the best peer's median rate. */
  public boolean isFarBehind(Workload workload, String peer) {
    double best = bestPeer(workload).map(result -> result.value().median()).orElse(0.0);
    return workload.group().countsMessages()
        && byServer(workload, sample -> sample.server().equals(peer))
            .noneMatch(result -> result.value().most() >= FAR_BEHIND * best);
  }

  /** Postern's median, if it has one. */
  Optional<Double> ourMedian(Workload workload) {
    return ours(workload).map(result -> result.value().median());
  }

  /** How many times better than the best peer Postern is, if both have a figure above zero. */
  Optional<Double> ratio(Workload workload) {
    double ours = ourMedian(workload).orElse(0.0);
    double peer = bestPeer(workload).map(result -> result.value().median()).orElse(0.0);
    if (ours <= 0 || peer <= 0) {
      return Optional.empty();
    }
    return Optional.of(workload.group().countsMessages() ? ours / peer : peer / ours);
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
    return samples.stream().filter(sample -> sample.workload().equals(workload));
  }
}
