package io.postern.manager.security;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.postern.manager.catalog.Catalog;
import io.postern.manager.catalog.CatalogEntry;
import io.postern.manager.catalog.Definitions;
import io.postern.manager.definition.Definition;
import io.postern.manager.definition.ObjectType;
import io.postern.manager.state.JournalRecord;
import io.postern.manager.state.JournalRecord.Erased;
import io.postern.manager.state.JournalRecord.Registered;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A follower's copy of the definitions and rules that a login needs. One thread owns it. */
final class LoginRecords implements Definitions {
  private static final List<String> PREFIXES =
      Stream.of(ObjectType.QMGR, ObjectType.USER, ObjectType.AUTHINFO, ObjectType.CHANNEL)
          .map(Catalog::prefix)
          .toList();

  private final Map<String, Definition> objects = new TreeMap<>();
  private final Map<String, ChannelRule> rules = new TreeMap<>();
  private final List<Consumer<Definition>> listeners = new ArrayList<>();

  static boolean concerns(JournalRecord record) {
    return (record instanceof Registered put && concerns(put.register(), put.key()))
        || (record instanceof Erased erased && concerns(erased.register(), erased.key()));
  }

  private static boolean concerns(String register, String key) {
    return register.equals(ChannelRules.REGISTER)
        || (register.equals(CatalogEntry.REGISTER) && PREFIXES.stream().anyMatch(key::startsWith));
  }

  /** Takes a record that {@link #concerns} it. */
  void apply(JournalRecord record) {
    if (record instanceof Registered put) {
      ByteBuf value = Unpooled.wrappedBuffer(put.value());
      if (put.register().equals(ChannelRules.REGISTER)) {
        rules.put(put.key(), ChannelRule.read(value));
      } else {
        Definition definition = CatalogEntry.read(value).definition();
        objects.put(put.key(), definition);
        changed(definition);
      }
    } else if (record instanceof Erased erased) {
      if (erased.register().equals(ChannelRules.REGISTER)) {
        rules.remove(erased.key());
      } else {
        Optional.ofNullable(objects.remove(erased.key())).ifPresent(this::changed);
      }
    }
  }

  void clear() {
    List<Definition> gone = List.copyOf(objects.values());
    objects.clear();
    rules.clear();
    gone.forEach(this::changed);
  }

  private void changed(Definition definition) {
    listeners.forEach(listener -> listener.accept(definition));
  }

  Collection<ChannelRule> rules() {
    return rules.values();
  }

  @Override
  public Definition manager() {
    List<Definition> stored = all(ObjectType.QMGR);
    return stored.isEmpty()
        ? Definition.of(ObjectType.QMGR, Catalog.DEFAULT_MANAGER)
        : stored.get(0);
  }

  @Override
  public @Nullable Definition find(ObjectType type, String name) {
    return objects.get(Catalog.prefix(type) + name);
  }

  @Override
  public List<Definition> all(ObjectType type) {
    return objects.values().stream().filter(one -> one.type() == type).toList();
  }

  @Override
  public void onChange(Consumer<Definition> listener) {
    listeners.add(listener);
  }
}
