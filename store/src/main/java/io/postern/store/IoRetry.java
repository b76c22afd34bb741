package io.postern.store;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.BooleanSupplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Repeats a file operation for as long as the disk is full or the process is out of descriptors. It
 * must do no harm to run the operation again.
 *
 * <p>Java reports both as a plain {@link IOException}, in the operating system's words and perhaps
 * translated. So each is recognised by its message, or else by a probe.
 *
 * @param pause waits a moment, and says whether to try again
 */
record IoRetry(Path root, ReserveFile reserve, BooleanSupplier pause) {
  private static final Logger LOG = LoggerFactory.getLogger(IoRetry.class);
  private static final List<String> NO_SPACE =
      List.of("No space left", "quota exceeded", "not enough space");
  private static final List<String> NO_DESCRIPTORS = List.of("Too many open files");

  /** The most descriptors that one operation, the creation of a segment, needs at once. */
  private static final int DESCRIPTORS = 6 + SyncPipeline.MAX_DEPTH;

  /** A shortage may be over before it is probed for, so one unexplained failure proves nothing. */
  private static final int UNEXPLAINED_FAILURES = 3;

  /** Runs an operation for the writing thread. On a full disk it spends the reserve first. */
  void write(FileOperation operation) throws IOException {
    run(operation, true);
  }

  /** Runs an operation that takes no disk space, for any thread. */
  void read(FileOperation operation) throws IOException {
    run(operation, false);
  }

  private void run(FileOperation operation, boolean writes) throws IOException {
    boolean warned = false;
    for (int unexplained = 0; ; ) {
      try {
        operation.run();
        return;
      } catch (IOException e) {
        String shortage;
        if (mentions(e, NO_DESCRIPTORS) || !canOpen(DESCRIPTORS)) {
          shortage = "The journal in %s can open no more files. Close some, or raise the limit.";
        } else if (writes && (mentions(e, NO_SPACE) || reserve.isDiskFull())) {
          if (reserve.releaseBlock()) {
            continue;
          }
          shortage = "The disk that holds %s is full. Free some space on it.";
        } else if (++unexplained < UNEXPLAINED_FAILURES) {
          continue;
        } else {
          throw e;
        }
        if (!warned) {
          LOG.warn(shortage.formatted(root));
        }
        if (!pause.getAsBoolean()) {
          throw new IOException(shortage.formatted(root), e);
        }
        warned = true;
        unexplained = 0;
      }
    }
  }

  /**
   * Fails unless there are descriptors to create a segment. Chronicle mistakes a failed folder
   * listing for an empty one.
   */
  void requireDescriptors() throws IOException {
    if (!canOpen(DESCRIPTORS)) {
      throw new IOException(NO_DESCRIPTORS.get(0));
    }
  }

  private boolean canOpen(int count) {
    Path manifest = root.resolve(Manifest.FILE);
    if (count == 0 || !Files.isReadable(manifest)) {
      return true;
    }
    try (FileChannel probe = FileChannel.open(manifest)) {
      return probe.isOpen() && canOpen(count - 1);
    } catch (IOException e) {
      return false;
    }
  }

  private static boolean mentions(Throwable failure, List<String> phrases) {
    for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
      if (phrases.stream().anyMatch(String.valueOf(cause.getMessage())::contains)) {
        return true;
      }
    }
    return false;
  }
}
