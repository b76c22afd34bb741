package io.postern.manager.status;

/** The part of a {@link QueueStatus} that shows traffic. Puts and gets count from the start. */
public record QueueCounts(String name, long depth, long consumers, long puts, long gets) {
  /** Messages a second. */
  public record Rates(double puts, double gets) {}

  /** A queue that was cleared counts from zero again, so a negative rate is given as zero. */
  public Rates ratesSince(QueueCounts before, long elapsedNs) {
    return new Rates(
        1e9 * (double) Math.max(0, puts - before.puts) / (double) elapsedNs,
        1e9 * (double) Math.max(0, gets - before.gets) / (double) elapsedNs);
  }
}
