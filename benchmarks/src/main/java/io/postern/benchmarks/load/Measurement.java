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
 */
public record Measurement(double value, double cpuUs, double medianUs, double pace) {
  public static final Measurement NONE = of(0);

  public static Measurement of(double value) {
    return new Measurement(value, 0, 0, 0);
  }

  public static Measurement parse(String text) {
    double[] numbers =
        Arrays.stream(text.split(",", -1)).mapToDouble(Double::parseDouble).toArray();
    return new Measurement(numbers[0], numbers[1], numbers[2], numbers[3]);
  }

  public String text() {
    return String.format(Locale.ROOT, "%.2f,%.2f,%.0f,%.0f", value, cpuUs, medianUs, pace);
  }
}
