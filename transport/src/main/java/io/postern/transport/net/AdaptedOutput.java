package io.postern.transport.net;

import io.postern.transport.frame.Frame;
import io.postern.transport.memory.MemoryAccount;
import io.postern.transport.memory.MemoryBudget;
import io.postern.transport.memory.MemoryUse;
import io.postern.transport.message.Envelope;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The core's frames on their way to a {@link ProtocolAdapter}, and the memory of the messages that
 * it has not yet sent. Any thread may call it.
 */
final class AdaptedOutput {
  private static final int MESSAGE_OVERHEAD = 100;

  private final MemoryBudget budget;
  private final MemoryAccount shortMessages;
  private final List<byte[]> longMessages = new ArrayList<>(0);
  private final ArrayDeque<Frame> frames = new ArrayDeque<>(4);
  private long heldBytes;
  private long parkedBytes;
  private @Nullable Runnable onEmpty;
  private boolean closed;

  AdaptedOutput(MemoryBudget budget) {
    this.budget = budget;
    shortMessages = budget.account(MemoryUse.OUTBOUND);
  }

  synchronized void add(Frame frame) {
    if (!closed) {
      frames.add(frame);
      Envelope message = frame.message();
      if (message != null) {
        count(message, 1);
      }
    }
  }

  synchronized @Nullable Frame poll() {
    return frames.poll();
  }

  synchronized void release(Envelope message) {
    if (!closed) {
      count(message, -1);
      announceIfEmpty();
    }
  }

  static long bytesOf(Envelope message) {
    return MESSAGE_OVERHEAD + MemoryBudget.heapBytesOf(message.size());
  }

  private void count(Envelope message, int sign) {
    long bytes = bytesOf(message);
    heldBytes += sign * bytes;
    if (bytes <= budget.longMessageBytes()) {
      shortMessages.add(sign * bytes);
    } else if (sign > 0) {
      longMessages.add(message.bytes());
      budget.outgoing().hold(message.bytes());
    } else {
      longMessages.remove(message.bytes());
      budget.outgoing().release(message.bytes());
    }
  }

  synchronized long heldBytes() {
    return heldBytes;
  }

  synchronized void addParked(long bytes) {
    parkedBytes += bytes;
    announceIfEmpty();
  }

  /** The held bytes that wait only for the socket. */
  synchronized long movingBytes() {
    return Math.max(0, heldBytes - parkedBytes);
  }

  /** Runs a task once every held message is parked, in place of any earlier task. */
  synchronized void whenEmpty(Runnable task) {
    onEmpty = task;
    announceIfEmpty();
  }

  private void announceIfEmpty() {
    Runnable task = onEmpty;
    if (task != null && movingBytes() == 0) {
      onEmpty = null;
      task.run();
    }
  }

  synchronized void close() {
    closed = true;
    frames.clear();
    shortMessages.set(0);
    longMessages.forEach(budget.outgoing()::release);
    longMessages.clear();
    heldBytes = 0;
    parkedBytes = 0;
  }
}
