package io.postern.replication.jraft;

import com.alipay.sofa.jraft.Status;
import com.alipay.sofa.jraft.entity.LocalFileMetaOutter.LocalFileMeta;
import com.alipay.sofa.jraft.error.RaftError;
import com.alipay.sofa.jraft.option.RaftOptions;
import com.alipay.sofa.jraft.option.SnapshotCopierOptions;
import com.alipay.sofa.jraft.storage.snapshot.Snapshot;
import com.alipay.sofa.jraft.storage.snapshot.SnapshotCopier;
import com.alipay.sofa.jraft.storage.snapshot.SnapshotWriter;
import com.alipay.sofa.jraft.storage.snapshot.local.LocalSnapshotCopier;
import com.alipay.sofa.jraft.storage.snapshot.local.LocalSnapshotStorage;
import com.alipay.sofa.jraft.storage.snapshot.local.LocalSnapshotWriter;
import com.alipay.sofa.jraft.util.Utils;
import com.google.protobuf.ByteString;
import com.google.protobuf.Message;
import io.postern.store.SpaceWait;
import java.io.File;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * JRaft's snapshot folders, with safer copying. JRaft ignores a failure to flush or sync a file
 * that it has received, discards a partial copy, and stops for good if the disk fills during one.
 */
final class Snapshots extends LocalSnapshotStorage {
  private static final Logger LOG = LoggerFactory.getLogger(Snapshots.class);

  private static final long FULL_BELOW_BYTES = 4 << 20;
  private static final int REWRITE_BYTES = 256 << 10;

  private final Path folder;
  private final Path draft;
  private final RaftOptions options;
  private final SpaceWait space;
  private volatile Status copy = Status.OK();
  private volatile boolean warned;

  Snapshots(Path folder, RaftOptions options, SpaceWait space) {
    super(folder.toString(), folder.resolve("temp").toString(), options);
    draft = folder.resolve("temp");
    this.folder = folder;
    this.options = options;
    this.space = space;
  }

  /** Lists the files that a state machine has saved, each with its identity and length. */
  static void addFiles(SnapshotWriter snapshot, Map<String, String> identities) throws IOException {
    for (Map.Entry<String, String> file : identities.entrySet()) {
      long length = Files.size(Path.of(snapshot.getPath(), file.getKey()));
      snapshot.addFile(
          file.getKey(),
          LocalFileMeta.newBuilder()
              .setChecksum(file.getValue())
              .setUserMeta(ByteString.copyFromUtf8(Long.toString(length)))
              .build());
    }
  }

  @Override
  public @Nullable SnapshotWriter create() {
    FileUtils.deleteQuietly(draft.toFile());
    Saved writer = new Saved();
    while (!draft.toFile().mkdirs() && awaitSpace()) {
      LOG.debug("There is no room for {}", draft);
    }
    return writer.init(null) ? writer : null;
  }

  /** After a failed write: waits a moment if the disk is full, and says whether to try again. */
  private boolean awaitSpace() {
    return folder.toFile().getUsableSpace() < FULL_BELOW_BYTES && space.pause();
  }

  /** Only a copier calls this. */
  @Override
  public @Nullable SnapshotWriter create(boolean fromEmpty) {
    if (fromEmpty) {
      FileUtils.deleteQuietly(draft.toFile());
    }
    Received writer = new Received(copy);
    return writer.init(null) ? writer : null;
  }

  @Override
  public @Nullable SnapshotCopier startToCopyFrom(String uri, SnapshotCopierOptions copying) {
    LocalSnapshotCopier copier =
        new LocalSnapshotCopier() {
          @Override
          public int getCode() {
            int code = super.getCode();
            return code == RaftError.EIO.getNumber() ? RaftError.EAGAIN.getNumber() : code;
          }

          /** If this threw, JRaft would take the copy to be under way for ever. */
          @Override
          public void join() throws InterruptedException {
            try {
              super.join();
            } catch (IllegalStateException e) {
              if (isOk()) {
                LOG.warn("The copy of a snapshot failed, and will begin afresh.", e);
                setError(RaftError.ECANCELED, "The copy failed");
              }
              FileUtils.deleteQuietly(draft.toFile());
            }
          }
        };
    copier.setStorage(this);
    if (!copier.init(uri, copying)) {
      return null;
    }
    copy = copier;
    copier.start();
    return copier;
  }

  /** This replica's own snapshot. JRaft stops for good if the list of its files is not written. */
  private final class Saved extends LocalSnapshotWriter {
    Saved() {
      super(draft.toString(), Snapshots.this, options);
    }

