package io.postern.replication.jraft;

import static java.util.Objects.requireNonNull;

import com.alipay.sofa.jraft.Closure;
import com.alipay.sofa.jraft.Iterator;
import com.alipay.sofa.jraft.Status;
import com.alipay.sofa.jraft.core.StateMachineAdapter;
import com.alipay.sofa.jraft.entity.LeaderChangeContext;
import com.alipay.sofa.jraft.error.RaftError;
import com.alipay.sofa.jraft.error.RaftException;
import com.alipay.sofa.jraft.storage.snapshot.SnapshotReader;
import com.alipay.sofa.jraft.storage.snapshot.SnapshotWriter;
import com.alipay.sofa.jraft.util.Utils;
import io.postern.replication.consensus.StateMachine;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Passes JRaft's calls on to the state machine, and tells it of each term of leadership at most
 * once. Empty entries are the engine's own. JRaft's state machine thread owns it.
 */
final class Applier extends StateMachineAdapter {
  private static final Logger LOG = LoggerFactory.getLogger(Applier.class);

  /** JRaft stops for good if it cannot write a snapshot's list of files. */
  private static final long MIN_ROOM_FOR_SNAPSHOT = 64 << 10;

  /**
   * Nobody waits for a follower to apply. It lets entries gather, and so wakes once for several.
   */
  private static final long FOLLOWER_PAUSE_NS = TimeUnit.MILLISECONDS.toNanos(10);

  /** After a larger burst it does not pause, or it might fall behind and refuse entries. */
  private static final int SMALL_BURST_BYTES = 512 << 10;

  private final StateMachine machine;
  private final Path folder;
  private final StallTimer applying = new StallTimer();
  private final Runnable changed;
  private final Consumer<Throwable> failed;
  private volatile @Nullable Proposals proposals;
  private volatile long leaderTerm;

  private volatile CompletableFuture<?> saving = CompletableFuture.completedFuture(null);
  private volatile boolean started;
  private volatile boolean stopping;
  private CompletableFuture<Void> lastSnapshot = CompletableFuture.completedFuture(null);
  private boolean elected;
  private boolean broken;
  private long burstBytes;

  private interface Call {
    void run() throws IOException;
  }

  /** {@code changed} is run when the leader changes. */
  Applier(StateMachine machine, Path folder, Runnable changed, Consumer<Throwable> failed) {
    this.machine = machine;
    this.folder = folder;
    this.changed = changed;
    this.failed = failed;
  }

  /** The term in which JRaft last said that this replica leads, or 0. Any thread may call it. */
  long leaderTerm() {
    return leaderTerm;
  }

  /** Those of the last term in which the state machine was elected. Any thread may call it. */
  @Nullable Proposals proposals() {
    return proposals;
  }

  /** Any later snapshot comes from the leader. Any thread may call it. */
  void started() {
    started = true;
  }

  /** Gives up on saving snapshots, for which JRaft would wait. Any thread may call it. */
  void abandonSnapshots() {
    stopping = true;
    saving.cancel(false);
  }

  /** The state machine is elected when an empty entry that has this closure is applied. */
  Closure election(Proposals next) {
    return status -> {
      if (status.isOk() && leaderTerm == next.term()) {
        proposals = next;
        elected = true;
        call(() -> machine.elected(next.term()));
      } else {
        next.close();
      }
      changed.run();
    };
  }

  @Override
  public void onApply(Iterator entries) {
    if (!call(() -> applyAll(entries))) {
      entries.setErrorAndRollback(
          1, new Status(RaftError.ESTATEMACHINE, "The state machine failed"));
    } else if (leaderTerm == 0 && burstBytes < SMALL_BURST_BYTES) {
      LockSupport.parkNanos(FOLLOWER_PAUSE_NS);
    }
  }

  private void applyAll(Iterator entries) throws IOException {
    burstBytes = 0;
    for (; entries.hasNext() && !broken; entries.next()) {
      ByteBuffer entry = entries.getData();
      burstBytes += entry.remaining();
      if (!entry.hasRemaining()) {
        if (entries.done() != null) {
          entries.done().run(Status.OK());
        }
      } else if (apply(entry.duplicate())) {
        snapshotAt(entries);
      }
    }
  }

