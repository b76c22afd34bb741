package io.postern.replication.peer;

import static java.util.Objects.requireNonNull;

import io.netty.buffer.PooledByteBufAllocator;
import io.netty.channel.AdaptiveRecvByteBufAllocator;
import io.netty.channel.Channel;
import io.netty.channel.ChannelOption;
import io.netty.channel.EventLoop;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.epoll.Epoll;
import io.netty.channel.epoll.EpollIoHandler;
import io.netty.channel.nio.NioIoHandler;
import io.netty.util.concurrent.DefaultThreadFactory;
import io.postern.manager.replica.ReplicaAddress;
import java.io.Closeable;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * This replica's connections to the others. Those that it dials share one loop. Those that it is
 * handed stay on the listener's. Any thread may call it.
 */
public final class Peers implements Closeable {
  private static final int MAX_UNPROVEN = 32;

  /** A change in free space that is sent at once, since the leader admits messages by it. */
  private static final long NOTABLE_BYTES = 1 << 20;

  /** The replica that owns the connections. It is called on event loops. */
  public interface Host {
    /** A proven replica has said something new of itself, whether or not it is admitted. */
    void greeted(Greeting greeting);

    /** The connection that this replica dialed has ended. */
    void lost(ReplicaAddress replica);

    /**
     * Serves a request.
     *
     * @param request is valid only during the call
     * @param respond must be called once, by any thread
     */
    void serve(ByteBuffer request, Consumer<byte[]> respond);
  }

  /** Gets the outcome of a request, on {@link #loop}, and never from within {@link #request}. */
  public interface Call {
    /** The response is valid only during the call. */
    void answered(ByteBuffer response);

    void failed(String cause);
  }

  private final ReplicaKey key;
  private final boolean alwaysTls;
  private final Host host;
  private final EventLoopGroup loops =
      new MultiThreadIoEventLoopGroup(
          1,
          new DefaultThreadFactory("postern-peers", true),
          Epoll.isAvailable() ? EpollIoHandler.newFactory() : NioIoHandler.newFactory());
  private final EventLoop loop = loops.next();
  private final ExecutorService resolver =
      Executors.newCachedThreadPool(new DefaultThreadFactory("postern-peer-names", true));
  private final Map<ReplicaAddress, Dialer> dialers = new ConcurrentHashMap<>();
  private final Set<Connection> connections = ConcurrentHashMap.newKeySet();
  private final RefusalLog refusals = new RefusalLog();
  private final Events events = new Events();

  /** Accepted connections that have yet to prove the key, oldest first. It is its own lock. */
  private final Deque<Connection> unproven = new ArrayDeque<>();

  private volatile Greeting greeting;
  private volatile boolean closed;

  /** {@code alwaysTls} asks for TLS even on loopback. */
  public Peers(ReplicaKey key, boolean alwaysTls, Greeting greeting, Host host) {
    this.key = key;
    this.alwaysTls = alwaysTls;
    this.greeting = greeting;
    this.host = host;
  }

  /** The bytes with which a replica's connection begins, and no client's does. */
  public static byte[] magic() {
    return Opening.MAGIC.clone();
  }

  public EventLoop loop() {
    return loop;
  }

  /** Sets what this replica says of itself. One thread calls it. */
  public void announce(Greeting next) {
    boolean changed =
        !next.isLike(greeting)
            || Math.abs(next.freeBytes() - greeting.freeBytes()) >= NOTABLE_BYTES;
    greeting = next;
    if (changed) {
      connections.forEach(connection -> connection.execute(connection::greet));
    }
  }

  /** Keeps connections to these replicas, and no others. One thread calls it. */
  public void dial(Set<ReplicaAddress> replicas) {
    for (ReplicaAddress old : List.copyOf(dialers.keySet())) {
      if (!replicas.contains(old)) {
        loop.execute(requireNonNull(dialers.remove(old))::stop);
      }
    }
    for (ReplicaAddress replica : replicas) {
      if (!dialers.containsKey(replica)) {
        Dialer dialer = new Dialer(replica, loop, resolver, channel -> start(channel, replica));
        dialers.put(replica, dialer);
        loop.execute(dialer::dial);
      }
    }
  }

