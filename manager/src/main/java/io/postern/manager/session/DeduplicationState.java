package io.postern.manager.session;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.netty.buffer.ByteBuf;
import io.postern.manager.state.Log;
import io.postern.manager.state.Register;
import io.postern.manager.turn.Scheduler;
import io.postern.transport.frame.BranchId;
import io.postern.transport.frame.ManagerFrame.Resumed;
import io.postern.transport.frame.SessionFrame;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;

/**
 * The last send or commit sequence number of each session. A client that lost an answer can learn
 * the outcome from it, and a repeated send takes effect once. A number is written in the same write
 * batch as the work that it covers.
 *
 * <p>Owned by the core's thread.
 */
public final class DeduplicationState {
  private static final long KEPT_MS = TimeUnit.DAYS.toMillis(1);

  private static final int MAX_DISCONNECTED = 100_000;

  /** A disconnected session takes about 600 bytes, so together they use 3% of the memory budget. */
  private static final int BUDGET_BYTES_PER_DISCONNECTED = 20_000;

  /** A marker entry, present for a day after any session was evicted early. */
  private static final UUID FORGOTTEN = new UUID(0, 0);

  /** A marker entry, present for a day after a restore, which may have lost any outcome. */
  private static final UUID RESTORED = new UUID(0, 1);

  private static final int MAX_REMEMBERED_COMMITS = 4096;

  /** Beyond this many disconnected sessions, the oldest is evicted early. */
  private final long maxDisconnected;

  private final Log log;
  private final Scheduler scheduler;
  private final Register<StoredSequence> stored;
  private final Map<UUID, SessionSequence> sessions = new HashMap<>();
  private final Set<SessionSequence> disconnected = new LinkedHashSet<>();

  /** The XA branches that were last committed since a restore, oldest first. */
  private final Set<BranchId> committed = new LinkedHashSet<>();

  private record StoredSequence(long lastSequence, long lastRefused) {
    static void write(ByteBuf out, StoredSequence numbers) {
      out.writeLong(numbers.lastSequence).writeLong(numbers.lastRefused);
    }

    static StoredSequence read(ByteBuf in) {
      return new StoredSequence(in.readLong(), in.readLong());
    }
  }

  public DeduplicationState(Log log, Scheduler scheduler) {
    this.log = log;
    this.scheduler = scheduler;
    maxDisconnected =
        Math.min(MAX_DISCONNECTED, log.budget().totalBytes() / BUDGET_BYTES_PER_DISCONNECTED);
    stored = register(log);
  }

  /** Takes the stored sessions for disconnected, and gives each a day to come back. */
  public void activate() {
    stored.entries().forEach(this::recover);
  }

  private static Register<StoredSequence> register(Log log) {
    return new Register<>(log, "sessions", StoredSequence::write, StoredSequence::read);
  }

  /** Drops the entries of a restored journal, since their sessions may have got further. */
  public static void markRestored(Log log) {
    Register<StoredSequence> sequences = register(log);
    List.copyOf(sequences.entries().keySet()).forEach(sequences::remove);
    sequences.put(RESTORED.toString(), new StoredSequence(1, 0));
  }

  private void recover(String key, StoredSequence numbers) {
    SessionSequence dedup = sessions.computeIfAbsent(UUID.fromString(key), SessionSequence::new);
    dedup.lastSequence = numbers.lastSequence();
    dedup.lastRefused = numbers.lastRefused();
    if (!dedup.id.equals(RESTORED) && !dedup.id.equals(FORGOTTEN)) {
      disconnected.add(dedup);
    }
    dedup.expiry.scheduleWithin(KEPT_MS);
  }

  /**
   * The sequence of a new or resumed session. Message ids reveal a session's key, so the entry's
   * key is a digest that includes the connection's id, which only the client knows.
   */
  SessionSequence open(UUID connection, UUID session) {
    UUID key = UUID.nameUUIDFromBytes((connection + "/" + session).getBytes(UTF_8));
    SessionSequence dedup = sessions.computeIfAbsent(key, SessionSequence::new);
    dedup.stopExpiry();
    return dedup;
  }

  /** One session's count of sends and commits. */
  final class SessionSequence {
    private final UUID id;
    private final String key;
    private final Runnable write = this::write;
    private long lastSequence;
    private long lastRefused;
    private boolean unwritten;
    private final Scheduler.Timer expiry = scheduler.timer(this::forget);

    private SessionSequence(UUID id) {
      this.id = id;
      key = id.toString();
    }

    boolean isPast(long sequence) {
      return sequence != SessionFrame.UNNUMBERED && sequence <= lastSequence;
    }

    boolean mayHaveRefused(long sequence) {
      return sequence <= lastRefused;
    }

    /** Records a successful send or commit. A durable one is written as the write batch closes. */
    void advance(long sequence, boolean durable) {
      lastSequence = Math.max(lastSequence, sequence);
      if (durable && !unwritten && sequence != SessionFrame.UNNUMBERED) {
        unwritten = true;
        log.beforeSubmit(write);
      }
    }

    /** Writes the number now, for a step that may write no other record to wait for. */
    void advanceDurably(long sequence) {
      advance(sequence, true);
      write();
    }

    /**
     * A refusal is not written by itself. If a crash loses it, all later work is lost too, and the
     * client resends.
     */
    void refuse(long sequence) {
      advance(sequence, false);
      lastRefused = Math.max(lastRefused, sequence);
    }

    private void write() {
      if (unwritten) {
        unwritten = false;
        stored.put(key, new StoredSequence(lastSequence, lastRefused));
      }
    }

    Resumed answer(int request) {
      if (lastSequence == 0
          && (sessions.containsKey(FORGOTTEN) || sessions.containsKey(RESTORED))) {
        // The session's entry may have been evicted or lost in a restore, so every outcome is
        // unknown.
        return new Resumed(request, Long.MAX_VALUE, Long.MAX_VALUE, false);
      }
      return new Resumed(request, lastSequence, lastRefused, lastSequence > 0);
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

    /** The session's transport was lost, and its client may come back to ask. */
    void disconnect() {
      if (lastSequence == 0) {
        forget();
        return;
      }
      restartExpiry();
      disconnected.add(this);
      if (disconnected.size() > maxDisconnected) {
        disconnected.iterator().next().forget();
        sessions.computeIfAbsent(FORGOTTEN, SessionSequence::new).keepAnotherDay();
      }
    }

    private void keepAnotherDay() {
      if (lastSequence == 0) {
        advanceDurably(1);
      }
      restartExpiry();
    }

    private void restartExpiry() {
      stopExpiry();
      expiry.scheduleWithin(KEPT_MS);
    }

    void forget() {
      stopExpiry();
      unwritten = false;
      sessions.remove(id);
      stored.remove(key);
    }

    private void stopExpiry() {
      expiry.cancel();
      disconnected.remove(this);
    }
  }
}
