package io.postern.manager.simulation;

import io.postern.manager.simulation.History.Copy;
import io.postern.manager.simulation.History.State;
import io.postern.manager.simulation.History.Unit;
import io.postern.manager.state.DurableState;
import io.postern.manager.state.JournalRecord.Placement;
import io.postern.manager.state.JournalRecord.Registered;
import io.postern.manager.state.Slots;
import io.postern.store.Journal;
import io.postern.store.SimulatedDisk;
import io.postern.store.SteppedJournal;
import io.postern.transport.frame.ManagerFrame.Deliver;
import io.postern.transport.frame.ManagerFrame.Resumed;
import io.postern.transport.message.PropertyNames;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** A promise of the queue manager and its client, checked against what applications know. */
abstract class Invariant {
  static List<Invariant> all() {
    return List.of(
        new NoConfirmedMessageIsLost(),
        new NothingSettledComesBack(),
        new TransactionsAreAtomic(),
        new NothingShowsBeforeItIsDurable(),
        new WhatWasSeenIsMarkedRedelivered(),
        new PrefetchIsNoBackout(),
        new ResumedTellsTheTruth(),
        new OutcomesAreTrue(),
        new OrderIsKeptThroughRollbacks(),
        new GroupsHaveOneConsumer(),
        new DeliveriesAreAsSent(),
        new ReplayEqualsLiveState(),
        new FolderStaysBounded(),
        new BudgetIsNeverOverdrawn(),
        new ConsumersCanAlwaysDrain(),
        new ReplicasAgree(),
        new AllMemoryComesBack());
  }

  /** The queue manager is new, and has had no client. */
  void started(Node node) {}

  /** One thing has happened. */
  void stepped(Node node) {}

  /** A power cut would leave this. */
  void recovered(History history, Snapshot snapshot) {}

  /** A delivery has reached a client, whose application may or may not take it. */
  void delivered(History history, Copy copy, Deliver frame, Application client) {}

  /** An application takes a delivery. The history does not say so yet. */
  void taking(History history, Copy copy, Application client) {}

  /** A client has been told how far its session had got. */
  void resumed(Resumed answer, long confirmedSequence, long lastSequence, Node node) {}

  /** An application is told the outcome of a send or a commit. The history does not say so yet. */
  void told(Unit unit, State outcome, boolean afterLoss, Application client) {}

  /** The queue manager has nothing left to do. */
  void rested(Node node) {}

  /** The senders have stopped, and the consumers have taken all that they were given. */
  void consumed(History history, List<Application> clients) {}

  /** They have done so again, after the last delivery time. */
  void drained(History history, Node node) {}

  /** The clients have left, and their queues and subscriptions have been deleted. */
  void emptied(Node node) {}

  final void require(boolean holds, Object subject, String otherwise) {
    if (!holds) {
      throw new AssertionError(getClass().getSimpleName() + ": " + subject + " " + otherwise);
    }
  }

  static final class NoConfirmedMessageIsLost extends Invariant {
    @Override
    void recovered(History history, Snapshot snapshot) {
      for (Copy copy : history.copies.values()) {
        require(
            copy.sender.state != State.COMMITTED || !copy.mustStay() || snapshot.has(copy),
            copy,
            "is gone");
      }
      for (Unit unit : history.units) {
        require(
            unit.state != State.PREPARED || snapshot.prepared().contains(unit.branch),
            unit,
            "is gone");
      }
    }

    @Override
    void drained(History history, Node node) {
      for (Copy copy : history.copies.values()) {
        require(!copy.isOwed(node), copy, "never came");
      }
    }
  }

  static final class NothingSettledComesBack extends Invariant {
    @Override
    void recovered(History history, Snapshot snapshot) {
      require(snapshot.twice().isEmpty(), snapshot.twice(), "are there twice");
      for (String key : snapshot.messages().keySet()) {
        check(history.copies.get(key));
      }
    }

    @Override
    void delivered(History history, Copy copy, Deliver frame, Application client) {
      check(copy);
      require(
          copy.taker == null
              || !copy.taker.holdsWhatItTook()
              || copy.restartsBefore < client.node.restarts,
          copy,
          "is out twice");
    }

