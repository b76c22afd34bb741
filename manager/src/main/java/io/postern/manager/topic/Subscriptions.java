package io.postern.manager.topic;

import io.postern.manager.catalog.Catalog;
import io.postern.manager.definition.Attribute;
import io.postern.manager.definition.Definition;
import io.postern.manager.definition.ObjectType;
import io.postern.manager.queue.Handle;
import io.postern.manager.queue.LocalQueue;
import io.postern.manager.queue.MessageCache;
import io.postern.manager.queue.MessageFilter;
import io.postern.manager.queue.QueueSender;
import io.postern.manager.queue.Queues;
import io.postern.manager.state.Log;
import io.postern.manager.state.Register;
import io.postern.store.Journal;
import io.postern.transport.Plural;
import io.postern.transport.Printable;
import io.postern.transport.Reason;
import io.postern.transport.Refusal;
import io.postern.transport.frame.Source;
import io.postern.transport.frame.Source.Mode;
import io.postern.transport.memory.MemoryBudget;
import io.postern.transport.memory.MemoryUse;
import io.postern.transport.message.Address;
import io.postern.transport.message.Envelope;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Subscriptions of all four kinds, by the rules of section 8.3. Owned by the core's thread. */
public final class Subscriptions {
  private static final Logger LOG = LoggerFactory.getLogger(Subscriptions.class);
  private static final int SUBSCRIPTION_BYTES = 1000;

  /** A name is kept in several forms, each with up to two bytes for a character. */
  private static final int NAME_BYTES_PER_CHARACTER = 8;

  private static final int LAGGING = 5000;
  private static final int LAG_CHECK_INTERVAL = 64;
  private static final long DISK_MARGIN_BYTES = 128L * 1024 * 1024;

  private final Journal journal;
  private final MemoryBudget budget;
  private final Catalog catalog;
  private final Queues queues;
  private final Register<StoredSubscription> stored;
  private final Map<String, Subscription> named = new HashMap<>();
  private final TopicIndex<Subscription> index;

  /** The queues that are not durable and were deep when they were last checked. */
  private final Set<LocalQueue> lagging = new LinkedHashSet<>();

  private final Set<QueueSender> publishers = new LinkedHashSet<>();

  private int durableWithMaxDepth;
  private long version;

  public Subscriptions(Log log, Catalog catalog, Queues queues) {
    journal = log.journal();
    budget = log.budget();
    this.catalog = catalog;
    this.queues = queues;
    index = new TopicIndex<>(catalog);
    // A change of WILDCARD can add copies to a publication that waits for its commit.
    catalog.onChange(changed -> version += changed.type() == ObjectType.TOPIC ? 1 : 0);
    stored =
        new Register<>(
            log, StoredSubscription.REGISTER, StoredSubscription::write, StoredSubscription::read);
    stored.entries().forEach(this::reopen);
  }

  private void reopen(String key, StoredSubscription entry) {
    Source source = entry.source();
    ClientIdentity clientIdentity =
        new ClientIdentity(ClientIdentity.NONE.connection(), entry.clientId(), entry.user());
    LocalQueue queue = queues.reopen(entry.queueId(), queueFor(source));
    add(
        new Subscription(
            key, source, clientIdentity, MessageFilter.parseStored(source.selector()), queue));
  }

  /** The named subscription that a new consumer would join or replace. */
  public @Nullable Subscription find(Source source, ClientIdentity clientIdentity) {
    return named.get(key(source, clientIdentity));
  }

  public @Nullable Subscription findDurable(String name, ClientIdentity clientIdentity) {
    return named.get(key(true, clientIdentity, name));
  }

  /** Whether a durable subscription has exactly this topic string. */
  public boolean hasDurableOn(String topic) {
    return stored.entries().values().stream()
        .anyMatch(entry -> entry.source().address().name().equals(topic));
  }

  /** Finds or makes the subscription that a new consumer asks for. */
  public Subscription open(Source source, ClientIdentity clientIdentity) {
    boolean durable = isDurable(source);
    String key = key(source, clientIdentity);
    Subscription existing = named.get(key);
    if (existing != null) {
      checkReuse(existing, source);
      if (existing.source().equals(source)) {
        return existing;
      }
    }
    if (durable && !source.address().isTemporary()) {
      catalog.topics().checkAllows(source.address().name(), Attribute.DURSUB);
    }
    catalog.checkRoomFor(
        Queues.QUEUE_BYTES + heapBytesOf(key, source),
        durable,
        "a subscription to " + source.address());
    MessageFilter filter = MessageFilter.parse(source.selector());
    if (existing != null) {
      LOG.warn(
          "Subscription {} is replaced, because its topic, selector or noLocal has changed."
              + " That discards {}",
          Printable.of(source.subscription()),
          Plural.of(existing.queue().depth(), "message"));
      delete(existing);
    }
    Subscription made =
        new Subscription(
            key, source, clientIdentity, filter, queues.create(queueFor(source), durable));
    if (durable) {
      stored.put(
          key,
          new StoredSubscription(
              made.queue().id(), clientIdentity.clientId(), source, clientIdentity.user()));
    }
    add(made);
    return made;
  }

