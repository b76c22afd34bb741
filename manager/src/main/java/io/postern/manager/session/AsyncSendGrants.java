package io.postern.manager.session;

import io.postern.manager.routing.Capacity;
import io.postern.manager.routing.Route;
import io.postern.manager.turn.Scheduler;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/**
 * Tracks which clients have cached {@code Checked} answers, and invalidates those.
 *
 * <p>A client sends non-persistent messages asynchronously only under a grant, which guarantees
 * room for them. Grants are revoked while there is still room for all that may be in flight: a full
 * send window for each recent asynchronous sender, and one more.
 *
 * <p>Owned by the core's thread.
 */
public final class AsyncSendGrants {
  /** The send window of a client's session, as docs/protocol.md states it. */
  private static final int WINDOW_BYTES = 2 * 1024 * 1024;

  private static final int WINDOW_MESSAGES = 11_000;
  private static final int PERIOD_MS = 1000;

  private final Capacity capacity;
  private final Scheduler.Timer nextPeriod;
  private final Set<ServerClient> cachingClients = new LinkedHashSet<>();

  /** Clients that got no grant only because room was short. */
  private final Set<ServerClient> awaitingRoom = new LinkedHashSet<>();

  /** Clients with a grant on a topic, where each message makes many copies. */
  private final Set<ServerClient> publishing = new LinkedHashSet<>();

  /** An upper bound on the copies for any of those topics. Every new subscription raises it. */
  private long maxCopies;

  private long subscriptionsVersion;
  private boolean anyGranted;
  private long period = 1;
  private int senders;
  private int sendersOfLastPeriod;

  public AsyncSendGrants(Capacity capacity, Scheduler scheduler) {
    this.capacity = capacity;
    nextPeriod = scheduler.timer(this::endPeriod);
  }

  /**
   * Records that a client caches a route, and returns the longest message that it may send
   * asynchronously, or -1.
   */
  int grant(ServerClient client, Route route) {
    cachingClients.add(client);
    int copies = capacity.copiesOn(route);
    if (route.maxAsyncLength() >= 0 && !hasRoomForWindows(copies)) {
      awaitingRoom.add(client);
      nextPeriod.scheduleWithin(PERIOD_MS);
      return -1;
    }
    anyGranted = true;
    if (route.queue() == null && route.maxAsyncLength() >= 0) {
      countNewSubscriptions();
      maxCopies = publishing.isEmpty() ? copies : Math.max(maxCopies, copies);
      publishing.add(client);
    }
    return Math.min(route.maxAsyncLength(), capacity.longestPromisedBytes());
  }

  /**
   * Counts an asynchronous send.
   *
   * @param lastPeriod what this returned for the session's previous one, or zero
   */
  long sentAsync(long lastPeriod) {
    if (lastPeriod != period) {
      senders++;
      nextPeriod.scheduleWithin(PERIOD_MS);
    }

    return period;
  }

  private boolean hasRoomForWindows(long copies) {
    long windows = Math.max(senders, sendersOfLastPeriod) + 1L;
    return capacity.hasRoomFor(
        windows * WINDOW_MESSAGES * Math.max(1, copies),
        windows * WINDOW_BYTES + capacity.longestPromisedBytes());
  }

  /** Revokes the grants for which room has run short. */
  public void revokeIfShort() {
    if (anyGranted && !hasRoomForWindows(1)) {
      invalidateAll();
    } else if (!publishing.isEmpty()) {
      countNewSubscriptions();
      if (!hasRoomForWindows(maxCopies)) {
        List.copyOf(publishing).forEach(this::invalidate);
      }
    }
  }

  private void countNewSubscriptions() {
    maxCopies += capacity.version() - subscriptionsVersion;
    subscriptionsVersion = capacity.version();
  }

  private void endPeriod() {
    period++;
    sendersOfLastPeriod = senders;
    senders = 0;
    if (hasRoomForWindows(1)) {
      awaitingRoom.forEach(this::invalidate);
      awaitingRoom.clear();
    }
    if (sendersOfLastPeriod > 0 || !awaitingRoom.isEmpty()) {
      nextPeriod.scheduleWithin(PERIOD_MS);
    }
  }

  private void invalidate(ServerClient client) {
    publishing.remove(client);
    if (cachingClients.remove(client)) {
      client.invalidateRoutes();
    }
  }

  public void invalidateAll() {
    anyGranted = false;
    cachingClients.forEach(ServerClient::invalidateRoutes);
    cachingClients.clear();
    publishing.clear();
    awaitingRoom.clear();
  }

  void remove(ServerClient client) {
    cachingClients.remove(client);
    publishing.remove(client);
    awaitingRoom.remove(client);
  }
}
