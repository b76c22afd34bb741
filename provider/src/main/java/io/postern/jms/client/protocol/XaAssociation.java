package io.postern.jms.client.protocol;

import io.postern.transport.Reason;
import io.postern.transport.Refusal;
import io.postern.transport.frame.BranchId;
import org.jspecify.annotations.Nullable;

/**
 * A session's association with an XA branch. After a branch times out, the session refuses work
 * until its next branch, because that work would run outside the transaction.
 *
 * <p>XA does not say why a branch ends. A timeout appears as {@code end} on a thread other than the
 * worker, or as {@code rollback} with no {@code end}. {@link #beginCall} may be called at any time.
 */
public final class XaAssociation {
  private final Environment environment;
  private final Acknowledgements acknowledgements;
  private final Runnable onChange;
  private volatile @Nullable BranchId branch;
  private @Nullable BranchId latest;
  private volatile @Nullable Object worker;
  private volatile @Nullable LostBranch lostBranch;
  private boolean startedByListener;

  /**
   * A branch that ended without its worker's knowledge.
   *
   * @param ender the thread that ended the branch, whose own calls are not refused
   */
  private record LostBranch(BranchId branch, @Nullable Object ender) {}

  XaAssociation(Environment environment, Acknowledgements acknowledgements, Runnable onChange) {
    this.environment = environment;
    this.acknowledgements = acknowledgements;
    this.onChange = onChange;
  }

  /** Begins a send or receive, and returns the branch for {@link #checkStillIn}. */
  public @Nullable BranchId beginCall() {
    BranchId began = branch;
    Object current = environment.caller();
    if (began == null) {
      LostBranch last = lostBranch;
      if (last != null && !current.equals(last.ender())) {
        throw timedOut();
      }
    } else if (!current.equals(worker)) {
      worker = current;
    }
    return began;
  }

  /** A call must not outlive the branch in which it began. */
  void checkStillIn(@Nullable BranchId began) {
    if (began != null && !began.equals(branch)) {
      throw timedOut();
    }
  }

  private static Refusal timedOut() {
    return Reason.BACKED_OUT.because(
        "The transaction has ended, perhaps at its timeout, so the call had no effect. Roll it back, and begin another");
  }

  /** A lost branch suspends listeners, unless they start their own branches on each message. */
  boolean suspendsListeners() {
    return lostBranch != null && !startedByListener;
  }

  boolean isInBranch() {
    return branch != null;
  }

  /** Whether this is the branch that the session is in, or was in last. */
  boolean isLatest(BranchId other) {
    return other.equals(latest);
  }

  /** A branch counts as lost until it has started: some transaction managers ignore a failure. */
  public void starting(BranchId started) {
    if (acknowledgements.isProcessing(null)) {
      startedByListener = true;
    }
    lost(started);
  }

  void enter(BranchId entered, Object starter) {
    worker = starter;
    branch = entered;
    latest = entered;
    reset();
  }

  void leave() {
    branch = null;
    onChange.run(); // A receive that waits in the branch ends with it.
  }

  /**
   * Records that the calling thread is about to end, not suspend, the current branch.
   *
   * @param abruptly whether by a rollback with no {@code end}
   */
  public void ending(BranchId ended, boolean abruptly) {
    Object current = environment.caller();
    if (!current.equals(worker)) {
      lostBranch = new LostBranch(ended, current);
    } else if (abruptly) {
      lost(ended);
    }
  }

  /** A branch has timed out at the queue manager. */
  void lost(BranchId lost) {
    lostBranch = new LostBranch(lost, null);
  }

  /** A branch that prepares or commits did not time out, whichever thread ended it. */
  public void completing(BranchId intact) {
    LostBranch last = lostBranch;
    if (last != null && last.branch().equals(intact)) {
      reset();
    }
  }

  /** Forgets a lost branch, as when the session passes to another user of its pool. */
  public void reset() {
    boolean suspended = suspendsListeners();
    lostBranch = null;
    if (suspended) {
      onChange.run();
    }
  }
}
