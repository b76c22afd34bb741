package io.postern.transport.frame;

import io.netty.buffer.ByteBuf;

/** A place in a consumer's deliveries. As a bound it takes in every tag up to and with its own. */
public record AckPosition(int consumer, long tag) {
  static void write(ByteBuf out, AckPosition position) {
    out.writeInt(position.consumer).writeLong(position.tag);
  }

  static AckPosition read(ByteBuf in) {
    return new AckPosition(in.readInt(), in.readLong());
  }
}
