package io.postern.transport.net;

import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;

/**
 * Stops a port from accepting faster than the main loop can admit or refuse, which would use up the
 * process's file descriptors. After each few sockets it waits until every loop has caught up.
 *
 * <p>Owned by the port's event loop.
 */
final class AcceptThrottle extends ChannelInboundHandlerAdapter {
  private final List<Executor> loops;
  private boolean accepted;

  /** Takes the loops in the order in which a new socket reaches them. */
  AcceptThrottle(List<Executor> loops) {
    this.loops = loops;
  }

  @Override
  public void channelRead(ChannelHandlerContext context, Object socket) {
    accepted = true;
    context.fireChannelRead(socket);
  }

  @Override
  public void channelReadComplete(ChannelHandlerContext context) {
    if (accepted) {
      accepted = false;
      context.channel().config().setAutoRead(false);
      CompletableFuture<?> caughtUp = CompletableFuture.completedFuture(null);
      for (Executor loop : loops) {
        caughtUp = caughtUp.thenRunAsync(() -> {}, loop);
      }
      caughtUp.thenRunAsync(() -> context.channel().config().setAutoRead(true), context.executor());
    }
  }
}
