package io.postern.manager.session;

import static io.postern.manager.state.QueuedMessages.NONE;

import com.carrotsearch.hppc.IntObjectHashMap;
import io.postern.manager.security.Identity;
import io.postern.manager.security.Permissions;
import io.postern.manager.topic.ClientIdentity;
import io.postern.manager.trace.Actor;
import io.postern.manager.turn.Outbox;
import io.postern.transport.Reason;
import io.postern.transport.Refusal;
import io.postern.transport.frame.AckPosition;
import io.postern.transport.frame.ConnectionFrame.Hello;
import io.postern.transport.frame.ManagerFrame.Checked;
import io.postern.transport.frame.ManagerFrame.RoutesInvalidated;
import io.postern.transport.frame.SessionFrame;
import io.postern.transport.frame.SessionFrame.CloseSession;
import io.postern.transport.frame.SessionFrame.Credit;
import io.postern.transport.frame.SessionFrame.Notice;
import io.postern.transport.frame.SessionFrame.OpenSession;
import io.postern.transport.memory.MemoryBudget;
import io.postern.transport.message.Envelope;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * An authenticated client: who it is, what it may do, and its sessions. Owned by the core's thread.
 */
final class ServerClient {
  private static final int MAX_SESSIONS = 10_000;

  /** Leaves room in a frame for what routing and dead-lettering add to the longest message. */
  private static final int MAX_DESCRIPTOR_BYTES = 64 * 1024;

  private final SessionFactory sessionFactory;
  private final ServerConnection connection;
  private final Hello hello;
  private final Identity identity;
  private final Permissions permissions;

  private final boolean userMapped;

  private final Outbox outbox;
  private final IntObjectHashMap<ServerSession> sessions = new IntObjectHashMap<>();
  private final HandleMemory handles;
  private final MessageRequests messageRequests;
  private final int maxLength;
  private final Actor actor;
  private ClientIdentity clientIdentity;

  ServerClient(
      ServerConnection connection,
      Hello hello,
      Identity identity,
      Permissions permissions,
      int maxLength,
      MemoryBudget budget,
      SessionFactory sessionFactory) {
    this.connection = connection;
    this.hello = hello;
    this.identity = identity;
    this.permissions = permissions;
    this.maxLength = maxLength;
    this.sessionFactory = sessionFactory;
    outbox = connection.outbox();
    handles = new HandleMemory(budget);
    messageRequests = new MessageRequests(this, outbox);
    actor =
        new Actor(
            Actor.idOf(hello.client()),
            hello.application(),
            identity.user(),
            connection.peer(),
            hello.channel());
    userMapped = !identity.user().equals(hello.user());
    clientIdentity = new ClientIdentity(hello.client(), "", identity.user());
  }

  Hello hello() {
    return hello;
  }

  Identity identity() {
    return identity;
  }

  Actor actor() {
    return actor;
  }

  UUID id() {
    return hello.client();
  }

  String user() {
    return identity.user();
  }

  ServerConnection connection() {
    return connection;
  }

  Permissions permissions() {
    return permissions;
  }

  void recheckAuthority() {
    for (var session : sessions.values()) {
      session.value.recheckAuthority();
    }
  }

  MessageRequests messageRequests() {
    return messageRequests;
  }

  HandleMemory handles() {
    return handles;
  }

  ClientIdentity clientIdentity() {
    return clientIdentity;
  }

  ConnectionStatus status() {
    int consumers = 0;
    for (var session : sessions.values()) {
      consumers += session.value.consumerCount();
    }
    return new ConnectionStatus(
        hello.client(),
        connection.peer(),
        identity.user(),
        hello.application(),
        hello.channel(),
        clientIdentity.clientId(),
        sessions.size(),
        consumers,
        connection.protocol());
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
    outbox.beginRequest();
    try {
      if (sessions.size() >= MAX_SESSIONS || sessions.containsKey(open.session())) {
        throw Reason.HANDLE_NOT_AVAILABLE.because(
            "A connection may have " + MAX_SESSIONS + " sessions, each with a number of its own");
      }
      handles.chargeSession(sessions.size());
    } catch (Refusal refusal) {
      outbox.refuse(open, open.request(), refusal);
      return false;
    }
    sessions.put(open.session(), sessionFactory.open(this, outbox.sibling(), open.key()));
    return true;
  }

  @Nullable ServerSession session(int number) {
    return sessions.get(number);
  }

  /** Whether a channel rule or MCAUSER maps the client to a user other than in its messages. */
  boolean isUserMapped() {
    return userMapped;
  }

  /** Removes a delivery from any of the sessions, and returns its slot or NONE. */
  int extract(AckPosition delivery) {
    for (var session : sessions.values()) {
      int slot = session.value.extract(delivery);
      if (slot != NONE) {
        return slot;
      }
    }
    return NONE;
  }

  int maxLength() {
    return maxLength;
  }

  void setClientId(String clientId) {
    handles.charge(HandleMemory.bytesOf(clientId), "a client id");
    handles.release(HandleMemory.bytesOf(clientIdentity.clientId()));
    clientIdentity = new ClientIdentity(hello.client(), clientId, identity.user());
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
