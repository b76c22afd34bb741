package io.postern.server;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.postern.manager.mqsc.Script;
import io.postern.server.messages.OperatorConnection;
import io.postern.server.text.NativeText;
import java.io.Console;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

/** Runs a script, or commands as they are typed, on a running queue manager. */
@Command(name = "mqsc", description = "Run MQSC commands on a running queue manager.")
final class MqscCommand implements Callable<Integer> {
  /** A script travels in one frame. */
  private static final int MAX_SCRIPT_BYTES = 16_000_000;

  @Mixin private ManagerOptions manager = new ManagerOptions();

  @Parameters(arity = "0..1", paramLabel = "FILE", description = "Default: standard input.")
  private @Nullable Path file;

  @Override
  public Integer call() throws IOException {
    Console console = Output.terminal();
    try (OperatorConnection connection = manager.connect()) {
      int failures =
          file == null && console != null ? converse(connection, console) : runScript(connection);
      return failures == 0 ? ExitCode.OK : ExitCode.SOFTWARE;
    }
  }

  private int runScript(OperatorConnection connection) throws IOException {
    byte[] script;
    try (InputStream in = file == null ? System.in : Files.newInputStream(file)) {
      script = in.readNBytes(MAX_SCRIPT_BYTES + 1);
    }
    if (script.length > MAX_SCRIPT_BYTES) {
      throw new IOException("a script may have " + MAX_SCRIPT_BYTES + " bytes. Split it up");
    }
    OperatorConnection.ScriptOutput printed =
        connection.run(UTF_8.newDecoder().decode(ByteBuffer.wrap(script)).toString());
    System.out.writeBytes((printed.body() + printed.counts()).getBytes(UTF_8));
    System.out.flush();
    return printed.failures();
  }

  /** The parser says where each command ends, and the lines that it took are sent as typed. */
  private static int converse(OperatorConnection connection, Console console) {
    console.printf(
        "Connected to %s. HELP lists the commands, and END leaves.%n", connection.manager());
    StringBuilder typed = new StringBuilder();
    Script script =
        new Script(
            Stream.generate(() -> prompt(console, connection.manager(), typed))
                .takeWhile(Optional::isPresent)
                .map(Optional::orElseThrow)
                .iterator());
    int failures = 0;
    while (script.next() != null) {
      OperatorConnection.ScriptOutput printed = connection.run(typed.toString());
      typed.setLength(0);
      console.printf("%s", printed.body());
      failures += printed.failures();
    }
    return failures;
  }

  private static Optional<String> prompt(Console console, String manager, StringBuilder typed) {
    String line =
        console.readLine("%s> ", typed.isEmpty() ? manager : " ".repeat(manager.length()));
    if (line != null && !line.isBlank()) {
      typed.append(NativeText.decoded("what was typed", line)).append('\n');
    }
    return Optional.ofNullable(line);
  }
}
