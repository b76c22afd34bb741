package io.postern.manager.repair;

import io.postern.manager.DataFolder;
import io.postern.store.JournalDraft;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.stream.Stream;

/** What a folder must be like to be read from, or written to. */
final class Folders {
  private Folders() {}

  static Path journalOf(DataFolder folder) throws IOException {
    try {
      if (Files.readAttributes(folder.journal(), BasicFileAttributes.class).isDirectory()) {
        return folder.journal();
      }
    } catch (NoSuchFileException e) {
      if (Files.exists(folder.replica())) {
        throw new IOException(
            folder.path() + " is a replica's data folder. Use a backup of it, from postern backup",
            e);
      }
      throw new IOException(
          folder.path() + " is neither a data folder nor a backup: it has no journal folder", e);
    }
    throw new IOException(
        folder.path() + " is a backup, restore or salvage that was never finished. Delete it");
  }

  /** The folder must be new or empty. The root of a file system counts as empty. */
  static JournalDraft draftIn(DataFolder folder) throws IOException {
    if (Files.isDirectory(folder.path())) {
      try (Stream<Path> children = Files.list(folder.path())) {
        if (children.anyMatch(child -> !child.endsWith("lost+found"))) {
          throw new IOException(
              folder.path() + " is not empty, and nothing is overwritten. Name a new folder");
        }
      }
    }
    return new JournalDraft(folder.journal());
  }
}
