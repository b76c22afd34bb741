package io.postern.transport.net;

import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandler;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/**
 * Waits for an accepted channel's first byte, and passes the channel to the protocol that it
 * begins. One serves a whole port, on any of its loops.
 */
@ChannelHandler.Sharable
final class ProtocolDetector extends ChannelInboundHandlerAdapter {
  private static final int TIMEOUT_S = 10;

  /** No connection limit has counted these yet. */
  private static final int MAX_SILENT = 1024;

  private final PortProtocol other;
  private final ChannelHandler frames;
  private final Consumer<Channel> tune;

  /** The channels that have sent nothing, oldest first, each with its timeout. */
  private final Map<Channel, Future<?>> silent = new LinkedHashMap<>();

  /** {@code frames} takes every other channel, and is told that it has just become active. */
  ProtocolDetector(PortProtocol other, ChannelHandler frames, Consumer<Channel> tune) {
    this.other = other;
    this.frames = frames;
    this.tune = tune;
  }

  @Override
  public void channelActive(ChannelHandlerContext context) {
    Channel channel = context.channel();
    // Netty keeps the buffer allocator of a channel's first read.
    tune.accept(channel);
    Channel oldest = null;
    synchronized (silent) {
      silent.put(
          channel, context.executor().schedule(() -> channel.close(), TIMEOUT_S, TimeUnit.SECONDS));
      if (silent.size() > MAX_SILENT) {
        oldest = silent.keySet().iterator().next();
        forget(oldest);
      }
    }
    if (oldest != null) {
      oldest.close();
    }
  }

  @Override
  public void channelRead(ChannelHandlerContext context, Object message) {
    Channel channel = context.channel();
    forget(channel);
    channel.pipeline().remove(this);
    ByteBuf bytes = (ByteBuf) message;
    if (bytes.getByte(bytes.readerIndex()) == other.firstByte()) {
      other.handler().accept(channel);
    } else {
      channel.pipeline().addLast(frames).fireChannelActive();
    }
    channel.pipeline().fireChannelRead(bytes);
  }

  @Override
  public void channelInactive(ChannelHandlerContext context) {
    forget(context.channel());
  }

  @Override
  public void exceptionCaught(ChannelHandlerContext context, Throwable error) {
    context.close();
  }

  private void forget(Channel channel) {
    synchronized (silent) {
      Future<?> timeout = silent.remove(channel);
      if (timeout != null) {
        timeout.cancel(false);
      }
    }
  }
}
