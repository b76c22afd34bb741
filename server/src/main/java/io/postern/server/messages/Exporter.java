package io.postern.server.messages;

import io.postern.transport.frame.ListedMessage;
import io.postern.transport.frame.MessagePage;
import io.postern.transport.frame.MessageSelection;
import io.postern.transport.frame.MessageState;
import io.postern.transport.message.Envelope;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;
import java.util.function.LongConsumer;

/** Copies messages to an {@link ExportFile}, a page at a time. One instance makes one file. */
public final class Exporter {
  private final MessageOperations operations;
  private final MessageSelection selection;
  private final Map<String, Long> left = new TreeMap<>();
  private long delaysElapsed = -1;

  /**
   * How an export ended.
   *
   * @param left how many of the selected messages the file lacks, by the cause
   */
  public record ExportResult(long exported, Map<String, Long> left) {}

  public Exporter(MessageOperations operations, MessageSelection selection) {
    this.operations = operations;
    this.selection = selection;
  }

  /**
   * Writes up to a limit of the messages that are there now.
   *
   * @param progress hears how many have been written
   */
  public ExportResult writeTo(OutputStream out, long limit, LongConsumer progress)
      throws IOException {
    ExportFile.Writer file = new ExportFile.Writer(out, UUID.randomUUID());
    operations.forEachPage(
        selection,
        limit,
        Integer.MAX_VALUE,
        page -> {
          noteDelays(page);
          for (ListedMessage listed : page.messages()) {
            write(listed, file);
          }
          progress.accept(file.count());
          return true;
        });
    file.finish();
    return new ExportResult(file.count(), left);
  }

  /** A scheduled message that falls due goes to the end of its queue, among the later arrivals. */
  private void noteDelays(MessagePage page) {
    if (delaysElapsed >= 0 && page.delaysElapsed() > delaysElapsed) {
      leave(
          "Their delivery time came during the export, which may therefore lack them. Export again",
          page.delaysElapsed() - delaysElapsed);
    }
    delaysElapsed = page.delaysElapsed();
  }

  private void write(ListedMessage listed, ExportFile.Writer file) throws IOException {
    // Its sender's transaction may yet roll back, and an import would undo that.
    if (listed.state() == MessageState.PREPARED && selection.isInAnyState()) {
      leave("A prepared XA branch holds them. Name the state PREPARED to export those", 1);
    } else if (!MessageOperations.fitsHeap(listed.bodyBytes(), 1)) {
      leave(OperatorConnection.tooLong("They").text(), 1);
    } else {
      Envelope message = operations.whole(selection, listed);
      if (message != null) {
        file.write(message);
      }
    }
  }

  private void leave(String cause, long messages) {
    left.merge(cause, messages, Long::sum);
  }
}
