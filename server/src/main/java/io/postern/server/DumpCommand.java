package io.postern.server;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.postern.server.messages.OperatorConnection;
import java.io.IOException;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;

/** Writes a running queue manager's definitions to standard output. */
@Command(name = "dump", description = "Write a queue manager's definitions as MQSC.")
final class DumpCommand implements Callable<Integer> {
  @Mixin private ManagerOptions manager = new ManagerOptions();

  @Override
  public Integer call() throws IOException {
    try (OperatorConnection connection = manager.connect()) {
      OperatorConnection.ScriptOutput printed = connection.run("DISPLAY DEFINITIONS");
      if (printed.failures() > 0) {
        throw new IOException(printed.body().lines().reduce("", (earlier, last) -> last));
      }
      // Scripts are read as UTF-8, whatever the locale.
      System.out.writeBytes(printed.body().getBytes(UTF_8));
    }
    Output.checkWritten();
    return ExitCode.OK;
  }
}
