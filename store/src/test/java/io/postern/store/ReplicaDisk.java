package io.postern.store;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Queue;
import java.util.function.LongSupplier;

/**
 * Runs a real replica's journal on real files, with segments of 2 to 8 KB and no threads. It need
 * not know what was forced, since every start throws the journal away. One thread owns it.
 */
public final class ReplicaDisk {
  private final Path folder;
  private final long capacityBytes;
  private final LongSupplier clockNs;
  private final Queue<Runnable> background = new ArrayDeque<>();
  private long raftLogBytes;
  private boolean overfilled;

  /** The lengths of the files, or -1 if they may have changed. */
  private long knownFileBytes = -1;

  /** All that is in the folder counts against the capacity. */
  public ReplicaDisk(Path folder, long capacityBytes, LongSupplier clockNs) {
    this.folder = folder;
    this.capacityBytes = capacityBytes;
    this.clockNs = clockNs;
  }

  public Path journalFolder() {
    return folder.resolve("journal");
  }

  public ReplicaJournal load(Path snapshot, Journal.RecordHandler follower) throws IOException {
    return ReplicaJournal.load(
        snapshot, journalFolder(), follower, new Seam(), SimulatedDisk.TINY, new Stepper());
  }

  public boolean hasBackgroundWork() {
    return !background.isEmpty();
  }

  public void doBackgroundWork() {
    background.remove().run();
    filesChanged();
  }

  /** As when the process dies. */
  public void dropBackgroundWork() {
    background.clear();
  }

  /** Has the next question about space measure again. */
  public void filesChanged() {
    knownFileBytes = -1;
  }

  public void raftLogTakes(long bytes) {
    raftLogBytes = bytes;
  }

  public long freeBytes() {
    long bytes = capacityBytes == Long.MAX_VALUE ? 1L << 40 : capacityBytes - usedBytes();
    overfilled |= bytes < 0;
    return Math.max(0, bytes);
  }

  /** Whether it has ever been found to hold more than a real disk would have taken. */
  public boolean wasOverfilled() {
    return overfilled;
  }

  public long usedBytes() {
    if (knownFileBytes < 0) {
      knownFileBytes = fileBytes();
    }
    return knownFileBytes + raftLogBytes;
  }

  /** A file counts once, however many links it has. */
  private long fileBytes() {
    Map<Object, Long> lengths = new HashMap<>();
    try {
      for (Path path : FileTree.contents(folder)) {
        BasicFileAttributes file = Files.readAttributes(path, BasicFileAttributes.class);
        if (file.isRegularFile()) {
          lengths.put(Objects.requireNonNullElse(file.fileKey(), path), file.size());
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return lengths.values().stream().mapToLong(Long::longValue).sum();
  }

  /** Reads a journal's files, and gives a line for each segment and each record. */
  public static List<String> describe(ReplicaJournal journal) throws IOException {
    List<String> lines = new ArrayList<>();
    for (Segment segment : journal.folder.segments().values()) {
      lines.add("segment " + segment.number);
      try (RecordReader records = new RecordReader(journal.folder.newSegment(segment.number))) {
        records.recover(
            segment.end().offset(),
            (position, head, body) ->
                lines.add(position + " " + Arrays.hashCode(head) + " " + body.hashCode()));
      }
    }
    return lines;
  }

  private final class Seam extends Disk {
    @Override
    void force(Path file, FileChannel channel) {}

    @Override
    void forceFolder(Path path) {}

    @Override
    long usableBytes(Path path) {
      return freeBytes();
    }
  }

  private final class Stepper implements JournalExecutor {
    @Override
    public void start(WorkSource source) {}

    @Override
    public void wake() {}

    @Override
    public long nowNs() {
      return clockNs.getAsLong();
    }

    @Override
    public boolean timesSyncs() {
      return false;
    }

    @Override
    public long spaceSampleNs() {
      return 0;
    }

    @Override
    public void runInBackground(Runnable work) {
      background.add(work);
    }

    @Override
    public boolean pause() {
      return false;
    }

    @Override
    public void stop() {
      while (hasBackgroundWork()) {
        doBackgroundWork();
      }
    }
  }
}
