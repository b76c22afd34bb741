package io.postern.server;

import io.postern.manager.DataFolder;
import io.postern.manager.catalog.Catalog;
import io.postern.manager.repair.Backups;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Optional;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Copies a data folder by reading its files, so it needs no connection. */
@Command(name = "backup", description = "Copy a data folder, whether or not it is running.")
final class BackupCommand implements Callable<Integer> {
  @Option(names = "--data", paramLabel = "DIR", description = "Default: postern-data/QM1.")
  private Path data = DataFolder.defaultFor(Catalog.DEFAULT_MANAGER).path();

  @Parameters(paramLabel = "TARGET", description = "A new or empty folder.")
  private Path target = Path.of("");

  @Override
  public Integer call() throws IOException {
    DataFolder source = new DataFolder(data);
    DataFolder backup = new DataFolder(target);
    Optional<String> lack = Optional.empty();
    try (ProgressLine line = new ProgressLine("MB")) {
      if (ReplicaFolders.isReplica(source)) {
        lack = ReplicaFolders.backUp(source, backup, line::reachedBytes);
      } else {
        Backups.take(source, backup, line::reachedBytes);
      }
    }
    System.out.printf("Backed up %s to %s, and checked the copy.%n", source.path(), backup.path());
    lack.ifPresent(System.out::println);
    return ExitCode.OK;
  }
}
