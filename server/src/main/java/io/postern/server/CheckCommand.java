package io.postern.server;

import static io.postern.server.Output.count;

import io.postern.manager.DataFolder;
import io.postern.manager.catalog.Catalog;
import io.postern.manager.repair.FolderReport;
import io.postern.manager.repair.Inspection;
import io.postern.store.Damage;
import io.postern.store.ProgressListener;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Verifies a stopped data folder, reports its contents, and can salvage a damaged one. */
@Command(
    name = "check",
    description = "Verify a stopped data folder or a backup, and show what it holds.",
    exitCodeListHeading = "Exit status:%n",
    exitCodeList = {"0:It is sound.", "1:It could not be checked.", "3:It is damaged."})
final class CheckCommand implements Callable<Integer> {
  private static final int DAMAGED = 3;

  @Option(names = "--data", paramLabel = "DIR", description = "Default: postern-data/QM1.")
  private Path data = DataFolder.defaultFor(Catalog.DEFAULT_MANAGER).path();

  @Option(
      names = "--salvage",
      paramLabel = "NEW",
      description = "Write all that can be read into this new folder.")
  private @Nullable Path salvage;

  @Mixin private Output output = new Output();

  /** What {@code --json} prints. */
  record CheckResult(
      String folder, boolean sound, FolderReport contents, @Nullable Salvaged salvaged) {}

  record Salvaged(String folder, List<String> notes) {}

  @Override
  public Integer call() throws IOException {
    CheckResult result;
    try (ProgressLine line = new ProgressLine("MB")) {
      DataFolder folder = new DataFolder(data);
      result =
          ReplicaFolders.readStopped(folder, whole -> check(folder, whole, line::reachedBytes));
    }
    if (output.isJson()) {
      Output.json(result);
    } else {
      print(result);
    }
    return result.sound() ? ExitCode.OK : DAMAGED;
  }

  private CheckResult check(DataFolder folder, DataFolder whole, ProgressListener progress)
      throws IOException {
    try (Inspection inspection = Inspection.of(whole, progress)) {
      FolderReport report = inspection.report();
      Salvaged salvaged = null;
      if (salvage != null) {
        if (!whole.equals(folder)) {
          throw new IOException(
              "A replica is not salvaged. If the group goes on without it, empty its folder, and it copies the others' data");
        }
        DataFolder target = new DataFolder(salvage);
        salvaged = new Salvaged(target.path().toString(), inspection.salvage(target, progress));
      }
      return new CheckResult(folder.path().toString(), report.damage().isEmpty(), report, salvaged);
    }
  }

  private static void print(CheckResult result) {
    FolderReport report = result.contents();
    System.out.printf(
        "%s is %s. It has %s bytes of readable records%s, and %s.%n%s",
        result.folder(),
        result.sound() ? "sound" : "DAMAGED",
        count(report.recordBytes()),
        report.manager().isEmpty() ? "" : " of queue manager " + report.manager(),
        report.sealed() ? "was closed cleanly" : "was not closed cleanly",
        contents(report));
    for (FolderReport.Fault fault : report.damage()) {
      System.out.printf("%n%s.%n  %s%n", Output.plain(fault.description()), loss(fault));
    }
    Salvaged salvaged = result.salvaged();
    if (salvaged != null) {
      System.out.printf("%nAll that could be read is now in %s.%n", salvaged.folder());
      salvaged.notes().forEach(note -> System.out.println(Output.plain(note)));
    } else if (!result.sound()) {
      System.out.printf("%nRestore a backup, or run this again with --salvage NEW.%n");
    }
    if (salvaged != null && report.damage().stream().anyMatch(fault -> fault.lostBytes() != 0)) {
      System.out.println(
          """
          Messages and definitions that were written in the lost records are gone.
          Messages that were removed in them may come again, so all are marked as redelivered.
          A transaction at the edge of the damage may be there in part.
          Sender and receiver channels will wait for START CHANNEL.""");
    }
  }

  private static String loss(FolderReport.Fault fault) {
    if (fault.lostBytes() == Damage.UNKNOWN) {
      return "Records may be lost there, and how many is not known.";
    }
    return fault.lostBytes() == 0
        ? "No record is lost there."
        : count(fault.lostBytes()) + " bytes of records are lost there, and any record they cut.";
  }

  /** Each table that has a row, after a blank line. */
  static String contents(FolderReport report) {
    Function<FolderReport.Depth, List<?>> depth = one -> List.of(one.name(), one.depth());
    return Output.section(List.of("QUEUE", "DEPTH"), report.queues(), depth)
        + Output.section(List.of("SUBSCRIPTION", "DEPTH"), report.subscriptions(), depth)
        + Output.section(
            List.of("XA BRANCH", "STATE", "SENT", "TAKEN"),
            report.branches(),
            one -> List.of(one.id(), one.state(), one.sent(), one.taken()))
        + line("Messages in doubt on channels", report.inDoubt())
        + line("Messages whose queue was deleted or lost", report.strays());
  }

  private static String line(String label, long messages) {
    return messages == 0 ? "" : "%n%s: %s%n".formatted(label, count(messages));
  }
}
