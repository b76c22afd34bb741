package io.postern.transport.net;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;

/** Writes the encoding that keys and certificates have (X.690). Java has no public API for it. */
public final class Der {
  public static final int SEQUENCE = 0x30;

  private Der() {}

  /** An element whose content, of less than 64 KB, is these parts. */
  public static byte[] der(int tag, byte[]... parts) {
    ByteBuf content = Unpooled.wrappedBuffer(parts);
    int length = content.readableBytes();
    ByteBuf out = Unpooled.buffer().writeByte(tag);
    if (length < 0x80) {
      out.writeByte(length);
    } else if (length < 0x100) {
      out.writeByte(0x81).writeByte(length);
    } else {
      out.writeByte(0x82).writeShort(length);
    }
    return ByteBufUtil.getBytes(out.writeBytes(content));
  }
}
