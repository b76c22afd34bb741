package io.postern.transport.net;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.postern.transport.Reason;
import io.postern.transport.Refusal;
import io.postern.transport.frame.ChannelFrame.Transfer;
import io.postern.transport.frame.Frame;
import io.postern.transport.frame.ManagerFrame.Done;
import io.postern.transport.memory.MemoryBudget;
import io.postern.transport.message.Envelope;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.LinkedBlockingQueue;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Transports over real sockets on the loopback address. */
class SocketTransportTest {
  static final int PATIENT_MS = 600_000;

  final MemoryBudget budget = MemoryBudget.unlimited();
  final Sockets server = Sockets.preferNative("server", ioThreads(), budget);
  private final Sockets client = Sockets.portable("client");
  final Ear accepted = new Ear();
  final Ear connected = new Ear();
  InetSocketAddress address;

  static final class Ear implements Transport.Listener {
    final BlockingQueue<Frame> frames = new LinkedBlockingQueue<>();
    final Set<Thread> threads = ConcurrentHashMap.newKeySet();
    final CompletableFuture<Refusal> end = new CompletableFuture<>();
    final CompletableFuture<Transport> transport = new CompletableFuture<>();

    Transport.Listener on(Transport opened, int heartbeatMs) {
      if (heartbeatMs > 0) {
        opened.establish(heartbeatMs);
      }
      transport.complete(opened);
      return this;
    }

    @Override
    public void received(Frame frame) {
      threads.add(Thread.currentThread());
      frames.add(frame);
    }

    @Override
    public void closed(Refusal why) {
      threads.add(Thread.currentThread());
      end.complete(why);
    }
  }

  int ioThreads() {
    return 0;
  }

  void listen(int heartbeatMs) throws IOException {
    budget.onChange(() -> server.loop().execute(budget::grantRequests));
    address =
        server.listen(
            new InetSocketAddress(InetAddress.getLoopbackAddress(), 0),
            null,
            null,
            List.of(),
            transport -> accepted.on(transport, heartbeatMs));
  }

  Transport connect() throws Exception {
    Transport near =
        client
            .connect(address, null, PATIENT_MS, transport -> connected.on(transport, PATIENT_MS))
            .get();
    accepted.transport.get(); // As a client waits for its Welcome.
    return near;
  }

  Socket plainSocket() throws IOException {
    return new Socket(address.getAddress(), address.getPort());
  }

  @AfterEach
  void close() {
    client.close();
    server.close();
  }

  @Test
  void keepsOrderAcrossSmallAndLargeFramesAndBothWaysOfFlushing() throws Exception {
    listen(PATIENT_MS);
    Transport transport = connect();
    Random random = new Random(1);
    List<Integer> sizes = new ArrayList<>();
    for (int i = 0; i < 2000; i++) {
      Envelope message =
          Samples.messageOf(new byte[random.nextInt(random.nextInt(50) == 0 ? 400_000 : 200)]);
      sizes.add(message.size());
      transport.write(new Transfer(i, message));
      if (random.nextBoolean()) {
        transport.flushNow();
      } else if (random.nextBoolean()) {
        transport.flush();
      }
    }
    transport.flush();
    for (int i = 0; i < sizes.size(); i++) {
      Transfer transfer = (Transfer) accepted.frames.take();
      assertThat(transfer.sequence()).isEqualTo(i);
      assertThat(transfer.message().size()).isEqualTo(sizes.get(i));
    }
  }

  @Test
  void carriesAMessageOfAHundredMegabytes() throws Exception {
    listen(PATIENT_MS);
    byte[] body = new byte[Envelope.MAX_LENGTH];
    for (int i = 0; i < body.length; i += 997) {
      body[i] = (byte) (i / 997);
    }
    Envelope message = Samples.messageOf(body);
    Transport transport = connect();
    transport.write(new Transfer(1, message));
    transport.write(new Done(2));
    transport.flush();
    assertThat(Arrays.mismatch(accepted.frames.take().message().bytes(), message.bytes()))
        .isEqualTo(-1);
    assertThat(accepted.frames.take()).isEqualTo(new Done(2));
  }

  @Test
  void sendsHeartbeatsAndGivesUpOnASilentPeer() throws Exception {
    listen(20);
    try (Socket silent = plainSocket()) {
      assertThat(silent.getInputStream().readAllBytes())
          .startsWith(Samples.onTheWire(new Frame.Heartbeat()));
    }
    assertThat(accepted.end.get()).hasMessageContaining("silent for 60 ms");
  }

  @Test
  void aPeerThatAnswersHeartbeatsIsKeptAndTheListenerHearsNone() throws Exception {
    listen(1000);
    byte[] beat = Samples.onTheWire(new Frame.Heartbeat());
    try (Socket peer = plainSocket()) {
      for (int i = 0; i < 5; i++) {
        assertThat(peer.getInputStream().readNBytes(beat.length)).isEqualTo(beat);
        peer.getOutputStream().write(beat);
      }
    }
    assertThat(accepted.frames).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({
    "0, 474554202f20485454502f312e310d0a, not Postern's protocol",
    "0, 0000000100000001, not Postern's protocol",
    "0, 0000200100000000, not Postern's protocol",
    "0, 0000000900000000015053544e00000063, protocol version 99",
    "600000, 0100000100000000, frame limit",
    "600000, 000000017fffffff, frame limit",
    "600000, 0000000100000000ff, unknown frame type 255"
  })
  void answersGarbageWithTheReasonAndCloses(int heartbeatMs, String hex, String cause)
      throws Exception {
    listen(heartbeatMs);
    try (Socket peer = plainSocket()) {
      accepted.transport.get();
      peer.getOutputStream().write(HexFormat.of().parseHex(hex));
      assertThat(new String(peer.getInputStream().readAllBytes(), StandardCharsets.ISO_8859_1))
          .contains(cause);
    }
    assertThat(accepted.end.get().reason()).isEqualTo(Reason.PROTOCOL_ERROR);
    assertThat(accepted.frames).isEmpty();
  }

  @Test
  void closingSendsWhatIsQueuedAndTellsBothEnds() throws Exception {
    listen(PATIENT_MS);
    connect();
    accepted.transport.get().write(new Done(1));
    accepted.transport.get().close();
    assertThat(connected.end.get().reason()).isEqualTo(Reason.CONNECTION_BROKEN);
    assertThat(accepted.end.get().reason()).isEqualTo(Reason.CONNECTION_BROKEN);
    assertThat(connected.frames).containsExactly(new Done(1));
  }

  @Test
  void aPortInUseIsNamed() throws IOException {
    listen(0);
    assertThatThrownBy(() -> client.listen(address, null, null, List.of(), transport -> accepted))
        .hasMessageContaining(":" + address.getPort());
  }
}