    @Override
    public boolean sync() throws IOException {
      // Space may have been freed between a failure and the look at the disk.
      for (boolean wasFull = true; ; ) {
        try {
          return super.sync();
        } catch (IOException e) {
          boolean isFull = awaitSpace();
          if (!isFull && !wasFull) {
            throw e;
          }
          wasFull = isFull;
        }
      }
    }
  }

  /** A snapshot that is being copied from the leader. */
  private final class Received extends LocalSnapshotWriter {
    private final Status outcome;
    private boolean closing;

    Received(Status outcome) {
      super(draft.toString(), Snapshots.this, options);
      this.outcome = outcome;
    }

    @Override
    public boolean addFile(String name, Message meta) {
      // Not a FileChannel, since JRaft interrupts this thread to cancel the copy.
      try (RandomAccessFile file = new RandomAccessFile(draft.resolve(name).toFile(), "rw")) {
        if (isIncomplete(name, meta)) {
          throw new IOException(name + " is incomplete");
        }
        if (!isLinked(name)) {
          rewrite(file);
        }
        file.getFD().sync();
        return super.addFile(name, meta);
      } catch (IOException e) {
        fail(e);
        return true;
      }
    }

    /** Whether it is the last snapshot's own file, which is on disk already. */
    private boolean isLinked(String name) throws IOException {
      try (Stream<Path> snapshots = Files.list(folder)) {
        for (Path other : snapshots.filter(path -> !path.equals(draft)).toList()) {
          Path file = other.resolve(name);
          if (Files.exists(file) && Files.isSameFile(file, draft.resolve(name))) {
            return true;
          }
        }
      }
      return false;
    }

    /**
     * Writes a file over itself. If JRaft's own sync has failed, Linux takes the pages for written,
     * and would report no error to a second.
     */
    private static void rewrite(RandomAccessFile file) throws IOException {
      byte[] block = new byte[REWRITE_BYTES];
      for (int count; (count = file.read(block)) > 0; ) {
        file.seek(file.getFilePointer() - count);
        file.write(block, 0, count);
      }
    }

    private boolean isIncomplete(String name, Message meta) {
      File file = draft.resolve(name).toFile();
      long length = Long.parseLong(((LocalFileMeta) meta).getUserMeta().toStringUtf8());
      return !file.exists() || file.length() < length;
    }

    /** If this threw during the copy, JRaft would keep the last snapshot's files for good. */
    @Override
    public boolean sync() {
      try {
        return super.sync();
      } catch (IOException e) {
        fail(e);
        // During the copy, false would discard what has been received.
        return !closing;
      }
    }

    /** A copy, since JRaft removes files while it goes through them. */
    @Override
    public Set<String> listFiles() {
      return Set.copyOf(super.listFiles());
    }

    /** Keeps what a failed copy has received, for the next attempt. */
    @Override
    public void close() {
      closing = true;
      try {
        if (isOk()) {
          requireListed();
          deleteUnlisted();
        }
        close(true);
      } catch (IOException e) {
        fail(e);
      }
      boolean diskFailed = outcome.getCode() == RaftError.EAGAIN.getNumber();
      if (diskFailed && !warned) {
        LOG.warn(
            "The leader's snapshot cannot be copied to {}, which has {} MB free ({}). This replica keeps trying.",
            draft,
            draft.toFile().getUsableSpace() >> 20,
            outcome.getErrorMsg());
      }
      warned = diskFailed;
    }

    /** A replica that stopped while it deleted an earlier attempt may have left only its list. */
    private void requireListed() throws IOException {
      List<String> lost =
          listFiles().stream().filter(name -> isIncomplete(name, getFileMeta(name))).toList();
      if (!lost.isEmpty()) {
        lost.forEach(this::removeFile);
        sync();
        throw new IOException(lost.get(0) + " must be copied again");
      }
    }

    private void deleteUnlisted() throws IOException {
      Set<Path> listed = listFiles().stream().map(draft::resolve).collect(Collectors.toSet());
      try (Stream<Path> paths = Files.walk(draft)) {
        for (Path path : paths.toList()) {
          if (Files.isDirectory(path)) {
            Utils.fsync(path.toFile());
          } else if (!listed.contains(path) && !path.endsWith(Snapshot.JRAFT_SNAPSHOT_META_FILE)) {
            Files.delete(path);
          }
        }
      }
    }

    private void fail(IOException cause) {
      if (outcome.isOk()) {
        outcome.setError(RaftError.EAGAIN, "%s", cause);
      }
    }
  }
}
