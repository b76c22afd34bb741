package io.postern.manager.transaction;

import static io.postern.transport.frame.SessionFrame.Xa.DEFAULT_TIMEOUT_SECONDS;
import static javax.transaction.xa.XAException.XAER_DUPID;
import static javax.transaction.xa.XAException.XAER_NOTA;
import static javax.transaction.xa.XAException.XAER_PROTO;
import static javax.transaction.xa.XAException.XAER_RMERR;
import static javax.transaction.xa.XAException.XA_HEURCOM;
import static javax.transaction.xa.XAException.XA_HEURRB;
import static javax.transaction.xa.XAException.XA_RBROLLBACK;
import static javax.transaction.xa.XAException.XA_RBTIMEOUT;
import static javax.transaction.xa.XAResource.XA_OK;
import static javax.transaction.xa.XAResource.XA_RDONLY;

import com.carrotsearch.hppc.IntArrayList;
import com.carrotsearch.hppc.IntHashSet;
import com.carrotsearch.hppc.procedures.IntProcedure;
import io.postern.manager.queue.Queues;
import io.postern.manager.state.Log;
import io.postern.manager.state.Register;
import io.postern.manager.trace.Actor;
import io.postern.manager.trace.TraceEvent.Kind;
import io.postern.manager.transaction.PreparedBranch.BranchState;
import io.postern.manager.turn.Scheduler;
import io.postern.transport.Fields;
import io.postern.transport.Refusal;
import io.postern.transport.frame.BranchId;
import io.postern.transport.memory.MemoryAccount;
import io.postern.transport.memory.MemoryUse;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;
import java.util.function.ToIntFunction;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * XA branches. Each step answers with a code of {@code XAResource} or {@code XAException}. A branch
 * that is not prepared can time out; one that is prepared waits for ever.
 *
 * <p>Owned by the core's thread.
 */
public final class XaBranches {
  /** The register of prepared branches. */
  public static final String REGISTER = "branches";

  private static final Logger LOG = LoggerFactory.getLogger(XaBranches.class);

  private static final int MAX_ACTIVE = 100_000;
  private static final int BRANCH_BYTES = 1500;

  /** So many branches may exist however short room is, so that XA consumers can drain. */
  private static final int ALWAYS_ALLOWED = 64;

  private final Log log;
  private final Queues queues;
  private final Scheduler scheduler;
  private final TransactionCoordinator transactions;
  private final Map<BranchId, Active> active = new LinkedHashMap<>();
  private final Map<UUID, Set<Active>> byOwner = new HashMap<>();
  private final MemoryAccount memory;
  private final Register<PreparedBranch> prepared;

  /** The user of each prepared branch, unless that was anonymous. */
  private final Register<String> users;

  private Runnable onPrepare = () -> {};

  private final class Active {
    final BranchId id;
    final UUID connection;
    final Transaction work;
    final Scheduler.Timer timeout = scheduler.timer(this::timedOut);

    /** {@code XA_OK}, or why it has been rolled back. */
    int code = XA_OK;

    Active(BranchId id, UUID connection, Actor owner) {
      this.id = id;
      this.connection = connection;
      work = new Transaction(owner);
    }

    void rollBack(int why) {
      code = code == XA_OK ? why : code;
      transactions.rollback(work);
    }

    /** A timed-out branch is kept a while longer, to tell its transaction manager the outcome. */
    private void timedOut() {
      if (code == XA_RBTIMEOUT) {
        finish();
      } else {
        if (code == XA_OK) {
          LOG.warn("XA branch {} timed out before it was prepared, and is rolled back", id);
        }
        code = XA_RBTIMEOUT;
        rollBack(XA_RBTIMEOUT);
        timeout.scheduleWithin(DEFAULT_TIMEOUT_SECONDS * 1000L);
      }
    }

    void finish() {
      timeout.cancel();
      active.remove(id);
      byOwner.computeIfPresent(
          connection, (same, own) -> own.remove(this) && own.isEmpty() ? null : own);
      chargeBranches();
    }
  }

  public XaBranches(
      Log log, Queues queues, Scheduler scheduler, TransactionCoordinator transactions) {
    this.log = log;
    this.queues = queues;
    this.scheduler = scheduler;
    this.transactions = transactions;
    prepared =
        new Register<>(
            log,
            REGISTER,
            (out, branch) -> PreparedBranch.write(out, branch, queues.messages()),
            PreparedBranch::read);
    users = new Register<>(log, "branch-users", Fields::writeText, Fields::readText);
    memory = log.budget().account(MemoryUse.HANDLES);
    chargeBranches();
  }