    private void check(Copy copy) {
      require(copy.taker == null || copy.taker.state != State.COMMITTED, copy, "was consumed");
      require(
          copy.sender.state == State.IN_DOUBT || copy.sender.state == State.COMMITTED,
          copy,
          "was never committed");
    }
  }

  static final class TransactionsAreAtomic extends Invariant {
    @Override
    void recovered(History history, Snapshot snapshot) {
      for (Unit unit : history.units) {
        if (unit.state == State.IN_DOUBT) {
          Set<Boolean> committed = new HashSet<>();
          unit.sent.stream()
              .filter(Copy::mustStay)
              .forEach(copy -> committed.add(snapshot.has(copy)));
          unit.taken.stream()
              .filter(copy -> copy.taker == unit && copy.draft.persistent && !copy.mayHaveExpired())
              .forEach(copy -> committed.add(!snapshot.has(copy)));
          require(committed.size() < 2, unit, "took effect in part");
        }
      }
    }
  }

  static final class NothingShowsBeforeItIsDurable extends Invariant {
    @Override
    void recovered(History history, Snapshot snapshot) {
      for (Copy copy : history.copies.values()) {
        require(
            !copy.sender.shown || !copy.mustStay() || snapshot.has(copy),
            copy,
            "is gone, though its unit of work was seen");
      }
    }
  }

  static final class WhatWasSeenIsMarkedRedelivered extends Invariant {
    @Override
    void recovered(History history, Snapshot snapshot) {
      snapshot
          .messages()
          .forEach(
              (key, held) -> check(history.copies.get(key), held.place(), held.deliveryCount()));
    }

    @Override
    void delivered(History history, Copy copy, Deliver frame, Application client) {
      check(copy, client.place, frame.count());
    }

    private void check(Copy copy, String place, int count) {
      require(copy.takingsAt(place) == 0 || count > 1, copy, "passes for new");
    }
  }

  static final class PrefetchIsNoBackout extends Invariant {
    @Override
    void recovered(History history, Snapshot snapshot) {
      snapshot
          .messages()
          .forEach((key, held) -> check(history.copies.get(key), held.place(), held.backouts()));
    }

    @Override
    void delivered(History history, Copy copy, Deliver frame, Application client) {
      boolean possiblyDelivered =
          history.lostTransports > copy.lostTransportsBefore || !history.reconnecting.isEmpty();
      check(copy, client.place, frame.count() - (possiblyDelivered ? 2 : 1));
    }

    private void check(Copy copy, String place, int backouts) {
      require(backouts <= copy.takingsAt(place), copy, "has too many backouts");
      require(
          place.equals(copy.home) || copy.timesTakenAtHome >= Workload.THRESHOLD,
          copy,
          "was moved too soon");
    }
  }

  /** The client also acts on the answer, so a false one breaks the other promises. */
  static final class ResumedTellsTheTruth extends Invariant {
    @Override
    void resumed(Resumed answer, long confirmedSequence, long lastSequence, Node node) {
      require(
          answer.lastSequence() >= confirmedSequence && answer.lastSequence() <= lastSequence,
          answer,
          "is out of range");
      require(answer.lastRefused() == 0 || node.hardware.isCramped(), answer, "tells of a refusal");
    }
  }

  /** Guarantee 4. Without a lack of room, only a lost transport can make anything fail. */
  static final class OutcomesAreTrue extends Invariant {
    @Override
    void told(Unit unit, State outcome, boolean afterLoss, Application client) {
      boolean doomed = unit.state == State.ROLLED_BACK;
      boolean mayBeRefused = client.node.hardware.isCramped() && unit.hasSent();
      boolean lasting =
          unit.sent.stream().allMatch(copy -> copy.draft.persistent)
              && unit.repeats.stream().allMatch(draft -> draft.persistent);
      boolean holds =
          switch (outcome) {
            case COMMITTED -> !doomed && !(afterLoss && unit.undone);
            case ROLLED_BACK -> !unit.shown && (doomed || afterLoss || mayBeRefused);
            default -> mayBeRefused || (afterLoss && !lasting);
          };
      require(holds, unit, "was said to be " + outcome);
    }
  }

  static final class GroupsHaveOneConsumer extends Invariant {
    private final Map<Object, Copy> last = new HashMap<>();

