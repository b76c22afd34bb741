package io.postern.manager.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.postern.manager.definition.ObjectType;
import io.postern.transport.Reason;
import io.postern.transport.frame.AckPosition;
import io.postern.transport.frame.BranchId;
import io.postern.transport.frame.ConnectionFrame.Check;
import io.postern.transport.frame.ManagerFrame.Checked;
import io.postern.transport.frame.ManagerFrame.Refused;
import io.postern.transport.frame.ManagerFrame.RoutesInvalidated;
import io.postern.transport.frame.ManagerFrame.XaResult;
import io.postern.transport.frame.SessionFrame.Credit;
import io.postern.transport.frame.SessionFrame.Send;
import io.postern.transport.frame.SessionFrame.Settle;
import io.postern.transport.frame.SessionFrame.Xa;
import io.postern.transport.frame.SettleAction;
import io.postern.transport.frame.Source;
import io.postern.transport.frame.XaStep;
import io.postern.transport.memory.MemoryUse;
import io.postern.transport.message.Address;
import io.postern.transport.message.Envelope;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.LongSummaryStatistics;
import javax.transaction.xa.XAResource;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What is admitted can be delivered and removed, and nothing is refused while there is room. */
class CapacityTest {
  private static final int BUDGET_BYTES = 8 << 20;

  /** The pool has room for one message of this size, and the whole budget for two. */
  private static final int LONGEST_BYTES = 3_000_000;

  private static final int WITH_FULL_DATA = 14_680_064;
  private static final int SUBSCRIBERS = 20;
  private static final Address TOPIC = Address.topic("news");
  private static final Address QUEUE = Address.queue("Q");

  @TempDir Path folder;
  private World world;
  private Node node;
  private Program sender;
  private int drafts;

  private void start(long diskBytes) {
    world = new World(folder, 1);
    world.fragmentBytes = 32 * 1024;
    node =
        world.start(
            "QM1", 2 << 20, new Hardware(BUDGET_BYTES, diskBytes, 0, true, Integer.MAX_VALUE));
    node.define(ObjectType.QLOCAL, "Q");
    node.define(ObjectType.QLOCAL, "REPORTS");
    sender = new Program(node);
  }

  private void start() {
    start(Long.MAX_VALUE);
  }

  @AfterEach
  void stop() {
    world.close();
  }

  private Draft draft(Address to, int bodyBytes) {
    Draft draft = new Draft(++drafts, to);
    draft.bodyBytes = bodyBytes;
    return draft;
  }

  /** Asks for a report of its delivery or its expiry. */
  private Draft reported(Address to, int bodyBytes) {
    Draft draft =
        draft(to, bodyBytes)
            .with("JMS_IBM_Report_COD", 2048)
            .with("JMS_IBM_Report_Expiration", 2097152);
    draft.replyTo = Address.queue("REPORTS");
    return draft;
  }

  private List<Program> subscribe() {
    List<Program> subscribers = new ArrayList<>();
    for (int n = 0; n < SUBSCRIBERS; n++) {
      subscribers.add(
          new Program(node)
              .open(new Source(TOPIC, Source.Mode.SHARED_DURABLE, "", "S" + n, false)));
    }
    return subscribers;
  }

  @ParameterizedTest
  @ValueSource(ints = {100_000, 400_000})
  void thePoolIsChargedOnceForWhatSubscribersShare(int bodyBytes) {
    start();
    List<Program> subscribers = subscribe();
    subscribers.forEach(subscriber -> subscriber.tell(new Credit(1, 1, 1, Integer.MAX_VALUE)));
    LongSummaryStatistics charged = new LongSummaryStatistics();
    world.afterStep =
        () ->
            charged.accept(
                node.budget().usedBytes(MemoryUse.CACHE)
                    + node.budget().usedBytes(MemoryUse.LONG_MESSAGES));

    sender.send(draft(TOPIC, bodyBytes));

    assertThat(subscribers).allSatisfy(subscriber -> assertThat(subscriber.deliveries).hasSize(1));
    assertThat(charged.getMax()).isBetween((long) bodyBytes, 3L * bodyBytes);
    subscribers.forEach(subscriber -> subscriber.settle(SettleAction.ACKNOWLEDGE));
    assertThat(node.budget().usedBytes(MemoryUse.CACHE)).isZero();
    assertThat(node.budget().usedBytes(MemoryUse.LONG_MESSAGES)).isZero();
  }

