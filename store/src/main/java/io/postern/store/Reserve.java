package io.postern.store;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.function.BooleanSupplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A file of zeros that is given up, a block at a time, when the disk fills, so that a full store
 * can still record acknowledgements. The writing thread owns it; any thread may ask {@link
 * #spareBytes}.
 */
final class Reserve {
  static final String FILE = "reserve";

  /** The reserve is this share of the kept records: enough to acknowledge small messages. */
  static final int SHARE = 4;

  private static final Logger LOG = LoggerFactory.getLogger(Reserve.class);
  private static final int MOST_BLOCKS = 32;

  /** Free space that new messages may not use: files grow by the block, and folders need some. */
  private static final int MARGIN_BLOCKS = 4;

  /** Takes disk space, and can be run again if it fails. */
  interface Claim {
    void run() throws IOException;
  }

  private final JournalFolder folder;
  private final Path file;
  private final long blockBytes;
  private final BooleanSupplier pause;
  private volatile long heldBytes;
  private volatile long wantedBytes;

  /** {@code pause} waits a moment for space, and says whether to try again. */
  Reserve(JournalFolder folder, Sizes sizes, BooleanSupplier pause) {
    this.folder = folder;
    this.pause = pause;
    file = folder.root.resolve(FILE);
    blockBytes = sizes.blockBytes();
    heldBytes = file.toFile().length();
  }

  /** The disk space that new messages may use. It makes a system call. */
  long spareBytes() {
    long owed = Math.max(0, wantedBytes - heldBytes);
    return folder.disk.usableBytes(folder.root) - owed - MARGIN_BLOCKS * blockBytes;
  }

  /** Runs a claim, spending the reserve and then waiting for as long as the disk is full. */
  void claim(Claim claim) throws IOException {
    boolean hadRoom = false;
    boolean warned = false;
    while (true) {
      try {
        claim.run();
        return;
      } catch (IOException e) {
        // Java does not tell a full disk from other faults. Failing twice with room is another
        // fault.
        boolean hasRoom = folder.disk.usableBytes(folder.root) > MARGIN_BLOCKS * blockBytes;
        if (hasRoom && hadRoom) {
          throw e;
        }
        hadRoom = hasRoom;
        if (!hasRoom && heldBytes > 0) {
          shrinkTo(Math.max(0, heldBytes - blockBytes));
        } else if (!hasRoom) {
          warned = awaitSpace(warned, e);
        }
      }
    }
  }

  private boolean awaitSpace(boolean warned, IOException cause) throws IOException {
    String message = "The disk that holds " + folder.root + " is full. Free some space on it.";
    if (!warned) {
      LOG.warn(message);
    }
    if (!pause.getAsBoolean()) {
      throw new IOException(message, cause);
    }
    return true;
  }

  /** Shrinks to suit the records. Only a start does so, because growing again costs writes. */
  void fit(long keptBytes) throws IOException {
    growFor(keptBytes);
    if (heldBytes > wantedBytes) {
      shrinkTo(wantedBytes);
    }
  }

  void growFor(long keptBytes) {
    wantedBytes = Math.min(MOST_BLOCKS, 1 + keptBytes / SHARE / blockBytes) * blockBytes;
    if (heldBytes < wantedBytes && spareBytes() > -blockBytes) {
      try (FileChannel channel = Disk.openForWriting(file)) {
        folder.disk.zero(channel, heldBytes, wantedBytes, Disk.BULK_WRITE_BYTES);
      } catch (IOException e) {
        LOG.warn("Cannot grow {}: {}", file, e.toString());
      }
      heldBytes = file.toFile().length();
    }
  }

  private void shrinkTo(long bytes) throws IOException {
    try (FileChannel channel = Disk.openForWriting(file)) {
      channel.truncate(bytes);
    }
    heldBytes = bytes;
  }
}
