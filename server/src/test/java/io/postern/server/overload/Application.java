package io.postern.server.overload;

import static org.awaitility.Awaitility.await;

import io.postern.server.testing.Program;
import io.postern.server.testing.ServerProcess;
import jakarta.jms.JMSException;
import jakarta.jms.ResourceAllocationException;
import jakarta.jms.Session;
import jakarta.jms.XAConnection;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import javax.transaction.xa.XAException;

/**
 * One user of the server, with destinations and an oracle of its own. Its seed decides which
 * features it uses, and how often. One thread at a time runs it.
 */
final class Application implements AutoCloseable {
  private static final int MAX_BACKLOGS = 600;
  private static final int MAX_CLEARS = 1;
  private static final int SURGE_STEPS = 15;

  private final ServerProcess server;
  private final Dice dice;
  private final Progress progress;
  private final Clients clients;
  private final Destinations destinations;
  private final Bursts bursts;
  private final Sender sender;
  private final Receiver receiver;
  private final Branches branches;
  private final Hoarders hoarders;
  private final Floods floods;
  private int nextFlood;

  /** Each is here as many times as its weight. */
  private final List<Feature> features = new ArrayList<>();

  private XAConnection connection;
  private int clears;

  private interface Feature {
    void use() throws Exception;
  }

  Application(int index, Limit aim, Dice dice, ServerProcess server, Progress progress)
      throws JMSException {
    this.server = server;
    this.dice = dice;
    this.progress = progress;
    String name = "APP" + index;
    clients = new Clients(server);
    connection = clients.connect();
    try (Session session = connection.createSession()) {
      destinations = new Destinations(name, dice, session);
    }
    if (index == 0) {
      destinations.addPoisonQueues();
    }
    bursts = new Bursts(aim, dice, destinations);
    sender = new Sender(destinations.reports(), progress);
    receiver = new Receiver(destinations.reports(), dice, progress);
    branches = new Branches(name, dice, progress);
    hoarders = new Hoarders(clients, destinations, sender, receiver, dice, progress);
    floods = new Floods(clients, destinations, sender, receiver, dice, progress);
    nextFlood = index;
    chooseFeatures();
  }

  private void chooseFeatures() {
    features.add(() -> sender.sendAndCommit(connection, bursts.any()));
    offer(20, () -> sender.sendOneByOne(connection, bursts.to(destinations.anyTarget(), 500)));
    offer(10, () -> sender.sendAsynchronously(connection, bursts.any()));
    offer(20, this::transact);
    offer(20, () -> receiver.receiveSome(connection, destinations.anyBacklog(any -> true)));
    offer(4, this::failPoisonMessages);
    offer(10, this::runBranch);
    offer(6, () -> branches.completeOne(connection));
    offer(3, this::drainOne);
    offer(3, this::addQueues);
    offer(4, this::subscribeDurably);
    offer(1, this::unsubscribe);
    offer(1, this::clear);
    offer(4, hoarders::receiveWithoutAcknowledging);
    offer(4, () -> hoarders.sendWithoutCommitting(bursts.to(destinations.anyPlainQueue(), 5000)));
    offer(4, hoarders::stall);
    offer(2, hoarders::stallSubscribers);
    offer(2, hoarders::browseWithoutFinishing);
    offer(3, hoarders::subscribeWithoutReading);
    offer(2, hoarders::openConnections);
    offer(2, hoarders::openConsumers);
    offer(20, hoarders::releaseOne);
  }

  /** Leaving some features out lets the others go further than they would in an even mix. */
  private void offer(int usualWeight, Feature feature) {
    features.addAll(Collections.nCopies(usualWeight * dice.pick(List.of(0, 1, 1, 1, 3)), feature));
  }

  /** Uses one feature, which the server may refuse. */
  void step() throws Exception {
    allowingRefusal(dice.pick(features));
    progress.count("steps", 1);
  }

  /** Uses one feature again and again, beside some traffic, so that it meets a limit of its own. */
  void surge() throws Exception {
    Feature feature = dice.pick(features.stream().distinct().toList());
    for (int i = 0; i < SURGE_STEPS; i++) {
      allowingRefusal(feature);
      allowingRefusal(() -> sender.sendAndCommit(connection, bursts.any()));
    }
  }

  /** The applications take turns at the floods, so that all kinds run at once. */
  void flood() throws Exception {
    List<Feature> kinds =
        List.of(
            floods::fanOut,
            () -> floods.stalledSubscribers(connection),
            () -> floods.passingTraffic(connection));
    allowingRefusal(kinds.get(nextFlood++ % kinds.size()));
  }

  private void allowingRefusal(Feature feature) throws Exception {
    try {
      feature.use();
    } catch (ResourceAllocationException refusal) {
      progress.refused(refusal);
    }
  }

  /** Adds to its backlogs, and notes a limit if even a short message is then refused. */
  void fill() throws Exception {
    allowingRefusal(
        () -> {
          if (!sender.sendAndCommit(connection, bursts.filling())) {
            probe();
          }
        });
  }

  private void probe() throws JMSException {
    JMSException refusal = sender.sendOneByOne(connection, bursts.probe());
    if (refusal != null) {
      progress.reached(Limit.namedBy(refusal));
    }
  }

