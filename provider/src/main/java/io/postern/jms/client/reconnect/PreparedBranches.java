package io.postern.jms.client.reconnect;

import io.postern.jms.client.protocol.ProtocolConnection;
import io.postern.transport.frame.BranchId;
import io.postern.transport.frame.XaStep;
import io.postern.transport.net.Url;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.IntSupplier;
import java.util.function.ToIntFunction;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;

/**
 * The prepared branches of one resource. Each is completed on the queue manager that holds it,
 * through a new connection if the resource's own has ended or moved. Any thread may call it.
 */
public final class PreparedBranches {
  private final ProtocolConnection connection;
  private final Map<BranchId, Location> locations = new ConcurrentHashMap<>();

  /**
   * The queue manager that has a branch.
   *
   * @param attempted whether an attempt to complete the branch has ended with no answer
   */
  private record Location(UUID incarnation, boolean attempted) {}

  public PreparedBranches(ProtocolConnection connection) {
    this.connection = connection;
  }

  public void add(BranchId branch) {
    locations.putIfAbsent(branch, new Location(connection.welcome().incarnation(), false));
  }

  /**
   * Commits or rolls back a branch, and returns the XA code.
   *
   * @param own takes the step on the resource's own connection
   * @param elsewhere takes it on a new connection to the queue manager of an incarnation
   * @throws Refusal if the queue manager is out of reach, and the step can be repeated
   */
  public int complete(
      XaStep step, BranchId branch, IntSupplier own, ToIntFunction<UUID> elsewhere) {
    if (step == XaStep.COMMIT) {
      add(branch); // It may have been found by recovery.
    }
    Location location = locations.get(branch);
    if (location == null) {
      return own.getAsInt();
    }
    int code;
    try {
      code = isConnectedTo(location) ? own.getAsInt() : XAException.XAER_RMFAIL;
      boolean unanswered = code == XAException.XAER_RMFAIL || code == XAException.XAER_NOTA;
      if (unanswered
          && !isConnectedTo(location)
          && connection.settings().url().scheme() != Url.Scheme.VM) {
        code = elsewhere.applyAsInt(location.incarnation());
      }
    } catch (RuntimeException e) {
      locations.put(branch, new Location(location.incarnation(), true));
      throw e;
    }
    if (code != XAException.XAER_RMFAIL) {
      locations.remove(branch);
    }
    return code == XAException.XAER_NOTA && location.attempted() ? XAResource.XA_OK : code;
  }

  private boolean isConnectedTo(Location location) {
    return connection.isAlive()
        && connection.welcome().incarnation().equals(location.incarnation());
  }
}
