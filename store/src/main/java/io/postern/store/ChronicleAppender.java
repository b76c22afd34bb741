package io.postern.store;

import java.io.IOException;
import java.util.Objects;
import net.openhft.chronicle.bytes.Bytes;
import net.openhft.chronicle.bytes.SyncMode;
import net.openhft.chronicle.queue.ChronicleQueue;
import net.openhft.chronicle.queue.ExcerptAppender;
import net.openhft.chronicle.queue.RollCycles;
import net.openhft.chronicle.queue.impl.single.SingleChronicleQueueBuilder;
import net.openhft.chronicle.wire.DocumentContext;

/** Adds documents to one segment's Chronicle queue, which it maps. The writing thread owns it. */
final class ChronicleAppender implements AutoCloseable {
  /** Writes the content of a document at its write position, and moves that on. */
  interface Content {
    void writeTo(Bytes<?> document) throws IOException;
  }

  private final ChronicleQueue queue;
  private final ExcerptAppender appender;

  ChronicleAppender(Segment segment, JournalSizes sizes) {
    // Nothing reads Chronicle's index, so it is as sparse as still allows four million entries.
    queue =
        SingleChronicleQueueBuilder.binary(segment.folder)
            .rollCycle(RollCycles.FAST_DAILY)
            .epoch(0)
            .timeProvider(() -> 0)
            .syncMode(SyncMode.NONE)
            .blockSize(sizes.blockBytes())
            .indexCount(128)
            .indexSpacing(256)
            .build();
    try {
      appender = queue.createAppender();
      appender.singleThreadedCheckDisabled(true);
    } catch (RuntimeException e) {
      queue.close();
      throw e;
    }
  }

  /** Returns where the document ends in the file. */
  long append(Content content) throws IOException {
    return append(content, false);
  }

  /** Adds a metadata document, which readers pass over, that ends with a page. Returns that end. */
  long padToPageEnd() throws IOException {
    return append(
        document ->
            document.writeSkip(Disk.PAGE_BYTES - document.writePosition() % Disk.PAGE_BYTES),
        true);
  }

  private long append(Content content, boolean isMetadata) throws IOException {
    try (DocumentContext document = appender.writingDocument(isMetadata)) {
      try {
        Bytes<?> bytes = Objects.requireNonNull(document.wire()).bytes();
        content.writeTo(bytes);
        return bytes.writePosition();
      } catch (IOException | RuntimeException | Error e) {
        document.rollbackOnClose();
        throw e;
      }
    }
  }

  /** Unmaps the files. */
  @Override
  public void close() {
    queue.close();
  }
}
