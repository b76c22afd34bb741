package io.postern.manager.core;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.postern.manager.session.Administration.ScriptResult;
import io.postern.manager.state.DurableState;
import io.postern.store.ChronicleJournal;
import io.postern.transport.Reason;
import io.postern.transport.Refusal;
import io.postern.transport.frame.AckPosition;
import io.postern.transport.frame.ConnectionFrame.Hello;
import io.postern.transport.frame.Frame;
import io.postern.transport.frame.ManagerFrame.Done;
import io.postern.transport.frame.ManagerFrame.Refused;
import io.postern.transport.frame.ManagerFrame.Welcome;
import io.postern.transport.frame.SessionFrame.Credit;
import io.postern.transport.frame.SessionFrame.OpenConsumer;
import io.postern.transport.frame.SessionFrame.OpenSession;
import io.postern.transport.frame.SessionFrame.Send;
import io.postern.transport.frame.SessionFrame.Settle;
import io.postern.transport.frame.SettleAction;
import io.postern.transport.frame.Source;
import io.postern.transport.memory.MemoryBudget;
import io.postern.transport.memory.MemoryUse;
import io.postern.transport.message.Address;
import io.postern.transport.message.BodyType;
import io.postern.transport.message.Descriptor;
import io.postern.transport.message.Envelope;
import io.postern.transport.message.MessageId;
import io.postern.transport.net.KeyStores;
import io.postern.transport.net.Sockets;
import io.postern.transport.net.Tls;
import io.postern.transport.net.Transport;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Load, activate and close, on the real journal and a real port. */
class LifeCycleTest {
  private static final InetAddress LOOPBACK = InetAddress.getLoopbackAddress();

  @TempDir private Path folder;
  private final MemoryBudget budget = new MemoryBudget(32 << 20);
  private final CoreSettings settings = new CoreSettings("QM1", true, "token", budget, 1 << 20);
  private final CoreLoop loop = new CoreLoop(budget, new Tls(KeyStores.NONE), 0);
  private final Sockets sockets = Sockets.portable("caller");
  private InetSocketAddress port;

  @BeforeEach
  void listen() throws IOException {
    port = loop.listen(new InetSocketAddress(LOOPBACK, 0), null);
  }

  @AfterEach
  void stop() {
    sockets.close();
    loop.close();
    assertThat(loop.stopped()).isCompletedWithValue(null);
  }

  @Test
  void aCoreWritesAndRunsOnlyBetweenActivationAndClose() throws IOException {
    try (ChronicleJournal journal = ChronicleJournal.open(folder)) {
      DurableState state = DurableState.load(journal, loop.journalListener());
      // Without a driver it has only clocks and ids, which is all that a new core may use.
      Core core =
          new Core(
              state, journal, new SystemHost(null, sockets, new Tls(KeyStores.NONE)), settings);
      core.turn();
      assertThat(core.log().last()).isZero();
      assertThat(state.entries()).isEmpty();

      core.activate();
      assertThat(core.log().last()).isPositive();
      assertThatThrownBy(core::activate).isInstanceOf(IllegalStateException.class);

      core.close(Reason.Q_MGR_QUIESCING.because("The test is over"));
      assertThat(core.turn()).isEqualTo(Long.MAX_VALUE);
    }
    try (ChronicleJournal journal = ChronicleJournal.open(folder)) {
      assertThat(DurableState.load(journal, loop.journalListener()).entries())
          .as("the open write batch")
          .isEmpty();
    }
  }

  @Test
  void aNewCoreReplacesAClosedOneWhileThePortStaysOpen() throws Exception {
    activate(folder);
    try (ServerSocket partner = new ServerSocket(0, 1, LOOPBACK)) {
      mqsc(
          """
          DEFINE QLOCAL(X) USAGE(XMITQ)
          DEFINE CHANNEL(C) CHLTYPE(SDR) XMITQ(X) CONNAME('%s(%s)')
          START CHANNEL(C)"""
              .formatted(LOOPBACK.getHostAddress(), partner.getLocalPort()));
      Caller caller = new Caller().greet();
      caller.send(true, 10);
      caller.send(false, 20);
      caller.send(true, 1 << 20);
      assertThat(caller.receive(1)).containsExactly(10);

      try (Socket channel = partner.accept()) {
        channel.setSoTimeout(60_000);
        assertThat(channel.getInputStream().read()).as("the start of its greeting").isNotNegative();
        loop.deactivate();
        assertThat(channel.getInputStream().readAllBytes())
            .asString(StandardCharsets.ISO_8859_1)
            .contains("has stopped");
      }
      assertThat(caller.next()).isInstanceOf(Refused.class);
      await().until(() -> caller.closed);
    }
    await()
        .untilAsserted(
            () ->
                assertThat(MemoryUse.values())
                    .allSatisfy(use -> assertThat(budget.usedBytes(use)).as("%s", use).isZero()));
    assertThat(budget.freeBytes()).isEqualTo(budget.poolBytes());
    assertThatThrownBy(() -> mqsc("DISPLAY QMGR")).isInstanceOf(Refusal.class);
    assertThat(new Caller().next())
        .isInstanceOfSatisfying(
            Refused.class,
            refused -> assertThat(refused.reason()).isEqualTo(Reason.Q_MGR_NOT_AVAILABLE));

    activate(folder);
    assertThat(new Caller().greet().receive(2)).containsExactly(10, 1 << 20);
  }

