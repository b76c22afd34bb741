package io.postern.manager.queue;

import io.postern.manager.state.Fragments;
import io.postern.manager.state.Log;
import io.postern.manager.state.SegmentUsage;
import io.postern.manager.turn.Effects;
import io.postern.manager.turn.Scheduler;
import io.postern.store.Journal;
import io.postern.transport.message.Envelope;
import java.util.IdentityHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Writes a long message to the journal a few fragments to a sync, before it is put. Other traffic
 * shares each of those syncs, and so never waits for the whole.
 *
 * <p>A put does not depend on those fragments: if they have been dropped, it writes its own.
 * Fragments that no put refers to are reclaimed as garbage.
 *
 * <p>Owned by the core's thread.
 */
public final class Staging {
  private static final int FRAGMENTS_PER_STEP = 4;

  private final Log log;
  private final SegmentUsage usage;
  private final Scheduler scheduler;
  private final Effects effects;
  private final DiskWaiters diskWaiters;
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
    usage = log.state().usage();
    diskWaiters = new DiskWaiters(log.journal(), scheduler);
  }

  public DiskWaiters diskWaiters() {
    return diskWaiters;
  }

  boolean isLong(Envelope message) {
    return message.size() > 2 * fragmentBytes;
  }

  /** Writes the fragments, and once they are durable runs the task that puts the message. */
  public void stage(Envelope message, Runnable then) {
    diskWaiters.await(message.size(), new StagingJob(message, then)::start);
  }

  /** Two steps are under way at a time, so that the next is ready when the disk is. */
  private final class StagingJob {
    private final Envelope message;
    private final Runnable then;
    private final long[] positions;
    private int written;
    private boolean over;

    StagingJob(Envelope message, Runnable then) {
      this.message = message;
      this.then = then;
      positions = new long[(message.size() + fragmentBytes - 1) / fragmentBytes];
    }

    void start() {
      step();
      scheduler.soon(this::step);
    }

    private void step() {
      if (over || isWritten()) {
        return;
      }
      if (!log.journal().hasRoomFor(message.size() - (long) written * fragmentBytes)) {
        abort();
        return;
      }
      for (int i = 0; i < FRAGMENTS_PER_STEP && !isWritten(); i++) {
        positions[written] =
            log.writeFragment(message.bytes(), written * fragmentBytes, fragmentBytes);
        if (written++ == 0) {
          usage.pin(positions[0], message.size());
        }
      }
      effects.whenDurable(isWritten() ? this::finish : this::step);
    }

    private boolean isWritten() {
      return written == positions.length;
    }

    /** A transaction needs the room again, in case the fragments are dropped before its commit. */
    private void finish() {
      Staged earlier = staged.put(message, new Staged(new Fragments(message.size(), positions)));
      if (earlier != null) {
        unpin(earlier);
      }
      diskWaiters.await(
          message.size(),
          () -> {
            then.run();
            release(message);
          });
    }

    /** Others have taken the room. Unless more is reclaimed, the put is refused. */
    private void abort() {
      over = true;
      if (written > 0) {
        usage.unpin(positions[0], message.size());
      }
      diskWaiters.await(message.size(), then);
    }
  }

  /** Whether the journal has a message's fragments, so that a put in this turn takes no room. */
  public boolean isStaged(Envelope message) {
    return find(message) != null;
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
      unpin(found);
    }
  }

  /** Drops the fragments that hold a segment, so that no open transaction can stop reclaiming. */
  public void dropFrom(int segment) {
    for (var all = staged.values().iterator(); all.hasNext(); ) {
      Staged one = all.next();
      if (Journal.segmentOf(one.fragments.first()) == segment) {
        all.remove();
        unpin(one);
      }
    }
  }

  private void unpin(Staged dropped) {
    usage.unpin(dropped.fragments.first(), dropped.fragments.size());
  }

  @Nullable Fragments fragmentsOf(Envelope message) {
    Staged found = find(message);
    return found == null ? null : found.fragments;
  }

  private @Nullable Staged find(Envelope message) {
    return isLong(message) ? staged.get(message) : null;
  }
}
