package io.postern.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.postern.store.Recorder.Item;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class JournalCopyTest {
  private final Random random = new Random(1);
  private final List<Item> items = new ArrayList<>();
  @TempDir private Path temp;
  private Path source;
  private SimulatedDisk disk;
  private SteppedJournal stepped;

  @BeforeEach
  void start() throws IOException {
    source = temp.resolve("source");
    disk = new SimulatedDisk(source);
    stepped = disk.open();
    new Recorder(stepped.journal());
    write(12);
  }

  @AfterEach
  void stop() {
    stepped.kill();
  }

  private void write(int batches) {
    for (int i = 0; i < batches; i++) {
      items.add(Item.append(stepped.journal(), random, 900));
      stepped.journal().submit();
      stepped.step();
    }
  }

  @Test
  void segmentsThatAreDiscardedMeanwhileAreStillCopied() throws IOException {
    List<Item> confirmed = List.copyOf(items);
    try (JournalCopy copy = JournalCopy.begin(source)) {
      write(12);
      stepped.journal().discardBefore(stepped.journal().currentSegment());
      stepped.settle();
      assertThat(source.resolve("0000000003")).doesNotExist();
      assertThat(replay(copy, "copy")).isEqualTo(confirmed);
    }
  }

  @Test
  void aCopyAtAnySyncHasABatchThatSpansSegmentsWholeOrNotAtAll() {
    List<Item> before = List.copyOf(items);
    List<List<Item>> copies = new ArrayList<>();
    disk.observe(
        () -> {
          try (JournalCopy copy = JournalCopy.begin(source)) {
            copies.add(replay(copy, "copy" + copies.size()));
          } catch (IOException e) {
            throw new AssertionError(e);
          }
        });
    for (int i = 0; i < 12; i++) {
      items.add(Item.append(stepped.journal(), random, 900));
    }
    write(1);
    disk.observe(() -> {});
    assertThat(items.get(24).segment()).isGreaterThan(items.get(12).segment());
    assertThat(copies).containsOnly(before, items);
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 11})
  void damageIsRefusedByTheNameOfItsSource(int record) throws IOException {
    Item item = items.get(record);
    Path file = new Segment(source, 0, item.segment()).file;
    byte[] bytes = Files.readAllBytes(file);
    String start = new String(item.body().array(), 0, 16, StandardCharsets.ISO_8859_1);
    bytes[new String(bytes, StandardCharsets.ISO_8859_1).indexOf(start)] ^= 1;
    stepped.kill();
    Files.write(file, bytes);
    assertThatThrownBy(
            () -> {
              try (JournalCopy copy = JournalCopy.begin(source)) {
                copy.writeTo(temp.resolve("copy"), (done, total) -> {});
              }
            })
        .hasMessageContainingAll(file.toString(), "bad checksum");
  }

  @Test
  void aManifestThatIsOutOfDateIsRefused() throws IOException {
    byte[] old = Files.readAllBytes(source.resolve(Manifest.FILE));
    write(12);
    Files.write(source.resolve(Manifest.FILE), old);
    assertThatThrownBy(() -> JournalCopy.begin(source)).hasMessageContaining("is older than");
  }

  @Test
  void nothingStartsOnADraftAndOneThatIsGivenUpLeavesNothing() throws IOException {
    Path place = temp.resolve("draft/journal");
    try (JournalDraft draft = new JournalDraft(place);
        JournalCopy copy = JournalCopy.begin(source)) {
      copy.writeTo(draft.folder(), (done, total) -> {});
      assertThatThrownBy(() -> ChronicleJournal.open(place)).isInstanceOf(IOException.class);
    }
    assertThat(place.getParent()).isEmptyDirectory();
  }

  private List<Item> replay(JournalCopy copy, String name) throws IOException {
    Path target = temp.resolve(name);
    copy.writeTo(target, (done, total) -> {});
    assertThat(Manifest.read(target.resolve(Manifest.FILE)).newestLength()).isNotNegative();
    try (SteppedJournal opened = new SimulatedDisk(target).open()) {
      return new Recorder(opened.journal()).replayed;
    }
  }
}