  @Test
  void recordsAppliedAfterLoadingAreThereOnActivation() throws Exception {
    activate(folder.resolve("leader"));
    mqsc("DEFINE QLOCAL(Q) DESCR('from the leader')");
    Caller caller = new Caller().greet();
    for (int bytes = 1; bytes <= 3; bytes++) {
      caller.send(true, bytes);
    }
    assertThat(caller.receive(1)).containsExactly(1);
    assertThat(
            caller.ask(
                new Settle(1, 9, 4, SettleAction.ACKNOWLEDGE, List.of(new AckPosition(1, 1)))))
        .isEqualTo(new Done(9));
    loop.deactivate();

    ChronicleJournal follower = ChronicleJournal.open(folder.resolve("follower"));
    DurableState state = DurableState.load(follower, loop.journalListener());
    AtomicLong last = new AtomicLong();
    try (ChronicleJournal leader = ChronicleJournal.open(folder.resolve("leader"))) {
      leader.replay(
          (position, head, body) -> {
            byte[] bytes = new byte[body.remaining()];
            body.duplicate().get(bytes);
            last.set(follower.append(head, bytes));
            state.apply(last.get(), head, body);
          },
          loop.journalListener());
    }
    follower.submit();
    await().until(() -> follower.durable() == last.get());

    loop.activate(state, follower, settings);
    assertThat(mqsc("DISPLAY QLOCAL(Q) DESCR CURDEPTH")).contains("from the leader", "CURDEPTH(2)");
    assertThat(new Caller().greet().receive(2)).containsExactly(2, 3);
  }

  private void activate(Path path) throws IOException {
    ChronicleJournal journal = ChronicleJournal.open(path);
    loop.activate(DurableState.load(journal, loop.journalListener()), journal, settings);
  }

  private String mqsc(String script) {
    ScriptResult result = loop.ask((core, answer) -> core.mqsc().run(script, "a test", answer));
    assertThat(result.failures()).as(result.text()).isZero();
    return result.text();
  }

  /**
   * A client with one session, on queue Q. It tells messages apart by the lengths of their bodies.
   */
  private final class Caller implements Transport.Listener {
    private final BlockingQueue<Frame> heard = new LinkedBlockingQueue<>();
    private final Transport transport = sockets.connect(port, null, 60_000, opened -> this).join();
    private volatile boolean closed;
    private long sequence;

    Caller greet() throws InterruptedException {
      assertThat(ask(new Hello(1, UUID.randomUUID(), "", "", "", "test", 60_000, 0)))
          .isInstanceOf(Welcome.class);
      transport.establish(60_000);
      transport.write(new OpenSession(1, Frame.NO_REQUEST, UUID.randomUUID()));
      return this;
    }

    void send(boolean persistent, int bytes) throws InterruptedException {
      Descriptor descriptor =
          Descriptor.of(
              MessageId.of(UUID.randomUUID(), 1),
              BodyType.BYTES,
              persistent,
              0,
              Address.queue("Q"));
      Envelope message = Envelope.encode(descriptor, Map.of(), ByteBuffer.allocate(bytes));
      assertThat(ask(new Send(1, 2, ++sequence, false, message))).isEqualTo(new Done(2));
    }

    List<Integer> receive(int count) throws InterruptedException {
      assertThat(ask(new OpenConsumer(1, 3, 1, Source.consuming(Address.queue("Q"), ""))))
          .isEqualTo(new Done(3));
      transport.write(new Credit(1, 1, count, Integer.MAX_VALUE));
      transport.flush();
      List<Integer> lengths = new ArrayList<>();
      while (lengths.size() < count) {
        lengths.add(next().message().body().remaining());
      }
      return lengths;
    }

    Frame ask(Frame request) throws InterruptedException {
      transport.write(request);
      transport.flush();
      return next();
    }

    Frame next() throws InterruptedException {
      return Objects.requireNonNull(heard.poll(1, TimeUnit.MINUTES), "an answer");
    }

    @Override
    public void received(Frame frame) {
      heard.add(frame);
    }

    @Override
    public void closed(Refusal why) {
      closed = true;
    }
  }
}
