package io.postern.server.http;

import static java.net.HttpURLConnection.HTTP_BAD_REQUEST;
import static java.net.HttpURLConnection.HTTP_ENTITY_TOO_LARGE;
import static java.net.HttpURLConnection.HTTP_NOT_FOUND;

import io.postern.server.messages.ExportFile.BadFileException;
import io.postern.server.messages.Exporter;
import io.postern.server.messages.Importer;
import io.postern.server.messages.OperatorConnection;
import io.postern.transport.frame.MessageSelection;
import io.postern.transport.message.Address;
import io.postern.transport.message.Envelope;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;

/** Messages as files that a browser downloads or uploads. Any thread may call it. */
final class ConsoleFiles {
  /** A file may be one message, which is read into the queue manager's own heap. */
  private static final long MAX_UPLOAD_MB =
      Math.min(100, (Runtime.getRuntime().maxMemory() >> 20) / 8);

  private static final int TRANSFER_BYTES = 64 * 1024;

  private final OperatorConnector connector;

  ConsoleFiles(OperatorConnector connector) {
    this.connector = connector;
  }

  /** Writes one message's body, as its sender encoded it. */
  Object body(Fields query, Operator operator, OutputStream out) throws IOException {
    MessageSelection selection = ConsoleMessages.selection(query).only(query.text("key"));
    Envelope message;
    try (OperatorConnection connection = connector.connect(operator)) {
      message = connection.messages().read(selection);
    }
    if (message == null) {
      throw new HttpError(HTTP_NOT_FOUND, "That message has left " + selection.place());
    }
    byte[] bytes = message.bytes();
    for (int at = message.bodyOffset(); at < bytes.length; at += TRANSFER_BYTES) {
      out.write(bytes, at, Math.min(TRANSFER_BYTES, bytes.length - at));
    }
    return Map.of();
  }

  Object export(Fields query, Operator operator, OutputStream out) throws IOException {
    try (OperatorConnection connection = connector.connect(operator)) {
      return new Exporter(connection.messages(), ConsoleMessages.selection(query))
          .writeTo(out, Long.MAX_VALUE, written -> {});
    }
  }

  /** The upload goes to a file first, since all of it is checked before any of it is put. */
  Object importFile(Fields query, Operator operator, InputStream upload) throws IOException {
    Address queue = Address.queue(query.text("queue"));
    Path file = Files.createTempFile("postern-import", null);
    try {
      save(upload, file);
      try (OperatorConnection connection = connector.connect(operator)) {
        return new Importer(connection.messages(), queue, query.flag("again"))
            .readFrom(file, "This file", (done, total) -> {});
      }
    } catch (BadFileException e) {
      throw new HttpError(HTTP_BAD_REQUEST, String.valueOf(e.getMessage()));
    } finally {
      Files.delete(file);
    }
  }

  private static void save(InputStream upload, Path file) throws IOException {
    try (OutputStream out = Files.newOutputStream(file)) {
      long size = 0;
      for (byte[] part = upload.readNBytes(TRANSFER_BYTES);
          part.length > 0;
          part = upload.readNBytes(TRANSFER_BYTES)) {
        size += part.length;
        if (size > MAX_UPLOAD_MB << 20) {
          // A browser reads no answer until it has sent all of its request.
          upload.transferTo(OutputStream.nullOutputStream());
          throw new HttpError(
              HTTP_ENTITY_TOO_LARGE,
              "This file is over %s MB. Use postern import.".formatted(MAX_UPLOAD_MB));
        }
        out.write(part);
      }
    }
  }
}
