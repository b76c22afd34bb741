package io.postern.server.overload;

import io.postern.jms.PosternQueue;
import io.postern.jms.PosternTopic;
import jakarta.jms.Destination;
import jakarta.jms.JMSException;
import jakarta.jms.MessageConsumer;
import jakarta.jms.Queue;
import jakarta.jms.Session;
import jakarta.jms.Topic;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** One application's queues and topics, each with the backlogs that a send to it adds to. */
final class Destinations {
  /** Redelivery is quick, and only the poison queues ever move a message. */
  static final String MQSC =
      """
      ALTER QMGR AUTODEFQ(ENABLED)
      ALTER QLOCAL(SYSTEM.DEFAULT.LOCAL.QUEUE) BOTHRESH(0) RDLVMAX(20)
      ALTER QMODEL(SYSTEM.DEFAULT.MODEL.QUEUE) BOTHRESH(0) RDLVMAX(20)
      ALTER QMODEL(SYSTEM.DURABLE.MODEL.QUEUE) BOTHRESH(0) RDLVMAX(20)
      ALTER QMODEL(SYSTEM.NDURABLE.MODEL.QUEUE) BOTHRESH(0) RDLVMAX(20)
      DEFINE QLOCAL(DEAD) BOTHRESH(0) RDLVMAX(20) REPLACE
      DEFINE QLOCAL(BACKED.OUT) BOTHRESH(0) RDLVMAX(20) REPLACE
      DEFINE QLOCAL(POISON.A) BOTHRESH(1) RDLVMAX(20) REPLACE
      DEFINE QLOCAL(POISON.B) BOTHRESH(2) RDLVMAX(20) BOQNAME(BACKED.OUT) REPLACE
      ALTER QMGR DEADQ(DEAD)
      """;

  private static final int NO_SELECTOR = -1;

  private final String prefix;
  private final Dice dice;
  private final List<Backlog> backlogs = new ArrayList<>();
  private final List<Target> queues = new ArrayList<>();
  private final List<Target> topics = new ArrayList<>();
  private final Backlog reports;
  private int names;

  /** Somewhere to send to. */
  record Target(Destination destination, List<Subscriber> subscribers) {
    List<Backlog> backlogsFor(int number) {
      return subscribers.stream()
          .filter(one -> one.shard() == NO_SELECTOR || one.shard() == number % Shape.SHARDS)
          .map(Subscriber::backlog)
          .toList();
    }

    /** The oracle follows reports only where a message has one copy, which stays on its queue. */
    boolean takesReports() {
      return destination instanceof Queue
          && subscribers.get(0).backlog().kind == Backlog.Kind.QUEUE;
    }
  }

  record Subscriber(Backlog backlog, int shard) {}

  Destinations(String prefix, Dice dice, Session session) throws JMSException {
    this.prefix = prefix;
    this.dice = dice;
    reports = register(Backlog.Kind.REPORT_QUEUE, define(session));
    for (int i = 0; i < 3; i++) {
      addQueue(session);
      topics.add(new Target(new PosternTopic(prefix + "/news/" + i), new ArrayList<>()));
    }
  }

  private Queue define(Session session) throws JMSException {
    Queue queue = session.createQueue(nextName());
    session.createProducer(queue).close();
    return queue;
  }

  private String nextName() {
    return prefix + "." + names++;
  }

  private Backlog register(Backlog.Kind kind, Queue queue) throws JMSException {
    Backlog backlog = new Backlog(kind, queue.getQueueName(), queue, List.of(sourceOf(queue)));
    backlogs.add(backlog);
    return backlog;
  }

  private static Backlog.Source sourceOf(Queue queue) {
    return (session, selector) -> session.createConsumer(queue, selector);
  }

  private Target addTarget(Queue queue, Backlog backlog) {
    Target target = new Target(queue, List.of(new Subscriber(backlog, NO_SELECTOR)));
    queues.add(target);
    return target;
  }

  Target addQueue(Session session) throws JMSException {
    Queue queue = define(session);
    return addTarget(queue, register(Backlog.Kind.QUEUE, queue));
  }

