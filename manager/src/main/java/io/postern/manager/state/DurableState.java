package io.postern.manager.state;

import io.postern.manager.state.JournalRecord.DelayElapsed;
import io.postern.manager.state.JournalRecord.Delivered;
import io.postern.manager.state.JournalRecord.Erased;
import io.postern.manager.state.JournalRecord.Moved;
import io.postern.manager.state.JournalRecord.Placement;
import io.postern.manager.state.JournalRecord.Registered;
import io.postern.manager.state.JournalRecord.Removed;
import io.postern.manager.state.JournalRecord.Returned;
import io.postern.manager.state.JournalRecord.Stored;
import io.postern.store.ChronicleJournal;
import io.postern.store.Journal;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * All that a restart brings back. Only {@link #apply} changes it, live and in recovery alike.
 *
 * <p>It needs no core, clock or thread, and records can go on being applied to it for as long as no
 * core has it. A core also puts in it what is not journalled, such as non-persistent messages, so
 * it is dropped with that core. One thread at a time owns it.
 */
public final class DurableState {
  /** The disk that is set aside for the report that a message may make as it leaves. */
  public static final int REPORT_BYTES = 512;

  private final Slots slots = new Slots();
  private final SegmentUsage usage = new SegmentUsage();
  private final Map<String, Map<String, RegisterEntry>> registers = new HashMap<>();
  private final Map<Long, RegisterEntry> entriesByPosition = new LinkedHashMap<>();
  private long lastSequence;
  private long reservedBytes;

  /** The latest record of a register's entry, and where the journal has it. */
  public record RegisterEntry(Registered record, long position) {
    /** About what the record takes in the journal, where each field has a length before it. */
    public int weight() {
      int textBytes = record.register().length() + record.key().length();
      return RecordFormat.RECORD_BYTES + 3 + textBytes + record.value().length;
    }
  }

  /** Replays a journal that has just been opened, which then takes appends. */
  public static DurableState load(ChronicleJournal journal, Journal.JournalListener listener)
      throws IOException {
    DurableState state = new DurableState();
    journal.replay(state::apply, listener);
    return state;
  }

  public Slots slots() {
    return slots;
  }

  public QueuedMessages messages() {
    return slots;
  }

  /** The slots that hold a message, in rising order. */
  public IntStream takenSlots() {
    return IntStream.iterate(
        slots.firstFrom(0), slot -> slot != Slots.NONE, slot -> slots.firstFrom(slot + 1));
  }

  /**
   * Whether new messages fit in slots that are charged already, since only whole chunks are freed.
   */
  public boolean hasVacantSlotsFor(int messages) {
    return slots.vacant() > Slots.CHUNK + messages;
  }

  public boolean holdsMessage(int slot) {
    return slots.holdsMessage(slot);
  }

  /** Whether a slot that is taken in another state holds the same message here. */
  public boolean holdsSameMessage(int slot, DurableState other) {
    return slots.holdsMessage(slot)
        && slots.queue(slot) == other.slots.queue(slot)
        && slots.sequence(slot) == other.slots.sequence(slot)
        && slots.idHash(slot) == other.slots.idHash(slot);
  }

  /** A message's entry on its queue, as a record would state it. */
  public Placement placement(int slot) {
    return slots.placement(slot);
  }

  /** Where the journal has a message. */
  public Fragments fragments(int slot) {
    return slots.fragments(slot);
  }

  public SegmentUsage usage() {
    return usage;
  }

  /** A sequence number above that of every message. */
  public long nextSequence() {
    return lastSequence + 1;
  }

  /** The entries of every register. */
  public List<RegisterEntry> entries() {
    return registers.values().stream().flatMap(register -> register.values().stream()).toList();
  }

  /** A view of the entries, in the order of their positions. */
  public Collection<RegisterEntry> entriesOldestFirst() {
    return Collections.unmodifiableCollection(entriesByPosition.values());
  }

  /** The disk reserved for the records that stored messages will need, up to their removal. */
  long reservedBytes() {
    return reservedBytes;
  }

  Map<String, RegisterEntry> register(String name) {
    return registers.computeIfAbsent(name, unused -> new HashMap<>());
  }

  /** Applies a record in the form in which a journal has it. */
  public void apply(long position, byte[] head, ByteBuffer body) {
    apply(decode(head, body), position);
  }

  public static JournalRecord decode(byte[] head, ByteBuffer body) {
    return RecordFormat.read(head, body);
  }

  /**
   * Applies a record that the journal has at a position, or, for position zero, does not have. One
   * that names an empty slot does nothing, since its message's segment has been discarded.
   */
  public void apply(JournalRecord record, long position) {
    if (record instanceof Stored stored) {
      store(stored, position);
    } else if (record instanceof Removed removed) {
      remove(removed.slot());
    } else if (record instanceof Delivered delivered && slots.holdsMessage(delivered.slot())) {
      slots.set(delivered.slot(), Slots.DELIVERED, true);
    } else if (record instanceof Returned returned && slots.holdsMessage(returned.slot())) {
      slots.set(returned.slot(), Slots.DELIVERED, false);
      slots.set(returned.slot(), Slots.POSSIBLY_DELIVERED, returned.possiblyDelivered());
      slots.backouts(returned.slot(), returned.backouts());
    } else if (record instanceof DelayElapsed elapsed && slots.holdsMessage(elapsed.slot())) {
      reservedBytes -= reservedFor(elapsed.slot());
      slots.set(elapsed.slot(), Slots.DELAYED, false);
      reservedBytes += reservedFor(elapsed.slot());
      slots.sequence(elapsed.slot(), elapsed.sequence());
      lastSequence = Math.max(lastSequence, elapsed.sequence());
    } else if (record instanceof Moved moved) {
      move(moved);
    } else if (record instanceof Registered registered) {
      RegisterEntry entry = new RegisterEntry(registered, position);
      usage.retain(position, entry.weight());
      entriesByPosition.put(position, entry);
      forget(register(registered.register()).put(registered.key(), entry));
    } else if (record instanceof Erased erased) {
      forget(register(erased.register()).remove(erased.key()));
    }
  }

  private void store(Stored stored, long position) {
    Fragments fragments = stored.fragments() == null ? null : stored.fragments().storedAt(position);
    boolean first = true;
    for (Placement placement : stored.placements()) {
      int slot = placement.slot();
      if (slots.holdsMessage(slot)) {
        leaveSegment(slot);
      } else {
        slots.fill(placement, stored.message(), stored.size());
        lastSequence = Math.max(lastSequence, placement.sequence());
        reservedBytes += reservedFor(slot);
      }
      if (position != 0) {
        enterSegment(slot, position, fragments, first);
        first = false;
      }
    }
  }

  /** In a damaged journal the slots may hold other messages, which are left alone. */
  private void move(Moved moved) {
    Fragments changed = null;
    for (int slot : moved.slots()) {
      if (holds(slot, moved.storedAt())) {
        boolean first = changed == null;
        if (first) {
          changed = slots.fragments(slot).with(moved);
        }
        leaveSegment(slot);
        enterSegment(slot, moved.storedAt(), changed, first);
      }
    }
  }

  /** Whether a slot holds the message whose latest {@link Stored} is at a position. */
  public boolean holds(int slot, long storedAt) {
    return slots.holdsMessage(slot) && slots.fragments(slot).storedAt() == storedAt;
  }

  private void remove(int slot) {
    if (slots.holdsMessage(slot)) {
      leaveSegment(slot);
      reservedBytes -= reservedFor(slot);
      slots.free(slot);
    }
  }

  private void enterSegment(int slot, long position, @Nullable Fragments fragments, boolean first) {
    slots.locate(slot, position, fragments);
    slots.set(slot, Slots.COUNTS_RECORD, first);
    usage.retain(slots.position(slot), weight(slot), slot);
  }

  private void leaveSegment(int slot) {
    if (slots.position(slot) != 0) {
      usage.release(slots.position(slot), weight(slot));
    }
  }

  /**
   * The bytes that copying the slot forward would write. It errs low, since an overestimate would
   * hide garbage.
   */
  private int weight(int slot) {
    return (slots.isDurable(slot) ? RecordFormat.PLACEMENT_BYTES : 0)
        + (slots.has(slot, Slots.COUNTS_RECORD) ? RecordFormat.RECORD_BYTES + slots.size(slot) : 0);
  }

  private int reservedFor(int slot) {
    int reportBytes = slots.has(slot, Slots.REPORT_RESERVED) ? REPORT_BYTES : 0;
    if (!slots.isDurable(slot)) {
      return reportBytes;
    }
    return reportBytes
        + RecordFormat.REMOVED_BYTES
        + (slots.has(slot, Slots.DELAYED) ? RecordFormat.DELAY_ELAPSED_BYTES : 0);
  }

  private void forget(@Nullable RegisterEntry entry) {
    if (entry != null) {
      usage.release(entry.position(), entry.weight());
      entriesByPosition.remove(entry.position());
    }
  }
}
