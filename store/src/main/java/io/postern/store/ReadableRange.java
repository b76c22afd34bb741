package io.postern.store;

import io.postern.store.Segment.Boundary;
import java.nio.file.Path;
import java.util.Objects;

/**
 * Consecutive intact entries of one segment, starting at a record boundary. An undamaged segment is
 * one range. One thread owns it.
 */
final class ReadableRange {
  /** Indexes this range alone. */
  final Segment segment;

  private final int startOffset;

  /** Whether damage ends it, so that its last record may be cut short. */
  boolean isCut;

  ReadableRange(Segment whole, Boundary start) {
    Path root = Objects.requireNonNull(whole.folder.getParent());
    segment = new Segment(root, whole.stamp - whole.number, whole.number);
    segment.endAt(start);
    startOffset = start.offset();
  }

  long start() {
    return Segment.position(segment.number, startOffset);
  }

  long end() {
    return Segment.position(segment.number, segment.end().offset());
  }
}
