package io.postern.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.postern.store.Recorder.Item;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableMap;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Cuts the power at every sync and deletion, and recovers what is left with the real journal. */
class PowerCutTest {
  @TempDir Path temp;
  private int folders;
  private int cuts;

  @Test
  void everyConfirmedBatchSurvivesWholeAndNoPartOfAnyOther() throws IOException {
    Random random = Recorder.seeded("PowerCutTest");
    int discarded = 0;
    int overlaps = 0;
    while (cuts < Integer.getInteger("cuts", 2000) || discarded == 0 || overlaps < 20) {
      Run run = new Run(random, newFolder(), new History(), true);
      if (random.nextBoolean()) {
        run.disk.forbidMapping();
      }
      if (random.nextBoolean()) {
        run.overlapSyncs();
      }
      run.live(3, 10);
      overlaps += run.overlaps;
      discarded += run.history.discardedBefore;
    }
  }

  @Test
  void goesRedWithoutTheFileSync() throws IOException {
    Run run = new Run(new Random(1), newFolder(), new History(), false);
    run.afterStart = run.disk::ignoreFileSyncs;
    run.rolls = false;
    assertThatThrownBy(() -> run.live(1, 30)).hasMessageContaining("a confirmed group was lost");
  }

  @Test
  void goesRedWithoutTheFolderSync() throws IOException {
    Run run = new Run(new Random(1), newFolder(), new History(), false);
    run.afterStart = run.disk::ignoreFolderSyncs;
    assertThatThrownBy(() -> run.live(1, 30)).hasMessageContaining("is missing");
  }

  @Test
  void whatReplayHandsOverSurvivesACutThoughItsWriterNeverSyncedIt() throws IOException {
    SimulatedDisk disk = new SimulatedDisk(newFolder());
    SteppedJournal killed = disk.open();
    new Recorder(killed.journal());
    Item item = Item.append(killed.journal(), new Random(1), 1500);
    killed.journal().submit();
    disk.observe(disk::kill);
    killed.step();
    killed.kill();
    disk.observe(() -> {});

    try (SteppedJournal restarted = disk.open()) {
      assertThat(new Recorder(restarted.journal()).replayed).containsExactly(item);
      Random random = new Random(1);
      for (int i = 0; i < 10; i++) {
        Path image = newFolder();
        disk.powerCut(image, random);
        try (SteppedJournal recovered = new SimulatedDisk(image).open()) {
          assertThat(new Recorder(recovered.journal()).replayed).containsExactly(item);
        }
      }
    }
  }

  private Path newFolder() {
    return temp.resolve("disk" + folders++);
  }

  /** The oracle: what was submitted, how much of it was confirmed, and what may be gone. */
  private static final class History {
    final List<Item> items = new ArrayList<>();
    final Set<Long> batchEnds = new TreeSet<>();
    long confirmed;
    int discardedBefore;

    /** What must be durable before each segment may go, by the segment before which it goes. */
    final NavigableMap<Integer, Long> discardNeeds = new TreeMap<>();

    /** Checks a recovery, and returns the history that goes on from it. */
    History check(List<Item> replayed, int oldest) {
      assertThat(oldest).as("oldest segment").isLessThanOrEqualTo(Math.max(1, discardedBefore));
      List<Item> kept = items.stream().filter(item -> item.segment() >= oldest).toList();
      assertThat(replayed).isEqualTo(kept.subList(0, Math.min(replayed.size(), kept.size())));
      if (replayed.size() < kept.size()) {
        long firstLost = kept.get(replayed.size()).position();
        assertThat(firstLost).as("a confirmed group was lost").isGreaterThan(confirmed);
        assertThat(firstLost)
            .as("a discard came early")
            .isGreaterThan(discardNeeds.getOrDefault(oldest, 0L));
      }
      History next = new History();
      next.items.addAll(replayed);
      next.discardedBefore = oldest;
      if (!replayed.isEmpty()) {
        next.confirmed = replayed.get(replayed.size() - 1).position();
        assertThat(batchEnds).as("part of a group shows").contains(next.confirmed);
        next.batchEnds.add(next.confirmed);
      }
      return next;
    }
  }

