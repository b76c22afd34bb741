package io.postern.manager.status;

import io.postern.manager.transaction.PreparedBranch;
import io.postern.manager.transaction.PreparedBranch.BranchState;
import io.postern.manager.transaction.XaBranches;
import io.postern.manager.turn.Scheduler;
import io.postern.transport.Printable;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Warns of XA branches that stay prepared: at a start, within a minute of the prepare, and then
 * every ten minutes.
 *
 * <p>Owned by the core's thread.
 */
public final class InDoubtLog {
  private static final Logger LOG = LoggerFactory.getLogger(InDoubtLog.class);

  /** A healthy transaction manager decides much sooner than this. */
  private static final int PATIENCE_MS = 30_000;

  private static final int CHECKS_PER_REMINDER = 20;
  private static final int MAX_LINES = 20;

  private final Scheduler scheduler;
  private final XaBranches branches;
  private final BranchStatusCollector collector;
  private final Scheduler.Timer timer;

  /** The branches that were prepared by this time have been reported. */
  private long reportedUpToMs = Long.MIN_VALUE;

  private int checks;

  public InDoubtLog(Scheduler scheduler, XaBranches branches, BranchStatusCollector collector) {
    this.scheduler = scheduler;
    this.branches = branches;
    this.collector = collector;
    timer = scheduler.timer(() -> check(scheduler.nowMs() - PATIENCE_MS));
  }

  /** Reports the branches that recovery found, and watches for others from then on. */
  public void begin() {
    branches.onPrepare(this::checkLater);
    if (!branches.inDoubt().isEmpty()) {
      scheduler.soon(() -> check(scheduler.nowMs()));
    }
  }

  private void checkLater() {
    if (!timer.isSet()) {
      timer.scheduleWithin(PATIENCE_MS);
    }
  }

  private void check(long preparedByMs) {
    List<PreparedBranch> prepared =
        branches.inDoubt().stream().filter(one -> one.state() == BranchState.PREPARED).toList();
    long afterMs = ++checks % CHECKS_PER_REMINDER == 0 ? Long.MIN_VALUE : reportedUpToMs;
    List<PreparedBranch> overdue =
        prepared.stream()
            .filter(one -> one.preparedAtMs() > afterMs && one.preparedAtMs() <= preparedByMs)
            .sorted(Comparator.comparingLong(PreparedBranch::preparedAtMs))
            .toList();
    reportedUpToMs = Math.max(reportedUpToMs, preparedByMs);

    if (overdue.size() > MAX_LINES) {
      LOG.warn("{} XA branches are in doubt. DISPLAY XA(*) lists them all", overdue.size());
    }
    collector.collect(
        overdue.stream().limit(MAX_LINES).toList(), rows -> rows.forEach(InDoubtLog::warn));
    if (!prepared.isEmpty()) {
      checkLater();
    }
  }

  private static void warn(BranchStatus branch) {
    LOG.warn(
        "XA({}) of {} has been in doubt since {}, with {} puts and {} gets on {}: {}."
            + " Let its transaction manager recover, or use RESOLVE XA",
        branch.id(),
        Printable.of(branch.owner().toString()),
        Instant.ofEpochMilli(branch.preparedAtMs()),
        branch.puts(),
        branch.gets(),
        Printable.of(String.join(", ", branch.queues())),
        String.join(", ", branch.messageIds()));
  }
}
