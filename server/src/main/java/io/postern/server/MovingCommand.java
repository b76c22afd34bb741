package io.postern.server;

import io.postern.server.messages.Addresses;
import io.postern.server.messages.MessageMover;
import io.postern.server.messages.OperatorConnection;
import java.io.IOException;
import java.util.Map;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

/** The two commands that move messages. They fail if any selected message had to stay. */
abstract class MovingCommand implements Callable<Integer> {
  @Mixin private ManagerOptions manager = new ManagerOptions();
  @Mixin private Selection selection = new Selection();
  @Mixin private Output output = new Output();

  abstract MessageMover mover(OperatorConnection connection);

  @Override
  public Integer call() throws IOException {
    MessageMover.MoveResult result;
    try (OperatorConnection connection = manager.connectWithoutAutoDefine();
        ProgressLine progress = new ProgressLine("messages")) {
      result = mover(connection).run(selection.selector(), selection.count(), progress::reached);
    }
    if (output.isJson()) {
      Output.json(Map.of("moved", result.moved(), "left", result.left()));
    } else {
      System.out.println("Moved " + Output.count(result.moved()));
      for (Map.Entry<String, Long> left : result.left().entrySet()) {
        System.out.printf(
            "Left %s: %s%n", Output.count(left.getValue()), Output.plain(left.getKey()));
      }
    }
    return result.left().isEmpty() ? ExitCode.OK : ExitCode.SOFTWARE;
  }

  @Command(name = "move", description = "Move messages to another destination, ids and all.")
  static final class Move extends MovingCommand {
    @Parameters(index = "0", paramLabel = "FROM", description = "A queue's name.")
    private String from = "";

    @Parameters(index = "1", paramLabel = "TO", description = "A queue, or a URI.")
    private String to = "";

    @Override
    MessageMover mover(OperatorConnection connection) {
      return new MessageMover(connection, Addresses.parse(from), Addresses.parse(to));
    }
  }

  @Command(
      name = "replay",
      description = "Send dead letters, or a backout queue's messages, back where they were going.")
  static final class Replay extends MovingCommand {
    @Parameters(arity = "0..1", paramLabel = "QUEUE", description = "Default: the DEADQ.")
    private @Nullable String from;

    @Override
    MessageMover mover(OperatorConnection connection) {
      return new MessageMover(
          connection, from == null ? connection.deadLetterQueue() : Addresses.parse(from), null);
    }
  }
}
