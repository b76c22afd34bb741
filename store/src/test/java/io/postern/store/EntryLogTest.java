package io.postern.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.NavigableMap;
import java.util.Random;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class EntryLogTest {
  @TempDir Path temp;
  private int folders;
  private int cuts;

  @Test
  void aPowerCutAtAnySyncKeepsEveryConfirmedEntryAndRevivesNoTruncatedOne() throws IOException {
    Random random = Recorder.seeded("EntryLogTest");
    while (cuts < Integer.getInteger("cuts", 600)) {
      new Run(random, new SimulatedDisk(newFolder())).live(40);
    }
  }

  @Test
  void goesRedWithoutTheFileSync() throws IOException {
    SimulatedDisk disk = new SimulatedDisk(newFolder());
    disk.ignoreFileSyncs();
    assertThatThrownBy(() -> new Run(new Random(1), disk).live(40))
        .hasMessageFindingMatch("was lost|is damaged");
  }

  @Test
  void goesRedWithoutTheFolderSync() throws IOException {
    SimulatedDisk disk = new SimulatedDisk(newFolder());
    disk.ignoreFolderSyncs();
    assertThatThrownBy(() -> new Run(new Random(1), disk).live(40))
        .hasMessageFindingMatch("was lost|is damaged");
  }

  @Test
  void damageToAnyByteBeforeTheLastSyncStopsTheStartAndNamesTheFile() throws IOException {
    Path folder = newFolder();
    Path file = folder.resolve("0000000000000000001.log");
    try (EntryLog log = EntryLog.open(folder)) {
      for (int index = 1; index <= 3; index++) {
        log.append(index, List.of(new byte[] {1, 2, 3}));
      }
    }
    int beforeLastSync = 16 + 2 * 23;
    byte[] sound = Arrays.copyOf(Files.readAllBytes(file), beforeLastSync + 23);
    for (int at = 0; at < beforeLastSync; at++) {
      byte[] damaged = sound.clone();
      damaged[at] ^= 0x10;
      Files.write(file, damaged);
      assertThatThrownBy(() -> EntryLog.open(folder))
          .as("byte %s", at)
          .hasMessageContaining("The Raft log is damaged: " + file);
    }
  }

  @Test
  void theLossOfItsNewestFilesStopsTheStart() throws IOException {
    Path folder = newFolder();
    try (EntryLog log = new SimulatedDisk(folder).openEntryLog()) {
      for (int index = 1; index <= 3; index++) {
        log.append(index, List.of(new byte[10_000]));
      }
    }
    for (int index = 3; index >= 1; index--) {
      Files.delete(folder.resolve("000000000000000000%s.log".formatted(index)));
      assertThatThrownBy(() -> EntryLog.open(folder))
          .hasMessageContaining("lacks the file that begins with entry 3");
    }
  }

  private Path newFolder() {
    return temp.resolve("log" + folders++);
  }

  /** Random changes to a log. A cut during one may leave each entry as it was before or after. */
  private final class Run {
    final Random random;
    final SimulatedDisk disk;
    NavigableMap<Long, byte[]> before = new TreeMap<>();
    NavigableMap<Long, byte[]> after = new TreeMap<>();

    /** Purged entries may come back, unchanged. */
    long purgedBefore = 1;

    Run(Random random, SimulatedDisk disk) {
      this.random = random;
      this.disk = disk;
      disk.observe(this::cut);
    }

    void live(int changes) throws IOException {
      EntryLog log = disk.openEntryLog();
      try {
        for (int i = 0; i < changes; i++) {
          if (random.nextInt(15) == 0) {
            log.close();
            log = disk.openEntryLog();
          }
          change(log);
          before = new TreeMap<>(after);
          check(log);
        }
      } finally {
        log.close();
      }
    }

    private void change(EntryLog log) throws IOException {
      long last = log.lastIndex();
      int choice = random.nextInt(20);
      if (choice < 2) {
        long kept = Math.max(purgedBefore - 1, last - random.nextInt(12));
        after.tailMap(kept, false).clear();
        log.truncateSuffix(kept);
      } else if (choice < 4) {
        purgedBefore = Math.max(purgedBefore, last + 1 - random.nextInt(10));
        log.truncatePrefix(purgedBefore);
      } else if (choice < 5) {
        after.clear();
        purgedBefore = last + 1 + random.nextInt(5);
        log.reset(purgedBefore);
      } else {
        List<byte[]> entries = new ArrayList<>();
        for (int count = 1 + random.nextInt(4); count > 0; count--) {
          byte[] entry = new byte[random.nextInt(random.nextInt(8) == 0 ? 5000 : 600)];
          random.nextBytes(entry);
          entries.add(entry);
          after.put(last + entries.size(), entry);
        }
        log.append(last + 1, entries);
      }
    }

    private void cut() {
      cuts++;
      Path image = newFolder();
      disk.powerCut(image, random);
      try {
        try (EntryLog recovered = new SimulatedDisk(image).openEntryLog()) {
          check(recovered);
        }
        Recorder.deleteTree(image);
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }

    private void check(EntryLog log) throws IOException {
      for (long index : before.tailMap(purgedBefore).keySet()) {
        if (after.containsKey(index)) {
          assertThat(log.read(index)).as("entry %s was lost", index).isNotNull();
        }
      }
      for (long index = log.firstIndex(); index <= log.lastIndex(); index++) {
        assertThat(log.read(index))
            .as("entry %s was lost, changed or revived", index)
            .isNotNull()
            .isEqualTo(after.getOrDefault(index, before.get(index)));
      }
    }
  }
}
