package io.postern.manager.session;

import com.carrotsearch.hppc.IntObjectHashMap;
import io.postern.manager.definition.Attribute;
import io.postern.manager.definition.Definition;
import io.postern.manager.definition.ObjectType;
import io.postern.manager.routing.Route;
import io.postern.manager.security.Identity;
import io.postern.manager.security.Permissions;
import io.postern.manager.state.Slots;
import io.postern.manager.topic.ClientIdentity;
import io.postern.manager.transaction.PreparedBranch;
import io.postern.manager.turn.Outbox;
import io.postern.transport.Reason;
import io.postern.transport.Refusal;
import io.postern.transport.frame.AckPosition;
import io.postern.transport.frame.ConnectionFrame;
import io.postern.transport.frame.ConnectionFrame.Administer;
import io.postern.transport.frame.ConnectionFrame.Check;
import io.postern.transport.frame.ConnectionFrame.ClaimClientId;
import io.postern.transport.frame.ConnectionFrame.CreateTemporary;
import io.postern.transport.frame.ConnectionFrame.DeleteTemporary;
import io.postern.transport.frame.ConnectionFrame.Goodbye;
import io.postern.transport.frame.ConnectionFrame.Hello;
import io.postern.transport.frame.ConnectionFrame.InquireDisposal;
import io.postern.transport.frame.ConnectionFrame.InquireProcess;
import io.postern.transport.frame.ConnectionFrame.InquireStatus;
import io.postern.transport.frame.ConnectionFrame.InquireTime;
import io.postern.transport.frame.ConnectionFrame.ListPrepared;
import io.postern.transport.frame.ConnectionFrame.Unsubscribe;
import io.postern.transport.frame.Frame;
import io.postern.transport.frame.ManagerFrame.Checked;
import io.postern.transport.frame.ManagerFrame.DisposalQueues;
import io.postern.transport.frame.ManagerFrame.Done;
import io.postern.transport.frame.ManagerFrame.Prepared;
import io.postern.transport.frame.ManagerFrame.ProcessAttributes;
import io.postern.transport.frame.ManagerFrame.Refused;
import io.postern.transport.frame.ManagerFrame.RoutesInvalidated;
import io.postern.transport.frame.ManagerFrame.Time;
import io.postern.transport.frame.ManagerFrame.Transcript;
import io.postern.transport.frame.SessionFrame;
import io.postern.transport.frame.SessionFrame.CloseSession;
import io.postern.transport.frame.SessionFrame.Credit;
import io.postern.transport.frame.SessionFrame.Notice;
import io.postern.transport.frame.SessionFrame.OpenSession;
import io.postern.transport.frame.SessionFrame.Send;
import io.postern.transport.message.Envelope;
import java.util.UUID;

/** An authenticated client: its own requests and its sessions. Owned by the core's thread. */
final class ServerClient {
  private static final int MAX_SESSIONS = 10_000;

  /** Leaves room in a frame for what routing and dead-lettering add to the longest message. */
  private static final int MAX_DESCRIPTOR_BYTES = 64 * 1024;

  private final Services services;
  private final ServerConnections connections;
  private final ServerConnection connection;
  private final Hello hello;
  private final Identity identity;
  private final Permissions permissions;

  /** Whether a channel rule or MCAUSER maps the client to a user other than in its messages. */
  private final boolean userMapped;

  private final Outbox outbox;
  private final IntObjectHashMap<ServerSession> sessions = new IntObjectHashMap<>();
  private final HandleMemory handles;
  private final int maxLength;
  private ClientIdentity clientIdentity;

  ServerClient(
      ServerConnections connections, ServerConnection connection, Hello hello, Identity identity) {
    this.connections = connections;
    this.connection = connection;
    this.hello = hello;
    this.identity = identity;
    services = connections.services();
    outbox = connection.outbox();
    handles = new HandleMemory(services.log().budget());
    permissions = services.security().permissions(identity, hello.application());
    userMapped = !identity.user().equals(hello.user());
    clientIdentity = new ClientIdentity(hello.client(), "", identity.user());
    Definition channel = services.catalog().find(ObjectType.CHANNEL, hello.channel());
    maxLength = channel == null ? Envelope.MAX_LENGTH : channel.get(Attribute.MAXMSGL);
  }

