package io.postern.manager.queue;

import io.postern.transport.Refusal;
import io.postern.transport.message.Envelope;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Whoever a queue hands messages to: a client's consumer or browser, a channel, a trigger.
 *
 * <p>Owned by the core's thread.
 */
public abstract class QueueReader {
  protected final MessageFilter filter;
  final ReadMode mode;
  final Cursor cursor;
  final IdLookup idLookup;

  /** The groups that are pinned to it, by name. */
  final Map<String, MessageGroups.Pin> pins = new TreeMap<>();

  boolean attached;
  boolean ready;

  /** Orders the idle readers by how long they have waited. It is zero for any other. */
  long idleSince;

  /** The set that it is in while it is watching, held or blocked. See {@link Dispatcher}. */
  @Nullable Set<QueueReader> waitingWith;

  /** For a watcher, where its cursor was when it was first given a message since it rewound. */
  @Nullable Cursor firstMatch;

  /** What a reader does to the messages that it is given. */
  public enum ReadMode {
    /** Leaves them where they are, and is given each at most once. */
    BROWSE,
    /** Leaves them where they are, and misses none that returns or arrives out of order. */
    WATCH,
    /** Holds each until it is removed or given back. */
    CONSUME,
    /** Takes, and shares the queue with no other taker. */
    CONSUME_EXCLUSIVE
  }

  protected QueueReader(MessageFilter filter, ReadMode mode) {
    this.filter = filter;
    this.mode = mode;
    cursor = new Cursor(mode != ReadMode.BROWSE);
    idLookup = new IdLookup(consumes() ? filter.idHash() : 0);
  }

  public final boolean consumes() {
    return mode == ReadMode.CONSUME || mode == ReadMode.CONSUME_EXCLUSIVE;
  }

  final boolean isIdle() {
    return idleSince != 0;
  }

  /** Whether it has room for another message. When that turns true, it must wake its queue. */
  protected abstract boolean wantsMore();

  /**
   * Whether memory has room for this message to be delivered now. A reader that says no has not
   * caught up, and must wake its queue when that may have changed.
   */
  protected boolean hasRoomFor(int slot) {
    return true;
  }

  protected abstract void deliver(int slot, Envelope message);

  /** It has had all that it wants, or all that is there for it. */
  protected void caughtUp() {}

  /** The queue has let go of it. What it holds, it still has to remove or give back. */
  protected abstract void ended(Refusal why);
}
