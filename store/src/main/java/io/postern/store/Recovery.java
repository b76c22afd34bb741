package io.postern.store;

import io.postern.store.Segment.Place;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.NavigableSet;
import org.jspecify.annotations.Nullable;

/** Finds the last commit in a folder and cuts off what follows it. The opening thread owns it. */
final class Recovery {
  private final JournalFolder folder;

  private Recovery(JournalFolder folder) {
    this.folder = folder;
  }

  /** Leaves the folder sealed at its last commit. It writes nothing until all has been checked. */
  static void run(JournalFolder folder) throws IOException {
    Recovery recovery = new Recovery(folder);
    recovery.checkListedSegments();
    checkUnlistedSegments(folder.root, folder.manifest());
    recovery.seal();
  }

  /** Newest first, because each segment says how much of the one before it is valid. */
  private void checkListedSegments() throws IOException {
    Manifest manifest = folder.manifest();
    int length = manifest.newestLength();
    for (int number = manifest.newest(); number >= manifest.oldest(); number--) {
      Segment segment = folder.newSegment(number);
      try (EntryReader entries = new EntryReader(segment)) {
        if (!entries.next() || entries.kind() != Entry.OPENING) {
          throw entries.damage();
        }
        int previousLength = entries.previousLength();
        keep(segment, scan(segment, entries, length));
        length = previousLength;
      }
    }
  }

  /** Indexes a segment, and returns the end of its last commit, if it has one. */
  private static @Nullable Place scan(Segment segment, EntryReader entries, int length)
      throws IOException {
    Place committed = null;
    segment.endAt(entries.place());
    while (entries.endOffset() != length && entries.next()) {
      segment.endAt(entries.place());
      if (entries.kind() == Entry.COMMIT) {
        committed = segment.end();
      }
    }
    if (length == Manifest.UNSEALED
        ? entries.stoppedInForcedData()
        : entries.endOffset() != length) {
      throw entries.damage();
    }
    return committed;
  }

  private void keep(Segment segment, @Nullable Place committed) {
    if (folder.segments().isEmpty()) {
      if (committed == null) {
        return;
      }
      segment.endAt(committed);
    }
    folder.segments().put(segment.number, segment);
  }

  /** An interrupted roll or recovery leaves later segments behind, but never one with a commit. */
  static void checkUnlistedSegments(Path root, Manifest manifest) throws IOException {
    int newest = newestCommitted(root, manifest);
    if (newest != manifest.newest()) {
      throw new DamagedJournalException(
          root.resolve(Manifest.FILE), "is older than segment " + newest);
    }
  }

  /** The newest segment with a commit, which is past the listed ones only if the list is stale. */
  static int newestCommitted(Path root, Manifest manifest) throws IOException {
    NavigableSet<Integer> unlisted =
        JournalFolder.numbersWithFiles(root).tailSet(manifest.newest(), false);
    for (int number : unlisted.descendingSet()) {
      if (hasCommit(new Segment(root, manifest.id(), number))) {
        return number;
      }
    }
    return manifest.newest();
  }

  private static boolean hasCommit(Segment segment) throws IOException {
    try (EntryReader entries = new EntryReader(segment)) {
      while (entries.next()) {
        if (entries.kind() == Entry.COMMIT) {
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
      // The last process may have been killed between its write and its sync.
      Segment last = folder.segments().lastEntry().getValue();
      try (FileChannel channel = Disk.openForWriting(last.file)) {
        folder.disk.force(last.file, channel);
      }
      folder.save(manifest.withNewest(last.number, last.end().offset()));
      folder.trim(last);
    }
    for (int number : folder.numbersOnDisk()) {
      if (!folder.segments().containsKey(number)) {
        folder.delete(folder.newSegment(number));
      }
    }
    // A deleted segment's number is used again, so the old one must not come back.
    folder.disk.forceFolder(folder.root);
  }
}
