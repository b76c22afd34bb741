package io.postern.store;

import java.nio.file.Path;

/**
 * One segment's files, and a sparse index from record offsets to places in its file. One thread at
 * a time adds to it, and any may read.
 */
final class Segment {
  /** Chronicle's name for the file of the day on which its stopped clock stands. */
  private static final String FILE = "19700101F.cq4";

  private static final String METADATA_FILE = "metadata.cq4t";

  /** A place between entries: so many record bytes into the segment, and so many into its file. */
  record Boundary(int offset, long fileOffset) {}

  final int number;
  final long stamp;
  final Path folder;
  final Path file;
  final Path metadataFile;

  private final OffsetIndex index = new OffsetIndex();
  private volatile Boundary end = new Boundary(0, 0);

  Segment(Path root, long journalId, int number) {
    this.number = number;
    stamp = journalId + number;
    String digits = Integer.toString(number);
    folder = root.resolve("0".repeat(10 - digits.length()) + digits);
    file = folder.resolve(FILE);
    metadataFile = folder.resolve(METADATA_FILE);
  }

  static long position(int segment, int offset) {
    return Journal.startOf(segment) | offset;
  }

  /** The end of the valid entries. */
  Boundary end() {
    return end;
  }

  void endAt(Boundary boundary) {
    index.add(boundary);
    end = boundary;
  }

  /** A place from which a short scan reaches this offset. */
  Boundary floorBoundary(int offset) {
    return index.floor(offset);
  }
}
