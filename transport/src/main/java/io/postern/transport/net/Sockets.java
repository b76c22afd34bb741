package io.postern.transport.net;

import io.netty.bootstrap.Bootstrap;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.buffer.PooledByteBufAllocator;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelHandler;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelOption;
import io.netty.channel.EventLoop;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.epoll.Epoll;
import io.netty.channel.epoll.EpollEventLoopGroup;
import io.netty.channel.epoll.EpollServerSocketChannel;
import io.netty.channel.epoll.EpollSocketChannel;
import io.netty.channel.nio.NioEventLoopGroup;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.netty.channel.socket.nio.NioSocketChannel;
import io.netty.channel.unix.FileDescriptor;
import io.netty.handler.ssl.SslHandler;
import io.netty.util.concurrent.DefaultThreadFactory;
import io.netty.util.concurrent.EventExecutorGroup;
import io.postern.transport.Reason;
import io.postern.transport.Refusal;
import io.postern.transport.memory.MemoryBudget;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.channels.SocketChannel;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.StreamSupport;
import org.jspecify.annotations.Nullable;

/**
 * A main event loop, and the TCP transports whose listeners run on it. It serves their sockets too,
 * unless there are I/O loops to read, write, encrypt and decode for it. Any thread may call it.
 */
@SuppressWarnings("deprecation") // These groups are the ones that Netty 4.1 and 4.2 both have.
public final class Sockets implements AutoCloseable {
  private final boolean epoll;
  private final MemoryBudget budget;
  private final List<Thread> threads = new CopyOnWriteArrayList<>();
  private final EventLoopGroup main;

  /** The loops that serve the sockets: the I/O loops, or else the main one. */
  private final EventLoopGroup eventLoops;

  /** Null without I/O loops. */
  private final @Nullable Executor toMain;

  private Sockets(String threadName, boolean epoll, int ioThreads, MemoryBudget budget) {
    this.epoll = epoll;
    this.budget = budget;
    main = newLoops(1, threadName);
    eventLoops = ioThreads == 0 ? main : newLoops(ioThreads, threadName + "-io");
    toMain = ioThreads == 0 ? null : task -> runOn(main, task);
  }

  private EventLoopGroup newLoops(int count, String threadName) {
    ThreadFactory named = new DefaultThreadFactory(threadName, true);
    ThreadFactory factory =
        task -> {
          Thread thread = named.newThread(task);
          threads.add(thread);
          return thread;
        };
    // No conditional expression: javac may record its type, a superclass that Netty 4.1 lacks.
    if (epoll) {
      return new EpollEventLoopGroup(count, factory);
    }
    return new NioEventLoopGroup(count, factory);
  }

  /**
   * Loops on epoll, where that is available.
   *
   * @param budget is charged for the buffers of its transports. The main loop must grant its
   *     requests.
   */
  public static Sockets preferNative(String threadName, int ioThreads, MemoryBudget budget) {
    return new Sockets(threadName, Epoll.isAvailable(), ioThreads, budget);
  }

  /**
   * A loop on the JDK's sockets. It loads no native library, and allows a {@link DirectRead}, which
   * saves a client more time than epoll does.
   */
  public static Sockets portable(String threadName) {
    return new Sockets(threadName, false, 0, MemoryBudget.unlimited());
  }

  /** The main loop. */
  public EventLoop loop() {
    return main.next();
  }

  /** Whether any loop has been told to stop, or has lost its thread. */
  public boolean isStopping() {
    return main.isShuttingDown()
        || StreamSupport.stream(eventLoops.spliterator(), false)
            .anyMatch(EventExecutorGroup::isShuttingDown);
  }

