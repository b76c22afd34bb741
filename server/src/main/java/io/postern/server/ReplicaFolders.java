package io.postern.server;

import io.postern.manager.DataFolder;
import io.postern.manager.repair.Backups;
import io.postern.manager.replica.GroupStatus;
import io.postern.manager.replica.ReplicaAddress;
import io.postern.manager.replica.StatusFile;
import io.postern.replication.OfflineReplica;
import io.postern.store.FolderInUseException;
import io.postern.store.ProgressListener;
import io.postern.transport.net.Url;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.util.Objects;
import java.util.Optional;

/** What the commands that take a data folder must do differently if it is a replica's. */
final class ReplicaFolders {
  private static final int CONNECT_TIMEOUT_MS = 2000;

  private ReplicaFolders() {}

  /** Reads a folder that has a whole journal. */
  interface Reading<T> {
    T read(DataFolder whole) throws IOException;
  }

  static boolean isReplica(DataFolder folder) {
    return Files.isDirectory(folder.replica());
  }

  /** The group as the replica in a folder sees it, if one runs there. */
  static Optional<GroupStatus> statusOf(DataFolder folder) throws IOException {
    Optional<GroupStatus> status = new StatusFile(folder.replicaStatus()).read();
    return status.isPresent() && isListening(folder) ? status : Optional.empty();
  }

  /** A killed replica leaves its files behind. Trying its lock could make a start fail. */
  private static boolean isListening(DataFolder folder) throws IOException {
    Optional<DataFolder.Access> access = folder.access();
    if (access.isEmpty()) {
      return false;
    }
    ReplicaAddress own = ReplicaAddress.parse(Url.parse(access.get().url()).authority());
    try (Socket socket = new Socket()) {
      socket.connect(new InetSocketAddress(own.host(), own.port()), CONNECT_TIMEOUT_MS);
      return true;
    } catch (IOException stopped) {
      return false;
    }
  }

  /** Reads a folder that is not running. A replica's journal is rebuilt first. */
  static <T> T readStopped(DataFolder folder, Reading<T> reading) throws IOException {
    if (!isReplica(folder)) {
      return reading.read(folder);
    }
    try (OfflineReplica replica = OfflineReplica.lock(folder)) {
      return reading.read(replica.rebuild());
    }
  }

  /** Backs up a replica, running or not, and returns what the backup may lack, or nothing. */
  static Optional<String> backUp(DataFolder source, DataFolder backup, ProgressListener progress)
      throws IOException {
    try (OfflineReplica replica = OfflineReplica.lock(source)) {
      Backups.take(replica.rebuild(), backup, progress);
      return replica.others().isEmpty()
          ? Optional.empty()
          : Optional.of(
              "This replica is stopped. The backup lacks what its group confirmed without it.");
    } catch (FolderInUseException running) {
      return backUpRunning(source, backup, progress);
    }
  }

  private static Optional<String> backUpRunning(
      DataFolder source, DataFolder backup, ProgressListener progress) throws IOException {
    StatusFile file = new StatusFile(source.replicaStatus());
    GroupStatus before =
        file.read()
            .orElseThrow(
                () ->
                    new IOException(
                        source.path()
                            + " is in use, but not by a replica that has started. Try again"));
    // After a start, its journal has only the last snapshot until a leader says what is committed.
    if (before.leader() == null || before.role() == GroupStatus.Role.LEARNER) {
      throw new IOException(
          "This replica may be far behind. %s Back up the leader, or stop this replica first"
              .formatted(Objects.toString(before.waitingFor(), "")));
    }
    Backups.take(new DataFolder(source.replica()), backup, progress);
    boolean ledThroughout =
        before.leads()
            && file.read().filter(now -> now.leads() && now.term() == before.term()).isPresent();
    return ledThroughout
        ? Optional.empty()
        : Optional.of(
            "This replica does not lead, so the backup may lack the latest that was confirmed. The leader's has it all.");
  }
}