  @Test
  void aNonPersistentPublicationSpillsOnceForAllItsCopies() {
    start();
    List<Program> subscribers = subscribe();
    List<byte[]> sent = new ArrayList<>();
    for (int n = 0; n < 50; n++) {
      Draft draft = draft(TOPIC, 10_000).nonPersistent();
      sender.send(draft);
      sent.add(draft.encode().bytes());
    }
    assertThat(subscribers.remove(0).settle(SettleAction.ACKNOWLEDGE).get(10)).hasSize(10);

    node.budget().account(MemoryUse.STORED).set(node.budget().freeBytes());
    sender.send(draft(QUEUE, 0));
    world.pass(1000);

    assertThat(node.core().log().journal().space().written()).isBetween(300_000L, 600_000L);
    assertThat(subscribers.get(3).get(100)).map(Envelope::bytes).containsExactlyElementsOf(sent);
  }

  @Test
  void newSubscriptionsWithdrawThePromiseToAPublisher() {
    start();
    assertThat(((Checked) sender.ask(new Check(sender.next(), TOPIC))).maxAsyncLength())
        .isPositive();

    subscribe();

    assertThat(sender.heard).contains(new RoutesInvalidated());
    assertThat(((Checked) sender.ask(new Check(sender.next(), TOPIC))).maxAsyncLength())
        .isNegative();
  }

  @Test
  void aHeapWithRoomForOneLongMessageTakesMoreInTransactionsAndForForwarding() {
    start();
    node.define(ObjectType.QLOCAL, "QM2", "USAGE=XMITQ");
    sender.send(draft(QUEUE, LONGEST_BYTES));

    sender.sendInTransaction(draft(QUEUE, LONGEST_BYTES)).settle(SettleAction.COMMIT);
    sender.xa(XaStep.START).sendInTransaction(draft(QUEUE, LONGEST_BYTES));
    sender.xa(XaStep.END, XaStep.PREPARE, XaStep.COMMIT);
    sender.send(draft(QUEUE.at("QM2"), LONGEST_BYTES));

    assertThat(node.depth("QM2")).isOne();
    assertThat(Program.numbersOn(node, "Q")).containsExactly(1, 2, 3);
  }

  @Test
  void anOpenTransactionKeepsNoLongMessageFromItsConsumerForLong() {
    start();
    sender.send(draft(QUEUE, LONGEST_BYTES)).sendInTransaction(draft(QUEUE, LONGEST_BYTES));
    world.pass(60_000);
    Program consumer = new Program(node).open("Q");
    consumer.tell(new Credit(1, 1, 1, Integer.MAX_VALUE));
    world.pass(5000);
    assertThat(consumer.deliveries).isEmpty();

    world.pass(10_000);

    assertThat(consumer.deliveries).hasSize(1);
    assertThat(sender.ask(new Settle(1, sender.next(), 3, SettleAction.COMMIT, List.of())))
        .isInstanceOfSatisfying(
            Refused.class, refused -> assertThat(refused.text()).contains("Commit sooner"));
    assertThat(node.depth("Q")).isOne();
  }

  /** The simulated journal cannot wait for space, so a write that finds none fails this. */
  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aFullDiskHasRoomForTheReportsOfItsMessages(boolean expire) {
    start(1_100_000);
    List<Program> subscribers = subscribe();
    int published = 0;
    while (sendUnlessFull(expiring(TOPIC))) {
      published++;
    }

    if (expire) {
      world.pass(120_000);
    } else {
      for (Program subscriber : subscribers) {
        assertThat(subscriber.get(published)).hasSize(published);
        subscriber.settle(SettleAction.ACKNOWLEDGE);
      }
    }

    assertThat(published).isGreaterThan(10);
    assertThat(Program.empty(node, "REPORTS")).hasSize(published * SUBSCRIBERS);
  }

  @Test
  void nonPersistentReportsThatCannotSpillDoNotOverdrawTheHeap() {
    start(1_100_000);
    subscribe();
    sendUntilTheDiskIsFull();
    for (int n = 0; n < 10; n++) {
      Draft draft =
          expiring(TOPIC).nonPersistent().with("JMS_IBM_Report_Expiration", WITH_FULL_DATA);
      draft.bodyBytes = 10_000;
      assertThat(sendUnlessFull(draft)).isTrue();
    }
    node.budget().account(MemoryUse.STORED).set(node.budget().freeBytes() - 100_000);

    world.pass(120_000);

    assertThat(node.depth("REPORTS")).isStrictlyBetween(0, 10 * SUBSCRIBERS);
    assertThat(node.budget().freeBytes()).isGreaterThan(-node.budget().headroomBytes());
  }