  private static void checkReuse(Subscription existing, Source wanted) {
    String name = "Subscription " + wanted.subscription();
    if (existing.source().mode() != wanted.mode()) {
      throw Reason.SUBSCRIPTION_IN_USE.because(
          name + " exists, and only one of the two is shared. Unsubscribe first");
    }
    boolean joins = wanted.mode() != Mode.DURABLE && existing.source().equals(wanted);
    if (existing.queue().consumerCount() > 0 && !joins) {
      throw Reason.SUBSCRIPTION_IN_USE.because(
          "%s has a consumer: %s. Only a shared one, with the same topic and selector, takes more"
              .formatted(name, existing.queue().holders()));
    }
  }

  /** The heap of a subscription, beside its queue. */
  private static long heapBytesOf(String key, Source source) {
    return heapBytesOf(key, source.address().name(), source.selector());
  }

  static long heapBytesOf(String key, String topic, String selector) {
    return SUBSCRIPTION_BYTES
        + NAME_BYTES_PER_CHARACTER * ((long) key.length() + topic.length())
        + TopicIndex.heapBytesOf(topic)
        + MessageFilter.heapBytesOf(selector);
  }

  private void add(Subscription subscription) {
    index.add(subscription.source().address().name(), subscription.filter(), subscription);
    count(subscription, 1);
    if (!subscription.key().isEmpty()) {
      named.put(subscription.key(), subscription);
    }
  }

  private void count(Subscription subscription, int sign) {
    version++;
    budget.charge(MemoryUse.STORED, sign * heapBytesOf(subscription.key(), subscription.source()));
    LocalQueue queue = subscription.queue();
    if (queue.isDurable() && queue.settings().maxDepth() < Integer.MAX_VALUE) {
      durableWithMaxDepth += sign;
    }
  }

  /** Grows by one whenever a subscription is made or deleted, or a topic object changes. */
  public long version() {
    return version;
  }

  /** The most copies that a publication on a topic makes. It looks at no selector. */
  public int copiesOf(String topic) {
    return index.count(topic);
  }

  /** A consumer has closed. A non-durable subscription is deleted with its last consumer. */
  public void consumerClosed(Subscription subscription) {
    LocalQueue queue = subscription.queue();
    if (!queue.isDurable() && !queue.isDeleted() && queue.consumerCount() == 0) {
      delete(subscription);
    }
  }

  public void unsubscribe(String name, ClientIdentity clientIdentity) {
    Subscription subscription = findDurable(name, clientIdentity);
    if (subscription == null) {
      throw Reason.NO_SUBSCRIPTION.because(
          "There is no durable subscription %s for client id '%s'"
              .formatted(name, clientIdentity.clientId()));
    }
    delete(subscription);
  }

  /** Deletes a subscription that has no consumer, with its messages. */
  public void delete(Subscription subscription) {
    if (subscription.queue().consumerCount() > 0) {
      throw Reason.SUBSCRIPTION_IN_USE.because(
          "Subscription %s has a consumer: %s. Close that first"
              .formatted(subscription.queue().name(), subscription.queue().holders()));
    }
    index.remove(subscription.source().address().name(), subscription.filter(), subscription);
    count(subscription, -1);
    lagging.remove(subscription.queue());
    named.remove(subscription.key());
    stored.remove(subscription.key());
    queues.delete(subscription.queue());
  }

  /** Refuses while this is a topic with a consumer, as its deletion must. */
  public void checkNoConsumer(Address destination) {
    if (!destination.isTopic()) {
      return;
    }
    for (Subscription one : index.covering(destination.name())) {
      if (one.queue().consumerCount() > 0) {
        throw Reason.OBJECT_IN_USE.because(
            "%s has a consumer: %s. Close that first"
                .formatted(destination.name(), one.queue().holders()));
      }
    }
  }

  public boolean anySelects(String topic, Envelope message) {
    return !index.selecting(topic, message).isEmpty();
  }

