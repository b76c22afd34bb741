package io.postern.store;

import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import net.openhft.chronicle.core.OS;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Preallocates and syncs the file that Chronicle is writing. The writing thread owns it, but a
 * prepared sync may run on another.
 *
 * <p>Chronicle writes through a mapping, where a full disk crashes the JVM. So every page is first
 * preallocated by writing zeros, which fails with an exception instead.
 */
final class SegmentFile implements Closeable {
  private static final Logger LOG = LoggerFactory.getLogger(SegmentFile.class);

  /** Covers Chronicle's header, and a whole number of pages on every platform. */
  private static final int INITIAL_BYTES = 64 << 10;

  /**
   * On a copy-on-write disk, this much is allocated and freed again, to prove that Chronicle's
   * first writes have space.
   */
  private static final int HEADROOM_BYTES = 256 << 10;

  /** What the two files of a new segment may take before it holds a record. */
  static final int CREATION_BYTES = 2 * INITIAL_BYTES + HEADROOM_BYTES;

  private final Path path;
  private final Disk disk;
  private final int blockBytes;
  private final FileChannel channel;
  private final List<SyncHandle> handles = new ArrayList<>();
  private long preallocatedBytes = INITIAL_BYTES;

  /** Where the last sync ends. It may still be in flight. */
  private long forcedBytes;

  private long lastSyncBytes;

  /**
   * How much of the preallocated space has been synced, so that a sync there changes no metadata.
   */
  private volatile long preallocatedOnDiskBytes;

  SegmentFile(Path path, Disk disk, JournalSizes sizes) throws IOException {
    this.path = path;
    this.disk = disk;
    blockBytes = sizes.blockBytes();
    channel = Disk.openForWriting(path);
  }

  /** Must precede the writes that they are to sync, or they might not learn of a failed one. */
  void openSyncHandles(int count) throws IOException {
    while (handles.size() < count) {
      handles.add(new SyncHandle(path, disk));
    }
  }

  /** Creates a file, and its folder, with the first pages preallocated. */
  static void create(Path path, Disk disk, boolean withHeadroom) throws IOException {
    Files.createDirectories(path.getParent());
    try (FileChannel created = Disk.openForWriting(path)) {
      disk.zero(created, 0, INITIAL_BYTES, Disk.PAGE_BYTES);
      if (withHeadroom) {
        long end = INITIAL_BYTES + HEADROOM_BYTES;
        disk.zero(created, INITIAL_BYTES, end, Disk.BULK_WRITE_BYTES);
        disk.truncate(created, INITIAL_BYTES);
      }
    }
  }

  boolean isPreallocated(long bytes) {
    return bytes <= preallocatedBytes;
  }

  boolean isPreallocatedOnDisk(long bytes) {
    return bytes <= preallocatedOnDiskBytes;
  }

  /**
   * Writes a page at a time, because the kernel caches a large write as one unit and writes all of
   * it back when one byte changes.
   */
  void preallocate(long neededBytes) throws IOException {
    if (!isPreallocated(neededBytes)) {
      long end = OS.pageAlign(neededBytes);
      disk.zero(channel, preallocatedBytes, end, Disk.PAGE_BYTES);
      preallocatedBytes = end;
    }
  }

  /**
   * After a small sync, preallocates twice its size, up to a block ahead. Few small syncs then wait
   * for block allocation, and none for a whole block of zeros. For a large sync it is cheaper to
   * allocate than to write its blocks twice.
   */
  void preallocateAhead() {
    if (lastSyncBytes <= Journal.SMALL_BATCH_BYTES
        && preallocatedBytes - forcedBytes < blockBytes) {
      try {
        preallocate(preallocatedBytes + 2 * lastSyncBytes);
      } catch (IOException diskFull) {
        LOG.trace("The entry that needs this space will meet the same fault", diskFull);
      }
    }
  }

  /** Writes with {@code pwrite}, bypassing the mapping. That also allocates any new blocks. */
  void write(ByteBuffer bytes, long at) throws IOException {
    long end = at + bytes.remaining();
    disk.write(channel, bytes, at);
    preallocatedBytes = Math.max(preallocatedBytes, end);
  }

  void read(ByteBuffer bytes, long at) throws IOException {
    disk.read(channel, bytes, at);
  }

  void rewriteUpTo(long bytes) throws IOException {
    disk.rewrite(channel, 0, bytes);
  }

  PreparedSync prepareSync(int handle) {
    return new PreparedSync(handles.get(handle)::force, () -> {});
  }

  /**
   * Each append also changes Chronicle's header page, which recovery has no use for. Forcing only
   * the new range halves what a small sync writes. On Linux, {@code msync} of a range is as durable
   * as {@code fdatasync}.
   */
  PreparedSync prepareSyncUpTo(long bytes, int handle) {
    long from = forcedBytes;
    long onDisk = preallocatedOnDiskBytes;
    lastSyncBytes = bytes - from;
    forcedBytes = bytes;
    if (bytes > onDisk) {
      long preallocated = preallocatedBytes;
      return prepareSync(handle).andWhenDurable(() -> preallocatedOnDiskBytes = preallocated);
    }
    SyncHandle syncing = handles.get(handle);
    return new PreparedSync(() -> syncing.forceRange(from, bytes, onDisk), () -> {});
  }

  @Override
  public void close() throws IOException {
    try (channel) {
      closeHandlesFrom(0);
    }
  }

  /** Closes each, even if another fails. */
  private void closeHandlesFrom(int first) throws IOException {
    if (first < handles.size()) {
      SyncHandle handle = handles.get(first);
      try (handle) {
        closeHandlesFrom(first + 1);
      }
    }
  }
}
