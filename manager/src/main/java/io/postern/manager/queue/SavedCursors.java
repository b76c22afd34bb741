package io.postern.manager.queue;

import io.postern.transport.memory.MemoryAccount;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * The cursors of the last few consumers that left a queue. The next with the same selector goes on
 * from there, so a program that opens a consumer for each message does not search the same parked
 * messages each time.
 *
 * <p>Owned by the core's thread.
 */
final class SavedCursors {
  private static final int MAX_SAVED = 64;
  private static final int CURSOR_BYTES = 400;

  private final Cursors cursors;
  private final MemoryAccount memory;

  /** By the text of the selector, oldest first. */
  private final Map<String, Cursor> saved = new LinkedHashMap<>();

  SavedCursors(Cursors cursors, MemoryAccount memory) {
    this.cursors = cursors;
    this.memory = memory;
  }

  void save(String selector, Cursor cursor) {
    drop(selector);
    if (saved.size() == MAX_SAVED) {
      drop(saved.keySet().iterator().next());
    }
    if (memory.tryAdd(bytesOf(selector))) {
      Cursor copy = new Cursor(true);
      cursors.copy(cursor, copy);
      saved.put(selector, copy);
    }
  }

  /** Moves a new cursor to where the last one with its selector was, if that is known. */
  void restore(String selector, Cursor cursor) {
    Cursor last = saved.get(selector);
    if (last != null) {
      cursors.copy(last, cursor);
    }
  }

  void clear() {
    List.copyOf(saved.keySet()).forEach(this::drop);
  }

  private void drop(String selector) {
    Cursor dropped = saved.remove(selector);
    if (dropped != null) {
      cursors.rewind(dropped);
      memory.add(-bytesOf(selector));
    }
  }

  private static long bytesOf(String selector) {
    return CURSOR_BYTES + 2L * selector.length();
  }
}
