package io.postern.manager.security;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Shows that the queue manager which wrote a data folder's token still runs. A killed one leaves
 * its token and its address behind, and whoever has that port now must not be sent the token.
 *
 * <p>The journal's lock cannot serve, since trying it could make a start fail. Each start makes
 * this file anew.
 */
public final class TokenLock {
  private static final Logger LOG = LoggerFactory.getLogger(TokenLock.class);

  /** Beyond the content, because Windows lets nobody read a locked range. */
  private static final int LOCKED_BYTE = 256;

  /** POSIX drops a lock when its process closes any descriptor of the file, as trying it would. */
  private static final Set<Path> HELD_HERE = ConcurrentHashMap.newKeySet();

  private final Path file;
  private final FileChannel channel;

  private TokenLock(Path file, FileChannel channel) {
    this.file = file;
    this.channel = channel;
  }

  public static Path fileIn(Path folder) {
    return folder.resolve("admin.lock");
  }

  /** Takes the lock, before the token is written. Its file must not exist. */
  public static TokenLock acquire(Path folder) throws IOException {
    Path file = fileIn(folder.toRealPath());
    TokenLock lock = new TokenLock(file, FileChannel.open(file, CREATE_NEW, WRITE));
    HELD_HERE.add(file);
    try {
      lock.channel.lock(LOCKED_BYTE, 1, false);
    } catch (IOException e) {
      lock.release();
      throw e;
    }
    try {
      // An embedding program that reads its own folder drops the lock, so the file names it too.
      lock.channel.write(ISO_8859_1.encode(describe(ProcessHandle.current())));
    } catch (IOException diskFull) {
      LOG.debug("Cannot name this process in {}", file, diskFull);
    }
    return lock;
  }

  /** Whether a folder's token has outlived its queue manager. Earlier releases take no lock. */
  public static synchronized boolean isAbandoned(Path folder) throws IOException {
    Path file = fileIn(folder.toRealPath());
    if (HELD_HERE.contains(file)) {
      return false;
    }
    try (FileChannel probe = FileChannel.open(file)) {
      return probe.tryLock(LOCKED_BYTE, 1, true) != null
          && !namesLiveProcess(Files.readString(file, ISO_8859_1));
    } catch (NoSuchFileException earlierRelease) {
      return false;
    }
  }

  private static boolean namesLiveProcess(String content) {
    return content.matches("[0-9]{1,18} .*")
        && ProcessHandle.of(Long.parseLong(content.substring(0, content.indexOf(' '))))
            .filter(process -> describe(process).equals(content))
            .isPresent();
  }

  private static String describe(ProcessHandle process) {
    return process.pid() + " " + process.info().startInstant().orElse(Instant.EPOCH);
  }

  /** The queue manager has stopped, though its process may live on. */
  public synchronized void release() {
    if (channel.isOpen()) {
      try (channel) {
        channel.truncate(0);
      } catch (IOException e) {
        LOG.warn("Cannot release {}: {}", file, e.toString());
      } finally {
        HELD_HERE.remove(file);
      }
    }
  }
}