  /** The queues that a publication goes to. */
  public List<LocalQueue> queuesFor(String topic, Envelope message, ClientIdentity publisher) {
    List<Subscription> selecting = index.selecting(topic, message);
    List<LocalQueue> targets = new ArrayList<>(selecting.size());
    for (Subscription subscription : selecting) {
      if (subscription.ignores(publisher)) {
        continue;
      }
      if (hasFallenBehind(subscription.queue())) {
        dropLagging(subscription);
      } else {
        targets.add(subscription.queue());
      }
    }
    return targets;
  }

  /** Refuses a publication that a durable subscription wants and has no room for. */
  public void checkRoom(String topic, Envelope message, ClientIdentity publisher) {
    if (durableWithMaxDepth == 0) {
      return;
    }
    for (Subscription subscription : index.selecting(topic, message)) {
      LocalQueue queue = subscription.queue();
      if (queue.isDurable() && queue.isFull() && !subscription.ignores(publisher)) {
        throw Reason.Q_FULL.because(
            "Subscription %s is full at MAXDEPTH(%s)"
                .formatted(queue.name(), queue.settings().maxDepth()));
      }
    }
  }

  /** A non-durable subscription may lag and spill to disk, but must not crowd out others. */
  private boolean hasFallenBehind(LocalQueue queue) {
    if (queue.isDurable()) {
      return false;
    }
    if (queue.isFull()) {
      return true;
    }
    if (queue.depth() < LAGGING || queue.puts() % LAG_CHECK_INTERVAL != 0) {
      return false;
    }
    lagging.add(queue);
    return isShortOfRoom() && isFurthestBehind(queue);
  }

  private boolean isFurthestBehind(LocalQueue queue) {
    for (Iterator<LocalQueue> others = lagging.iterator(); others.hasNext(); ) {
      int depth = others.next().depth();
      if (depth > queue.depth()) {
        return false;
      } else if (depth < LAGGING) {
        others.remove();
      }
    }
    return true;
  }

  private boolean isShortOfRoom() {
    MessageCache cache = queues.cache();
    return budget.freeBytesWithoutCache() < budget.poolBytes() / 3
        || (!cache.hasRoomFor(budget.totalBytes() / 64) && !journal.hasRoomFor(DISK_MARGIN_BYTES));
  }

  private void dropLagging(Subscription subscription) {
    Refusal why =
        Reason.Q_FULL.because(
            ("A subscriber of %s fell %s behind, and its backlog is dropped with its"
                    + " subscription. Consume faster, or subscribe durably")
                .formatted(
                    subscription.source().address(),
                    Plural.of(subscription.queue().depth(), "message")));
    LOG.warn(why.forLog());
    subscription.queue().closeReaders(why);
    delete(subscription);
  }

  public void addPublisher(QueueSender publisher) {
    publishers.add(publisher);
  }

  public void removePublisher(QueueSender publisher) {
    publishers.remove(publisher);
  }

  /** Who has published, with a handle for each topic string. */
  public Stream<Handle> publishers() {
    return publishers.stream().map(QueueSender::handle);
  }

  /** Every subscription, in no order. */
  public Collection<Subscription> all() {
    return index.all();
  }

  private Definition queueFor(Source source) {
    String name = source.mode() == Mode.CONSUME ? source.address().name() : source.subscription();
    return catalog.queueLike(
        isDurable(source) ? Definition.DURABLE_MODEL : Definition.NON_DURABLE_MODEL, name);
  }

  private static boolean isDurable(Source source) {
    return source.mode() == Mode.DURABLE || source.mode() == Mode.SHARED_DURABLE;
  }

  private static String key(Source source, ClientIdentity clientIdentity) {
    return source.mode() == Mode.CONSUME
        ? ""
        : key(isDurable(source), clientIdentity, source.subscription());
  }

  private static String key(boolean durable, ClientIdentity clientIdentity, String name) {
    String clientId = clientIdentity.clientId();
    return (durable ? "D" : "S") + clientId.length() + ":" + clientId + name;
  }

  /**
   * The durable subscription that an operator names, if there is one.
   *
   * @param clientId null for that of any client
   */
  public @Nullable Subscription named(String name, @Nullable String clientId) {
    List<Subscription> found =
        all().stream()
            .filter(one -> one.queue().isDurable() && one.source().subscription().equals(name))
            .filter(one -> clientId == null || one.clientIdentity().clientId().equals(clientId))
            .toList();
    if (found.size() > 1) {
      throw Reason.OBJECT_NAME_ERROR.because(
          "Several clients have a SUB(" + name + "); add CLIENTID to say which");
    }
    return found.isEmpty() ? null : found.get(0);
  }
}
