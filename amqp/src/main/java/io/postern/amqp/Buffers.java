package io.postern.amqp;

import org.apache.qpid.protonj2.buffer.ProtonBuffer;
import org.apache.qpid.protonj2.buffer.impl.ProtonByteArrayBuffer;
import org.jspecify.annotations.Nullable;

/** Moves between arrays and protonj2's buffers. */
final class Buffers {
  private Buffers() {}

  /** A view, which the engine shares instead of copying because it is read-only. */
  static ProtonBuffer wrap(byte[] bytes, int offset, int length) {
    return new ProtonByteArrayBuffer(bytes, offset, length, length)
        .setWriteOffset(length)
        .convertToReadOnly();
  }

  static byte[] toArray(@Nullable ProtonBuffer buffer) {
    if (buffer == null) {
      return new byte[0];
    }
    byte[] bytes = new byte[buffer.getReadableBytes()];
    buffer.copyInto(buffer.getReadOffset(), bytes, 0, bytes.length);
    return bytes;
  }
}
