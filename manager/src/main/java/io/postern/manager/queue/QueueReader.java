package io.postern.manager.queue;

import io.postern.transport.Refusal;
import io.postern.transport.message.Envelope;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Anything that a queue delivers messages to: a client's consumer or browser, a channel, a trigger.
 *
 * <p>Owned by the core's thread.
 */
public abstract class QueueReader {
  protected final MessageFilter filter;
  final ReadMode mode;
  final Cursor cursor;
  final IdLookup idLookup;

  /** The message groups that are pinned to it, by name. */
  final Map<String, MessageGroups.Pin> pins = new TreeMap<>();

  boolean attached;
  boolean ready;
  boolean idle;

  /**
   * Orders the idle readers by how long they have been without a message, and is zero from a
   * delivery until it is next idle. So a reader that only renews its credit keeps its place.
   */
  long turn;

  /** The set that it is in while it is watching, held or blocked. See {@link Dispatcher}. */
  @Nullable Set<QueueReader> waitingWith;

  /** For a WATCH reader, its cursor at the first match since the last rewind. */
  @Nullable Cursor firstMatch;

  /** What a reader does to the messages that it is given. */
  public enum ReadMode {
    /** Leaves them on the queue, and sees each at most once. */
    BROWSE,
    /** Leaves them on the queue, and also sees those that are requeued or arrive out of order. */
    WATCH,
    /** Holds each until it is removed or requeued. */
    CONSUME,
    /** Consumes, as the queue's only consumer. */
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

  /** How operators see it, or null if it is the queue manager's own and is not shown. */
  protected @Nullable Handle handle() {
    return null;
  }

  /** Whether the reader has credit. When that turns true, the reader must wake its queue. */
  protected abstract boolean wantsMore();

  /**
   * Whether memory has room for this message to be delivered now. A reader that says no has not
   * caught up, and must wake its queue when that may have changed.
   */
  protected boolean hasRoomFor(int slot) {
    return true;
  }

  protected abstract void deliver(int slot, Envelope message);

  /** Whether it needs to hear of it when it has {@link #caughtUp}. */
  protected boolean awaitsCatchingUp() {
    return true;
  }

  /** The reader has used its credit, or has seen every message that is there for it. */
  protected void caughtUp() {}

  /** The queue has detached the reader, which must still remove or requeue its messages. */
  protected abstract void ended(Refusal why);
}
