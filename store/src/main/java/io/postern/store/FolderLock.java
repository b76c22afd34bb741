package io.postern.store;

import java.io.Closeable;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;

/** Keeps a folder to one journal. The operating system lets go when the process dies. */
final class FolderLock implements Closeable {
  static final String FILE = "lock";

  /**
   * Closing any channel to a file drops every POSIX lock that the process has on it. So a second
   * opener in this JVM must be refused without a channel being closed.
   */
  private static final Map<Path, FileChannel> CHANNELS = new HashMap<>();

  private final Path file;
  private final FileChannel channel;

  private FolderLock(Path file, FileChannel channel) {
    this.file = file;
    this.channel = channel;
  }

  static FolderLock acquire(Path folder) throws IOException {
    Path file = folder.toRealPath().resolve(FILE);
    synchronized (CHANNELS) {
      FileChannel channel = CHANNELS.get(file);
      if (channel == null) {
        channel = Disk.openForWriting(file);
        CHANNELS.put(file, channel);
      }
      FolderLock lock = new FolderLock(file, channel);
      try {
        if (channel.tryLock() == null) {
          throw locked(file, "another process");
        }
        return lock;
      } catch (OverlappingFileLockException e) {
        throw locked(file, "another queue manager in this process");
      } catch (IOException e) {
        lock.close();
        throw e;
      }
    }
  }

  private static IOException locked(Path file, String holder) {
    return new IOException(
        "The data folder is in use: "
            + file
            + " is locked by "
            + holder
            + ". Stop that one, or choose another folder.");
  }

  @Override
  public void close() throws IOException {
    synchronized (CHANNELS) {
      CHANNELS.remove(file, channel);
      channel.close();
    }
  }
}
