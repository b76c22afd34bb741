package io.postern.store;

import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFileAttributeView;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Objects;

/**
 * A journal under construction, in a temporary folder that only its owner can read. Until it is
 * finished a plain file occupies its final path, so that no queue manager starts on a partial or
 * empty folder.
 */
public final class JournalDraft implements Closeable {
  private final Path target;
  private final Path folder;
  private final Disk disk = new Disk();
  private boolean finished;

  /** Begins a journal at a path that must not exist. Its parent is created if need be. */
  public JournalDraft(Path target) throws IOException {
    this.target = target.toAbsolutePath();
    Path parent = parentOf(this.target);
    create(parent);
    Files.writeString(
        target,
        "This backup, restore or salvage was never finished. Delete its folder.\n",
        StandardOpenOption.CREATE_NEW);
    disk.forceFolder(parent);
    // The JDK closes a temporary folder to all but its owner, from the start.
    folder = Files.createTempDirectory(parent, "unfinished-");
  }

  private void create(Path missing) throws IOException {
    if (!Files.isDirectory(missing)) {
      create(parentOf(missing));
      keepPrivate(Files.createDirectory(missing));
      disk.forceFolder(parentOf(missing));
    }
  }

  private static Path parentOf(Path path) {
    return Objects.requireNonNull(path.getParent());
  }

  /** The temporary folder to write in. */
  public Path folder() {
    return folder;
  }

  /** Adds a file that will appear together with the journal. */
  public void addEmptyFile(String name) throws IOException {
    Files.createFile(folder.resolve(name));
    disk.forceFolder(folder);
  }

  /** Moves the journal to its final path. Its files must have been synced. */
  public void finish() throws IOException {
    for (Path path : FileTree.contents(folder)) {
      keepPrivate(path);
    }
    Files.delete(target);
    Files.move(folder, target, StandardCopyOption.ATOMIC_MOVE);
    finished = true;
    disk.forceFolder(parentOf(target));
  }

  private static void keepPrivate(Path path) throws IOException {
    PosixFileAttributeView view = Files.getFileAttributeView(path, PosixFileAttributeView.class);
    if (view != null) {
      view.setPermissions(
          PosixFilePermissions.fromString(Files.isDirectory(path) ? "rwx------" : "rw-------"));
    }
  }

  /** Deletes it unless it was finished. */
  @Override
  public void close() throws IOException {
    if (!finished) {
      FileTree.delete(folder);
      Files.deleteIfExists(target);
    }
  }
}
