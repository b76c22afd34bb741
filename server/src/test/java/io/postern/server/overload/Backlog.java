package io.postern.server.overload;

import jakarta.jms.Destination;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.Session;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

/**
 * The oracle's account of one queue or subscription: every message that was ever sent to it, and
 * what has become of each. A queue that moves its poison messages counts as one with where they go.
 *
 * <p>Owned by one application's thread.
 */
final class Backlog {
  enum Kind {
    QUEUE,
    POISON_QUEUE,
    TEMPORARY_QUEUE,
    REPORT_QUEUE,
    DURABLE_SUBSCRIPTION,
    NON_DURABLE_SUBSCRIPTION
  }

  /** One place from which its messages can be received. */
  interface Source {
    MessageConsumer open(Session session, String selector) throws JMSException;
  }

  final Kind kind;
  final Destination destination;
  final List<Source> sources;
  private final String name;
  private final Map<Integer, Copy> copies = new HashMap<>();
  private int owed;

  /** How many consumers and transactions are keeping some of its messages from others. */
  int holders;

  Backlog(Kind kind, String name, Destination destination, List<Source> sources) {
    this.kind = kind;
    this.name = name;
    this.destination = destination;
    this.sources = sources;
  }

  boolean isDurable() {
    return kind != Kind.TEMPORARY_QUEUE && kind != Kind.NON_DURABLE_SUBSCRIPTION;
  }

  boolean holdsReports() {
    return kind == Kind.REPORT_QUEUE;
  }

  Copy add(int number, Shape shape) {
    Copy copy = new Copy(this, number, shape);
    copies.put(number, copy);
    return copy;
  }

  /** Finds a message that the server has shown, and fails unless it could be on the queue. */
  Copy check(Message message) throws JMSException {
    int number = Shape.numberOf(message);
    Copy copy = copies.get(number);
    if (copy == null) {
      throw new AssertionError("Message %s was never sent to %s".formatted(number, this));
    }
    if (copy.state() != Copy.State.QUEUED) {
      throw new AssertionError("Repeated or never confirmed: " + copy);
    }
    if (!holdsReports() && !copy.shape.matches(message, number)) {
      throw new AssertionError("Damaged: " + copy);
    }
    return copy;
  }

  void addOwed(int change) {
    owed += change;
  }

  /** How many messages a consumer must still get. */
  int owed() {
    return owed;
  }

  List<Copy> copies(Predicate<Copy> which) {
    return copies.values().stream().filter(which).toList();
  }

  List<Copy> queued() {
    return copies(copy -> copy.state() == Copy.State.QUEUED);
  }

  void serverKilled() {
    holders = 0;
    copies.values().forEach(Copy::serverKilled);
  }

  @Override
  public String toString() {
    return name;
  }
}
