package io.postern.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.postern.store.Recorder.Item;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.MappedByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DiskUseTest {
  @TempDir Path folder;
  private final Random random = new Random(1);

  @Test
  void aNewJournalIsSmallAndRestartsDoNotPileUp() throws Exception {
    for (int start = 0; start < 60; start++) {
      try (ChronicleJournal journal = ChronicleJournal.open(folder)) {
        Recorder recorder = new Recorder(journal);
        assertThat(recorder.replayed).hasSize(start / 2);
        assertThat(journal.currentSegment()).isEqualTo(1 + start / 2);
        if (start % 2 == 1) {
          recorder.submitAndAwait(Item.append(journal, random, 100));
        }
        assertThat(usedBytes()).isLessThan(3 << 20);
      }
    }
  }

  @Test
  void segmentsGrowWithTrafficAndDiscardedOnesGiveBackTheirSpace() throws Exception {
    try (ChronicleJournal journal = ChronicleJournal.open(folder)) {
      Recorder recorder = new Recorder(journal);
      while (journal.currentSegment() < 5) {
        recorder.submitAndAwait(Item.append(journal, random, 100_000));
      }
      assertThat(journal.bytesIn(1, 2)).isLessThan(2 << 20);
      assertThat(journal.bytesIn(4, 5)).isGreaterThan(7 << 20);
      journal.discardBefore(5);
    }
    try (ChronicleJournal journal = ChronicleJournal.open(folder)) {
      assertThat(new Recorder(journal).replayed).isEmpty();
      assertThat(journal.oldestSegment()).isEqualTo(5);
      assertThat(usedBytes()).isLessThan(3 << 20);
    }
  }

  @Test
  void aDiscardFollowsTheLastCommitOnAQuickDisk() throws Exception {
    Disk quick =
        new Disk() {
          @Override
          void forceRange(Path file, MappedByteBuffer mapping, long at, long from, long to) {}
        };
    try (ChronicleJournal journal =
        ChronicleJournal.open(folder, quick, JournalSizes.STANDARD, new ThreadedExecutor())) {
      Recorder recorder = new Recorder(journal);
      recorder.submitAndAwait(Item.append(journal, random, 2 << 20));
      for (int i = 0; i < 100; i++) {
        recorder.submitAndAwait(Item.append(journal, random, 10));
      }
      Item last = Item.append(journal, random, 10);
      journal.discardBefore(2);
      await()
          .during(Duration.ofMillis(100))
          .until(() -> Files.exists(folder.resolve("0000000001")));
      recorder.submitAndAwait(last);
      await().until(() -> !Files.exists(folder.resolve("0000000001")));
    }
  }

  @Test
  void refusesMessagesBeforeItFillsTheDiskItself() throws IOException {
    SimulatedDisk disk = new SimulatedDisk(folder);
    disk.limitTo(1 << 20);
    try (SteppedJournal stepped = disk.open()) {
      ChronicleJournal journal = stepped.journal();
      Recorder recorder = new Recorder(journal);
      while (journal.hasRoomFor(5000) && recorder.failure == null) {
        Item.append(journal, random, 5000);
        journal.submit();
        stepped.step();
      }
      assertThat(recorder.failure).isNull();
      assertThat(journal.bytesIn(0, Integer.MAX_VALUE)).isGreaterThan(200_000);
    }
  }

  @Test
  void aDiskThatOthersFillStillRestartsDrainsAndThenTakesMessagesAgain() throws IOException {
    SimulatedDisk disk = new SimulatedDisk(folder);
    try (SteppedJournal stepped = disk.open()) {
      new Recorder(stepped.journal());
      for (int i = 0; i < 200; i++) {
        Item.append(stepped.journal(), random, 10_000);
      }
      stepped.journal().submit();
    }
    disk.limitTo(disk.usedBytes());
    try (SteppedJournal stepped = disk.open()) {
      ChronicleJournal journal = stepped.journal();
      List<Item> backlog = new Recorder(journal).replayed;
      assertThat(backlog).hasSize(200);
      assertThat(journal.hasRoomFor(1)).isFalse();
      for (int i = 0; i < backlog.size(); i++) {
        Item acknowledgement = Item.append(journal, random, 0);
        journal.submit();
        stepped.step();
        assertThat(journal.durable()).isEqualTo(acknowledgement.position());
      }
      journal.discardBefore(journal.currentSegment());
      stepped.settle();
      await().until(() -> journal.hasRoomFor(100_000));
    }
  }

  @Test
  void theOpenSegmentEndsEarlyWhenOthersTakeTheRoomToCopyIt() throws Exception {
    FillableDisk disk = new FillableDisk();
    try (ChronicleJournal journal =
        ChronicleJournal.open(folder, disk, JournalSizes.STANDARD, new ThreadedExecutor())) {
      Recorder recorder = new Recorder(journal);
      while (journal.bytesIn(4, 5) < 5 << 20) {
        recorder.submitAndAwait(Item.append(journal, random, 100_000));
      }
      disk.mostUsableBytes = 8 << 20;
      await()
          .pollInSameThread()
          .until(
              () -> {
                journal.submit();
                return journal.currentSegment() == 5;
              });
      assertThat(journal.hasRoomFor(100_000)).isFalse();
      journal.discardBefore(5);
      await().pollInSameThread().until(() -> journal.hasRoomFor(100_000));
    }
  }

  @Test
  void withItsReserveSpentTheJournalWaitsForSpace() throws Exception {
    FillableDisk disk = new FillableDisk();
    try (ChronicleJournal journal =
        ChronicleJournal.open(folder, disk, JournalSizes.STANDARD, new ThreadedExecutor())) {
      Recorder recorder = new Recorder(journal);
      disk.full = true;
      Item item = Item.append(journal, random, 200_000);
      journal.submit();
      await().until(() -> disk.refusals.get() > 2);
      assertThat(journal.durable()).isZero();
      disk.full = false;
      recorder.submitAndAwait(item);
      assertThat(journal.read(item.position())).isEqualTo(item.body().array());
    }
  }

  private long usedBytes() throws IOException {
    return Recorder.walk(folder).stream().mapToLong(path -> path.toFile().length()).sum();
  }

  private static final class FillableDisk extends Disk {
    final AtomicInteger refusals = new AtomicInteger();
    volatile boolean full;
    volatile long mostUsableBytes = Long.MAX_VALUE;

    @Override
    void write(FileChannel channel, ByteBuffer bytes, long at) throws IOException {
      if (full) {
        refusals.incrementAndGet();
        throw new IOException("No space left on device");
      }
      super.write(channel, bytes, at);
    }

    @Override
    long usableBytes(Path path) {
      return full ? 0 : Math.min(mostUsableBytes, super.usableBytes(path));
    }
  }
}
