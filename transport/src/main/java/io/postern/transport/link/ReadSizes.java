package io.postern.transport.link;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.netty.channel.AdaptiveRecvByteBufAllocator;
import io.netty.util.UncheckedBooleanSupplier;
import io.postern.transport.memory.MemoryBudget;
import io.postern.transport.memory.Use;

/**
 * Sizes the reads of a channel. What has been read cannot be put back, and may have to be kept or
 * answered, so reads are small while the budget has no room for input or for output.
 */
@SuppressWarnings("deprecation") // Handle is deprecated, and is what an allocator must return.
final class ReadSizes extends AdaptiveRecvByteBufAllocator {
  private static final int SMALLEST_BYTES = 4096;
  private static final int LARGEST_BYTES = 256 * 1024;

  /** TLS keeps the buffer of a read for as long as a record in it is incomplete. */
  private static final int LARGEST_TLS_BYTES = 64 * 1024;

  private static final int READS_A_TURN = 4;

  private final MemoryBudget budget;

  ReadSizes(MemoryBudget budget, boolean tls) {
    super(SMALLEST_BYTES, SMALLEST_BYTES, tls ? LARGEST_TLS_BYTES : LARGEST_BYTES);
    this.budget = budget;
    maxMessagesPerRead(READS_A_TURN * (tls ? LARGEST_BYTES / LARGEST_TLS_BYTES : 1));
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
          bytes <= SMALLEST_BYTES
              || (budget.hasRoom(Use.PAUSED_INPUT, bytes)
                  && budget.hasRoom(Use.INBOUND, 0)
                  && budget.hasRoom(Use.OUTBOUND, 0));
      return allocator.ioBuffer(room ? bytes : SMALLEST_BYTES);
    }

    @Override
    public boolean continueReading(UncheckedBooleanSupplier maybeMore) {
      return adaptive.continueReading(maybeMore);
    }
  }
}
