package io.postern.store;

import io.postern.store.Segment.Place;
import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What can be read of one segment, and what cannot. Where {@link Recovery} stops at damage, this
 * goes on from the next place at which a record is known to begin. It never guesses at one, because
 * a message's body can look like records.
 */
final class SegmentSurvey {
  /** The length of a segment whose successor cannot say it. */
  static final int UNSTATED = -2;

  final List<Stretch> stretches = new ArrayList<>();
  final List<Damage> damage = new ArrayList<>();
  int previousLength = UNSTATED;

  /** The position after its last commit, or zero. */
  long committed;

  private final Segment segment;
  private final int length;
  private final EntryReader entries;

  /** Null while the reader is not known to be among whole records. */
  private @Nullable Stretch current;

  /** Where the last stretch ended, while {@link #current} is null. */
  private Place broken = new Place(0, 0);

  private SegmentSurvey(Segment segment, int length, EntryReader entries) {
    this.segment = segment;
    this.length = length;
    this.entries = entries;
  }

  /** Takes the segment's length, {@link Manifest#UNSEALED} or {@link #UNSTATED}. */
  static SegmentSurvey of(Segment segment, int length) throws IOException {
    try (EntryReader entries = new EntryReader(segment)) {
      SegmentSurvey survey = new SegmentSurvey(segment, length, entries);
      try {
        survey.run();
      } catch (IOException unreadable) {
        survey.endStretch();
        survey.note(length, "cannot be read (" + unreadable.getMessage() + ")");
      }
      return survey;
    }
  }

  private void run() throws IOException {
    if (entries.next() && entries.kind() == Entry.OPENING) {
      previousLength = entries.previousLength() < 0 ? UNSTATED : entries.previousLength();
      beginStretch();
      follow();
    }
    while (current == null || !isAtItsEnd()) {
      endStretch();
      EntrySearch.Found found =
          entries.endOffset() == length && length != 0
              ? null
              : EntrySearch.after(entries.place(), segment, entries);
      if (found == null || (length >= 0 && found.place().offset() > length)) {
        noteBreak(length);
        return;
      }
      resume(found);
    }
  }

  private void resume(EntrySearch.Found found) throws IOException {
    if (found.startsRecord()) {
      entries.moveTo(found.place());
    }
    if (found.startsRecord() || entries.kind() == Entry.COMMIT) {
      noteBreak(entries.endOffset());
      beginStretch();
    }
    follow();
  }

  private void follow() throws IOException {
    while (entries.endOffset() != length && entries.next()) {
      if (current != null) {
        current.segment.endAt(entries.place());
      }
      if (entries.kind() == Entry.COMMIT) {
        committed = Segment.position(segment.number, entries.endOffset());
        if (current == null) {
          noteBreak(entries.endOffset());
          beginStretch();
        }
      }
    }
  }

  private boolean isAtItsEnd() throws IOException {
    return switch (length) {
      case Manifest.UNSEALED -> !entries.stoppedInForcedData();
      // A finished segment is cut to its contents.
      case UNSTATED -> entries.place().fileOffset() == Files.size(segment.file);
      default -> entries.endOffset() == length;
    };
  }

  private void beginStretch() {
    current = new Stretch(segment, entries.place());
    stretches.add(current);
  }

  private void endStretch() {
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
