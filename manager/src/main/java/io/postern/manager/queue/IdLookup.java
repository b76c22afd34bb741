package io.postern.manager.queue;

import static io.postern.manager.state.Slots.NONE;

import com.carrotsearch.hppc.LongArrayList;
import io.postern.manager.state.Slots;

/**
 * One reader's search of an {@link IdIndex}. Each search starts from the id's first message, so a
 * reader whose selector rejects many of them falls back to its cursor.
 */
final class IdLookup {
  private static final int MAX_REJECTED = 32;

  /** The sequence numbers of the messages that have the hash and do not match. */
  private final LongArrayList rejected = new LongArrayList(0);

  private int hash;

  /** Takes the hash of the id to look for, or zero for a reader that uses no index. */
  IdLookup(int hash) {
    this.hash = hash;
  }

  boolean isUsed() {
    return hash != 0;
  }

  /** The first message with the hash that has not been rejected, or {@link Slots#NONE}. */
  int next(IdIndex index, Slots slots) {
    int slot = index.next(hash, NONE);
    while (slot != NONE && rejected.contains(slots.sequence(slot))) {
      slot = index.next(hash, slot);
    }
    return slot;
  }

  void reject(long sequence) {
    rejected.add(sequence);
    if (rejected.size() == MAX_REJECTED) {
      abandon();
    }
  }

  void abandon() {
    hash = 0;
    rejected.release();
  }
}
