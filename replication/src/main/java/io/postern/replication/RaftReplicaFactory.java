package io.postern.replication;

import io.postern.manager.DataFolder;
import io.postern.manager.core.CoreLoop;
import io.postern.manager.core.CoreSettings;
import io.postern.manager.core.Replica;
import io.postern.manager.replica.ReplicaAddress;
import io.postern.manager.replica.ReplicaOptions;
import io.postern.replication.consensus.OwnAddress;
import io.postern.replication.jraft.ReplicaSettings;
import io.postern.replication.peer.ReplicaKey;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Opens a {@link RaftReplica}. It checks its options before it touches the data folder. */
public final class RaftReplicaFactory implements Replica.Factory {
  /**
   * Raised by a release that adds a type of record or entry. Its leader writes that type only once
   * every replica has reported the new level.
   */
  private static final int FEATURE_LEVEL = 1;

  @Override
  public Replica open(
      Path folder,
      int port,
      ReplicaOptions options,
      CoreLoop loop,
      CoreSettings settings,
      @Nullable String script)
      throws IOException {
    String name = Objects.requireNonNull(settings.name());
    ReplicaAddress self = OwnAddress.find(options.replicas(), port, options.advertised());
    ReplicaKey key = ReplicaKey.read(options.keyFile());
    StartupScript startup = new StartupScript(script);
    ReplicaData data = ReplicaData.open(new DataFolder(folder), name);
    try {
      ReplicaSettings engine =
          new ReplicaSettings(
              name,
              data.raft(),
              self,
              options.replicas(),
              key,
              FEATURE_LEVEL,
              data::freeBytes,
              data.seed(),
              false);
      return new RaftReplica(data, engine, loop, settings, startup);
    } catch (IOException | RuntimeException e) {
      data.close();
      throw e;
    }
  }
}
