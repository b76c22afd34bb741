package io.postern.manager.turn;

import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.TreeSet;

/** Work for a later turn: timers, and the next slices of long jobs. Owned by the core's thread. */
public final class Scheduler {
  /** The most timers that one turn runs, so that a crowd of them stalls nothing. */
  private static final int TIMERS_A_TURN = 4096;

  private final Host host;
  private final ArrayDeque<Runnable> chores = new ArrayDeque<>();
  private final TreeSet<Timer> timers =
      new TreeSet<>(
          Comparator.<Timer>comparingLong(timer -> timer.atMs)
              .thenComparingLong(timer -> timer.number));
  private long timersMade;

  public Scheduler(Host host) {
    this.host = host;
  }

  public long nowMs() {
    return host.nowMs();
  }

  /** Runs a task in the next turn, which comes as soon as waiting input has been read. */
  public void soon(Runnable chore) {
    chores.add(chore);
  }

  public Timer at(long atMs, Runnable task) {
    Timer timer = new Timer(atMs, timersMade++, task);
    timers.add(timer);
    return timer;
  }

  public Timer after(long delayMs, Runnable task) {
    return at(nowMs() + delayMs, task);
  }

  public void runDue() {
    for (int left = chores.size(); left > 0; left--) {
      chores.remove().run();
    }
    long nowMs = timers.isEmpty() ? 0 : nowMs();
    for (int left = TIMERS_A_TURN; left > 0 && firstTimerMs() <= nowMs; left--) {
      Timer timer = timers.first();
      timer.cancel();
      timer.task.run();
    }
  }

  /** When the next turn is needed: zero for at once, {@link Long#MAX_VALUE} for never. */
  public long nextTurnMs() {
    return chores.isEmpty() ? firstTimerMs() : 0;
  }

  private long firstTimerMs() {
    return timers.isEmpty() ? Long.MAX_VALUE : timers.first().atMs;
  }

  /** A delay that doubles with each failure after the first, up to a cap. */
  public static long backOffMs(long firstMs, int failures, long capMs) {
    return Math.min(capMs, firstMs << Math.min(failures - 1, 30));
  }

  /** A task that runs once, unless it is cancelled first. */
  public final class Timer {
    private final long atMs;
    private final long number;
    private final Runnable task;

    private Timer(long atMs, long number, Runnable task) {
      this.atMs = atMs;
      this.number = number;
      this.task = task;
    }

    public void cancel() {
      timers.remove(this);
    }
  }
}
