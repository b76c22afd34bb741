package io.postern.store;

import java.nio.file.Path;

/**
 * One segment's files, and its sparse offset index. One thread at a time adds to it, and any may
 * read.
 */
final class Segment {
  /** Chronicle names files by date, and its clock is fixed at the epoch. */
  private static final String FILE = "19700101F.cq4";

  private static final String METADATA_FILE = "metadata.cq4t";

  /** A boundary between entries, as a record offset and as a file offset. */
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

  /** The nearest indexed boundary at or before a record offset. */
  Boundary floorBoundary(int offset) {
    return index.floor(offset);
  }
}
