package io.postern.manager.status;

import io.postern.manager.mqsc.WhereClause;
import io.postern.manager.queue.LocalQueue;
import io.postern.manager.queue.Queues;
import io.postern.manager.transaction.PreparedBranch;
import io.postern.manager.transaction.XaBranches;
import io.postern.manager.turn.Scheduler;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Queue;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Describes the XA branches that are in doubt, in slices. Owned by the core's thread. */
public final class BranchStatusCollector {
  private static final int BRANCHES_PER_SLICE = 200;
  private static final int BRANCHES_WITH_IDS = 100;
  private static final int MAX_LISTED = 20;

  private final Scheduler scheduler;
  private final Queues queues;
  private final XaBranches branches;

  /** Kept so that a branch's messages are gone through, and read from disk, only once. */
  private final IdentityHashMap<PreparedBranch, BranchStatus> described = new IdentityHashMap<>();

  public BranchStatusCollector(Scheduler scheduler, Queues queues, XaBranches branches) {
    this.scheduler = scheduler;
    this.queues = queues;
    this.branches = branches;
  }

  void collect(String name, Consumer<List<BranchStatus>> done) {
    String wanted = name.toUpperCase(Locale.ROOT);
    collect(
        branches.inDoubt().stream()
            .filter(branch -> wanted.equals("*") || WhereClause.fits(wanted, branch.name()))
            .sorted(Comparator.comparingLong(PreparedBranch::preparedAtMs))
            .toList(),
        done);
  }

  /** Leaves out a branch that is completed before its turn comes. */
  void collect(List<PreparedBranch> wanted, Consumer<List<BranchStatus>> done) {
    described.keySet().removeIf(branch -> !branches.isCurrent(branch));
    new BranchWalk(wanted, done).proceed();
  }

  private BranchStatus summarise(PreparedBranch branch) {
    return new BranchStatus(
        branch.name(),
        branch.state(),
        branch.preparedAtMs(),
        branches.ownerOf(branch),
        branch.sent().size(),
        branch.taken().size(),
        IntStream.range(0, count(branch))
            .boxed()
            .flatMap(index -> Stream.ofNullable(queues.of(slotAt(branch, index))))
            .distinct()
            .limit(MAX_LISTED)
            .map(LocalQueue::name)
            .toList(),
        List.of());
  }

  private static int count(PreparedBranch branch) {
    return branch.sent().size() + branch.taken().size();
  }

  /** The status must not wait for the memory of long messages. */
  private boolean isAtHand(int slot) {
    return queues.messages().body(slot) != null || queues.cache().isWorthLoading(slot);
  }

  /** Its gets come first, since they are what consumers miss. */
  private static int slotAt(PreparedBranch branch, int index) {
    int gets = branch.taken().size();
    return index < gets ? branch.taken().get(index) : branch.sent().get(index - gets);
  }

  /** One walk over some branches. It has at most one message on its way from the disk. */
  private final class BranchWalk {
    private final Queue<PreparedBranch> left;
    private final Consumer<List<BranchStatus>> done;
    private final List<BranchStatus> rows = new ArrayList<>();

    BranchWalk(List<PreparedBranch> wanted, Consumer<List<BranchStatus>> done) {
      left = new ArrayDeque<>(wanted);
      this.done = done;
    }

    void proceed() {
      for (int i = 0; i < BRANCHES_PER_SLICE; i++) {
        PreparedBranch branch = left.peek();
        if (branch == null) {
          done.accept(List.copyOf(rows));
          return;
        }
        if (branches.isCurrent(branch) && !visit(branch)) {
          return;
        }
        left.remove();
      }
      scheduler.soon(this::proceed);
    }

    /** Says whether it has the branch's row already. If not, the walk goes on after a read. */
    private boolean visit(PreparedBranch branch) {
      int wanted = rows.size() < BRANCHES_WITH_IDS ? Math.min(count(branch), MAX_LISTED) : 0;
      BranchStatus status =
          described.computeIfAbsent(branch, BranchStatusCollector.this::summarise);
      while (status.messages().size() < wanted
          && isAtHand(slotAt(branch, status.messages().size()))) {
        if (!identifyNext(branch, status)) {
          return false;
        }
        status = Objects.requireNonNull(described.get(branch));
      }
      return rows.add(status);
    }

    /** Adds the next message to a branch's description, and says whether it could at once. */
    private boolean identifyNext(PreparedBranch branch, BranchStatus known) {
      int index = known.messages().size();
      int slot = slotAt(branch, index);
      LocalQueue queue = queues.of(slot);
      String name = queue == null ? "" : queue.name();
      boolean put = index >= known.gets();
      boolean inMemory = queues.messages().body(slot) != null;
      queues
          .cache()
          .withContent(
              slot,
              message -> {
                List<BranchStatus.Message> more = new ArrayList<>(known.messages());
                more.add(new BranchStatus.Message(message.id().toString(), name, put));
                described.replace(branch, known, known.with(more));
                if (!inMemory) {
                  proceed();
                }
              },
              this::proceed);
      return inMemory;
    }
  }
}
