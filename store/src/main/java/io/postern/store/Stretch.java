package io.postern.store;

import io.postern.store.Segment.Place;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.Objects;

/**
 * An unbroken run of one segment's entries that begins with a record. A sound segment is one
 * stretch. One thread owns it.
 */
final class Stretch {
  /** Indexes this run alone. */
  final Segment segment;

  private final int startOffset;

  /** Whether damage ends it, so that its last record may be cut short. */
  boolean isCut;

  Stretch(Segment whole, Place start) {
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

  Reader read() throws IOException {
    return new Reader();
  }

  /** Reads the stretch's records by position. */
  final class Reader implements Closeable {
    private final EntryReader entries = new EntryReader(segment);
    private int offset;

    private Reader() throws IOException {
      entries.moveTo(segment.landmarkBefore(startOffset));
    }

    boolean covers(long position) {
      return position >= start() && position < end();
    }

    /** Hands over a record and gives its length, or gives zero if it does not end in time. */
    long hand(long position, long limit, Journal.Replay replay) throws IOException {
      long room = Math.min(limit, end()) - position - Entry.RECORD_PREFIX_BYTES;
      if (room < 0) {
        return 0;
      }
      offset = (int) position;
      Place landmark = segment.landmarkBefore(offset);
      if (offset < entries.startOffset() || landmark.offset() > entries.endOffset()) {
        entries.moveTo(landmark);
      }
      ByteBuffer prefix = Entry.wrap(take(Entry.RECORD_PREFIX_BYTES));
      int headBytes = prefix.getInt();
      int bodyBytes = prefix.getInt();
      if ((headBytes | bodyBytes) < 0 || (long) headBytes + bodyBytes > room) {
        return 0;
      }
      replay.record(position, take(headBytes), take(bodyBytes));
      return (long) Entry.RECORD_PREFIX_BYTES + headBytes + bodyBytes;
    }

    private byte[] take(int length) throws IOException {
      byte[] taken = new byte[length];
      for (int done = 0; done < length; ) {
        while (offset >= entries.endOffset()) {
          if (!entries.next()) {
            throw entries.damage();
          }
        }
        int part = Math.min(length - done, entries.endOffset() - offset);
        entries.copy(offset, taken, done, part);
        done += part;
        offset += part;
      }
      return taken;
    }

    @Override
    public void close() throws IOException {
      entries.close();
    }
  }
}
