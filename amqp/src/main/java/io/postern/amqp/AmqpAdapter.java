package io.postern.amqp;

import io.netty.buffer.ByteBuf;
import io.postern.transport.Reason;
import io.postern.transport.frame.Frame;
import io.postern.transport.net.AdaptedSocket;
import io.postern.transport.net.ProtocolAdapter;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Cuts a client's bytes into protocol headers and frames. The engine gets only whole ones, so it
 * buffers nothing that has not been charged for. Owned by the socket's event loop.
 */
final class AmqpAdapter implements ProtocolAdapter {
  private static final int HEADER_BYTES = 8;
  private static final int PROTOCOL_ID_INDEX = 4;
  private static final byte SASL_PROTOCOL_ID = 3;
  private static final int HEADER_PREFIX = ('A' << 24) | ('M' << 16) | ('Q' << 8) | 'P';
  private static final byte[] SASL_HEADER = {'A', 'M', 'Q', 'P', SASL_PROTOCOL_ID, 1, 0, 0};
  private static final byte[] AMQP_HEADER = {'A', 'M', 'Q', 'P', 0, 1, 0, 0};

  private final AdaptedSocket socket;
  private @Nullable AmqpConnection connection;
  private boolean ended;

  AmqpAdapter(AdaptedSocket socket) {
    this.socket = socket;
  }

  @Override
  public int read(ByteBuf bytes) {
    if (connection == null && !ended && bytes.readableBytes() >= HEADER_BYTES) {
      begin(bytes);
    }
    AmqpConnection open = connection;
    while (open != null && !open.isClosed()) {
      if (open.isSuspended()) {
        return SUSPENDED;
      } else if (bytes.readableBytes() < HEADER_BYTES) {
        return HEADER_BYTES;
      }
      int declared = bytes.getInt(bytes.readerIndex());
      int length = declared == HEADER_PREFIX ? HEADER_BYTES : declared;
      if (length < HEADER_BYTES || length > open.maxFrameBytes()) {
        open.refuseFrame(Integer.toUnsignedLong(length));
      } else if (length > bytes.readableBytes()) {
        return length;
      } else {
        byte[] frame = new byte[length];
        bytes.readBytes(frame);
        open.read(frame);
      }
    }
    if (open != null || ended) {
      bytes.skipBytes(bytes.readableBytes());
    }
    return HEADER_BYTES;
  }

  /** An engine either needs SASL or has none, so the first header chooses the engine. */
  private void begin(ByteBuf bytes) {
    byte[] header = new byte[HEADER_BYTES];
    bytes.getBytes(bytes.readerIndex(), header);
    if (Arrays.equals(header, SASL_HEADER) || Arrays.equals(header, AMQP_HEADER)) {
      connection = new AmqpConnection(socket, header[PROTOCOL_ID_INDEX] == SASL_PROTOCOL_ID);
      return;
    }
    // Section 2.2: the answer to an unknown header is one that is known.
    ended = true;
    socket.send(SASL_HEADER, 0, HEADER_BYTES);
    socket.close(
        Reason.PROTOCOL_ERROR.because("A client asked for a protocol other than AMQP 1.0"));
  }

  @Override
  public void write(Frame frame) {
    if (connection != null) {
      connection.write(frame);
    }
  }

  @Override
  public void flush() {
    if (connection != null) {
      connection.flush();
    }
  }

  @Override
  public void end() {
    if (connection == null || !connection.owesRefusal()) {
      socket.close(Reason.CONNECTION_BROKEN.because("The queue manager closed it"));
    }
  }

  @Override
  public void closed() {
    ended = true;
    if (connection != null) {
      connection.closed();
    }
  }
}
