package io.postern.manager.session;

import io.postern.manager.routing.Capacity;
import io.postern.manager.routing.Route;
import io.postern.manager.turn.ResettableTimer;
import io.postern.manager.turn.Scheduler;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/**
 * Which clients remember what they were told of a destination, and when they must ask again.
 *
 * <p>A client sends non-persistent messages without waiting only while it has been promised room
 * for them. The promise is withdrawn while there is still room for all that may be on its way: a
 * full send window of each session that has lately sent in that manner, and of one more.
 *
 * <p>Owned by the core's thread.
 */
final class AsyncSendGrants {
  /** The send window of a client's session, as docs/protocol.md states it. */
  private static final int WINDOW_BYTES = 2 * 1024 * 1024;

  private static final int WINDOW_MESSAGES = 11_000;
  private static final int PERIOD_MS = 1000;

  private final Capacity capacity;
  private final ResettableTimer nextPeriod;
  private final Set<ServerClient> cachingClients = new LinkedHashSet<>();

  /** Those that were promised nothing, only because room was short. */
  private final Set<ServerClient> awaitingRoom = new LinkedHashSet<>();

  /** Those that were promised room on a topic, where each message makes many copies. */
  private final Set<ServerClient> publishing = new LinkedHashSet<>();

  /** The most copies on any of those topics, if each new subscription since is for that topic. */
  private long maxCopies;

  private long subscriptionsVersion;
  private boolean anyGranted;
  private long period = 1;
  private int senders;
  private int sendersOfLastPeriod;

  AsyncSendGrants(Capacity capacity, Scheduler scheduler) {
    this.capacity = capacity;
    nextPeriod = new ResettableTimer(scheduler, this::endPeriod);
  }

  /** Notes that a client is told of a route, and gives the longest message that it is promised. */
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
   * Notes a send that relied on a promise.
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

  /** Withdraws the promises for which room has run short. */
  void revokeIfShort() {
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

  void invalidateAll() {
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
