package io.postern.replication.consensus;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;

/** Takes a snapshot and the entries that follow it, one call at a time, in the log's order. */
public interface Replayer {
  /**
   * Replaces all state with a snapshot's. It comes before the first entry, and again whenever this
   * replica has fallen too far behind.
   *
   * @param snapshot a folder of files that may be linked to, and must not change
   */
  void load(Path snapshot) throws IOException;

  /**
   * Applies a committed entry.
   *
   * @param entry has an array, which may be kept
   * @return whether a snapshot should be saved at exactly this entry. That waits for the last one
   *     to be in place. It is skipped only while one is coming from the leader, or if the disk has
   *     no room even for a list of files.
   */
  boolean apply(ByteBuffer entry) throws IOException;
}
