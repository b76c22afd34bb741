package io.postern.replication.peer;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelPipeline;
import io.netty.handler.codec.ByteToMessageDecoder;
import java.util.List;

/**
 * The first bytes of a connection, which agree on TLS. The dialer sends the magic bytes and 1 if it
 * wants TLS, else 0. The acceptor answers 1 if either wants it. The channel's loop owns it.
 */
final class Opening extends ByteToMessageDecoder {
  /** As the length of a client's frame this is negative, and no TLS record begins so. */
  static final byte[] MAGIC = {(byte) 0x89, 'P', 'O', 'S', 'T', 'R', 'E', 'P'};

  private final boolean dialed;
  private final boolean wantsTls;
  private final KeyProof proof;

  Opening(boolean dialed, boolean wantsTls, KeyProof proof) {
    this.dialed = dialed;
    this.wantsTls = wantsTls;
    this.proof = proof;
  }

  @Override
  public void handlerAdded(ChannelHandlerContext context) {
    if (dialed) {
      context.writeAndFlush(context.alloc().buffer().writeBytes(MAGIC).writeBoolean(wantsTls));
    }
  }

  @Override
  protected void decode(ChannelHandlerContext context, ByteBuf in, List<Object> out) {
    if (in.readableBytes() <= (dialed ? 0 : MAGIC.length)) {
      return;
    }
    boolean hasMagic = dialed || in.readSlice(MAGIC.length).equals(Unpooled.wrappedBuffer(MAGIC));
    byte choice = in.readByte();
    if (!hasMagic || (choice != 0 && choice != 1) || (dialed && wantsTls && choice == 0)) {
      in.skipBytes(in.readableBytes());
      throw new Rejection("it does not answer as a replica does");
    }
    boolean tls = wantsTls || choice == 1;
    if (!dialed) {
      context.writeAndFlush(context.alloc().buffer(1).writeBoolean(tls));
    }
    ChannelPipeline pipeline = context.pipeline();
    if (tls) {
      pipeline.addAfter(context.name(), null, PeerTls.handler(dialed, context.alloc()));
    }
    proof.challenge();
    pipeline.remove(this);
  }
}
