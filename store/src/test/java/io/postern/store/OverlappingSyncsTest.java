package io.postern.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.postern.store.Recorder.Item;
import java.io.IOException;
import java.nio.MappedByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Semaphore;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Several syncs may be in flight, and they take effect in the order in which they began. */
class OverlappingSyncsTest {
  private static final long SYNC_NS = 1_000_000;

  @TempDir Path folder;
  private final Random random = new Random(1);

  @Test
  void aSyncThatEndsFirstWaitsForTheEarlierOne() throws IOException {
    try (SteppedJournal stepped = slowDisk().open()) {
      new Recorder(stepped.journal());
      Item confirmed = confirmOne(stepped);
      beginSync(stepped);
      Item second = beginSync(stepped);

      stepped.finishSync(1);
      assertThat(stepped.journal().durable()).isEqualTo(confirmed.position());
      stepped.finishSync(0);
      assertThat(stepped.journal().durable()).isEqualTo(second.position());
    }
  }

  @Test
  void nothingBehindAFailedSyncIsConfirmed() throws IOException {
    SimulatedDisk disk = slowDisk();
    SteppedJournal stepped = disk.open();
    Recorder recorder = new Recorder(stepped.journal());
    Item confirmed = confirmOne(stepped);
    beginSync(stepped);
    beginSync(stepped);
    beginSync(stepped);

    stepped.finishSync(1);
    disk.failNextSync();
    stepped.finishSync(0);
    stepped.finishSync(0);

    assertThat(recorder.failure).hasMessage("Input/output error");
    assertThat(stepped.journal().durable()).isEqualTo(confirmed.position());
    stepped.kill();
  }

  @Test
  void syncsInFlightShareNeitherAPageNorAnOpeningOfTheFile() throws Exception {
    HeldDisk disk = new HeldDisk();
    try (ChronicleJournal journal = open(disk)) {
      Recorder recorder = new Recorder(journal);
      while (!disk.isPreallocated) {
        recorder.submitAndAwait(Item.append(journal, random, 100));
      }
      disk.holds = true;
      try {
        for (int held = 1; held <= 4; held++) {
          Item.append(journal, random, 100);
          journal.submit();
          int expected = held;
          await().until(() -> disk.held.size() == expected);
        }
      } finally {
        disk.go.release(4);
      }
    }
    Set<MappedByteBuffer> mappings = Collections.newSetFromMap(new IdentityHashMap<>());
    disk.held.forEach(range -> mappings.add(range.mapping()));
    assertThat(mappings).hasSize(4);
    // The first did not know that another would follow.
    assertThat(disk.held.subList(1, 4)).allMatch(range -> range.to() % Disk.PAGE_BYTES == 0);
    assertThat(disk.held.get(2).from()).isEqualTo(disk.held.get(1).to());
  }

  @Test
  void aPlatformThatMayTellTheWrongSyncOfAFailureGetsOneAtATime() throws Exception {
    HeldDisk disk = new HeldDisk();
    disk.mayOverlap = false;
    try (ChronicleJournal journal = open(disk)) {
      new Recorder(journal).submitAndAwait(Item.append(journal, random, 100));
      assertThat(journal.syncDepth()).isOne();
    }
  }

  @Test
  void paddingAtMostDoublesABacklog() throws IOException {
    try (SteppedJournal stepped = slowDisk().open()) {
      ChronicleJournal journal = stepped.journal();
      new Recorder(journal);
      for (int i = 0; i < 300; i++) {
        Item.append(journal, random, 200);
        journal.submit();
        stepped.beginSync();
        if (i % 4 == 3) {
          stepped.settle();
        }
      }
      long recordBytes = journal.bytesIn(0, Integer.MAX_VALUE);
      long unpadded = recordBytes + 300 * Journal.BATCH_OVERHEAD_BYTES;
      assertThat(journal.space().kept()).isBetween(unpadded + 20_000, 2 * recordBytes + 40_000);
    }
  }

