package io.postern.manager.catalog;

import static io.postern.manager.definition.ObjectType.QLOCAL;
import static io.postern.manager.definition.ObjectType.QMGR;

import io.postern.manager.definition.Attribute;
import io.postern.manager.definition.Definition;
import io.postern.manager.definition.ObjectType;
import io.postern.manager.queue.LocalQueue;
import io.postern.manager.queue.Queues;
import io.postern.manager.state.Log;
import io.postern.manager.state.Register;
import io.postern.transport.Fields;
import io.postern.transport.Plural;
import io.postern.transport.Reason;
import io.postern.transport.memory.MemoryUse;
import io.postern.transport.message.Address;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The defined objects, and the local queues among them. Owned by the core's thread. */
public final class Catalog implements Definitions {
  public static final String DEFAULT_MANAGER = "QM1";
  public static final String DEFAULT_INITIATION_QUEUE = "SYSTEM.DEFAULT.INITIATION.QUEUE";
  public static final String DEFAULT_LOCAL_QUEUE = "SYSTEM.DEFAULT.LOCAL.QUEUE";

  /** The register that tells this queue manager from others. */
  public static final String IDENTITY = "identity";

  private static final String INCARNATION = "incarnation";

  private final Log log;
  private final Queues queues;
  private final Register<CatalogEntry> entries;
  private final Register<UUID> identity;
  private final Map<String, LocalQueue> localQueues = new HashMap<>();
  private final TopicTree topics = new TopicTree();
  private final List<Consumer<Definition>> listeners = new ArrayList<>();
  private final boolean definesByDefault;
  private Definition manager;
  private long version;

  /**
   * Opens what recovery found.
   *
   * @param name the name that the queue manager must have, or null for whichever it has
   * @param definesByDefault what AUTODEFQ is while nobody has set it
   */
  public Catalog(Log log, Queues queues, @Nullable String name, boolean definesByDefault) {
    this.log = log;
    this.queues = queues;
    this.definesByDefault = definesByDefault;
    entries = new Register<>(log, CatalogEntry.REGISTER, CatalogEntry::write, CatalogEntry::read);
    identity = new Register<>(log, IDENTITY, Fields::writeUuid, Fields::readUuid);
    List<Definition> stored = all(QMGR);
    manager =
        stored.isEmpty()
            ? Definition.of(QMGR, Objects.requireNonNullElse(name, DEFAULT_MANAGER))
            : stored.get(0);
    if (name != null && !name.equals(manager.name())) {
      throw Reason.Q_MGR_NAME_ERROR.because(
          "The data folder belongs to queue manager %s, not %s. Use that name, or another folder"
              .formatted(manager.name(), name));
    }
    for (CatalogEntry entry : entries.entries().values()) {
      topics.add(entry.definition());
      if (entry.definition().type() == QLOCAL) {
        localQueues.put(
            entry.definition().name(), queues.reopen(entry.queueId(), entry.definition()));
      }
    }
  }

  /** Gives a queue manager that is new its identity and its system queues. */
  public void createIfNew(UUID incarnation) {
    if (identity.get(INCARNATION) == null) {
      identity.put(INCARNATION, incarnation);
      define(manager);
      define(Definition.of(QLOCAL, manager.get(Attribute.DEADQ)).with(Attribute.BOTHRESH, 0));
      define(Definition.of(QLOCAL, DEFAULT_INITIATION_QUEUE));
    }
  }

  @Override
  public Definition manager() {
    return manager;
  }

  public String name() {
    return manager.name();
  }

  /** Distinguishes this queue manager from any other that had or will have its name. */
  public UUID incarnation() {
    return Objects.requireNonNull(identity.get(INCARNATION));
  }

  /** Whether a client's first use of a name creates a queue. */
  public boolean definesOnFirstUse() {
    return manager.isSet(Attribute.AUTODEFQ) ? manager.get(Attribute.AUTODEFQ) : definesByDefault;
  }

  /** Whether a client that uses this address now would create a queue by that. */
  public boolean createsOnFirstUse(Address address) {
    return address.kind() == Address.AddressKind.QUEUE
        && isHere(address.manager())
        && definesOnFirstUse()
        && find(QLOCAL, address.name()) == null
        && !Address.isTemporaryName(address.name());
  }

  /** Whether the queue manager in an address is this one. */
  public boolean isHere(String named) {
    return named.isEmpty() || named.equals(name());
  }

  /** Changes with every change to a definition, which invalidates cached routes. */
  public long version() {
    return version;
  }

  /** Adds a listener for each object that is defined, changed, cleared or deleted. */
  @Override
  public void onChange(Consumer<Definition> listener) {
    listeners.add(listener);
  }

