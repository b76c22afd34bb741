package io.postern.manager.turn;

import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.NavigableSet;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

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

  private final Clock clock;
  private final ArrayDeque<Runnable> tasks = new ArrayDeque<>();
  private final NavigableSet<Timer> monotonicTimers = new TreeSet<>(DUE_FIRST);
  private final NavigableSet<Timer> wallTimers = new TreeSet<>(DUE_FIRST);
  private long timersSet;
  private long turnMs;

  public Scheduler(Clock clock) {
    this.clock = clock;
  }

  /** The wall clock, for time stamps, expiry and delivery times. It can step either way. */
  public long nowMs() {
    return clock.nowMs();
  }

  /** The wall clock, read at most once in a turn, for stamps that every message would pay for. */
  public long turnMs() {
    if (turnMs == 0) {
      turnMs = nowMs();
    }
    return turnMs;
  }

  public void endTurn() {
    turnMs = 0;
  }

  /** The monotonic clock, for timeouts and back-off. Only its differences mean anything. */
  public long monotonicMs() {
    return Math.floorDiv(clock.nowNs(), 1_000_000);
  }

  /** Runs a task in the next turn, which comes as soon as waiting input has been read. */
  public void soon(Runnable task) {
    tasks.add(task);
  }

  /** A timer that is not yet set. */
  public Timer timer(Runnable task) {
    return new Timer(task);
  }

  /** Runs a task after a delay, whatever the wall clock does meanwhile. */
  public Timer after(long delayMs, Runnable task) {
    Timer timer = new Timer(task);
    timer.scheduleWithin(delayMs);
    return timer;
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

  /** Runs a task once each time that it is set. While it is set, it must keep to one clock. */
  public final class Timer {
    private final Runnable task;
    private @Nullable NavigableSet<Timer> timers;
    private long atMs = Long.MAX_VALUE;
    private long number;

    private Timer(Runnable task) {
      this.task = task;
    }

    /** Makes sure that the task runs by this time of the wall clock. An earlier setting stands. */
    public void scheduleBy(long latestMs) {
      set(wallTimers, latestMs);
    }

    /** Makes sure that the task runs within this time. An earlier setting stands. */
    public void scheduleWithin(long delayMs) {
      set(monotonicTimers, monotonicMs() + delayMs);
    }

    private void set(NavigableSet<Timer> ofClock, long latestMs) {
      if (latestMs < atMs) {
        cancel();
        atMs = latestMs;
        number = timersSet++;
        timers = ofClock;
        ofClock.add(this);
      }
    }

    public boolean isSet() {
      return timers != null;
    }

    public void cancel() {
      if (timers != null) {
        timers.remove(this);
        timers = null;
        atMs = Long.MAX_VALUE;
      }
    }
  }
}
