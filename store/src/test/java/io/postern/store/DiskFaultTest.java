package io.postern.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.postern.store.Recorder.Item;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.MappedByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What the journal confirms is true, however its disk or its process runs short. */
class DiskFaultTest {
  @TempDir Path temp;
  private final Random random = new Random(1);

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void whatIsConfirmedAfterAFailedSyncAndARestartSurvivesAPowerCut(boolean mapped)
      throws IOException {
    SimulatedDisk disk = new SimulatedDisk(temp.resolve("disk"));
    if (!mapped) {
      disk.forbidMapping();
    }
    SteppedJournal failing = disk.open();
    Recorder first = new Recorder(failing.journal());
    Item confirmed = submit(failing, 100);
    disk.failNextSync();
    submit(failing, 1500);
    assertThat(first.failure).hasMessage("Input/output error");
    assertThat(failing.journal().durable()).isEqualTo(confirmed.position());
    failing.kill();

    try (SteppedJournal restarted = disk.open()) {
      List<Item> expected = new ArrayList<>(new Recorder(restarted.journal()).replayed);
      expected.add(submit(restarted, 100));
      for (int cut = 0; cut < 12; cut++) {
        Path image = temp.resolve("image" + cut);
        disk.powerCut(image, random);
        try (SteppedJournal recovered = new SimulatedDisk(image).open()) {
          assertThat(new Recorder(recovered.journal()).replayed).isEqualTo(expected);
        }
      }
    }
  }

  private Item submit(SteppedJournal stepped, int bodyBytes) {
    Item item = Item.append(stepped.journal(), random, bodyBytes);
    stepped.journal().submit();
    stepped.step();
    return item;
  }

  @Test
  void aStoreThatTheMappingDropsIsNotConfirmed() throws Exception {
    FaultyDisk disk = new FaultyDisk(true);
    ChronicleJournal journal = open(disk);
    Recorder recorder = new Recorder(journal);
    disk.dropsStores = true;
    Item.append(journal, random, 100);
    journal.submit();
    await().until(() -> recorder.failure != null);
    assertThat(journal.durable()).isZero();
    assertThatThrownBy(journal::close).hasMessageContaining("was lost");
  }

  @Test
  void nothingIsConfirmedBehindASyncMarkerThatTheMappingDrops() throws Exception {
    FaultyDisk disk = new FaultyDisk(true);
    ChronicleJournal journal = open(disk);
    Recorder recorder = new Recorder(journal);
    Item.append(journal, random, 100);
    journal.submit();
    await().until(() -> journal.durable() > 0);
    long confirmed = journal.durable();
    disk.droppedWordAt = Framing.align(disk.readUpTo);

    Item.append(journal, random, 100);
    journal.submit();

    await().until(() -> recorder.failure != null);
    assertThat(journal.durable()).isEqualTo(confirmed);
    assertThatThrownBy(journal::close).hasMessageContaining("was lost");
  }

  @Test
  void aFullCopyOnWriteDiskIsWaitedOutAndNeverMapped() throws Exception {
    FaultyDisk disk = new FaultyDisk(false);
    List<Item> items = new ArrayList<>();
    try (ChronicleJournal journal = open(disk)) {
      Recorder recorder = new Recorder(journal);
      for (int i = 0; i < 50; i++) {
        items.add(Item.append(journal, random, 100));
        recorder.submitAndAwait(items.get(i));
      }
      items.add(submitThrough("No space left on device", disk, journal, recorder));
    }
    assertThat(disk.rangesForced).hasValue(0);
    try (ChronicleJournal journal = ChronicleJournal.open(temp)) {
      assertThat(new Recorder(journal).replayed).isEqualTo(items);
    }
  }

  @Test
  void aRollWaitsForDescriptors() throws Exception {
    FaultyDisk disk = new FaultyDisk(true);
    try (ChronicleJournal journal = open(disk)) {
      Recorder recorder = new Recorder(journal);
      recorder.submitAndAwait(Item.append(journal, random, 1 << 20));
      Item item = submitThrough("Too many open files", disk, journal, recorder);
      assertThat(item.segment()).isEqualTo(2);
      assertThat(journal.read(item.position())).isEqualTo(item.body().array());
    }
  }

  /** Submits a record, which must wait for as long as writes fail and no longer. */
  private Item submitThrough(
      String error, FaultyDisk disk, ChronicleJournal journal, Recorder recorder)
      throws InterruptedException {
    disk.writeError = error;
    Item item = Item.append(journal, random, 100);
    journal.submit();
    await().until(() -> disk.refusals.get() > 5);
    assertThat(journal.durable()).isLessThan(item.position());
    disk.writeError = null;
    recorder.submitAndAwait(item);
    return item;
  }

  @Test
  void onAQuickDiskACommitForcesASmallBatchItself() throws IOException {
    SimulatedDisk disk = new SimulatedDisk(temp);
    disk.syncsTake(50_000);
    try (SteppedJournal stepped = disk.open()) {
      ChronicleJournal journal = stepped.journal();
      new Recorder(journal);
      for (int i = 0; i < 10; i++) {
        submit(stepped, 10);
      }
      Item item = Item.append(journal, random, 10);
      journal.submit();
      assertThat(journal.durable()).isEqualTo(item.position());
    }
  }

  private ChronicleJournal open(Disk disk) throws IOException {
    return ChronicleJournal.open(temp, disk, JournalSizes.STANDARD, new ThreadedExecutor());
  }

  private static final class FaultyDisk extends Disk {
    final AtomicInteger refusals = new AtomicInteger();
    final AtomicInteger rangesForced = new AtomicInteger();
    volatile String writeError;
    volatile boolean dropsStores;
    volatile long droppedWordAt = -1;
    volatile long readUpTo;
    private final boolean safeToMap;

    FaultyDisk(boolean safeToMap) {
      this.safeToMap = safeToMap;
    }

    @Override
    boolean isSafeToMap(Path folder) {
      return safeToMap;
    }

    /** The file still has the zeros with which its pages were preallocated. */
    @Override
    void read(FileChannel channel, ByteBuffer bytes, long at) throws IOException {
      if (dropsStores) {
        bytes.put(new byte[bytes.remaining()]);
      } else {
        readUpTo = at + bytes.remaining();
        super.read(channel, bytes, at);
        if (at <= droppedWordAt && droppedWordAt < readUpTo) {
          bytes.putInt((int) (droppedWordAt - at), 0);
        }
      }
    }

    @Override
    void write(FileChannel channel, ByteBuffer bytes, long at) throws IOException {
      String error = writeError;
      if (error != null) {
        refusals.incrementAndGet();
        throw new IOException(error);
      }
      super.write(channel, bytes, at);
    }

    @Override
    void forceRange(Path file, MappedByteBuffer mapping, long mappedFrom, long from, long to)
        throws IOException {
      rangesForced.incrementAndGet();
      super.forceRange(file, mapping, mappedFrom, from, to);
    }
  }
}
