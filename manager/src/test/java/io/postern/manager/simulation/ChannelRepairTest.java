package io.postern.manager.simulation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.postern.manager.channel.ChannelStatus;
import io.postern.manager.definition.ObjectType;
import io.postern.manager.session.Administration;
import io.postern.manager.status.ChannelSummary;
import io.postern.transport.Reason;
import io.postern.transport.frame.ChannelFrame.OpenChannel;
import io.postern.transport.frame.ChannelFrame.Transfer;
import io.postern.transport.message.PropertyNames;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What a channel does when its target or its partner is not as it was. */
class ChannelRepairTest {
  private static final String DEAD = "SYSTEM.DEAD.LETTER.QUEUE";

  private Network network;
  private World world;
  private Node sender;
  private Node receiver;

  @BeforeEach
  void link(@TempDir Path folder) {
    network = new Network(folder, World.seed("repair"), 2);
    world = network.world;
    sender = network.first;
    receiver = network.last;
  }

  @AfterEach
  void stop() {
    network.close();
  }

  @Test
  void deadLettersWhatIsForAnUnknownQueueAndGoesOn() {
    new Program(sender).send(network.next("NOWHERE")).send(network.next(Network.TARGET));
    assertThat(network.arrivals()).containsExactly(2);
    assertThat(deadReasons()).containsExactly(Reason.UNKNOWN_OBJECT_NAME.code());
  }

  @Test
  void waitsForRoomOnAFullQueue() {
    receiver.define(ObjectType.QLOCAL, Network.TARGET, "MAXDEPTH=2");
    network.send(4);
    assertThat(Program.numbersOn(receiver, Network.TARGET)).containsExactly(1, 2);
    assertThat(network.arrivals()).containsExactly(3, 4);
  }

  @Test
  void deadLettersWhatAFullQueueNeverTakes() {
    receiver.define(ObjectType.QLOCAL, Network.TARGET, "MAXDEPTH=1");
    network.send(3);
    assertThat(network.arrivals()).containsExactly(1);
    assertThat(deadReasons()).containsExactly(Reason.Q_FULL.code(), Reason.Q_FULL.code());
  }

  @Test
  void keepsWhatItCanNeitherDeliverNorDeadLetter() {
    receiver.define(ObjectType.CHANNEL, "IN.QM2", "USEDLQ=NO");
    new Program(sender).send(network.next("LATE")).send(network.next(Network.TARGET));
    assertThat(network.arrivals()).isEmpty();
    receiver.cutPower();
    receiver.define(ObjectType.QLOCAL, "LATE");
    assertThat(network.arrivals()).containsExactly(2);
    assertThat(Program.numbersOn(receiver, "LATE")).containsExactly(1);
  }

  @Test
  void theSummaryOfAReceiverCoversAllItsSenders() {
    receiver.define(ObjectType.CHANNEL, "IN.QM2", "USEDLQ=NO");
    network.send(2);
    Program other = new Program(receiver);
    other.tell(new OpenChannel("IN.QM2", "QM0", new UUID(-1, 0), 0, false, false));
    other.tell(new Transfer(1, Draft.to(Network.TARGET, 10).encode()));
    other.tell(new Transfer(2, Draft.to("NOWHERE", 11).encode()));
    world.settle();
    List<ChannelSummary> summaries = new ArrayList<>();

    receiver.core().statusCollector().collect(status -> summaries.addAll(status.channels()));
    world.settle();

    assertThat(summaries)
        .map(ChannelSummary::channel)
        .map(ChannelStatus::state, ChannelStatus::messages)
        .containsExactly(tuple(ChannelStatus.ChannelState.PAUSED, 3L));
  }

  @Test
  void goesOnByItselfWithASenderThatIsCreatedAnew() {
    network.send(4);
    recreate(sender);
    network.send(4);
    assertThat(network.arrivals()).isEqualTo(Network.numbers(1, 8));
  }

  @Test
  void goesOnByItselfWithAReceiverThatIsCreatedAnew() {
    network.send(4);
    assertThat(network.arrivals()).hasSize(4);
    recreate(receiver);
    network.send(4);
    assertThat(network.arrivals()).isEqualTo(Network.numbers(5, 8));
  }

  @Test
  void asksWhatToDoWithMessagesInDoubtWithAReceiverThatIsGone() {
    UUID old = receiver.core().catalog().incarnation();
    network.load(3);
    network.runIntoDoubt();
    recreate(receiver);
    assertThat(network.arrivals()).isEmpty();
    assertThat(network.status().error())
        .contains(
            old.toString(),
            receiver.core().catalog().incarnation().toString(),
            "RESOLVE CHANNEL(IN.QM2) ACTION(BACKOUT)");
    operate("RESOLVE CHANNEL(IN.QM2) ACTION(BACKOUT)");
    assertThat(network.arrivals()).containsExactly(1, 2, 3);
  }

  @Test
  void stopsForAReceiverThatWasRestoredUntilItIsReset() {
    network.send(2);
    assertThat(network.arrivals()).hasSize(2);
    Path backup = receiver.image();
    network.send(3);
    assertThat(network.arrivals()).hasSize(3);
    receiver.restartFrom(backup);
    network.send(1);
    assertThat(network.arrivals()).isEmpty();
    assertThat(network.status().error())
        .contains("had 5 confirmed", "QM2 has reached 2", "RESET CHANNEL(IN.QM2)");
    operate("RESET CHANNEL(IN.QM2)");
    assertThat(network.arrivals()).containsExactly(6);
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 2})
  void repeatsNothingFromASenderThatWasRestored(int sentBeforeBackup) {
    network.send(sentBeforeBackup);
    network.load(3);
    Path backup = sender.image();
    assertThat(network.arrivals()).hasSize(sentBeforeBackup + 3);
    sender.restartFrom(backup);
    assertThat(network.arrivals()).isEmpty();
    assertThat(network.status().error())
        .contains(
            "had " + sentBeforeBackup + " confirmed",
            "QM2 has reached " + (sentBeforeBackup + 3),
            "RESET CHANNEL(IN.QM2)");
    operate("CLEAR QLOCAL(XMIT)\nRESET CHANNEL(IN.QM2)");
    network.send(1);
    assertThat(network.arrivals()).containsExactly(sentBeforeBackup + 4);
  }

  @Test
  void aResetThatLingersOnAnOldTransportUndoesNothing() {
    operate("RESET CHANNEL(IN.QM2)");
    network.load(3);
    Wire old = runUntilOpenChannelIsOnItsWay();
    old.far.stalled = true;
    old.near.close();
    assertThat(network.arrivals()).containsExactly(1, 2, 3);
    old.far.stalled = false;
    world.settle();
    network.send(1);
    assertThat(network.arrivals()).containsExactly(4);
  }

  private Wire runUntilOpenChannelIsOnItsWay() {
    while (world.step()) {
      for (Wire wire : world.wires) {
        if (wire.far.onItsWay().stream().anyMatch(OpenChannel.class::isInstance)) {
          return wire;
        }
      }
    }
    throw new AssertionError("The sender never called");
  }

  private void recreate(Node node) {
    node.restartFrom(world.newFolder());
    network.define(node);
    world.settle();
  }

  private void operate(String script) {
    List<Administration.ScriptResult> results = new ArrayList<>();
    sender.core().mqsc().run(script, "operator", results::add);
    sender.stir();
    world.settle();
    assertThat(results).singleElement().matches(result -> result.failures() == 0);
  }

  private List<Object> deadReasons() {
    return Program.empty(receiver, DEAD).stream()
        .map(letter -> letter.property(PropertyNames.DEAD_REASON))
        .toList();
  }
}
