package io.postern.transport.net;

import io.netty.buffer.ByteBuf;
import io.postern.transport.frame.Frame;

/**
 * Speaks another protocol to one client, and frames to the core, which sees an ordinary {@link
 * Transport}. The socket's event loop makes all calls, and never one inside another. An exception
 * closes the socket.
 */
public interface ProtocolAdapter {
  /** The result of a {@link #read} that takes no more until {@link AdaptedSocket#resumeInput}. */
  int SUSPENDED = -1;

  /** A protocol that a queue manager serves on its port, if its module is on the class path. */
  interface Factory {
    /** The name that operators see. */
    String protocol();

    /** Begins its connections, inside TLS too. No frame may begin with it. */
    byte firstByte();

    ProtocolAdapter open(AdaptedSocket socket);
  }

  /**
   * Consumes the whole units of the protocol that have arrived.
   *
   * @return the length of the next unit as far as that is known, or {@link #SUSPENDED}
   */
  int read(ByteBuf bytes);

  /** Takes a frame of the core. Its message is charged until {@link AdaptedSocket#release}. */
  void write(Frame frame);

  /** Sends any output that it has kept back. */
  void flush();

  /** The core has closed its end. The adapter closes the socket once it has told the client why. */
  void end();

  /** The socket has closed. */
  void closed();
}