  /**
   * Takes over an accepted channel, on its loop. The magic bytes must still be to come through the
   * pipeline.
   */
  public void accept(Channel channel) {
    Connection connection = start(channel, null);
    Connection oldest;
    synchronized (unproven) {
      unproven.add(connection);
      // Dropping the newest would let idle strangers keep a replica out.
      oldest = unproven.size() > MAX_UNPROVEN ? unproven.poll() : null;
    }
    if (oldest != null) {
      oldest.channel().close();
    }
  }

  private Connection start(Channel channel, @Nullable ReplicaAddress dialed) {
    channel.config().setOption(ChannelOption.TCP_NODELAY, true);
    channel.config().setAllocator(PooledByteBufAllocator.DEFAULT);
    channel
        .config()
        .setRecvByteBufAllocator(new AdaptiveRecvByteBufAllocator(1024, 2048, 256 << 10));
    boolean local = isLoopback(channel.localAddress()) && isLoopback(channel.remoteAddress());
    Connection connection = new Connection(channel, dialed, events);
    connections.add(connection);
    connection.start(key, alwaysTls || !local);
    if (closed) {
      channel.close();
    }
    return connection;
  }

  private static boolean isLoopback(@Nullable SocketAddress address) {
    return address instanceof InetSocketAddress inet && inet.getAddress().isLoopbackAddress();
  }

  /** A replica's latest greeting, or null unless requests can be sent to it. */
  public @Nullable Greeting greetingOf(ReplicaAddress replica) {
    Connection connection = dialedTo(replica);
    return connection == null ? null : connection.admitted();
  }

  /** Why requests cannot be sent to a replica, as a clause. */
  public String problemWith(ReplicaAddress replica) {
    Dialer dialer = dialers.get(replica);
    return dialer == null ? "it has not been dialed" : dialer.problem();
  }

  private @Nullable Connection dialedTo(ReplicaAddress replica) {
    Dialer dialer = dialers.get(replica);
    return dialer == null ? null : dialer.connection();
  }

  /** Sends a request. Requests go in the order of these calls. Once closed, it does nothing. */
  public void request(ReplicaAddress replica, byte[] request, Call call) {
    execute(
        () -> {
          Connection connection = dialedTo(replica);
          if (connection == null || connection.admitted() == null) {
            call.failed(problemWith(replica));
          } else {
            connection.request(request, call);
          }
        });
  }

  /** Runs a task that does not block on {@link #loop}. Once closed, it does nothing. */
  public void execute(Runnable task) {
    try {
      loop.execute(task);
    } catch (RejectedExecutionException stopped) {
      // Whoever would have used the result has been closed as well.
    }
  }

  /** It must not be called on {@link #loop}. */
  @Override
  public void close() {
    closed = true;
    connections.forEach(connection -> connection.execute(connection.channel()::close));
    loops.shutdownGracefully(0, 5, TimeUnit.SECONDS).awaitUninterruptibly();
    resolver.shutdownNow();
  }

  private final class Events implements Connection.Owner {
    @Override
    public Greeting greeting() {
      return greeting;
    }

    @Override
    public void proven(Connection connection) {
      synchronized (unproven) {
        unproven.remove(connection);
      }
    }

    @Override
    public void greeted(Greeting other, boolean admitted) {
      Dialer dialer = dialers.get(other.address());
      if (admitted && dialer != null) {
        refusals.admitted(other.address());
        execute(dialer::hurry);
      }
      host.greeted(other);
    }

    @Override
    public void serve(ByteBuffer request, Consumer<byte[]> respond) {
      host.serve(request, respond);
    }

    @Override
    public void ended(Connection connection, String cause, boolean refused) {
      connections.remove(connection);
      proven(connection);
      ReplicaAddress replica = connection.address();
      if (refused) {
        refusals.refused(replica, connection.channel().remoteAddress(), cause);
      }
      Dialer dialer = replica == null ? null : dialers.get(replica);
      if (replica != null && dialer != null && dialer.connection() == connection) {
        dialer.failed(cause);
        host.lost(replica);
      }
    }
  }
}
