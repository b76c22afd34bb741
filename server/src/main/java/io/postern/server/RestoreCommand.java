package io.postern.server;

import io.postern.manager.DataFolder;
import io.postern.manager.repair.Backups;
import io.postern.manager.repair.FolderReport;
import java.io.IOException;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Makes a data folder from a backup, which stays as it is. */
@Command(name = "restore", description = "Check a backup, and make a data folder from it.")
final class RestoreCommand implements Callable<Integer> {
  @Parameters(paramLabel = "BACKUP", description = "A folder that postern backup wrote.")
  private Path backup = Path.of("");

  @Option(
      names = "--data",
      paramLabel = "DIR",
      required = true,
      description = "A new or empty folder.")
  private Path data = Path.of("");

  @Override
  public Integer call() throws IOException {
    DataFolder target = new DataFolder(data);
    FolderReport report;
    try (ProgressLine line = new ProgressLine("MB")) {
      report = Backups.restore(new DataFolder(backup), target, line::reachedBytes);
    }
    System.out.printf(
        "Restored queue manager %s to %s.%n%s%n"
            + "Messages sent since the backup are missing, and those consumed since will come"
            + " again, marked as redelivered.%n"
            + "Sender and receiver channels will wait for START CHANNEL.%n",
        report.manager(), target.path(), CheckCommand.contents(report));
    return ExitCode.OK;
  }
}
