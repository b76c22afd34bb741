package io.postern.manager.state;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.postern.manager.state.JournalRecord.Erased;
import io.postern.manager.state.JournalRecord.Registered;
import io.postern.transport.memory.MemoryAccount;
import io.postern.transport.memory.MemoryUse;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A small durable map of immutable values, for all state that is not a message: definitions,
 * subscriptions, prepared transactions, channel numbers. Reclaiming carries every register forward
 * alike, so a new kind of state cannot be left behind.
 *
 * <p>Owned by the core's thread.
 */
public final class Register<T> {
  /** The heap of an entry beside its bytes: its record, its decoded value, and three map nodes. */
  private static final int ENTRY_OVERHEAD = 384;

  private final Log log;
  private final String name;
  private final BiConsumer<ByteBuf, T> writer;
  private final MemoryAccount memory;

  /** Sorted only once somebody asks for an order, because a large tree is slow to search. */
  private Map<String, T> values = new HashMap<>();

  /** Opens a register with what recovery found in it. Its name is part of the disk format. */
  public Register(
      Log log, String name, BiConsumer<ByteBuf, T> writer, Function<ByteBuf, T> reader) {
    this.log = log;
    this.name = name;
    this.writer = writer;
    memory = log.budget().account(MemoryUse.STORED);
    log.state()
        .register(name)
        .forEach(
            (key, entry) -> {
              values.put(key, reader.apply(Unpooled.wrappedBuffer(entry.record().value())));
              memory.add(bytesOf(key));
            });
  }

  /** A value is in memory twice, encoded and decoded, and a decoded one may have grown by half. */
  private long bytesOf(String key) {
    DurableState.RegisterEntry entry = log.state().register(name).get(key);
    return entry == null ? 0 : ENTRY_OVERHEAD + key.length() + 3L * entry.record().value().length;
  }

  /** What its entries are charged. */
  public long heapBytes() {
    return memory.bytes();
  }

  public @Nullable T get(String key) {
    return values.get(key);
  }

  /** Visits the entries in no particular order. */
  public void forEach(BiConsumer<String, T> visitor) {
    values.forEach(visitor);
  }

  /** A view of the entries, in the order of their keys. */
  public SortedMap<String, T> entries() {
    SortedMap<String, T> sorted =
        values instanceof SortedMap<String, T> tree ? tree : new TreeMap<>(values);
    values = sorted;
    return Collections.unmodifiableSortedMap(sorted);
  }

  /** A view of the values whose keys have a prefix, in the order of their keys. */
  public Collection<T> startingWith(String prefix) {
    return entries().subMap(prefix, prefix + Character.MAX_VALUE).values();
  }

  public void put(String key, T value) {
    ByteBuf encoded = Unpooled.buffer();
    writer.accept(encoded, value);
    long before = bytesOf(key);
    log.write(new Registered(name, key, ByteBufUtil.getBytes(encoded)));
    memory.add(bytesOf(key) - before);
    values.put(key, value);
  }

  public void remove(String key) {
    if (values.remove(key) != null) {
      memory.add(-bytesOf(key));
      log.write(new Erased(name, key));
    }
  }
}
