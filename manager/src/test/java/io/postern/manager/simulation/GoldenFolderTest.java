package io.postern.manager.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.postern.manager.channel.ChannelStatus;
import io.postern.manager.core.Core;
import io.postern.manager.definition.ObjectType;
import io.postern.store.SimulatedDisk;
import io.postern.transport.frame.ChannelFrame.ChannelOpened;
import io.postern.transport.frame.ChannelFrame.OpenChannel;
import io.postern.transport.frame.ChannelFrame.Transfer;
import io.postern.transport.frame.ManagerFrame.Resumed;
import io.postern.transport.frame.Source;
import io.postern.transport.frame.XaStep;
import io.postern.transport.message.Address;
import io.postern.transport.message.Envelope;
import java.io.IOException;
import java.nio.file.Path;
import java.util.UUID;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * A data folder that an earlier build wrote must keep opening. Never write it again: when a
 * register is added, {@link #write} makes a further one beside it.
 */
class GoldenFolderTest {
  private static final Path GOLDEN = Path.of("src/test/resources/folder-1");
  private static final UUID SESSION = new UUID(1, 1);
  private static final Source NEWS =
      new Source(Address.topic("news/#"), Source.Mode.DURABLE, "JMSPriority > 1", "s", false);

  @TempDir Path folder;

  @Test
  void theFolderOfTheFirstFormatOpens() throws IOException {
    check(GoldenFolders.copy(GOLDEN, folder.resolve("copy")));
  }

  @Test
  void soDoesOneThatThisBuildWrites() throws IOException {
    check(write(folder.resolve("new")));
  }

  private Path write(Path root) throws IOException {
    try (Network network = new Network(root, 1, 2)) {
      Node node = network.first;
      node.define(ObjectType.QLOCAL, "Q", "MAXDEPTH=50", "DESCR=Café");
      node.define(ObjectType.CHANNEL, "HALTED", "CHLTYPE=SVRCONN");
      network.channels().stop(node.core().catalog().find(ObjectType.CHANNEL, "HALTED"));
      new Program(node).open(NEWS).die();
      Program program = new Program(node, SESSION).send(Draft.to("Q", 11)).send(Draft.to("Q", 12));
      program.send(new Draft(13, Address.topic("news/today"))).open("Q").get(1);
      program.xa(XaStep.START).sendInTransaction(Draft.to("Q", 14)).xa(XaStep.END, XaStep.PREPARE);
      Program partner = new Program(node);
      partner.tell(new OpenChannel("IN.QM1", "QM0", SESSION, 41, true, false));
      partner.tell(new Transfer(42, Draft.to("Q", 15).encode()));
      node.define(ObjectType.QLOCAL, "LONG");
      new Program(node).send(fragmented());
      network.send(1);
      network.load(2);
      network.runIntoDoubt();
      // A recovery cuts each file down to what it holds.
      Path image = node.image();
      new SimulatedDisk(image).open().close();
      return image;
    }
  }

  private static Draft fragmented() {
    Draft draft = Draft.to("LONG", 16);
    draft.bodyBytes = 700;
    return draft;
  }

  private void check(Path image) {
    try (World world = new World(folder.resolve("world"), 2)) {
      Node node = world.start("QM1", 0);
      node.restartFrom(image);
      Core core = node.core();
      assertThat(
              core.log().state().entries().stream()
                  .map(entry -> entry.record().register())
                  .distinct())
          .containsExactlyInAnyOrder(
              "identity",
              "objects",
              "subscriptions",
              "sessions",
              "branches",
              "senders",
              "batches",
              "receivers",
              "stopped");
      assertThat(core.catalog().find(ObjectType.QLOCAL, "Q"))
          .hasToString("QLOCAL(Q) DESCR(Café) MAXDEPTH(50)");
      assertThat(status(core, "HALTED").state()).isEqualTo(ChannelStatus.ChannelState.STOPPED);
      assertThat(status(core, "IN.QM2").sequence()).isOne();
      assertThat(status(core, "IN.QM2").inDoubt()).isEqualTo(2);

      Program program = new Program(node, SESSION);
      assertThat(program.heard).contains(new Resumed(2, 3, 0, true));
      assertThat(program.open(NEWS).get(9)).map(Draft::numberOf).containsExactly(13);
      program.tell(new OpenChannel("IN.QM1", "QM0", SESSION, 0, false, false));
      new Program(node).xa(XaStep.COMMIT);
      assertThat(program.heard)
          .filteredOn(ChannelOpened.class::isInstance)
          .map(frame -> ((ChannelOpened) frame).lastReceived())
          .containsExactly(42L);
      assertThat(Program.empty(node, "LONG"))
          .map(Envelope::bytes)
          .containsExactly(fragmented().encode().bytes());
      assertThat(Program.empty(node, "Q"))
          .map(Envelope::bytes)
          .containsExactly(
              Draft.to("Q", 12).encode().bytes(),
              Draft.to("Q", 14).encode().bytes(),
              Draft.to("Q", 15).encode().bytes());
    }
  }

  private static ChannelStatus status(Core core, String channel) {
    return core.channels().status(core.catalog().find(ObjectType.CHANNEL, channel)).get(0);
  }
}
