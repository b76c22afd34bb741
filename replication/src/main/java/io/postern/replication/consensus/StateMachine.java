package io.postern.replication.consensus;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/** What a replica does with the agreed log. Calls come one at a time, in the log's order. */
public interface StateMachine extends Replayer {
  /**
   * Saves the state as of the last entry applied, while later ones go on being applied.
   *
   * @return completes when the files are on disk, with each one's name and an identity. Files with
   *     the same name and identity are interchangeable between the replicas of one group. A file
   *     must not change afterwards.
   */
  CompletableFuture<Map<String, String>> save(Path snapshot);

  /**
   * The snapshot last saved has replaced the one before it, which is deleted as soon as no other
   * replica is copying it. Any thread may call this, at any time.
   */
  void saved();

  /**
   * This replica leads. Every entry of earlier terms has been applied, and a commit needs a
   * majority of the replicas that vote. It comes at most once a term.
   */
  void elected(long term) throws IOException;

  /** It leads no longer. Entries that it proposed may still be applied, or may never be. */
  void deposed(String why) throws IOException;

  /** The group's leader or its replicas have changed. Any thread may call this, at any time. */
  void groupChanged();

  /** The engine has stopped for good. Any thread may call this, at any time. */
  void failed(Throwable cause);
}
