package io.postern.server;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.postern.jms.client.ClientConnection;
import io.postern.jms.client.ClientSession;
import io.postern.server.messages.Addresses;
import io.postern.server.messages.OperatorConnection;
import io.postern.transport.message.Address;
import io.postern.transport.message.BodyType;
import io.postern.transport.message.Descriptor;
import io.postern.transport.message.Envelope;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Sends messages, and counts only those that the queue manager has confirmed. */
@Command(name = "put", description = "Send messages: each TEXT, a file, or each line of input.")
final class PutCommand implements Callable<Integer> {
  private static final int BATCH_BYTES = 1024 * 1024;
  private static final int BATCH_MESSAGES = 1000;

  @Mixin private ManagerOptions manager = new ManagerOptions();
  @Mixin private Output output = new Output();

  @Parameters(index = "0", paramLabel = "DESTINATION", description = "A queue, or a URI.")
  private String destination = "";

  @Parameters(index = "1..*", paramLabel = "TEXT", description = "The text of a message.")
  private List<String> texts = new ArrayList<>();

  @Option(names = "--file", description = "Send this file's bytes as one message.")
  private @Nullable Path file;

  @Option(
      names = {"-p", "--property"},
      paramLabel = "NAME=VALUE",
      description = "A string property.")
  private Map<String, String> properties = new LinkedHashMap<>();

  @Option(names = "--priority", paramLabel = "0-9", description = "Default: ${DEFAULT-VALUE}.")
  private int priority = Descriptor.DEFAULT_PRIORITY;

  @Option(names = "--non-persistent", description = "Send non-persistent messages.")
  private boolean nonPersistent;

  @Option(names = "--expiry", paramLabel = "MS", description = "Their time to live.")
  private long expiryMs;

  @Option(names = "--correlation-id", paramLabel = "ID", description = "Their JMSCorrelationID.")
  private @Nullable String correlationId;

  @Option(names = "--reply-to", paramLabel = "DESTINATION", description = "Where replies go.")
  private @Nullable String replyTo;

  private long confirmed;
  private int openMessages;
  private long openBytes;

  @Override
  public Integer call() throws IOException {
    if (priority < 0 || priority > Descriptor.MAX_PRIORITY || expiryMs < 0) {
      throw new IllegalArgumentException("--priority is 0 to 9, and --expiry is not negative");
    }
    if (file != null && Files.size(file) > Envelope.MAX_LENGTH) {
      throw new IllegalArgumentException(file + " is over the 100 MB that a message may hold");
    }
    Address to = Addresses.parse(destination);
    try (OperatorConnection connection = manager.connect()) {
      ClientConnection client = connection.client();
      client.check(to, null);
      try {
        putAll(client, connection.openSession(), to);
      } finally {
        report(to);
      }
    }
    return ExitCode.OK;
  }

  private void putAll(ClientConnection client, ClientSession session, Address to)
      throws IOException {
    for (String text : texts) {
      put(client, session, to, BodyType.TEXT, text.getBytes(UTF_8));
    }
    if (file != null) {
      put(client, session, to, BodyType.BYTES, Files.readAllBytes(file));
    } else if (texts.isEmpty()) {
      putLines(client, session, to);
    }
    commit(session);
  }

  /** Commits whenever no more input is ready, so that lines from an open pipe are not held back. */
  private void putLines(ClientConnection client, ClientSession session, Address to)
      throws IOException {
    BufferedReader input = new BufferedReader(new InputStreamReader(System.in, UTF_8.newDecoder()));
    try (ProgressLine progress = new ProgressLine("messages")) {
      String line = input.readLine();
      if (line != null && line.startsWith("\uFEFF")) {
        line = line.substring(1);
      }
      for (; line != null; line = input.readLine()) {
        if (!line.isBlank()) {
          put(client, session, to, BodyType.TEXT, line.getBytes(UTF_8));
        }
        if (!input.ready()) {
          commit(session);
        }
        progress.reached(confirmed, 0);
      }
    }
  }

  private void put(
      ClientConnection client, ClientSession session, Address to, BodyType type, byte[] body) {
    long nowMs = client.freshNowMs();
    Descriptor descriptor =
        new Descriptor(
            session.nextMessageId(),
            type,
            !nonPersistent,
            priority,
            nowMs,
            expiryMs == 0 ? 0 : Math.addExact(nowMs, expiryMs),
            0,
            to,
            replyTo == null ? null : Addresses.parse(replyTo),
            correlationId,
            null,
            client.settings().user(),
            "postern put",
            0);
    session.send(Envelope.encode(descriptor, properties, ByteBuffer.wrap(body)), null, true);
    openBytes += body.length;
    if (++openMessages >= BATCH_MESSAGES || openBytes >= BATCH_BYTES) {
      commit(session);
    }
  }

  private void commit(ClientSession session) {
    session.commit();
    confirmed += openMessages;
    openMessages = 0;
    openBytes = 0;
  }

  private void report(Address to) {
    if (output.isJson()) {
      Output.json(Map.of("put", confirmed));
    } else {
      System.out.printf("Put %s to %s%n", Output.count(confirmed), Output.plain(to.toString()));
    }
  }
}
