package io.postern.store;

import java.io.Closeable;
import java.io.IOException;
import java.nio.MappedByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import net.openhft.chronicle.core.io.IOTools;
import org.jspecify.annotations.Nullable;

/**
 * A file, opened for one sync at a time. Linux reports a failed write once to each opening of a
 * file, so of two syncs that shared one, the wrong one might learn of it.
 */
final class SyncHandle implements Closeable {
  private final Path path;
  private final Disk disk;
  private final FileChannel channel;

  /** A mapping of preallocated space, used only to {@code msync} ranges. */
  private @Nullable MappedByteBuffer mapping;

  private long mappedFrom;

  SyncHandle(Path path, Disk disk) throws IOException {
    this.path = path;
    this.disk = disk;
    channel = Disk.openForWriting(path);
  }

  void force() throws IOException {
    disk.force(path, channel);
  }

  /** Forces a range. Ranges only move forward, and the file is at least {@code fileBytes} long. */
  void forceRange(long from, long to, long fileBytes) throws IOException {
    if (mapping == null || to > mappedFrom + mapping.capacity()) {
      unmap();
      mappedFrom = from;
      mapping = channel.map(FileChannel.MapMode.READ_WRITE, from, fileBytes - from);
    }
    disk.forceRange(path, mapping, mappedFrom, from, to);
  }

  private void unmap() {
    if (mapping != null) {
      IOTools.clean(mapping);
      mapping = null;
    }
  }

  @Override
  public void close() throws IOException {
    try (channel) {
      unmap();
    }
  }
}
