package io.postern.manager.turn;

import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.NavigableSet;
import java.util.TreeSet;

/**
 * Work for a later turn. A delay is measured on the monotonic clock, and a time of day, such as an
 * expiry, on the wall clock.
 *
 * <p>Owned by the core's thread.
 */
public final class Scheduler {
  /** The most timers of each clock that one turn runs, so that a burst does not stall the loop. */
  private static final int TIMERS_PER_TURN = 4096;

  /** The wall clock can be set forward during a sleep, so it is read at least this often. */
  private static final int WALL_CLOCK_CHECK_MS = 1000;

  private static final Comparator<Timer> DUE_FIRST =
      Comparator.<Timer>comparingLong(timer -> timer.atMs).thenComparingLong(timer -> timer.number);

  private final Host host;
  private final ArrayDeque<Runnable> tasks = new ArrayDeque<>();
  private final NavigableSet<Timer> monotonicTimers = new TreeSet<>(DUE_FIRST);
  private final NavigableSet<Timer> wallTimers = new TreeSet<>(DUE_FIRST);
  private long timersMade;

  public Scheduler(Host host) {
    this.host = host;
  }

  /** The wall clock, for time stamps, expiry and delivery times. It can step either way. */
  public long nowMs() {
    return host.nowMs();
  }

  /** The monotonic clock, for timeouts and back-off. Only its differences mean anything. */
  public long monotonicMs() {
    return Math.floorDiv(host.nowNs(), 1_000_000);
  }

  /** Runs a task in the next turn, which comes as soon as waiting input has been read. */
  public void soon(Runnable task) {
    tasks.add(task);
  }

  /** Runs a task once the wall clock has reached a time. */
  public Timer at(long wallMs, Runnable task) {
    return new Timer(wallTimers, wallMs, task);
  }

  /** Runs a task after a delay, whatever the wall clock does meanwhile. */
  public Timer after(long delayMs, Runnable task) {
    return new Timer(monotonicTimers, monotonicMs() + delayMs, task);
  }

  public void runDue() {
    for (int left = tasks.size(); left > 0; left--) {
      tasks.remove().run();
    }
    if (!monotonicTimers.isEmpty()) {
      runDue(monotonicTimers, monotonicMs());
    }
    if (!wallTimers.isEmpty()) {
      runDue(wallTimers, nowMs());
    }
  }

  private static void runDue(NavigableSet<Timer> timers, long nowMs) {
    for (int left = TIMERS_PER_TURN;
        left > 0 && !timers.isEmpty() && timers.first().atMs <= nowMs;
        left--) {
      Timer timer = timers.first();
      timer.cancel();
      timer.task.run();
    }
  }

  /** How long until the next turn is needed: zero for at once, {@link Long#MAX_VALUE} for never. */
  public long sleepMs() {
    long sleepMs = tasks.isEmpty() ? Long.MAX_VALUE : 0;
    if (!monotonicTimers.isEmpty()) {
      sleepMs = Math.min(sleepMs, monotonicTimers.first().atMs - monotonicMs());
    }
    if (!wallTimers.isEmpty()) {
      long leftMs = Math.max(0, wallTimers.first().atMs) - nowMs();
      sleepMs = Math.min(sleepMs, Math.min(leftMs, WALL_CLOCK_CHECK_MS));
    }
    return Math.max(0, sleepMs);
  }

  /** A task that runs once, unless it is cancelled first. */
  public final class Timer {
    private final NavigableSet<Timer> timers;
    private final long atMs;
    private final long number = timersMade++;
    private final Runnable task;

    private Timer(NavigableSet<Timer> timers, long atMs, Runnable task) {
      this.timers = timers;
      this.atMs = atMs;
      this.task = task;
      timers.add(this);
    }

    public void cancel() {
      timers.remove(this);
    }
  }
}
