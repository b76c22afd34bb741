package io.postern.manager.repair;

import com.carrotsearch.hppc.IntHashSet;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.postern.manager.catalog.Catalog;
import io.postern.manager.catalog.CatalogEntry;
import io.postern.manager.channel.Batch;
import io.postern.manager.definition.Definition;
import io.postern.manager.definition.ObjectType;
import io.postern.manager.state.DurableState;
import io.postern.manager.state.DurableState.RegisterEntry;
import io.postern.manager.state.JournalRecord.Registered;
import io.postern.manager.topic.StoredSubscription;
import io.postern.manager.transaction.PreparedBranch;
import io.postern.manager.transaction.XaBranches;
import java.io.IOException;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A copy of the recovered registers, with those decoded that name queues or hold messages. Changes
 * stay in the copy. One thread owns it.
 */
final class RecoveredRegisters {
  private final Map<Key, RegisterEntry> entries = new LinkedHashMap<>();
  private final Map<Key, CatalogEntry> objects;
  private final Map<Key, StoredSubscription> subscriptions;
  private final Map<Key, PreparedBranch> branches;
  private final Map<Key, Batch> batches;

  private record Key(String register, String key) {}

  RecoveredRegisters(DurableState state) throws IOException {
    state.entries().forEach(this::put);
    try {
      objects = decode(CatalogEntry.REGISTER, CatalogEntry::read);
      subscriptions = decode(StoredSubscription.REGISTER, StoredSubscription::read);
      branches = decode(XaBranches.REGISTER, PreparedBranch::read);
      batches = decode(Batch.REGISTER, Batch::read);
    } catch (RuntimeException e) {
      throw new IOException(
          "The journal has a definition that this Postern cannot read (%s). Use a newer Postern"
              .formatted(e.getMessage()),
          e);
    }
  }

  private void put(RegisterEntry entry) {
    entries.put(new Key(entry.record().register(), entry.record().key()), entry);
  }

  private <T> Map<Key, T> decode(String register, Function<ByteBuf, T> reader) {
    Map<Key, T> values = new TreeMap<>(Comparator.comparing(Key::key));
    entries.forEach(
        (key, entry) -> {
          if (key.register().equals(register)) {
            values.put(key, reader.apply(Unpooled.wrappedBuffer(entry.record().value())));
          }
        });
    return values;
  }

  private Stream<CatalogEntry> all(ObjectType type) {
    return objects.values().stream().filter(entry -> entry.definition().type() == type);
  }

  /** Empty if the queue manager's own definition is lost. */
  String managerName() {
    return all(ObjectType.QMGR).map(entry -> entry.definition().name()).findFirst().orElse("");
  }

  boolean hasIdentity() {
    return entries.keySet().stream().anyMatch(key -> key.register().equals(Catalog.IDENTITY));
  }

  List<CatalogEntry> queues() {
    return all(ObjectType.QLOCAL).toList();
  }

  List<StoredSubscription> subscriptions() {
    return List.copyOf(subscriptions.values());
  }

  /** The id of each queue and subscription. */
  IntStream queueIds() {
    return IntStream.concat(
        all(ObjectType.QLOCAL).mapToInt(CatalogEntry::queueId),
        subscriptions.values().stream().mapToInt(StoredSubscription::queueId));
  }

  List<PreparedBranch> branches() {
    return List.copyOf(branches.values());
  }

  long positionOf(PreparedBranch branch) {
    return positionOf(keyOf(branch));
  }

  private static Key keyOf(PreparedBranch branch) {
    return new Key(XaBranches.REGISTER, branch.id().toString());
  }

  private long positionOf(Key key) {
    return Objects.requireNonNull(entries.get(key)).position();
  }

  /** The slots of every channel's batches in doubt. */
  IntHashSet slotsInDoubt() {
    IntHashSet held = new IntHashSet();
    batches.values().forEach(batch -> held.addAll(batch.slots()));
    return held;
  }

  long positionOfOldestBatch() {
    return batches.keySet().stream().mapToLong(this::positionOf).min().orElse(0);
  }

  void forgetBatches() {
    entries.keySet().removeAll(batches.keySet());
    batches.clear();
  }

  void forget(PreparedBranch branch) {
    entries.remove(keyOf(branch));
    branches.remove(keyOf(branch));
  }

  void forgetSubscriptionsOf(int queueId) {
    subscriptions.forEach(
        (key, one) -> {
          if (one.queueId() == queueId) {
            entries.remove(key);
          }
        });
    subscriptions.keySet().retainAll(entries.keySet());
  }

  /** Whether a queue of any type has this one's name. */
  boolean isDefined(Definition queue) {
    return objects.containsKey(new Key(CatalogEntry.REGISTER, Catalog.key(queue)));
  }

  /** Defines a local queue, or replaces it. */
  void define(CatalogEntry queue) {
    Key key = new Key(CatalogEntry.REGISTER, Catalog.key(queue.definition()));
    ByteBuf value = Unpooled.buffer();
    CatalogEntry.write(value, queue);
    objects.put(key, queue);
    put(
        new RegisterEntry(
            new Registered(key.register(), key.key(), ByteBufUtil.getBytes(value)), 0));
  }

  /** The entries as they now are. */
  List<Registered> entries() {
    return entries.values().stream().map(RegisterEntry::record).toList();
  }
}
