package io.postern.manager.state;

import io.postern.transport.message.Envelope;
import java.io.IOException;

/**
 * Where the journal has a message: in one record or, if it is long, in several that its {@link
 * JournalRecord.Stored} names.
 *
 * @param size the length of the whole encoded message
 * @param positions in the order of the message's bytes, which after reclaiming may differ from the
 *     order on disk
 * @param storedAt the position of its latest {@code Stored}, which identifies the message
 */
public record Fragments(int size, long[] positions, long storedAt) {
  /** The most that one fragment holds. A message of up to twice this may be one record. */
  public static final int MAX_BYTES = 256 * 1024;

  /** For a message in one record, or for fragments whose {@code Stored} has no position yet. */
  public Fragments(int size, long[] positions) {
    this(size, positions, positions[positions.length - 1]);
  }

  public boolean isOneRecord() {
    return positions.length == 1;
  }

  /** The oldest position. While its segment is kept, so are those of the others. */
  public long first() {
    long first = storedAt;
    for (long position : positions) {
      first = Math.min(first, position);
    }
    return first;
  }

  /** The newest position. Once that is durable, the message can be read. */
  public long last() {
    long last = storedAt;
    for (long position : positions) {
      last = Math.max(last, position);
    }
    return last;
  }

  Fragments storedAt(long position) {
    return new Fragments(size, positions, position);
  }

  Fragments with(JournalRecord.Moved moved) {
    long[] changed = positions.clone();
    System.arraycopy(moved.positions(), 0, changed, moved.index(), moved.positions().length);
    return new Fragments(size, changed, storedAt);
  }

  /** A journal, running or at rest. */
  public interface BodySource {
    byte[] read(long position) throws IOException;
  }

  /** Reads the message. It waits for the disk, so the core's thread must not call it. */
  public Envelope read(BodySource journal) throws IOException {
    if (isOneRecord()) {
      return Envelope.wrap(journal.read(positions[0]));
    }
    byte[] whole = new byte[size];
    int filled = 0;
    for (long position : positions) {
      byte[] part = journal.read(position);
      System.arraycopy(part, 0, whole, filled, part.length);
      filled += part.length;
    }
    return Envelope.wrap(whole);
  }
}
