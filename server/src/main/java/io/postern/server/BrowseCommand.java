package io.postern.server;

import io.postern.server.messages.MessageOperations;
import io.postern.server.messages.MessageView;
import io.postern.server.messages.OperatorConnection;
import io.postern.transport.frame.ListedMessage;
import io.postern.transport.frame.MessageSelection;
import io.postern.transport.message.Envelope;
import io.postern.transport.message.PropertyNames;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

/** Shows the messages of a queue, a page at a time so that any depth fits in memory. */
@Command(name = "browse", description = "Show the messages on a queue, and leave them.")
final class BrowseCommand implements Callable<Integer> {
  private static final List<String> HEADINGS =
      List.of(
          "ID", "PUT AT", "PRIORITY", "DELIVERY", "BYTES", "STATE", "KEY", "BODY", "DEAD LETTER");
  private static final int PREVIEW_BYTES = 1024;
  private static final int PREVIEW_CHARACTERS = 48;

  /** A body is in memory as bytes, as text, and as a line of JSON. */
  private static final int JSON_COPIES = 4;

  @Mixin private ManagerOptions manager = new ManagerOptions();
  @Mixin private MessageOptions options = new MessageOptions();
  @Mixin private Output output = new Output();

  @Parameters(paramLabel = "QUEUE", description = "A queue's name.")
  private String queue = "";

  private long shown;
  private long passedOver;

  @Override
  public Integer call() throws IOException {
    long limit = options.count();
    try (OperatorConnection connection = manager.connectWithoutAutoDefine()) {
      MessageOperations messages = connection.messages();
      MessageSelection selection = options.on(queue, connection);
      messages.forEachPage(
          selection,
          limit,
          output.isJson() ? Integer.MAX_VALUE : PREVIEW_BYTES,
          page -> {
            if (output.isJson()) {
              page.messages().forEach(listed -> printWhole(messages, selection, listed));
            } else if (!page.messages().isEmpty()) {
              System.out.print(Output.table(HEADINGS, page.messages(), BrowseCommand::row));
              shown += page.messages().size();
            }
            return !System.out.checkError();
          });
    }
    if (!output.isJson()) {
      System.out.println(Output.count(shown) + " shown");
    }
    Output.checkWritten();
    if (passedOver > 0) {
      throw OperatorConnection.tooLong(Output.count(passedOver) + " more");
    }
    return ExitCode.OK;
  }

  private void printWhole(
      MessageOperations messages, MessageSelection selection, ListedMessage listed) {
    if (!MessageOperations.fitsHeap(listed.bodyBytes(), JSON_COPIES)) {
      passedOver++;
      return;
    }
    Envelope whole = messages.whole(selection, listed);
    if (whole != null) {
      Output.json(MessageView.of(listed.with(whole), Integer.MAX_VALUE));
    }
  }

  private static List<String> row(ListedMessage listed) {
    Map<String, Object> view = MessageView.of(listed, PREVIEW_BYTES);
    String body = Output.compact(view.getOrDefault("body", "(" + view.get("bodyType") + ")"));
    return List.of(
        String.valueOf(view.get("id")),
        String.valueOf(view.getOrDefault("timestamp", "")),
        String.valueOf(view.get("priority")),
        String.valueOf(listed.deliveryCount()),
        String.valueOf(listed.bodyBytes()),
        listed.state().name(),
        listed.key(),
        body.length() > PREVIEW_CHARACTERS ? body.substring(0, PREVIEW_CHARACTERS) + "..." : body,
        Objects.toString(listed.message().property(PropertyNames.DEAD_TEXT), ""));
  }
}
