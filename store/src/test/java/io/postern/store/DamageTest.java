package io.postern.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.postern.store.Recorder.Item;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DamageTest {
  @TempDir Path temp;
  private Path folder;
  private final List<Item> items = new ArrayList<>();

  /** Writes twelve batches over three segments, and is then killed. */
  @BeforeEach
  void write() throws IOException {
    folder = temp.resolve("journal");
    Random random = new Random(1);
    SteppedJournal stepped = new SimulatedDisk(folder).open();
    new Recorder(stepped.journal());
    for (int i = 0; i < 12; i++) {
      items.add(Item.append(stepped.journal(), random, 900));
      stepped.journal().submit();
      stepped.step();
    }
    stepped.kill();
    assertThat(items.get(11).segment()).isEqualTo(3);
  }

  @Test
  void aFlippedBitInAnyConfirmedRecordIsRefused() throws IOException {
    for (Item item : items) {
      Path file = segment(item.segment());
      byte[] whole = Files.readAllBytes(file);
      byte[] damaged = whole.clone();
      damaged[indexOf(item, whole)] ^= 1;
      Files.write(file, damaged);
      assertRefused(file, "damaged");
      Files.write(file, whole);
    }
    assertThat(replay(folder)).isEqualTo(items);
  }

  @Test
  void aHoleInForcedDataIsRefused() throws IOException {
    byte[] bytes = Files.readAllBytes(segment(3));
    int at = indexOf(items.get(10), bytes);
    Arrays.fill(bytes, at - 512, at + 512, (byte) 0);
    Files.write(segment(3), bytes);
    assertRefused(segment(3), "hole");
  }

  @Test
  void aBlankFirstPageIsRefused() throws IOException {
    byte[] bytes = Files.readAllBytes(segment(3));
    Arrays.fill(bytes, 0, 4096, (byte) 0);
    Files.write(segment(3), bytes);
    assertRefused(segment(3), "damaged");
  }

  @Test
  void aFileCutShortAfterACleanStopIsRefused() throws IOException {
    try (SteppedJournal stepped = new SimulatedDisk(folder).open()) {
      new Recorder(stepped.journal());
      Item.append(stepped.journal(), new Random(1), 100);
      stepped.journal().submit();
    }
    byte[] bytes = Files.readAllBytes(segment(4));
    Files.write(segment(4), Arrays.copyOf(bytes, bytes.length - 80));
    assertRefused(segment(4), "early end");
  }

  @Test
  void aMissingFirstMiddleOrLastSegmentIsRefused() throws IOException {
    for (int number = 1; number <= 3; number++) {
      Path aside = Files.move(segment(number).getParent(), temp.resolve("aside"));
      assertRefused(segment(number), "is missing");
      Files.move(aside, segment(number).getParent());
    }
  }

  @Test
  void aSegmentInAnothersPlaceIsRefused() throws IOException {
    Files.write(segment(2), Files.readAllBytes(segment(1)));
    assertRefused(segment(2), "damaged");
  }

  @Test
  void aNewerDamagedStaleOrMissingManifestIsRefused() throws IOException {
    Path file = folder.resolve("manifest");
    Manifest manifest = Manifest.read(file);
    Files.write(file, manifest.encode().put(8, (byte) 2).array());
    assertRefused(file, "has version 2");
    Files.write(file, manifest.encode().put(20, (byte) 2).array());
    assertRefused(file, "checksum");
    Files.write(file, manifest.withNewest(2, Manifest.UNSEALED).encode().array());
    assertRefused(file, "is older than");
    Files.delete(file);
    assertRefused(file, "missing");
  }

  @Test
  void damageAfterStartFailsTheReadAndNamesTheFile() throws IOException {
    try (SteppedJournal stepped = new SimulatedDisk(folder).open()) {
      new Recorder(stepped.journal());
      byte[] bytes = Files.readAllBytes(segment(1));
      bytes[indexOf(items.get(0), bytes)] ^= 1;
      Files.write(segment(1), bytes);
      assertThatThrownBy(() -> stepped.journal().read(items.get(0).position()))
          .hasMessageContaining(segment(1).toString());
    }
  }

  @Test
  void randomDamageAfterACleanStopIsRefusedOrHarmless() throws IOException {
    replay(folder);
    fuzz(items.size());
  }

  @Test
  void randomDamageAfterAKillCanAtWorstPassForATornTail() throws IOException {
    fuzz((int) items.stream().filter(item -> item.segment() < 3).count());
  }

  private void fuzz(int leastKept) throws IOException {
    Random random = Recorder.seeded("DamageTest");
    Map<Path, ByteBuffer> whole = contents();
    List<Path> files = whole.keySet().stream().filter(f -> whole.get(f).capacity() > 0).toList();
    int refused = 0;
    for (int round = 0; round < Integer.getInteger("rounds", 500); round++) {
      Path file = files.get(random.nextInt(files.size()));
      Files.write(file, mutate(whole.get(file).array().clone(), random));
      Map<Path, ByteBuffer> damaged = contents();
      try {
        List<Item> kept = replay(folder);
        assertThat(kept).isEqualTo(items.subList(0, Math.max(leastKept, kept.size())));
      } catch (IOException e) {
        assertThat(e).hasMessageContaining(file.toString());
        assertThat(contents()).isEqualTo(damaged);
        refused++;
      }
      Recorder.deleteTree(folder);
      for (Path original : whole.keySet()) {
        Files.createDirectories(original.getParent());
        Files.write(original, whole.get(original).array());
      }
    }
    assertThat(refused).isGreaterThan(50);
  }

  private static byte[] mutate(byte[] bytes, Random random) {
    int at = random.nextBoolean() ? 0 : random.nextInt(bytes.length - 3) & -4;
    int length = 1 + random.nextInt(Math.min(600, bytes.length - at));
    int[] words = {0, -1, 1 << 30, Integer.MAX_VALUE, (1 << 30) - 1, 0xc0000000, random.nextInt()};
    switch (random.nextInt(5)) {
      case 0 -> bytes[random.nextInt(bytes.length)] ^= (byte) (1 << random.nextInt(8));
      case 1 -> EntryFormat.wrap(bytes).putInt(at, words[random.nextInt(words.length)]);
      case 2 -> Arrays.fill(bytes, at, at + length, (byte) random.nextInt(-1, 2));
      case 3 ->
          System.arraycopy(bytes, random.nextInt(bytes.length - length + 1), bytes, at, length);
      default -> {
        return Arrays.copyOf(bytes, random.nextInt(bytes.length + 100));
      }
    }
    return bytes;
  }

  private void assertRefused(Path file, String cause) throws IOException {
    Map<Path, ByteBuffer> before = contents();
    assertThatThrownBy(() -> replay(folder))
        .isInstanceOf(IOException.class)
        .hasMessageContainingAll(file.toString(), cause);
    assertThat(contents()).isEqualTo(before);
  }

  private static List<Item> replay(Path folder) throws IOException {
    try (SteppedJournal stepped = new SimulatedDisk(folder).open()) {
      return new Recorder(stepped.journal()).replayed;
    }
  }

  private Map<Path, ByteBuffer> contents() throws IOException {
    Map<Path, ByteBuffer> contents = new TreeMap<>();
    for (Path path : Recorder.walk(folder)) {
      if (Files.isRegularFile(path)) {
        contents.put(path, ByteBuffer.wrap(Files.readAllBytes(path)));
      }
    }
    return contents;
  }

  private Path segment(int number) {
    return folder.resolve("000000000" + number).resolve("19700101F.cq4");
  }

  private static int indexOf(Item item, byte[] file) {
    String start = new String(item.body().array(), 0, 16, StandardCharsets.ISO_8859_1);
    return new String(file, StandardCharsets.ISO_8859_1).indexOf(start);
  }
}
