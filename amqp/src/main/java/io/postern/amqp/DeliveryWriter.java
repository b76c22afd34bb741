package io.postern.amqp;

import io.postern.amqp.message.MessageEncoder;
import io.postern.transport.Reason;
import io.postern.transport.frame.ManagerFrame.Deliver;
import io.postern.transport.message.Envelope;
import io.postern.transport.net.AdaptedSocket;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.function.BiConsumer;
import java.util.function.LongConsumer;
import org.apache.qpid.protonj2.buffer.ProtonBuffer;
import org.apache.qpid.protonj2.engine.OutgoingDelivery;
import org.apache.qpid.protonj2.engine.Sender;
import org.apache.qpid.protonj2.types.UnsignedLong;

/**
 * Writes a consumer's deliveries in order, as far as its link, its session's window and the socket
 * allow. A long message goes in slices. Owned by the socket's event loop.
 */
final class DeliveryWriter {
  private static final int SLICE_BYTES = 256 * 1024;

  private final AdaptedSocket socket;
  private final Sender sender;
  private final BiConsumer<Deliver, OutgoingDelivery> onBegin;
  private final Runnable retry;

  /** The first may have been written in part. */
  private final ArrayDeque<Deliver> waiting = new ArrayDeque<>(2);

  /** What is left to write of the first, once it has begun. */
  private final ArrayDeque<ByteBuffer> pieces = new ArrayDeque<>(3);

  private long waitingBytes;
  private long parkedBytes;
  private long copiedBytes;
  private boolean awaitingSocket;

  /**
   * Starts with no deliveries.
   *
   * @param onBegin is called before a delivery's first transfer
   * @param retry is run when the socket takes more
   */
  DeliveryWriter(
      AdaptedSocket socket,
      Sender sender,
      BiConsumer<Deliver, OutgoingDelivery> onBegin,
      Runnable retry) {
    this.socket = socket;
    this.sender = sender;
    this.onBegin = onBegin;
    this.retry = retry;
  }

  void add(Deliver delivery) {
    waiting.add(delivery);
    waitingBytes += AdaptedSocket.bytesOf(delivery.message());
  }

  int waiting() {
    return waiting.size();
  }

  /** Throws a refusal if the next message cannot go on this link. */
  void write() {
    while (!waiting.isEmpty() && !awaitingSocket && sender.isSendable()) {
      if (socket.backlogBytes() > SLICE_BYTES) {
        awaitingSocket = true;
        socket.whenDrained(this::drained);
      } else {
        if (pieces.isEmpty()) {
          begin(waiting.element());
        }
        writeSlice();
      }
    }
    park(waiting.isEmpty() || sender.isSendable() ? 0 : waitingBytes);
  }

  /** Whether deliveries wait for the client to open its session's window, or to give credit. */
  boolean isParked() {
    return parkedBytes > 0;
  }

  private void park(long bytes) {
    if (bytes != parkedBytes) {
      socket.addParked(bytes - parkedBytes);
      parkedBytes = bytes;
    }
  }

  private void drained() {
    awaitingSocket = false;
    retry.run();
  }

  @SuppressWarnings("ByteBufferBackingArray") // It only tells a view of the message from a copy.
  private void begin(Deliver delivery) {
    Envelope message = delivery.message();
    pieces.addAll(MessageEncoder.encode(message, delivery.count(), System.currentTimeMillis()));
    long length = 0;
    long copied = 0;
    for (ByteBuffer piece : pieces) {
      length += piece.remaining();
      copied += piece.array() == message.bytes() ? 0 : piece.remaining();
    }
    UnsignedLong limit = sender.getRemoteMaxMessageSize();
    if (limit != null && limit.longValue() > 0 && length > limit.longValue()) {
      throw Reason.MSG_TOO_BIG_FOR_CHANNEL.because(
          "The next message has %s bytes, and the link's max-message-size is %s"
              .formatted(length, limit));
    }
    if (copied > SLICE_BYTES) {
      copiedBytes = copied;
      socket.addGathered(copied);
    }
    onBegin.accept(delivery, sender.next());
  }

  private void writeSlice() {
    ByteBuffer piece = pieces.element();
    int length = Math.min(SLICE_BYTES, piece.remaining());
    ProtonBuffer slice =
        Buffers.wrap(piece.array(), piece.arrayOffset() + piece.position(), length);
    OutgoingDelivery delivery = sender.current();
    delivery.streamBytes(slice, pieces.size() == 1 && length == piece.remaining());
    piece.position(piece.position() + length - slice.getReadableBytes());
    if (!delivery.isPartial()) {
      finishFirst();
    } else if (!piece.hasRemaining()) {
      pieces.remove();
    }
  }

  private void finishFirst() {
    pieces.clear();
    socket.addGathered(-copiedBytes);
    copiedBytes = 0;
    release(waiting.remove());
  }

  private void release(Deliver delivery) {
    waitingBytes -= AdaptedSocket.bytesOf(delivery.message());
    park(Math.min(parkedBytes, waitingBytes));
    socket.release(delivery.message());
  }

  /** Drops the newest deliveries until this many are left, and passes on their tags. */
  void dropBeyond(int count, LongConsumer dropped) {
    while (waiting.size() > Math.max(count, pieces.isEmpty() ? 0 : 1)) {
      Deliver last = waiting.removeLast();
      release(last);
      dropped.accept(last.tag());
    }
  }

  void dropAll() {
    while (!waiting.isEmpty()) {
      finishFirst();
    }
  }
}
