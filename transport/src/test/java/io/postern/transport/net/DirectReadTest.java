package io.postern.transport.net;

import static org.assertj.core.api.Assertions.assertThat;

import io.postern.transport.Reason;
import io.postern.transport.Refusal;
import io.postern.transport.frame.ChannelFrame.Transfer;
import io.postern.transport.frame.Frame;
import io.postern.transport.frame.ManagerFrame.Done;
import io.postern.transport.memory.MemoryBudget;
import io.postern.transport.message.Envelope;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Queue;
import java.util.Random;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.LinkedBlockingQueue;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/**
 * A thread that keeps waiting on a transport comes to read it, and the transport behaves just the
 * same.
 */
@Timeout(120)
class DirectReadTest {
  private static final int PATIENT_MS = 600_000;

  private final Sockets server = Sockets.preferNative("server", 0, MemoryBudget.unlimited());
  private final Sockets client = Sockets.portable("client");
  private final BlockingQueue<Frame> echoes = new LinkedBlockingQueue<>();
  private final Queue<Thread> waiters = new ConcurrentLinkedQueue<>();
  private final CompletableFuture<Refusal> end = new CompletableFuture<>();
  private volatile Thread lastReader;
  private volatile Transport far;
  private Transport near;

  private final class Echo implements Transport.Listener {
    Echo(Transport transport) {
      far = transport;
      transport.establish(PATIENT_MS);
    }

    @Override
    public void received(Frame frame) {
      far.write(frame);
      far.flush();
    }

    @Override
    public void closed(Refusal why) {}
  }

  private final class Ear implements Transport.Listener {
    @Override
    public void received(Frame frame) {
      lastReader = Thread.currentThread();
      echoes.add(frame);
      waiters.stream()
          .filter(waiter -> !waiter.equals(Thread.currentThread()))
          .forEach(near.waitStrategy()::unpark);
    }

    @Override
    public void closed(Refusal why) {
      end.complete(why);
    }
  }

  @BeforeEach
  void connect() throws Exception {
    var address =
        server.listen(
            new InetSocketAddress(InetAddress.getLoopbackAddress(), 0),
            null,
            null,
            List.of(),
            Echo::new);
    near = client.connect(address, null, PATIENT_MS, transport -> new Ear()).get();
    near.establish(PATIENT_MS);
  }

  @AfterEach
  void close() {
    client.close();
    server.close();
  }

  private Frame exchange(Frame frame) {
    waiters.add(Thread.currentThread());
    near.write(frame);
    near.flushNow();
    while (echoes.isEmpty()) {
      near.waitStrategy().park(WaitStrategy.FOREVER, () -> !echoes.isEmpty());
    }
    waiters.remove(Thread.currentThread());
    return echoes.remove();
  }

  private void borrow() {
    int number = 0;
    do {
      assertThat(exchange(new Done(++number))).isEqualTo(new Done(number));
    } while (!lastReader.equals(Thread.currentThread()));
  }

  @Test
  void framesStillComeOnceTheBorrowerHasGoneAway() throws Exception {
    borrow();
    far.write(new Done(-7));
    far.flush();
    assertThat(echoes.take()).isEqualTo(new Done(-7));
  }

  @Test
  void theEndOfTheTransportIsHeardOnceTheBorrowerHasGoneAway() throws Exception {
    borrow();
    far.close();
    assertThat(end.get().reason()).isEqualTo(Reason.CONNECTION_BROKEN);
  }

  @Test
  void aBorrowerHearsOfTheEndOfTheTransport() {
    borrow();
    Thread borrower = Thread.currentThread();
    end.thenRun(() -> near.waitStrategy().unpark(borrower));
    far.close();
    while (!end.isDone()) {
      near.waitStrategy().park(WaitStrategy.FOREVER, end::isDone);
    }
    assertThat(end.join().reason()).isEqualTo(Reason.CONNECTION_BROKEN);
  }

  @Test
  void anotherThreadIsAnsweredWhileTheBorrowerIsBusy() {
    for (int i = 0; i < 20; i++) {
      borrow();
      assertThat(CompletableFuture.supplyAsync(() -> exchange(new Done(-7))).join())
          .isEqualTo(new Done(-7));
    }
  }

  @Test
  void messagesOfAnySizeComeWholeWhoeverReadsThem() {
    long seed = Long.getLong("postern.seed", System.nanoTime());
    System.out.println("loans start from -Dpostern.seed=" + seed);
    Random random = new Random(seed);
    for (int i = 0; i < 20; i++) {
      byte[] body = new byte[random.nextInt(i % 2 == 0 ? 300_000 : 6_000_000)];
      random.nextBytes(body);
      Envelope message = Samples.messageOf(body);
      borrow();
      assertThat(exchange(new Transfer(i, message)).message().body()).isEqualTo(message.body());
    }
  }
}
