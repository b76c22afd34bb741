package io.postern.manager.status;

import io.postern.manager.catalog.Catalog;
import io.postern.manager.catalog.TemporaryCatalog;
import io.postern.manager.definition.Attribute;
import io.postern.manager.definition.Definition;
import io.postern.manager.mqsc.WhereClause;
import io.postern.manager.queue.LocalQueue;
import io.postern.manager.queue.Queues;
import io.postern.manager.routing.DuplicateKeys;
import io.postern.manager.routing.NameResolver;
import io.postern.manager.state.QueuedMessages;
import io.postern.manager.status.QueueStatus.Role;
import io.postern.manager.turn.Scheduler;
import io.postern.transport.Refusal;
import io.postern.transport.message.Address;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.WeakHashMap;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Gathers the status of every local queue, in slices. Owned by the core's thread. */
public final class QueueStatusCollector {
  private static final int QUEUES_PER_SLICE = 500;

  private final Scheduler scheduler;
  private final Queues queues;
  private final Catalog catalog;
  private final TemporaryCatalog temporaries;
  private final NameResolver resolver;
  private final DuplicateKeys keys;

  /** Kept so that a message which stays first is read from disk only once. */
  private final Map<LocalQueue, Oldest> oldest = new WeakHashMap<>();

  private record Oldest(long sequence, long dueAtMs) {}

  public QueueStatusCollector(
      Scheduler scheduler,
      Queues queues,
      Catalog catalog,
      TemporaryCatalog temporaries,
      NameResolver resolver,
      DuplicateKeys keys) {
    this.resolver = resolver;
    this.keys = keys;
    this.scheduler = scheduler;
    this.queues = queues;
    this.catalog = catalog;
    this.temporaries = temporaries;
  }

  Status.DuplicateStatus duplicates() {
    return new Status.DuplicateStatus(keys.dropped(), keys.heapBytes(), keys.limitBytes());
  }

  /** The local queue that DEADQ leads to, through any alias; or else the name in DEADQ. */
  String deadLetterQueue() {
    String name = catalog.manager().get(Attribute.DEADQ);
    try {
      LocalQueue queue = resolver.forForwarding(Address.queue(name)).queue();
      return queue == null || queue.settings().isTransmissionQueue() ? name : queue.name();
    } catch (Refusal noSuchQueue) {
      return name;
    }
  }

  /** The SUB objects, each with what keeps its queue from taking a publication. */
  List<DefinedSubscriptionStatus> definedSubscriptions() {
    return resolver
        .subscriptions()
        .all()
        .map(one -> DefinedSubscriptionStatus.of(one, resolver))
        .toList();
  }

  /** The local queues that a name covers, temporary ones too. It may end in the wildcard. */
  Stream<LocalQueue> named(String name) {
    Stream<LocalQueue> defined =
        name.endsWith("*")
            ? catalog.localQueues().stream()
            : Stream.ofNullable(catalog.localQueue(name));
    return Stream.concat(defined, temporaries.queues().stream())
        .filter(queue -> WhereClause.fits(name, queue.name()));
  }

  void collect(String name, Consumer<List<QueueStatus>> done) {
    new QueueWalk(named(name).toList(), done).proceed();
  }

  private static QueueStatus describe(LocalQueue queue, long oldestAgeMs) {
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
        defined.get(Attribute.BOQNAME),
        queue.waiting(),
        queue.delayed(),
        queue.held(),
        queue.prepared(),
        queue.senderCount(),
        queue.lastPutMs(),
        queue.lastGetMs(),
        queue.backouts(),
        queue.settings().traced());
  }

  private long ageMs(long dueAtMs) {
    return dueAtMs == 0 ? 0 : Math.max(0, scheduler.nowMs() - dueAtMs);
  }

  /** One walk over the queues. It has at most one message on its way from the disk. */
  private final class QueueWalk {
    private final Queue<LocalQueue> left;
    private final List<QueueStatus> rows = new ArrayList<>();
    private final Consumer<List<QueueStatus>> done;

    QueueWalk(List<LocalQueue> wanted, Consumer<List<QueueStatus>> done) {
      this.done = done;
      left = new ArrayDeque<>(wanted);
    }

    void proceed() {
      for (int i = 0; i < QUEUES_PER_SLICE; i++) {
        LocalQueue queue = left.poll();
        if (queue == null) {
          done.accept(rows);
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
        return rows.add(describe(queue, ageMs(known.dueAtMs())));
      }
      boolean inMemory = queues.messages().body(slot) != null;
      if (!inMemory && !queues.cache().isWorthLoading(slot)) {
        // The status must not wait for the memory of long messages.
        return rows.add(describe(queue, 0));
      }
      queues
          .cache()
          .withContent(
              slot,
              message -> {
                long dueAtMs = Math.max(message.descriptor().timestamp(), message.deliveryTime());
                oldest.put(queue, new Oldest(sequence, dueAtMs));
                rows.add(describe(queue, ageMs(dueAtMs)));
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
