package io.postern.jms.client.protocol;

import io.postern.jms.client.protocol.ClientCommand.IfLost;
import io.postern.transport.frame.AckPosition;
import io.postern.transport.frame.BranchId;
import io.postern.transport.frame.ManagerFrame;
import io.postern.transport.frame.ManagerFrame.Done;
import io.postern.transport.frame.ManagerFrame.XaResult;
import io.postern.transport.frame.SessionFrame.Xa;
import io.postern.transport.frame.XaStep;
import java.util.List;
import java.util.function.Consumer;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;

/** The XA steps of a session. {@link #code} reads their answers. */
public final class XaOperations {
  private final ProtocolConnection connection;
  private final ProtocolSession session;
  private final XaAssociation association;
  private final Outbound outbound;
  private final int id;

  public XaOperations(ProtocolConnection connection, ProtocolSession session) {
    this.connection = connection;
    this.session = session;
    association = session.association();
    outbound = connection.outbound();
    id = session.id();
  }

  /** Starts or joins a branch. A listener's current delivery becomes part of that branch. */
  public ClientCommand enter(XaStep step, BranchId branch, int timeoutSeconds) {
    Object starter = connection.environment().caller();
    return new ClientCommand(
        session,
        IfLost.REPORT,
        () -> {
          session.acknowledgements().sendAutomatic();
          Request entering = ask(step, branch, timeoutSeconds, List.of());
          return entering.on(XaResult.class, result -> entered(branch, starter, result.code()));
        });
  }

  private void entered(BranchId branch, Object starter, int code) {
    if (code == XAResource.XA_OK) {
      association.enter(branch, starter);
      if (!session.acknowledgements().enterBranch()) {
        session.setRollbackOnly();
      }
    }
  }

  /**
   * Hands the session's work to the branch, and returns to automatic acknowledgement. No answer
   * means that work was lost with a transport.
   */
  public Request leave(XaStep step, BranchId branch) {
    Request request = Request.answered(null);
    if (session.isRollbackOnly()) {
      session.rollback();
    } else {
      if (step == XaStep.FAIL) {
        session.consumers().releaseAll();
      }
      request = ask(step, branch, 0, session.endWork());
      request.on(XaResult.class, result -> left(step, branch, result.code()));
    }
    association.leave();
    session.acknowledgements().leaveBranch();
    return request;
  }

  private void left(XaStep step, BranchId branch, int code) {
    releaseIfRolledBack(branch, code);
    if (code == XAException.XA_RBTIMEOUT || (code == XAException.XAER_NOTA && step == XaStep.END)) {
      association.lost(branch);
    }
  }

  /** A step that moves none of the session's work, such as prepare. Submit one at a time. */
  public ClientCommand step(XaStep step, BranchId branch) {
    IfLost ifLost = step == XaStep.PREPARE ? IfLost.REPORT : IfLost.REPEAT_REMOVAL;
    Consumer<XaResult> release = result -> releaseIfRolledBack(branch, result.code());
    return new ClientCommand(
        session, ifLost, () -> write(step, branch).on(XaResult.class, release));
  }

  private Request write(XaStep step, BranchId branch) {
    if (step == XaStep.COMMIT_ONE_PHASE) {
      SendWindow sends = session.sends();
      return sends.commit((request, next) -> new Xa(id, request, next, step, branch, 0, List.of()));
    } else if (step == XaStep.ROLLBACK || step == XaStep.FAIL) {
      releasePrefetched(branch);
    }
    return ask(step, branch, 0, List.of());
  }

  private Request ask(XaStep step, BranchId branch, int timeoutSeconds, List<AckPosition> taken) {
    return outbound.ask(request -> new Xa(id, request, 0, step, branch, timeoutSeconds, taken));
  }

  private void releaseIfRolledBack(BranchId branch, int code) {
    if (code >= XAException.XA_RBBASE || code == XAException.XAER_NOTA) {
      releasePrefetched(branch);
    }
  }

  /** Releases the prefetch of a branch's sessions, so that its rolled-back messages come first. */
  private void releasePrefetched(BranchId branch) {
    for (ProtocolSession each : connection.sessions()) {
      if (each == session || each.association().isLatest(branch)) {
        each.consumers().releaseAll();
      }
    }
  }

  /** The code of {@code XAResource} or {@code XAException} that a step ended with. */
  public static int code(Request step, int ifUnanswered) {
    ManagerFrame answer = step.result();
    if (answer instanceof XaResult result) {
      return result.code();
    }
    // Done answers a commit whose success was learnt after a reconnection.
    return answer instanceof Done ? XAResource.XA_OK : ifUnanswered;
  }
}