  private int count() {
    return active.size() + prepared.entries().size();
  }

  private void chargeBranches() {
    memory.set((long) count() * BRANCH_BYTES);
  }

  /** Adds the slots that prepared branches hold. */
  public void addHeldSlots(IntHashSet held) {
    for (PreparedBranch branch : inDoubt()) {
      held.addAll(branch.sent());
      held.addAll(branch.taken());
    }
  }

  /** Counts the recovered branches' messages on their queues, and has them hold their keys. */
  public void activate() {
    inDoubt().forEach(branch -> countOnQueues(branch, 1));
    transactions.keys().activate(inDoubt().stream().map(PreparedBranch::id));
  }

  /** Sets what runs each time that a branch has been prepared. */
  public void onPrepare(Runnable listener) {
    onPrepare = listener;
  }

  /** Whether a branch is still as it was, so that its slots still hold its messages. */
  @SuppressWarnings("ReferenceEquality") // Its id may be used again.
  public boolean isCurrent(PreparedBranch branch) {
    return prepared.get(branch.id().toString()) == branch;
  }

  /** Who started a current branch. */
  public Actor ownerOf(PreparedBranch branch) {
    String user = Objects.requireNonNullElse(users.get(branch.id().toString()), "");
    return new Actor("", branch.application(), user, branch.address(), "");
  }

  /** The branches that are prepared, or that an operator completed. */
  public Collection<PreparedBranch> inDoubt() {
    return prepared.entries().values();
  }

  /** The user who started a branch, or null if there is no such branch. */
  public @Nullable String userOf(BranchId id) {
    Active branch = active.get(id);
    if (branch != null) {
      return branch.work.owner().user();
    }
    return prepared.get(id.toString()) == null
        ? null
        : Objects.requireNonNullElse(users.get(id.toString()), "");
  }

  public int start(BranchId id, UUID connection, Actor owner, int timeoutSeconds) {
    if (active.containsKey(id) || prepared.get(id.toString()) != null) {
      return XAER_DUPID;
    }
    if (active.size() >= MAX_ACTIVE
        || (count() >= ALWAYS_ALLOWED && !log.budget().hasRoom(MemoryUse.HANDLES, BRANCH_BYTES))) {
      return XAER_RMERR;
    }
    Active branch = new Active(id, connection, owner);
    active.put(id, branch);
    byOwner.computeIfAbsent(connection, unused -> new LinkedHashSet<>(2)).add(branch);
    chargeBranches();
    branch.timeout.scheduleWithin(
        1000L * (timeoutSeconds > 0 ? timeoutSeconds : DEFAULT_TIMEOUT_SECONDS));
    return XA_OK;
  }

  public int join(BranchId id) {
    Active branch = active.get(id);
    return branch != null ? branch.code : notActive(id);
  }

  private int notActive(BranchId id) {
    return prepared.get(id.toString()) != null ? XAER_PROTO : XAER_NOTA;
  }

  /** Takes over a session's work. Work for a branch that cannot commit is rolled back at once. */
  public int end(BranchId id, Transaction work, boolean failed) {
    Active branch = active.get(id);
    if (branch == null) {
      transactions.rollback(work);
      return notActive(id);
    }
    int code = branch.code;
    transactions.move(work, branch.work);
    if (failed || code != XA_OK) {
      branch.rollBack(XA_RBROLLBACK);
    }
    return code;
  }

  public int prepare(BranchId id) {
    return complete(
        id,
        branch -> {
          if (branch.work.isEmpty()) {
            return XA_RDONLY;
          }
          // The records of prepared branches must leave the journal its room for reclaiming.
          boolean needsDisk = prepared.entries().size() >= ALWAYS_ALLOWED;
          IntArrayList sent = transactions.storeAll(branch.work, id, needsDisk);
          Actor owner = branch.work.owner();
          remember(id, owner.user());
          PreparedBranch promise =
              new PreparedBranch(
                  id,
                  BranchState.PREPARED,
                  scheduler.nowMs(),
                  sent,
                  branch.work.taken,
                  owner.application(),
                  owner.address());
          prepared.put(id.toString(), promise);
          chargeBranches();
          countOnQueues(promise, 1);
          trace(promise, promise.sent(), Kind.PREPARED, owner);
          trace(promise, promise.taken(), Kind.PREPARED, owner);
          onPrepare.run();
          return XA_OK;
        });
  }

