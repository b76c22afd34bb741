package io.postern.manager.state;

import io.postern.store.Journal;
import io.postern.transport.message.Envelope;
import java.io.IOException;

/**
 * Where the journal has a message: in one record or, if it is long, in several that were written
 * ahead of its {@link JournalRecord.Stored}, between other traffic.
 *
 * @param size the length of the whole encoded message
 */
public record Fragments(int size, long[] positions) {
  /** The oldest position. While its segment is kept, so are those of the others. */
  public long first() {
    return positions[0];
  }

  public long last() {
    return positions[positions.length - 1];
  }

  /** Reads the message. It waits for the disk, so the core's thread must not call it. */
  public Envelope read(Journal journal) throws IOException {
    if (positions.length == 1) {
      return Envelope.wrap(journal.read(first()));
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
