package io.postern.benchmarks.report;

import io.postern.benchmarks.load.Group;
import io.postern.benchmarks.load.Workload;
import java.util.LinkedHashMap;
import java.util.Map;

/** A bar for each workload's ratio to the best peer, on a base-2 logarithmic scale. */
public final class Chart {
  private static final int WIDTH = 860;
  private static final int LEFT = 370;
  private static final int RIGHT = WIDTH - 60;
  private static final int TOP = 72;
  private static final int ROW = 20;
  private static final int BAR = 13;
  private static final int GOAL = 2;

  private final Map<Workload, Double> ratios;
  private final int firstDoubling;
  private final int lastDoubling;

  public Chart(Map<Workload, Double> all) {
    ratios = new LinkedHashMap<>(all);
    ratios.keySet().removeIf(workload -> workload.group() == Group.FOOTPRINT);
    var doublings = ratios.values().stream().mapToDouble(Chart::doublings).summaryStatistics();
    firstDoubling = (int) Math.floor(Math.min(-1, doublings.getMin()));
    lastDoubling = (int) Math.ceil(Math.max(2, doublings.getMax()));
  }

  public String svg() {
    StringBuilder rows = new StringBuilder();
    int y = TOP;
    String heading = "";
    for (var entry : ratios.entrySet()) {
      if (!heading(entry.getKey()).equals(heading)) {
        heading = heading(entry.getKey());
        y += ROW / 2;
        rows.append(text(LEFT - 12, y + BAR - 2, "text-anchor='end' font-weight='bold'", heading));
        y += ROW;
      }
      rows.append(row(y, entry.getKey(), entry.getValue()));
      y += ROW;
    }
    return "<svg xmlns='http://www.w3.org/2000/svg' width='%s' height='%s' viewBox='0 0 %1$s %2$s'"
            .formatted(WIDTH, y + ROW)
        + " font-family='Helvetica, Arial, sans-serif' font-size='12' fill='#24292f'>\n"
        + "<rect width='100%' height='100%' fill='#fff'/>\n"
        + text(
            20, 30, "font-size='16' font-weight='bold'", "Postern as a multiple of the best peer")
        + grid(y)
        + rows
        + "</svg>\n";
  }

  private static String heading(Workload workload) {
    String disk = workload.setup().hasSlowDisk() ? ", slow disk" : ", quick disk";
    return switch (workload.group()) {
      case MAIN -> "Main workloads" + disk;
      case LATENCY -> "99th percentile of latency" + disk;
      case REPLICATED -> "Replicated" + disk;
      case AMQP -> "AMQP" + disk;
      default -> "Other sizes, interfaces and conditions";
    };
  }

  private String grid(int bottom) {
    StringBuilder lines = new StringBuilder();
    for (int doubling = firstDoubling; doubling <= lastDoubling; doubling++) {
      String style =
          switch (doubling) {
            case 0 -> "stroke='#24292f'";
            case 1 -> "stroke='#24292f' stroke-dasharray='4 3'";
            default -> "stroke='#e1e4e8'";
          };
      int x = x(Math.pow(2, doubling));
      String label = doubling < 0 ? "1/" + (1L << -doubling) : "" + (1L << doubling);
      lines.append("<path d='M%s %sV%s' %s/>\n".formatted(x, TOP, bottom, style));
      lines.append(text(x, TOP - 8, "text-anchor='middle'", label + "×"));
    }
    return lines.toString();
  }

  private String row(int y, Workload workload, double ratio) {
    int from = Math.min(x(1), x(ratio));
    int to = Math.max(x(1), x(ratio));
    int baseline = y + BAR - 2;
    return text(LEFT - 12, baseline, "text-anchor='end'", workload.title())
        + "<rect x='%s' y='%s' width='%s' height='%s' fill='%s'/>\n"
            .formatted(from, y, Math.max(1, to - from), BAR, colour(ratio))
        + text(
            to + 5,
            baseline,
            "stroke='#fff' stroke-width='4' paint-order='stroke'",
            Spread.text(ratio));
  }

  private static String colour(double ratio) {
    if (ratio < 1) {
      return "#c8442f";
    }
    return ratio < GOAL ? "#e0a030" : "#2a7f9e";
  }

  private static String text(int x, int y, String style, String words) {
    return "<text x='%s' y='%s' %s>%s</text>\n".formatted(x, y, style, words);
  }

  private int x(double ratio) {
    return LEFT
        + (int)
            Math.round(
                (doublings(ratio) - firstDoubling)
                    * (RIGHT - LEFT)
                    / (lastDoubling - firstDoubling));
  }

  private static double doublings(double ratio) {
    return Math.log(ratio) / Math.log(2);
  }
}