  private void countOnQueues(PreparedBranch branch, int sign) {
    for (IntArrayList slots : List.of(branch.sent(), branch.taken())) {
      for (int i = 0; i < slots.size(); i++) {
        queues.countPrepared(slots.get(i), sign);
      }
    }
  }

  private void trace(PreparedBranch branch, IntArrayList slots, Kind kind, Actor actor) {
    if (queues.tracer().isOn()) {
      String detail = "XA(" + branch.name() + ")";
      IntProcedure record = slot -> queues.tracer().record(slot, kind, actor, detail);
      slots.forEach(record);
    }
  }

  private void remember(BranchId id, @Nullable String user) {
    if (user != null && !user.isEmpty()) {
      users.put(id.toString(), user);
    }
  }

  public int commitInOnePhase(BranchId id, Runnable recordSequence) {
    return complete(
        id,
        branch -> {
          transactions.commit(branch.work, recordSequence);
          return XA_OK;
        });
  }

  private int complete(BranchId id, ToIntFunction<Active> step) {
    Active branch = active.get(id);
    if (branch == null) {
      return notActive(id);
    }
    branch.finish();
    try {
      return branch.code == XA_OK ? step.applyAsInt(branch) : branch.code;
    } catch (Refusal rolledBack) {
      LOG.warn("XA branch {} was rolled back: {}", id, rolledBack.getMessage());
      return XA_RBROLLBACK;
    }
  }

  public int commit(BranchId id) {
    return active.containsKey(id) ? XAER_PROTO : decide(id, true, null);
  }

  public int rollback(BranchId id) {
    Active branch = active.get(id);
    if (branch == null) {
      return decide(id, false, null);
    }
    branch.finish();
    branch.rollBack(XA_RBROLLBACK);
    return XA_OK;
  }

  private int decide(BranchId id, boolean commit, @Nullable Actor operator) {
    PreparedBranch branch = prepared.get(id.toString());
    if (branch == null) {
      return XAER_NOTA;
    }
    if (branch.state() != BranchState.PREPARED) {
      return branch.state() == BranchState.HEURISTIC_COMMIT ? XA_HEURCOM : XA_HEURRB;
    }
    Actor actor = operator != null ? operator : ownerOf(branch);
    countOnQueues(branch, -1);
    removePrepared(id);
    transactions.keys().decide(id, commit);
    if (commit) {
      transactions.removeAll(branch.taken(), Kind.CONSUMED, actor);
      trace(branch, branch.sent(), Kind.COMMITTED, actor);
      queues.enqueueAfter(log.last(), branch.sent());
    } else {
      transactions.removeAll(branch.sent(), Kind.ROLLED_BACK, actor);
      transactions.backOutAll(branch.taken(), actor);
    }
    return XA_OK;
  }

  /** Completes a prepared branch for RESOLVE XA, and keeps the outcome until it is forgotten. */
  public void decideHeuristically(PreparedBranch branch, boolean commit, String operator) {
    String user = userOf(branch.id());
    if (decide(branch.id(), commit, Actor.operator(operator)) == XA_OK) {
      remember(branch.id(), user);
      BranchState state = commit ? BranchState.HEURISTIC_COMMIT : BranchState.HEURISTIC_ROLLBACK;
      prepared.put(
          branch.id().toString(),
          new PreparedBranch(
              branch.id(),
              state,
              branch.preparedAtMs(),
              new IntArrayList(),
              new IntArrayList(),
              branch.application(),
              branch.address()));
    }
  }

  public int forget(BranchId id) {
    PreparedBranch branch = prepared.get(id.toString());
    if (branch == null || branch.state() == BranchState.PREPARED) {
      return branch == null ? XAER_NOTA : XAER_PROTO;
    }
    removePrepared(id);
    return XA_OK;
  }

  private void removePrepared(BranchId id) {
    prepared.remove(id.toString());
    users.remove(id.toString());
    chargeBranches();
  }

  /** Rolls back what a lost connection started and had not prepared. */
  public void abandon(UUID owner) {
    for (Active branch : byOwner.getOrDefault(owner, Set.of())) {
      branch.rollBack(XA_RBROLLBACK);
      branch.timeout.scheduleWithin(DEFAULT_TIMEOUT_SECONDS * 1000L);
    }
  }
}
