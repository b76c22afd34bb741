package io.postern.server.messages;

import io.postern.jms.client.ClientConnection;
import io.postern.transport.Plural;
import io.postern.transport.Refusal;
import io.postern.transport.frame.ConnectionFrame.ImportMessages;
import io.postern.transport.frame.ManagerFrame.Imported;
import io.postern.transport.message.Address;
import io.postern.transport.message.Envelope;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;

/**
 * Puts the messages of an {@link ExportFile} on a queue, a batch at a time. The queue manager knows
 * how much of each file a queue has had, so running it again repeats nothing. One instance does one
 * import.
 */
public final class Importer {
  private static final int BATCH_BYTES = 128 * 1024;

  private final ClientConnection client;
  private final Address queue;
  private boolean again;
  private long imported;

  /** How many of the file's messages the queue has had, as far as the queue manager has said. */
  private long total;

  /**
   * How an import ended.
   *
   * @param earlier how many messages it passed over, because an earlier import had put them
   */
  public record ImportResult(long imported, long earlier) {}

  /** With {@code again}, it puts even the messages that an earlier import of the file has put. */
  public Importer(MessageOperations operations, Address queue, boolean again) {
    client = operations.client();
    this.queue = queue;
    this.again = again;
  }

  /**
   * Checks the whole file first, so that a damaged one puts nothing.
   *
   * @param name what errors call the file
   * @param progress hears how many messages are done, and how many the file has
   */
  public ImportResult readFrom(Path path, String name, BiConsumer<Long, Long> progress)
      throws IOException {
    client.check(queue, null);
    long messages = check(path, name);
    String rerun = again ? "once more without --again" : "again";
    try (InputStream in = Files.newInputStream(path)) {
      ExportFile.Reader file = new ExportFile.Reader(in, name);
      while (file.count() < messages && total < messages) {
        sendBatch(file, messages);
        progress.accept(total, messages);
      }
    } catch (Refusal refusal) {
      throw refusal
          .reason()
          .because(
              "The import stopped with at least %s of %s put, and goes on from there if it is run %s: %s"
                  .formatted(total, Plural.of(messages, "message"), rerun, refusal.text()));
    }
    return new ImportResult(imported, messages - imported);
  }

  private static long check(Path path, String name) throws IOException {
    if (Files.exists(path) && !Files.isRegularFile(path)) {
      throw new ExportFile.BadFileException(name + " is not a regular file");
    }
    try (InputStream in = Files.newInputStream(path)) {
      ExportFile.Reader file = new ExportFile.Reader(in, name);
      long messages = 0;
      while (file.next() != null) {
        messages++;
      }
      return messages;
    }
  }

  private void sendBatch(ExportFile.Reader file, long messages) throws IOException {
    long first = file.count();
    List<Envelope> batch = new ArrayList<>();
    for (long bytes = 0; bytes < BATCH_BYTES && file.count() < messages; ) {
      Envelope message = file.next();
      if (message == null) {
        throw new ExportFile.BadFileException("the file changed during the import");
      }
      batch.add(message);
      bytes += message.size();
    }
    List<Envelope> leading = List.copyOf(batch.subList(0, batch.size() - 1));
    Envelope last = batch.get(batch.size() - 1);
    while (total < file.count()) {
      Imported answer =
          (Imported)
              client.call(
                  request ->
                      new ImportMessages(request, queue, file.id(), again, first, leading, last));
      again = false;
      imported += answer.added();
      total = answer.total();
    }
  }
}
