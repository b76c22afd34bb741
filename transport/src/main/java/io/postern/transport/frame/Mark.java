package io.postern.transport.frame;

import io.netty.buffer.ByteBuf;

/** A place in a consumer's deliveries. As a bound it takes in every tag up to and with its own. */
public record Mark(int consumer, long tag) {
  static void write(ByteBuf out, Mark mark) {
    out.writeInt(mark.consumer).writeLong(mark.tag);
  }

  static Mark read(ByteBuf in) {
    return new Mark(in.readInt(), in.readLong());
  }
}
