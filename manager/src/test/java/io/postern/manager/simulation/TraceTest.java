package io.postern.manager.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.postern.manager.definition.ObjectType;
import io.postern.manager.queue.Tracer;
import io.postern.manager.trace.TraceBuffer;
import io.postern.manager.trace.TraceEvent;
import io.postern.manager.trace.TraceQuery;
import io.postern.transport.Reason;
import io.postern.transport.Refusal;
import io.postern.transport.frame.AckPosition;
import io.postern.transport.frame.Outcome;
import io.postern.transport.frame.SessionFrame.SettleDelivery;
import io.postern.transport.frame.SettleAction;
import io.postern.transport.frame.XaStep;
import io.postern.transport.memory.MemoryUse;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Where a message went. The caches are tiny, so most messages are only on disk. */
class TraceTest {
  private Network network;
  private World world;
  private Node node;

  @BeforeEach
  void start(@TempDir Path folder) {
    network = new Network(folder, World.seed("trace"), 2);
    world = network.world;
    node = network.last;
    node.define(ObjectType.QLOCAL, "Q", "MSGTRACE=ON");
  }

  @AfterEach
  void stop() {
    network.close();
  }

  private static String id(int number) {
    return Draft.to("Q", number).encode().id().toString();
  }

  private static List<TraceEvent> find(Node on, String messageId, String correlationId) {
    return on.core().queues().tracer().find(new TraceQuery("", messageId, correlationId));
  }

  private static List<String> story(Node on, int number) {
    return find(on, id(number), "").stream().map(one -> one.kind() + " " + one.queue()).toList();
  }

  @Test
  void followsAMessageOverAChannelToItsConsumer() {
    network.first.define(ObjectType.QLOCAL, "XMIT", "MSGTRACE=ON");

    new Program(network.first).send(network.next("Q")).send(network.next(Network.TARGET));
    Program.empty(node, "Q");

    assertThat(story(network.first, 1)).containsExactly("PUT XMIT", "SENT XMIT", "CONFIRMED XMIT");
    assertThat(story(node, 1)).containsExactly("PUT Q", "RECEIVED Q", "DELIVERED Q", "CONSUMED Q");
    assertThat(find(node, id(1), "").get(1).detail()).isEqualTo("From QM1");
    assertThat(find(node, "", "c1")).isEqualTo(find(node, id(1), ""));
    assertThat(find(node, "", "c0")).as("that of a queue that is not traced").isEmpty();
  }

  @Test
  void followsAPoisonMessageToAQueueThatIsNotTraced() {
    node.define(ObjectType.QLOCAL, "BAD");
    node.define(ObjectType.QLOCAL, "Q", "BOTHRESH=1", "BOQNAME=BAD");
    Program program = new Program(node).send(Draft.to("Q", 1)).open("Q");

    program.get(1);
    program.settle(SettleAction.ROLLBACK);
    node.core().catalog().clear(node.core().catalog().find(ObjectType.QLOCAL, "BAD"));
    node.stir();
    world.settle();

    assertThat(story(node, 1))
        .containsExactly(
            "PUT Q", "DELIVERED Q", "BACKED_OUT Q", "PUT BAD", "MOVED Q", "DELETED BAD");
  }

  @Test
  void showsTheFateOfAPreparedBranch() {
    Program program = new Program(node).send(Draft.to("Q", 1)).open("Q").xa(XaStep.START);

    program.get(1);
    program.sendInTransaction(Draft.to("Q", 2)).xa(XaStep.END, XaStep.PREPARE, XaStep.ROLLBACK);

    assertThat(story(node, 1)).endsWith("DELIVERED Q", "PREPARED Q", "BACKED_OUT Q");
    assertThat(story(node, 2)).containsExactly("PUT Q", "PREPARED Q", "ROLLED_BACK Q");

    program.xa(XaStep.START).sendInTransaction(Draft.to("Q", 3));
    program.xa(XaStep.END, XaStep.PREPARE, XaStep.COMMIT);
    assertThat(story(node, 3)).containsExactly("PUT Q", "PREPARED Q", "COMMITTED Q");
  }

