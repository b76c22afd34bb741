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
import io.postern.manager.routing.DuplicateKeys;
import io.postern.manager.state.DurableState;
import io.postern.manager.state.DurableState.RegisterEntry;
import io.postern.manager.state.JournalRecord.Registered;
import io.postern.manager.topic.StoredSubscription;
import io.postern.manager.transaction.PreparedBranch;
import io.postern.manager.transaction.XaBranches;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A copy of the recovered registers, which decodes those that name queues or hold messages. Changes
 * stay in the copy. One thread owns it.
 */
final class RecoveredRegisters {
  private final Map<String, Map<String, RegisterEntry>> registers = new TreeMap<>();

  RecoveredRegisters(DurableState state) throws IOException {
    state.entries().forEach(this::put);
    try {
      // These decode every entry that will be needed.
      queueIds();
      branches();
      slotsInDoubt();
    } catch (RuntimeException e) {
      throw new IOException(
          "The journal has a definition that this Postern cannot read (%s). Use a newer Postern"
              .formatted(e.getMessage()),
          e);
    }
  }

  private Map<String, RegisterEntry> register(String name) {
    return registers.computeIfAbsent(name, unused -> new TreeMap<>());
  }

  private void put(RegisterEntry entry) {
    Registered record = entry.record();
    register(record.register()).put(record.key(), entry);
  }

  private static ByteBuf valueOf(RegisterEntry entry) {
    return Unpooled.wrappedBuffer(entry.record().value());
  }

  private <T> Stream<T> decode(String name, Function<ByteBuf, T> reader) {
    return register(name).values().stream().map(RecoveredRegisters::valueOf).map(reader);
  }

  private Stream<CatalogEntry> objects(ObjectType type) {
    return decode(CatalogEntry.REGISTER, CatalogEntry::read)
        .filter(entry -> entry.definition().type() == type);
  }

  /** Empty if the queue manager's own definition is lost. */
  String managerName() {
    return objects(ObjectType.QMGR).map(entry -> entry.definition().name()).findFirst().orElse("");
  }

  boolean hasIdentity() {
    return !register(Catalog.IDENTITY).isEmpty();
  }

  List<CatalogEntry> queues() {
    return objects(ObjectType.QLOCAL).toList();
  }

  List<StoredSubscription> subscriptions() {
    return decode(StoredSubscription.REGISTER, StoredSubscription::read).toList();
  }

  /** The id of each queue and subscription. */
  IntStream queueIds() {
    return IntStream.concat(
        queues().stream().mapToInt(CatalogEntry::queueId),
        subscriptions().stream().mapToInt(StoredSubscription::queueId));
  }

  List<PreparedBranch> branches() {
    return decode(XaBranches.REGISTER, PreparedBranch::read).toList();
  }

  long positionOf(PreparedBranch branch) {
    return Objects.requireNonNull(register(XaBranches.REGISTER).get(branch.id().toString()))
        .position();
  }

  /** The slots of every channel's batches in doubt. */
  IntHashSet slotsInDoubt() {
    IntHashSet held = new IntHashSet();
    decode(Batch.REGISTER, Batch::read).forEach(batch -> held.addAll(batch.slots()));
    return held;
  }

  long positionOfOldestBatch() {
    return register(Batch.REGISTER).values().stream()
        .mapToLong(RegisterEntry::position)
        .min()
        .orElse(0);
  }

  void forgetBatches() {
    registers.remove(Batch.REGISTER);
  }

  /** Says whether there were any. */
  boolean forgetDuplicateKeys() {
    return registers.remove(DuplicateKeys.REGISTER) != null;
  }

  void forget(PreparedBranch branch) {
    register(XaBranches.REGISTER).remove(branch.id().toString());
  }

  void forget(StoredSubscription subscription) {
    register(StoredSubscription.REGISTER)
        .values()
        .removeIf(entry -> StoredSubscription.read(valueOf(entry)).equals(subscription));
  }

  /** Whether a queue of any type has this one's name. */
  boolean isDefined(Definition queue) {
    return register(CatalogEntry.REGISTER).containsKey(Catalog.key(queue));
  }

  /** Defines a local queue, or replaces it. */
  void define(CatalogEntry queue) {
    ByteBuf value = Unpooled.buffer();
    CatalogEntry.write(value, queue);
    String key = Catalog.key(queue.definition());
    put(
        new RegisterEntry(
            new Registered(CatalogEntry.REGISTER, key, ByteBufUtil.getBytes(value)), 0));
  }

  /** The entries as they now are. */
  List<Registered> entries() {
    return registers.values().stream()
        .flatMap(register -> register.values().stream())
        .map(RegisterEntry::record)
        .toList();
  }
}