  /**
   * Opens a transport to a resolved address, over TLS unless {@code tls} is null. The result waits
   * for the TLS handshake, and fails with a {@link Refusal}.
   */
  public CompletableFuture<Transport> connect(
      InetSocketAddress address,
      Tls.@Nullable TlsClient tls,
      int timeoutMs,
      Function<Transport, Transport.Listener> listeners) {
    CompletableFuture<Transport> result = new CompletableFuture<>();
    Function<Transport, Transport.Listener> announcing =
        transport -> {
          Transport.Listener listener = listeners.apply(transport);
          result.complete(transport);
          return listener;
        };
    if (address.isUnresolved()) {
      return CompletableFuture.failedFuture(unreachable(address, "the host name is unknown"));
    }
    if (isStopping()) {
      return CompletableFuture.failedFuture(unreachable(address, "this end has been closed"));
    }
    new Bootstrap()
        .group(eventLoops)
        .channelFactory(() -> epoll ? new EpollSocketChannel() : new SharedSocketChannel())
        .option(ChannelOption.CONNECT_TIMEOUT_MILLIS, timeoutMs)
        .handler(
            new TransportInitializer(
                announcing,
                List.of(),
                tls == null ? null : () -> tls.handler(address, timeoutMs),
                error ->
                    result.completeExceptionally(
                        Tls.failure(address.getHostString() + ":" + address.getPort(), error))))
        .connect(address)
        .addListener(
            attempt -> {
              if (!attempt.isSuccess()) {
                result.completeExceptionally(
                    unreachable(address, String.valueOf(attempt.cause().getMessage())));
              }
            });
    Undeployment.cleanCallingThread();
    return result;
  }

  /** As {@link #connect}, for a thread that can wait. It throws the {@link Refusal}. */
  public Transport connectBlocking(
      InetSocketAddress address,
      Tls.@Nullable TlsClient tls,
      int timeoutMs,
      Transport.Listener listener) {
    try {
      return connect(address, tls, timeoutMs, transport -> listener).join();
    } catch (CompletionException e) {
      throw e.getCause() instanceof Refusal refusal ? refusal : e;
    }
  }

  private static Refusal unreachable(InetSocketAddress address, String cause) {
    return Reason.HOST_NOT_AVAILABLE.because(
        "Cannot connect to %s:%s: %s. Is a queue manager listening there?"
            .formatted(address.getHostString(), address.getPort(), cause));
  }

  /**
   * Accepts transports until this is closed, and returns the address. With keys it also accepts
   * TLS, and listeners can tell which transports are plain. No loop may call it.
   *
   * @param other a protocol that shares the port
   * @param adapters the protocols in which transports may come, beside frames
   */
  public InetSocketAddress listen(
      InetSocketAddress address,
      @Nullable Tls tls,
      @Nullable PortProtocol other,
      List<ProtocolAdapter.Factory> adapters,
      Function<Transport, Transport.Listener> listeners)
      throws IOException {
    ChannelHandler frames =
        new TransportInitializer(
            listeners, adapters, tls == null ? null : tls::handshakeDetector, error -> {});
    ServerBootstrap port = new ServerBootstrap();
    if (toMain != null) {
      List<Executor> loops = new ArrayList<>();
      eventLoops.forEach(loops::add);
      loops.add(main);
      port.handler(new AcceptThrottle(loops));
    }
    ChannelFuture bound =
        port.group(eventLoops)
            .channel(epoll ? EpollServerSocketChannel.class : NioServerSocketChannel.class)
            .option(ChannelOption.SO_REUSEADDR, true)
            .childHandler(
                other == null
                    ? frames
                    : new ProtocolDetector(other, frames, channel -> tune(channel, tls != null)))
            .bind(address)
            .awaitUninterruptibly();
    if (!bound.isSuccess()) {
      throw new IOException(
          "Cannot listen on %s:%s: %s. Stop what uses that port, or choose another."
              .formatted(address.getHostString(), address.getPort(), bound.cause().getMessage()),
          bound.cause());
    }
    return (InetSocketAddress) bound.channel().localAddress();
  }

