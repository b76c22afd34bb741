package io.postern.jms.client;

import io.postern.transport.frame.ConnectionFrame.InquireTime;
import io.postern.transport.frame.ManagerFrame.Time;
import io.postern.transport.net.ClockReading;
import jakarta.jms.JMSException;
import org.jspecify.annotations.Nullable;

/**
 * A connection's estimate of the queue manager's clock. A stale reading is refreshed only when the
 * time is needed, so an idle connection sends nothing. Any thread may call it.
 */
public final class ManagerClock {
  private final ClientConnection client;
  private final Signal updated;

  /** Null if the queue manager speaks protocol version 1, and this machine's clock has to do. */
  private volatile @Nullable ClockReading reading;

  private volatile boolean refreshing;

  ManagerClock(ClientConnection client) {
    this.client = client;
    updated = new Signal(client.lock);
  }

  /** The time by the last reading, with no waiting. It suits a timestamp. */
  public long nowMs() {
    ClockReading last = reading;
    if (last == null) {
      return System.currentTimeMillis();
    }
    if (!refreshing && !last.isFresh()) {
      synchronized (client.lock) {
        refresh();
      }
    }
    return last.nowMs();
  }

  /** The time by a fresh reading, for which it may wait. Deadlines are counted from this. */
  public long freshNowMs() throws JMSException {
    CallTimeout timeout = null;
    for (ClockReading last = reading; last != null && !last.isFresh(); last = reading) {
      timeout = timeout == null ? new CallTimeout(client) : timeout;
      boolean up;
      synchronized (client.lock) {
        client.checkAlive();
        if (isFreshOrAddWaiter()) {
          break;
        }
        up = client.isConnected();
        if (!up) {
          client.changes.addWaiter();
        }
      }
      client.flush(true);
      timeout.park(up);
    }
    return nowMs();
  }

  /** Whether the last reading says that a time has come. */
  boolean hasReached(long timeMs) {
    ClockReading last = reading;
    return timeMs <= (last == null ? System.currentTimeMillis() : last.earliestMs());
  }

  /** If the reading is stale, requests another and registers this thread. Call under the lock. */
  boolean isFreshOrAddWaiter() {
    ClockReading last = reading;
    if (last == null || last.isFresh()) {
      return true;
    }
    refresh();
    updated.addWaiter();
    return false;
  }

  private void refresh() {
    if (!refreshing && client.isConnected() && reading != null) {
      refreshing = true;
      long askedNs = System.nanoTime();
      PendingRequest request =
          client.requests.open(
              answered -> {
                if (answered.answer() instanceof Time time) {
                  set(new ClockReading(time.nowMs(), askedNs));
                }
              });
      client.write(new InquireTime(request.number));
    }
  }

  void set(@Nullable ClockReading latest) {
    reading = latest;
    refreshing = false;
    updated.wakeAll();
  }

  void transportLost() {
    set(reading);
  }
}
