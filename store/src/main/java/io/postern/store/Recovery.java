package io.postern.store;

import io.postern.store.Segment.Boundary;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.Map;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.OptionalInt;
import java.util.TreeMap;

/** Finds the last complete batch, and truncates what follows. The opening thread owns it. */
final class Recovery {
  private final JournalFolder folder;

  /** How much of the last batch's segment had been synced before that batch ended. */
  private int forcedOffset;

  private Recovery(JournalFolder folder) {
    this.folder = folder;
  }

  /**
   * Replays the records of every complete batch, and seals the folder after the last. It writes
   * nothing until all has been checked.
   *
   * @return the position of the last record, or 0
   */
  static long run(JournalFolder folder, Journal.RecordHandler replay) throws IOException {
    Recovery recovery = new Recovery(folder);
    NavigableMap<Integer, Integer> lengths = recovery.validLengths();
    checkUnlistedSegments(folder.root, folder.manifest());
    long last = 0;
    for (Map.Entry<Integer, Integer> length : lengths.entrySet()) {
      Segment segment = folder.newSegment(length.getKey());
      try (RecordReader records = new RecordReader(segment)) {
        last = Math.max(last, records.recover(length.getValue(), replay));
      }
      folder.segments().put(segment.number, segment);
    }
    recovery.seal();
    return last;
  }

  /**
   * The valid length of each segment, by number. It reads newest first, because each segment's
   * opening entry has the previous one's length, and scans entries only until it finds the last
   * batch end.
   */
  private NavigableMap<Integer, Integer> validLengths() throws IOException {
    NavigableMap<Integer, Integer> lengths = new TreeMap<>();
    Manifest manifest = folder.manifest();
    int length = manifest.newestLength();
    for (int number = manifest.newest(); number >= manifest.oldest(); number--) {
      try (EntryReader entries = new EntryReader(folder.newSegment(number))) {
        int previousLength = entries.open();
        if (!lengths.isEmpty()) {
          lengths.put(number, length);
        } else {
          int ending = number;
          lastBatchEnd(entries, length).ifPresent(end -> lengths.put(ending, end));
        }
        length = previousLength;
      }
    }
    return lengths;
  }

  /** The offset of a segment's last batch end, if it has one. */
  private OptionalInt lastBatchEnd(EntryReader entries, int length) throws IOException {
    OptionalInt end = OptionalInt.empty();
    while (entries.endOffset() != length && entries.next()) {
      if (entries.kind() == EntryFormat.BATCH_END) {
        end = OptionalInt.of(entries.endOffset());
        forcedOffset = Math.max(0, entries.forcedOffset());
      }
    }
    if (length == Manifest.UNSEALED
        ? entries.stoppedInForcedData()
        : entries.endOffset() != length) {
      throw entries.damage();
    }
    return end;
  }

  /** An interrupted roll or recovery can leave later segments, but never one with a batch end. */
  static void checkUnlistedSegments(Path root, Manifest manifest) throws IOException {
    int newest = newestWithBatchEnd(root, manifest);
    if (newest != manifest.newest()) {
      throw new DamagedJournalException(
          root.resolve(Manifest.FILE), "is older than segment " + newest);
    }
  }

  /** The newest segment with a batch end. It is unlisted only if the manifest is stale. */
  static int newestWithBatchEnd(Path root, Manifest manifest) throws IOException {
    NavigableSet<Integer> unlisted =
        JournalFolder.numbersWithFiles(root).tailSet(manifest.newest(), false);
    for (int number : unlisted.descendingSet()) {
      if (hasBatchEnd(new Segment(root, manifest.id(), number))) {
        return number;
      }
    }
    return manifest.newest();
  }

  private static boolean hasBatchEnd(Segment segment) throws IOException {
    try (EntryReader entries = new EntryReader(segment)) {
      while (entries.next()) {
        if (entries.kind() == EntryFormat.BATCH_END) {
          return true;
        }
      }
      return false;
    }
  }

  private void seal() throws IOException {
    Manifest manifest = folder.manifest();
    if (folder.segments().isEmpty()) {
      folder.save(manifest.withNewest(manifest.oldest() - 1, 0));
    } else {
      Segment last = folder.segments().lastEntry().getValue();
      if (manifest.newestLength() == Manifest.UNSEALED) {
        forceTail(last);
      }
      folder.save(manifest.withNewest(last.number, last.end().offset()));
      // A power cut can also undo the trimming of an earlier one.
      for (Segment segment : folder.segments().values()) {
        if (folder.needsTrimming(segment)) {
          folder.trim(segment);
        }
      }
    }
    for (int number : folder.numbersOnDisk()) {
      if (!folder.segments().containsKey(number)) {
        folder.delete(folder.newSegment(number));
      }
    }
    // A deleted segment's number is used again, so the old one must not come back.
    folder.forceNames(folder.root);
  }

  /**
   * The last sync may never have run, or may have failed. Linux then serves the new bytes from
   * pages that it has marked clean, so they must be written again. They are checked once more
   * afterwards, because the kernel may have dropped them since they were replayed.
   */
  private void forceTail(Segment last) throws IOException {
    Boundary from = last.floorBoundary(forcedOffset);
    try (FileChannel channel = Disk.openForWriting(last.file)) {
      folder.retry.write(
          () -> folder.disk.rewrite(channel, from.fileOffset(), last.end().fileOffset()));
      folder.disk.force(last.file, channel);
    }
    try (EntryReader entries = new EntryReader(last)) {
      entries.moveTo(from);
      while (entries.endOffset() < last.end().offset()) {
        if (!entries.next()) {
          throw entries.damage();
        }
      }
    }
  }
}
