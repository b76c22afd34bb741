package io.postern.manager.transaction;

import com.carrotsearch.hppc.IntArrayList;
import io.postern.manager.routing.RoutedMessage;
import io.postern.transport.Refusal;
import java.util.ArrayList;
import org.jspecify.annotations.Nullable;

/**
 * The uncommitted sends and unsettled deliveries of a session or an XA branch. It is only in
 * memory, so a crash rolls it back.
 *
 * <p>Owned by the core's thread.
 */
public final class Transaction {
  /** A session is charged for lists of this length. Longer ones are freed when they empty. */
  private static final int KEPT_ENTRIES = 256;

  final ArrayList<PendingSend> sends = new ArrayList<>();
  final IntArrayList taken = new IntArrayList();
  @Nullable Refusal rollbackCause;

  /**
   * A message that waits for the commit, with the heap and disk reserved for it.
   *
   * @param version of the subscriptions under which its copies were counted
   */
  record PendingSend(
      RoutedMessage routed, int copies, long version, int heapBytes, int diskBytes) {}

  public int takenCount() {
    return taken.size();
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
    return sends.isEmpty() && taken.isEmpty() && rollbackCause == null;
  }

  void moveTo(Transaction other) {
    other.sends.addAll(sends);
    other.taken.addAll(taken);
    if (rollbackCause != null) {
      other.markRollbackOnly(rollbackCause);
    }
    clearSends();
    clear(taken);
    rollbackCause = null;
  }

  void clearSends() {
    boolean many = sends.size() > KEPT_ENTRIES;
    sends.clear();
    if (many) {
      sends.trimToSize();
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
