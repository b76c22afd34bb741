package io.postern.replication.peer;

import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.SimpleChannelInboundHandler;
import io.postern.manager.replica.ReplicaAddress;
import io.postern.transport.Printable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One connection to another replica. The end that dialed sends the requests. They have no time
 * limit: they fail when the connection ends, as it does once the other end is silent. So nothing is
 * sent twice to a replica that is only slow. The channel's loop owns it.
 */
final class Connection extends SimpleChannelInboundHandler<ByteBuf> {
  private static final long GREETING_PERIOD_MS = 1000;

  /** Periods are counted, and not time, so a pause of this process is not taken for silence. */
  private static final int SILENT_PERIODS = 3;

  private static final int HANDSHAKE_PERIODS = 4;

  /** Lets the other end read this one's greeting, and so find the cause of a refusal for itself. */
  private static final long LINGER_MS = 200;

  /** The owner of connections. Each calls it on its own loop. */
  interface Owner {
    Greeting greeting();

    void proven(Connection connection);

    /** A greeting has come that is the first, or differs from the last. */
    void greeted(Greeting greeting, boolean admitted);

    void serve(ByteBuffer request, Consumer<byte[]> respond);

    void ended(Connection connection, String cause, boolean refused);
  }

  private final Channel channel;
  private final @Nullable ReplicaAddress dialed;
  private final Owner owner;
  private final Map<Long, Peers.Call> calls = new LinkedHashMap<>();
  private volatile @Nullable Greeting admitted;
  private @Nullable ReplicaAddress address;
  private volatile boolean proven;
  private boolean ended;
  private int quietPeriods;
  private long nextCall;

  /** {@code dialed} is null if the other end dialed. */
  Connection(Channel channel, @Nullable ReplicaAddress dialed, Owner owner) {
    this.channel = channel;
    this.dialed = dialed;
    this.owner = owner;
    address = dialed;
  }

  void start(ReplicaKey key, boolean wantsTls) {
    Frames frames = new Frames();
    Runnable onProof =
        () -> {
          frames.allowLongFrames();
          proven = true;
          owner.proven(this);
          greet();
        };
    KeyProof proof = new KeyProof(channel, isDialed(), key, onProof);
    channel.pipeline().addLast(new Opening(isDialed(), wantsTls, proof), frames, proof, this);
    Future<?> timer =
        channel
            .eventLoop()
            .scheduleWithFixedDelay(
                this::tick, GREETING_PERIOD_MS, GREETING_PERIOD_MS, TimeUnit.MILLISECONDS);
    channel.closeFuture().addListener(closed -> timer.cancel(false));
  }

  Channel channel() {
    return channel;
  }

  boolean isDialed() {
    return dialed != null;
  }

  /** The other end's address, if it is known. */
  @Nullable ReplicaAddress address() {
    return address;
  }

  /** The other end's latest greeting, while the two may work together. Any thread may call it. */
  @Nullable Greeting admitted() {
    return admitted;
  }

  /** Runs a task on the loop, unless that has stopped. Any thread may call it. */
  void execute(Runnable task) {
    try {
      channel.eventLoop().execute(task);
    } catch (RejectedExecutionException loopStopped) {
      // That closed the channel.
    }
  }

  void greet() {
    if (proven && !ended && channel.isWritable()) {
      channel.writeAndFlush(
          Frames.frame(channel.alloc(), Frames.GREETING, 0, owner.greeting()::write));
    }
  }

  void request(byte[] request, Peers.Call call) {
    calls.put(nextCall, call);
    send(Frames.REQUEST, nextCall++, request);
  }

  private void send(byte type, long call, byte[] body) {
    ByteBuf frame =
        Frames.frame(
            channel.alloc(),
            type,
            Long.BYTES + body.length,
            out -> out.writeLong(call).writeBytes(body));
    channel.writeAndFlush(frame, channel.voidPromise());
  }

  private void tick() {
    if (++quietPeriods > (proven ? SILENT_PERIODS : HANDSHAKE_PERIODS)) {
      end("it does not answer", false);
      channel.close();
    } else {
      greet();
    }
  }

  @Override
  public void channelReadComplete(ChannelHandlerContext context) {
    if (proven) {
      quietPeriods = 0;
    }
  }

  @Override
  protected void channelRead0(ChannelHandlerContext context, ByteBuf frame) {
    if (ended) {
      return;
    }
    byte type = frame.readByte();
    if (type == Frames.GREETING) {
      greeted(Greeting.read(frame));
    } else if (admitted == null) {
      throw new Rejection("it did not say who it is");
    } else if (type == Frames.REQUEST && dialed == null) {
      long call = frame.readLong();
      owner.serve(frame.nioBuffer(), response -> send(Frames.RESPONSE, call, response));
    } else if (type == Frames.RESPONSE) {
      Peers.Call call = calls.remove(frame.readLong());
      if (call == null) {
        throw new Rejection("it answered a request that was not made");
      }
      call.answered(frame.nioBuffer());
    }
  }

  private void greeted(Greeting greeting) {
    String objection = owner.greeting().objectionTo(greeting);
    if (objection == null && dialed != null && !dialed.equals(greeting.address())) {
      objection = "it calls itself " + greeting.address();
    }
    address = dialed == null ? greeting.address() : dialed;
    if (objection != null) {
      owner.greeted(greeting, false);
      greet();
      end(objection, true);
      channel.eventLoop().schedule(() -> channel.close(), LINGER_MS, TimeUnit.MILLISECONDS);
      return;
    }
    boolean changed = !greeting.isLike(admitted);
    admitted = greeting;
    if (changed) {
      owner.greeted(greeting, true);
    }
  }

  @Override
  public void exceptionCaught(ChannelHandlerContext context, Throwable error) {
    if (error instanceof Rejection || error instanceof IOException) {
      end(String.valueOf(error.getMessage()), error instanceof Rejection);
    } else {
      end("it sent what this replica cannot read (" + Printable.of(error.toString()) + ")", true);
    }
    channel.close();
  }

  @Override
  public void channelInactive(ChannelHandlerContext context) {
    end("it closed the connection", false);
  }

  private void end(String cause, boolean refused) {
    if (ended) {
      return;
    }
    ended = true;
    admitted = null;
    owner.ended(this, cause, refused);
    List<Peers.Call> unanswered = List.copyOf(calls.values());
    calls.clear();
    // Later, since a failed write ends the connection in the middle of a request.
    execute(() -> unanswered.forEach(call -> call.failed(cause)));
  }
}
