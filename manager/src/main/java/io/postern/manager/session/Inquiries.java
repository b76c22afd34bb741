package io.postern.manager.session;

import io.postern.manager.catalog.Catalog;
import io.postern.manager.definition.Attribute;
import io.postern.manager.definition.Definition;
import io.postern.manager.definition.ObjectType;
import io.postern.manager.security.Permissions;
import io.postern.manager.transaction.PreparedBranch;
import io.postern.manager.transaction.XaBranches;
import io.postern.manager.turn.Scheduler;
import io.postern.transport.Reason;
import io.postern.transport.frame.ConnectionFrame;
import io.postern.transport.frame.ConnectionFrame.InquireDisposal;
import io.postern.transport.frame.ConnectionFrame.InquireProcess;
import io.postern.transport.frame.ConnectionFrame.InquireTime;
import io.postern.transport.frame.ConnectionFrame.ListPrepared;
import io.postern.transport.frame.Frame;
import io.postern.transport.frame.ManagerFrame;
import io.postern.transport.frame.ManagerFrame.DisposalQueues;
import io.postern.transport.frame.ManagerFrame.Prepared;
import io.postern.transport.frame.ManagerFrame.ProcessAttributes;
import io.postern.transport.frame.ManagerFrame.Time;

/** Answers the questions of a client, which change nothing. Owned by the core's thread. */
public final class Inquiries {
  private final Scheduler scheduler;
  private final Catalog catalog;
  private final XaBranches branches;

  public Inquiries(Scheduler scheduler, Catalog catalog, XaBranches branches) {
    this.scheduler = scheduler;
    this.catalog = catalog;
    this.branches = branches;
  }

  ManagerFrame answer(ServerClient client, ConnectionFrame frame) {
    Permissions permissions = client.permissions();
    if (frame instanceof InquireTime) {
      return new Time(frame.request(), scheduler.nowMs());

    } else if (frame instanceof ListPrepared) {
      return new Prepared(
          frame.request(),
          branches.inDoubt().stream()
              .map(PreparedBranch::id)
              .filter(branch -> permissions.mayActFor(branches.userOf(branch)))
              .toList());
    } else if (frame instanceof InquireProcess inquiry) {
      permissions.checkInquireProcess(inquiry.name());
      return describe(inquiry);
    } else if (frame instanceof InquireDisposal inquiry) {
      permissions.checkInquireQueue(inquiry.queue());
      Definition queue = catalog.find(ObjectType.QLOCAL, inquiry.queue());
      int threshold = queue == null ? 0 : queue.get(Attribute.BOTHRESH);
      boolean told =
          threshold != Attribute.BOTHRESH.defaultValue()
              && client.hello().agreedVersion() >= Frame.THRESHOLD_VERSION;
      return new DisposalQueues(
          inquiry.request(),
          queue == null ? "" : queue.get(Attribute.BOQNAME),
          catalog.manager().get(Attribute.DEADQ),
          told ? threshold : 0);
    }
    // Only a second Hello is left. A new frame needs its own branch above.
    throw Reason.PROTOCOL_ERROR.because("The connection has been greeted already");
  }

  private ProcessAttributes describe(InquireProcess inquiry) {
    Definition process = catalog.find(ObjectType.PROCESS, inquiry.name());
    if (process == null) {
      throw Reason.UNKNOWN_OBJECT_NAME.because("Process " + inquiry.name() + " is not defined");
    }
    return new ProcessAttributes(
        inquiry.request(),
        process.get(Attribute.APPLTYPE),
        process.get(Attribute.APPLICID),
        process.get(Attribute.USERDATA),
        process.get(Attribute.ENVRDATA));
  }
}
