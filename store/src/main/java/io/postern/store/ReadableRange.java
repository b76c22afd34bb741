package io.postern.store;

import io.postern.store.Segment.Boundary;
import java.nio.file.Path;
import java.util.Objects;

/**
 * An unbroken run of one segment's entries that begins with a record. A sound segment is one
 * stretch. One thread owns it.
 */
final class ReadableRange {
  /** Indexes this run alone. */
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