  /** Random work on one disk, through clean stops and kills. */
  private final class Run {
    final Random random;
    final SimulatedDisk disk;
    final boolean cutsAgain;
    History history;
    Runnable afterStart = () -> {};
    boolean rolls = true;
    int overlaps;
    private Journal running;
    private boolean mayDie;
    private Throwable violation;

    Run(Random random, Path folder, History history, boolean cutsAgain) throws IOException {
      this.random = random;
      this.history = history;
      this.cutsAgain = cutsAgain;
      disk = new SimulatedDisk(folder);
      disk.observe(this::moment);
    }

    void overlapSyncs() {
      disk.syncsTake(1_000_000);
    }

    void live(int lives, int steps) throws IOException {
      for (int life = 0; life < lives; life++) {
        SteppedJournal stepped = disk.open();
        try {
          Recorder recorder = new Recorder(stepped.journal());
          history = history.check(recorder.replayed, stepped.journal().oldestSegment());
          running = stepped.journal();
          afterStart.run();
          work(stepped, recorder, steps, lives > 1);
        } finally {
          stepped.kill();
          running = null;
        }
        if (violation != null) {
          throw new AssertionError(violation.getMessage(), violation);
        }
      }
    }

    private void work(SteppedJournal stepped, Recorder recorder, int steps, boolean kills)
        throws IOException {
      mayDie = kills;
      for (int step = 0; step < steps && recorder.failure == null; step++) {
        for (int batches = 1 + random.nextInt(2); batches > 0; batches--) {
          submitBatch();
        }
        if (disk.timesSyncs()) {
          stepOutOfOrder(stepped);
        } else {
          stepped.step();
        }
        history.confirmed = running.durable();
      }
      mayDie = false;
      if (recorder.failure != null) {
        assertThat(recorder.failure).hasMessageContaining("killed");
      } else if (random.nextBoolean()) {
        stepped.kill();
      } else {
        try (stepped) {
          stepped.settle();
        } catch (IOException e) {
          assertThat(e).hasMessageContaining("killed");
        }
      }
    }

    private void stepOutOfOrder(SteppedJournal stepped) {
      boolean began = stepped.beginSync();
      overlaps += began && stepped.syncsInFlight() > 1 ? 1 : 0;
      while (stepped.syncsInFlight() > 0 && random.nextInt(3) < (began ? 1 : 2)) {
        stepped.finishSync(random.nextInt(stepped.syncsInFlight()));
      }
    }

    private void submitBatch() {
      // A roll or a discard waits for the syncs in flight, so overlapping needs them to be rare.
      int rarity = disk.timesSyncs() ? 8 : 1;
      Item last = null;
      for (int records = rolls ? 1 + random.nextInt(4) : 1; records > 0; records--) {
        int mostBytes = rolls && random.nextInt(8 * rarity) == 0 ? 9000 : 600 / rarity;
        last = Item.append(running, random, rolls ? random.nextInt(mostBytes) : 0);
        history.items.add(last);
        int before = running.currentSegment() - random.nextInt(3);
        if (rolls && random.nextInt(10 * rarity) == 0 && before > running.oldestSegment()) {
          running.discardBefore(before);
          history.discardedBefore = before;
          history.discardNeeds.put(before, last.position());
        }
      }
      history.batchEnds.add(last.position());
      running.submit();
    }

    private void moment() {
      if (running != null) {
        history.confirmed = running.durable();
      }
      try {
        if (violation == null) {
          cut();
        }
      } catch (IOException | RuntimeException | AssertionError e) {
        violation = e;
      }
      if (mayDie && random.nextInt(100) == 0) {
        disk.kill();
      }
    }

    private void cut() throws IOException {
      cuts++;
      Path image = newFolder();
      disk.powerCut(image, random);
      if (cutsAgain && random.nextInt(40) == 0) {
        new Run(random, image, history, false).live(1, 2);
      } else {
        try (SteppedJournal recovered = new SimulatedDisk(image).open()) {
          ChronicleJournal journal = recovered.journal();
          history.check(new Recorder(journal).replayed, journal.oldestSegment());
        }
      }
      Recorder.deleteTree(image);
    }
  }
}
