package io.postern.manager.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.postern.manager.channel.ChannelStatus;
import io.postern.manager.channel.Channels;
import io.postern.manager.definition.ObjectType;
import io.postern.manager.security.PasswordHash;
import io.postern.store.SimulatedDisk;
import io.postern.transport.frame.ConnectionFrame.ImportMessages;
import io.postern.transport.message.Address;
import io.postern.transport.message.Envelope;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The registers that the first two golden folders lack. Never write its folder again. */
class GoldenRegistersTest {
  private static final Path GOLDEN = Path.of("src/test/resources/folder-3");
  private static final String SCRIPT =
      "DEFINE USER('ann') PWHASH('pbkdf2-sha256:1:00:%s') REPLACE".formatted("0".repeat(64));

  @TempDir Path folder;

  @Test
  void theStoredFolderOpens() throws IOException {
    check(GoldenFolders.copy(GOLDEN, folder.resolve("copy")));
  }

  @Test
  void soDoesOneThatThisBuildWrites() throws IOException {
    try (World world = new World(folder.resolve("new"), 1)) {
      Node node = world.start("QM1", 0);
      runAtStart(world, node);
      node.define(ObjectType.QLOCAL, "Q");
      node.define(ObjectType.CHANNEL, "IN", "CHLTYPE=RCVR");
      String changes =
          "ALTER USER('ann') PWHASH('%s')\nREFRESH SECURITY"
              .formatted(PasswordHash.of("second", 1));
      node.runInCore(() -> node.core().mqsc().run(changes, "a test", result -> {}));
      importFirst(Program.administrator(node).send(keyed(1)), 1);
      node.runInCore(() -> Channels.markRestored(node.core().log()));
      world.settle();
      node.cutPower();
      world.settle();
      // A recovery cuts each file down to what it holds.
      Path image = node.image();
      new SimulatedDisk(image).open().close();
      check(image);
    }
  }

  private static Draft keyed(int number) {
    return Draft.to("Q", number).with("JMS_Postern_DuplicateId", "order 7");
  }

  /** Imports the first one or two messages of an export. */
  private static void importFirst(Program program, int count) {
    List<Envelope> all = Stream.of(11, 12).map(number -> Draft.to("Q", number).encode()).toList();
    program.ask(
        new ImportMessages(
            program.next(),
            Address.queue("Q"),
            new UUID(1, 1),
            false,
            0,
            all.subList(0, count - 1),
            all.get(count - 1)));
  }

  private static String runAtStart(World world, Node node) {
    StringBuilder output = new StringBuilder();
    node.runInCore(
        () -> node.core().mqsc().runAtStart(SCRIPT, result -> output.append(result.text())));
    world.settle();
    return output.toString();
  }

  private void check(Path image) {
    try (World world = new World(folder.resolve("world"), 2)) {
      Node node = world.start("QM1", 0);
      node.restartFrom(image);
      assertThat(node.core().log().state().entries())
          .map(entry -> entry.record().register())
          .contains(
              "startup-passwords",
              "security-refreshes",
              "restored-channels",
              "imports",
              "duplicate-keys");

      assertThat(runAtStart(world, node)).contains("keeps the password");
      assertThat(
              node.core().channels().status(node.core().catalog().find(ObjectType.CHANNEL, "IN")))
          .map(ChannelStatus::state)
          .containsExactly(ChannelStatus.ChannelState.STOPPED);
      Program program = Program.administrator(node).send(keyed(2));
      importFirst(program, 2);
      assertThat(program.open("Q").get(9)).map(Draft::numberOf).containsExactly(1, 11, 12);
    }
  }
}
