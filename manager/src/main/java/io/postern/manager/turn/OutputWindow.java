package io.postern.manager.turn;

import io.postern.transport.frame.Frame;
import io.postern.transport.memory.MemoryAccount;
import io.postern.transport.memory.MemoryBudget;
import io.postern.transport.memory.MemoryUse;
import io.postern.transport.message.Envelope;
import io.postern.transport.net.Transport;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Bounds the messages that are on their way out on one transport, whatever credit its peer has
 * granted. It counts the frames that wait for the journal and those that the socket has not taken.
 * A transport may have a quarter of what the budget has left for output, so one that stalls leaves
 * room for the others.
 *
 * <p>Owned by the core's thread.
 */
public final class OutputWindow {
  /** This much is part of what every connection is charged for. */
  private static final int INCLUDED_BYTES = 4096;

  private static final int MAX_BYTES = 8 * 1024 * 1024;
  private static final int FRAME_OVERHEAD = 100;

  private final Effects effects;
  private final MemoryBudget budget;
  private final Transport transport;
  private final MemoryAccount heldMemory;

  /** The retries of blocked writers. While there is any, no other writer may send. */
  private final Set<Runnable> blocked = new LinkedHashSet<>(2);

  private MemoryBudget.@Nullable MemoryRequest request;
  private long heldBytes;
  private long heldLongBytes;

  OutputWindow(Effects effects, MemoryBudget budget, Transport transport) {
    this.effects = effects;
    this.budget = budget;
    this.transport = transport;
    heldMemory = budget.account(MemoryUse.OUTBOUND);
  }

  /** The heap that a frame takes while it waits, on its way in or out. */
  public static long heapBytesOf(Frame frame) {
    Envelope message = frame.message();
    return FRAME_OVERHEAD + (message == null ? 0 : MemoryBudget.heapBytesOf(message.size()));
  }

  /** Counts a frame that waits for the journal, or with a sign of -1 one that no longer does. */
  void hold(Frame frame, int sign) {
    Envelope message = frame.message();
    long bytes = heapBytesOf(frame);
    if (message != null && bytes > budget.longMessageBytes()) {
      heldLongBytes += sign * bytes;
      if (sign > 0) {
        budget.outgoing().hold(message.bytes());
      } else {
        budget.outgoing().release(message.bytes());
      }
    } else {
      heldBytes += sign * bytes;
      heldMemory.set(heldBytes & -INCLUDED_BYTES);
    }
  }

  /**
   * Whether a message may be sent now.
   *
   * @param retry is run once, in a later turn, if the answer is no
   */
  public boolean hasRoomFor(int size, Runnable retry) {
    boolean first = blocked.isEmpty();
    if (first && fits(size)) {
      return true;
    }
    blocked.add(retry);
    if (first) {
      awaitRoom(size);
    }
    return false;
  }

  /** How many more bytes of short messages fit. */
  public long roomBytes() {
    return limitBytes(MemoryUse.OUTBOUND) - pendingBytes();
  }

  private long pendingBytes() {
    return heldBytes + heldLongBytes + transport.unsentBytes();
  }

  private long limitBytes(MemoryUse use) {
    return budget.hasWaiters(use) ? 0 : Math.min(MAX_BYTES, budget.roomBytes(use) / 4);
  }

  private boolean fits(int size) {
    long pending = pendingBytes();
    MemoryUse use = budget.useFor(MemoryUse.OUTBOUND, size);
    if (pending > INCLUDED_BYTES) {
      return pending + size <= limitBytes(use);
    }
    // A long message is not copied, and the read that brings it into memory asks for its room.
    return size <= INCLUDED_BYTES || use == MemoryUse.LONG_MESSAGES || budget.hasRoom(use, size);
  }

  private void awaitRoom(int size) {
    if (pendingBytes() > INCLUDED_BYTES) {
      effects.whenDurable(this::awaitSocket);
      return;
    }
    request =
        budget.request(
            MemoryUse.OUTBOUND,
            size,
            true,
            () -> {
              request = null;
              budget.charge(MemoryUse.OUTBOUND, -size);
              reopen();
            });
  }

  private void awaitSocket() {
    if (transport.unsentBytes() > 0) {
      transport.notifyWhenDrained();
    } else {
      reopen();
    }
  }

  /** Retries the blocked writers. The first probably filled the window, so it goes last. */
  public void reopen() {
    List<Runnable> retries = new ArrayList<>(blocked);
    blocked.clear();
    Collections.rotate(retries, -1);
    retries.forEach(Runnable::run);
  }

  /** The transport has ended. */
  public void close() {
    blocked.clear();
    if (request != null) {
      request.cancel();
    }
  }
}
