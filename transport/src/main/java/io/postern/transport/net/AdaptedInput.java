package io.postern.transport.net;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.postern.transport.memory.MemoryAccount;
import io.postern.transport.memory.MemoryBudget;
import io.postern.transport.memory.MemoryUse;
import org.jspecify.annotations.Nullable;

/**
 * Gathers the bytes that a {@link ProtocolAdapter} cannot take yet, within the memory budget. The
 * channel is not read while the adapter is suspended, or while a unit waits for its memory.
 *
 * <p>Owned by the channel's event loop.
 */
final class AdaptedInput {
  /** This much is part of what every connection is charged for. */
  private static final int INCLUDED_BYTES = 4096;

  private final Channel channel;
  private final ReadGate readGate;
  private final MemoryBudget budget;
  private final MemoryAccount unit;
  private final MemoryAccount suspendedMemory;
  private @Nullable ByteBuf leftOver;
  private MemoryBudget.@Nullable MemoryRequest request;
  private boolean suspended;
  private boolean closed;

  AdaptedInput(Channel channel, ReadGate readGate, MemoryBudget budget) {
    this.channel = channel;
    this.readGate = readGate;
    this.budget = budget;
    unit = budget.account(MemoryUse.INBOUND);
    suspendedMemory = budget.account(MemoryUse.PAUSED_INPUT);
  }

  /** Offers the adapter what was left over and these bytes, and keeps what it does not take. */
  void read(ByteBuf bytes, ProtocolAdapter adapter) {
    ByteBuf in = leftOver == null ? bytes : leftOver.writeBytes(bytes);
    int before = in.readerIndex();
    int unitBytes = suspended ? ProtocolAdapter.SUSPENDED : adapter.read(in);
    if (closed) {
      return;
    }
    if (leftOver == null || in.readerIndex() != before) {
      leftOver = in.isReadable() ? Unpooled.buffer(in.readableBytes()).writeBytes(in) : null;
      unit.set(0);
    }
    if (unitBytes == ProtocolAdapter.SUSPENDED && !suspended) {
      suspended = true;
      readGate.pause(true);
    } else if (unitBytes > INCLUDED_BYTES && unit.bytes() == 0 && request == null) {
      reserve(unitBytes);
    }
    suspendedMemory.set(
        leftOver != null && (suspended || request != null) ? leftOver.capacity() : 0);
  }

  private void reserve(int bytes) {
    if (budget.hasWaiters(MemoryUse.INBOUND) || !unit.tryAdd(bytes)) {
      readGate.pause(true);
      request =
          budget.request(
              MemoryUse.INBOUND, bytes, false, () -> Sockets.runOn(channel, () -> granted(bytes)));
    }
  }

  private void granted(int bytes) {
    request = null;
    if (!closed) {
      unit.set(bytes);
      suspendedMemory.set(0);
      readGate.pause(false);
    }
    budget.charge(MemoryUse.INBOUND, -bytes);
  }

  void resume(ProtocolAdapter adapter) {
    if (suspended) {
      suspended = false;
      readGate.pause(false);
      read(Unpooled.EMPTY_BUFFER, adapter);
    }
  }

  boolean holdsMemory() {
    return unit.bytes() > 0;
  }

  void close() {
    closed = true;
    leftOver = null;
    unit.set(0);
    suspendedMemory.set(0);
    if (request != null) {
      request.cancel();
    }
  }
}
