package io.postern.transport.net;

import static org.assertj.core.api.Assertions.assertThat;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.postern.transport.Refusal;
import io.postern.transport.codec.FrameCodec;
import io.postern.transport.frame.ChannelFrame.Transfer;
import io.postern.transport.frame.Frame;
import io.postern.transport.memory.MemoryBudget;
import io.postern.transport.memory.MemoryUse;
import io.postern.transport.message.Envelope;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** What an I/O loop reads ahead of the main loop while the budget has no room for input. */
@Timeout(60)
class HandOffTest implements Transport.Listener {
  private static final int FRAMES = 40;
  private static final int FRAME_BYTES = 1000;
  private static final int SMALLEST_READ_BYTES = 4096;

  private final BlockingQueue<Integer> batchSizes = new LinkedBlockingQueue<>();
  private int batchSize;

  @Test
  void withoutRoomABatchHoldsOnlyOneSmallRead() throws Exception {
    MemoryBudget budget = new MemoryBudget(64 << 20);
    budget.charge(MemoryUse.INBOUND, budget.limitBytes(MemoryUse.INBOUND) + 1);
    try (Sockets sockets = Sockets.preferNative("hand-off", 1, budget);
        ServerSocket port = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      InetSocketAddress address = (InetSocketAddress) port.getLocalSocketAddress();
      sockets.connect(address, null, 30_000, transport -> this).get().establish(600_000);
      try (Socket peer = port.accept()) {
        peer.getOutputStream().write(transfers());

        for (int received = 0; received < FRAMES; ) {
          int size = batchSizes.take();
          // The first frame may have begun in the read before.
          assertThat(size).isLessThanOrEqualTo(SMALLEST_READ_BYTES / FRAME_BYTES + 1);
          received += size;
        }
      }
    }
  }

  private static byte[] transfers() {
    Envelope message = Samples.messageOf(new byte[FRAME_BYTES]);
    ByteBuf out = Unpooled.buffer();
    for (int i = 0; i < FRAMES; i++) {
      ByteBuf fields = Unpooled.buffer();
      FrameCodec.write(fields, new Transfer(i, message));
      out.writeInt(fields.readableBytes()).writeInt(message.size());
      out.writeBytes(fields).writeBytes(message.bytes());
    }
    return ByteBufUtil.getBytes(out);
  }

  @Override
  public void received(Frame frame) {
    batchSize++;
  }

  @Override
  public void readComplete() {
    batchSizes.add(batchSize);
    batchSize = 0;
  }

  @Override
  public void closed(Refusal why) {}
}
