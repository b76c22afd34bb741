package io.postern.server.overload;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import jakarta.jms.Connection;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.Queue;
import jakarta.jms.Session;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Enumeration;
import java.util.List;
import java.util.concurrent.locks.LockSupport;

/** Receives and browses in each of the ways that JMS has, and has the oracle check what comes. */
final class Receiver {
  /** How long a message that is owed may stay away while a consumer asks for it. */
  private static final Duration PATIENCE = Duration.ofSeconds(60);

  private static final int POLL_MS = 100;

  private final Backlog reports;
  private final Dice dice;
  private final Progress progress;

  Receiver(Backlog reports, Dice dice, Progress progress) {
    this.reports = reports;
    this.dice = dice;
    this.progress = progress;
  }

  /** Opens a consumer, perhaps with a selector of the kind that scans or that uses an index. */
  MessageConsumer open(Session session, Backlog backlog) throws JMSException {
    String selector =
        switch (dice.below(6)) {
          case 0 -> "shard = " + dice.below(Shape.SHARDS);
          case 1 -> "JMSCorrelationID = '" + anyCorrelatedNumber(backlog) + "'";
          default -> null;
        };
    return dice.pick(backlog.sources).open(session, selector);
  }

  private int anyCorrelatedNumber(Backlog backlog) {
    List<Copy> waiting = backlog.copies(copy -> copy.isOwed() && copy.shape.correlated());
    return waiting.isEmpty() ? -1 : waiting.get(waiting.size() / 2).number;
  }

  /** Receives what is there, up to a number, as part of some work. It returns how many came. */
  int receive(MessageConsumer consumer, Backlog backlog, Work work, int most) throws JMSException {
    for (int count = 0; count < most; count++) {
      Message message = consumer.receiveNoWait();
      if (message == null) {
        return count;
      }
      work.receive(backlog.check(message), message);
      count(message, backlog);
    }
    return most;
  }

  void consume(Connection connection, Backlog backlog, int most) throws JMSException {
    try (Session session = connection.createSession(Session.SESSION_TRANSACTED)) {
      Work work = new Work(reports);
      receive(backlog.sources.get(0).open(session, null), backlog, work, most);
      acknowledge(session, work);
    }
  }

  /** Backs messages out often enough to reach a poison queue's threshold. */
  void failTwice(Connection connection, Backlog backlog) throws JMSException {
    try (Session session = connection.createSession(Session.SESSION_TRANSACTED)) {
      MessageConsumer consumer = backlog.sources.get(dice.below(2)).open(session, null);
      int most = dice.upTo(500);
      for (int i = 0; i < 2; i++) {
        Work work = new Work(reports);
        receive(consumer, backlog, work, most);
        giveBack(session, work);
      }
    }
  }

  /** Receives some messages in a session of any mode, and acknowledges them or gives them back. */
  void receiveSome(Connection connection, Backlog backlog) throws JMSException {
    int mode = dice.below(4);
    try (Session session = connection.createSession(mode)) {
      MessageConsumer consumer = open(session, backlog);
      if (mode == Session.AUTO_ACKNOWLEDGE || mode == Session.DUPS_OK_ACKNOWLEDGE) {
        receiveAutomatically(consumer, backlog, mode, dice.upTo(300));
        return;
      }
      Work work = new Work(reports);
      receive(consumer, backlog, work, dice.upTo(3000));
      if (dice.oneIn(backlog.kind == Backlog.Kind.POISON_QUEUE ? 4 : 2)) {
        acknowledge(session, work);
      } else {
        giveBack(session, work);
      }
    }
  }

  private void receiveAutomatically(MessageConsumer consumer, Backlog backlog, int mode, int most)
      throws JMSException {
    Work lastPersistent = new Work(reports);
    for (int i = 0; i < most; i++) {
      Message message = consumer.receiveNoWait();
      if (message == null) {
        return;
      }
      Copy copy = backlog.check(message);
      Work work = new Work(reports);
      work.receive(copy, message);
      work.acknowledgedLazily();
      count(message, backlog);
      if (mode == Session.AUTO_ACKNOWLEDGE && copy.shape.persistent()) {
        lastPersistent.committed();
        lastPersistent = work;
      }
    }
  }

  private void count(Message message, Backlog backlog) throws JMSException {
    String kind = message.propertyExists("JMS_Postern_DeadReason") ? "dead letters" : "messages";
    progress.count((backlog.holdsReports() ? "reports" : kind) + " received", 1);
  }

  /** However full the server is, it must take this. */
  static void acknowledge(Session session, Work work) throws JMSException {
    work.settling();
    if (session.getTransacted()) {
      session.commit();
    } else if (work.lastMessage() != null) {
      work.lastMessage().acknowledge();
    }
    work.committed();
  }

  static void giveBack(Session session, Work work) throws JMSException {
    work.rolledBack();
    if (session.getTransacted()) {
      session.rollback();
    } else {
      session.recover();
    }
  }

  void browse(Session session, Backlog backlog) throws JMSException {
    String selector = dice.oneIn(3) ? "shard = " + dice.below(Shape.SHARDS) : null;
    Enumeration<?> messages =
        session.createBrowser((Queue) backlog.destination, selector).getEnumeration();
    for (int left = dice.upTo(2000); left > 0 && messages.hasMoreElements(); left--) {
      backlog.check((Message) messages.nextElement());
      progress.count("messages browsed", 1);
    }
  }

  /** Consumes all of a backlog that nobody else is holding. */
  void drain(Connection connection, Backlog backlog) throws JMSException {
    try (Session session = connection.createSession(Session.SESSION_TRANSACTED)) {
      drain(session, backlog);
    }
  }

  /** Drains a subscription that is not durable, unless it is told that it has been given up. */
  void catchUp(Session session, Backlog subscription) throws JMSException {
    try {
      drain(session, subscription);
    } catch (JMSException givenUp) {
      if (!givenUp.getMessage().contains("messages behind")) {
        throw givenUp;
      }
      progress.count("subscribers given up", 1);
    }
  }

  private void drain(Session session, Backlog backlog) throws JMSException {
    List<MessageConsumer> consumers = new ArrayList<>();
    for (Backlog.Source source : backlog.sources) {
      consumers.add(source.open(session, null));
    }
    drain(session, backlog, consumers);
  }

  /** Goes on until no message is owed and none comes, so it also finds those that should not. */
  void drain(Session session, Backlog backlog, List<MessageConsumer> consumers)
      throws JMSException {
    int batch = 200 * dice.upTo(100);
    long lastCameNs = System.nanoTime();
    while (true) {
      Work work = new Work(reports);
      int came = 0;
      for (MessageConsumer consumer : consumers) {
        came += receive(consumer, backlog, work, batch);
      }
      if (came > 0) {
        acknowledge(session, work);
        lastCameNs = System.nanoTime();
      } else if (backlog.owed() == 0) {
        return;
      } else if (System.nanoTime() - lastCameNs > PATIENCE.toNanos()) {
        throw new AssertionError(
            "%s messages are lost or stuck, such as %s"
                .formatted(backlog.owed(), backlog.copies(Copy::isOwed).get(0)));
      } else {
        LockSupport.parkNanos(MILLISECONDS.toNanos(POLL_MS));
      }
    }
  }
}
