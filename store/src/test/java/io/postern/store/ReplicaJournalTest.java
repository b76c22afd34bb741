package io.postern.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableMap;
import java.util.Queue;
import java.util.Random;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Three replicas' journals on one agreed log, which this test keeps. */
class ReplicaJournalTest implements Journal.JournalListener {
  private static final JournalSizes SMALL = new JournalSizes(4096, 32 << 10, 700, 64 << 10);

  @TempDir Path temp;
  private final List<byte[]> log = new ArrayList<>();
  private final Queue<byte[]> proposed = new ArrayDeque<>();
  private int folders;

  @Test
  void replicasKeepTheSameRecordsThroughChangesOfLeaderRestartsAndSnapshots() throws IOException {
    Random random = Recorder.seeded("ReplicaJournalTest");
    Snapshot first = firstSnapshot();
    List<Copy> copies = List.of(new Copy(first), new Copy(first), new Copy(first));
    NavigableMap<Long, ByteBuffer> confirmed = new TreeMap<>();
    for (int term = 0; term < 25; term++) {
      Copy leader = copies.get(random.nextInt(3));
      leader.catchUp();
      lead(leader, confirmed, random);
      for (Copy copy : copies) {
        int fate = random.nextInt(4);
        if (fate < 2) {
          copy.load(fate == 0 ? copy.snapshot : leader.snapshot);
        }
        copy.catchUp();
        int oldest = copy.journal.folder.manifest().oldest();
        assertThat(copy.records.tailMap(Journal.startOf(oldest)))
            .isEqualTo(confirmed.tailMap(Journal.startOf(oldest)));
      }
    }
    assertThat(copies.get(0).journal.folder.manifest().oldest()).isGreaterThan(10);
    for (Copy copy : copies) {
      copy.journal.close();
    }
  }

  /** One term, whose last proposals are lost, perhaps in the middle of a long batch. */
  private void lead(Copy copy, NavigableMap<Long, ByteBuffer> confirmed, Random random)
      throws IOException {
    LeaderJournal journal = copy.journal.lead(proposed::add, () -> Long.MAX_VALUE, this);
    NavigableMap<Long, ByteBuffer> written = new TreeMap<>();
    for (int batch = random.nextInt(30); batch > 0; batch--) {
      boolean isLong = random.nextInt(40) == 0;
      for (int records = 1 + random.nextInt(5); records > 0; records--) {
        int longBytes = random.nextInt(8) == 0 ? 4_500_000 : 300_000;
        byte[] body = new byte[isLong ? longBytes : random.nextInt(1500)];
        random.nextBytes(body);
        written.put(journal.append(new byte[] {1}, body), ByteBuffer.wrap(body));
      }
      if (random.nextInt(10) == 0) {
        journal.discardBefore(journal.currentSegment() - random.nextInt(3));
      }
      journal.submit();
      for (int commits = random.nextInt(3); commits > 0 && !proposed.isEmpty(); commits--) {
        log.add(proposed.remove());
        copy.catchUp();
      }
      Long newest = written.floorKey(journal.durable());
      if (newest != null && Journal.segmentOf(newest) >= journal.oldestSegment()) {
        assertThat(journal.read(newest)).isEqualTo(written.get(newest).array());
      }
    }
    confirmed.putAll(written.headMap(journal.durable(), true));
    proposed.clear();
    copy.records.clear();
    copy.journal.follow(copy);
  }

  @Test
  void aRecordLongerThanARaftEntryArrivesWholeAfterAnotherWasCutOff() throws IOException {
    Snapshot first = firstSnapshot();
    Copy leader = new Copy(first);
    Copy follower = new Copy(first);
    byte[] body = new byte[5 << 20];
    new Random(1).nextBytes(body);
    for (int lost : new int[] {1, 0}) {
      LeaderJournal journal = leader.journal.lead(log::add, () -> Long.MAX_VALUE, this);
      journal.append(new byte[1], body);
      journal.submit();
      log.subList(log.size() - lost, log.size()).clear();
      leader.catchUp();
      leader.journal.follow(leader);
    }
    follower.catchUp();
    assertThat(log).allMatch(entry -> entry.length <= EntrySlices.MAX_ENTRY_BYTES);
    assertThat(follower.records.values()).containsExactly(ByteBuffer.wrap(body));
    leader.journal.close();
    follower.journal.close();
  }

