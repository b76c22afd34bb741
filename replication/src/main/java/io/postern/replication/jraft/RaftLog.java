package io.postern.replication.jraft;

import static java.util.Objects.requireNonNull;

import com.alipay.sofa.jraft.conf.ConfigurationEntry;
import com.alipay.sofa.jraft.entity.LogEntry;
import com.alipay.sofa.jraft.entity.PeerId;
import com.alipay.sofa.jraft.option.LogStorageOptions;
import com.alipay.sofa.jraft.storage.LogStorage;
import io.postern.store.EntryLog;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** JRaft's log, on an {@link EntryLog}. JRaft's disk thread changes it, and any thread reads it. */
final class RaftLog implements LogStorage {
  private static final int MAX_RECENT_BYTES = 2 << 20;
  private static final int MAX_RECENT_ENTRIES = 256;

  /** JRaft checks that an entry exists and then reads it, unlocked. A purge between is fatal. */
  private static final long PURGE_DELAY_NS = TimeUnit.SECONDS.toNanos(1);

  private final PeerId self;
  private final EntryLog log;
  private final StallTimer appending = new StallTimer();
  private final Consumer<List<LogEntry>> stored;
  private final Consumer<Throwable> failed;

  /**
   * The newest entries, under their own lock. JRaft forgets an entry once it is applied, yet reads
   * it again for its term with each request, and for the slower followers.
   */
  private final Deque<LogEntry> recent = new ArrayDeque<>();

  private long recentBytes;
  private long firstKept;
  private long purgeAtNs;

  private interface Change {
    void run() throws IOException;
  }

  RaftLog(PeerId self, EntryLog log, Consumer<List<LogEntry>> stored, Consumer<Throwable> failed) {
    this.self = self;
    this.log = log;
    this.stored = stored;
    this.failed = failed;
  }

  @Override
  public boolean init(LogStorageOptions options) {
    return attempt(
        () -> {
          List<ConfigurationEntry> configurations = readConfigurations();
          dropOwnRemoval(configurations);
          configurations.forEach(options.getConfigurationManager()::add);
        });
  }

  private List<ConfigurationEntry> readConfigurations() throws IOException {
    List<ConfigurationEntry> configurations = new ArrayList<>();
    for (long index = log.firstIndex(); index <= log.lastIndex(); index++) {
      byte[] entry = requireNonNull(log.read(index));
      if (StoredEntry.isConfiguration(entry)) {
        configurations.add(StoredEntry.configurationOf(StoredEntry.decode(index, entry)));
      }
    }
    return configurations;
  }

  /**
   * Drops the entry that takes away this replica's vote, and all after it. If no other replica has
   * that entry, this one would neither stand nor vote for their shorter logs, and they may need its
   * vote. It is safe, since this replica's copies of those entries count towards no majority.
   */
  private void dropOwnRemoval(List<ConfigurationEntry> configurations) throws IOException {
    int kept = configurations.size();
    while (kept > 0 && !configurations.get(kept - 1).contains(self)) {
      kept--;
    }
    if (kept > 0 && kept < configurations.size()) {
      log.truncateSuffix(configurations.get(kept).getId().getIndex() - 1);
      configurations.subList(kept, configurations.size()).clear();
    }
  }

  @Override
  public long getFirstLogIndex() {
    return log.firstIndex();
  }

  @Override
  public long getLastLogIndex() {
    return log.lastIndex();
  }

  @Override
  public @Nullable LogEntry getEntry(long index) {
    synchronized (recent) {
      for (var newestFirst = recent.descendingIterator(); newestFirst.hasNext(); ) {
        LogEntry entry = newestFirst.next();
        if (entry.getId().getIndex() == index) {
          return entry;
        }
      }
    }
    try {
      byte[] entry = log.read(index);
      return entry == null ? null : StoredEntry.decode(index, entry);
    } catch (IOException e) {
      failed.accept(e);
      // Null would pass for an entry that is not there, and so for a mismatch of terms.
      throw new UncheckedIOException(e);
    }
  }

  @Override
  @SuppressWarnings("deprecation") // The interface still demands it.
  public long getTerm(long index) {
    LogEntry entry = getEntry(index);
    return entry == null ? 0 : entry.getId().getTerm();
  }

  @Override
  public boolean appendEntry(LogEntry entry) {
    return appendEntries(List.of(entry)) == 1;
  }

  @Override
  public int appendEntries(List<LogEntry> entries) {
    appending.begin();
    boolean done =
        attempt(
            () -> {
              if (firstKept > log.firstIndex() && System.nanoTime() - purgeAtNs > 0) {
                log.truncatePrefix(firstKept);
              }
              log.append(
                  entries.get(0).getId().getIndex(),
                  entries.stream().map(StoredEntry::encode).toList());
              remember(entries);
              stored.accept(entries);
            });
    appending.end();
    return done ? entries.size() : 0;
  }

  /** Whether the disk has kept an append waiting for seconds. */
  boolean isStalled() {
    return appending.isStalled();
  }

  private void remember(List<LogEntry> entries) {
    synchronized (recent) {
      for (LogEntry entry : entries) {
        recent.add(entry);
        recentBytes += entry.estimatedSize();
      }
      while (recent.size() > MAX_RECENT_ENTRIES
          || (recentBytes > MAX_RECENT_BYTES && recent.size() > 1)) {
        recentBytes -= recent.remove().estimatedSize();
      }
    }
  }

  @Override
  public boolean truncatePrefix(long firstIndexKept) {
    if (firstIndexKept > log.lastIndex() + 1) {
      return reset(firstIndexKept);
    }
    long overdue = firstKept;
    firstKept = firstIndexKept;
    purgeAtNs = System.nanoTime() + PURGE_DELAY_NS;
    return attempt(() -> log.truncatePrefix(overdue));
  }

  @Override
  public boolean truncateSuffix(long lastIndexKept) {
    forgetRecent();
    return attempt(() -> log.truncateSuffix(lastIndexKept));
  }

  @Override
  public boolean reset(long nextLogIndex) {
    forgetRecent();
    firstKept = nextLogIndex;
    return attempt(() -> log.reset(nextLogIndex));
  }

  private void forgetRecent() {
    synchronized (recent) {
      recent.clear();
      recentBytes = 0;
    }
  }

  private boolean attempt(Change change) {
    try {
      change.run();
      return true;
    } catch (IOException | RuntimeException | Error e) {
      failed.accept(e);
      return false;
    }
  }

  /** Whoever opened the log closes it. */
  @Override
  public void shutdown() {}
}
