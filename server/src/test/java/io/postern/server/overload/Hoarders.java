package io.postern.server.overload;

import static org.assertj.core.api.Assertions.assertThat;

import jakarta.jms.Connection;
import jakarta.jms.JMSException;
import jakarta.jms.MessageConsumer;
import jakarta.jms.Session;
import java.util.ArrayList;
import java.util.List;

/** Clients that take some of the server's memory, and keep it until they are told to let go. */
final class Hoarders {
  private final Clients clients;
  private final Destinations destinations;
  private final Sender sender;
  private final Receiver receiver;
  private final Dice dice;
  private final Progress progress;
  private final List<AutoCloseable> releases = new ArrayList<>();

  Hoarders(
      Clients clients,
      Destinations destinations,
      Sender sender,
      Receiver receiver,
      Dice dice,
      Progress progress) {
    this.clients = clients;
    this.destinations = destinations;
    this.sender = sender;
    this.receiver = receiver;
    this.dice = dice;
    this.progress = progress;
  }

  void releaseOne() throws Exception {
    if (!releases.isEmpty()) {
      releases.remove(dice.below(releases.size())).close();
    }
  }

  /** Opens a connection that its release will close, after the steps that are added meanwhile. */
  private Connection connect(List<AutoCloseable> steps) throws JMSException {
    Connection connection = clients.connect();
    releases.add(
        () -> {
          for (AutoCloseable step : steps) {
            step.close();
          }
          clients.close(connection);
        });
    return connection;
  }

  private static void hold(Backlog backlog, List<AutoCloseable> steps) {
    backlog.holders++;
    steps.add(() -> backlog.holders--);
  }

  void receiveWithoutAcknowledging() throws JMSException {
    Backlog backlog = destinations.anyBacklog(Backlog::isDurable);
    List<AutoCloseable> steps = new ArrayList<>();
    Session session = connect(steps).createSession(Session.CLIENT_ACKNOWLEDGE);
    Work work = new Work(destinations.reports());
    hold(backlog, steps);
    steps.add(dice.oneIn(2) ? work::rolledBack : () -> Receiver.acknowledge(session, work));
    receiver.receive(receiver.open(session, backlog), backlog, work, 10 * dice.upTo(5000));
  }

  /** The burst must be for a queue, since a topic's subscribers may change before the commit. */
  void sendWithoutCommitting(Burst burst) throws JMSException {
    List<AutoCloseable> steps = new ArrayList<>();
    Session session = connect(steps).createSession(Session.SESSION_TRANSACTED);
    Work work = new Work(destinations.reports());
    hold(burst.target().subscribers().get(0).backlog(), steps);
    steps.add(dice.oneIn(2) ? work::rolledBack : () -> sender.commit(session, work));
    sender.send(session, work, burst, true);
  }

  /** A consumer that gets up to speed, and whose process is then suspended. */
  void stall() throws Exception {
    Backlog backlog = destinations.anyBacklog(Backlog::isDurable);
    SuspendableClient client = clients.connectSuspendable();
    backlog.holders++;
    releases.add(
        () -> {
          clients.close(client);
          backlog.holders--;
        });
    Session session = client.connection().createSession(Session.CLIENT_ACKNOWLEDGE);
    Work work = new Work(destinations.reports());
    receiver.receive(receiver.open(session, backlog), backlog, work, dice.upTo(2000));
    // The server may give it up at any time, and its messages then go back.
    work.rolledBack();
    client.suspendAfter(0);
    progress.count("stalled consumers", 1);
  }

  /** Listeners that keep up with a topic until they are suspended. No oracle follows them. */
  void stallSubscribers() throws Exception {
    for (int i = dice.upTo(10); i > 0; i--) {
      SuspendableClient client = clients.connectSuspendable();
      releases.add(() -> clients.close(client));
      client.listenTo(destinations.anyTopic().destination());
      client.suspendAfter(dice.upTo(1000));
      progress.count("stalled consumers", 1);
    }
  }

  void browseWithoutFinishing() throws JMSException {
    Backlog backlog = destinations.anyBacklog(one -> one.kind == Backlog.Kind.QUEUE);
    List<AutoCloseable> steps = new ArrayList<>();
    Session session = connect(steps).createSession();
    hold(backlog, steps);
    for (int i = dice.upTo(10); i > 0; i--) {
      receiver.browse(session, backlog);
    }
  }

  /** Subscribers that read nothing until their release. They must then get all, or be told. */
  void subscribeWithoutReading() throws JMSException {
    List<AutoCloseable> steps = new ArrayList<>();
    Connection connection = connect(steps);
    Destinations.Target topic = destinations.anyTopic();
    for (int i = dice.upTo(20); i > 0; i--) {
      Session session = connection.createSession(Session.CLIENT_ACKNOWLEDGE);
      Backlog backlog = destinations.subscribe(session, topic);
      steps.add(() -> destinations.forget(backlog));
      steps.add(() -> receiver.catchUp(session, backlog));
    }
  }

  void openConnections() throws JMSException {
    for (int i = dice.upTo(100); i > 0; i--) {
      connect(List.of()).createSession();
      progress.count("idle connections", 1);
    }
  }

  /** Each has a session and a selector of its own, which no message meets. */
  void openConsumers() throws JMSException {
    Backlog backlog = destinations.anyBacklog(one -> one.kind == Backlog.Kind.QUEUE);
    List<AutoCloseable> steps = new ArrayList<>();
    Connection connection = connect(steps);
    hold(backlog, steps);
    for (int i = dice.upTo(500); i > 0; i--) {
      String selector = "JMSCorrelationID = 'none-" + i + "'";
      MessageConsumer consumer =
          connection.createSession().createConsumer(backlog.destination, selector);
      if (i % 100 == 1) {
        assertThat(consumer.receiveNoWait()).isNull();
      }
      progress.count("idle consumers", 1);
    }
  }
}
