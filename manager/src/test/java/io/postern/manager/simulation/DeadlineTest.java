package io.postern.manager.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.postern.manager.definition.ObjectType;
import io.postern.transport.frame.ManagerFrame.ConsumerEnded;
import io.postern.transport.frame.SessionFrame.Credit;
import io.postern.transport.frame.Source;
import io.postern.transport.message.Address;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Expiry and delivery times, which follow the queue manager's wall clock. */
class DeadlineTest {
  private static final int HOUR_MS = 3_600_000;
  private static final int EXPIRY_REPORT = 1 << 21;

  private World world;
  private Node node;
  private Program sender;

  @BeforeEach
  void start(@TempDir Path folder) {
    world = new World(folder, World.seed("deadlines"));
    node = world.start("QM1", 16 << 20);
    node.define(ObjectType.QLOCAL, "Q");
    sender = new Program(node);
  }

  @AfterEach
  void stop() {
    world.close();
  }

  private Draft expiring(Address to, int number, long afterMs) {
    Draft draft = new Draft(number, to);
    draft.expiration = node.nowMs() + afterMs;
    return draft;
  }

  private static Draft reporting(Draft draft, Address replyTo) {
    draft.replyTo = replyTo;
    return draft.with("JMS_IBM_Report_Expiration", EXPIRY_REPORT);
  }

  @Test
  void sweepsGoOnAfterTheClockIsSetBack() {
    sender.send(expiring(Address.queue("Q"), 1, 100));
    world.pass(100);
    node.stepWallClock(-HOUR_MS);
    sender.send(expiring(Address.queue("Q"), 2, 100));
    world.pass(1000);
    assertThat(node.depth("Q")).isZero();
  }

  @Test
  void aClockThatIsSetForwardIsNoticedWithinASecond() {
    Draft delayed = Draft.to("Q", 2);
    delayed.deliveryTime = node.nowMs() + HOUR_MS;
    sender.send(expiring(Address.queue("Q"), 1, HOUR_MS)).send(delayed);
    node.stepWallClock(HOUR_MS);
    world.pass(1000);
    assertThat(node.depth("Q")).isOne();
    assertThat(Program.numbersOn(node, "Q")).containsExactly(2);
  }

  @Test
  void aClockThatIsSetBackDeliversNothingBeforeItsTime() {
    Draft delayed = Draft.to("Q", 1);
    delayed.deliveryTime = node.nowMs() + 1000;
    sender.send(delayed);
    node.stepWallClock(-5000);
    world.pass(5999);
    assertThat(Program.numbersOn(node, "Q")).isEmpty();
    world.pass(1);
    assertThat(Program.numbersOn(node, "Q")).containsExactly(1);
  }

  @Test
  void manyMessagesOnDiskEachGetTheirExpiryReport() {
    node.define(ObjectType.QLOCAL, "REPORTS");
    for (int number = 1; number <= 300; number++) {
      Taker.put(
          node, reporting(expiring(Address.queue("Q"), number, 50), Address.queue("REPORTS")));
    }
    world.settle();
    node.cutPower();
    world.pass(50);
    assertThat(node.depth("Q")).isZero();
    assertThat(node.depth("REPORTS")).isEqualTo(300);
  }

  @Test
  void aReportMayEndTheSubscriptionOfTheMessageThatExpires() {
    node.define(ObjectType.QMODEL, "SYSTEM.NDURABLE.MODEL.QUEUE", "MAXDEPTH=3");
    Address topic = Address.topic("t");
    Program subscriber = new Program(node).open(Source.consuming(topic, ""));
    for (int number = 1; number <= 3; number++) {
      sender.send(reporting(expiring(topic, number, 100), topic));
    }
    // The dispatcher finds them before a sweep can.
    node.stepWallClock(100);
    subscriber.tell(new Credit(1, 1, 3, Integer.MAX_VALUE));
    world.settle();
    assertThat(subscriber.heard).hasAtLeastOneElementOfType(ConsumerEnded.class);
    assertThat(node.core().subscriptions().all()).isEmpty();
  }
}
