package io.postern.manager.queue;

import io.postern.manager.definition.Attribute;
import io.postern.manager.definition.Definition;
import io.postern.transport.Reason;
import io.postern.transport.Refusal;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A place where messages wait: a defined or temporary queue, or what a subscription collects in.
 *
 * <p>Owned by the core's thread.
 */
public final class LocalQueue {
  private static final int MAX_HOLDERS_NAMED = 3;

  final Backlog backlog;
  final MessageGroups groups;
  final Dispatcher dispatcher;

  final DelayTree delayed;

  /** Copy-on-write, because a listener may remove itself during a callback. */
  final List<QueueListener> listeners = new CopyOnWriteArrayList<>();

  int depth;
  long puts;
  long removals;
  long backouts;
  long delaysElapsed;
  long lastPutMs;
  long lastGetMs;

  private final int id;
  private final boolean durable;
  private final Set<QueueReader> readers = new LinkedHashSet<>();
  private final Set<QueueSender> senders = new LinkedHashSet<>();
  private final Tracer tracer;
  private QueueSettings settings;
  private int consumerCount;
  private boolean exclusive;
  private int uncommitted;
  private int prepared;
  private int delayedRedeliveries;
  private long visibleAfter;
  private boolean deleted;

  LocalQueue(int id, Definition definition, boolean durable, Queues queues) {
    this.id = id;
    this.durable = durable;
    tracer = queues.tracer();
    settings = QueueSettings.of(definition);
    backlog = new Backlog(queues.slots(), queues.budget());
    groups = new MessageGroups(this, queues);
    dispatcher = new Dispatcher(this, queues);
    delayed =
        new DelayTree(queues.slots(), queues.scheduler(), slot -> queues.delayElapsed(this, slot));
  }

  /** The id in journal records. A queue that is cleared or recreated gets a new one. */
  public int id() {
    return id;
  }

  public String name() {
    return settings.definition().name();
  }

  public QueueSettings settings() {
    return settings;
  }

  /** Whether its persistent messages survive a restart. */
  public boolean isDurable() {
    return durable;
  }

  public boolean isDeleted() {
    return deleted;
  }

  /** The number of messages that are waiting, in flight or delayed. */
  public int depth() {
    return depth;
  }

  /** The messages that wait for their delivery time, or out a redelivery delay. */
  public int delayed() {
    return delayed.size() + delayedRedeliveries;
  }

  /** The messages that prepared XA branches have put or taken. */
  public int prepared() {
    return prepared;
  }

  void addPrepared(int messages) {
    prepared += messages;
  }

  /** The messages that are out with consumers and channels. */
  public int held() {
    return depth - waiting() - delayed() - prepared;
  }

  /** When a message last arrived, or zero if none has since the queue manager started. */
  public long lastPutMs() {
    return lastPutMs;
  }

  /** When a consumer or channel was last given a message, or zero. */
  public long lastGetMs() {
    return lastGetMs;
  }

  /** Whether a message waits that has at least this priority. The queue must not be FIFO. */
  public boolean hasWaitingFrom(int priority) {
    return backlog.busyLaneBelow(Backlog.LANES) >= priority;
  }

  /** The messages that a reader could take now. */
  public int waiting() {
    return backlog.size();
  }

  /**
   * The message that has waited longest, or {@link io.postern.manager.state.QueuedMessages#NONE}.
   */
  public int oldestWaiting() {
    return backlog.oldest();
  }

  /** How many messages have arrived since the queue manager started. */
  public long puts() {
    return puts;
  }

  /** How many messages have left for good since the queue manager started. */
  public long removals() {
    return removals;
  }

  /** How many deliveries have been backed out since the queue manager started. */
  public long backouts() {
    return backouts;
  }

  /** How many messages have reached their delivery time since the queue manager started. */
  public long delaysElapsed() {
    return delaysElapsed;
  }

  /** The number of readers that consume, as opposed to browsing. */
  public int consumerCount() {
    return consumerCount;
  }

  public int senderCount() {
    return senders.size();
  }

  public void addSender(QueueSender sender) {
    senders.add(sender);
  }

  public void removeSender(QueueSender sender) {
    senders.remove(sender);
  }

  /** Its readers, and then its senders. */
  public Stream<Handle> handles() {
    return Stream.concat(
        readers.stream().flatMap(reader -> Stream.ofNullable(reader.handle())),
        senders.stream().map(QueueSender::handle));
  }

  /** The distinct selectors of its consumers. */
  public Set<MessageFilter> consumerFilters() {
    return readers.stream()
        .filter(QueueReader::consumes)
        .map(reader -> reader.filter)
        .collect(Collectors.toSet());
  }

  /** Names its consumers, and those who may have uncommitted messages for it, for an error. */
  public String holders() {
    List<String> all =
        handles()
            .filter(one -> one.access().isInput() || (uncommitted > 0 && one.inTransaction()))
            .map(one -> one.actor().toString())
            .distinct()
            .toList();
    if (all.isEmpty()) {
      return "an open transaction";
    }
    int named = Math.min(all.size(), MAX_HOLDERS_NAMED);
    return String.join(", ", all.subList(0, named))
        + (all.size() > named ? " and " + (all.size() - named) + " more" : "");
  }

