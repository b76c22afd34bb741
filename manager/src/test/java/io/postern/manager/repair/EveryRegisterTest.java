package io.postern.manager.repair;

import static org.assertj.core.api.Assertions.assertThat;

import com.carrotsearch.hppc.IntHashSet;
import io.postern.manager.DataFolder;
import io.postern.manager.restore.RestoreMarker;
import io.postern.store.JournalScan;
import io.postern.store.ProgressListener;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Salvage of the pinned folder, which has an entry of each register. */
class EveryRegisterTest {
  private static final Path GOLDEN = Path.of("src/test/resources/folder-1");
  private static final ProgressListener QUIET = (done, total) -> {};

  @TempDir private Path temp;

  @Test
  void aSoundFolderKeepsEverything() throws IOException {
    DataFolder source = copy("source");
    DataFolder target = new DataFolder(temp.resolve("target"));
    assertThat(salvage(source, target)).isEmpty();
    assertThat(RestoreMarker.isIn(target.journal())).isFalse();
    assertThat(report(source).inDoubt()).isPositive();
    assertThat(report(target))
        .usingRecursiveComparison()
        .ignoringFields("recordBytes", "sealed")
        .isEqualTo(report(source));
  }

  @Test
  void whereverTheDamageIsNoHolderNamesAnEmptySlotAndNoMessageLacksAQueue() throws IOException {
    List<String> notes = new ArrayList<>();
    for (String segment : List.of("0000000001/19700101F.cq4", "0000000002/19700101F.cq4")) {
      byte[] sound = Files.readAllBytes(GOLDEN.resolve(segment));
      int used = IntStream.range(0, sound.length).filter(at -> sound[at] != 0).max().orElseThrow();
      for (int at = used; at > 0; at -= used / 25) {
        DataFolder source = copy(segment.substring(0, 10) + "-" + at);
        byte[] damaged = sound.clone();
        damaged[at] ^= 1;
        Files.write(source.journal().resolve(segment), damaged);
        DataFolder target = new DataFolder(source.path().resolve("salvaged"));
        notes.addAll(salvage(source, target));
        assertThat(report(target).damage()).isEmpty();
        assertThat(report(target).strays()).isZero();
        if (report(source).damage().stream().anyMatch(fault -> fault.lostBytes() != 0)) {
          assertThat(RestoreMarker.isIn(target.journal())).as("%s", target).isTrue();
        }
        assertHeldSlotsAreFull(target);
      }
    }
    assertThat(notes).anyMatch(note -> note.contains("in doubt"));
  }

  private static void assertHeldSlotsAreFull(DataFolder folder) throws IOException {
    try (JournalScan scan = JournalScan.open(folder.journal(), QUIET)) {
      RecoveredState remains = new RecoveredState(scan, QUIET);
      RecoveredRegisters registers = new RecoveredRegisters(remains.state());
      IntHashSet held = registers.slotsInDoubt();
      registers.branches().forEach(branch -> held.addAll(branch.sent()));
      registers.branches().forEach(branch -> held.addAll(branch.taken()));
      for (int slot : held.toArray()) {
        assertThat(remains.state().slots().holdsMessage(slot)).as("%s", folder).isTrue();
      }
    }
  }

  private DataFolder copy(String name) throws IOException {
    DataFolder folder = new DataFolder(Files.createDirectory(temp.resolve(name)));
    try (Stream<Path> paths = Files.walk(GOLDEN)) {
      for (Path path : paths.toList()) {
        Files.copy(path, folder.journal().resolve(GOLDEN.relativize(path)));
      }
    }
    return folder;
  }

  private static List<String> salvage(DataFolder source, DataFolder target) throws IOException {
    try (Inspection inspection = Inspection.of(source, QUIET)) {
      return inspection.salvage(target, QUIET);
    }
  }

  private static FolderReport report(DataFolder folder) throws IOException {
    try (Inspection inspection = Inspection.of(folder, QUIET)) {
      return inspection.report();
    }
  }
}
