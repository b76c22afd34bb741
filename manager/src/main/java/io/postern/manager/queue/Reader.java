package io.postern.manager.queue;

import io.postern.transport.Refusal;
import io.postern.transport.message.Envelope;

/**
 * Whoever a queue hands messages to: a client's consumer or browser, a channel, a trigger.
 *
 * <p>Owned by the core's thread.
 */
public abstract class Reader {
  protected final Filter filter;
  final Access access;
  final Cursor cursor;
  boolean attached;
  boolean ready;

  /** Whether it finds its messages by their id, and not with its cursor. */
  boolean indexed;

  /** What a reader does to the messages that it is given. */
  public enum Access {
    /** Leaves them where they are, and is given each at most once. */
    BROWSE,
    /** Leaves them where they are, and misses none that returns or arrives out of order. */
    WATCH,
    /** Holds each until it is removed or given back. */
    TAKE,
    /** Takes, and shares the queue with no other taker. */
    TAKE_ALONE
  }

  protected Reader(Filter filter, Access access) {
    this.filter = filter;
    this.access = access;
    cursor = new Cursor(access != Access.BROWSE);
    indexed = takes() && filter.idHash() != 0;
  }

  public final boolean takes() {
    return access == Access.TAKE || access == Access.TAKE_ALONE;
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