  /** Whether its one consumer keeps all others out. */
  public boolean isExclusive() {
    return exclusive;
  }

  /** The messages that open transactions will put here, which count against its depth limit. */
  public int uncommitted() {
    return uncommitted;
  }

  public boolean isFull() {
    return depth + uncommitted >= settings.maxDepth();
  }

  /** Refuses unless MAXDEPTH allows so many more messages. */
  public void checkRoomFor(int messages) {
    if ((long) depth + uncommitted + messages > settings.maxDepth()) {
      throw Reason.Q_FULL.because(
          "Queue %s is full at MAXDEPTH(%s)".formatted(name(), settings.maxDepth()));
    }
  }

  public void addUncommitted(int messages) {
    uncommitted += messages;
  }

  /** The position that must be durable before even its non-persistent messages may be seen. */
  public long visibleAfter() {
    return visibleAfter;
  }

  void hideUntil(long position) {
    visibleAfter = Math.max(visibleAfter, position);
  }

  public void redefine(Definition definition) {
    tracer.count(settings, -1);
    settings = QueueSettings.of(definition);
    tracer.count(settings, 1);
    dispatcher.redefined();
  }

  /** A message begins, or ends, its wait for redelivery. */
  void redeliveryDelayed(int slot, boolean waits) {
    groups.delayed(slot, waits);
    delayedRedeliveries += waits ? 1 : -1;
    dispatcher.reviewHold();
  }

  /**
   * Whether so many messages wait for redelivery that no other may be taken. That keeps a lone
   * consumer's order, and keeps an outage from using up the backouts of a whole backlog.
   */
  boolean awaitsRedelivery() {
    return delayedRedeliveries > 0
        && delayedRedeliveries >= settings.maxDelayedRedeliveries(consumerCount);
  }

  public void watch(QueueListener listener) {
    listeners.add(listener);
  }

  public void unwatch(QueueListener listener) {
    listeners.remove(listener);
  }

  public void attach(QueueReader reader) {
    if (reader.consumes()) {
      boolean alone =
          reader.mode == QueueReader.ReadMode.CONSUME_EXCLUSIVE
              || !settings.definition().get(Attribute.SHARE)
              || !settings.definition().get(Attribute.DEFSOPT);
      if (consumerCount > 0 && (alone || exclusive)) {
        throw Reason.OBJECT_IN_USE.because(
            "Queue %s cannot be shared, and is in use by %s".formatted(name(), holders()));
      }
      exclusive = alone;
      consumerCount++;
    }
    readers.add(reader);
    reader.attached = true;
    backlog.cursors.open(reader);
    wake(reader);
    consumersChanged(reader);
  }

  /** Tells the queue that a reader has room for more, or wants to hear that it has caught up. */
  public void wake(QueueReader reader) {
    dispatcher.add(reader);
  }

  /** Makes a WATCH reader see again every waiting message that its filter accepts. */
  public void rewind(QueueReader watcher) {
    if (watcher.firstMatch != null) {
      backlog.cursors.copy(watcher.firstMatch, watcher.cursor);
      forgetFirstMatch(watcher);
    }
    wake(watcher);
  }

  /** Remembers a WATCH reader's first match, so that a rewind need go no further back. */
  void markFirstMatch(QueueReader reader) {
    if (reader.mode == QueueReader.ReadMode.WATCH && reader.firstMatch == null) {
      reader.firstMatch = new Cursor(true);
      backlog.cursors.copy(reader.cursor, reader.firstMatch);
    }
  }

  private void forgetFirstMatch(QueueReader reader) {
    if (reader.firstMatch != null) {
      backlog.cursors.rewind(reader.firstMatch);
      reader.firstMatch = null;
    }
  }

  public void detach(QueueReader reader) {
    if (readers.remove(reader)) {
      reader.attached = false;
      dispatcher.remove(reader);
      backlog.cursors.close(reader);
      forgetFirstMatch(reader);
      groups.detached(reader);
      consumerCount -= reader.consumes() ? 1 : 0;
      consumersChanged(reader);
    }
  }

  private void consumersChanged(QueueReader reader) {
    if (reader.consumes()) {
      dispatcher.reviewHold();
      listeners.forEach(QueueListener::consumersChanged);
    }
  }

  void markDeleted() {
    deleted = true;
    listeners.clear();
    List.copyOf(senders).forEach(QueueSender::queueDeleted);
    if (!readers.isEmpty()) {
      closeReaders(Reason.UNKNOWN_OBJECT_NAME.because("Queue " + name() + " has been deleted"));
    }
    groups.clear();
  }

  /** Detaches every reader, and tells each why. */
  public void closeReaders(Refusal why) {
    for (QueueReader reader : new ArrayList<>(readers)) {
      detach(reader);
      reader.ended(why);
    }
  }

  int laneFor(int priority) {
    return settings.byPriority() ? priority : 0;
  }
}
