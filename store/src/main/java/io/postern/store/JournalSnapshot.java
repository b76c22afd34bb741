package io.postern.store;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * A journal's finished segments, as one flat folder of hard links and a manifest. It costs no copy,
 * and a replica that has most of the segments needs only the rest.
 */
public final class JournalSnapshot {
  private final Manifest manifest;
  private final List<Segment> segments;

  /** Takes the segments before one, all of which are finished. */
  JournalSnapshot(JournalFolder folder, int openSegment) {
    segments = List.copyOf(folder.segments().headMap(openSegment).values());
    int length = segments.isEmpty() ? 0 : segments.get(segments.size() - 1).end().offset();
    manifest = folder.manifest().withNewest(openSegment - 1, length);
  }

  /**
   * Saves a group's first snapshot from a lone queue manager's journal, which is checked first. An
   * empty journal is created if there is none.
   *
   * @return the identity of each file, by name
   */
  public static Map<String, String> ofLoneJournal(Path journal, Path snapshot) throws IOException {
    ChronicleSetup.apply();
    try (JournalFolder folder =
        JournalFolder.open(journal, new Disk(), JournalSizes.STANDARD, () -> false)) {
      Recovery.run(folder, (position, head, body) -> {});
      return new JournalSnapshot(folder, folder.manifest().newest() + 1)
          .writeTo(snapshot, folder.disk, 0);
    }
  }

  int openSegment() {
    return manifest.newest() + 1;
  }

  int oldestSegment() {
    return manifest.oldest();
  }

  /**
   * Links the segments into a folder, and forces those that are not yet known to be on disk.
   *
   * @return the identity of each file, by name. In one group, a segment's number fixes its records.
   */
  Map<String, String> writeTo(Path snapshot, Disk disk, int forcedBefore) throws IOException {
    Map<String, String> identities = new HashMap<>();
    Files.createDirectories(snapshot);
    for (Segment segment : segments) {
      Path link = fileOf(segment, snapshot);
      Files.deleteIfExists(link);
      Files.createLink(link, segment.file);
      if (segment.number >= forcedBefore) {
        try (FileChannel channel = Disk.openForWriting(link)) {
          disk.forceInSteps(link, channel);
        }
      }
      identities.put(link.getFileName().toString(), segment.stamp + ":" + segment.end().offset());
    }
    Path file = snapshot.resolve(Manifest.FILE);
    try (FileChannel channel = Disk.openForWriting(file)) {
      disk.write(channel, manifest.encode(), 0);
      disk.force(file, channel);
    }
    disk.forceFolder(snapshot);
    identities.put(Manifest.FILE, manifest.toString());
    return identities;
  }

  /** Links a snapshot's segments into an empty journal folder, and gives it their manifest. */
  static void linkInto(JournalFolder folder, Path snapshot) throws IOException {
    Path file = snapshot.resolve(Manifest.FILE);
    Manifest manifest = Manifest.read(file);
    if (manifest == null) {
      throw new DamagedJournalException(file, "is missing or blank");
    }
    folder.save(manifest);
    for (int number = manifest.oldest(); number <= manifest.newest(); number++) {
      Segment segment = folder.newSegment(number);
      folder.retry.write(
          () -> {
            Files.createDirectories(segment.folder);
            Files.createLink(segment.file, fileOf(segment, snapshot));
          });
    }
  }

  private static Path fileOf(Segment segment, Path snapshot) {
    return snapshot.resolve(segment.folder.getFileName() + ".cq4");
  }
}
