package io.postern.manager.transaction;

import com.carrotsearch.hppc.IntArrayList;
import io.postern.manager.routing.Posting;
import io.postern.transport.Refusal;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a session or an XA branch has sent and taken, and not yet settled. Nothing of it is on disk,
 * so a crash rolls it back.
 *
 * <p>Owned by the core's thread.
 */
public final class UnitOfWork {
  final List<Send> sends = new ArrayList<>();
  final IntArrayList taken = new IntArrayList();
  @Nullable Refusal doom;

  /**
   * A message that waits for the commit, with what is kept for it.
   *
   * @param version of the subscriptions under which its copies were counted
   */
  record Send(Posting posting, int copies, long version, int heapBytes, int diskBytes) {}

  public int takenCount() {
    return taken.size();
  }

  /** Makes this the holder of a message that an application has seen. */
  public void take(int slot) {
    taken.add(slot);
  }

  /** Makes sure that it can only roll back, because of a refusal that nobody waited to hear. */
  public void doom(Refusal why) {
    if (doom == null) {
      doom = why;
    }
  }

  public boolean isEmpty() {
    return sends.isEmpty() && taken.isEmpty() && doom == null;
  }

  void moveTo(UnitOfWork other) {
    other.sends.addAll(sends);
    other.taken.addAll(taken);
    if (doom != null) {
      other.doom(doom);
    }
    sends.clear();
    taken.clear();
    doom = null;
  }
}
