package io.postern.replication.peer;

import static org.assertj.core.api.Assertions.assertThat;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.embedded.EmbeddedChannel;
import io.netty.handler.ssl.SslHandler;
import io.postern.manager.replica.ReplicaAddress;
import io.postern.transport.Fields;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Two ends of a connection, with the test carrying the bytes between them. */
class ConnectionTest {
  private static final List<ReplicaAddress> REPLICAS = ReplicaAddress.parseList("a:1,b:1");

  private ReplicaKey key;

  @BeforeEach
  void makeKey(@TempDir Path root) throws IOException {
    key = ReplicaKey.read(Files.writeString(root.resolve("key"), "k".repeat(32)));
  }

  private static Greeting greetingOf(int replica) {
    return new Greeting(
        "QM1", REPLICAS.get(replica), 5, new UUID(1, 2), REPLICAS, 3, false, 1, 100);
  }

  private final class End implements Connection.Owner, Peers.Call {
    final EmbeddedChannel channel = new EmbeddedChannel();
    final Connection connection;
    final ByteArrayOutputStream sent = new ByteArrayOutputStream();
    final List<String> events = new ArrayList<>();

    End(boolean dials, boolean tls) {
      channel.freezeTime();
      connection = new Connection(channel, dials ? REPLICAS.get(1) : null, this);
      connection.start(key, tls);
    }

    void receive(byte[] bytes) {
      if (channel.isOpen() && bytes.length > 0) {
        channel.writeInbound(Unpooled.wrappedBuffer(bytes));
      }
      channel.runPendingTasks();
    }

    byte[] output() {
      byte[] bytes = drain(channel);
      sent.writeBytes(bytes);
      return bytes;
    }

    void pass(int halfSeconds) {
      for (int i = 0; i < halfSeconds; i++) {
        channel.advanceTimeBy(500, TimeUnit.MILLISECONDS);
        channel.runPendingTasks();
      }
    }

    @Override
    public Greeting greeting() {
      return greetingOf(connection.isDialed() ? 0 : 1);
    }

    @Override
    public void proven(Connection proven) {
      events.add("proven");
    }

    @Override
    public void greeted(Greeting greeting, boolean admitted) {}

    @Override
    public void serve(ByteBuffer request, Consumer<byte[]> respond) {
      respond.accept(
          (StandardCharsets.UTF_8.decode(request) + "!").getBytes(StandardCharsets.UTF_8));
    }

    @Override
    public void ended(Connection ended, String cause, boolean refused) {
      events.add(cause);
    }

    @Override
    public void answered(ByteBuffer response) {
      events.add(StandardCharsets.UTF_8.decode(response).toString());
    }

    @Override
    public void failed(String cause) {
      events.add("failed");
    }
  }

