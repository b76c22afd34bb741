package io.postern.manager.session;

import io.postern.manager.catalog.Catalog;
import io.postern.manager.catalog.TemporaryCatalog;
import io.postern.manager.definition.Attribute;
import io.postern.manager.definition.Definition;
import io.postern.manager.definition.ObjectType;
import io.postern.manager.routing.NameResolver;
import io.postern.manager.routing.Route;
import io.postern.manager.security.Permissions;
import io.postern.manager.topic.ClientIdentity;
import io.postern.manager.topic.Subscriptions;
import io.postern.manager.transaction.PreparedBranch;
import io.postern.manager.transaction.XaBranches;
import io.postern.manager.turn.Outbox;
import io.postern.manager.turn.Scheduler;
import io.postern.transport.Reason;
import io.postern.transport.Refusal;
import io.postern.transport.frame.ConnectionFrame;
import io.postern.transport.frame.ConnectionFrame.Administer;
import io.postern.transport.frame.ConnectionFrame.Check;
import io.postern.transport.frame.ConnectionFrame.ClaimClientId;
import io.postern.transport.frame.ConnectionFrame.CreateTemporary;
import io.postern.transport.frame.ConnectionFrame.DeleteTemporary;
import io.postern.transport.frame.ConnectionFrame.InquireDisposal;
import io.postern.transport.frame.ConnectionFrame.InquireProcess;
import io.postern.transport.frame.ConnectionFrame.InquireStatus;
import io.postern.transport.frame.ConnectionFrame.InquireTime;
import io.postern.transport.frame.ConnectionFrame.ListPrepared;
import io.postern.transport.frame.ConnectionFrame.Unsubscribe;
import io.postern.transport.frame.Frame;
import io.postern.transport.frame.ManagerFrame;
import io.postern.transport.frame.ManagerFrame.Checked;
import io.postern.transport.frame.ManagerFrame.DisposalQueues;
import io.postern.transport.frame.ManagerFrame.Done;
import io.postern.transport.frame.ManagerFrame.Prepared;
import io.postern.transport.frame.ManagerFrame.ProcessAttributes;
import io.postern.transport.frame.ManagerFrame.Refused;
import io.postern.transport.frame.ManagerFrame.Time;
import io.postern.transport.frame.ManagerFrame.Transcript;
import java.util.UUID;

/**
 * Answers the requests of a client that belong to none of its sessions. Owned by the core's thread.
 */
public final class ConnectionRequests {
  private final Scheduler scheduler;
  private final Catalog catalog;
  private final TemporaryCatalog temporaries;
  private final Subscriptions subscriptions;
  private final NameResolver resolver;
  private final XaBranches branches;
  private final AsyncSendGrants asyncGrants;
  private final ServerConnections connections;
  private final Administration administration;

  public ConnectionRequests(
      Scheduler scheduler,
      Catalog catalog,
      TemporaryCatalog temporaries,
      Subscriptions subscriptions,
      NameResolver resolver,
      XaBranches branches,
      AsyncSendGrants asyncGrants,
      ServerConnections connections,
      Administration administration) {
    this.scheduler = scheduler;
    this.catalog = catalog;
    this.temporaries = temporaries;
    this.subscriptions = subscriptions;
    this.resolver = resolver;
    this.branches = branches;
    this.asyncGrants = asyncGrants;
    this.connections = connections;
    this.administration = administration;
  }

  void handle(ServerClient client, Outbox outbox, ConnectionFrame frame) {
    outbox.beginRequest();
    try {
      if (frame instanceof Administer administer) {
        checkAdministers(client);
        administration.run(
            administer.script(),
            client.identity().user(),
            result ->
                outbox.answer(
                    frame, new Transcript(frame.request(), result.text(), result.failures())));
      } else {
        outbox.answer(frame, answer(client, frame));
      }
    } catch (Refusal refusal) {
      if (frame.request() == Frame.NO_REQUEST) {
        throw refusal;
      }
      outbox.answer(frame, Refused.of(frame.request(), refusal));
    }
  }

  private ManagerFrame answer(ServerClient client, ConnectionFrame frame) {
    Permissions permissions = client.permissions();
    ClientIdentity clientIdentity = client.clientIdentity();
    UUID id = clientIdentity.connection();
    if (frame instanceof Check check) {
      permissions.checkSend(check.destination(), null);
      Route route = resolver.forSending(check.destination());
      int length = Math.min(client.maxLength(), asyncGrants.grant(client, route));
      return new Checked(check.request(), length, route.persistent(), route.priority());
    } else if (frame instanceof InquireTime) {
      return new Time(frame.request(), scheduler.nowMs());
    } else if (frame instanceof InquireStatus question) {
      checkAdministers(client);
      return administration.status(question);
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
      return new DisposalQueues(
          inquiry.request(),
          queue == null ? "" : queue.get(Attribute.BOQNAME),
          catalog.manager().get(Attribute.DEADQ));
    } else if (frame instanceof ClaimClientId claim) {
      connections.claimClientId(claim.clientId(), client);
    } else if (frame instanceof CreateTemporary create) {
      permissions.checkCreateTemporary(create.destination(), create.model());
      temporaries.create(id, clientIdentity.user(), create.destination(), create.model());
    } else if (frame instanceof DeleteTemporary delete) {
      permissions.checkDeleteTemporary(delete.destination().name());
      subscriptions.checkNoConsumer(delete.destination());
      temporaries.delete(id, delete.destination().name());
    } else if (frame instanceof Unsubscribe unsubscribe) {
      permissions.checkSubscription(subscriptions.findDurable(unsubscribe.name(), clientIdentity));
      subscriptions.unsubscribe(unsubscribe.name(), clientIdentity);
    } else {
      throw Reason.PROTOCOL_ERROR.because("The connection has been greeted already");
    }
    return new Done(frame.request());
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

  private static void checkAdministers(ServerClient client) {
    if (!client.identity().administers()) {
      throw Reason.NOT_AUTHORIZED.because(
          "MQSC needs the token in the data folder, or a user with ADMIN(YES)");
    }
  }
}
