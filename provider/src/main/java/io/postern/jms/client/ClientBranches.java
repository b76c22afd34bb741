package io.postern.jms.client;

import io.postern.jms.client.protocol.AckMode;
import io.postern.jms.client.protocol.ConnectionSettings;
import io.postern.jms.client.protocol.ProtocolSession;
import io.postern.jms.client.protocol.XaAssociation;
import io.postern.jms.client.protocol.XaOperations;
import io.postern.jms.client.reconnect.PreparedBranches;
import io.postern.transport.frame.BranchId;
import io.postern.transport.frame.XaStep;
import java.util.function.Consumer;
import java.util.function.IntSupplier;
import javax.transaction.xa.XAException;

/**
 * The blocking XA steps of a session. Each returns an {@code XAResource} or {@code XAException}
 * code that is accurate even across a reconnection, and throws if the queue manager stays
 * unreachable. Any thread may call it.
 */
public final class ClientBranches {
  private final Driver driver;
  private final XaAssociation association;
  private final XaOperations operations;
  private final PreparedBranches prepared;

  ClientBranches(Driver driver, ProtocolSession session) {
    this.driver = driver;
    association = session.association();
    operations = new XaOperations(driver.connection(), session);
    prepared = new PreparedBranches(driver.connection());
  }

  /** Tells the association what the transaction manager is doing. */
  public void update(Consumer<XaAssociation> change) {
    driver.run(() -> change.accept(association));
  }

  public int enter(XaStep step, BranchId branch, int timeoutSeconds) {
    return XaOperations.code(
        driver.submit(operations.enter(step, branch, timeoutSeconds)), XAException.XAER_RMFAIL);
  }

  public int leave(XaStep step, BranchId branch) {
    return XaOperations.code(
        driver.await(() -> operations.leave(step, branch)), XAException.XA_RBCOMMFAIL);
  }

  /** Runs a step that moves none of the session's work, one at a time. */
  public synchronized int step(XaStep step, BranchId branch) {
    return XaOperations.code(driver.submit(operations.step(step, branch)), XAException.XAER_RMFAIL);
  }

  /** Notes where a branch has been prepared, for {@link #complete}. */
  public void prepared(BranchId branch) {
    prepared.add(branch);
  }

  /** Commits or rolls back, by {@code own} or else through a new connection. */
  public int complete(XaStep step, BranchId branch, IntSupplier own) {
    return prepared.complete(
        step,
        branch,
        own,
        incarnation -> {
          ConnectionSettings settings = driver.connection().settings().forRecovery();
          try (ClientConnection other = ClientConnection.connect(settings, incarnation)) {
            return other.openSession(AckMode.AUTO).branches().step(step, branch);
          }
        });
  }
}
