package io.postern.server;

import io.postern.server.messages.Addresses;
import io.postern.server.messages.MessageView;
import io.postern.server.messages.OperatorConnection;
import io.postern.transport.frame.ManagerFrame.Deliver;
import io.postern.transport.message.PropertyNames;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

/** Shows the messages that wait on a queue, a table at a time so that any depth fits in memory. */
@Command(name = "browse", description = "Show the messages that wait on a queue, and leave them.")
final class BrowseCommand implements Callable<Integer> {
  private static final List<String> HEADINGS =
      List.of("ID", "PUT AT", "PRIORITY", "DELIVERY", "BYTES", "BODY", "DEAD LETTER");
  private static final int TABLE_ROWS = 1000;
  private static final int PREVIEW_BYTES = 1024;
  private static final int PREVIEW_CHARACTERS = 48;

  @Mixin private ManagerOptions manager = new ManagerOptions();
  @Mixin private Selection selection = new Selection();
  @Mixin private Output output = new Output();

  @Parameters(paramLabel = "QUEUE", description = "A queue's name.")
  private String queue = "";

  private final List<List<String>> rows = new ArrayList<>();
  private long shown;

  @Override
  public Integer call() throws IOException {
    long most = selection.count();
    long passedOver;
    try (OperatorConnection connection = manager.connectWithoutAutoDefine()) {
      passedOver =
          connection.browse(
              Addresses.parse(queue),
              selection.selector(),
              delivery -> {
                show(delivery);
                return ++shown < most && !System.out.checkError();
              });
    }
    if (!output.isJson()) {
      printRows();
      System.out.println(Output.count(shown) + " shown");
    }
    Output.checkWritten();
    if (passedOver > 0) {
      throw OperatorConnection.tooLong(Output.count(passedOver) + " more");
    }
    return ExitCode.OK;
  }

  private void show(Deliver delivery) {
    if (output.isJson()) {
      Output.json(MessageView.of(delivery, Integer.MAX_VALUE));
      return;
    }
    Map<String, Object> view = MessageView.of(delivery, PREVIEW_BYTES);
    String body = Output.compact(view.getOrDefault("body", "(" + view.get("bodyType") + ")"));
    Object reason = delivery.message().property(PropertyNames.DEAD_TEXT);
    rows.add(
        List.of(
            String.valueOf(view.get("id")),
            String.valueOf(view.getOrDefault("timestamp", "")),
            String.valueOf(view.get("priority")),
            String.valueOf(view.get("deliveryCount")),
            String.valueOf(view.get("bodyBytes")),
            body.length() > PREVIEW_CHARACTERS
                ? body.substring(0, PREVIEW_CHARACTERS) + "..."
                : body,
            reason == null ? "" : reason.toString()));
    if (rows.size() == TABLE_ROWS) {
      printRows();
    }
  }

  private void printRows() {
    if (!rows.isEmpty()) {
      System.out.print(Output.table(HEADINGS, rows, row -> row));
      rows.clear();
    }
  }
}
