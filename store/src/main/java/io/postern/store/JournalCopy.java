package io.postern.store;

import io.postern.store.Segment.Boundary;
import java.io.Closeable;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/**
 * Copies a journal that may be running, with no help from its writer. Every listed segment is
 * opened first, so reclaiming cannot delete one under the copy. The copy is then recovered as if
 * the power had failed, which checks all of it and seals it at its last complete batch. One thread
 * owns it.
 */
public final class JournalCopy implements Closeable {
  private static final int ATTEMPTS = 100;
  private static final int STEP_BYTES = 8 << 20;

  private record OpenSegment(Segment segment, FileChannel channel) {}

  private final Path source;
  private final Manifest manifest;
  private final List<OpenSegment> opened = new ArrayList<>();

  /** How much of the newest segment's file had been written in full. */
  private long newestBytes = Long.MAX_VALUE;

  private JournalCopy(Path source, Manifest manifest) {
    this.source = source;
    this.manifest = manifest;
  }

  /** Takes the snapshot to copy, which has at least every batch that is durable now. */
  public static JournalCopy begin(Path source) throws IOException {
    for (int attempt = 1; ; attempt++) {
      JournalCopy copy = new JournalCopy(source, readManifest(source));
      try {
        copy.openSegments();
        return copy;
      } catch (IOException e) {
        copy.close();
        // The manifest changes before a segment is deleted, and before a new one gets a batch.
        if (attempt == ATTEMPTS || copy.manifest.equals(readManifest(source))) {
          throw e;
        }
      }
    }
  }

  private static Manifest readManifest(Path source) throws IOException {
    Path file = source.resolve(Manifest.FILE);
    Manifest found;
    try {
      found = Manifest.read(file);
    } catch (DamagedJournalException perhapsHalfWritten) {
      found = Manifest.read(file);
    }
    if (found == null) {
      throw new DamagedJournalException(file, "is missing or blank");
    }
    return found;
  }

  private void openSegments() throws IOException {
    for (int number = manifest.oldest(); number <= manifest.newest(); number++) {
      Segment segment = new Segment(source, manifest.id(), number);
      try {
        opened.add(new OpenSegment(segment, FileChannel.open(segment.file)));
      } catch (NoSuchFileException e) {
        throw new DamagedJournalException(segment.file, "is missing");
      }
    }
    Recovery.checkUnlistedSegments(source, manifest);
    if (manifest.newestLength() == Manifest.UNSEALED && !opened.isEmpty()) {
      newestBytes = wholeEntriesOf(opened.get(opened.size() - 1).segment()).fileOffset();
    }
  }

  /**
   * Finds the end of the intact entries. If a later entry says that the bad bytes were synced, they
   * are read again: the writer may just have overtaken this reader.
   */
  private static Boundary wholeEntriesOf(Segment open) throws IOException {
    try (EntryReader entries = new EntryReader(open)) {
      Boundary end = entries.boundary();
      while (entries.next()) {
        end = entries.boundary();
      }
      if (entries.stoppedInForcedData()) {
        try (EntryReader again = new EntryReader(open)) {
          again.moveTo(end);
          if (!again.next()) {
            throw again.damage();
          }
        }
      }
      return end;
    }
  }

  /** Writes, checks, seals and forces the copy in an empty folder. */
  public void writeTo(Path target, ProgressListener progress) throws IOException {
    long total = 0;
    for (OpenSegment one : opened) {
      total += bytesOf(one);
    }
    Disk disk = new Disk();
    try (JournalFolder folder =
        JournalFolder.open(target, disk, JournalSizes.STANDARD, () -> false)) {
      folder.save(manifest);
      long done = 0;
      for (OpenSegment one : opened) {
        Segment segment = folder.newSegment(one.segment().number);
        Files.createDirectory(segment.folder);
        try (FileChannel out = Disk.openForWriting(segment.file)) {
          for (long step; (step = copyStep(one, out)) > 0; ) {
            done += step;
            progress.reached(done, total);
          }
          disk.force(segment.file, out);
        }
        disk.forceFolder(segment.folder);
        one.channel().close();
      }
      try {
        Recovery.run(folder, (position, head, body) -> {});
      } catch (DamagedJournalException e) {
        // The copy is about to be deleted, and has the bytes of its source.
        String fault = Objects.requireNonNull(e.getMessage());
        throw new IOException(fault.replace(folder.root.toString(), source.toString()), e);
      }
    }
  }

  private long bytesOf(OpenSegment one) throws IOException {
    long size = one.channel().size();
    return one.segment().number == manifest.newest() ? Math.min(size, newestBytes) : size;
  }

  private long copyStep(OpenSegment from, FileChannel to) throws IOException {
    long wanted = Math.min(STEP_BYTES, bytesOf(from) - to.position());
    return wanted <= 0 ? 0 : from.channel().transferTo(to.position(), wanted, to);
  }

  @Override
  public void close() throws IOException {
    for (OpenSegment one : opened) {
      one.channel().close();
    }
  }
}
