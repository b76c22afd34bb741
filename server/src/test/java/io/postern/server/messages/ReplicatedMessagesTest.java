package io.postern.server.messages;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.postern.jms.PosternConnectionFactory;
import io.postern.manager.QueueManager;
import io.postern.manager.internal.LocalGroup;
import io.postern.manager.security.Identity;
import io.postern.server.messages.Importer.ImportResult;
import io.postern.transport.Refusal;
import io.postern.transport.frame.ConnectionFrame.Hello;
import io.postern.transport.frame.MessageAction;
import io.postern.transport.frame.MessageSelection;
import io.postern.transport.message.Address;
import io.postern.transport.net.Url;
import jakarta.jms.JMSContext;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Operations on messages through the leader of real replicas. */
@Tag("long")
class ReplicatedMessagesTest {
  private static final MessageSelection IN = MessageSelection.ofQueue("IN");
  private static final MessageSelection OUT = MessageSelection.ofQueue("OUT");

  @TempDir Path folder;

  @Test
  void theNextLeaderKnowsTheKeysTheMovesAndTheImports() throws IOException {
    Path file = folder.resolve("export");
    try (LocalGroup group =
        LocalGroup.start(
            "QM1", 3, folder.resolve("group"), "DEFINE QLOCAL(IN)\nDEFINE QLOCAL(OUT)")) {
      try (JMSContext jms = new PosternConnectionFactory(group.url()).createContext()) {
        List.of("a", "b", "c")
            .forEach(text -> jms.createProducer().send(jms.createQueue("IN"), text));
      }
      throughLeader(
          group,
          operations -> {
            try (OutputStream out = Files.newOutputStream(file)) {
              return new Exporter(operations, IN).writeTo(out, 9, done -> {});
            }
          });
      throughLeader(group, operations -> importToOut(operations, file));
      throughLeader(
          group,
          operations ->
              operations.apply(MessageAction.moveTo(Address.queue("OUT")), IN.containing("a"), 9));
      String key =
          throughLeader(group, operations -> operations.page(IN, "", 1, 9)).messages().get(0).key();

      group.kill(group.leader());

      ImportResult repeated = throughLeader(group, operations -> importToOut(operations, file));
      throughLeader(group, operations -> operations.apply(MessageAction.DELETE, IN.only(key), 9));
      assertThat(repeated).isEqualTo(new ImportResult(0, 3));
      assertThat(texts(group, IN)).containsExactly("c");
      assertThat(texts(group, OUT)).containsExactly("a", "b", "c", "a");
    }
  }

  private interface Step<T> {
    T run(MessageOperations operations) throws IOException;
  }

  /** A busy machine can cause an election at any time. Every step is safe to repeat. */
  private static <T> T throughLeader(LocalGroup group, Step<T> step) {
    return await()
        .atMost(Duration.ofMinutes(2))
        .ignoreException(Refusal.class)
        .until(
            () -> {
              try (OperatorConnection connection = connect(group.leader())) {
                return step.run(connection.messages());
              }
            },
            Objects::nonNull);
  }

  private static OperatorConnection connect(QueueManager leader) throws IOException {
    String token = leader.dataFolder().access().orElseThrow().token();
    return OperatorConnection.open(
        Url.parse(leader.url()), Identity.TOKEN_USER, token, Hello.MESSAGE_TOOL);
  }

  private static ImportResult importToOut(MessageOperations operations, Path file)
      throws IOException {
    return new Importer(operations, Address.queue("OUT"), false)
        .readFrom(file, "FILE", (done, all) -> {});
  }

  private static List<Object> texts(LocalGroup group, MessageSelection selection) {
    return throughLeader(group, operations -> operations.page(selection, "", 9, 9))
        .messages()
        .stream()
        .map(one -> MessageView.of(one, 9).get("body"))
        .toList();
  }
}
