package io.postern.replication.jraft;

import static java.util.Objects.requireNonNull;

import com.alipay.sofa.jraft.util.Utils;
import io.postern.store.EntryLog;
import io.postern.store.SpaceWait;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.commons.io.FileUtils;
import org.jspecify.annotations.Nullable;

/**
 * A replica's files: {@code replica.properties} (its {@link Identity}), {@code vote}, {@code log}
 * and {@code snapshots}. The identity is written last, and without it the rest counts for nothing.
 * So joining or founding a group is atomic.
 */
record ReplicaFolder(Path root) {
  Path vote() {
    return root.resolve("vote");
  }

  Path log() {
    return root.resolve("log");
  }

  Path snapshots() {
    return root.resolve("snapshots");
  }

  private Path identity() {
    return root.resolve("replica.properties");
  }

  /** Null if this replica has not joined a group. */
  @Nullable Identity readIdentity() throws IOException {
    if (!Files.exists(identity())) {
      // A vote is only cast after joining, and must not be forgotten along with the data.
      if (Files.exists(vote()) && VoteFile.termIn(vote()) > VoteFile.FIRST_TERM) {
        throw damaged(identity(), "is missing");
      }
      return null;
    }
    Identity identity = Identity.read(identity());
    for (Path part : List.of(vote(), log(), snapshots())) {
      if (!Files.exists(part)) {
        throw damaged(part, "is missing");
      }
    }
    if (FileUtils.isEmptyDirectory(log().toFile())) {
      throw damaged(log(), "is empty");
    }
    return identity;
  }

  /** Makes all but the identity, in place of whatever an interrupted attempt left. */
  void prepare(SpaceWait space) throws IOException {
    Files.createDirectories(root);
    Utils.fsync(requireNonNull(root.getParent()).toFile());
    FileUtils.deleteDirectory(log().toFile());
    FileUtils.deleteDirectory(snapshots().toFile());
    EntryLog.open(log(), space).close();
    Files.createDirectory(snapshots());
    VoteFile.create(vote());
    Utils.fsync(root.toFile());
  }

  void writeIdentity(Identity identity) throws IOException {
    Path draft = root.resolve("replica.properties.new");
    Files.writeString(draft, identity.toText(), StandardCharsets.UTF_8);
    Utils.fsync(draft.toFile());
    if (!Utils.atomicMoveFile(draft.toFile(), identity().toFile(), true)) {
      throw new IOException("Cannot replace " + identity() + ".");
    }
  }

  static IOException damaged(Path file, String how) {
    return new IOException(
        "%s %s. If the group goes on without this replica, empty its data folder and start it again: it will copy what it needs from the others."
            .formatted(file, how));
  }
}