  Hello hello() {
    return hello;
  }

  Identity identity() {
    return identity;
  }

  Permissions permissions() {
    return permissions;
  }

  void recheckAuthority() {
    for (var session : sessions.values()) {
      session.value.recheckAuthority();
    }
  }

  HandleMemory handles() {
    return handles;
  }

  ClientIdentity clientIdentity() {
    return clientIdentity;
  }

  ConnectionStatus status(String peer) {
    int consumers = 0;
    for (var session : sessions.values()) {
      consumers += session.value.consumerCount();
    }
    return new ConnectionStatus(
        hello.client(),
        peer,
        identity.user(),
        hello.application(),
        hello.channel(),
        clientIdentity.clientId(),
        sessions.size(),
        consumers);
  }

  void disconnect(Refusal why) {
    connection.disconnect(why);
  }

  void checkLength(Envelope message) {
    if (message.size() - message.length() > MAX_DESCRIPTOR_BYTES) {
      throw Reason.MSG_TOO_BIG_FOR_Q_MGR.because(
          "The headers of a message may take "
              + MAX_DESCRIPTOR_BYTES
              + " bytes. Shorten its correlation id, type and destinations");
    }
    if (message.length() > maxLength && maxLength < Envelope.MAX_LENGTH) {
      throw Reason.MSG_TOO_BIG_FOR_CHANNEL.because(
          "Channel %s has MAXMSGL(%s)".formatted(hello.channel(), maxLength));
    }
  }

  void handle(SessionFrame frame) {
    if (frame instanceof OpenSession open && !open(open)) {
      return;
    }
    ServerSession session =
        frame instanceof CloseSession
            ? sessions.remove(frame.session())
            : sessions.get(frame.session());
    if (session != null) {
      session.handle(frame);
    } else if (!(frame instanceof Credit || frame instanceof Notice)) {
      throw Reason.PROTOCOL_ERROR.because(frame.type() + " came for a session that is not open");
    }
  }

  /** Opens a session, or answers that it cannot. */
  private boolean open(OpenSession open) {
    try {
      if (sessions.size() >= MAX_SESSIONS || sessions.containsKey(open.session())) {
        throw Reason.HANDLE_NOT_AVAILABLE.because(
            "A connection may have " + MAX_SESSIONS + " sessions, each with a number of its own");
      }
      handles.chargeSession(sessions.size());
    } catch (Refusal refusal) {
      if (open.request() == Frame.NO_REQUEST) {
        throw refusal;
      }
      outbox.send(Refused.of(open.request(), refusal));
      return false;
    }
    DeduplicationState.SessionSequence dedup =
        connections.deduplication().open(clientIdentity.connection(), open.key());
    sessions.put(open.session(), new ServerSession(connections, this, outbox.sibling(), dedup));
    return true;
  }

  boolean takesAsItIs(Send send) {
    ServerSession session = sessions.get(send.session());
    return session != null && !userMapped && session.takesAsItIs(send.message());
  }

  /** Refuses a send whose message found no memory, and says whether its session is open. */
  boolean refuseSkipped(Send send, Refusal why) {
    ServerSession session = sessions.get(send.session());
    if (session != null) {
      session.refuseSkipped(send, why);
    }
    return session != null;
  }

  /** The message with the user that this client has been given. */
  Envelope withMappedUser(Envelope message) {
    if (!userMapped) {
      return message;
    }
    return services
        .router()
        .capacity()
        .rewrite(message, message.descriptor().from(identity.user()));
  }

  /** Removes a delivery from any of the sessions, and returns its slot or {@link Slots#NONE}. */
  int extract(AckPosition delivery) {
    for (var session : sessions.values()) {
      int slot = session.value.extract(delivery);
      if (slot != Slots.NONE) {
        return slot;
      }
    }
    return Slots.NONE;
  }

