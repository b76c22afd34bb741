package io.postern.benchmarks;

import static java.util.concurrent.TimeUnit.MICROSECONDS;

import io.netty.bootstrap.Bootstrap;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.ChannelOption;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.nio.NioEventLoopGroup;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.netty.channel.socket.nio.NioSocketChannel;
import java.net.InetAddress;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;

/** A loopback proxy that adds to the round trip, half each way, and limits no bandwidth. */
final class LatencyProxy implements AutoCloseable {
  private final EventLoopGroup loop = new NioEventLoopGroup(1);

  /** An event loop's own timer counts in whole milliseconds. */
  private final ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor();

  private final int target;
  private final long delayUs;

  LatencyProxy(int port, int target, int roundTripMs) {
    this.target = target;
    delayUs = roundTripMs * 500L;
    new ServerBootstrap()
        .group(loop)
        .channel(NioServerSocketChannel.class)
        .childOption(ChannelOption.AUTO_READ, false)
        .childHandler(
            new ChannelInitializer<Channel>() {
              @Override
              protected void initChannel(Channel near) {
                join(near);
              }
            })
        .bind(InetAddress.getLoopbackAddress(), port)
        .syncUninterruptibly();
  }

  private void join(Channel near) {
    var connecting =
        new Bootstrap()
            .group(loop)
            .channel(NioSocketChannel.class)
            .handler(new Relay(near))
            .connect(InetAddress.getLoopbackAddress(), target);
    connecting.addListener(
        done -> {
          if (done.isSuccess()) {
            near.pipeline().addLast(new Relay(connecting.channel()));
            near.config().setAutoRead(true);
          } else {
            near.close();
          }
        });
  }

  @Override
  public void close() {
    loop.shutdownGracefully(0, 0, MICROSECONDS).syncUninterruptibly();
    timer.shutdownNow();
  }

  private final class Relay extends ChannelInboundHandlerAdapter {
    private final Channel other;

    Relay(Channel other) {
      this.other = other;
    }

    @Override
    public void channelRead(ChannelHandlerContext context, Object bytes) {
      timer.schedule(() -> other.writeAndFlush(bytes), delayUs, MICROSECONDS);
    }

    @Override
    public void channelInactive(ChannelHandlerContext context) {
      timer.schedule(() -> other.close(), delayUs, MICROSECONDS);
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable serverKilled) {
      context.close();
    }
  }
}
