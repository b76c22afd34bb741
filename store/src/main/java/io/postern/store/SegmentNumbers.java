package io.postern.store;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.NavigableSet;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Which segments a folder has files for, whatever its manifest says, and without its lock. */
final class SegmentNumbers {
  private SegmentNumbers() {}

  static NavigableSet<Integer> in(Path root) throws IOException {
    try (Stream<Path> children = Files.list(root)) {
      return children
          .map(child -> child.getFileName().toString())
          .filter(name -> name.matches("[01][0-9]{9}"))
          .map(Integer::valueOf)
          // A file that may not be looked at is there, and opening it says why.
          .filter(number -> !Files.notExists(new Segment(root, 0, number).file))
          .collect(Collectors.toCollection(TreeSet::new));
    }
  }

  /** The newest segment with a commit, which is past the listed ones only if the list is stale. */
  static int newestCommitted(Path root, Manifest manifest) throws IOException {
    for (int number : in(root).tailSet(manifest.newest(), false).descendingSet()) {
      try (EntryReader entries = new EntryReader(new Segment(root, manifest.id(), number))) {
        while (entries.next()) {
          if (entries.kind() == Entry.COMMIT) {
            return number;
          }
        }
      }
    }
    return manifest.newest();
  }
}
