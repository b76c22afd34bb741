package io.postern.manager.repair;

import io.postern.manager.state.Log;
import io.postern.store.Journal;
import io.postern.store.JournalSurvey;
import io.postern.store.Space;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Durable state that is fed a record at a time, and written nowhere. It stands in as its own
 * journal, whose bodies are those of the folder under survey. One thread owns it.
 */
final class Workbench implements Journal, Journal.Listener {
  private static final long ANY_POSITION = 1L << Integer.SIZE;

  private final JournalSurvey survey;
  private final Log log;
  private @Nullable Replay replay;

  Workbench(JournalSurvey survey) throws IOException {
    this.survey = survey;
    log = Log.recover(this, this);
  }

  Log log() {
    return log;
  }

  void apply(long position, byte[] head, ByteBuffer body) {
    Objects.requireNonNull(replay).record(position, head, body);
  }

  @Override
  public void replay(Replay later, Listener listener) {
    replay = later;
  }

  @Override
  public byte[] read(long position) throws IOException {
    return survey.read(position);
  }

  @Override
  public long append(byte[] head, byte[] body) {
    return ANY_POSITION;
  }

  @Override
  public void commit() {}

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
  public Space space() {
    return Space.UNLIMITED;
  }

  @Override
  public void advanced() {}

  @Override
  public void failed(Throwable cause) {}

  @Override
  public void close() {}
}
