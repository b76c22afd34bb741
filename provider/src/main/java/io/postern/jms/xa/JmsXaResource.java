package io.postern.jms.xa;

import io.postern.jms.client.ClientBranches;
import io.postern.jms.client.ClientConnection;
import io.postern.jms.client.ClientSession;
import io.postern.jms.client.protocol.XaAssociation;
import io.postern.jms.error.Errors;
import io.postern.jms.session.Unchecked;
import io.postern.transport.frame.BranchId;
import io.postern.transport.frame.ConnectionFrame.ListPrepared;
import io.postern.transport.frame.ManagerFrame.Prepared;
import io.postern.transport.frame.SessionFrame.Xa;
import io.postern.transport.frame.XaStep;
import jakarta.jms.JMSException;
import jakarta.jms.TransactionRolledBackException;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.IntSupplier;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import javax.transaction.xa.Xid;
import org.jspecify.annotations.Nullable;

/**
 * The XA resource of one session. It outlives the session for as long as the connection is open. A
 * transaction manager may call it on any thread; this object's lock guards the association.
 */
final class JmsXaResource implements XAResource {
  private final XaConnection connection;
  private final ClientConnection client;
  private final ClientSession clientSession;
  private final ClientBranches branches;
  private final Unchecked.Action awaitSends;

  /** Branches that lost work with a transport. The queue manager may not know of the loss. */
  private final Set<BranchId> rollbackOnly = ConcurrentHashMap.newKeySet();

  private @Nullable BranchId current;

  /** The branch that was last rolled back, which a transaction manager may yet end. */
  private volatile @Nullable BranchId rolledBack;

  private boolean sessionClosed;
  private volatile int timeoutSeconds;

  JmsXaResource(XaConnection connection, ClientSession clientSession, Unchecked.Action awaitSends) {
    this.connection = connection;
    client = connection.client();
    this.clientSession = clientSession;
    this.awaitSends = awaitSends;
    branches = clientSession.branches();
  }

  void recycle() {
    branches.update(XaAssociation::reset);
  }

  /** The protocol session stays open until {@code end} has passed its work to the branch. */
  synchronized void sessionClosed() {
    sessionClosed = true;
    if (current == null) {
      clientSession.close();
    }
  }

  @Override
  public synchronized void start(Xid xid, int flags) throws XAException {
    BranchId branch = branch(xid);
    if (flags != TMNOFLAGS && flags != TMJOIN && flags != TMRESUME) {
      throw error(XAException.XAER_INVAL, "Cannot start " + branch + " with the flags " + flags);
    } else if (current != null) {
      throw error(XAException.XAER_PROTO, "The session is still in the branch " + current);
    }
    branches.update(association -> association.starting(branch));
    if (rollbackOnly.contains(branch)) {
      throw lostWork(branch);
    }
    rolledBack = null;
    XaStep step = flags == TMNOFLAGS ? XaStep.START : XaStep.JOIN;
    if (sessionClosed) {
      step(step, branch); // No work can follow, but a transaction manager may resume it to end it.
    } else {
      check(step, branch, () -> branches.enter(step, branch, timeoutSeconds));
      current = branch;
    }
  }

  @Override
  public void end(Xid xid, int flags) throws XAException {
    BranchId branch = branch(xid);
    if (flags != TMSUCCESS && flags != TMFAIL && flags != TMSUSPEND) {
      throw error(XAException.XAER_INVAL, "Cannot end " + branch + " with the flags " + flags);
    }
    try {
      awaitSends.run();
    } catch (JMSException e) {
      throw error(XAException.XAER_PROTO, String.valueOf(e.getMessage()));
    }
    if (!branch.equals(rolledBack)) {
      leave(branch, flags, false);
    }
  }

  private synchronized void leave(BranchId branch, int flags, boolean abruptly) throws XAException {
    XaStep step = flags == TMFAIL ? XaStep.FAIL : XaStep.END;
    if (!branch.equals(current)) {
      // The branch was suspended, which passed it the session's work.
      check(step, branch, () -> connection.fallbackBranches().step(step, branch));
      return;
    }
    if (flags != TMSUSPEND) {
      branches.update(association -> association.ending(branch, abruptly));
    }
    current = null;
    try {
      check(step, branch, () -> branches.leave(step, branch));
    } catch (XAException e) {
      if (e.errorCode == XAException.XA_RBCOMMFAIL) {
        rollbackOnly.add(branch);
      }
      throw e;
    } finally {
      if (sessionClosed) {
        clientSession.close();
      }
    }
  }

  @Override
  public int prepare(Xid xid) throws XAException {
    BranchId branch = requireCommittable(xid);
    int vote = step(XaStep.PREPARE, branch);
    branches.update(association -> association.completing(branch));
    if (vote == XA_OK) {
      branches.prepared(branch);
    }
    return vote;
  }

