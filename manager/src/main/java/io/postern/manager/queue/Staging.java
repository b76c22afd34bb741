package io.postern.manager.queue;

import io.postern.manager.state.Fragments;
import io.postern.manager.state.JournalRecord.Fragment;
import io.postern.manager.state.Log;
import io.postern.manager.turn.Effects;
import io.postern.manager.turn.Scheduler;
import io.postern.transport.message.Envelope;
import java.util.Arrays;
import java.util.IdentityHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Writes a long message to the journal a few fragments to a sync, before it is put. Other traffic
 * shares each of those syncs, and so never waits for the whole. Fragments that no put comes to name
 * are garbage like any other.
 *
 * <p>Owned by the core's thread.
 */
public final class Staging {
  private static final int FRAGMENTS_A_STEP = 4;

  private final Log log;
  private final Scheduler scheduler;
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

  Staging(Log log, Scheduler scheduler, Effects effects, int fragmentBytes) {
    this.scheduler = scheduler;
    this.log = log;
    this.effects = effects;
    this.fragmentBytes = fragmentBytes;
  }

  boolean isLong(Envelope message) {
    return message.size() > 2 * fragmentBytes;
  }

  /** Writes the fragments, and keeps them for a put that a task makes once they are on disk. */
  public void stage(Envelope message, Runnable then) {
    Job job = new Job(message, then);
    job.step();
    scheduler.soon(job::step);
  }

  /** Two steps are under way at a time, so that the next is ready when the disk is. */
  private final class Job {
    private final Envelope message;
    private final Runnable then;
    private final Fragments fragments;
    private int written;
    private boolean over;

    Job(Envelope message, Runnable then) {
      this.message = message;
      this.then = then;
      int count = (message.size() + fragmentBytes - 1) / fragmentBytes;
      fragments = new Fragments(message.size(), new long[count]);
    }

    void step() {
      if (over || isWritten()) {
        return;
      }
      if (!log.journal().hasRoomFor(message.size() - (long) written * fragmentBytes)) {
        giveUp();
        return;
      }
      for (int i = 0; i < FRAGMENTS_A_STEP && !isWritten(); i++) {
        writeNext();
      }
      effects.whenDurable(isWritten() ? this::finish : this::step);
    }

    private boolean isWritten() {
      return written == fragments.positions().length;
    }

    private void writeNext() {
      int from = written * fragmentBytes;
      int to = Math.min(message.size(), from + fragmentBytes);
      log.write(new Fragment(Arrays.copyOfRange(message.bytes(), from, to)));
      fragments.positions()[written] = log.last();
      if (written++ == 0) {
        log.state().usage().retain(fragments.first(), 0);
      }
    }

    private void finish() {
      staged.put(message, new Staged(fragments));
      then.run();
      release(message);
    }

    /** The put meets the same full disk, and is refused. */
    private void giveUp() {
      over = true;
      if (written > 0) {
        log.state().usage().release(fragments.first(), 0);
      }
      then.run();
    }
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
