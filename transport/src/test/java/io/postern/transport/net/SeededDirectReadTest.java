package io.postern.transport.net;

import static org.assertj.core.api.Assertions.assertThat;

import io.postern.transport.Reason;
import io.postern.transport.Refusal;
import io.postern.transport.frame.ChannelFrame.Transfer;
import io.postern.transport.frame.Frame;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/**
 * A socket changes hands at random while a peer sends numbered frames in random pieces. Threads
 * wait alone, wait together and go away, and one end closes at any moment. The seed fixes what each
 * thread does, and the scheduler adds its own interleavings. A lost wake-up ends in the timeout.
 */
@Timeout(120)
class SeededDirectReadTest {
  private static final long SEED = Long.getLong("postern.seed", System.nanoTime());
  private static final int ROUNDS = Integer.getInteger("postern.rounds", 12);
  private static final int PATIENT_MS = 600_000;

  private final Sockets client = Sockets.portable("client");
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private int directReads;
  private int takeBacks;

  @AfterEach
  void close() {
    threads.shutdownNow();
    client.close();
  }

  @Test
  void noFrameIsLostRepeatedOrReorderedWhoeverReads() throws Exception {
    System.out.println("direct reads start from -Dpostern.seed=" + SEED);
    Random random = new Random(SEED);
    // A busy machine grants few leases, so the run goes on until it has seen enough of them.
    for (int i = 0; i < ROUNDS || takeBacks < ROUNDS; i++) {
      new Round(random).run();
    }
    System.out.println(
        directReads + " frames were read directly, with " + takeBacks + " take-backs");
  }

  private static Transfer frame(int number, int bodyBytes) {
    byte[] body = new byte[bodyBytes];
    new Random(number).nextBytes(body);
    return new Transfer(number, Samples.messageOf(body));
  }

  /** One connection, from its first frame to its close. The peer sends a frame for each request. */
  private final class Round implements Transport.Listener {
    private final Random random;
    private final List<Transfer> script = new ArrayList<>();
    private final List<Frame> received = new ArrayList<>();
    private final AtomicInteger arrived = new AtomicInteger();
    private final AtomicInteger asked = new AtomicInteger();
    private final AtomicInteger sent = new AtomicInteger();
    private final AtomicInteger overlaps = new AtomicInteger();
    private final AtomicInteger inListener = new AtomicInteger();
    private final Set<Thread> waiters = ConcurrentHashMap.newKeySet();
    private final CompletableFuture<Refusal> end = new CompletableFuture<>();
    private final boolean closesLocally;
    private volatile Transport near;
    private boolean lastWasDirect;

    Round(Random random) {
      this.random = new Random(random.nextLong());
      closesLocally = random.nextInt(3) == 0;
      for (int left = 300 + random.nextInt(600); left > 0; left--) {
        int kind = random.nextInt(400);
        // The longest need memory that only the loop may find.
        script.add(
            frame(script.size(), kind == 0 ? 2_200_000 : random.nextInt(kind < 8 ? 300_000 : 200)));
      }
    }

    void run() throws Exception {
      try (ServerSocket port = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
        near =
            client
                .connect(
                    (InetSocketAddress) port.getLocalSocketAddress(),
                    null,
                    PATIENT_MS,
                    transport -> this)
                .get();
        near.establish(PATIENT_MS);
        try (Socket peer = port.accept()) {
          Random forPeer = new Random(random.nextLong());
          Random forRival = new Random(random.nextLong());
          Future<?> serving = threads.submit(() -> serve(peer, forPeer));
          Future<?> rival = threads.submit(() -> askNowAndThen(forRival));
          while (!end.isDone()) {
            // Now and then it does not read, so that only a take-back can bring its answer.
            ask(random, random.nextInt(150) == 0 ? WaitStrategy.PLAIN : near.waitStrategy());
            if (random.nextInt(120) == 0) {
              pause(random, 15_000); // Often long enough for the loop to take the socket back.
            }
          }
          rival.get();
          serving.get();
        }
      }
      check();
    }