  @Test
  void preparedBranchesDoNotOverfillTheDisk() {
    start(1_100_000);
    while (sendUnlessFull(draft(QUEUE, 0))) {
      assertThat(drafts).isLessThan(10_000);
    }
    Program consumer = new Program(node).open("Q");
    int prepared = 0;
    while (receiveAndPrepare(
            consumer, new BranchId(1, "%0128x".formatted(prepared), "0b".repeat(64)))
        == XAResource.XA_OK) {
      prepared++;
    }

    assertThat(prepared).isGreaterThanOrEqualTo(64);
    assertThat(Program.empty(node, "Q")).hasSize(drafts - 1 - prepared);
  }

  private static int receiveAndPrepare(Program consumer, BranchId branch) {
    consumer.ask(new Xa(1, consumer.next(), 0, XaStep.START, branch, 0, List.of()));
    assertThat(consumer.get(1)).hasSize(1);
    List<AckPosition> taken = List.of(new AckPosition(1, consumer.deliveries.size()));
    consumer.ask(new Xa(1, consumer.next(), 0, XaStep.END, branch, 0, taken));
    return ((XaResult)
            consumer.ask(new Xa(1, consumer.next(), 0, XaStep.PREPARE, branch, 0, List.of())))
        .code();
  }

  private void sendUntilTheDiskIsFull() {
    while (sendUnlessFull(draft(QUEUE, 5000))) {
      assertThat(drafts).isLessThan(1000);
    }
  }

  private Draft expiring(Address to) {
    Draft draft = reported(to, 0);
    draft.expiration = world.nowMs + 60_000;
    return draft;
  }

  private boolean sendUnlessFull(Draft draft) {
    if (sender.ask(new Send(1, sender.next(), drafts, false, draft.encode()))
        instanceof Refused refused) {
      assertThat(refused.reason()).isEqualTo(Reason.Q_SPACE_NOT_AVAILABLE);
      return false;
    }
    return true;
  }

  @Test
  void aConsumerThatHoardsMessagesWithWholeBodyReportsLeavesRoomForOthers() {
    start();
    for (int n = 0; n < 100; n++) {
      sender.send(reported(QUEUE, 20_000).with("JMS_IBM_Report_COD", 14_336));
    }

    assertThat(new Program(node).open("Q").get(100)).hasSizeBetween(10, 90);

    assertThat(new Program(node).open("Q").get(1)).hasSize(1);
  }

  @Test
  void aReportWithoutTheBodyDoesNotKeepItsMessageInMemory() {
    start();
    for (int n = 0; n < 100; n++) {
      sender.send(reported(QUEUE, 100_000));
    }
    Program consumer = new Program(node).open("Q");
    assertThat(consumer.get(100)).hasSize(100);
    world.pass(60_000);
    assertThat(node.budget().usedBytes(MemoryUse.HELD)).isLessThan(100_000);
    assertThat(node.budget().usedBytes(MemoryUse.CACHE)).isLessThan(BUDGET_BYTES / 2);

    long acknowledgedMs = node.nowMs();
    consumer.settle(SettleAction.ACKNOWLEDGE);

    assertThat(Program.empty(node, "REPORTS"))
        .hasSize(100)
        .allMatch(report -> report.descriptor().timestamp() >= acknowledgedMs);
  }

  @Test
  void aReportIsCutShortOnlyAfterItsMessageHasWaitedForRoom() {
    start();
    for (int n = 0; n < 2; n++) {
      sender.send(reported(QUEUE, 1_000_000).with("JMS_IBM_Report_COD", 14_336));
    }
    Program hoarder = new Program(node).open("Q");
    assertThat(hoarder.get(1)).hasSize(1);
    Program consumer = new Program(node).open("Q");
    assertThat(consumer.get(1)).isEmpty();
    world.pass(4000);
    assertThat(consumer.get(1)).isEmpty();

    world.pass(1000);

    assertThat(consumer.get(1)).hasSize(1);
    consumer.settle(SettleAction.ACKNOWLEDGE);
    hoarder.settle(SettleAction.ACKNOWLEDGE);
    assertThat(Program.empty(node, "REPORTS"))
        .extracting(report -> report.body().remaining())
        .containsExactly(100, 1_000_000);
  }
}
