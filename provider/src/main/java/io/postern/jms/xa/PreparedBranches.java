package io.postern.jms.xa;

import io.postern.jms.client.Branches;
import io.postern.jms.client.Client;
import io.postern.jms.client.Settlement;
import io.postern.jms.session.Unchecked;
import io.postern.transport.frame.BranchId;
import io.postern.transport.frame.XaStep;
import io.postern.transport.link.Url;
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
  private final Client client;
  private final Map<BranchId, Holder> holders = new ConcurrentHashMap<>();

  /**
   * The queue manager that has a branch.
   *
   * @param attempted whether an attempt to complete the branch has ended with no answer
   */
  private record Holder(UUID incarnation, boolean attempted) {}

  PreparedBranches(Client client) {
    this.client = client;
  }

  void add(BranchId branch, UUID incarnation) {
    holders.putIfAbsent(branch, new Holder(incarnation, false));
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
    Holder holder = holders.get(branch);
    if (holder == null) {
      return own.get();
    }
    int code;
    try {
      code = isOn(holder) ? own.get() : XAException.XAER_RMFAIL;
      boolean unanswered = code == XAException.XAER_RMFAIL || code == XAException.XAER_NOTA;
      if (unanswered && !isOn(holder) && client.settings().url().scheme() != Url.Scheme.VM) {
        code = throughNewConnection(step, branch, holder);
      }
    } catch (JMSException e) {
      holders.put(branch, new Holder(holder.incarnation(), true));
      throw e;
    }
    if (code != XAException.XAER_RMFAIL) {
      holders.remove(branch);
    }
    return code == XAException.XAER_NOTA && holder.attempted() ? XAResource.XA_OK : code;
  }

  private boolean isOn(Holder holder) {
    return client.isAlive() && client.welcome().incarnation().equals(holder.incarnation());
  }

  private int throughNewConnection(XaStep step, BranchId branch, Holder holder)
      throws JMSException {
    Client other = Client.connect(client.settings().forRecovery(), holder.incarnation());
    try {
      return new Branches(other.openSession(Settlement.EACH)).step(step, branch);
    } finally {
      other.stopReconnecting();
      other.close();
    }
  }
}
