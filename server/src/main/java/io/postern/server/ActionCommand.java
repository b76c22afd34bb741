package io.postern.server;

import io.postern.server.messages.Addresses;
import io.postern.server.messages.MessageOperations;
import io.postern.server.messages.OperatorConnection;
import io.postern.transport.frame.ActionResult;
import io.postern.transport.frame.MessageAction;
import io.postern.transport.frame.MessageSelection;
import java.io.IOException;
import java.util.Map;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The commands that delete or move messages. They fail if a selected message had to stay. */
abstract class ActionCommand implements Callable<Integer> {
  @Mixin private ManagerOptions manager = new ManagerOptions();
  @Mixin private Output output = new Output();
  @Mixin MessageOptions options = new MessageOptions();

  @Option(names = "--dry-run", description = "Change nothing, and count what would be done.")
  private boolean dryRun;

  @Option(
      names = "--up-to",
      paramLabel = "MARK",
      description =
          "Take no more than the dry run that printed this mark counted, and no later arrival.")
  private @Nullable String upTo;

  abstract MessageAction action();

  abstract String source(OperatorConnection connection);

  @Override
  public Integer call() throws IOException {
    MessageAction action = action();
    long limit = options.count();
    ActionResult result;
    try (OperatorConnection connection = manager.connectWithoutAutoDefine();
        ProgressLine progress = new ProgressLine("messages")) {
      MessageSelection selection =
          options.on(source(connection), connection).upTo(MessageOptions.given("--up-to", upTo));
      MessageOperations messages = connection.messages();
      result =
          dryRun
              ? messages.count(action, selection, limit)
              : messages.apply(action, selection, limit, done -> progress.reached(done, 0));
    }
    report(result, action.equals(MessageAction.DELETE));
    return result.fallsShortOf(limit) && !dryRun ? ExitCode.SOFTWARE : ExitCode.OK;
  }

  private void report(ActionResult result, boolean deletes) {
    String count = Output.count(result.done());
    if (output.isJson() && dryRun) {
      Output.json(Map.of("count", result.done(), "left", result.left(), "upTo", result.upTo()));
    } else if (output.isJson()) {
      Output.json(Map.of(deletes ? "deleted" : "moved", result.done(), "left", result.left()));
    } else {
      System.out.println(
          dryRun
              ? "Would %s %s. With --up-to %s, no more are taken"
                  .formatted(deletes ? "delete" : "move", count, result.upTo())
              : (deletes ? "Deleted " : "Moved ") + count);
      printLeft(result.left());
    }
  }

  static void printLeft(Map<String, Long> left) {
    left.forEach(
        (cause, count) ->
            System.out.printf("Left %s: %s%n", Output.count(count), Output.plain(cause)));
  }

  @Command(name = "move", description = "Move messages to another destination, keeping their ids.")
  static final class Move extends ActionCommand {
    @Parameters(index = "0", paramLabel = "FROM", description = "A queue's name.")
    private String from = "";

    @Parameters(index = "1", paramLabel = "TO", description = "A queue, or a URI.")
    private String to = "";

    @Override
    MessageAction action() {
      return MessageAction.moveTo(Addresses.parse(to));
    }

    @Override
    String source(OperatorConnection connection) {
      return from;
    }
  }

  @Command(
      name = "replay",
      description = "Send dead letters, or a backout queue's messages, back where they were going.")
  static final class Replay extends ActionCommand {
    @Parameters(arity = "0..1", paramLabel = "QUEUE", description = "Default: the DEADQ.")
    private @Nullable String from;

    @Override
    MessageAction action() {
      return MessageAction.REPLAY;
    }

    @Override
    String source(OperatorConnection connection) {
      return from == null ? connection.deadLetterQueue().name() : from;
    }
  }

  @Command(
      name = "purge",
      description = "Delete all of a queue's messages, even while it is in use.")
  static class Purge extends ActionCommand {
    @Parameters(paramLabel = "QUEUE", description = "A queue's name.")
    private String queue = "";

    @Override
    MessageAction action() {
      options.checkSelectorNotBlank();
      return MessageAction.DELETE;
    }

    @Override
    String source(OperatorConnection connection) {
      return queue;
    }
  }

  /** A purge that must be told which messages. */
  @Command(name = "delete", description = "Delete the selected messages.")
  static final class Delete extends Purge {
    @Override
    MessageAction action() {
      if (!options.narrows()) {
        throw new IllegalArgumentException(
            "say which messages, with --key, --selector, --search, --state or --count. To delete all, use purge");
      }
      return super.action();
    }
  }
}
