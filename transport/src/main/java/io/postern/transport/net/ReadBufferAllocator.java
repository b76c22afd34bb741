package io.postern.transport.net;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.netty.channel.AdaptiveRecvByteBufAllocator;
import io.netty.util.UncheckedBooleanSupplier;
import io.postern.transport.memory.MemoryBudget;
import io.postern.transport.memory.MemoryUse;

/**
 * Sizes a channel's reads. Input that has been read must be buffered or answered, so reads are
 * small while the budget has no room for input or output.
 */
@SuppressWarnings("deprecation") // Handle is deprecated, and is what an allocator must return.
final class ReadBufferAllocator extends AdaptiveRecvByteBufAllocator {
  private static final int MIN_BYTES = 4096;
  private static final int MAX_BYTES = 256 * 1024;

  /** TLS keeps the buffer of a read for as long as a record in it is incomplete. */
  private static final int MAX_TLS_BYTES = 64 * 1024;

  private static final int READS_PER_TURN = 4;

  private final MemoryBudget budget;

  ReadBufferAllocator(MemoryBudget budget, boolean tls) {
    super(MIN_BYTES, MIN_BYTES, tls ? MAX_TLS_BYTES : MAX_BYTES);
    this.budget = budget;
    maxMessagesPerRead(READS_PER_TURN * (tls ? MAX_BYTES / MAX_TLS_BYTES : 1));
  }

  @Override
  public Handle newHandle() {
    return new Capped((ExtendedHandle) super.newHandle());
  }

  private final class Capped extends DelegatingHandle implements ExtendedHandle {
    private final ExtendedHandle adaptive;

    Capped(ExtendedHandle adaptive) {
      super(adaptive);
      this.adaptive = adaptive;
    }

    @Override
    public ByteBuf allocate(ByteBufAllocator allocator) {
      int bytes = guess();
      boolean room =
          bytes <= MIN_BYTES
              || (budget.hasRoom(MemoryUse.PAUSED_INPUT, bytes)
                  && budget.hasRoom(MemoryUse.INBOUND, 0)
                  && budget.hasRoom(MemoryUse.OUTBOUND, 0));
      return allocator.ioBuffer(room ? bytes : MIN_BYTES);
    }

    @Override
    public boolean continueReading(UncheckedBooleanSupplier maybeMore) {
      return adaptive.continueReading(maybeMore);
    }
  }
}
