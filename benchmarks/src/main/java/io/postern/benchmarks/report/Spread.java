package io.postern.benchmarks.report;

import java.util.List;
import java.util.Locale;

/** The median and range of some figures. */
public record Spread(double median, double least, double most) {
  public static Spread of(List<Double> figures) {
    List<Double> sorted = figures.stream().sorted().toList();
    int last = sorted.size() - 1;
    return new Spread(
        (sorted.get(last / 2) + sorted.get((last + 1) / 2)) / 2, sorted.get(0), sorted.get(last));
  }

  /** A figure with at least three digits. */
  static String text(double figure) {
    String format = figure >= 100 ? "%,.0f" : figure >= 10 ? "%.1f" : "%.2f";
    return String.format(Locale.ROOT, format, figure);
  }

  @Override
  public String toString() {
    return least == most
        ? text(median)
        : "%s (%s to %s)".formatted(text(median), text(least), text(most));
  }
}