    private void check() {
      assertThat(overlaps).as("calls that overlapped or followed the close").hasValue(0);
      assertThat(end.join().reason()).isEqualTo(Reason.CONNECTION_BROKEN);
      assertThat(received.size()).isBetween(closesLocally ? 0 : script.size(), script.size());
      for (int i = 0; i < received.size(); i++) {
        assertThat(((Transfer) received.get(i)).sequence()).isEqualTo(i);
        assertThat(received.get(i).message().body()).isEqualTo(script.get(i).message().body());
      }
    }

    private void askNowAndThen(Random random) {
      while (!end.isDone()) {
        pause(random, 40_000);
        for (int asks = random.nextInt(4) == 0 ? 50 : 1; asks > 0; asks--) {
          ask(random, near.waitStrategy());
        }
      }
    }

    private void ask(Random random, WaitStrategy waiting) {
      int wanted = asked.incrementAndGet();
      BooleanSupplier isOver = () -> arrived.get() >= wanted || end.isDone();
      waiters.add(Thread.currentThread());
      near.write(new Frame.Heartbeat());
      near.flushNow();
      long nanos = random.nextInt(10) == 0 ? random.nextInt(100_000) : WaitStrategy.FOREVER;
      while (!isOver.getAsBoolean()) {
        waiting.park(nanos, isOver);
        assertThat(Thread.interrupted())
            .as("timed out: %s asked, %s sent, %s arrived", asked, sent, arrived)
            .isFalse();
      }
      waiters.remove(Thread.currentThread());
    }

    private void serve(Socket peer, Random random) {
      int requestBytes = Samples.onTheWire(new Frame.Heartbeat()).length;
      int closeAt = closesLocally ? random.nextInt(script.size()) : -1;
      try {
        peer.setTcpNoDelay(true);
        for (Transfer frame : script) {
          peer.getInputStream().readNBytes(requestBytes);
          if (frame.sequence() == closeAt) {
            near.close();
          }
          writeInPieces(peer.getOutputStream(), Samples.onTheWire(frame), random);
          sent.incrementAndGet();
        }
        byte[] unfinished = Samples.onTheWire(script.get(0));
        peer.getOutputStream().write(unfinished, 0, random.nextInt(unfinished.length));
        peer.shutdownOutput();
      } catch (IOException e) {
        assertThat(closesLocally).as("%s", e).isTrue();
      }
    }

    private void writeInPieces(OutputStream out, byte[] bytes, Random random) throws IOException {
      int written = 0;
      while (random.nextInt(5) == 0) {
        int piece =
            random.nextInt(
                1 + Math.min(bytes.length - written, random.nextBoolean() ? 12 : bytes.length));
        out.write(bytes, written, piece);
        written += piece;
        pause(random, random.nextInt(40) == 0 ? 15_000 : 50);
      }
      out.write(bytes, written, bytes.length - written);
    }

    private void pause(Random random, int maxMicros) {
      LockSupport.parkNanos(1000L * random.nextInt(maxMicros));
    }

    @Override
    public void received(Frame frame) {
      if (inListener.incrementAndGet() > 1 || end.isDone()) {
        overlaps.incrementAndGet();
      }
      boolean direct = !client.loop().inEventLoop();
      directReads += direct ? 1 : 0;
      takeBacks += lastWasDirect && !direct ? 1 : 0;
      lastWasDirect = direct;
      received.add(frame);
      arrived.incrementAndGet();
      inListener.decrementAndGet();
    }

    @Override
    public void readComplete() {
      waiters.stream()
          .filter(waiter -> !waiter.equals(Thread.currentThread()))
          .forEach(waiter -> near.waitStrategy().unpark(waiter));
    }

    @Override
    public void closed(Refusal why) {
      overlaps.addAndGet(inListener.get());
      end.complete(why);
      readComplete();
    }
  }
}
