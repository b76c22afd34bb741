package io.postern.manager.session;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.netty.buffer.ByteBuf;
import io.postern.manager.state.Log;
import io.postern.manager.state.Register;
import io.postern.manager.turn.Scheduler;
import io.postern.transport.frame.BranchId;
import io.postern.transport.frame.ManagerFrame.Resumed;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import org.jspecify.annotations.Nullable;

/**
 * How far each session has got, so that a client that lost an answer can ask for it, and a send
 * that it repeats takes effect once. A receipt is in the same group as the work that it covers.
 *
 * <p>Owned by the core's thread.
 */
public final class Receipts {
  private static final long KEPT_MS = TimeUnit.DAYS.toMillis(1);

  private static final int MAX_ABSENT = 100_000;

  /** An absent session takes about 600 bytes, so together they take 3% of the memory budget. */
  private static final int BUDGET_BYTES_FOR_EACH_ABSENT = 20_000;

  /** Has a receipt of its own for as long as one that was forgotten early would have been kept. */
  private static final UUID FORGOTTEN = new UUID(0, 0);

  /** Has a receipt of its own for a day after a restore, which may have lost any outcome. */
  private static final UUID RESTORED = new UUID(0, 1);

  private static final int MAX_REMEMBERED_COMMITS = 4096;

  /** Past this many sessions that were lost and never came back, the oldest is forgotten early. */
  private final long maxAbsent;

  private final Log log;
  private final Scheduler scheduler;
  private final Register<Numbers> stored;
  private final Map<UUID, Progress> sessions = new HashMap<>();
  private final Set<Progress> absent = new LinkedHashSet<>();

  /** The XA branches that were last committed since a restore, oldest first. */
  private final Set<BranchId> committed = new LinkedHashSet<>();

  private record Numbers(long reached, long lastRefused) {
    static void write(ByteBuf out, Numbers numbers) {
      out.writeLong(numbers.reached).writeLong(numbers.lastRefused);
    }

    static Numbers read(ByteBuf in) {
      return new Numbers(in.readLong(), in.readLong());
    }
  }

  Receipts(Log log, Scheduler scheduler) {
    this.log = log;
    this.scheduler = scheduler;
    maxAbsent = Math.min(MAX_ABSENT, log.budget().totalBytes() / BUDGET_BYTES_FOR_EACH_ABSENT);
    stored = register(log);
    stored.entries().forEach(this::recover);
  }

  private static Register<Numbers> register(Log log) {
    return new Register<>(log, "sessions", Numbers::write, Numbers::read);
  }

  /** Drops the receipts of a restored journal, since their sessions may have got further. */
  public static void markRestored(Log log) {
    Register<Numbers> receipts = register(log);
    List.copyOf(receipts.entries().keySet()).forEach(receipts::remove);
    receipts.put(RESTORED.toString(), new Numbers(1, 0));
  }

  private void recover(String key, Numbers numbers) {
    Progress progress = sessions.computeIfAbsent(UUID.fromString(key), Progress::new);
    progress.reached = numbers.reached();
    progress.lastRefused = numbers.lastRefused();
    if (!progress.id.equals(RESTORED) && !progress.id.equals(FORGOTTEN)) {
      absent.add(progress);
    }
    progress.expiry = scheduler.after(KEPT_MS, progress::forget);
  }

  /**
   * The progress of a session that is new or has come back. Its message ids give its key away, so
   * the receipt goes by a digest that also takes in its connection's id, which only the client has.
   */
  Progress open(UUID connection, UUID session) {
    UUID key = UUID.nameUUIDFromBytes((connection + "/" + session).getBytes(UTF_8));
    Progress progress = sessions.computeIfAbsent(key, Progress::new);
    progress.stopExpiry();
    return progress;
  }

  /** One session's count of sends and commits. */
  final class Progress {
    private final UUID id;
    private final String key;
    private final Runnable write = this::write;
    private long reached;
    private long lastRefused;
    private boolean unwritten;
    private Scheduler.@Nullable Timer expiry;

    private Progress(UUID id) {
      this.id = id;
      key = id.toString();
    }

    boolean isPast(long sequence) {
      return sequence <= reached;
    }

    boolean mayHaveRefused(long sequence) {
      return sequence <= lastRefused;
    }

    /** Notes a step that succeeded. If it lasts, the receipt is written as its group closes. */
    void reach(long sequence, boolean lasting) {
      reached = Math.max(reached, sequence);
      if (lasting && !unwritten) {
        unwritten = true;
        log.beforeCommit(write);
      }
    }

    /** Writes the receipt now, for a step that may write nothing else to wait for. */
    void reachDurably(long sequence) {
      reach(sequence, true);
      write();
    }

    /** A refusal need not last by itself: if it is lost, so is all after it, and it comes again. */
    void refuse(long sequence) {
      reach(sequence, false);
      lastRefused = Math.max(lastRefused, sequence);
    }

    private void write() {
      if (unwritten) {
        unwritten = false;
        stored.put(key, new Numbers(reached, lastRefused));
      }
    }

    Resumed answer(int request) {
      if (reached == 0 && (sessions.containsKey(FORGOTTEN) || sessions.containsKey(RESTORED))) {
        // It may have been one of those, so nothing that it did can be vouched for or denied.
        return new Resumed(request, Long.MAX_VALUE, Long.MAX_VALUE, false);
      }
      return new Resumed(request, reached, lastRefused, reached > 0);
    }

    /**
     * The answer to a two-phase commit that ended with a code. Callers take {@code XAER_NOTA} to
     * mean that an earlier attempt committed the branch, but a restore may have lost it.
     */
    int answerCommit(BranchId branch, int code) {
      if (!sessions.containsKey(RESTORED)) {
        return code;
      }
      if (code == XAResource.XA_OK
          && committed.add(branch)
          && committed.size() > MAX_REMEMBERED_COMMITS) {
        committed.remove(committed.iterator().next());
      }
      return code == XAException.XAER_NOTA && !committed.contains(branch)
          ? XAException.XA_HEURHAZ
          : code;
    }

    /** The session's link was lost, and its client may come back to ask. */
    void leave() {
      if (reached == 0) {
        forget();
        return;
      }
      stopExpiry();
      expiry = scheduler.after(KEPT_MS, this::forget);
      absent.add(this);
      if (absent.size() > maxAbsent) {
        absent.iterator().next().forget();
        sessions.computeIfAbsent(FORGOTTEN, Progress::new).keepAnotherDay();
      }
    }

    private void keepAnotherDay() {
      if (reached == 0) {
        reachDurably(1);
      }
      stopExpiry();
      expiry = scheduler.after(KEPT_MS, this::forget);
    }

    void forget() {
      stopExpiry();
      unwritten = false;
      sessions.remove(id);
      stored.remove(key);
    }

    private void stopExpiry() {
      if (expiry != null) {
        expiry.cancel();
        expiry = null;
        absent.remove(this);
      }
    }
  }
}
