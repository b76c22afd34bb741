package io.postern.manager.repair;

import com.carrotsearch.hppc.IntLongHashMap;
import io.postern.manager.state.DurableState;
import io.postern.manager.state.JournalRecord.Removed;
import io.postern.store.Damage;
import io.postern.store.Journal;
import io.postern.store.JournalScan;
import io.postern.store.ProgressListener;
import io.postern.transport.message.Envelope;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableSet;
import java.util.TreeSet;

/**
 * The state that a journal's readable records add up to.
 *
 * <p>A gap can hide a message's removal, and then the next message in its slot would pass for a
 * copy of it. So after a gap every stored message first empties its slots, which does no harm to a
 * true copy, since that states its whole placement. One thread owns it.
 */
final class RecoveredState {
  private final JournalScan scan;
  private final DurableState state = new DurableState();

  /** Scratch state, emptied after each record, that shows which slots the record fills. */
  private final DurableState probe = new DurableState();

  private final List<Damage> damage = new ArrayList<>();
  private final NavigableSet<Long> gaps = new TreeSet<>();

  /** For each message that first appeared after a gap, the last gap before it. */
  private final IntLongHashMap gapBefore = new IntLongHashMap();

  RecoveredState(JournalScan scan, ProgressListener progress) throws IOException {
    this.scan = scan;
    scan.replay(this::apply, this::note, progress);
  }

  DurableState state() {
    return state;
  }

  List<Damage> damage() {
    return damage;
  }

  boolean hasGaps() {
    return !gaps.isEmpty();
  }

  Envelope message(int slot) throws IOException {
    return state().fragments(slot).read(scan::read);
  }

  /**
   * Whether a slot still holds the message that a record at {@code namedAt} referred to, despite
   * any gap.
   */
  boolean stillHolds(int slot, long namedAt) {
    return state().holdsMessage(slot) && gapBefore.get(slot) <= namedAt;
  }

  private void note(Damage fault) {
    damage.add(fault);
    if (fault.mayHideRecords()) {
      gaps.add(fault.position());
    }
  }

  private void apply(long position, byte[] head, ByteBuffer body) {
    try {
      if (hasGaps()) {
        probe.apply(position, head, body);
        emptyWhatItFills();
      }
      state.apply(position, head, body);
    } catch (RuntimeException e) {
      String fault =
          "The record at offset %s of segment %s cannot be replayed: %s"
              .formatted((int) position, Journal.segmentOf(position), e.getMessage());
      note(new Damage(position, (long) head.length + body.remaining(), fault));
    }
  }

  private void emptyWhatItFills() {
    for (int slot : probe.takenSlots().toArray()) {
      if (!state().holdsSameMessage(slot, probe)) {
        gapBefore.put(slot, gaps.last());
      }
      state.apply(new Removed(slot), 0);
      probe.apply(new Removed(slot), 0);
    }
  }
}
