package io.postern.transport.net;

import static org.assertj.core.api.Assertions.assertThat;

import io.postern.transport.frame.ChannelFrame.Transfer;
import io.postern.transport.frame.ManagerFrame.Done;
import io.postern.transport.memory.MemoryUse;
import io.postern.transport.message.Envelope;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.function.BooleanSupplier;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** All that holds on one loop, with I/O loops; and what holds while the main loop is stuck. */
class IoLoopsTest extends SocketTransportTest {
  /** Time for something to happen that must not. A slow machine can only hide a fault. */
  private static final int QUIET_MS = 300;

  private final CompletableFuture<Void> unstuck = new CompletableFuture<>();

  @Override
  int ioThreads() {
    return 3;
  }

  @Override
  @AfterEach
  void close() {
    unstuck.complete(null);
    super.close();
  }

  private void stickMainLoop() {
    CompletableFuture<Void> stuck = new CompletableFuture<>();
    server
        .loop()
        .execute(
            () -> {
              stuck.complete(null);
              unstuck.join();
            });
    stuck.join();
  }

  private static void await(BooleanSupplier condition) throws InterruptedException {
    while (!condition.getAsBoolean()) {
      Thread.sleep(1);
    }
  }

  @Test
  void framesThatWaitForTheMainLoopAreChargedAndBounded() throws Exception {
    listen(PATIENT_MS);
    Transport transport = connect();
    stickMainLoop();
    Envelope message = Samples.messageOf(new byte[1000]);
    for (int i = 0; i < 20_000; i++) {
      transport.write(new Transfer(i, message));
    }
    transport.flush();
    await(() -> budget.usedBytes(MemoryUse.INBOUND) > 256 * 1024);
    Thread.sleep(QUIET_MS);
    assertThat(budget.usedBytes(MemoryUse.INBOUND)).isLessThan(1024 * 1024);
    assertThat(transport.unsentBytes()).isPositive();

    unstuck.complete(null);
    for (int i = 0; i < 20_000; i++) {
      assertThat(((Transfer) accepted.frames.take()).sequence()).isEqualTo(i);
    }
    transport.close();
    accepted.end.get();
    assertThat(accepted.threads).singleElement().matches(server.loop()::inEventLoop);
    await(() -> budget.unusedBytes() == budget.totalBytes());
  }

  @Test
  void aLongFrameStaysChargedUntilTheListenerHasIt() throws Exception {
    listen(PATIENT_MS);
    Transport transport = connect();
    stickMainLoop();
    transport.write(new Transfer(1, Samples.messageOf(new byte[1_500_000])));
    transport.flush();
    await(() -> budget.usedBytes(MemoryUse.LONG_MESSAGES) > 0);
    Thread.sleep(QUIET_MS);
    assertThat(budget.usedBytes(MemoryUse.LONG_MESSAGES)).isGreaterThan(1_500_000);
    unstuck.complete(null);
    accepted.frames.take();
    await(() -> budget.usedBytes(MemoryUse.LONG_MESSAGES) == 0);
  }

  @Test
  void memoryThatIsGrantedToAClosedTransportGoesBack() throws Exception {
    listen(PATIENT_MS);
    Transport transport = connect();
    stickMainLoop();
    transport.write(new Transfer(1, Samples.messageOf(new byte[5_000_000])));
    transport.flush();
    await(() -> budget.hasWaiters(MemoryUse.LONG_MESSAGES));
    accepted.transport.get().close();
    budget.grantRequests();
    unstuck.complete(null);
    accepted.end.get();
    await(() -> budget.unusedBytes() == budget.totalBytes());
    assertThat(accepted.frames).isEmpty();
  }

  @Test
  void heartbeatsStopWhileTheMainLoopIsStuck() throws Exception {
    listen(PATIENT_MS);
    try (Socket silent = plainSocket()) {
      Transport far = accepted.transport.get();
      stickMainLoop();
      far.establish(20);
      assertThat(silent.getInputStream().readAllBytes()).isEmpty();
    }
  }

  @Test
  void whatWasFlushedLeavesBeforeTheLoopsStop() throws Exception {
    listen(PATIENT_MS);
    connect();
    Transport far = accepted.transport.get();
    far.write(new Done(1));
    far.close();
    server.close();
    connected.end.get();
    assertThat(connected.frames).containsExactly(new Done(1));
  }

  @Test
  void socketsAreAcceptedNoFasterThanTheMainLoopTakesThem() throws Exception {
    CountDownLatch taken = new CountDownLatch(60);
    address =
        server.listen(
            new InetSocketAddress(InetAddress.getLoopbackAddress(), 0),
            null,
            null,
            List.of(),
            transport -> {
              taken.countDown();
              return accepted;
            });
    stickMainLoop();
    List<Socket> peers = new ArrayList<>();
    for (int i = 0; i < 60; i++) {
      peers.add(plainSocket());
    }
    Thread.sleep(QUIET_MS);
    var left = server.loop().submit(taken::getCount);
    unstuck.complete(null);
    assertThat(left.get()).isGreaterThanOrEqualTo(60 - 16);
    taken.await();
    for (Socket peer : peers) {
      peer.close();
    }
  }
}
