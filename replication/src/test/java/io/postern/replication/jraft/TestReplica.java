package io.postern.replication.jraft;

import static java.util.Objects.requireNonNull;

import io.netty.bootstrap.ServerBootstrap;
import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.postern.manager.replica.GroupStatus;
import io.postern.manager.replica.ReplicaAddress;
import io.postern.replication.peer.ReplicaKey;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.apache.commons.io.FileUtils;
import org.jspecify.annotations.Nullable;

/** One engine, behind a listener on loopback that can lose what it is sent. */
final class TestReplica {
  static final String KEY = "0123456789abcdef0123456789abcdef";

  final ReplicaAddress address;
  final Path folder;
  String name = "QM1";
  String key = KEY;
  List<ReplicaAddress> replicas = List.of();
  List<Long> seed = List.of();
  boolean alwaysTls;
  TestMachine machine = new TestMachine();

  /**
   * Whether requests to this replica are lost. Its own requests and their responses get through.
   */
  volatile boolean deaf;

  /** The thread that serves clients is stuck until this is complete. */
  volatile CompletableFuture<Void> service = CompletableFuture.completedFuture(null);

  private final Channel listener;
  private volatile @Nullable JRaftConsensus engine;

  TestReplica(EventLoopGroup loops, Path root) {
    ChannelInitializer<Channel> acceptor =
        new ChannelInitializer<>() {
          @Override
          protected void initChannel(Channel channel) {
            JRaftConsensus running = engine;
            if (running == null) {
              channel.close();
            } else {
              channel.pipeline().addLast(new Loss());
              running.accept(channel);
            }
          }
        };
    listener =
        new ServerBootstrap()
            .group(loops)
            .channel(NioServerSocketChannel.class)
            .childHandler(acceptor)
            .bind(InetAddress.getLoopbackAddress(), 0)
            .syncUninterruptibly()
            .channel();
    InetSocketAddress bound = (InetSocketAddress) listener.localAddress();
    address = new ReplicaAddress(bound.getAddress().getHostAddress(), bound.getPort());
    folder = root.resolve("replica" + address.port());
  }

  private final class Loss extends ChannelInboundHandlerAdapter {
    private boolean lost;

    @Override
    public void channelRead(ChannelHandlerContext context, Object bytes) {
      lost |= deaf;
      if (lost) {
        ((ByteBuf) bytes).release();
      } else {
        context.fireChannelRead(bytes);
      }
    }

    @Override
    public void channelReadComplete(ChannelHandlerContext context) {
      if (!lost) {
        context.fireChannelReadComplete();
      }
    }
  }

  TestReplica start() throws IOException {
    Path keyFile = Files.writeString(folder.resolveSibling("key" + address.port()), key);
    machine = new TestMachine();
    Seed first =
        new Seed(
            !seed.isEmpty(),
            path -> CompletableFuture.completedFuture(TestMachine.write(seed, path)));
    JRaftConsensus opened =
        JRaftConsensus.open(
            new ReplicaSettings(
                name,
                folder,
                address,
                replicas,
                ReplicaKey.read(keyFile),
                7,
                address::port,
                first,
                alwaysTls),
            machine);
    engine = opened;
    opened.start(task -> service.thenRun(task));
    return this;
  }

  JRaftConsensus engine() {
    return requireNonNull(engine);
  }

  boolean isRunning() {
    return engine != null;
  }

  GroupStatus status() {
    return engine().status();
  }

  String waitingFor() {
    return String.valueOf(status().waitingFor());
  }

  void propose(long number) {
    engine().propose(machine.term, TestMachine.entry(number, Long.BYTES));
  }

  void stop() {
    JRaftConsensus running = engine;
    engine = null;
    if (running != null) {
      running.close();
    }
  }

  void loseDisk() throws IOException {
    stop();
    FileUtils.deleteDirectory(folder.toFile());
  }
}
