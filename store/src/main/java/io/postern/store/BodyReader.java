package io.postern.store;

import java.io.Closeable;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** Reads record bodies by position, for any thread. Recently used segments stay open. */
final class BodyReader implements Closeable {
  private static final int OPEN_SEGMENTS = 8;

  private final JournalFolder folder;
  private final Map<Integer, RecordReader> readers = new LinkedHashMap<>(16, 0.75f, true);
  private boolean closed;

  BodyReader(JournalFolder folder) {
    this.folder = folder;
  }

  synchronized byte[] read(long position) throws IOException {
    if (closed) {
      throw new IOException("The journal in " + folder.root + " is closed.");
    }
    int number = Journal.segmentOf(position);
    int offset = (int) position;
    Segment segment = folder.segments().get(number);
    if (segment == null || offset < 0 || offset >= segment.end().offset()) {
      throw new IOException(
          "The journal in %s keeps no record at offset %s of segment %s."
              .formatted(folder.root, offset, number));
    }
    if (!readers.containsKey(number)) {
      if (readers.size() == OPEN_SEGMENTS) {
        forget(readers.keySet().iterator().next());
      }
      folder.retry.read(() -> readers.put(number, new RecordReader(segment)));
    }
    return Objects.requireNonNull(readers.get(number)).bodyAt(offset);
  }

  /** Closes a segment's file, which would otherwise keep its space after being deleted. */
  synchronized void forget(int segment) throws IOException {
    RecordReader reader = readers.remove(segment);
    if (reader != null) {
      reader.close();
    }
  }

  @Override
  public synchronized void close() throws IOException {
    closed = true;
    for (int segment : List.copyOf(readers.keySet())) {
      forget(segment);
    }
  }
}