  @Test
  void aReplicaThatMissedABatchStopsAndSaysWhatToDo() throws IOException {
    Snapshot first = firstSnapshot();
    try (ReplicaJournal leading = new Copy(first).journal;
        ReplicaJournal following = new Copy(first).journal) {
      LeaderJournal journal = leading.lead(log::add, () -> Long.MAX_VALUE, this);
      for (int i = 0; i < 2; i++) {
        journal.append(new byte[1], new byte[1]);
        journal.submit();
      }
      journal.close();
      journal.append(new byte[1], new byte[1]);
      journal.submit();
      journal.close();
      following.apply(ByteBuffer.wrap(log.get(0)));
      assertThatThrownBy(() -> following.apply(ByteBuffer.wrap(log.get(2))))
          .hasMessageContaining("Empty its data folder");
    }
  }

  @Test
  void aDamagedEntryIsRefusedOrReadWithinItsBytes() {
    Random random = Recorder.seeded("BatchPartFuzz");
    JournalWriter.Appended record =
        new JournalWriter.Appended(1L << 32, new byte[3], new byte[9], 0, 9);
    byte[] sound = new BatchPart(true, true, List.of(record, record), 1, 1).encode();
    int refused = 0;
    for (int round = 0; round < 5000; round++) {
      byte[] bytes = sound.clone();
      bytes[random.nextInt(bytes.length)] = (byte) random.nextInt();
      int length = random.nextBoolean() ? bytes.length : random.nextInt(bytes.length);
      try {
        assertThat(BatchPart.decode(ByteBuffer.wrap(bytes, 0, length)).records())
            .allMatch(one -> one.from() + one.length() <= length);
      } catch (IOException expected) {
        refused++;
      }
    }
    assertThat(refused).isPositive();
  }

  @Test
  void anEntryKeepsItsBytes() {
    JournalWriter.Appended record =
        new JournalWriter.Appended(
            Segment.position(7, 5), new byte[] {1}, new byte[] {0, 2, 3}, 1, 2);
    assertThat(new BatchPart(true, true, List.of(record), 8, 6).encode())
        .asHexString()
        .isEqualTo(
            "0103"
                + "08000000"
                + "06000000"
                + "0500000007000000"
                + "01000000"
                + "02000000"
                + "010203");
  }

  private Snapshot firstSnapshot() throws IOException {
    Path path = newFolder();
    JournalSnapshot.ofLoneJournal(newFolder(), path);
    return new Snapshot(path, 0);
  }

  private Path newFolder() {
    return temp.resolve("folder" + folders++);
  }

  @Override
  public void advanced() {}

  @Override
  public void failed(Throwable cause) {
    throw new AssertionError(cause);
  }

  private record Snapshot(Path path, int entries) {}

  private final class Copy implements Journal.RecordHandler {
    final Path folder = newFolder();
    final NavigableMap<Long, ByteBuffer> records = new TreeMap<>();
    ReplicaJournal journal;
    Snapshot snapshot;
    int applied;

    Copy(Snapshot first) throws IOException {
      load(first);
    }

    void load(Snapshot from) throws IOException {
      if (journal != null) {
        journal.close();
      }
      records.clear();
      snapshot = from;
      applied = from.entries();
      journal =
          ReplicaJournal.load(from.path(), folder, this, new Disk(), SMALL, new ThreadedExecutor());
    }

    void catchUp() throws IOException {
      while (applied < log.size()) {
        if (journal.apply(ByteBuffer.wrap(log.get(applied++)))) {
          snapshot = new Snapshot(newFolder(), applied);
          journal.save(snapshot.path()).join();
          journal.saved();
        }
      }
    }

    @Override
    public void record(long position, byte[] head, ByteBuffer body) {
      records.put(position, ByteBuffer.allocate(body.remaining()).put(body).flip());
    }
  }
}