  private static byte[] drain(EmbeddedChannel channel) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    for (ByteBuf next = channel.readOutbound(); next != null; next = channel.readOutbound()) {
      bytes.writeBytes(ByteBufUtil.getBytes(next));
      next.release();
    }
    return bytes.toByteArray();
  }

  private static void carry(End dialer, End acceptor) {
    for (int round = 0; round < 8; round++) {
      acceptor.receive(dialer.output());
      dialer.receive(acceptor.output());
    }
  }

  @Test
  void ifEitherEndWantsTlsNothingIsReadable() {
    for (int wants = 0; wants < 3; wants++) {
      End dialer = new End(true, wants == 1);
      End acceptor = new End(false, wants == 2);
      carry(dialer, acceptor);
      dialer.connection.request("a payment".getBytes(StandardCharsets.UTF_8), dialer);
      carry(dialer, acceptor);

      assertThat(dialer.events).containsExactly("proven", "a payment!");
      String wire = dialer.sent.toString(StandardCharsets.ISO_8859_1);
      assertThat(wire.contains("a payment")).isEqualTo(wants == 0);
      assertThat(wire).doesNotContain("k".repeat(32));
    }
  }

  @Test
  void aDialerThatWantsTlsDoesNotGoOnWithout() {
    End dialer = new End(true, true);
    dialer.receive(new byte[] {0});
    assertThat(dialer.events).containsExactly("it does not answer as a replica does");
  }

  @Test
  void aProofDoesNotSurviveARelayThatEndsTls() {
    End dialer = new End(true, true);
    End acceptor = new End(false, false);
    EmbeddedChannel relay = new EmbeddedChannel(PeerTls.handler(false, ByteBufAllocator.DEFAULT));
    byte[] opening = dialer.output();
    opening[opening.length - 1] = 0;
    acceptor.receive(opening);
    byte[] answer = acceptor.output();
    dialer.receive(new byte[] {1});
    relay.writeAndFlush(Unpooled.wrappedBuffer(answer, 1, answer.length - 1));
    for (int round = 0; round < 8 && acceptor.channel.isOpen(); round++) {
      relay.writeInbound(Unpooled.wrappedBuffer(dialer.output()));
      for (ByteBuf plain = relay.readInbound(); plain != null; plain = relay.readInbound()) {
        acceptor.receive(ByteBufUtil.getBytes(plain));
        plain.release();
      }
      dialer.receive(drain(relay));
    }
    assertThat(acceptor.events).singleElement().asString().contains("key is not the same");
  }

  @Test
  void aRecordedHandshakeProvesNothing() {
    End dialer = new End(true, false);
    carry(dialer, new End(false, false));
    End acceptor = new End(false, false);
    acceptor.receive(dialer.sent.toByteArray());
    assertThat(acceptor.events).singleElement().asString().contains("key is not the same");
  }

  @Test
  void aSilentReplicaIsDroppedAndItsRequestsFail() {
    End dialer = new End(true, false);
    End acceptor = new End(false, false);
    carry(dialer, acceptor);
    for (int i = 0; i < 20; i++) {
      dialer.pass(1);
      acceptor.pass(1);
      carry(dialer, acceptor);
    }
    dialer.connection.request(new byte[1], dialer);
    dialer.pass(9);
    assertThat(dialer.events).containsExactly("proven", "it does not answer", "failed");
  }

  @Test
  void aStrangerGetsLittleTimeAndLittleMemory() {
    End slow = new End(false, false);
    for (byte next : Opening.MAGIC) {
      slow.receive(new byte[] {next});
      slow.pass(2);
    }
    assertThat(slow.events).containsExactly("it does not answer");

    End greedy = new End(false, false);
    greedy.receive(ByteBuffer.allocate(13).put(Opening.MAGIC).put((byte) 0).putInt(257).array());
    assertThat(greedy.events).containsExactly("it sent a frame of 257 bytes");
    assertThat(greedy.channel.isOpen()).isFalse();
  }

  @Test
  void onlySoManyStrangersAreKept() {
    Peers.Host nobody =
        new Peers.Host() {
          @Override
          public void greeted(Greeting greeting) {}

          @Override
          public void lost(ReplicaAddress replica) {}

          @Override
          public void serve(ByteBuffer request, Consumer<byte[]> respond) {}
        };
    try (Peers peers = new Peers(key, false, greetingOf(0), nobody)) {
      List<EmbeddedChannel> strangers = Stream.generate(EmbeddedChannel::new).limit(40).toList();
      strangers.forEach(peers::accept);
      assertThat(strangers).filteredOn(Channel::isOpen).isEqualTo(strangers.subList(8, 40));
    }
  }

  @Test
  void whatALaterReleaseAddsIsSkipped() {
    End dialer = new End(true, false);
    End acceptor = new End(false, false);
    carry(dialer, acceptor);
    Consumer<ByteBuf> longer =
        out -> {
          Fields.writeCount(out, 200);
          Fields.writeBytes(out, new byte[] {-1, -1});
          greetingOf(0).write(out);
        };
    dialer.channel.writeAndFlush(Frames.frame(ByteBufAllocator.DEFAULT, (byte) 99, 0, longer));
    dialer.channel.writeAndFlush(
        Frames.frame(ByteBufAllocator.DEFAULT, Frames.GREETING, 0, longer));
    carry(dialer, acceptor);
    assertThat(acceptor.connection.admitted()).isEqualTo(greetingOf(0));
  }

  @Test
  void aGreetingKeepsItsFormat() {
    ByteBuf out = Unpooled.buffer();
    greetingOf(0).write(out);
    assertThat(out.toString(StandardCharsets.ISO_8859_1))
        .isEqualTo(
            "\0\3QM1\1\3a:1\2\0015\3$00000000-0000-0001-0000-000000000002\4\7a:1,b:1\5\0013\6\5false\7\0011\10\003100");
  }

  /** Bytes are changed and cut at random. An error that escaped would be thrown by the channel. */
  @Test
  void damagedBytesEndAConnectionAndNeverProveTheKey() {
    for (int seed = 0; seed < 1500; seed++) {
      Random random = new Random(seed);
      End dialer = new End(true, false);
      End acceptor = new End(false, false);
      int damagedRound = random.nextInt(4);
      boolean proofDamaged = false;
      for (int round = 0; round < 6; round++) {
        if (round == 3 && dialer.connection.admitted() != null) {
          dialer.connection.request(new byte[20], dialer);
        }
        byte[] bytes = dialer.output();
        if (round == damagedRound && bytes.length > 0) {
          bytes[random.nextInt(bytes.length)] ^= (byte) random.nextInt(1, 256);
          proofDamaged = !acceptor.events.contains("proven");
        }
        int cut = random.nextInt(bytes.length + 1);
        acceptor.receive(Arrays.copyOf(bytes, cut));
        acceptor.receive(Arrays.copyOfRange(bytes, cut, bytes.length));
        // If the change asks for TLS, the handshake would rightly succeed.
        if (acceptor.channel.pipeline().get(SslHandler.class) == null) {
          dialer.receive(acceptor.output());
        }
      }
      acceptor.pass(11);
      assertThat(acceptor.events.contains("proven")).as("seed %s", seed).isEqualTo(!proofDamaged);
      assertThat(acceptor.channel.isOpen()).as("seed %s", seed).isFalse();
      acceptor.channel.finishAndReleaseAll();
      dialer.channel.finishAndReleaseAll();
    }
  }
}