  /**
   * The object of a name. Any queue type finds a queue of any type, since they share their names.
   */
  @Override
  public @Nullable Definition find(ObjectType type, String name) {
    CatalogEntry entry = entries.get(prefix(type) + name);
    return entry == null ? null : entry.definition();
  }

  /** The object of a name, unless that is a queue of another type. */
  public @Nullable Definition findExactly(ObjectType type, String name) {
    Definition found = find(type, name);
    return found != null && found.type() == type ? found : null;
  }

  @Override
  public List<Definition> all(ObjectType type) {
    return entries.startingWith(prefix(type)).stream()
        .map(CatalogEntry::definition)
        .filter(definition -> definition.type() == type)
        .toList();
  }

  public TopicTree topics() {
    return topics;
  }

  /** The defined local queues, in no order. */
  public List<LocalQueue> localQueues() {
    return List.copyOf(localQueues.values());
  }

  public @Nullable LocalQueue localQueue(String name) {
    return localQueues.get(name);
  }

  /** A local queue's definition under a name, with the attributes of a template if that exists. */
  public Definition queueLike(String template, String name) {
    Definition like = find(QLOCAL, template);
    return new Definition(QLOCAL, name, like == null ? Map.of() : like.values());
  }

  /**
   * Refuses an object that a client asks for, unless there is room for it.
   *
   * @param durable whether it goes to disk too
   * @param what names it in the refusal
   */
  public void checkRoomFor(long bytes, boolean durable, String what) {
    boolean heap = log.budget().hasRoom(MemoryUse.STORED, bytes);
    if (!heap || (durable && !log.journal().hasRoomFor(bytes))) {
      throw Reason.Q_SPACE_NOT_AVAILABLE.because(
          "The %s of %s has no room for %s. Consume messages, or enlarge it"
              .formatted(heap ? "disk" : "heap", name(), what));
    }
  }

  /** Creates an object or replaces it. A local queue keeps its messages. */
  public void define(Definition definition) {
    Definition old = find(definition.type(), definition.name());
    if (definition.equals(old)) {
      return;
    }
    if (old != null && old.type() != definition.type()) {
      throw Reason.OBJECT_ALREADY_EXISTS.because(
          "%s is a %s. Delete it before defining a %s of that name"
              .formatted(old.name(), old.type(), definition.type()));
    }
    int queueId = 0;
    if (definition.type() == QLOCAL) {
      LocalQueue queue =
          localQueues.computeIfAbsent(definition.name(), name -> queues.create(definition, true));
      queue.redefine(definition);
      queueId = queue.id();
    } else if (definition.type() == QMGR) {
      manager = definition;
    }
    if (old != null) {
      topics.remove(old);
    }
    topics.add(definition);
    entries.put(key(definition), new CatalogEntry(definition, queueId));
    changed(definition);
  }

  /**
   * Deletes an object.
   *
   * @param purge whether a local queue may take messages with it
   */
  public void delete(Definition definition, boolean purge) {
    if (definition.type() == QLOCAL) {
      discardQueue(definition.name(), purge);
    }
    topics.remove(definition);
    entries.remove(key(definition));
    changed(definition);
  }

  /** Empties a local queue, in one step however deep it is. */
  public void clear(Definition definition) {
    discardQueue(definition.name(), true);
    entries.remove(key(definition));
    define(definition);
  }

  private void discardQueue(String name, boolean purge) {
    LocalQueue queue = Objects.requireNonNull(localQueues.get(name));
    if (queue.consumerCount() > 0 || queue.uncommitted() > 0) {
      throw Reason.OBJECT_IN_USE.because(
          "Queue %s has %s and %s. It is in use by %s. Stop those first"
              .formatted(
                  name,
                  queue.consumerCount() == 1
                      ? "1 consumer or channel"
                      : queue.consumerCount() + " consumers or channels",
                  Plural.of(queue.uncommitted(), "uncommitted message"),
                  queue.holders()));
    }
    if (!purge && queue.depth() > 0) {
      throw Reason.Q_NOT_EMPTY.because(
          "Queue %s holds %s. Add PURGE to delete its messages too"
              .formatted(name, Plural.of(queue.depth(), "message")));
    }
    localQueues.remove(name);
    queues.delete(queue);
  }

  /** Makes listeners recheck access, after a change to authority records or channel rules. */
  public void accessChanged() {
    changed(manager);
  }

  private void changed(Definition definition) {
    version++;
    listeners.forEach(listener -> listener.accept(definition));
  }

  /** An object's key in the register. */
  public static String key(Definition definition) {
    return prefix(definition.type()) + definition.name();
  }

  /** What the keys of all objects of a type begin with. */
  public static String prefix(ObjectType type) {
    return (type.isQueue() ? "QUEUE" : type.name()) + "/";
  }
}
