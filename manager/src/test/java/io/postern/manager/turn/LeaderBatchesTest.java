package io.postern.manager.turn;

import static org.assertj.core.api.Assertions.assertThat;

import io.postern.manager.state.DurableState;
import io.postern.manager.state.Log;
import io.postern.store.Journal;
import io.postern.store.JournalSnapshot;
import io.postern.store.ReplicaJournal;
import io.postern.store.SpaceWait;
import io.postern.transport.memory.MemoryBudget;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Queue;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A leader's journal proposes the batches that it has held back only when it is submitted to. */
class LeaderBatchesTest implements Journal.JournalListener {
  @TempDir Path temp;

  @Test
  void aSmallOpenBatchDoesNotWaitForOneThatWasNeverProposed() throws IOException {
    Path snapshot = temp.resolve("snapshot");
    JournalSnapshot.ofLoneJournal(temp.resolve("empty"), snapshot);
    Queue<byte[]> proposed = new ArrayDeque<>();
    try (ReplicaJournal local =
        ReplicaJournal.load(
            snapshot, temp.resolve("journal"), (position, head, body) -> {}, new SpaceWait())) {
      Journal journal = local.lead(proposed::add, () -> Long.MAX_VALUE, this);
      Log log = new Log(new DurableState(), journal, MemoryBudget.forHeap(64 << 20));
      Effects effects = new Effects(log, new GroupCommitWindow(System::nanoTime));
      byte[] large = new byte[Journal.SMALL_BATCH_BYTES + 1];
      for (int i = 0; i < 5; i++) {
        log.writeFragment(large, 0, large.length);
        effects.submit();
      }
      log.writeFragment(new byte[1], 0, 1);
      while (effects.submit() != Long.MAX_VALUE || !proposed.isEmpty()) {
        if (!proposed.isEmpty()) {
          local.apply(ByteBuffer.wrap(proposed.remove()));
        }
        effects.release();
      }
      assertThat(journal.durable()).isEqualTo(log.last());
    }
  }

  @Override
  public void advanced() {}

  @Override
  public void failed(Throwable cause) {
    throw new AssertionError(cause);
  }
}
