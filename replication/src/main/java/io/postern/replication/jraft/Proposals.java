package io.postern.replication.jraft;

import com.alipay.sofa.jraft.Closure;
import com.alipay.sofa.jraft.core.NodeImpl;
import com.alipay.sofa.jraft.entity.LogEntry;
import com.alipay.sofa.jraft.entity.Task;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;

/**
 * Feeds one term's entries to JRaft. An overloaded JRaft refuses an entry and may take the next,
 * which would leave a gap. So entries wait here while too many are on their way to the local disk.
 * Any thread may call it.
 */
final class Proposals {
  static final int MAX_ENTRY_BYTES = 4 << 20;

  private static final int MAX_UNSTORED_ENTRIES = JRaftSetup.RING_BUFFER_SLOTS / 4;
  private static final long MAX_UNSTORED_BYTES = 8 << 20;

  private final NodeImpl node;
  private final long term;
  private final Closure onRefusal;
  private final Queue<byte[]> waiting = new ArrayDeque<>();
  private int unstoredEntries;
  private long unstoredBytes;
  private boolean closed;

  Proposals(NodeImpl node, long term) {
    this.node = node;
    this.term = term;
    onRefusal = status -> close();
  }

  long term() {
    return term;
  }

  synchronized void add(byte[] entry) {
    if (!closed) {
      waiting.add(entry);
      feed();
    }
  }

  /** These entries have reached the local disk. */
  synchronized void stored(List<LogEntry> entries) {
    for (LogEntry entry : entries) {
      if (entry.getId().getTerm() == term && entry.getData().hasRemaining()) {
        unstoredEntries--;
        unstoredBytes -= entry.getData().remaining();
      }
    }
    feed();
  }

  private void feed() {
    while (!waiting.isEmpty()
        && unstoredEntries < MAX_UNSTORED_ENTRIES
        && unstoredBytes < MAX_UNSTORED_BYTES) {
      byte[] entry = waiting.remove();
      unstoredEntries++;
      unstoredBytes += entry.length;
      node.apply(new Task(ByteBuffer.wrap(entry), onRefusal, term));
    }
  }

  /** Refuses the entries that wait, and all later ones. */
  synchronized void close() {
    closed = true;
    waiting.clear();
  }

  synchronized boolean isClosed() {
    return closed;
  }

  /** Whether every entry that JRaft was given is in the log. */
  synchronized boolean isDrained() {
    return unstoredEntries == 0;
  }
}