  @Test
  void realThreadsKeepEveryBatchThroughRollsAndAStop() throws Exception {
    List<Item> items = new ArrayList<>();
    try (ChronicleJournal journal = open(new HeldDisk())) {
      Recorder recorder = new Recorder(journal);
      while (journal.currentSegment() < 3) {
        Item item = Item.append(journal, random, random.nextInt(12_000));
        items.add(item);
        journal.submit();
        LockSupport.parkNanos(random.nextInt(200_000));
        if (random.nextInt(30) == 0) {
          recorder.submitAndAwait(item);
          assertThat(journal.read(item.position())).isEqualTo(item.body().array());
        }
      }
    }
    try (ChronicleJournal journal = ChronicleJournal.open(folder)) {
      assertThat(new Recorder(journal).replayed).isEqualTo(items);
    }
  }

  @Test
  void aDiskThatTakesSyncsInTurnGetsOneAtATimeAndIsTriedAgainLater() {
    SyncDepth depth = new SyncDepth(SyncPipeline.MAX_DEPTH);
    record(depth, 100, SYNC_NS, false);
    record(depth, 1000, SYNC_NS * 12 / 10, true);
    assertThat(depth.limit()).isEqualTo(SyncPipeline.MAX_DEPTH);

    record(depth, 64, SYNC_NS * 18 / 10, true);
    record(depth, 900, SYNC_NS, false);
    assertThat(depth.limit()).isOne();

    record(depth, 100, SYNC_NS, false);
    assertThat(depth.limit()).isEqualTo(SyncPipeline.MAX_DEPTH);
  }

  @Test
  void aQuickDiskGetsOneSyncAtATime() {
    SyncDepth depth = new SyncDepth(SyncPipeline.MAX_DEPTH);
    record(depth, 100, 50_000, false);
    assertThat(depth.limit()).isOne();
  }

  private static void record(SyncDepth depth, int syncs, long tookNs, boolean overlapped) {
    for (int i = 0; i < syncs; i++) {
      depth.record(1000, tookNs, overlapped);
    }
  }

  private SimulatedDisk slowDisk() throws IOException {
    SimulatedDisk disk = new SimulatedDisk(folder);
    disk.syncsTake(SYNC_NS);
    return disk;
  }

  private ChronicleJournal open(Disk disk) throws IOException {
    return ChronicleJournal.open(folder, disk, JournalSizes.STANDARD, new ThreadedExecutor());
  }

  private Item confirmOne(SteppedJournal stepped) {
    Item item = beginSync(stepped);
    stepped.settle();
    return item;
  }

  private Item beginSync(SteppedJournal stepped) {
    Item item = Item.append(stepped.journal(), random, 10);
    stepped.journal().submit();
    assertThat(stepped.beginSync()).isTrue();
    return item;
  }

  private record Range(MappedByteBuffer mapping, long from, long to) {}

  /** A slow disk, which can also hold its syncs until it is told to go on. */
  private static final class HeldDisk extends Disk {
    final List<Range> held = new CopyOnWriteArrayList<>();
    final Semaphore go = new Semaphore(0);
    volatile boolean holds;
    boolean mayOverlap = true;

    /** Whether a sync has found room for several more pages. */
    volatile boolean isPreallocated;

    @Override
    boolean isSafeToOverlapSyncs() {
      return mayOverlap;
    }

    @Override
    boolean isSafeToMap(Path folder) {
      return true;
    }

    @Override
    void forceRange(Path file, MappedByteBuffer mapping, long mappedFrom, long from, long to) {
      isPreallocated = mappedFrom + mapping.capacity() - to > 6 * Disk.PAGE_BYTES;
      if (holds) {
        held.add(new Range(mapping, from, to));
        go.acquireUninterruptibly();
      }
      long endNs = System.nanoTime() + SYNC_NS;
      while (System.nanoTime() - endNs < 0) {
        LockSupport.parkNanos(SYNC_NS);
      }
    }
  }
}
