package io.postern.jms.client;

import io.postern.transport.frame.AckPosition;
import io.postern.transport.frame.BranchId;
import io.postern.transport.frame.ManagerFrame;
import io.postern.transport.frame.ManagerFrame.Done;
import io.postern.transport.frame.ManagerFrame.Refused;
import io.postern.transport.frame.ManagerFrame.XaResult;
import io.postern.transport.frame.SessionFrame.Xa;
import io.postern.transport.frame.XaStep;
import jakarta.jms.JMSException;
import java.util.List;
import java.util.UUID;
import java.util.function.Consumer;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import org.jspecify.annotations.Nullable;

/**
 * The XA operations of a session. Each returns an {@code XAResource} or {@code XAException} code
 * that is accurate even across a reconnection, and throws if the queue manager stays unreachable.
 * Any thread may call it.
 */
public final class XaOperations {
  private final ClientSession session;
  private final ClientConnection client;

  public XaOperations(ClientSession session) {
    this.session = session;
    client = session.client;
  }

  /** Starts or joins a branch. A listener's current delivery becomes part of that branch. */
  public int enter(XaStep step, BranchId branch, int timeoutSeconds) throws JMSException {
    Thread starter = Thread.currentThread();
    Consumer<PendingRequest> onAnswer =
        request -> {
          if (request.answer() instanceof XaResult result && result.code() == XAResource.XA_OK) {
            session.acknowledgements.sendAutomatic();
            session.ackMode = AckMode.TRANSACTED;
            session.association.enter(branch, starter);
            session.currentDelivery.markUnacked();
            session.rollbackOnly |= session.currentDelivery.isRequeued();
          }
        };
    ManagerFrame answer =
        session.call(
            new CallTimeout(client),
            () -> {
              session.acknowledgements.sendAutomatic();
              return write(client.requests.open(onAnswer), step, branch, timeoutSeconds, List.of());
            });
    return code(answer);
  }

  /** Hands the session's work to the branch, and returns to automatic acknowledgement. */
  public int leave(XaStep step, BranchId branch) throws JMSException {
    PendingRequest request = null;
    synchronized (client.lock) {
      if (session.rollbackOnly) {
        session.beginRollback();
      } else {
        if (step == XaStep.FAIL) {
          session.consumers.releaseAll();
        }
        session.sendWindow.endTransaction();
        List<AckPosition> taken = session.acknowledgements.takeAckPositions();
        request = write(client.requests.open(), step, branch, 0, taken);
      }
      session.association.leave();
      session.ackMode = AckMode.AUTO;
      session.consumers.stateChanged(); // A receive that waits in the branch ends with it.
    }
    ManagerFrame answer = client.await(request);
    return answer == null ? XAException.XA_RBCOMMFAIL : releaseIfRolledBack(branch, code(answer));
  }

  /** Runs a step that moves none of the session's work, such as prepare, one at a time. */
  public synchronized int step(XaStep step, BranchId branch) throws JMSException {
    UUID incarnation = client.welcome().incarnation();
    CallTimeout timeout = new CallTimeout(client);
    ManagerFrame answer = session.call(timeout, () -> begin(step, branch));
    if (answer != null || step == XaStep.PREPARE) {
      return releaseIfRolledBack(branch, code(answer));
    }
    while (answer == null) {
      timeout.outcomeUnknown();
      answer = session.call(timeout, () -> begin(step, branch));
    }
    int code = code(answer);
    if (code != XAException.XAER_NOTA) {
      return code;
    }
    // The branch is gone, so the first attempt completed it, unless this is another queue manager.
    boolean same = incarnation.equals(client.welcome().incarnation());
    return same ? XAResource.XA_OK : XAException.XAER_RMFAIL;
  }

  /** Returns the code. If the branch was rolled back, first releases prefetched messages. */
  private int releaseIfRolledBack(BranchId branch, int code) {
    if (code >= XAException.XA_RBBASE || code == XAException.XAER_NOTA) {
      synchronized (client.lock) {
        releasePrefetched(branch);
      }
      client.flush(true);
    }
    return code;
  }

  /** Releases the prefetch of a branch's sessions, so that its rolled-back messages come first. */
  private void releasePrefetched(BranchId branch) {
    for (ClientSession each : client.sessions) {
      if (each == session || each.association.isLatest(branch)) {
        each.consumers.releaseAll();
      }
    }
  }

  private PendingRequest begin(XaStep step, BranchId branch) {
    if (step == XaStep.ROLLBACK || step == XaStep.FAIL) {
      releasePrefetched(branch);
    }
    PendingRequest request =
        step == XaStep.COMMIT_ONE_PHASE ? session.sendWindow.openCommit() : client.requests.open();
    return write(request, step, branch, 0, List.of());
  }

  private PendingRequest write(
      PendingRequest request,
      XaStep step,
      BranchId branch,
      int timeoutSeconds,
      List<AckPosition> taken) {
    client.write(
        new Xa(
            session.number, request.number, request.sequence, step, branch, timeoutSeconds, taken));
    return request;
  }

  private static int code(@Nullable ManagerFrame answer) throws JMSException {
    if (answer instanceof Refused refused) {
      throw Errors.of(refused.refusal());
    } else if (answer instanceof XaResult result) {
      return result.code();
    }
    // Done answers a one-phase commit that resumption found to have succeeded.
    return answer instanceof Done ? XAResource.XA_OK : XAException.XAER_RMFAIL;
  }
}
