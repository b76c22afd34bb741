package io.postern.store;

import io.postern.store.Segment.Boundary;
import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Finds the readable ranges and the damage in one segment. {@link Recovery} stops at damage, but
 * this resumes at the next known record boundary. It never guesses a boundary, because a message's
 * body can look like records.
 */
final class SegmentScanner {
  /** The length of a segment whose successor is missing or unreadable. */
  static final int UNKNOWN_LENGTH = -2;

  final List<ReadableRange> ranges = new ArrayList<>();
  final List<Damage> damage = new ArrayList<>();
  int previousLength = UNKNOWN_LENGTH;

  /** The position after the segment's last batch end, or zero. */
  long lastBatchEnd;

  private final Segment segment;
  private final int length;
  private final EntryReader entries;

  /** Null while the reader is not known to be at a record boundary. */
  private @Nullable ReadableRange current;

  /** Where the last range ended, while {@link #current} is null. */
  private Boundary broken = new Boundary(0, 0);

  private SegmentScanner(Segment segment, int length, EntryReader entries) {
    this.segment = segment;
    this.length = length;
    this.entries = entries;
  }

  /** Takes the segment's length, {@link Manifest#UNSEALED} or {@link #UNKNOWN_LENGTH}. */
  static SegmentScanner of(Segment segment, int length) throws IOException {
    try (EntryReader entries = new EntryReader(segment)) {
      SegmentScanner scanner = new SegmentScanner(segment, length, entries);
      try {
        scanner.run();
      } catch (IOException unreadable) {
        scanner.endRange();
        scanner.note(length, "cannot be read (" + unreadable.getMessage() + ")");
      }
      return scanner;
    }
  }

  private void run() throws IOException {
    if (entries.next() && entries.kind() == EntryFormat.OPENING) {
      previousLength = entries.previousLength() < 0 ? UNKNOWN_LENGTH : entries.previousLength();
      beginRange();
      follow();
    }
    while (current == null || !isAtItsEnd()) {
      endRange();
      EntrySearch.Found found =
          entries.endOffset() == length && length != 0
              ? null
              : EntrySearch.after(entries.boundary(), segment, entries);
      if (found == null || (length >= 0 && found.boundary().offset() > length)) {
        noteBreak(length);
        return;
      }
      resume(found);
    }
  }

  private void resume(EntrySearch.Found found) throws IOException {
    if (found.startsRecord()) {
      entries.moveTo(found.boundary());
    }
    if (found.startsRecord() || entries.kind() == EntryFormat.BATCH_END) {
      noteBreak(entries.endOffset());
      beginRange();
    }
    follow();
  }

  private void follow() throws IOException {
    while (entries.endOffset() != length && entries.next()) {
      if (current != null) {
        current.segment.endAt(entries.boundary());
      }
      if (entries.kind() == EntryFormat.BATCH_END) {
        lastBatchEnd = Segment.position(segment.number, entries.endOffset());
        if (current == null) {
          noteBreak(entries.endOffset());
          beginRange();
        }
      }
    }
  }

  private boolean isAtItsEnd() throws IOException {
    return switch (length) {
      case Manifest.UNSEALED -> !entries.stoppedInForcedData();
      // A finished segment is cut to its contents.
      case UNKNOWN_LENGTH -> entries.boundary().fileOffset() == Files.size(segment.file);
      default -> entries.endOffset() == length;
    };
  }

  private void beginRange() {
    current = new ReadableRange(segment, entries.boundary());
    ranges.add(current);
  }

  private void endRange() {
    if (current != null) {
      current.isCut = true;
      broken = current.segment.end();
      current = null;
    }
  }

  private void noteBreak(int untilOffset) {
    note(untilOffset, "has a bad checksum, a hole or an early end");
  }

  private void note(int untilOffset, String fault) {
    damage.add(
        new Damage(
            Segment.position(segment.number, broken.offset()),
            untilOffset < broken.offset() ? Damage.UNKNOWN : untilOffset - broken.offset(),
            segment.file + " " + fault + " after byte " + broken.fileOffset()));
  }
}