  /** Consumes a little of one of its deeper backlogs. */
  void makeRoom() throws Exception {
    Backlog backlog = destinations.anyBacklog(one -> one.owed() > 3);
    if (backlog != null) {
      allowingRefusal(
          () ->
              receiver.consume(connection, backlog, dice.upTo(Math.min(5000, backlog.owed() / 3))));
    }
  }

  private void transact() throws JMSException {
    try (Session session = connection.createSession(Session.SESSION_TRANSACTED)) {
      Work work = new Work(destinations.reports());
      try {
        receiveAndSend(session, work);
      } catch (ResourceAllocationException refusal) {
        progress.refused(refusal);
      }
      if (dice.oneIn(4)) {
        Receiver.giveBack(session, work);
      } else {
        sender.commit(session, work);
      }
    }
  }

  private void failPoisonMessages() throws JMSException {
    Backlog poison = destinations.anyBacklog(one -> one.kind == Backlog.Kind.POISON_QUEUE);
    if (poison != null) {
      receiver.failTwice(connection, poison);
    }
  }

  private void runBranch() throws JMSException, XAException {
    Work work = new Work(destinations.reports());
    branches.run(connection, work, session -> receiveAndSend(session, work));
  }

  private void receiveAndSend(Session session, Work work) throws JMSException {
    if (dice.oneIn(2)) {
      Backlog backlog = destinations.anyBacklog(any -> true);
      receiver.receive(receiver.open(session, backlog), backlog, work, dice.upTo(3000));
    }
    for (int i = dice.below(3); i > 0; i--) {
      sender.send(session, work, bursts.any(), true);
    }
  }

  /** Messages that are not persistent can be found missing only before the kill. */
  private void drainOne() throws JMSException {
    Backlog backlog = destinations.anyBacklog(one -> one.holders == 0 && one.owed() < 10_000);
    if (backlog != null) {
      receiver.drain(connection, backlog);
      progress.count("backlogs drained under load", 1);
    }
  }

  private void addQueues() throws JMSException {
    boolean temporary = dice.oneIn(2);
    try (Session session = connection.createSession()) {
      for (int i = dice.upTo(300); i > 0 && destinations.backlogs().size() < MAX_BACKLOGS; i--) {
        Destinations.Target queue =
            temporary ? destinations.addTemporaryQueue(session) : destinations.addQueue(session);
        sender.sendOneByOne(connection, new Burst(queue, Shape.plain(dice.upTo(2000)), 1));
        progress.count("queues", 1);
      }
    }
  }

  private void subscribeDurably() throws JMSException {
    Destinations.Target topic = destinations.anyTopic();
    try (Session session = connection.createSession()) {
      for (int i = dice.upTo(40); i > 0 && destinations.backlogs().size() < MAX_BACKLOGS; i--) {
        destinations.subscribeDurably(session, topic);
        progress.count("durable subscriptions", 1);
      }
    }
  }

  private Backlog anyUnheld(Backlog.Kind kind) {
    return destinations.anyBacklog(one -> one.kind == kind && one.holders == 0);
  }

  private void unsubscribe() throws JMSException {
    Backlog subscription = anyUnheld(Backlog.Kind.DURABLE_SUBSCRIPTION);
    if (subscription == null) {
      return;
    }
    try (Session session = connection.createSession()) {
      List<Copy> queued = subscription.queued();
      queued.forEach(Copy::becomeUncertain);
      session.unsubscribe(subscription.toString());
      destinations.forget(subscription);
    } catch (JMSException inUse) {
      // The server may not yet have seen a stalled consumer's link close.
      if (!"2429".equals(inUse.getErrorCode())) {
        throw inUse;
      }
    }
  }

  private void clear() {
    Backlog queue = anyUnheld(Backlog.Kind.QUEUE);
    if (queue == null || clears++ >= MAX_CLEARS) {
      return;
    }
    List<Copy> queued = queue.queued();
    queued.forEach(Copy::becomeUncertain);
    try (Program mqsc = Program.postern("mqsc", "--data", server.data().toString())) {
      if (mqsc.input("CLEAR QLOCAL(" + queue + ")").awaitExit() == 0) {
        queued.forEach(copy -> copy.become(Copy.State.DISCARDED));
        progress.count("queues cleared", 1);
      } else {
        progress.count("refused or cut short: CLEAR", 1);
      }
    }
  }

  /** Comes back after a restart, and consumes all that it has. Nothing of this may be refused. */
  void drain() throws Exception {
    clients.close();
    destinations.serverKilled();
    connection = clients.connect();
    branches.recover(connection);
    for (int i = dice.below(20); i > 0; i--) {
      receiver.receiveSome(connection, destinations.anyBacklog(any -> true));
    }
    for (Backlog backlog : dice.shuffled(destinations.backlogs())) {
      receiver.drain(connection, backlog);
    }
    // The others may have added to it.
    receiver.drain(connection, destinations.reports());
  }

  /** Shows that a drained server has its room back, waiting for that if need be. */
  void refill(int bodyBytes, int count, int transactions) throws JMSException {
    Burst burst = new Burst(destinations.anyPlainQueue(), Shape.plain(bodyBytes), count);
    for (int i = 0; i < transactions; i++) {
      await()
          .atMost(Duration.ofMinutes(1))
          .pollInSameThread()
          .pollDelay(Duration.ZERO)
          .until(() -> sender.sendAndCommit(connection, burst));
    }
    receiver.drain(connection, burst.target().subscribers().get(0).backlog());
  }

  @Override
  public void close() throws Exception {
    clients.close();
  }
}
