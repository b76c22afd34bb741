package io.postern.manager.catalog;

import io.postern.manager.definition.Attribute;
import io.postern.manager.definition.Choices.ModelType;
import io.postern.manager.definition.Definition;
import io.postern.manager.definition.ObjectType;
import io.postern.manager.queue.LocalQueue;
import io.postern.manager.queue.Queues;
import io.postern.transport.Reason;
import io.postern.transport.memory.MemoryAccount;
import io.postern.transport.memory.MemoryBudget;
import io.postern.transport.memory.MemoryUse;
import io.postern.transport.message.Address;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** The destinations that last as long as one client's connection. Owned by the core's thread. */
public final class TemporaryCatalog {
  private static final int MAX_PER_CLIENT = 100_000;

  /** The heap of a temporary destination, beside its queue. */
  private static final int ENTRY_BYTES = 400;

  private static final String DEFAULT_MODEL = "SYSTEM.DEFAULT.MODEL.QUEUE";

  private final Catalog catalog;
  private final Queues queues;
  private final Map<String, Temporary> byName = new HashMap<>();
  private final Map<UUID, Set<String>> byOwner = new HashMap<>();
  private final MemoryAccount memory;
  private long deletions;

  /** A temporary queue, or with no queue a temporary topic. */
  public record Temporary(UUID owner, @Nullable LocalQueue queue) {}

  public TemporaryCatalog(Catalog catalog, Queues queues, MemoryBudget budget) {
    memory = budget.account(MemoryUse.STORED);
    this.catalog = catalog;
    this.queues = queues;
  }

  public @Nullable Temporary find(String name) {
    return byName.get(name);
  }

  /** The temporary queues, in no order. */
  public List<LocalQueue> queues() {
    return byName.values().stream().map(Temporary::queue).filter(Objects::nonNull).toList();
  }

  /** Changes whenever a temporary destination is deleted. */
  public long version() {
    return deletions;
  }

  /** Creates a destination, unless this owner has it already. */
  public void create(UUID owner, String user, Address address, String model) {
    String name = address.name();
    Temporary existing = byName.get(name);
    if (existing != null && existing.owner().equals(owner)) {
      return;
    }
    if (!address.isTemporary() || !Address.isTemporaryName(name) || existing != null) {
      throw Reason.OBJECT_NAME_ERROR.because("A temporary destination cannot be named " + name);
    }
    try {
      ObjectType.QLOCAL.checkName(name);
    } catch (IllegalArgumentException badName) {
      throw Reason.OBJECT_NAME_ERROR.because(
          "Cannot create a temporary destination: " + badName.getMessage());
    }
    Definition definition = address.isTopic() ? null : fromModel(model, name);
    if (definition != null && definition.get(Attribute.DEFTYPE) == ModelType.PERMDYN) {
      if (catalog.find(ObjectType.QLOCAL, name) == null) {
        catalog.checkRoomFor(Queues.QUEUE_BYTES, true, "queue " + name);
        // The creator's name is not validated, since an anonymous client may give any.
        catalog.define(definition.without(Attribute.DEFTYPE).withStored(Attribute.CREATOR, user));
      }
      return;
    }
    catalog.checkRoomFor(
        ENTRY_BYTES + (definition == null ? 0 : Queues.QUEUE_BYTES),
        false,
        "another temporary destination");
    Set<String> owned = byOwner.computeIfAbsent(owner, unused -> new LinkedHashSet<>());
    if (owned.size() >= MAX_PER_CLIENT) {
      throw Reason.HANDLE_NOT_AVAILABLE.because(
          "A connection may have " + MAX_PER_CLIENT + " temporary destinations. Delete some");
    }
    owned.add(name);
    memory.add(ENTRY_BYTES);
    byName.put(
        name, new Temporary(owner, definition == null ? null : queues.create(definition, false)));
  }

  /** A temporary queue's definition, copied from a model. An empty name means the default model. */
  public Definition fromModel(String model, String name) {
    if (!model.isEmpty() && catalog.findExactly(ObjectType.QMODEL, model) == null) {
      throw Reason.UNKNOWN_OBJECT_NAME.because("Model queue " + model + " is not defined");
    }
    return catalog.queueLike(model.isEmpty() ? DEFAULT_MODEL : model, name);
  }

  /** Deletes one of an owner's destinations. One that is gone already is no error. */
  public void delete(UUID owner, String name) {
    Temporary temporary = byName.get(name);
    if (temporary == null) {
      Definition permanent = catalog.find(ObjectType.QLOCAL, name);
      if (permanent != null && Address.isTemporaryName(name)) {
        catalog.delete(permanent, true);
      }
      return;
    }
    if (!temporary.owner().equals(owner)) {
      throw Reason.NOT_AUTHORIZED.because(name + " belongs to another connection");
    }
    LocalQueue queue = temporary.queue();
    if (queue != null && queue.consumerCount() > 0) {
      throw Reason.OBJECT_IN_USE.because(
          "%s has a consumer: %s. Close that first".formatted(name, queue.holders()));
    }
    Objects.requireNonNull(byOwner.get(owner)).remove(name);
    discard(name);
  }

  public boolean hasAny(UUID owner) {
    return !byOwner.getOrDefault(owner, Set.of()).isEmpty();
  }

  public void deleteAll(UUID owner) {
    Objects.requireNonNullElse(byOwner.remove(owner), Set.<String>of()).forEach(this::discard);
  }

  private void discard(String name) {
    deletions++;
    memory.add(-ENTRY_BYTES);
    LocalQueue queue = Objects.requireNonNull(byName.remove(name)).queue();
    if (queue != null) {
      queues.delete(queue);
    }
  }
}
