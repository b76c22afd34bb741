package io.postern.transport.net;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.handler.codec.DecoderException;
import io.netty.handler.ssl.SslHandler;
import io.netty.handler.ssl.SslHandshakeCompletionEvent;
import io.netty.handler.stream.ChunkedWriteHandler;
import io.postern.transport.Reason;
import io.postern.transport.Refusal;
import io.postern.transport.frame.Frame;
import io.postern.transport.frame.ManagerFrame.Refused;
import io.postern.transport.memory.MemoryBudget;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.channels.SocketChannel;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.function.Function;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;

/**
 * A transport over TCP or TLS. Its channel's event loop owns its fields and calls its listener,
 * except during a {@link DirectRead}. On an I/O loop, that listener is a {@link HandOff}. If the
 * peer's first byte begins another protocol, an {@link AdaptedSocket} reads and writes for it.
 */
final class SocketTransport extends ChannelInboundHandlerAdapter
    implements Transport, FrameReader.Owner {
  private static final int HANDSHAKE_TIMEOUT_MS = 30_000;
  private static final int SILENT_INTERVALS = 3;

  private final Channel channel;
  private final InetSocketAddress peer;
  private final FrameWriter writer;
  private final ReadGate readGate;
  private final FrameReader reader;
  private final WaitStrategy waitStrategy;
  private final Executor listenerLoop;
  private final Listener listener;
  private final MemoryBudget budget;

  /** The protocols that the peer may yet begin. */
  private List<ProtocolAdapter.Factory> adapters;

  private volatile @Nullable AdaptedSocket adapted;
  private Future<?> timer;
  private int silentIntervals;
  private volatile boolean heard;
  private boolean backlogged;
  private int listenerPauses;
  private @Nullable Refusal fault;

  /**
   * Kept from the handshake, since only this loop may ask the engine, and only while it is open.
   */
  private volatile @Nullable TlsSession session;

  /**
   * Sets up the pipeline of a newly connected channel. It runs on the channel's event loop.
   *
   * @param socket lets other threads read and write past the pipeline
   * @param mainLoop where the listener runs, unless that is the channel's loop
   */
  SocketTransport(
      Channel channel,
      @Nullable SocketChannel socket,
      MemoryBudget budget,
      @Nullable Executor mainLoop,
      List<ProtocolAdapter.Factory> adapters,
      Function<Transport, Listener> listeners) {
    this.channel = channel;
    this.budget = budget;
    this.adapters = adapters;
    peer = (InetSocketAddress) channel.remoteAddress();
    writer =
        new FrameWriter(
            channel, socket != null ? socket::write : Sockets.nativeSocketOf(channel), budget);
    readGate = new ReadGate(channel);
    reader = new FrameReader(channel, readGate, budget, this, mainLoop != null);
    waitStrategy =
        socket == null
            ? WaitStrategy.PLAIN
            : new DirectRead(channel, socket, readGate, reader, this::readComplete);
    timer =
        channel
            .eventLoop()
            .schedule(
                () -> fail(broken("no greeting came within " + HANDSHAKE_TIMEOUT_MS + " ms")),
                HANDSHAKE_TIMEOUT_MS,
                MILLISECONDS);
    channel.pipeline().addLast(new ChunkedWriteHandler());
    keepTlsSession();
    listenerLoop = mainLoop != null ? mainLoop : Runnable::run;
    listener =
        mainLoop != null
            ? new HandOff(this, reader, budget, mainLoop, listeners)
            : listeners.apply(this);
  }

  @Override
  public void write(Frame frame) {
    AdaptedSocket other = adapted;
    if (other != null) {
      other.write(frame);
    } else {
      writer.write(frame);
    }
    Undeployment.cleanCallingThread();
  }

  @Override
  public void flush() {
    AdaptedSocket other = adapted;
    if (other != null) {
      other.flush();
    } else {
      writer.flush();
    }
  }

  @Override
  public void flushNow() {
    if (adapted != null) {
      flush();
    } else {
      writer.flushNow();
    }
  }

  @Override
  public WaitStrategy waitStrategy() {
    return waitStrategy;
  }

  @Override
  public void establish(int heartbeatMs) {
    establish(heartbeatMs, heartbeatMs);
  }

  @Override
  public void establish(int heartbeatMs, int peerHeartbeatMs) {
    if (adapted != null) {
      // The adapter agrees on heartbeats with its client, once it has the welcome.
      onLoop(() -> timer.cancel(false));
    } else {
      reader.establish();
      startHeartbeats(heartbeatMs, peerHeartbeatMs);
    }
  }

  void startHeartbeats(int heartbeatMs, int peerHeartbeatMs) {
    onLoop(
        () -> {
          timer.cancel(false);
          if (channel.isActive()) {
            timer =
                channel
                    .eventLoop()
                    .scheduleWithFixedDelay(
                        () -> checkHeartbeat(heartbeatMs, peerHeartbeatMs),
                        heartbeatMs,
                        heartbeatMs,
                        MILLISECONDS);
          }
        });
  }

  @Override
  public void pauseReading(boolean paused) {
    if (!channel.eventLoop().inEventLoop()) {
      onLoop(() -> pauseReading(paused));
      return;
    }
    listenerPauses += paused ? 1 : -1;
    readGate.pause(paused);
  }

  @Override
  public boolean isPausedByListener() {
    return listenerPauses > 0;
  }

  @Override
  public long unsentBytes() {
    AdaptedSocket other = adapted;
    return writer.unsentBytes() + (other == null ? 0 : other.movingBytes());
  }

  @Override
  public void notifyWhenDrained() {
    AdaptedSocket other = adapted;
    if (other != null) {
      other.whenEmpty(this::notifyWhenWritten);
    } else {
      notifyWhenWritten();
    }
  }

  private void notifyWhenWritten() {
    writer.whenDrained(
        () -> {
          if (channel.isActive()) {
            listener.drained();
          }
        });
  }

  private void checkHeartbeat(int heartbeatMs, int peerHeartbeatMs) {
    // While reading is paused, progress in writing shows that the peer is alive.
    if (heard || (readGate.isPaused() && writer.hasProgressed())) {
      heard = false;
      silentIntervals = 0;
    }
    long limitMs = (long) SILENT_INTERVALS * peerHeartbeatMs;
    if ((long) silentIntervals++ * heartbeatMs >= limitMs) {
      fail(broken("it was silent for " + limitMs + " ms"));
      return;
    }
    // A heartbeat vouches for the listener's loop: if that hangs, the peer must notice.
    listenerLoop.execute(
        () -> {
          write(new Frame.Heartbeat());
          flush();
        });
  }

  @Override
  public InetAddress peerAddress() {
    return peer.getAddress();
  }

  @Override
  public @Nullable TlsSession tls() {
    return session;
  }

  @Override
  public void userEventTriggered(ChannelHandlerContext context, Object event) {
    if (event instanceof SslHandshakeCompletionEvent handshake && handshake.isSuccess()) {
      keepTlsSession();
    }
  }

  private void keepTlsSession() {
    SslHandler handler = channel.pipeline().get(SslHandler.class);
    if (session == null && handler != null) {
      session = TlsSession.of(handler.engine().getSession());
    }
  }

  @Override
  public String peer() {
    return peer.getHostString() + ":" + peer.getPort();
  }

  @Override
  public String protocol() {
    AdaptedSocket other = adapted;
    return other == null ? NATIVE_PROTOCOL : other.protocol();
  }

  @Override
  public void close() {
    onLoop(
        () -> {
          AdaptedSocket other = adapted;
          if (other != null) {
            other.end();
          } else {
            writer.flush();
            channel.close();
          }
        });
  }

  private void onLoop(Runnable task) {
    if (!Sockets.runOn(channel, task)) {
      writer.close();
    }
  }

  @Override
  public void received(Frame frame) {
    if (!(frame instanceof Frame.Heartbeat)) {
      listener.received(frame);
    }
  }

  @Override
  public void skipped(Frame frame, int messageBytes, Refusal why) {
    listener.skipped(frame, messageBytes, why);
  }

  @Override
  public void readComplete() {
    heard = true;
    inputComplete();
  }

  void inputComplete() {
    listener.readComplete();
    AdaptedSocket other = adapted;
    if (other != null) {
      other.readComplete();
    }
  }

  @Override
  public void channelRead(ChannelHandlerContext context, Object message) {
    ByteBuf bytes = (ByteBuf) message;
    try {
      if (!adapters.isEmpty() && bytes.isReadable()) {
        chooseProtocol(bytes.getByte(bytes.readerIndex()));
      }
      AdaptedSocket other = adapted;
      if (other != null) {
        other.read(bytes);
      } else {
        reader.read(bytes);
        reader.afterRead();
      }
    } finally {
      bytes.release();
    }
  }

  private void chooseProtocol(byte firstByte) {
    for (ProtocolAdapter.Factory factory : adapters) {
      if (factory.firstByte() == firstByte) {
        adapted = new AdaptedSocket(this, channel, readGate, writer, budget, factory);
      }
    }
    adapters = List.of();
  }

  @Override
  public void channelReadComplete(ChannelHandlerContext context) {
    readComplete();
    if (channel.parent() != null && !backlogged && writer.isBacklogged()) {
      // A peer that asks and does not read must not fill the memory with answers.
      backlogged = true;
      readGate.pause(true);
      writer.whenDrained(
          () -> {
            backlogged = false;
            readGate.pause(false);
          });
    }
  }

  @Override
  public void exceptionCaught(ChannelHandlerContext context, Throwable error) {
    if (error.getCause() instanceof SSLException cause) {
      fail(Tls.failure(peer(), cause));
    } else if (error instanceof DecoderException && error.getCause() != null) {
      String text = "Bad input from " + peer() + ": " + error.getCause().getMessage();
      Refusal refusal = Reason.PROTOCOL_ERROR.because(text);
      write(Refused.of(Frame.NO_REQUEST, refusal));
      flush();
      fail(refusal);
    } else {
      fail(broken(error.toString()));
    }
  }

  void fail(Refusal why) {
    if (fault == null) {
      fault = why;
    }
    channel.close();
  }

  @Override
  public void channelInactive(ChannelHandlerContext context) {
    timer.cancel(false);
    AdaptedSocket other = adapted;
    if (other != null) {
      other.closed();
    }
    reader.close();
    writer.close();

    listener.closed(fault != null ? fault : broken("it was closed"));
  }

  private Refusal broken(String cause) {
    return Reason.CONNECTION_BROKEN.because("The connection with " + peer() + " ended: " + cause);
  }
}