  @Override
  public void commit(Xid xid, boolean onePhase) throws XAException {
    BranchId branch = requireCommittable(xid);
    try {
      step(onePhase ? XaStep.COMMIT_ONE_PHASE : XaStep.COMMIT, branch);
    } catch (XAException e) {
      if (!onePhase && e.errorCode == XAException.XAER_RMFAIL && e.getCause() != null) {
        e.errorCode = XAException.XA_RETRY; // The branch stays prepared meanwhile.
      }
      throw e;
    }
    branches.update(association -> association.completing(branch));
  }

  /** A branch that lost part of its work must not commit the rest. */
  private BranchId requireCommittable(Xid xid) throws XAException {
    BranchId branch = branch(xid);
    if (rollbackOnly.contains(branch)) {
      rollback(branch);
      throw lostWork(branch);
    }
    return branch;
  }

  @Override
  public void rollback(Xid xid) throws XAException {
    BranchId branch = branch(xid);
    try {
      leaveIfCurrent(branch);
      step(XaStep.ROLLBACK, branch);
    } catch (XAException e) {
      if (e.errorCode != XAException.XAER_NOTA || !rollbackOnly.contains(branch)) {
        throw e;
      }
    }
    rollbackOnly.remove(branch);
    rolledBack = branch;
  }

  /** Some transaction managers roll back at a timeout without ending the branch first. */
  private synchronized void leaveIfCurrent(BranchId branch) throws XAException {
    try {
      if (branch.equals(current)) {
        leave(branch, TMFAIL, true);
      }
    } catch (XAException e) {
      if (e.errorCode < XAException.XA_RBBASE) {
        throw e;
      }
    }
  }

  @Override
  public void forget(Xid xid) throws XAException {
    step(XaStep.FORGET, branch(xid));
  }

  @Override
  public Xid[] recover(int flags) throws XAException {
    if ((flags & ~(TMSTARTRSCAN | TMENDRSCAN)) != 0) {
      throw error(XAException.XAER_INVAL, "Cannot recover with the flags " + flags);
    } else if ((flags & TMSTARTRSCAN) == 0) {
      return new Xid[0];
    }
    try {
      Prepared inDoubt = (Prepared) Errors.get(() -> client.call(ListPrepared::new));
      return inDoubt.branches().toArray(Xid[]::new);
    } catch (JMSException e) {
      throw error(e);
    }
  }

  @Override
  public boolean isSameRM(XAResource other) {
    return other instanceof JmsXaResource that
        && client.welcome().incarnation().equals(that.client.welcome().incarnation())
        && client.settings().user().equals(that.client.settings().user());
  }

  @Override
  public int getTransactionTimeout() {
    return timeoutSeconds == 0 ? Xa.DEFAULT_TIMEOUT_SECONDS : timeoutSeconds;
  }

  @Override
  public boolean setTransactionTimeout(int seconds) throws XAException {
    if (seconds < 0) {
      throw error(XAException.XAER_INVAL, "The timeout " + seconds + " is negative");
    }
    timeoutSeconds = seconds;
    return true;
  }

  private synchronized int step(XaStep step, BranchId branch) throws XAException {
    if (branch.equals(current)) {
      throw error(XAException.XAER_PROTO, "End the branch " + branch + " before its " + step);
    }
    IntSupplier call =
        () -> (sessionClosed ? connection.fallbackBranches() : branches).step(step, branch);
    boolean completes = step == XaStep.COMMIT || step == XaStep.ROLLBACK;
    return check(step, branch, completes ? () -> branches.complete(step, branch, call) : call);
  }

  private static int check(XaStep step, BranchId branch, IntSupplier call) throws XAException {
    int code;
    try {
      code = Errors.get(call::getAsInt);
    } catch (JMSException e) {
      throw error(e);
    }
    // An unknown branch cannot commit, so ending it with TMFAIL counts as success.
    boolean failedAlready = step == XaStep.FAIL && code == XAException.XAER_NOTA;
    if (code != XA_OK && code != XA_RDONLY && !failedAlready) {
      throw error(code, "%s of the branch %s ended with XA code %s".formatted(step, branch, code));
    }
    return code;
  }

  private static BranchId branch(@Nullable Xid xid) throws XAException {
    if (xid == null) {
      throw error(XAException.XAER_INVAL, "The Xid is null");
    }
    return BranchId.of(xid);
  }

  private static XAException lostWork(BranchId branch) {
    return error(XAException.XA_RBCOMMFAIL, "The connection was lost during the branch " + branch);
  }

  private static XAException error(JMSException cause) {
    int code =
        cause instanceof TransactionRolledBackException
            ? XAException.XA_RBROLLBACK
            : XAException.XAER_RMFAIL;
    XAException error = error(code, String.valueOf(cause.getMessage()));
    error.initCause(cause);
    return error;
  }

  private static XAException error(int code, String text) {
    XAException error = new XAException(text);
    error.errorCode = code;
    return error;
  }
}
