package io.postern.jms.client;

/**
 * How many messages a consumer should hold ahead of the application: as many as it gets through in
 * a moment. It starts with none. The connection's monitor guards it.
 */
final class Prefetch {
  private static final long HORIZON_NS = 50_000_000;
  private static final int SMOOTHING = 16;

  private int cap;
  private int window;
  private long averageNs;
  private long handedAtNs;
  private boolean working;

  Prefetch(int cap) {
    this.cap = cap;
  }

  int window() {
    return window;
  }

  void handedOver() {
    long nowNs = System.nanoTime();
    finished(nowNs);
    handedAtNs = nowNs;
    working = true;
  }

  /** The application wants a message and there is none. Its wait does not count as work. */
  void starved() {
    if (working) {
      finished(System.nanoTime());
    }
  }

  void disable() {
    cap = 0;
  }

  void reset() {
    window = 0;
  }

  private void finished(long nowNs) {
    if (working) {
      working = false;
      long spentNs = Math.min(nowNs - handedAtNs, 2 * HORIZON_NS);
      averageNs = averageNs == 0 ? spentNs : averageNs + (spentNs - averageNs) / SMOOTHING;
      long wanted = HORIZON_NS / Math.max(1, averageNs);
      window = (int) Math.min(wanted, Math.min(cap, 2L * window + 1));
    }
  }
}