  /**
   * Closes every transport and stops the threads. It waits for that, unless the main loop calls.
   * With I/O loops, listeners are not told.
   */
  @Override
  public void close() {
    stop(main);
    if (toMain != null) {
      // A loop that is stopping closes its sockets first, so what was flushed to it goes before.
      eventLoops.forEach(loop -> runOn(loop, () -> stop(loop)));
    }
    if (!loop().inEventLoop()) {
      awaitTermination(main);
      awaitTermination(eventLoops);
      Undeployment.cleanRecordCaches();
    }
  }

  /** A thread that ends for lack of memory may never report that it has. */
  private void awaitTermination(EventExecutorGroup loops) {
    boolean ended = false;
    while (!ended) {
      ended =
          loops.terminationFuture().awaitUninterruptibly(1, TimeUnit.SECONDS)
              || threads.stream().noneMatch(Thread::isAlive);
    }
  }

  private static void stop(EventExecutorGroup loops) {
    loops.shutdownGracefully(0, 10, TimeUnit.SECONDS);
  }

  /** False means that the channel's loop has stopped, which closed the channel. */
  static boolean runOn(Channel channel, Runnable task) {
    return runOn(channel.eventLoop(), task);
  }

  private static boolean runOn(Executor loop, Runnable task) {
    try {
      loop.execute(task);
      return true;
    } catch (RejectedExecutionException loopStopped) {
      return false;
    }
  }

  /** Only the loop may use a native socket, since only the loop knows that it is still open. */
  static RawSocket nativeSocketOf(Channel channel) {
    if (channel instanceof NioSocketChannel) {
      return bytes -> 0;
    }
    FileDescriptor socket = ((EpollSocketChannel) channel).fd();
    return bytes ->
        channel.eventLoop().inEventLoop()
                && socket.isOpen()
                && channel.pipeline().get(SslHandler.class) == null
            ? socket.write(bytes, bytes.position(), bytes.limit())
            : 0;
  }

  private static final class SharedSocketChannel extends NioSocketChannel {
    SocketChannel socket() {
      return javaChannel();
    }
  }

  private void tune(Channel channel, boolean tls) {
    channel.config().setOption(ChannelOption.TCP_NODELAY, true);
    channel.config().setAllocator(PooledByteBufAllocator.DEFAULT);
    channel.config().setRecvByteBufAllocator(new ReadBufferAllocator(budget, tls));
  }

  /**
   * Turns a channel into a transport once it is connected. If this end opened it with TLS, that
   * must be agreed first.
   */
  @ChannelHandler.Sharable
  private final class TransportInitializer extends ChannelInboundHandlerAdapter {
    private final Function<Transport, Transport.Listener> listeners;
    private final List<ProtocolAdapter.Factory> adapters;
    private final @Nullable Supplier<ChannelHandler> tls;
    private final Consumer<Throwable> tlsFailed;

    TransportInitializer(
        Function<Transport, Transport.Listener> listeners,
        List<ProtocolAdapter.Factory> adapters,
        @Nullable Supplier<ChannelHandler> tls,
        Consumer<Throwable> tlsFailed) {
      this.listeners = listeners;
      this.adapters = adapters;
      this.tls = tls;
      this.tlsFailed = tlsFailed;
    }

    @Override
    public void channelActive(ChannelHandlerContext context) {
      Channel channel = context.channel();
      tune(channel, tls != null);
      if (tls != null) {
        channel.pipeline().addFirst(tls.get());
      }
      SslHandler outbound = channel.pipeline().get(SslHandler.class);
      if (outbound == null) {
        open(channel, channel instanceof SharedSocketChannel shared ? shared.socket() : null);
        return;
      }
      outbound
          .handshakeFuture()
          .addListener(
              handshake -> {
                if (handshake.isSuccess()) {
                  // Without the raw socket, every write goes through the TLS handler.
                  open(channel, null);
                } else {
                  tlsFailed.accept(handshake.cause());
                }
              });
    }

    private void open(Channel channel, @Nullable SocketChannel socket) {
      channel
          .pipeline()
          .remove(this)
          .addLast(new SocketTransport(channel, socket, budget, toMain, adapters, listeners));
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable error) {
      tlsFailed.accept(error);
      context.close();
    }
  }
}
