package io.postern.manager.core;

import io.postern.manager.replica.GroupStatus;
import io.postern.manager.replica.ReplicaOptions;
import io.postern.manager.security.FollowerLogins;
import io.postern.transport.net.PortProtocol;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * A queue manager's part in a group. It activates a core on the loop for as long as it leads. Any
 * thread but the loop's may call it.
 */
public interface Replica extends Closeable {
  /** Found through {@link java.util.ServiceLoader}, so that a lone queue manager needs none. */
  interface Factory {
    /**
     * Locks and reads a data folder. A lone queue manager's data in it will found the group.
     *
     * @param script the MQSC to run when this replica first leads
     */
    Replica open(
        Path folder,
        int port,
        ReplicaOptions options,
        CoreLoop loop,
        CoreSettings settings,
        @Nullable String script)
        throws IOException;
  }

  /** The settings of its cores, which have the group and its token. */
  CoreSettings settings();

  /** What the other replicas speak on this one's port. */
  PortProtocol protocol();

  /** Begins to meet the other replicas, once the port is open. */
  void start();

  /** The group, in which this replica has the role of leader only once its core serves. */
  GroupStatus status();

  /** Checks administrators while there is no core. */
  FollowerLogins logins();

  /**
   * Stops as if its process had died: the others are told nothing. The loop must be closed next.
   */
  void kill() throws IOException;

  /** Hands over the lead if it has it, and unlocks the folder. The loop must still be running. */
  @Override
  void close() throws IOException;
}
