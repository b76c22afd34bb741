package io.postern.replication.peer;

import io.netty.bootstrap.Bootstrap;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelOption;
import io.netty.channel.EventLoop;
import io.netty.channel.epoll.Epoll;
import io.netty.channel.epoll.EpollSocketChannel;
import io.netty.channel.socket.nio.NioSocketChannel;
import io.postern.manager.replica.ReplicaAddress;
import io.postern.transport.net.HostList;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Keeps a connection to one replica, and dials again when it ends. One loop owns it. */
final class Dialer {
  private static final int CONNECT_TIMEOUT_MS = 2000;
  private static final long FIRST_PAUSE_MS = 50;
  private static final long LONGEST_PAUSE_MS = 1000;

  private final ReplicaAddress address;
  private final EventLoop loop;
  private final Executor resolver;
  private final Function<Channel, Connection> starter;
  private volatile @Nullable Connection connection;
  private volatile String problem = "it has not answered yet";
  private @Nullable Future<?> pause;
  private long pauseMs = FIRST_PAUSE_MS;
  private int attempts;
  private boolean stopped;

  Dialer(
      ReplicaAddress address,
      EventLoop loop,
      Executor resolver,
      Function<Channel, Connection> starter) {
    this.address = address;
    this.loop = loop;
    this.resolver = resolver;
    this.starter = starter;
  }

  /** Any thread may call it. */
  @Nullable Connection connection() {
    return connection;
  }

  /** Why the last attempt or connection ended. Any thread may call it. */
  String problem() {
    return problem;
  }

  void dial() {
    pause = null;
    if (!stopped) {
      InetSocketAddress host = InetSocketAddress.createUnresolved(address.host(), address.port());
      CompletableFuture.supplyAsync(() -> HostList.addressesOf(host), resolver)
          .thenAcceptAsync(this::connect, loop);
    }
  }

  /** The replica is known to be up, so a pause would only waste time. */
  void hurry() {
    pauseMs = FIRST_PAUSE_MS;
    if (pause != null && pause.cancel(false)) {
      dial();
    }
  }

  private void connect(List<InetSocketAddress> resolved) {
    InetSocketAddress target = resolved.get(Math.floorMod(attempts++, resolved.size()));
    if (target.isUnresolved()) {
      failed("its host name is unknown");
      return;
    }
    ChannelFuture attempt =
        new Bootstrap()
            .group(loop)
            .channel(Epoll.isAvailable() ? EpollSocketChannel.class : NioSocketChannel.class)
            .option(ChannelOption.CONNECT_TIMEOUT_MILLIS, CONNECT_TIMEOUT_MS)
            .handler(new ChannelInboundHandlerAdapter())
            .connect(target);
    attempt.addListener(
        done -> {
          if (!done.isSuccess()) {
            failed("it cannot be reached");
          } else if (stopped) {
            attempt.channel().close();
          } else {
            connection = starter.apply(attempt.channel());
          }
        });
  }

  void failed(String cause) {
    connection = null;
    problem = cause;
    if (!stopped && !loop.isShuttingDown()) {
      pause = loop.schedule(this::dial, pauseMs, TimeUnit.MILLISECONDS);
      pauseMs = Math.min(2 * pauseMs, LONGEST_PAUSE_MS);
    }
  }

  void stop() {
    stopped = true;
    Connection last = connection;
    if (last != null) {
      last.channel().close();
    }
  }
}
