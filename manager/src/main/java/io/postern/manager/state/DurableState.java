package io.postern.manager.state;

import io.postern.manager.state.JournalRecord.Erased;
import io.postern.manager.state.JournalRecord.Handed;
import io.postern.manager.state.JournalRecord.Matured;
import io.postern.manager.state.JournalRecord.Placement;
import io.postern.manager.state.JournalRecord.Registered;
import io.postern.manager.state.JournalRecord.Removed;
import io.postern.manager.state.JournalRecord.Returned;
import io.postern.manager.state.JournalRecord.Stored;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * All that a restart brings back. Only {@link #apply} changes it, live and in recovery alike.
 *
 * <p>Owned by the core's thread.
 */
public final class DurableState {
  /** More than the journal spends on a record beyond its content, so that copies count as live. */
  private static final int RECORD_OVERHEAD = 64;

  private final Slots slots = new Slots();
  private final SegmentUsage usage = new SegmentUsage();
  private final Map<String, Map<String, Entry>> registers = new HashMap<>();
  private long lastSequence;

  /** The latest record of a register's entry, and where the journal has it. */
  public record Entry(Registered record, long position) {
    private int weight() {
      return record.key().length() + record.value().length + RECORD_OVERHEAD;
    }
  }

  public Slots slots() {
    return slots;
  }

  public SegmentUsage usage() {
    return usage;
  }

  /** A sequence number above that of every message. */
  public long nextSequence() {
    return lastSequence + 1;
  }

  /** The entries of every register. */
  public List<Entry> entries() {
    return registers.values().stream().flatMap(register -> register.values().stream()).toList();
  }

  Map<String, Entry> register(String name) {
    return registers.computeIfAbsent(name, unused -> new HashMap<>());
  }

  /** Applies a record that the journal has at a position, or, for position zero, does not have. */
  void apply(JournalRecord record, long position) {
    if (record instanceof Stored stored) {
      store(stored, position);
    } else if (record instanceof Removed removed) {
      remove(removed.slot());
    } else if (record instanceof Handed handed && slots.holdsMessage(handed.slot())) {
      slots.set(handed.slot(), Slots.HANDED, true);
    } else if (record instanceof Returned returned && slots.holdsMessage(returned.slot())) {
      slots.set(returned.slot(), Slots.HANDED, false);
      slots.set(returned.slot(), Slots.DOUBTED, returned.doubted());
      slots.backouts(returned.slot(), returned.backouts());
    } else if (record instanceof Matured matured && slots.holdsMessage(matured.slot())) {
      slots.set(matured.slot(), Slots.DELAYED, false);
      slots.sequence(matured.slot(), matured.sequence());
      lastSequence = Math.max(lastSequence, matured.sequence());
    } else if (record instanceof Registered registered) {
      Entry entry = new Entry(registered, position);
      usage.retain(position, entry.weight());
      forget(register(registered.register()).put(registered.key(), entry));
    } else if (record instanceof Erased erased) {
      forget(register(erased.register()).remove(erased.key()));
    }
  }

  private void store(Stored stored, long position) {
    boolean first = true;
    for (Placement placement : stored.placements()) {
      int slot = placement.slot();
      if (slots.holdsMessage(slot)) {
        leaveSegment(slot);
      } else {
        slots.fill(placement, stored.message(), stored.size());
        lastSequence = Math.max(lastSequence, placement.sequence());
      }
      if (position != 0) {
        slots.locate(slot, position, stored.fragments());
        slots.set(slot, Slots.WEIGHED, first);
        usage.retain(slots.position(slot), weight(slot));
        first = false;
      }
    }
  }

  private void remove(int slot) {
    if (slots.holdsMessage(slot)) {
      leaveSegment(slot);
      slots.free(slot);
    }
  }

  private void leaveSegment(int slot) {
    if (slots.position(slot) != 0) {
      usage.release(slots.position(slot), weight(slot));
    }
  }

  private int weight(int slot) {
    return RECORD_OVERHEAD + (slots.has(slot, Slots.WEIGHED) ? slots.size(slot) : 0);
  }

  private void forget(@Nullable Entry entry) {
    if (entry != null) {
      usage.release(entry.position(), entry.weight());
    }
  }
}
