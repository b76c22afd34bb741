package io.postern.manager.queue;

import io.postern.manager.state.Fragments;
import io.postern.manager.state.JournalRecord.Fragment;
import io.postern.manager.state.Log;
import io.postern.manager.turn.Effects;
import io.postern.transport.message.Envelope;
import java.util.Arrays;
import java.util.IdentityHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Writes a long message to the journal a fragment to a sync, before it is put. Other traffic shares
 * each of those syncs, and so never waits for the whole. Fragments that no put comes to name are
 * garbage like any other.
 *
 * <p>Owned by the core's thread.
 */
public final class Staging {
  private final Log log;
  private final Effects effects;
  private final int fragmentBytes;
  private final IdentityHashMap<Envelope, Staged> staged = new IdentityHashMap<>();

  private static final class Staged {
    final Fragments fragments;
    int holders = 1;

    Staged(Fragments fragments) {
      this.fragments = fragments;
    }
  }

  Staging(Log log, Effects effects, int fragmentBytes) {
    this.log = log;
    this.effects = effects;
    this.fragmentBytes = fragmentBytes;
  }

  boolean isLong(Envelope message) {
    return message.size() > 2 * fragmentBytes;
  }

  /** Writes the fragments, and keeps them for a put that a task makes once they are on disk. */
  public void stage(Envelope message, Runnable then) {
    long[] positions = new long[(message.size() + fragmentBytes - 1) / fragmentBytes];
    write(message, new Fragments(message.size(), positions), 0, then);
  }

  private void write(Envelope message, Fragments fragments, int index, Runnable then) {
    if (index == fragments.positions().length) {
      staged.put(message, new Staged(fragments));
      then.run();
      release(message);
      return;
    }
    int from = index * fragmentBytes;
    if (!log.journal().hasRoomFor((long) message.size() - from)) {
      // The put meets the same full disk, and is refused.
      if (index > 0) {
        log.state().usage().release(fragments.first(), 0);
      }
      then.run();
      return;
    }
    int to = Math.min(message.size(), from + fragmentBytes);
    log.write(new Fragment(Arrays.copyOfRange(message.bytes(), from, to)));
    fragments.positions()[index] = log.last();
    if (index == 0) {
      log.state().usage().retain(fragments.first(), 0);
    }
    effects.whenDurable(() -> write(message, fragments, index + 1, then));
  }

  /** Keeps a message's fragments, if it has any, for a put that comes later. */
  public void retain(Envelope message) {
    Staged found = find(message);
    if (found != null) {
      found.holders++;
    }
  }

  public void release(Envelope message) {
    Staged found = find(message);
    if (found != null && --found.holders == 0) {
      staged.remove(message);
      log.state().usage().release(found.fragments.first(), 0);
    }
  }

  @Nullable Fragments fragmentsOf(Envelope message) {
    Staged found = find(message);
    return found == null ? null : found.fragments;
  }

  private @Nullable Staged find(Envelope message) {
    return isLong(message) ? staged.get(message) : null;
  }
}
