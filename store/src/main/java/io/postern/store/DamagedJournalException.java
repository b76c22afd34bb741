package io.postern.store;

import java.io.IOException;
import java.nio.file.Path;

/** A file does not hold what the journal put on disk. */
final class DamagedJournalException extends IOException {
  private static final long serialVersionUID = 1;

  DamagedJournalException(Path file, String fault) {
    super(
        "The journal is damaged: %s %s. Nothing was changed. Check the disk, and restore the whole folder from a backup."
            .formatted(file, fault));
  }
}
