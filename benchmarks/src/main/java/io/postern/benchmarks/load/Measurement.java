package io.postern.benchmarks.load;

import java.util.Arrays;
import java.util.Locale;

/**
 * What one run of a workload measured. What does not apply is zero.
 *
 * @param value the figure that products are ranked by, in the unit of its workload
 * @param cpuUs the CPU time of server and driver together, for each message
 * @param medianUs the median latency of a paced workload, whose value is the 99th percentile
 * @param pace the messages a second that a paced workload sent
 * @param stealPercent the share of the cores' time that their host took away meanwhile
 */
public record Measurement(
    double value, double cpuUs, double medianUs, double pace, double stealPercent) {
  public static final int MAX_STEAL_PERCENT = 3;
  public static final Measurement NONE = of(0);

  public static Measurement of(double value) {
    return new Measurement(value, 0, 0, 0, 0);
  }

  public static Measurement parse(String text) {
    double[] numbers =
        Arrays.stream(text.split(",", -1)).mapToDouble(Double::parseDouble).toArray();
    return new Measurement(numbers[0], numbers[1], numbers[2], numbers[3], numbers[4]);
  }

  Measurement withSteal(double percent) {
    return new Measurement(value, cpuUs, medianUs, pace, percent);
  }

  /** From a rate of copies, that of the messages which they are copies of. */
  Measurement ofOriginals(int copies) {
    return new Measurement(value / copies, cpuUs * copies, medianUs, pace, stealPercent);
  }

  public boolean isDisturbed() {
    return stealPercent > MAX_STEAL_PERCENT;
  }

  public String text() {
    return String.format(
        Locale.ROOT, "%.2f,%.2f,%.0f,%.0f,%.1f", value, cpuUs, medianUs, pace, stealPercent);
  }
}
