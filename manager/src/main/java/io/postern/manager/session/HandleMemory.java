package io.postern.manager.session;

import io.postern.transport.Reason;
import io.postern.transport.frame.SessionFrame.OpenSession;
import io.postern.transport.memory.MemoryAccount;
import io.postern.transport.memory.MemoryBudget;
import io.postern.transport.memory.MemoryUse;

/**
 * Charges one client's sessions, consumers and names to the memory budget. The connection's own
 * charge covers the first few, so any client that can connect can drain a queue. Owned by the
 * core's thread.
 */
final class HandleMemory {
  static final int SESSION_BYTES = 2000;

  /** It covers the deliveries that a consumer may always hold. */
  static final int CONSUMER_BYTES = 2400;

  private static final int INCLUDED_BYTES = 12 * 1024;

  private final MemoryAccount account;
  private long bytes;

  HandleMemory(MemoryBudget budget) {
    account = budget.account(MemoryUse.HANDLES);
  }

  /** The most heap that a name takes, in the few forms in which it is kept. */
  static long bytesOf(String name) {
    return 4L * name.length();
  }

  /** Charges, or refuses with the name of what did not fit. */
  void charge(long more, String what) {
    if (!tryCharge(more)) {
      throw Reason.HANDLE_NOT_AVAILABLE.because(
          "The queue manager's heap has no room for %s. Close some, consume messages, or enlarge it"
              .formatted(what));
    }
  }

  boolean tryCharge(long more) {
    long beyond = Math.max(0, bytes + more - INCLUDED_BYTES) - account.bytes();
    boolean room = beyond <= 0 || account.tryAdd(beyond);
    bytes += room ? more : 0;
    return room;
  }

  /** Charges for a session. A client does not wait to hear that its first few are open. */
  void chargeSession(int alreadyOpen) {
    if (alreadyOpen < OpenSession.NEVER_REFUSED) {
      add(SESSION_BYTES);
    } else {
      charge(SESSION_BYTES, "another session");
    }
  }

  void release(long less) {
    add(-less);
  }

  private void add(long change) {
    bytes += change;
    account.set(Math.max(0, bytes - INCLUDED_BYTES));
  }

  void releaseAll() {
    release(bytes);
  }
}