    @Override
    void taking(History history, Copy copy, Application client) {
      Object group = copy.draft.properties.get(PropertyNames.GROUP_ID);
      Copy other = group == null ? null : last.put(client.place + group, copy);
      if (other != null
          && other.taker.state == State.OPEN
          && other.taker.holdsWhatItTook()
          && other.takingsAt(Workload.BACKOUT) == 0) {
        require(
            other.taker.client == client.number || other.restartsBefore < client.node.restarts,
            copy,
            "is out beside " + other);
      }
    }
  }

  static final class DeliveriesAreAsSent extends Invariant {
    @Override
    void delivered(History history, Copy copy, Deliver frame, Application client) {
      require(
          Arrays.equals(frame.message().bytes(), copy.draft.encode().bytes()), copy, "has changed");
      require(copy.clockHasReached(copy.draft.deliveryTime), copy, "came early");
      require(client.selector.isEmpty() || copy.draft.number % 2 == 0, copy, "was not selected");
    }
  }

  static final class ReplayEqualsLiveState extends Invariant {
    @Override
    void rested(Node node) {
      Path image = node.image();
      try {
        SteppedJournal journal = new SimulatedDisk(image).open();
        try {
          List<String> replayed = describe(DurableState.load(journal.journal(), node));
          List<String> live = describe(node.core().log().state());
          require(replayed.equals(live), replayed, "is not " + live);
        } finally {
          journal.kill();
        }
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
      World.delete(image);
    }

    /** A start marks what a consumer had as possibly seen, and needs no record for that. */
    private static Placement afterRestart(Placement row) {
      int flags = row.flags();
      int marked =
          (flags & Slots.DELIVERED) == 0
              ? flags
              : flags & ~Slots.DELIVERED | Slots.POSSIBLY_DELIVERED;
      return new Placement(row.slot(), row.queue(), row.sequence(), row.backouts(), marked);
    }

    private static List<String> describe(DurableState state) {
      List<String> rows = new ArrayList<>();
      Slots slots = state.slots();
      for (int slot = slots.firstFrom(0); slot != Slots.NONE; slot = slots.firstFrom(slot + 1)) {
        if (slots.has(slot, Slots.DURABLE)) {
          rows.add(
              afterRestart(slots.placement(slot))
                  + " "
                  + slots.position(slot)
                  + " "
                  + slots.idHash(slot));
        }
      }
      for (DurableState.RegisterEntry entry : state.entries()) {
        Registered record = entry.record();
        rows.add(
            record.register()
                + " "
                + record.key()
                + " "
                + HexFormat.of().formatHex(record.value())
                + " "
                + entry.position());
      }
      Collections.sort(rows);
      return rows;
    }
  }

  static final class FolderStaysBounded extends Invariant {
    /** The open segment and the reserve, whose files grow by the block. */
    private static final int FIXED_BYTES = 384 << 10;

    /** The segments just filled, which are left alone. One long record may stretch them. */
    private static final int RECENT_BYTES = (16 << 10) + Workload.LONGEST_BODY_BYTES;

    @Override
    void rested(Node node) {
      long live = node.core().log().state().usage().liveBytes();
      Journal journal = node.core().log().journal();
      long kept = journal.bytesIn(journal.oldestSegment(), journal.currentSegment());
      long mostKept = RECENT_BYTES + 2 * live;
      require(kept < mostKept, kept, "bytes of records hold only " + live);
      long used = node.usedDiskBytes();
      // A power cut can undo the trimming of files, which then keep their length until they go.
      long untrimmed = node.restarts == 0 ? 0 : journal.currentSegment() - journal.oldestSegment();
      require(
          used < FIXED_BYTES * (1 + untrimmed) + 3 * mostKept,
          used,
          "bytes on disk hold only " + live);
    }

    @Override
    void drained(History history, Node node) {
      Slots slots = node.core().log().state().slots();
      for (int slot = slots.firstFrom(0); slot != Slots.NONE; slot = slots.firstFrom(slot + 1)) {
        String place = node.core().queues().of(slot).name();
        require(place.equals(Workload.IDLE), "a message", "is stranded on " + place);
      }
      require(
          node.core().queues().cache().hasRoomFor(Workload.CACHE_BYTES - 400),
          "the cache",
          "leaks");
      rested(node);
    }
  }
}
