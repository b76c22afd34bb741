package io.postern.server;

import java.util.concurrent.TimeUnit;

/** Shows the progress of long work on standard error. Short work shows nothing. */
final class ProgressLine implements AutoCloseable {
  private final boolean terminal = Output.terminal() != null;
  private final long intervalNs = TimeUnit.MILLISECONDS.toNanos(terminal ? 250 : 5000);
  private final String unit;
  private long shownAtNs = System.nanoTime();
  private boolean shown;

  ProgressLine(String unit) {
    this.unit = unit;
  }

  /** Takes a total of zero if that is not known. */
  void reached(long done, long total) {
    if (System.nanoTime() - shownAtNs >= intervalNs) {
      shownAtNs = System.nanoTime();
      shown = true;
      String whole = total == 0 ? "" : " of " + Output.count(total);
      System.err.printf(terminal ? "\r%s%s %s" : "%s%s %s%n", Output.count(done), whole, unit);
    }
  }

  /** For a line whose unit is MB, and work that counts bytes. */
  void reachedBytes(long done, long total) {
    reached(done >> 20, total >> 20);
  }

  @Override
  public void close() {
    if (shown && terminal) {
      System.err.print("\r\033[K");
    }
  }
}
