package io.postern.manager.trace;

import com.carrotsearch.hppc.IntObjectHashMap;
import io.postern.transport.memory.MemoryAccount;
import io.postern.transport.memory.MemoryBudget;
import io.postern.transport.memory.MemoryUse;
import io.postern.transport.message.Envelope;
import io.postern.transport.message.MessageId;
import java.util.ArrayDeque;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The latest events of the trace. The oldest make way for new ones.
 *
 * <p>Owned by the core's thread.
 */
public final class TraceBuffer {
  /** The most events that one query finds. */
  public static final int MAX_FOUND = 1000;

  private static final long MAX_BYTES = 16 * 1024 * 1024;

  /** The heap of an event, its ids and its actor, without the texts that vary in length. */
  private static final int EVENT_BYTES = 400;

  private final ArrayDeque<Entry> entries = new ArrayDeque<>();

  /** The latest event of each message, by the hash of its id. */
  private final IntObjectHashMap<Entry> latest = new IntObjectHashMap<>();

  private final MemoryAccount memory;
  private final long maxBytes;

  /**
   * What is known of a message's ids. The hashes always are, even while it is only on disk.
   *
   * @param id null if only the hashes are known
   */
  public record Ids(int idHash, int correlationHash, @Nullable MessageId id, String correlationId) {
    public static Ids of(Envelope message) {
      String correlationId = Objects.requireNonNullElse(message.descriptor().correlationId(), "");
      MessageId id = message.id();
      return new Ids(id.hashCode(), message.correlationHash(), id, Actor.shortened(correlationId));
    }

    private boolean has(MessageId wanted) {
      return id == null ? idHash == wanted.hashCode() : id.equals(wanted);
    }

    private boolean correlates(int hash, String shortened) {
      return correlationHash == hash && (id == null || correlationId.equals(shortened));
    }
  }

  /** A {@link TraceEvent}, as it is kept. */
  public record Entry(
      long atMs, TraceEvent.Kind kind, String queue, Ids ids, Actor actor, String detail) {
    public Entry {
      detail = Actor.shortened(detail);
    }

    private long bytes() {
      int names = queue.length() + actor.application().length() + actor.user().length();
      return EVENT_BYTES + 2L * (names + ids.correlationId().length() + detail.length());
    }

    private TraceEvent event(@Nullable MessageId asked) {
      String id = Objects.toString(ids.id() != null ? ids.id() : asked, "");
      return new TraceEvent(atMs, kind, queue, id, ids.correlationId(), actor, detail);
    }
  }

  public TraceBuffer(MemoryBudget budget) {
    memory = budget.account(MemoryUse.INDEXES);
    maxBytes = Math.min(MAX_BYTES, budget.limitBytes(MemoryUse.INDEXES) / 8);
  }

  /** The ids of a message that has an event here, or else null. */
  public @Nullable Ids known(int idHash) {
    Entry entry = latest.get(idHash);
    return entry == null ? null : entry.ids();
  }

  /** Adds an event, unless the heap has no room even for one. */
  public void add(Entry entry) {
    long bytes = entry.bytes();
    while (memory.bytes() + bytes > maxBytes || !memory.tryAdd(bytes)) {
      if (entries.isEmpty()) {
        return;
      }
      removeOldest();
    }
    entries.add(entry);
    latest.put(entry.ids().idHash(), entry);
  }

  @SuppressWarnings("ReferenceEquality") // A later event may be equal to this one.
  private void removeOldest() {
    Entry oldest = entries.remove();
    memory.add(-oldest.bytes());
    if (latest.get(oldest.ids().idHash()) == oldest) {
      latest.remove(oldest.ids().idHash());
    }
  }

  /** The latest {@link #MAX_FOUND} events that match, oldest first. */
  public List<TraceEvent> find(TraceQuery query) {
    MessageId id = MessageId.parse(query.messageId());
    String correlationId = Actor.shortened(query.correlationId());
    int correlationHash = Envelope.hashOf(query.correlationId());
    boolean generic = query.queue().isEmpty() || query.queue().endsWith("*");
    String stem = query.queue().replaceFirst("\\*$", "");

    ArrayDeque<TraceEvent> found = new ArrayDeque<>();
    Iterator<Entry> newestFirst = entries.descendingIterator();
    while (newestFirst.hasNext() && found.size() < MAX_FOUND) {
      Entry entry = newestFirst.next();
      if ((id == null || entry.ids().has(id))
          && (correlationId.isEmpty() || entry.ids().correlates(correlationHash, correlationId))
          && (generic ? entry.queue().startsWith(stem) : entry.queue().equals(stem))) {
        found.addFirst(entry.event(id));
      }
    }
    return List.copyOf(found);
  }
}
