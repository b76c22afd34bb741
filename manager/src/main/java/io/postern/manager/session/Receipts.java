package io.postern.manager.session;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.netty.buffer.ByteBuf;
import io.postern.manager.state.Log;
import io.postern.manager.state.Register;
import io.postern.manager.turn.Scheduler;
import io.postern.transport.frame.ManagerFrame.Resumed;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * How far each session has got, so that a client that lost an answer can ask for it, and a send
 * that it repeats takes effect once. A receipt is in the same group as the work that it covers.
 *
 * <p>Owned by the core's thread.
 */
final class Receipts {
  private static final long KEPT_MS = TimeUnit.DAYS.toMillis(1);

  /** Past this many sessions that were lost and never came back, the oldest is forgotten early. */
  private static final int MAX_ABSENT = 100_000;

  /** Has a receipt of its own for as long as one that was forgotten early would have been kept. */
  private static final UUID FORGOTTEN = new UUID(0, 0);

  private final Log log;
  private final Scheduler scheduler;
  private final Register<Numbers> stored;
  private final Map<UUID, Progress> sessions = new HashMap<>();
  private final Set<Progress> absent = new LinkedHashSet<>();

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
    stored = new Register<>(log, "sessions", Numbers::write, Numbers::read);
    stored.entries().forEach(this::recover);
  }

  private void recover(String key, Numbers numbers) {
    Progress progress = sessions.computeIfAbsent(UUID.fromString(key), Progress::new);
    progress.reached = numbers.reached();
    progress.lastRefused = numbers.lastRefused();
    absent.add(progress);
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
      if (reached == 0 && sessions.containsKey(FORGOTTEN)) {
        // It may have been one of those, so nothing that it did can be vouched for or denied.
        return new Resumed(request, Long.MAX_VALUE, Long.MAX_VALUE, false);
      }
      return new Resumed(request, reached, lastRefused, reached > 0);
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
      if (absent.size() > MAX_ABSENT) {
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
