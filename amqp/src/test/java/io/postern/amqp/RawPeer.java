package io.postern.amqp;

import java.io.BufferedInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.SocketException;
import java.net.SocketTimeoutException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import javax.net.SocketFactory;
import org.apache.qpid.protonj2.buffer.ProtonBuffer;
import org.apache.qpid.protonj2.buffer.ProtonBufferAllocator;
import org.apache.qpid.protonj2.codec.CodecFactory;
import org.apache.qpid.protonj2.codec.Decoder;
import org.apache.qpid.protonj2.codec.Encoder;
import org.apache.qpid.protonj2.types.messaging.Source;
import org.apache.qpid.protonj2.types.messaging.Target;
import org.apache.qpid.protonj2.types.security.SaslPerformative;
import org.apache.qpid.protonj2.types.transport.Attach;
import org.apache.qpid.protonj2.types.transport.Begin;
import org.apache.qpid.protonj2.types.transport.Flow;
import org.apache.qpid.protonj2.types.transport.Open;
import org.apache.qpid.protonj2.types.transport.Role;
import org.apache.qpid.protonj2.types.transport.Transfer;

/** A client that writes any bytes, and reads the performatives that come back. */
final class RawPeer implements AutoCloseable {
  static final byte[] AMQP_HEADER = {'A', 'M', 'Q', 'P', 0, 1, 0, 0};
  static final byte[] SASL_HEADER = {'A', 'M', 'Q', 'P', 3, 1, 0, 0};

  static final Object NOTHING = new Object();

  private final Socket socket;
  private final DataInputStream in;

  RawPeer(int port) throws IOException {
    this(SocketFactory.getDefault(), port);
  }

  RawPeer(SocketFactory sockets, int port) throws IOException {
    socket = sockets.createSocket(InetAddress.getLoopbackAddress(), port);
    socket.setSoTimeout(Served.PATIENCE_MS);
    socket.setTcpNoDelay(true);
    in = new DataInputStream(new BufferedInputStream(socket.getInputStream()));
  }

  /** Opens a connection with no SASL, and begins a session on channel 0. */
  RawPeer begin() throws IOException {
    write(AMQP_HEADER, frame(new Open().setContainerId("raw")), frame(session()));
    await(Begin.class);
    return this;
  }

  static Begin session() {
    return new Begin().setNextOutgoingId(0).setIncomingWindow(100_000).setOutgoingWindow(100_000);
  }

  static Attach sender(int handle, String address) {
    return new Attach()
        .setName("s" + handle)
        .setHandle(handle)
        .setRole(Role.SENDER)
        .setInitialDeliveryCount(0)
        .setTarget(new Target().setAddress(address));
  }

  static Attach receiver(int handle, String address) {
    return new Attach()
        .setName("r" + handle)
        .setHandle(handle)
        .setRole(Role.RECEIVER)
        .setSource(new Source().setAddress(address));
  }

  static Flow credit(int handle, int credit) {
    return new Flow()
        .setIncomingWindow(100_000)
        .setNextOutgoingId(0)
        .setOutgoingWindow(100_000)
        .setHandle(handle)
        .setLinkCredit(credit);
  }

  static Transfer transfer(int handle, int id) {
    return new Transfer().setHandle(handle).setDeliveryId(id).setDeliveryTag(new byte[] {1});
  }

  static byte[] encode(Object value) {
    Encoder encoder =
        value instanceof SaslPerformative
            ? CodecFactory.getSaslEncoder()
            : CodecFactory.getEncoder();
    ProtonBuffer out = ProtonBufferAllocator.defaultAllocator().allocate();
    encoder.writeObject(out, encoder.newEncoderState(), value);
    return Buffers.toArray(out);
  }

  static byte[] frame(Object performative) {
    return frame(performative, new byte[0]);
  }

  static byte[] frame(Object performative, byte[] payload) {
    return framed(performative instanceof SaslPerformative, encode(performative), payload);
  }

  static byte[] framed(boolean sasl, byte[] body, byte[] payload) {
    ByteBuffer frame = ByteBuffer.allocate(8 + body.length + payload.length);
    frame.putInt(frame.capacity()).put((byte) 2).put((byte) (sasl ? 1 : 0)).putShort((short) 0);
    return frame.put(body).put(payload).array();
  }

  /** Writes, unless the queue manager has hung up. */
  RawPeer write(byte[]... parts) throws IOException {
    ByteArrayOutputStream all = new ByteArrayOutputStream();
    Stream.of(parts).forEach(all::writeBytes);
    try {
      all.writeTo(socket.getOutputStream());
      return this;
    } catch (SocketException hungUp) {
      return this;
    }
  }

  /** The next performative, or for a header or an empty frame its length. Null at the end. */
  Object read() throws IOException {
    try {
      int length = in.readInt();
      boolean header = length == ByteBuffer.wrap(AMQP_HEADER).getInt();
      byte[] rest = new byte[header ? 4 : length - 4];
      in.readFully(rest);
      if (rest.length == 4) {
        return length;
      }
      Decoder decoder = rest[1] == 1 ? CodecFactory.getSaslDecoder() : CodecFactory.getDecoder();
      return decoder.readObject(Buffers.wrap(rest, 4, rest.length - 4), decoder.newDecoderState());
    } catch (EOFException | SocketException ended) {
      return null;
    }
  }

  /** As {@link #read}, but {@link #NOTHING} if no frame begins in time. */
  Object readWithin(int timeoutMs) throws IOException {
    try {
      socket.setSoTimeout(timeoutMs);
      in.mark(1);
      in.read();
      in.reset();
    } catch (SocketTimeoutException silent) {
      return NOTHING;
    } catch (SocketException ended) {
      return null;
    } finally {
      socket.setSoTimeout(Served.PATIENCE_MS);
    }
    return read();
  }

  <T> T await(Class<T> type) throws IOException {
    for (Object next = read(); next != null; next = read()) {
      if (type.isInstance(next)) {
        return type.cast(next);
      }
    }
    throw new AssertionError("The connection ended with no " + type.getSimpleName());
  }

  /** All that comes until the queue manager hangs up. */
  List<Object> readToEnd() throws IOException {
    List<Object> all = new ArrayList<>();
    for (Object next = read(); next != null; next = read()) {
      all.add(next);
    }
    return all;
  }

  void stopWriting() throws IOException {
    try {
      socket.shutdownOutput();
    } catch (SocketException hungUp) {
      socket.close();
    }
  }

  @Override
  public void close() throws IOException {
    socket.close();
  }
}