  void handle(ConnectionFrame frame) {
    long before = services.log().last();
    try {
      if (frame instanceof Administer administer) {
        administer(administer);
      } else if (frame instanceof Goodbye) {
        connection.endOrderly();
        // Outboxes are released before deferred tasks, so this answer follows those of all
        // sessions.
        services.effects().whenDurable(() -> outbox.send(new Done(frame.request())));
      } else if (frame instanceof ListPrepared) {
        outbox.sendWhenDurable(
            new Prepared(
                frame.request(),
                services.branches().inDoubt().stream()
                    .map(PreparedBranch::id)
                    .filter(id -> permissions.mayActFor(services.branches().userOf(id)))
                    .toList()));
      } else {
        Frame answer = answer(frame);
        if (frame.request() != Frame.NO_REQUEST) {
          outbox.sendAfter(services.log().writtenSince(before), answer);
        }
      }
    } catch (Refusal refusal) {
      if (frame.request() == Frame.NO_REQUEST) {
        throw refusal;
      }
      outbox.send(Refused.of(frame.request(), refusal));
    }
  }

  private Frame answer(ConnectionFrame frame) {
    UUID id = clientIdentity.connection();
    if (frame instanceof Check check) {
      permissions.checkSend(check.destination(), null);
      Route route = services.resolver().forSending(check.destination());
      int length = Math.min(maxLength, connections.asyncGrants().grant(this, route));
      return new Checked(check.request(), length, route.persistent(), route.priority());
    } else if (frame instanceof InquireTime) {
      return new Time(frame.request(), services.scheduler().nowMs());
    } else if (frame instanceof InquireStatus question) {
      return administration().status(question);
    } else if (frame instanceof InquireProcess inquiry) {
      return describe(inquiry);
    } else if (frame instanceof InquireDisposal inquiry) {
      permissions.checkInquireQueue(inquiry.queue());
      Definition queue = services.catalog().find(ObjectType.QLOCAL, inquiry.queue());
      return new DisposalQueues(
          inquiry.request(),
          queue == null ? "" : queue.get(Attribute.BOQNAME),
          services.catalog().manager().get(Attribute.DEADQ));
    } else if (frame instanceof ClaimClientId claimFrame) {
      long bytes = HandleMemory.bytesOf(claimFrame.clientId());
      handles.charge(bytes, "a client id");
      try {
        connections.claimClientId(claimFrame.clientId(), this);
      } catch (Refusal inUse) {
        handles.release(bytes);
        throw inUse;
      }
      handles.release(HandleMemory.bytesOf(clientIdentity.clientId()));
      clientIdentity = new ClientIdentity(id, claimFrame.clientId(), identity.user());
    } else if (frame instanceof CreateTemporary create) {
      permissions.checkCreateTemporary(create.destination(), create.model());
      services.temporaries().create(id, identity.user(), create.destination(), create.model());
    } else if (frame instanceof DeleteTemporary delete) {
      permissions.checkDeleteTemporary(delete.destination().name());
      services.subscriptions().checkNoConsumer(delete.destination());
      services.temporaries().delete(id, delete.destination().name());
    } else if (frame instanceof Unsubscribe unsubscribe) {
      permissions.checkSubscription(
          services.subscriptions().findDurable(unsubscribe.name(), clientIdentity));
      services.subscriptions().unsubscribe(unsubscribe.name(), clientIdentity);
    } else {
      throw Reason.PROTOCOL_ERROR.because("The connection has been greeted already");
    }
    return new Done(frame.request());
  }

  private ProcessAttributes describe(InquireProcess inquiry) {
    permissions.checkInquireProcess(inquiry.name());
    Definition process = services.catalog().find(ObjectType.PROCESS, inquiry.name());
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

  private Administration administration() {
    if (!identity.administers()) {
      throw Reason.NOT_AUTHORIZED.because(
          "MQSC needs the token in the data folder, or a user with ADMIN(YES)");
    }
    return connections.administration();
  }

  private void administer(Administer frame) {
    administration()
        .run(
            frame.script(),
            identity.user(),
            result ->
                outbox.sendWhenDurable(
                    new Transcript(frame.request(), result.text(), result.failures())));
  }

  /** Makes the client drop its cached {@link Checked} answers. */
  void invalidateRoutes() {
    outbox.send(new RoutesInvalidated());
  }

  /** Ends every session that is still open. */
  void abandonSessions() {
    ServerSession[] open = sessions.values().toArray(ServerSession.class);
    sessions.clear();
    for (ServerSession session : open) {
      session.abandon();
    }
    handles.releaseAll();
  }
}
