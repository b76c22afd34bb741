package io.postern.manager.session;

import io.postern.manager.routing.Capacity;
import io.postern.manager.routing.Route;
import io.postern.manager.turn.Alarm;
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
final class CheckedRoutes {
  /** The send window of a client's session, as docs/protocol.md states it. */
  private static final int WINDOW_BYTES = 2 * 1024 * 1024;

  private static final int WINDOW_MESSAGES = 11_000;
  private static final int PERIOD_MS = 1000;

  private final Capacity capacity;
  private final Alarm nextPeriod;
  private final Set<Client> remembering = new LinkedHashSet<>();

  /** Those that were promised nothing, only because room was short. */
  private final Set<Client> awaitingRoom = new LinkedHashSet<>();

  /** Those that were promised room on a topic, where each message makes many copies. */
  private final Set<Client> publishing = new LinkedHashSet<>();

  /** The most copies on any of those topics, if each new subscription since is for that topic. */
  private long mostCopies;

  private long subscriptionsVersion;
  private boolean anyPromised;
  private long period = 1;
  private int senders;
  private int sendersOfLastPeriod;

  CheckedRoutes(Capacity capacity, Scheduler scheduler) {
    this.capacity = capacity;
    nextPeriod = new Alarm(scheduler, this::endPeriod);
  }

  /** Notes that a client is told of a route, and gives the longest message that it is promised. */
  int promise(Client client, Route route) {
    remembering.add(client);
    int copies = capacity.copiesOn(route);
    if (route.unawaitedLength() >= 0 && !hasRoomForWindows(copies)) {
      awaitingRoom.add(client);
      nextPeriod.ringWithin(PERIOD_MS);
      return -1;
    }
    anyPromised = true;
    if (route.queue() == null && route.unawaitedLength() >= 0) {
      countNewSubscriptions();
      mostCopies = publishing.isEmpty() ? copies : Math.max(mostCopies, copies);
      publishing.add(client);
    }
    return Math.min(route.unawaitedLength(), capacity.longestPromisedBytes());
  }

  /**
   * Notes a send that relied on a promise.
   *
   * @param lastPeriod what this returned for the session's previous one, or zero
   */
  long sentUnawaited(long lastPeriod) {
    if (lastPeriod != period) {
      senders++;
      nextPeriod.ringWithin(PERIOD_MS);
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
  void review() {
    if (anyPromised && !hasRoomForWindows(1)) {
      invalidateAll();
    } else if (!publishing.isEmpty()) {
      countNewSubscriptions();
      if (!hasRoomForWindows(mostCopies)) {
        List.copyOf(publishing).forEach(this::invalidate);
      }
    }
  }

  private void countNewSubscriptions() {
    mostCopies += capacity.version() - subscriptionsVersion;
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
      nextPeriod.ringWithin(PERIOD_MS);
    }
  }

  private void invalidate(Client client) {
    publishing.remove(client);
    if (remembering.remove(client)) {
      client.sendStale();
    }
  }

  void invalidateAll() {
    anyPromised = false;
    remembering.forEach(Client::sendStale);
    remembering.clear();
    publishing.clear();
    awaitingRoom.clear();
  }

  void remove(Client client) {
    remembering.remove(client);
    publishing.remove(client);
    awaitingRoom.remove(client);
  }
}
