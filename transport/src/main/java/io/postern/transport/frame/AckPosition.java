package io.postern.transport.frame;

import io.netty.buffer.ByteBuf;

/**
 * One delivery of a consumer. As a cumulative acknowledgement it covers all tags up to and
 * including this one.
 */
public record AckPosition(int consumer, long tag) {
  static void write(ByteBuf out, AckPosition position) {
    out.writeInt(position.consumer).writeLong(position.tag);
  }

  static AckPosition read(ByteBuf in) {
    return new AckPosition(in.readInt(), in.readLong());
  }
}
