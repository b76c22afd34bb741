package io.postern.manager.simulation;

import io.postern.transport.frame.BranchId;
import io.postern.transport.frame.ManagerFrame.Deliver;
import io.postern.transport.message.PropertyNames;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.LongSupplier;

/** What clients did and were told. It is the oracle, and knows nothing of the queue manager. */
final class History {
  final Map<String, Copy> copies = new LinkedHashMap<>();
  final List<Unit> units = new ArrayList<>();
  final List<Invariant> invariants = Invariant.all();

  boolean hasCopies;

  /** Null unless its messages carry duplicate ids. */
  Keys keys;

  int messages;
  int lostTransports;

  /** The clients that have lost a transport, on which the queue manager may still be sending. */
  final BitSet reconnecting = new BitSet();

  /** The latest time from which the wall clock has ever been set back. */
  long highestClockMs;

  private final LongSupplier wallClock;

  History(LongSupplier wallClock) {
    this.wallClock = wallClock;
  }

  /** What a client knows of a unit of work. */
  enum State {
    OPEN,
    PREPARED,
    IN_DOUBT,
    COMMITTED,
    ROLLED_BACK
  }

  /** A transaction, a send on its own or an acknowledgement. */
  static final class Unit {
    final int client;
    final List<Copy> sent = new ArrayList<>();
    final List<Copy> taken = new ArrayList<>();

    /** What it sent with a duplicate id that had been taken, and so made no copy. */
    final List<Draft> repeats = new ArrayList<>();

    State state = State.OPEN;
    BranchId branch;

    /** Whether one of its sends has been delivered. */
    boolean shown;

    /** Whether something that it took has been delivered since. */
    boolean undone;

    Unit(int client) {
      this.client = client;
    }

    boolean hasSent() {
      return !sent.isEmpty() || !repeats.isEmpty();
    }

    /** Whether what it took cannot be back on a queue. A prepare with sends may be refused. */
    boolean holdsWhatItTook() {
      return state == State.PREPARED || (state == State.OPEN && (branch == null || !hasSent()));
    }

    @Override
    public String toString() {
      return state + " unit that sent " + sent + " and took " + taken;
    }
  }

  /** One message on one queue or subscription. */
  final class Copy {
    final Draft draft;
    final String home;
    final Unit sender;
    final int restartsBefore;
    final int lostTransportsBefore;
    Unit taker;
    int timesTaken;
    int timesTakenAtHome;

    /** The latest time from which the wall clock has been set back since it was sent. */
    private long peakMs;

    Copy(Draft draft, String home, Unit sender, int restartsBefore, int lostTransportsBefore) {
      this.draft = draft;
      this.home = home;
      this.sender = sender;
      this.restartsBefore = restartsBefore;
      this.lostTransportsBefore = lostTransportsBefore;
    }

    /** Whether only a fault in the queue manager could have removed it. */
    boolean mustStay() {
      return draft.persistent && !mayHaveExpired() && !mayBeConsumed();
    }

    /** Whether a consumer has yet to get it. */
    boolean isOwed(Node node) {
      return sender.state == State.COMMITTED
          && (draft.persistent || restartsBefore == node.restarts)
          && !mayHaveExpired()
          && !mayBeConsumed()
          && !home.equals(Workload.IDLE);
    }

    boolean mayHaveExpired() {
      return draft.expiration != 0 && clockHasReached(draft.expiration);
    }

    boolean clockHasReached(long timeMs) {
      return timeMs <= Math.max(peakMs, wallClock.getAsLong());
    }

    int takingsAt(String place) {
      return place.equals(home) ? timesTakenAtHome : timesTaken - timesTakenAtHome;
    }

    boolean mayBeConsumed() {
      return taker != null && (taker.state == State.IN_DOUBT || taker.state == State.COMMITTED);
    }

    @Override
    public String toString() {
      return key(home, draft.number);
    }
  }

  /** The backout queue is part of the queue that it serves. */
  static String key(String place, int number) {
    return (place.equals(Workload.BACKOUT) ? Workload.SHARED : place) + "#" + number;
  }

  Copy copyOf(String place, Deliver delivery) {
    int number = Draft.numberOf(delivery.message());
    if (keys != null) {
      keys.checkNotRepeat(number);
    }
    return copies.get(key(place, number));
  }

  Unit begin(int client) {
    Unit unit = new Unit(client);
    units.add(unit);
    return unit;
  }

  void sent(Draft draft, Unit unit, int restarts) {
    if (keys != null && !keys.giveTo(draft, unit)) {
      return;
    }
    for (String home : draft.to.isTopic() ? Workload.SUBSCRIPTIONS : List.of(draft.to.name())) {
      add(new Copy(draft, home, unit, restarts, lostTransports));
    }
    if (hasCopies && draft.to.isTopic()) {
      add(new Copy(copyOf(draft, draft.expiration), Workload.FED, unit, restarts, lostTransports));
    } else if (hasCopies && draft.to.name().equals(Workload.SOLE)) {
      add(new Copy(copyOf(draft, 0), Workload.AUDIT, unit, restarts, lostTransports));
    }
  }

  private void add(Copy copy) {
    copies.put(copy.toString(), copy);
    copy.sender.sent.add(copy);
  }

  /** What a SUB or a stream makes of a message, which asks for no reports. */
  private static Draft copyOf(Draft original, long expiration) {
    Draft copy = new Draft(original.number, original.to).priority(original.priority);
    copy.properties.putAll(original.properties);
    PropertyNames.REPORTS.forEach(copy.properties::remove);
    copy.persistent = original.persistent;
    copy.replyTo = original.replyTo;
    copy.expiration = expiration;
    copy.deliveryTime = original.deliveryTime;
    copy.bodyBytes = original.bodyBytes;
    return copy;
  }

  /** The wall clock is about to step. */
  void noteWallClock() {
    highestClockMs = Math.max(highestClockMs, wallClock.getAsLong());
    copies.values().forEach(copy -> copy.peakMs = Math.max(copy.peakMs, wallClock.getAsLong()));
  }
}
