package io.postern.manager.queue;

import com.carrotsearch.hppc.IntIntHashMap;
import io.postern.manager.state.Slots;
import io.postern.transport.message.Envelope;
import java.util.Comparator;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The consumers of one queue that have credit and have found nothing. They share one cursor, so a
 * new message is looked at once for them all, and only a reader that wants it is woken.
 *
 * <p>Owned by the core's thread.
 */
final class IdleReaders {
  private static final Comparator<QueueReader> BY_TURN =
      Comparator.comparingLong(reader -> reader.turn);

  /** No idle reader wants any message that this cursor has passed. */
  final Cursor cursor = new Cursor(true);

  private final Slots slots;
  private final Cursors cursors;
  private final FilterIndex<QueueReader> readers = new FilterIndex<>(() -> new TreeSet<>(BY_TURN));

  /** How many readers select each hash of an id. */
  private final IntIntHashMap idHashes = new IntIntHashMap();

  private final Consumer<Set<QueueReader>> preferLongestIdle = this::preferLongestIdle;
  private int selectingById;
  private long lastTurn;
  private @Nullable QueueReader chosen;

  /** The reader that gets a message, if any, and the steps that it took to find out. */
  record ReaderChoice(@Nullable QueueReader reader, int steps) {}

  IdleReaders(Slots slots, Cursors cursors) {
    this.slots = slots;
    this.cursors = cursors;
  }

  boolean isEmpty() {
    return readers.size() == 0;
  }

  /** Adds a reader that has just found that no waiting message is for it. */
  void add(QueueReader reader) {
    if (isEmpty()) {
      cursors.passAll(cursor);
    }
    cursors.rewind(reader.cursor);
    reader.idle = true;
    if (reader.turn == 0) {
      reader.turn = ++lastTurn;
    }
    readers.add(reader.filter, reader);
    countId(reader.filter.idHash(), 1);
  }

  /** Removes a reader, and moves its own cursor to the shared one's position. */
  void remove(QueueReader reader) {
    reader.idle = false;
    readers.remove(reader.filter, reader);
    countId(reader.filter.idHash(), -1);
    cursors.copy(cursor, reader.cursor);
    if (isEmpty()) {
      cursors.rewind(cursor);
    }
  }

  private void countId(int hash, int change) {
    if (hash != 0) {
      selectingById += change;
      if (idHashes.addTo(hash, change) == 0) {
        idHashes.remove(hash);
      }
    }
  }

  /** Whether they all select by an id, so that most messages need not be read for them. */
  boolean allSelectById() {
    return selectingById == readers.size();
  }

  /** False if a message's slot shows that none of them wants it. */
  boolean mayWant(int slot) {
    return !allSelectById()
        || idHashes.containsKey(slots.correlationHash(slot))
        || idHashes.containsKey(slots.idHash(slot));
  }

  /** Of those whose filters accept a message, chooses the one that has been longest without one. */
  ReaderChoice choose(Envelope message) {
    int steps = readers.match(message, preferLongestIdle);
    ReaderChoice choice = new ReaderChoice(chosen, steps);
    chosen = null;
    return choice;
  }

  private void preferLongestIdle(Set<QueueReader> accepting) {
    QueueReader first = accepting.iterator().next();
    if (chosen == null || first.turn < chosen.turn) {
      chosen = first;
    }
  }
}
