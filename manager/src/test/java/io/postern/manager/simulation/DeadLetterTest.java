package io.postern.manager.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.postern.manager.definition.ObjectType;
import io.postern.transport.frame.SettleAction;
import io.postern.transport.message.PropertyNames;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Dead letters whose queue is behind an alias or a channel. */
class DeadLetterTest {
  private static final String DEAD = "SYSTEM.DEAD.LETTER.QUEUE";
  private static final int LIMIT = 1000;

  private Network network;

  @BeforeEach
  void link(@TempDir Path folder) {
    network = new Network(folder, World.seed("dead letters"), 3);
    for (Node node : network.world.nodes.subList(0, 2)) {
      node.define(ObjectType.QREMOTE, "THERE", "RNAME=" + DEAD, "RQMNAME=QM3");
      node.define(ObjectType.QMGR, node.name, "DEADQ=THERE");
    }
    network.first.define(ObjectType.QLOCAL, "Q", "BOTHRESH=1");
  }

  @AfterEach
  void stop() {
    network.close();
  }

  @Test
  void aMessageOfTheGreatestLengthCrossesChannelsAsADeadLetter() {
    network.first.define(ObjectType.CHANNEL, "IN.QM2", "MAXMSGL=" + LIMIT);
    network.world.nodes.forEach(
        node -> node.define(ObjectType.QMGR, node.name, "MAXMSGL=" + LIMIT));
    Draft longest = Draft.to("Q", 100);
    longest.bodyBytes = LIMIT;
    new Program(network.first).send(longest);

    rollBack("Q");
    network.send(1);

    assertThat(network.arrivals()).containsExactly(1);
    assertThat(origins(network.last, DEAD)).containsExactly("queue:///Q");
  }

  @ParameterizedTest
  @CsvSource({"1001, 0", "0, 20000"})
  void passingForADeadLetterIsNoWayRoundALimit(int bodyBytes, int textBytes) {
    network.last.define(ObjectType.QLOCAL, Network.TARGET, "MAXMSGL=" + LIMIT);
    Draft forged =
        network
            .next(Network.TARGET)
            .with(PropertyNames.DEAD_REASON, 2053)
            .with(PropertyNames.DEAD_TEXT, "x".repeat(textBytes));
    forged.bodyBytes = bodyBytes;

    new Program(network.first).send(forged);

    assertThat(network.arrivals()).isEmpty();
    assertThat(network.last.depth(DEAD)).isOne();
  }

  @Test
  void whatIsTooLongForTheChannelToTheDeadLetterQueueWaitsAsItIs() {
    network.first.define(ObjectType.CHANNEL, "IN.QM2", "MAXMSGL=" + LIMIT);
    Draft tooLong = network.next(Network.TARGET);
    tooLong.bodyBytes = LIMIT + 1;
    new Program(network.first).send(tooLong);
    assertThat(network.arrivals()).isEmpty();

    network.first.define(ObjectType.CHANNEL, "IN.QM2", "MAXMSGL=" + 10 * LIMIT);

    assertThat(network.arrivals()).containsExactly(1);
  }

  @Test
  void whatHasUsedUpItsHopsStillReachesTheDeadLetterQueue() {
    network.world.nodes.get(1).define(ObjectType.QMGR, "QM2", "MAXHOPS=1");

    network.send(1);

    assertThat(network.arrivals()).isEmpty();
    assertThat(origins(network.last, DEAD)).containsExactly("queue://QM3/TARGET");
  }

  @Test
  void aDeadLetterThatIsRolledBackBehindAnAliasKeepsItsOrigin() {
    network.first.define(ObjectType.QLOCAL, "LETTERS", "BOTHRESH=1");
    network.first.define(ObjectType.QALIAS, "ALIAS", "TARGET=LETTERS");
    network.first.define(ObjectType.QMGR, "QM1", "DEADQ=ALIAS");
    new Program(network.first).send(Draft.to("Q", 1));
    rollBack("Q");

    rollBack("LETTERS");
    network.world.pass(2000);

    assertThat(origins(network.first, "LETTERS")).containsExactly("queue:///Q");
  }

  @Test
  void aPausedReceiverGoesOnOnceItMayDeadLetter() {
    network.last.define(ObjectType.CHANNEL, "IN.QM3", "USEDLQ=NO");
    new Program(network.first).send(network.next("NOWHERE")).send(network.next(Network.TARGET));
    assertThat(network.arrivals()).isEmpty();

    network.last.define(ObjectType.CHANNEL, "IN.QM3", "USEDLQ=YES");

    assertThat(network.arrivals()).containsExactly(2);
  }

  private void rollBack(String queue) {
    Program program = new Program(network.first).open(queue);
    assertThat(program.get(1)).hasSize(1);
    program.settle(SettleAction.ROLLBACK).die();
  }

  private static List<Object> origins(Node node, String queue) {
    return Program.empty(node, queue).stream()
        .map(letter -> letter.property(PropertyNames.DEAD_DESTINATION))
        .toList();
  }
}
