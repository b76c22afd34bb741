package io.postern.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.postern.store.Recorder.Item;
import java.io.File;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ChronicleJournalTest {
  @TempDir Path folder;
  private final Random random = new Random(1);

  @Test
  void replaysCommittedBatchesAndDropsTheOpenOne() throws Exception {
    List<Item> items = new ArrayList<>();
    try (ChronicleJournal journal = ChronicleJournal.open(folder.resolve("a/b"))) {
      assertThat(new Recorder(journal).replayed).isEmpty();
      items.add(Item.append(journal, new byte[0], new byte[0]));
      items.add(Item.append(journal, random, 1000));
      journal.submit();
      Item.append(journal, random, 5);
    }
    try (ChronicleJournal journal = ChronicleJournal.open(folder.resolve("a/b"))) {
      assertThat(new Recorder(journal).replayed).isEqualTo(items);
      assertThat(items.get(0).position()).isPositive();
      assertThat(journal.durable()).isEqualTo(items.get(1).position());
      assertThat(Item.append(journal, random, 1).position()).isGreaterThan(journal.durable());
    }
  }

  @Test
  void readsBodiesInAnyOrderWhileWritingAndAfterRestart() throws Exception {
    List<Item> items = new ArrayList<>();
    try (ChronicleJournal journal = ChronicleJournal.open(folder)) {
      Recorder recorder = new Recorder(journal);
      for (int i = 0; i < 6000; i++) {
        Item item = Item.append(journal, random, random.nextInt(i % 100 == 0 ? 200_000 : 1000));
        items.add(item);
        if (random.nextInt(40) == 0) {
          recorder.submitAndAwait(item);
          assertReadable(journal, List.of(item));
        }
      }
      recorder.submitAndAwait(items.get(items.size() - 1));
      assertThat(journal.currentSegment()).isGreaterThan(2);
      assertReadable(journal, items);
    }
    try (ChronicleJournal journal = ChronicleJournal.open(folder)) {
      assertThat(new Recorder(journal).replayed).isEqualTo(items);
      Collections.shuffle(items, random);
      assertReadable(journal, items);
    }
  }

  @Test
  void keepsABodyOf101Megabytes() throws Exception {
    Item item;
    try (ChronicleJournal journal = ChronicleJournal.open(folder)) {
      Recorder recorder = new Recorder(journal);
      item = Item.append(journal, random, 101 << 20);
      recorder.submitAndAwait(item);
      assertReadable(journal, List.of(item));
    }
    try (ChronicleJournal journal = ChronicleJournal.open(folder)) {
      assertThat(new Recorder(journal).replayed).containsExactly(item);
    }
  }

  @Test
  void keepsTensOfThousandsOfEntriesInOneSegment() throws Exception {
    // Chronicle adds a page to its index, between our entries, after every 32,768 of them.
    JournalSizes sizes = new JournalSizes(8 << 20, 8 << 20, 16, 64 << 10);
    Item item;
    try (ChronicleJournal journal =
        ChronicleJournal.open(folder, new Disk(), sizes, new ThreadedExecutor())) {
      Recorder recorder = new Recorder(journal);
      item = Item.append(journal, random, 16 * 70_000);
      recorder.submitAndAwait(item);
    }
    try (ChronicleJournal journal = ChronicleJournal.open(folder)) {
      assertThat(new Recorder(journal).replayed).containsExactly(item);
    }
  }

  @Test
  void discardsOnlyOnceWhatWasAppendedIsDurable() throws Exception {
    SimulatedDisk disk = new SimulatedDisk(folder);
    Item copy;
    try (SteppedJournal stepped = disk.open()) {
      ChronicleJournal journal = stepped.journal();
      new Recorder(journal);
      Item old = Item.append(journal, new byte[2], new byte[3000]);
      journal.submit();
      copy = Item.append(journal, new byte[2], new byte[10]);
      assertThat(journal.bytesIn(0, 2)).isEqualTo(3010);
      assertThat(journal.bytesIn(1, 99)).isEqualTo(3030);

      journal.discardBefore(2);
      stepped.settle();
      assertThat(journal.oldestSegment()).isEqualTo(2);
      assertThat(journal.bytesIn(1, 99)).isEqualTo(20);
      assertThat(folder.resolve("0000000001")).exists();

      journal.submit();
      stepped.settle();
      assertThat(folder.resolve("0000000001")).doesNotExist();
      assertThatThrownBy(() -> journal.read(old.position())).hasMessageContaining("no record");
    }
    try (SteppedJournal stepped = disk.open()) {
      assertThat(new Recorder(stepped.journal()).replayed).containsExactly(copy);
    }
  }

  @Test
  void aFailedSyncIsReportedAndNothingMoreBecomesDurable() throws Exception {
    SimulatedDisk disk = new SimulatedDisk(folder);
    SteppedJournal stepped = disk.open();
    Recorder recorder = new Recorder(stepped.journal());
    RuntimeException fault = new IllegalStateException("I/O error");
    disk.observe(
        () -> {
          throw fault;
        });
    for (int i = 0; i < 2; i++) {
      Item.append(stepped.journal(), random, 10);
      stepped.journal().submit();
      stepped.settle();
      disk.observe(() -> {});
    }
    assertThat(recorder.failure).isSameAs(fault);
    assertThat(stepped.journal().durable()).isZero();
    assertThatThrownBy(stepped::close).hasCause(fault);
    disk.open().close();
  }

  @Test
  void anInterruptedCallerCanStillReadAndClose() throws Exception {
    Item item;
    try (ChronicleJournal journal = ChronicleJournal.open(folder)) {
      Recorder recorder = new Recorder(journal);
      item = Item.append(journal, random, 10);
      recorder.submitAndAwait(item);
      Thread.currentThread().interrupt();
      assertReadable(journal, List.of(item));
    }
    assertThat(Thread.interrupted()).isTrue();
  }

  @Test
  void closeLeavesNoThreadMappingOrOpenFile() throws Exception {
    Path maps = Path.of("/proc/self/maps");
    assumeTrue(Files.exists(maps));
    Set<Thread> before = Thread.getAllStackTraces().keySet();
    try (ChronicleJournal journal = ChronicleJournal.open(folder)) {
      Recorder recorder = new Recorder(journal);
      for (int i = 0; i < 4; i++) {
        Item item = Item.append(journal, random, 1 << 20);
        recorder.submitAndAwait(item);
        assertReadable(journal, List.of(item));
      }
      journal.discardBefore(2);
      for (int i = 0; i < 3; i++) {
        recorder.submitAndAwait(Item.append(journal, random, 10));
      }
      assertThat(Files.readString(maps)).contains(folder.toString());
    }
    assertThat(Files.readString(maps)).doesNotContain(folder.toString());
    for (File descriptor : new File("/proc/self/fd").listFiles()) {
      assertThat(descriptor.getCanonicalPath()).doesNotContain(folder.toString());
    }
    assertThat(Thread.getAllStackTraces().keySet()).isSubsetOf(before);
  }

  private static void assertReadable(ChronicleJournal journal, List<Item> items)
      throws IOException {
    for (Item item : items) {
      assertThat(ByteBuffer.wrap(journal.read(item.position())).equals(item.body()))
          .as("body of %s", item)
          .isTrue();
    }
  }
}
