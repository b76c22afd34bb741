package io.postern.manager.repair;

import io.postern.manager.DataFolder;
import io.postern.manager.restore.RestoreMarker;
import io.postern.store.JournalCopy;
import io.postern.store.JournalDraft;
import io.postern.store.ProgressListener;
import java.io.IOException;

/** A backup is a data folder with nothing in it but a checked, sealed and marked journal. */
public final class Backups {
  private Backups() {}

  /** Copies a folder, running or not, with all that its queue manager has confirmed so far. */
  public static void take(DataFolder source, DataFolder backup, ProgressListener progress)
      throws IOException {
    try (JournalCopy copy = JournalCopy.begin(Folders.journalOf(source));
        JournalDraft draft = Folders.draftIn(backup)) {
      writeMarked(copy, draft, progress);
    }
  }

  /** Checks that a backup is sound and replays, then copies it to a new or empty folder. */
  public static FolderReport restore(
      DataFolder backup, DataFolder target, ProgressListener progress) throws IOException {
    try (JournalCopy copy = JournalCopy.begin(Folders.journalOf(backup));
        JournalDraft draft = Folders.draftIn(target);
        Inspection inspection = Inspection.of(backup, progress)) {
      FolderReport report = inspection.report();
      if (!report.damage().isEmpty()) {
        throw new IOException(
            "The backup is damaged: %s. Use another, or salvage it with postern check"
                .formatted(report.damage().get(0).description()));
      }
      writeMarked(copy, draft, progress);
      return report;
    }
  }

  private static void writeMarked(JournalCopy copy, JournalDraft draft, ProgressListener progress)
      throws IOException {
    copy.writeTo(draft.folder(), progress);
    RestoreMarker.addTo(draft);
    draft.finish();
  }
}
