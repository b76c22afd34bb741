package io.postern.jms.xa;

import io.postern.jms.client.AckMode;
import io.postern.jms.client.ClientConnection;
import io.postern.jms.client.XaOperations;
import io.postern.jms.session.Unchecked;
import io.postern.transport.frame.BranchId;
import io.postern.transport.frame.XaStep;
import io.postern.transport.net.Url;
import jakarta.jms.JMSException;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;

/**
 * The prepared branches of one resource. Each is completed on the queue manager that holds it,
 * through a new connection if the resource's own has ended or moved. Any thread may call it.
 */
final class PreparedBranches {
  private final ClientConnection client;
  private final Map<BranchId, Location> locations = new ConcurrentHashMap<>();

  /**
   * The queue manager that has a branch.
   *
   * @param attempted whether an attempt to complete the branch has ended with no answer
   */
  private record Location(UUID incarnation, boolean attempted) {}

  PreparedBranches(ClientConnection client) {
    this.client = client;
  }

  void add(BranchId branch, UUID incarnation) {
    locations.putIfAbsent(branch, new Location(incarnation, false));
  }

  /**
   * Commits or rolls back a branch, and returns the XA code.
   *
   * @param own takes the step on the resource's own connection
   * @throws JMSException if the queue manager is out of reach, and the step can be repeated
   */
  int complete(XaStep step, BranchId branch, Unchecked.Query<Integer> own) throws JMSException {
    if (step == XaStep.COMMIT) {
      add(branch, client.welcome().incarnation()); // It may have been found by recovery.
    }
    Location location = locations.get(branch);
    if (location == null) {
      return own.get();
    }
    int code;
    try {
      code = isConnectedTo(location) ? own.get() : XAException.XAER_RMFAIL;
      boolean unanswered = code == XAException.XAER_RMFAIL || code == XAException.XAER_NOTA;
      if (unanswered
          && !isConnectedTo(location)
          && client.settings().url().scheme() != Url.Scheme.VM) {
        code = throughNewConnection(step, branch, location);
      }
    } catch (JMSException e) {
      locations.put(branch, new Location(location.incarnation(), true));
      throw e;
    }
    if (code != XAException.XAER_RMFAIL) {
      locations.remove(branch);
    }
    return code == XAException.XAER_NOTA && location.attempted() ? XAResource.XA_OK : code;
  }

  private boolean isConnectedTo(Location location) {
    return client.isAlive() && client.welcome().incarnation().equals(location.incarnation());
  }

  private int throughNewConnection(XaStep step, BranchId branch, Location location)
      throws JMSException {
    ClientConnection other =
        ClientConnection.connect(client.settings().forRecovery(), location.incarnation());
    try {
      return new XaOperations(other.openSession(AckMode.AUTO)).step(step, branch);
    } finally {
      other.stopReconnecting();
      other.close();
    }
  }
}
