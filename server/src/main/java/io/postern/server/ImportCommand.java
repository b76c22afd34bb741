package io.postern.server;

import io.postern.server.messages.Addresses;
import io.postern.server.messages.Importer;
import io.postern.server.messages.Importer.ImportResult;
import io.postern.server.messages.OperatorConnection;
import java.io.IOException;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Puts the messages of an export. Run again after any failure, it goes on where it stopped. */
@Command(
    name = "import",
    description = "Put the messages of an exported file on a queue, as they were.")
final class ImportCommand implements Callable<Integer> {
  @Mixin private ManagerOptions manager = new ManagerOptions();
  @Mixin private Output output = new Output();

  @Parameters(index = "0", paramLabel = "QUEUE", description = "A queue, or a URI.")
  private String queue = "";

  @Parameters(index = "1", paramLabel = "FILE", description = "What postern export wrote.")
  private Path file = Path.of("");

  @Option(
      names = "--again",
      description = "Put all the messages, even those that an earlier import of this file has put.")
  private boolean again;

  @Override
  public Integer call() throws IOException {
    ImportResult result;
    try (OperatorConnection connection = manager.connectWithoutAutoDefine();
        ProgressLine progress = new ProgressLine("messages")) {
      result =
          new Importer(connection.messages(), Addresses.parse(queue), again)
              .readFrom(file, file.toString(), progress::reached);
    }
    if (output.isJson()) {
      Output.json(result);
      return ExitCode.OK;
    }
    System.out.println("Imported " + Output.count(result.imported()));
    if (result.earlier() > 0) {
      System.out.printf(
          "Passed over %s that an earlier import of this file had put. Use --again to repeat them%n",
          Output.count(result.earlier()));
    }
    return ExitCode.OK;
  }
}
