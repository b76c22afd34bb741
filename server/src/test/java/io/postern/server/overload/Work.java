package io.postern.server.overload;

import jakarta.jms.Message;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** The oracle's account of one unit of work. The caller tells it what each JMS call did. */
final class Work {
  private final Backlog reports;
  private final List<Copy> sent = new ArrayList<>();
  private final List<Copy> received = new ArrayList<>();
  private Message lastMessage;

  Work(Backlog reports) {
    this.reports = reports;
  }

  /** Adds a message that is about to be sent, and gives its copies. */
  List<Copy> send(int number, Shape shape, List<Backlog> targets) {
    List<Copy> copies = new ArrayList<>();
    targets.forEach(target -> copies.add(target.add(number, shape)));
    if (shape.report() == Shape.Report.ARRIVAL || shape.report() == Shape.Report.EXPIRY) {
      copies.add(reports.add(number, shape));
    }
    sent.addAll(copies);
    return copies;
  }

  static void refused(List<Copy> copies) {
    copies.forEach(copy -> copy.become(Copy.State.REFUSED));
  }

  void receive(Copy copy, Message message) {
    lastMessage = message;
    copy.become(Copy.State.HELD);
    received.add(copy);
    if (copy.shape.report() == Shape.Report.DELIVERY && !copy.backlog.holdsReports()) {
      sent.add(reports.add(copy.number, copy.shape));
    }
  }

  /** The one through which to acknowledge them all, or null if none was received. */
  Message lastMessage() {
    return lastMessage;
  }

  /** The backlogs that it has changed. */
  List<Backlog> backlogs() {
    return Stream.concat(sent.stream(), received.stream())
        .map(copy -> copy.backlog)
        .distinct()
        .toList();
  }

  /** A call is under way that takes effect at a time that the caller cannot know. */
  void settling() {
    forEachSent(Copy::becomeUncertain);
    forEachReceived(Copy::becomeUncertain);
  }

  void inDoubt() {
    forEachSent(copy -> copy.become(Copy.State.IN_DOUBT));
    forEachReceived(copy -> copy.become(Copy.State.IN_DOUBT));
  }

  void committed() {
    forEachSent(Work::confirm);
    forEachReceived(copy -> copy.become(Copy.State.CONSUMED));
  }

  private static void confirm(Copy copy) {
    // A report that is not persistent is dropped when both the disk and the heap are full.
    boolean mayBeMissing = copy.shape.report() == Shape.Report.EXPIRY || !copy.shape.persistent();
    if (copy.backlog.holdsReports() && mayBeMissing) {
      copy.becomeUncertain();
    } else {
      copy.become(Copy.State.QUEUED);
    }
  }

  /** As {@link #committed}, except that a crash may undo it. */
  void acknowledgedLazily() {
    forEachSent(Copy::becomeUncertain);
    forEachReceived(copy -> copy.become(Copy.State.LAZILY_ACKNOWLEDGED));
  }

  void rolledBack() {
    forEachSent(copy -> copy.become(Copy.State.ROLLED_BACK));
    forEachReceived(copy -> copy.become(Copy.State.QUEUED));
  }

  private void forEachSent(Consumer<Copy> change) {
    sent.stream().filter(Work::exists).forEach(change);
  }

  private void forEachReceived(Consumer<Copy> change) {
    received.stream().filter(Work::exists).forEach(change);
  }

  private static boolean exists(Copy copy) {
    return copy.state() != Copy.State.REFUSED && copy.state() != Copy.State.DISCARDED;
  }
}
