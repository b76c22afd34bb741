package io.postern.amqp;

import io.postern.transport.Refusal;
import io.postern.transport.frame.Frame;
import io.postern.transport.frame.SessionFrame.CloseSession;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import org.apache.qpid.protonj2.engine.Link;
import org.apache.qpid.protonj2.engine.Receiver;
import org.apache.qpid.protonj2.engine.Session;
import org.apache.qpid.protonj2.engine.exceptions.ProtocolViolationException;
import org.apache.qpid.protonj2.types.messaging.Terminus;
import org.apache.qpid.protonj2.types.transactions.Coordinator;
import org.apache.qpid.protonj2.types.transport.AmqpError;
import org.jspecify.annotations.Nullable;

/** An AMQP session, which is one session of the core. Owned by the socket's event loop. */
final class AmqpSession {
  /** Most of it, as of a link, is the engine's empty lists of unsettled deliveries. */
  private static final int SESSION_BYTES = 10_000;

  private static final int MAX_HANDLE = 4095;

  /** Bytes that a link keeps for each byte of its attach: its names, in a few forms. */
  private static final int LINK_BYTES_PER_BYTE = 6;

  private static final int LINK_BYTES = 5500;

  private final ConnectionScope scope;
  private final Session session;
  private final Set<AmqpSession> all;
  private final Opening opening;
  private final SentDeliveries sent;
  private final Runnable unregisterSent;
  private final SessionWindow window = new SessionWindow();

  /** Each link, until the client has detached it, with the task that forgets it. */
  private final Map<AmqpLink, Runnable> links = new LinkedHashMap<>();

  private long chargedBytes;
  private int number;
  private boolean stopped;

  /** Adds itself to {@code all} for as long as it lasts. */
  AmqpSession(ConnectionScope scope, Session session, Set<AmqpSession> all) {
    this.scope = scope;
    this.session = session;
    this.all = all;
    opening = new Opening(scope.core());
    sent = new SentDeliveries(scope.engine(), scope.transactions(), session);
    unregisterSent = scope.engine().input().register(sent);
  }

  /** The number of its session in the core. */
  int number() {
    return number;
  }

  SentDeliveries sent() {
    return sent;
  }

  SessionWindow window() {
    return window;
  }

  void begin() {
    charge(SESSION_BYTES, "another session");
    all.add(this);
    session.setHandleMax(MAX_HANDLE);
    session.senderOpenHandler(
        sender -> attach(sender, () -> new ConsumerLink(scope, this, sender)));
    session.receiverOpenHandler(receiver -> attach(receiver, () -> incomingLink(receiver)));
    session.closeHandler(ended -> ended()).localCloseHandler(closed -> stop(false));
    // If the core refuses, it also refuses the next frame for this session, and disconnects.
    number = scope.core().openSession(opening.await(this::opened));
  }

  private void opened(@Nullable Refusal refusal) {
    if (!stopped) {
      stopped = refusal != null;
      session.open();
      if (refusal != null) {
        session.setCondition(Conditions.of(refusal)).close();
      }
    }
  }

  private AmqpLink incomingLink(Receiver receiver) {
    return receiver.<Terminus>getRemoteTarget() instanceof Coordinator
        ? new CoordinatorLink(scope, this, receiver)
        : new ProducerLink(scope, this, receiver);
  }

  private void attach(Link<?> endpoint, Supplier<AmqpLink> factory) {
    if (endpoint.getLinkedResource() != null) {
      throw new ProtocolViolationException(
          AmqpError.INVALID_FIELD, "Two links of a session have one name and direction");
    }
    long bytes = LINK_BYTES + (long) LINK_BYTES_PER_BYTE * scope.engine().input().frameBytes();
    charge(bytes, "another link");
    AmqpLink link = factory.get();
    endpoint.setLinkedResource(link);
    Runnable unregister = scope.engine().input().register(link);
    links.put(
        link,
        () -> {
          unregister.run();
          release(bytes);
        });
    link.attach();
  }

  /** Both ends have detached a link. */
  void remove(AmqpLink link) {
    Runnable forget = links.remove(link);
    if (forget != null) {
      forget.run();
    }
  }

  /**
   * Charges for what the engine keeps until the session ends at the latest. The engine has made it
   * already, and only closing the connection frees it, so that is what a refusal does.
   */
  void charge(long bytes, String what) {
    try {
      scope.memory().charge(bytes, what);
      chargedBytes += bytes;
    } catch (Refusal noRoom) {
      throw new ProtocolViolationException(AmqpError.RESOURCE_LIMIT_EXCEEDED, noRoom.getMessage());
    }
  }

  private void release(long bytes) {
    chargedBytes -= bytes;
    scope.memory().release(bytes);
  }

  /** Ends its links and its work in the core. */
  void stop(boolean byClient) {
    if (!stopped) {
      stopped = true;
      opening.abandon();
      List.copyOf(links.keySet()).forEach(link -> link.abandon(byClient));
      scope.core().tell(new CloseSession(number, Frame.NO_REQUEST));
    }
  }

  private void ended() {
    stop(true);
    session.open().close();
    List.copyOf(links.keySet()).forEach(this::remove);
    release(chargedBytes);
    unregisterSent.run();
    all.remove(this);
  }
}
