package io.postern.manager.simulation;

import static io.postern.manager.definition.ObjectType.QALIAS;
import static io.postern.manager.definition.ObjectType.QLOCAL;
import static io.postern.manager.definition.ObjectType.QMGR;
import static io.postern.manager.definition.ObjectType.QMODEL;
import static io.postern.manager.definition.ObjectType.SUB;
import static io.postern.manager.definition.ObjectType.TOPIC;
import static org.assertj.core.api.Assertions.assertThat;

import io.postern.manager.definition.Definition;
import io.postern.transport.frame.SettleAction;
import io.postern.transport.frame.Source;
import io.postern.transport.message.Address;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Poison comes to rest, though the queue that takes it feeds consumers that fail too. */
class PoisonLoopTest {
  private static final String DEAD = "SYSTEM.DEAD.LETTER.QUEUE";
  private static final int ROUNDS = 4;

  private World world;
  private Node node;

  @BeforeEach
  void start(@TempDir Path folder) {
    world = new World(folder, 1);
    node = world.start("QM1", 1 << 20, Hardware.AMPLE);
    node.define(TOPIC, "ALERTS", "TOPICSTR=alerts");
    node.define(QALIAS, "FAN", "TARGET=ALERTS", "TARGTYPE=TOPIC");
  }

  @AfterEach
  void stop() {
    world.close();
  }

  @Test
  void aDeadLetterIsStreamedToFailingSubscribersOnce() {
    node.define(QMODEL, Definition.DURABLE_MODEL, "BOTHRESH=1");
    node.define(QLOCAL, DEAD, "STREAMQ=FAN");
    List<Program> subscribers = List.of(subscriber("one"), subscriber("two"));

    poison("");

    assertThat(failAll(subscribers)).isEqualTo(2);
    assertThat(node.depth(DEAD)).isEqualTo(3);
  }

  @ParameterizedTest
  @CsvSource({"'', " + DEAD, "BAD, BAD"})
  void copiesDoNotGoRoundBetweenQueues(String backoutQueue, String target) {
    node.define(QLOCAL, target, "STREAMQ=FAN", "STRMQOS=MUSTDUP");
    List<Program> readers = List.of(reader("A", backoutQueue), reader("B", backoutQueue));

    poison(backoutQueue);

    assertThat(failAll(readers)).isEqualTo(2);
    assertThat(node.depth(target)).isEqualTo(3);
  }

  @Test
  void aBackoutQueueThatIsATopicPassesWhatComesBackToTheDeadLetterQueue() {
    List<Program> readers = List.of(reader("A", "FAN"), reader("B", "FAN"));

    poison("FAN");

    assertThat(failAll(readers)).isEqualTo(2);
    assertThat(node.depth(DEAD)).isEqualTo(2);
  }

  @Test
  void aDeadLetterQueueThatIsATopicLeavesWhatComesBackWhereItIs() {
    node.define(QMGR, "QM1", "DEADQ=FAN");
    List<Program> readers = List.of(reader("A", ""), reader("B", ""), reader("C", ""));

    poison("");
    failAll(readers);

    assertThat(List.of("A", "B", "C")).allSatisfy(name -> assertThat(node.depth(name)).isOne());
  }

  @Test
  void eachQueueOnTheWayStreamsIt() {
    node.define(QLOCAL, "AUDIT");
    node.define(QLOCAL, "RETRY", "BOTHRESH=1", "STREAMQ=AUDIT");
    node.define(QLOCAL, DEAD, "STREAMQ=AUDIT");

    poison("RETRY");
    failAll(List.of(new Program(node).open("RETRY")));

    assertThat(Program.numbersOn(node, "AUDIT")).containsExactly(1, 1);
  }

  private Program subscriber(String name) {
    return new Program(node)
        .open(new Source(Address.topic("alerts"), Source.Mode.SHARED_DURABLE, "", name, false));
  }

  private Program reader(String queue, String backoutQueue) {
    node.define(QLOCAL, queue, "BOTHRESH=1", "BOQNAME=" + backoutQueue);
    node.define(SUB, queue, "TOPICSTR=alerts", "DEST=" + queue);
    return new Program(node).open(queue);
  }

  private void poison(String backoutQueue) {
    node.define(QLOCAL, "WORK", "BOTHRESH=1", "BOQNAME=" + backoutQueue);
    assertThat(failAll(List.of(new Program(node).send(Draft.to("WORK", 1)).open("WORK")))).isOne();
  }

  /** Has each consumer back out whatever it gets, several times over, and counts the backouts. */
  private static int failAll(List<Program> consumers) {
    int backouts = 0;
    for (int round = 0; round < ROUNDS; round++) {
      for (Program consumer : consumers) {
        if (!consumer.get(1).isEmpty()) {
          consumer.settle(SettleAction.ROLLBACK);
          backouts++;
        }
      }
    }
    return backouts;
  }
}