  @Test
  void aMessageThatIsRejectedInATransactionIsMovedAndNotConsumed() {
    node.define(ObjectType.QLOCAL, "BAD");
    node.define(ObjectType.QLOCAL, "Q", "BOQNAME=BAD");
    Program program = new Program(node).send(Draft.to("Q", 1)).send(Draft.to("Q", 2)).open("Q");
    program.get(2);

    program.ask(
        new SettleDelivery(
            1, program.next(), new AckPosition(1, 1), Outcome.REJECT, true, 77, "Bad"));
    program.settle(SettleAction.COMMIT);

    assertThat(story(node, 1)).containsExactly("PUT Q", "DELIVERED Q", "PUT BAD", "MOVED Q");
    assertThat(story(node, 2)).containsExactly("PUT Q", "DELIVERED Q", "CONSUMED Q");
  }

  @Test
  void findsAMessageThatExpiredUnreadAfterARestart() {
    Draft brief = Draft.to("Q", 1);
    brief.expiration = world.nowMs + 5000;
    new Program(node).send(brief);
    node.cutPower();

    world.pass(6000);

    assertThat(find(node, id(1), "")).extracting(TraceEvent::messageId).containsExactly(id(1));
    assertThat(story(node, 1)).containsExactly("EXPIRED Q");
    assertThat(find(node, "", "c1")).hasSize(1);
    assertThat(story(node, 2)).isEmpty();
  }

  @Test
  void recordsNothingOnceItIsOff() {
    Program program = new Program(node).send(Draft.to("Q", 1));

    node.define(ObjectType.QLOCAL, "Q", "MSGTRACE=OFF");
    program.send(Draft.to("Q", 2));

    assertThat(node.core().queues().tracer().isOn()).isFalse();
    assertThat(find(node, "", "")).extracting(TraceEvent::messageId).containsExactly(id(1));
  }

  @Test
  void forgetsTheOldestEventsToStayWithinItsMemory() {
    Node roomy = world.start("ROOMY", 64 << 20);
    roomy.define(ObjectType.QLOCAL, "Q", "MSGTRACE=ON");
    Program program = new Program(roomy);

    for (int number = 1; number <= 45_000; number++) {
      program.post(Draft.to("Q", number).nonPersistent());
      if (number % 1000 == 0) {
        world.settle();
      }
    }

    assertThat(roomy.budget().usedBytes(MemoryUse.INDEXES)).isBetween(1L, 16L << 20);
    assertThat(story(roomy, 1)).isEmpty();
    assertThat(find(roomy, "", ""))
        .hasSize(TraceBuffer.MAX_FOUND)
        .last()
        .returns(id(45_000), TraceEvent::messageId);
  }

  @Test
  void aFloodOfBackoutsIsCountedAndTheNextMinuteIsLoggedAgain() {
    Program program = new Program(node).open("Q");
    IntStream.rangeClosed(1, 250).forEach(number -> program.post(Draft.to("Q", number)));
    world.settle();

    for (int minute = 0; minute < 2; minute++) {
      assertThat(program.get(250)).hasSize(250);
      String log =
          CapturedLog.of(
              Tracer.class,
              () -> {
                program.settle(SettleAction.ROLLBACK);
                world.pass(60_000);
              });

      assertThat(log.lines()).hasSize(2).last().asString().endsWith("last minute: 50 on Q");
    }

    program.get(250);
    program.settle(SettleAction.ROLLBACK);
    Refusal stopping = Reason.Q_MGR_NOT_AVAILABLE.because("It is stopping");
    assertThat(CapturedLog.of(Tracer.class, () -> node.core().close(stopping))).endsWith("50 on Q");
  }
}
