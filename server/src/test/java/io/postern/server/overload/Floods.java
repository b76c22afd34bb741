package io.postern.server.overload;

import jakarta.jms.Connection;
import jakarta.jms.JMSException;
import jakarta.jms.MessageConsumer;
import jakarta.jms.Session;
import java.util.ArrayList;
import java.util.List;

/** Loads that each ask for more than the whole heap or disk, unless the server paces or refuses. */
final class Floods {
  private static final int MEGABYTE = 1 << 20;

  private final Clients clients;
  private final Destinations destinations;
  private final Sender sender;
  private final Receiver receiver;
  private final Dice dice;
  private final Progress progress;

  Floods(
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

  /** One transaction publishes millions of copies. One of the subscribers checks its own. */
  void fanOut() throws Exception {
    Connection connection = clients.connect();
    try {
      Destinations.Target topic = destinations.newTopic();
      Session session = connection.createSession(Session.CLIENT_ACKNOWLEDGE);
      Backlog checked = destinations.subscribe(session, topic);
      Session others = connection.createSession();
      for (int i = 300 + dice.below(500); i > 0; i--) {
        others.createConsumer(topic.destination());
      }
      Shape shape = Shape.random(dice, dice.upTo(100), false).lasting();
      sender.sendAndCommit(connection, new Burst(topic, shape, 10_000));
      receiver.catchUp(session, checked);
      progress.count("floods of copies", 1);
    } finally {
      clients.close(connection);
    }
  }

  /** Subscribers get up to speed and are suspended, and publishing goes on. */
  void stalledSubscribers(Connection publisher) throws Exception {
    Destinations.Target topic = destinations.newTopic();
    List<SuspendableClient> subscribers = new ArrayList<>();
    try {
      for (int i = 10 + dice.below(20); i > 0; i--) {
        SuspendableClient client = clients.connectSuspendable();
        subscribers.add(client);
        client.listenTo(topic.destination());
        client.suspendAfter(200);
      }
      sender.sendOneByOne(publisher, new Burst(topic, Shape.plain(10), 200));
      Shape shape = Shape.random(dice, 20_000 * dice.upTo(100), false).lasting();
      sender.sendOneByOne(publisher, new Burst(topic, shape, 12 * MEGABYTE / shape.bodyBytes()));
      progress.count("floods of stalled subscribers", 1);
    } finally {
      for (SuspendableClient client : subscribers) {
        clients.close(client);
      }
    }
  }

  /** Traffic passes through one consumer, while a little of it is parked on other queues. */
  void passingTraffic(Connection connection) throws JMSException {
    try (Session session = connection.createSession(Session.SESSION_TRANSACTED)) {
      Destinations.Target queue = destinations.addQueue(session);
      Backlog backlog = queue.subscribers().get(0).backlog();
      List<MessageConsumer> consumer = List.of(session.createConsumer(backlog.destination));
      Shape shape = Shape.random(dice, 4000 * dice.upTo(500), false).lasting().undelayed();
      for (int i = 0; i < 30; i++) {
        sender.sendAndCommit(connection, new Burst(queue, shape, 2 * MEGABYTE / shape.bodyBytes()));
        sender.sendAndCommit(
            connection, new Burst(destinations.anyPlainQueue(), Shape.plain(1000), 10));
        receiver.drain(session, backlog, consumer);
      }
      progress.count("floods of passing traffic", 1);
    }
  }
}
