package io.postern.transport.net;

import java.io.IOException;
import java.nio.ByteBuffer;

/** A channel's socket, for writing past its pipeline. */
interface RawSocket {
  /** Writes what it can without waiting, which may be nothing, and says how much that was. */
  int write(ByteBuffer bytes) throws IOException;
}
