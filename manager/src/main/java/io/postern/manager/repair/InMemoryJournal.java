package io.postern.manager.repair;

import io.postern.manager.state.Log;
import io.postern.store.DiskSpace;
import io.postern.store.Journal;
import io.postern.store.JournalScan;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A journal that writes nothing, for replaying records into a {@link Log} one at a time. It reads
 * bodies from the scanned folder. One thread owns it.
 */
final class InMemoryJournal implements Journal, Journal.JournalListener {
  private static final long ANY_POSITION = 1L << Integer.SIZE;

  private final JournalScan scan;
  private final Log log;
  private @Nullable RecordHandler replay;

  InMemoryJournal(JournalScan scan) throws IOException {
    this.scan = scan;
    log = Log.recover(this, this);
  }

  Log log() {
    return log;
  }

  void apply(long position, byte[] head, ByteBuffer body) {
    Objects.requireNonNull(replay).record(position, head, body);
  }

  @Override
  public void replay(RecordHandler later, JournalListener listener) {
    replay = later;
  }

  @Override
  public byte[] read(long position) throws IOException {
    return scan.read(position);
  }

  @Override
  public long append(byte[] head, byte[] body) {
    return ANY_POSITION;
  }

  @Override
  public void submit() {}

  @Override
  public long durable() {
    return Long.MAX_VALUE;
  }

  @Override
  public int oldestSegment() {
    return Journal.segmentOf(ANY_POSITION);
  }

  @Override
  public int currentSegment() {
    return oldestSegment();
  }

  @Override
  public long bytesIn(int first, int end) {
    return 0;
  }

  @Override
  public void discardBefore(int segment) {}

  @Override
  public DiskSpace space() {
    return DiskSpace.UNLIMITED;
  }

  @Override
  public void advanced() {}

  @Override
  public void failed(Throwable cause) {}

  @Override
  public void close() {}
}
