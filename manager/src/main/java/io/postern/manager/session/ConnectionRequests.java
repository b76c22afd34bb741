package io.postern.manager.session;

import io.postern.manager.catalog.TemporaryCatalog;
import io.postern.manager.routing.NameResolver;
import io.postern.manager.routing.Route;
import io.postern.manager.security.Permissions;
import io.postern.manager.topic.ClientIdentity;
import io.postern.manager.topic.Subscriptions;
import io.postern.manager.turn.Outbox;
import io.postern.transport.Refusal;
import io.postern.transport.frame.ConnectionFrame;
import io.postern.transport.frame.ConnectionFrame.Check;
import io.postern.transport.frame.ConnectionFrame.ClaimClientId;
import io.postern.transport.frame.ConnectionFrame.CreateTemporary;
import io.postern.transport.frame.ConnectionFrame.DeleteTemporary;
import io.postern.transport.frame.ConnectionFrame.Unsubscribe;
import io.postern.transport.frame.ManagerFrame;
import io.postern.transport.frame.ManagerFrame.Checked;
import io.postern.transport.frame.ManagerFrame.Done;

/**
 * Answers the requests of a client that belong to none of its sessions. Owned by the core's thread.
 */
public final class ConnectionRequests {
  private final TemporaryCatalog temporaries;
  private final Subscriptions subscriptions;
  private final NameResolver resolver;
  private final AsyncSendGrants asyncGrants;
  private final ServerConnections connections;
  private final Inquiries inquiries;
  private final OperatorRequests operators;

  public ConnectionRequests(
      TemporaryCatalog temporaries,
      Subscriptions subscriptions,
      NameResolver resolver,
      AsyncSendGrants asyncGrants,
      ServerConnections connections,
      Inquiries inquiries,
      OperatorRequests operators) {
    this.temporaries = temporaries;
    this.subscriptions = subscriptions;
    this.resolver = resolver;
    this.asyncGrants = asyncGrants;
    this.connections = connections;
    this.inquiries = inquiries;
    this.operators = operators;
  }

  void handle(ServerClient client, Outbox outbox, ConnectionFrame frame) {
    outbox.beginRequest();
    try {
      if (!operators.tryHandle(client, outbox, frame)) {
        outbox.answer(frame, answer(client, frame));
      }
    } catch (Refusal refusal) {
      outbox.refuse(frame, frame.request(), refusal);
    }
  }

  private ManagerFrame answer(ServerClient client, ConnectionFrame frame) {
    Permissions permissions = client.permissions();
    ClientIdentity clientIdentity = client.clientIdentity();

    if (frame instanceof Check check) {
      permissions.checkSend(check.destination(), null);
      Route route = resolver.forSending(check.destination());
      int length = Math.min(client.maxLength(), asyncGrants.grant(client, route));
      return new Checked(check.request(), length, route.persistent(), route.priority());
    } else if (frame instanceof ClaimClientId claim) {
      permissions.checkNotReadOnly("take a client id");
      connections.claimClientId(claim.clientId(), client);
    } else if (frame instanceof CreateTemporary create) {
      permissions.checkCreateTemporary(create.destination(), create.model());
      temporaries.create(client.id(), client.user(), create.destination(), create.model());
    } else if (frame instanceof DeleteTemporary delete) {
      permissions.checkDeleteTemporary(delete.destination().name());
      subscriptions.checkNoConsumer(delete.destination());
      temporaries.delete(client.id(), delete.destination().name());
    } else if (frame instanceof Unsubscribe unsubscribe) {
      permissions.checkSubscription(subscriptions.findDurable(unsubscribe.name(), clientIdentity));
      subscriptions.unsubscribe(unsubscribe.name(), clientIdentity);
    } else {
      return inquiries.answer(client, frame);
    }
    return new Done(frame.request());
  }
}
