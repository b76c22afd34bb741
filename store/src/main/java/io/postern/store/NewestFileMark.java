package io.postern.store;

import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableSet;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * An empty file whose name says how far an {@link EntryLog}'s files go. Without it, a log whose
 * newest files had been deleted would pass for a shorter one, and its replica would vote as if it
 * had never acknowledged their entries. It may lag behind the files, but is never ahead of them.
 * The log's writer owns it.
 */
record NewestFileMark(Path folder, Disk disk) {
  /** Stands for a first index while the log has no file. */
  static final long NONE = 0;

  private static final Logger LOG = LoggerFactory.getLogger(NewestFileMark.class);
  private static final String PREFIX = "newest-";

  /** Takes the first index of each file that is there. */
  void check(NavigableSet<Long> firstIndexes) throws IOException {
    for (Path mark : marks()) {
      long first = Long.parseLong(mark.getFileName().toString().substring(PREFIX.length()));
      if (first != NONE && firstIndexes.ceiling(first) == null) {
        throw EntryLogFile.damaged(folder, "lacks the file that begins with entry " + first);
      }
    }
  }

  /** Names a file whose own name is on disk. The caller syncs the folder if the mark goes back. */
  void set(long firstIndex) throws IOException {
    Path wanted = folder.resolve(PREFIX + firstIndex);
    try {
      Disk.openForWriting(wanted).close();
    } catch (IOException diskFull) {
      LOG.debug("Cannot create {}; the log goes on without it", wanted, diskFull);
    }
    for (Path mark : marks()) {
      if (!mark.equals(wanted)) {
        disk.delete(mark);
      }
    }
  }

  private List<Path> marks() throws IOException {
    List<Path> marks = new ArrayList<>();
    try (DirectoryStream<Path> paths =
        Files.newDirectoryStream(
            folder, path -> path.getFileName().toString().matches(PREFIX + "\\d{1,18}"))) {
      paths.forEach(marks::add);
    }
    return marks;
  }
}
