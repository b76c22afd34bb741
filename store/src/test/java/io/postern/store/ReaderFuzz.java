package io.postern.store;

import static org.assertj.core.api.Assertions.assertThat;

import io.postern.store.Recorder.Item;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.IntStream;

/**
 * Damages a journal again and again, and has both a scan and a recovery read it. Some damage gets a
 * good checksum, so that lengths and offsets are believed. It runs in a JVM of its own.
 */
final class ReaderFuzz {
  private static final int[] WORDS = {0, -1, 1, 1 << 30, (1 << 30) - 1, 1 << 27, Integer.MAX_VALUE};

  private static final Disk NO_SYNCS =
      new Disk() {
        @Override
        void force(Path file, FileChannel channel) {}

        @Override
        void forceFolder(Path folder) {}
      };

  private final Random random;
  private final Path folder;
  private final List<Item> written = new ArrayList<>();
  private final Map<Path, byte[]> files = new TreeMap<>();

  private ReaderFuzz(Path folder, Random random, boolean killed) throws IOException {
    this.folder = folder;
    this.random = random;
    SteppedJournal stepped = new SimulatedDisk(folder).open();
    new Recorder(stepped.journal());
    for (int i = 0; i < 12; i++) {
      for (int records = 1 + random.nextInt(3); records > 0; records--) {
        written.add(Item.append(stepped.journal(), random, random.nextInt(900)));
      }
      stepped.journal().submit();
      stepped.step();
    }
    if (killed) {
      stepped.kill();
    } else {
      stepped.close();
    }
    for (Path path : Recorder.walk(folder)) {
      if (path.endsWith(Manifest.FILE) || path.toString().endsWith(".cq4")) {
        byte[] bytes = Files.readAllBytes(path);
        files.put(path, Arrays.copyOf(bytes, Math.min(bytes.length, 16 << 10)));
      }
    }
  }

  /** Takes a folder, a seed and a number of rounds. */
  public static void main(String[] arguments) throws IOException {
    Random random = new Random(Long.parseLong(arguments[1]));
    int rounds = Integer.parseInt(arguments[2]);
    int refused = 0;
    for (boolean killed : new boolean[] {false, true}) {
      ReaderFuzz fuzz = new ReaderFuzz(Path.of(arguments[0], "killed-" + killed), random, killed);
      for (int round = 0; round < rounds / 2; round++) {
        refused += fuzz.round() ? 0 : 1;
      }
    }
    assertThat(refused).isBetween(rounds / 4, rounds - 1);
    System.out.println(refused + " of " + rounds + " were refused");
  }

  /** Says whether a start accepted the damage. */
  private boolean round() throws IOException {
    for (Map.Entry<Path, byte[]> file : files.entrySet()) {
      Files.createDirectories(file.getKey().getParent());
      Files.write(file.getKey(), file.getValue());
    }
    Path victim = List.copyOf(files.keySet()).get(random.nextInt(files.size()));
    boolean forged = random.nextInt(3) == 0;
    if (forged) {
      Files.write(victim, forge(victim, files.get(victim).clone()));
    } else if (random.nextInt(20) == 0) {
      Files.delete(victim);
    } else {
      Files.write(victim, spoil(files.get(victim).clone()));
    }

    List<Item> scanned = new ArrayList<>();
    List<Damage> damage = new ArrayList<>();
    try (JournalScan scan = JournalScan.open(folder, (done, total) -> {})) {
      scan.replay(into(scanned), damage::add, (done, total) -> {});
      for (Item item : scanned) {
        assertThat(ByteBuffer.wrap(scan.read(item.position()))).isEqualTo(item.body());
      }
    } catch (IOException e) {
      assertThat(e).hasMessageContaining("newer format");
      return false;
    }
    List<Item> recovered = recover();
    if (!forged) {
      assertThat(damage.isEmpty()).as("%s", damage).isEqualTo(recovered != null);
      assertThat(scanned).isEqualTo(recovered != null ? recovered : spared(scanned, victim));
    }
    return recovered != null;
  }

  /** No record is made up or out of order, and every other segment is there in full. */
  private List<Item> spared(List<Item> scanned, Path victim) {
    return written.stream()
        .filter(
            item ->
                scanned.contains(item)
                    || !new Segment(folder, 0, item.segment()).file.equals(victim))
        .toList();
  }

  private List<Item> recover() throws IOException {
    List<Item> items = new ArrayList<>();
    try (JournalFolder opened =
        JournalFolder.open(folder, NO_SYNCS, JournalSizes.STANDARD, () -> false)) {
      Recovery.run(opened, into(items));
      return items;
    } catch (DamagedJournalException refused) {
      return null;
    }
  }

  private static Journal.RecordHandler into(List<Item> items) {
    return (position, head, body) -> items.add(Item.copyOf(position, head, body));
  }

  private byte[] spoil(byte[] bytes) {
    int at = random.nextInt(bytes.length - 3) & -4;
    int length = 1 + random.nextInt(Math.min(2000, bytes.length - at));
    switch (random.nextInt(4)) {
      case 0 -> bytes[at + random.nextInt(4)] ^= (byte) (1 << random.nextInt(8));
      case 1 -> EntryFormat.wrap(bytes).putInt(at, word());
      case 2 -> Arrays.fill(bytes, at, at + length, (byte) random.nextInt(-1, 2));
      default -> {
        return Arrays.copyOf(bytes, at);
      }
    }
    return bytes;
  }

  /** Changes a number in the manifest, an entry's header or a record's prefix. */
  private byte[] forge(Path file, byte[] bytes) throws IOException {
    if (file.endsWith(Manifest.FILE)) {
      Manifest sound = Manifest.read(file);
      Manifest forged =
          random.nextBoolean()
              ? sound.withOldest(Math.abs(word()))
              : sound.withNewest(random.nextBoolean() ? sound.newest() : Math.abs(word()), word());
      return forged.encode().array();
    }
    ByteBuffer words = EntryFormat.wrap(bytes);
    int[] entries =
        IntStream.iterate(4, at -> at + 32 < bytes.length, at -> at + 4)
            .filter(at -> words.getInt(at - 4) >= EntryFormat.HEADER_BYTES)
            .filter(at -> words.getInt(at - 4) <= bytes.length - at)
            .filter(at -> words.getInt(at) == EntryFormat.checksum(bytes, at, words.getInt(at - 4)))
            .toArray();
    if (entries.length > 0) {
      int at = entries[random.nextInt(entries.length)];
      words.putInt(at + EntryFormat.OFFSET + 4 * random.nextInt(5), word());
      words.putInt(at, EntryFormat.checksum(bytes, at, words.getInt(at - 4)));
    }
    return bytes;
  }

  private int word() {
    return random.nextBoolean() ? WORDS[random.nextInt(WORDS.length)] : random.nextInt(5000);
  }
}