  Target addTemporaryQueue(Session session) throws JMSException {
    Queue queue = session.createTemporaryQueue();
    return addTarget(queue, register(Backlog.Kind.TEMPORARY_QUEUE, queue));
  }

  /** There is one dead-letter queue, so only one application may call this. */
  void addPoisonQueues() {
    List<Queue> all =
        Stream.of("POISON.A", "POISON.B", "BACKED.OUT", "DEAD")
            .<Queue>map(PosternQueue::new)
            .toList();
    List<Backlog.Source> sources = all.stream().map(Destinations::sourceOf).toList();
    Backlog backlog = new Backlog(Backlog.Kind.POISON_QUEUE, "POISON.*", all.get(0), sources);
    backlogs.add(0, backlog);
    all.subList(0, 2)
        .forEach(
            queue ->
                queues.add(0, new Target(queue, List.of(new Subscriber(backlog, NO_SELECTOR)))));
  }

  void subscribeDurably(Session session, Target topic) throws JMSException {
    String name = nextName();
    int shard = randomShard();
    Topic subscribed = dice.oneIn(4) ? wildcardFor(topic) : (Topic) topic.destination();
    Backlog.Source source =
        (reader, unused) ->
            reader.createSharedDurableConsumer(subscribed, name, selectorFor(shard));
    source.open(session, null).close();
    Backlog backlog =
        new Backlog(Backlog.Kind.DURABLE_SUBSCRIPTION, name, subscribed, List.of(source));
    backlogs.add(backlog);
    topic.subscribers().add(new Subscriber(backlog, shard));
  }

  private static Topic wildcardFor(Target topic) throws JMSException {
    return new PosternTopic(((Topic) topic.destination()).getTopicName().replace("news", "+"));
  }

  /** Its backlog has one source: the consumer that keeps it alive, whose owner must drain it. */
  Backlog subscribe(Session session, Target topic) throws JMSException {
    int shard = randomShard();
    MessageConsumer consumer = session.createConsumer(topic.destination(), selectorFor(shard));
    Backlog backlog =
        new Backlog(
            Backlog.Kind.NON_DURABLE_SUBSCRIPTION,
            nextName(),
            topic.destination(),
            List.of((reader, unused) -> consumer));
    topic.subscribers().add(new Subscriber(backlog, shard));
    return backlog;
  }

  private int randomShard() {
    return dice.oneIn(3) ? dice.below(Shape.SHARDS) : NO_SELECTOR;
  }

  private static String selectorFor(int shard) {
    return shard == NO_SELECTOR ? null : "shard = " + shard;
  }

  void forget(Backlog subscription) {
    backlogs.remove(subscription);
    topics.forEach(topic -> topic.subscribers().removeIf(one -> one.backlog() == subscription));
  }

  Backlog reports() {
    return reports;
  }

  /** All that any session of the main connection can read. */
  List<Backlog> backlogs() {
    return backlogs;
  }

  /** The oldest are the likeliest, here and for queues, so a few are deep and many are shallow. */
  Backlog anyBacklog(Predicate<Backlog> suitable) {
    List<Backlog> choices = backlogs.stream().filter(suitable).toList();
    return choices.isEmpty() ? null : choices.get(dice.upTo(choices.size()) - 1);
  }

  /** One that no other feature uses. */
  Target newTopic() {
    return new Target(new PosternTopic(nextName()), new ArrayList<>());
  }

  Target anyTopic() {
    return dice.pick(topics);
  }

  Target anyTarget() {
    return dice.oneIn(3) ? anyTopic() : queues.get(dice.upTo(queues.size()) - 1);
  }

  /** A queue that outlasts a restart, and from which no message moves. */
  Target anyPlainQueue() {
    return dice.pick(queues.stream().filter(Target::takesReports).limit(3).toList());
  }

  void serverKilled() {
    backlogs.forEach(Backlog::serverKilled);
    queues.removeIf(queue -> !queue.subscribers().get(0).backlog().isDurable());
    backlogs.removeIf(backlog -> !backlog.isDurable());
    topics.forEach(topic -> topic.subscribers().removeIf(one -> !one.backlog().isDurable()));
  }
}
