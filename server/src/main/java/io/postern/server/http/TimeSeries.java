package io.postern.server.http;

import java.util.Arrays;
import java.util.stream.IntStream;

/**
 * Recent samples, oldest first. It never changes.
 *
 * @param puts messages a second
 * @param removals messages a second
 */
record TimeSeries(float[] depths, float[] puts, float[] removals) {
  static final int SAMPLES = 121;
  static final TimeSeries NONE = new TimeSeries(new float[0], new float[0], new float[0]);

  /** A run of zeros of each length, which all idle queues share. */
  private static final float[][] ZEROS =
      IntStream.rangeClosed(0, SAMPLES).mapToObj(float[]::new).toArray(float[][]::new);

  TimeSeries plus(double depth, double putRate, double removalRate) {
    return new TimeSeries(
        plus(depths, (float) depth),
        plus(puts, (float) putRate),
        plus(removals, (float) removalRate));
  }

  /** A full series of one value is reused, so that idle queues make no garbage. */
  private static float[] plus(float[] samples, float sample) {
    if (sample == 0 && isFlatAt(samples, 0)) {
      return ZEROS[Math.min(samples.length + 1, SAMPLES)];
    }
    if (samples.length == SAMPLES && isFlatAt(samples, sample)) {
      return samples;
    }
    float[] next =
        Arrays.copyOfRange(samples, samples.length == SAMPLES ? 1 : 0, samples.length + 1);
    next[next.length - 1] = sample;
    return next;
  }

  private static boolean isFlatAt(float[] samples, float value) {
    for (float sample : samples) {
      if (sample != value) {
        return false;
      }
    }
    return true;
  }

  static float last(float[] samples) {
    return samples.length == 0 ? 0 : samples[samples.length - 1];
  }
}
