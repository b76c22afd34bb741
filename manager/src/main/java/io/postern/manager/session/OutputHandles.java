package io.postern.manager.session;

import io.postern.manager.queue.Handle;
import io.postern.manager.queue.LocalQueue;
import io.postern.manager.queue.QueueSender;
import io.postern.manager.transaction.Transaction;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The queues that one session has sent to. The protocol has no producers, so a handle lasts from
 * the first send until the session ends, or until so many other queues have been used since.
 *
 * <p>Owned by the core's thread.
 */
final class OutputHandles {
  private static final int MAX_HANDLES = 32;
  private static final int HANDLE_BYTES = 200;

  private final HandleMemory memory;
  private final Transaction work;

  /** The least recently used is first. */
  private final Map<LocalQueue, Output> open = new LinkedHashMap<>(2, 0.75f, true);

  private @Nullable Output last;

  private final class Output implements QueueSender {
    final LocalQueue queue;
    long sent;

    Output(LocalQueue queue) {
      this.queue = queue;
    }

    @Override
    public Handle handle() {
      return new Handle(
          queue.name(), work.owner(), Handle.Access.OUTPUT, "", sent, 0, work.hasSends());
    }

    @Override
    public void queueDeleted() {
      close(this);
    }
  }

  OutputHandles(HandleMemory memory, Transaction work) {
    this.memory = memory;
    this.work = work;
  }

  /** Counts a send. It never refuses one: with no room for a handle, the sender is not shown. */
  void sent(LocalQueue queue) {
    if (last == null || last.queue != queue) {
      last = handleFor(queue);
    }
    if (last != null) {
      last.sent++;
    }
  }

  private @Nullable Output handleFor(LocalQueue queue) {
    Output output = open.get(queue);
    if (output != null) {
      return output;
    }
    if (open.size() == MAX_HANDLES) {
      close(open.values().iterator().next());
    }
    if (!memory.tryCharge(HANDLE_BYTES)) {
      return null;
    }
    output = new Output(queue);
    open.put(queue, output);
    queue.addSender(output);
    return output;
  }

  private void close(Output output) {
    open.remove(output.queue);
    output.queue.removeSender(output);
    memory.release(HANDLE_BYTES);
    last = null;
  }

  void closeAll() {
    List.copyOf(open.values()).forEach(this::close);
  }
}
