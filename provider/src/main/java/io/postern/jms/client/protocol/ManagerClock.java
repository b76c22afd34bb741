package io.postern.jms.client.protocol;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.postern.transport.frame.ConnectionFrame.InquireTime;
import io.postern.transport.frame.ManagerFrame.Time;
import org.jspecify.annotations.Nullable;

/**
 * An estimate of the queue manager's clock: a reading, advanced by the monotonic clock. A stale one
 * is refreshed only when the time is needed. All but {@link #refresh} may be called at any time.
 */
public final class ManagerClock {
  /** How long a reading is trusted, since the queue manager's clock may be stepped. */
  private static final long FRESH_MS = 2000;

  /** Allows for clocks that tick coarsely. */
  private static final long TOLERANCE_MS = 20;

  private final Outbound outbound;
  private final Environment environment;

  /** Null if the queue manager speaks protocol version 1, and this machine's clock has to do. */
  private volatile @Nullable Reading reading;

  private volatile Request refreshing = Request.NONE;

  private record Reading(long managerMs, long askedNs, long answeredNs, long localMs) {
    long advancedFrom(long fromNs, long nowNs) {
      return managerMs + NANOSECONDS.toMillis(nowNs - fromNs);
    }
  }

  ManagerClock(Outbound outbound, Environment environment) {
    this.outbound = outbound;
    this.environment = environment;
  }

  void connected(Provider.LoggedIn login) {
    reading = login.welcome().hasClock() ? read(login.welcome().nowMs(), login.askedNs()) : null;
  }

  private Reading read(long managerMs, long askedNs) {
    return new Reading(managerMs, askedNs, environment.nowNs(), environment.wallClockMs());
  }

  /** The queue manager's time: the local wall clock, unless the reading shows that to be wrong. */
  public long nowMs() {
    Reading last = reading;
    long localMs = environment.wallClockMs();
    if (last == null) {
      return localMs;
    }
    long nowNs = environment.nowNs();
    long earliestMs = last.advancedFrom(last.answeredNs(), nowNs);
    long latestMs = last.advancedFrom(last.askedNs(), nowNs);
    if (localMs < earliestMs - TOLERANCE_MS) {
      return earliestMs;
    }
    return localMs > latestMs + TOLERANCE_MS ? latestMs : localMs;
  }

  /** Whether the last reading says that a time has certainly come. */
  boolean hasReached(long timeMs) {
    Reading last = reading;
    return timeMs
        <= (last == null ? nowMs() : last.advancedFrom(last.answeredNs(), environment.nowNs()));
  }

  /** False once the reading is old or the local clock has stepped, as the other may have too. */
  public boolean isFresh() {
    Reading last = reading;
    if (last == null) {
      return true;
    }
    long ageMs = NANOSECONDS.toMillis(environment.nowNs() - last.answeredNs());
    long driftMs = environment.wallClockMs() - last.localMs() - ageMs;
    return ageMs < FRESH_MS && Math.abs(driftMs) <= TOLERANCE_MS;
  }

  public boolean needsRefresh() {
    return refreshing.isDone() && !isFresh();
  }

  /** Asks for another reading, unless one is on its way or none is needed. */
  public Request refresh() {
    // Decided once: a pause between reading the two local clocks makes a reading seem stale.
    boolean fresh = isFresh();
    if (!fresh && refreshing.isDone()) {
      long askedNs = environment.nowNs();
      Request inquiry = outbound.ask(InquireTime::new);
      refreshing = inquiry.on(Time.class, time -> reading = read(time.nowMs(), askedNs));
    }
    return fresh ? Request.NONE : refreshing;
  }

  /** A command that ends with a fresh reading, from which a deadline can be counted. */
  public ClientCommand whenFresh() {
    return new ClientCommand(null, ClientCommand.IfLost.REPEAT, this::refresh);
  }
}