  private boolean apply(ByteBuffer entry) throws IOException {
    applying.begin();
    boolean wantsSnapshot = machine.apply(entry);
    applying.end();
    return wantsSnapshot;
  }

  /** Whether one entry has kept the state machine for seconds. Any thread may call it. */
  boolean isStalled() {
    return applying.isStalled();
  }

  private void snapshotAt(Iterator entry) {
    lastSnapshot.join();
    if (stopping || folder.toFile().getUsableSpace() < MIN_ROOM_FOR_SNAPSHOT) {
      return;
    }
    CompletableFuture<Void> ended = new CompletableFuture<>();
    lastSnapshot = ended;
    entry.commitAndSnapshotSync(
        status -> {
          try {
            if (status.isOk()) {
              machine.saved();
            }
          } finally {
            ended.complete(null);
          }
        });
  }

  @Override
  public void onSnapshotSave(SnapshotWriter writer, Closure done) {
    CompletableFuture<Map<String, String>> files = new CompletableFuture<>();
    saving = files;
    files.whenComplete((saved, error) -> done.run(finish(writer, saved, error)));
    Call save =
        () ->
            machine
                .save(Path.of(writer.getPath()))
                .whenComplete(
                    (saved, error) -> {
                      if (error == null) {
                        files.complete(saved);
                      } else if (files.completeExceptionally(error)) {
                        LOG.warn(
                            "A snapshot could not be saved, so the Raft log is kept until the next.",
                            error);
                      }
                    });
    if (!call(save) || stopping) {
      files.cancel(false);
    }
  }

  private static Status finish(
      SnapshotWriter writer, Map<String, String> files, @Nullable Throwable error) {
    try {
      if (error == null) {
        Snapshots.addFiles(writer, files);
        return Status.OK();
      }
    } catch (IOException e) {
      LOG.warn("A snapshot lacks one of its files, so the Raft log is kept until the next.", e);
    }
    return new Status(RaftError.ECANCELED, "The snapshot was not saved");
  }

  @Override
  public boolean onSnapshotLoad(SnapshotReader reader) {
    boolean loaded = call(() -> machine.load(Path.of(reader.getPath())));
    if (started) {
      // JRaft closes only the reader that it opens at start. An open one keeps its files for good.
      Utils.closeQuietly(reader);
    }
    return loaded;
  }

  @Override
  public void onLeaderStart(long term) {
    leaderTerm = term;
    changed.run();
  }

  @Override
  public void onLeaderStop(Status status) {
    leaderTerm = 0;
    if (elected) {
      elected = false;
      requireNonNull(proposals).close();
      call(() -> machine.deposed(causeOf(status)));
    }
    changed.run();
  }

  private static String causeOf(Status status) {
    return switch (status.getRaftError()) {
      case ERAFTTIMEDOUT -> "it cannot reach a majority of the replicas";
      case ETRANSFERLEADERSHIP -> "it is handing over the lead";
      case ELEADERREMOVED -> "it has been removed from the group";
      case ESHUTDOWN -> "it is stopping";
      case EBADNODE -> "it has failed";
      default -> "a new term has begun";
    };
  }

  @Override
  public void onStartFollowing(LeaderChangeContext context) {
    changed.run();
  }

  @Override
  public void onStopFollowing(LeaderChangeContext context) {
    changed.run();
  }

  @Override
  public void onError(RaftException error) {
    failed.accept(
        new IOException("Replication has failed: " + error.getStatus().getErrorMsg(), error));
  }

  /** Once a call has failed, the state machine's state is unknown, and it gets no more. */
  private boolean call(Call call) {
    try {
      if (!broken) {
        call.run();
      }
    } catch (IOException | RuntimeException | Error e) {
      broken = true;
      failed.accept(e);
    }
    return !broken;
  }
}
