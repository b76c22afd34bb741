package io.postern.manager.status;

import io.postern.manager.catalog.Catalog;
import io.postern.manager.catalog.TemporaryCatalog;
import io.postern.manager.channel.ChannelStatus;
import io.postern.manager.channel.ChannelStatus.ChannelState;
import io.postern.manager.channel.Channels;
import io.postern.manager.definition.Attribute;
import io.postern.manager.definition.Definition;
import io.postern.manager.definition.ObjectType;
import io.postern.manager.queue.LocalQueue;
import io.postern.manager.queue.Queues;
import io.postern.manager.session.ServerConnections;
import io.postern.manager.state.QueuedMessages;
import io.postern.manager.status.QueueStatus.Role;
import io.postern.manager.status.Status.SubscriptionStatus;
import io.postern.manager.topic.Subscription;
import io.postern.manager.topic.Subscriptions;
import io.postern.manager.trigger.Triggers;
import io.postern.manager.turn.Scheduler;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.WeakHashMap;
import java.util.function.Consumer;

/** Gathers a {@link Status} without holding up other work. Owned by the core's thread. */
public final class StatusCollector {
  private static final int QUEUES_PER_SLICE = 500;

  private final Scheduler scheduler;
  private final Queues queues;
  private final Catalog catalog;
  private final TemporaryCatalog temporaries;
  private final Subscriptions subscriptions;
  private final Channels channels;
  private final ServerConnections connections;
  private final Triggers triggers;

  /** Kept so that a message which stays first is read from disk only once. */
  private final Map<LocalQueue, Oldest> oldest = new WeakHashMap<>();

  private record Oldest(long sequence, long sentAtMs) {}

  public StatusCollector(
      Scheduler scheduler,
      Queues queues,
      Catalog catalog,
      TemporaryCatalog temporaries,
      Subscriptions subscriptions,
      Channels channels,
      ServerConnections connections,
      Triggers triggers) {
    this.scheduler = scheduler;
    this.queues = queues;
    this.catalog = catalog;
    this.temporaries = temporaries;
    this.subscriptions = subscriptions;
    this.channels = channels;
    this.connections = connections;
    this.triggers = triggers;
  }

  /** Answers in this turn or a later one. */
  public void collect(Consumer<Status> done) {
    new QueueWalk(done).proceed();
  }

  private Status status(List<QueueStatus> queues) {
    return new Status(
        catalog.name(),
        catalog.manager().get(Attribute.DEADQ),
        Collections.unmodifiableList(queues),
        catalog.all(ObjectType.CHANNEL).stream().map(this::summarise).toList(),
        triggers.status(),
        connections.status(),
        subscriptions.all().stream().map(StatusCollector::describe).toList());
  }

  private ChannelSummary summarise(Definition channel) {
    List<ChannelStatus> instances = channels.status(channel);
    ChannelStatus first =
        instances.stream()
            .filter(one -> one.state() == ChannelState.PAUSED)
            .findFirst()
            .orElse(instances.get(0));
    long messages = channels.moved(channel);
    boolean idle = first.state() == ChannelState.INACTIVE || first.state() == ChannelState.STOPPED;
    String name = channel.has(Attribute.XMITQ) ? channel.get(Attribute.XMITQ) : "";
    LocalQueue queue = catalog.localQueue(name);
    return new ChannelSummary(
        first.withMessages(messages),
        idle ? 0 : instances.size(),
        name,
        queue == null ? 0 : queue.depth());
  }

  public static SubscriptionStatus describe(Subscription subscription) {
    LocalQueue queue = subscription.queue();
    return new SubscriptionStatus(
        queue.name(),
        subscription.clientIdentity().clientId(),
        subscription.source().address().name(),
        subscription.source().selector(),
        queue.isDurable(),
        queue.depth(),
        queue.consumerCount());
  }

  public static QueueStatus describe(LocalQueue queue, long oldestAgeMs) {
    Definition defined = queue.settings().definition();
    Role lasting = queue.settings().isTransmissionQueue() ? Role.TRANSMISSION : Role.NORMAL;
    return new QueueStatus(
        queue.name(),
        queue.isDurable() ? lasting : Role.TEMPORARY,
        queue.depth(),
        defined.get(Attribute.MAXDEPTH),
        queue.consumerCount(),
        queue.uncommitted(),
        queue.puts(),
        queue.removals(),
        oldestAgeMs,
        defined.get(Attribute.BOQNAME));
  }

  private long ageMs(long sentAtMs) {
    return sentAtMs == 0 ? 0 : Math.max(0, scheduler.nowMs() - sentAtMs);
  }

  /** One walk over the queues. It has at most one message on its way from the disk. */
  private final class QueueWalk {
    private final Queue<LocalQueue> left = new ArrayDeque<>(catalog.localQueues());
    private final List<QueueStatus> rows = new ArrayList<>();
    private final Consumer<Status> done;

    QueueWalk(Consumer<Status> done) {
      this.done = done;
      left.addAll(temporaries.queues());
    }

    void proceed() {
      for (int i = 0; i < QUEUES_PER_SLICE; i++) {
        LocalQueue queue = left.poll();
        if (queue == null) {
          done.accept(status(rows));
          return;
        }
        if (!queue.isDeleted() && !visit(queue)) {
          return;
        }
      }
      scheduler.soon(this::proceed);
    }

    /** Says whether it has the queue's row already. If not, the walk goes on after a read. */
    private boolean visit(LocalQueue queue) {
      int slot = queue.oldestWaiting();
      if (slot == QueuedMessages.NONE) {
        return rows.add(describe(queue, 0));
      }
      long sequence = queues.messages().sequence(slot);
      Oldest known = oldest.get(queue);
      if (known != null && known.sequence() == sequence) {
        return rows.add(describe(queue, ageMs(known.sentAtMs())));
      }
      boolean inMemory = queues.messages().body(slot) != null;
      queues
          .cache()
          .withContent(
              slot,
              message -> {
                long sentAtMs = message.descriptor().timestamp();
                oldest.put(queue, new Oldest(sequence, sentAtMs));
                rows.add(describe(queue, ageMs(sentAtMs)));
                if (!inMemory) {
                  proceed();
                }
              },
              () -> {
                if (visit(queue)) {
                  proceed();
                }
              });
      return inMemory;
    }
  }
}
