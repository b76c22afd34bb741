package io.postern.manager.transaction;

import com.carrotsearch.hppc.IntArrayList;
import io.postern.manager.routing.DeadLetter;
import io.postern.manager.routing.RoutedMessage;
import io.postern.manager.trace.Actor;
import io.postern.transport.Refusal;
import io.postern.transport.message.Envelope;
import java.util.ArrayList;
import org.jspecify.annotations.Nullable;

/**
 * The uncommitted sends and taken deliveries of an XA branch or a session, transacted or not: an
 * acknowledgement passes through it too. It is only in memory, so a crash rolls it back.
 *
 * <p>Owned by the core's thread.
 */
public final class Transaction {
  /** A session is charged for lists of this length. Longer ones are freed when they empty. */
  private static final int KEPT_ENTRIES = 256;

  final ArrayList<PendingSend> sends = new ArrayList<>();
  final IntArrayList taken = new IntArrayList();
  final ArrayList<PendingReject> rejects = new ArrayList<>();
  @Nullable Refusal rollbackCause;
  private final Actor owner;

  /**
   * A message that waits for the commit, with the heap and disk reserved for it.
   *
   * @param version of the subscriptions under which its copies were counted
   */
  record PendingSend(
      RoutedMessage routed, int copies, long version, long heapBytes, long diskBytes) {}

  /** A delivery that the commit will set aside, with the heap that is reserved for its content. */
  record PendingReject(int slot, Envelope message, DeadLetter.Cause why, long heapBytes) {}

  public Transaction(Actor owner) {
    this.owner = owner;
  }

  public Actor owner() {
    return owner;
  }

  public boolean hasSends() {
    return !sends.isEmpty();
  }

  public int takenCount() {
    return taken.size() + rejects.size();
  }

  /** Adds a delivery that the application has received. */
  public void take(int slot) {
    taken.add(slot);
  }

  /** Marks the transaction rollback-only, as when an asynchronous send is refused. */
  public void markRollbackOnly(Refusal why) {
    if (rollbackCause == null) {
      rollbackCause = why;
    }
  }

  public boolean isEmpty() {
    return sends.isEmpty() && takenCount() == 0 && rollbackCause == null;
  }

  void moveTo(Transaction other) {
    other.sends.addAll(sends);
    other.taken.addAll(taken);
    other.rejects.addAll(rejects);
    if (rollbackCause != null) {
      other.markRollbackOnly(rollbackCause);
    }
    clear(sends);
    clear(rejects);
    clear(taken);
    rollbackCause = null;
  }

  @SuppressWarnings("NonApiType") // Only an ArrayList can be trimmed.
  static void clear(ArrayList<?> pending) {
    boolean many = pending.size() > KEPT_ENTRIES;
    pending.clear();
    if (many) {
      pending.trimToSize();
    }
  }

  static void clear(IntArrayList slots) {
    if (slots.size() > KEPT_ENTRIES) {
      slots.release();
    } else {
      slots.clear();
    }
  }
}
