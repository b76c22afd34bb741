package io.postern.manager.simulation;

import io.postern.transport.frame.BranchId;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** What clients did and were told. It is the oracle, and knows nothing of the queue manager. */
final class History {
  final Map<String, Copy> copies = new LinkedHashMap<>();
  final List<Unit> units = new ArrayList<>();
  final List<Invariant> invariants = Invariant.all();

  /** How many kinds of thing happened how often, to show that a run was worth something. */
  final Map<String, Integer> tally = new TreeMap<>();

  int messages;
  int lostLinks;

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
    State state = State.OPEN;
    BranchId branch;

    /** Whether one of its sends has been delivered. */
    boolean shown;

    /** Whether something that it took has been delivered since. */
    boolean undone;

    Unit(int client) {
      this.client = client;
    }

    @Override
    public String toString() {
      return state + " unit that sent " + sent + " and took " + taken;
    }
  }

  /** One message on one queue or subscription. */
  static final class Copy {
    final Draft draft;
    final String home;
    final Unit sender;
    final int restartsBefore;
    final int lostLinksBefore;
    Unit taker;
    int timesTaken;
    int timesTakenAtHome;

    Copy(Draft draft, String home, Unit sender, int restartsBefore, int lostLinksBefore) {
      this.draft = draft;
      this.home = home;
      this.sender = sender;
      this.restartsBefore = restartsBefore;
      this.lostLinksBefore = lostLinksBefore;
    }

    /** Whether only a fault in the queue manager could have removed it. */
    boolean mustStay() {
      return draft.persistent && draft.expiration == 0 && !mayBeConsumed();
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

  Unit begin(int client) {
    Unit unit = new Unit(client);
    units.add(unit);
    return unit;
  }

  void sent(Draft draft, Unit unit, int restarts) {
    for (String home : draft.to.isTopic() ? Workload.SUBSCRIPTIONS : List.of(draft.to.name())) {
      Copy copy = new Copy(draft, home, unit, restarts, lostLinks);
      copies.put(copy.toString(), copy);
      unit.sent.add(copy);
    }
  }

  void count(String event) {
    tally.merge(event, 1, Integer::sum);
  }
}
