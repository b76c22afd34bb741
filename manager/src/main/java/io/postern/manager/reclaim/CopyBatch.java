package io.postern.manager.reclaim;

import io.postern.manager.state.DurableState;
import io.postern.manager.state.Fragments;
import io.postern.manager.state.JournalRecord.Moved;
import io.postern.manager.state.JournalRecord.Placement;
import io.postern.manager.state.JournalRecord.Stored;
import io.postern.manager.state.Log;
import io.postern.store.Journal;
import io.postern.transport.memory.MemoryBudget;
import io.postern.transport.message.Envelope;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * One step's worth of a segment's live records, which are read and then written again. Of a long
 * message it takes only the parts that are in that segment.
 *
 * <p>Owned by the core's thread, except that a worker thread runs {@link #read}.
 */
final class CopyBatch {
  /** The heap that copying takes for each slot, beside the message. */
  private static final int SLOT_OVERHEAD = 128;

  /** The most that the body of a long message's {@link Stored} can be. */
  private static final int DESCRIPTOR_BYTES = 64 * 1024;

  private final Log log;
  private final DurableState state;
  private final int segment;
  private final long limitBytes;
  private final List<Copy> copies = new ArrayList<>();
  private long bytes;

  /**
   * Either a message's {@link Stored}, or some of its fragments that follow each other.
   *
   * @param index that of the first fragment, or -1 for the {@code Stored}
   */
  private record Copy(int[] slots, long storedAt, int index, long[] positions) {}

  CopyBatch(Log log, int segment, long limitBytes) {
    this.log = log;
    this.segment = segment;
    this.limitBytes = limitBytes;
    state = log.state();
  }

  /** Adds one message's records in this segment. False means that not all of them fitted. */
  boolean add(int[] slots) {
    Fragments place = state.slots().fragments(slots[0]);
    if (!place.isOneRecord() && !addFragments(slots, place)) {
      return false;
    }
    if (!isInSegment(place.storedAt())) {
      return true;
    }
    int bodyBytes = place.isOneRecord() ? place.size() : Math.min(place.size(), DESCRIPTOR_BYTES);
    if (!take(bodyBytes, slots.length)) {
      return false;
    }
    copies.add(new Copy(slots, place.storedAt(), -1, new long[] {place.storedAt()}));
    return true;
  }

  private boolean addFragments(int[] slots, Fragments place) {
    long[] positions = place.positions();
    // All but the last are of one length, which this does not underestimate.
    int fragmentBytes = Math.min(Fragments.MAX_BYTES, place.size() / (positions.length - 1));
    int from = 0;
    while (from < positions.length) {
      int to = from;
      while (to < positions.length
          && isInSegment(positions[to])
          && take(fragmentBytes, to == from ? slots.length : 0)) {
        to++;
      }
      if (to > from) {
        copies.add(
            new Copy(slots, place.storedAt(), from, Arrays.copyOfRange(positions, from, to)));
      }
      if (to < positions.length && isInSegment(positions[to])) {
        return false;
      }
      from = to + 1;
    }
    return true;
  }

  private boolean isInSegment(long position) {
    return Journal.segmentOf(position) == segment;
  }

  /** Counts a record, if it fits. The first always does. */
  private boolean take(int bodyBytes, int slotCount) {
    long more = MemoryBudget.heapBytesOf(bodyBytes) + (1L + slotCount) * SLOT_OVERHEAD;
    if (bytes > 0 && bytes + more > limitBytes) {
      return false;
    }
    bytes += more;
    return true;
  }

  boolean isEmpty() {
    return copies.isEmpty();
  }

  /** The heap that it takes from its read to its write. */
  long bytes() {
    return bytes;
  }

  /** Reads the bodies of the records. It waits for the disk. */
  List<byte[]> read(Journal journal) throws IOException {
    List<byte[]> bodies = new ArrayList<>();
    for (Copy copy : copies) {
      for (long position : copy.positions()) {
        bodies.add(journal.read(position));
      }
    }
    return bodies;
  }

  /** Writes again what {@link #read} gave, for the slots that still hold those messages. */
  void write(List<byte[]> bodies) {
    int from = 0;
    for (Copy copy : copies) {
      List<byte[]> own = bodies.subList(from, from + copy.positions().length);
      from += own.size();
      int[] still =
          Arrays.stream(copy.slots()).filter(slot -> state.holds(slot, copy.storedAt())).toArray();
      if (still.length > 0 && copy.index() < 0) {
        writeStored(still, own.get(0));
      } else if (still.length > 0) {
        long[] moved =
            own.stream().mapToLong(body -> log.writeFragment(body, 0, body.length)).toArray();
        log.write(new Moved(copy.storedAt(), copy.index(), moved, still));
      }
    }
  }

  private void writeStored(int[] slots, byte[] body) {
    List<Placement> placements = Arrays.stream(slots).mapToObj(state.slots()::placement).toList();
    Fragments place = state.slots().fragments(slots[0]);
    log.write(
        place.isOneRecord()
            ? new Stored(placements, Envelope.wrap(body))
            : new Stored(placements, Envelope.headOf(ByteBuffer.wrap(body)), place.size(), place));
  }
}
