package io.postern.jms.client.protocol;

import io.netty.util.collection.IntObjectHashMap;
import io.postern.jms.client.protocol.ClientCommand.IfLost;
import io.postern.transport.Reason;
import io.postern.transport.Refusal;
import io.postern.transport.frame.ConnectionFrame.ClaimClientId;
import io.postern.transport.frame.ConnectionFrame.Goodbye;
import io.postern.transport.frame.ConnectionFrame.Unsubscribe;
import io.postern.transport.frame.Frame;
import io.postern.transport.frame.ManagerFrame;
import io.postern.transport.frame.ManagerFrame.ConsumerEnded;
import io.postern.transport.frame.ManagerFrame.Deliver;
import io.postern.transport.frame.ManagerFrame.Done;
import io.postern.transport.frame.ManagerFrame.Inhibited;
import io.postern.transport.frame.ManagerFrame.RoutesInvalidated;
import io.postern.transport.frame.ManagerFrame.Welcome;
import io.postern.transport.message.Address;
import io.postern.transport.net.Transport;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A connection at the protocol level: its transport, its sessions and what they share. */
public final class ProtocolConnection implements Provider {
  private final ConnectionSettings settings;
  private final Environment environment;
  private final Consumer<Refusal> onEnd;
  private final Outbound outbound = new Outbound();
  private final ManagerClock clock;
  private final DestinationCache destinations = new DestinationCache(outbound);
  private final TemporaryDestinations temporaries;
  private final Set<ProtocolSession> sessions = new LinkedHashSet<>();

  /** The consumers on the current transport, by id. Frames for any other id are dropped. */
  private final IntObjectHashMap<ProtocolConsumer> attached = new IntObjectHashMap<>();

  private volatile @Nullable Welcome welcome;
  private volatile @Nullable Refusal failure;
  private volatile String clientId;
  private Runnable onChange = () -> {};
  private boolean started;
  private boolean closing;

  /** Makes a connection with no transport yet. It calls {@code onEnd} once, if it ends for good. */
  public ProtocolConnection(
      ConnectionSettings settings, Environment environment, Consumer<Refusal> onEnd) {
    this.settings = settings;
    this.environment = environment;
    this.onEnd = onEnd;
    clientId = settings.clientId();
    clock = new ManagerClock(outbound, environment);
    temporaries =
        new TemporaryDestinations(
            outbound, destinations, environment.newId(), settings.temporaryModel());
  }

  public ConnectionSettings settings() {
    return settings;
  }

  public Environment environment() {
    return environment;
  }

  Outbound outbound() {
    return outbound;
  }

  public ManagerClock clock() {
    return clock;
  }

  public DestinationCache destinations() {
    return destinations;
  }

  public TemporaryDestinations temporaries() {
    return temporaries;
  }

  public List<ProtocolSession> sessions() {
    return List.copyOf(sessions);
  }

  /** The answer to the latest login, at any time. */
  public Welcome welcome() {
    return Objects.requireNonNull(welcome);
  }

  /** The client id or empty, at any time. */
  public String clientId() {
    return clientId;
  }

  /** Null during an outage. */
  public @Nullable Transport transport() {
    return outbound.transport();
  }

  /** Sends what has been written, at any time: with the least delay, or else soon. */
  public void flush(boolean now) {
    outbound.flush(now);
  }

  @Override
  public void connected(LoggedIn login) {
    welcome = login.welcome();
    outbound.use(login.transport());
    clock.connected(login);
  }

  @Override
  public void received(ManagerFrame frame) {
    long writtenBefore = outbound.framesWritten();
    if (frame instanceof Deliver delivery) {
      tell(delivery.consumer(), delivery, ProtocolConsumer::arrived);
    } else if (frame instanceof ConsumerEnded ended) {
      tell(ended.consumer(), ended.reason().because(ended.text()), ProtocolConsumer::fail);
    } else if (frame instanceof Inhibited inhibited) {
      tell(inhibited.consumer(), inhibited, ProtocolConsumer::inhibited);
    } else if (frame instanceof RoutesInvalidated) {
      destinations.invalidate();
    } else {
      outbound.answer(frame);
    }
    if (outbound.framesWritten() != writtenBefore) {
      flush(false);
    }
  }

  /** A delivery has come without its message, which does not fit in the heap. */
  public void skipped(Deliver delivery, int messageBytes) {
    tell(delivery.consumer(), delivery, (consumer, frame) -> consumer.skipped(frame, messageBytes));
  }

  private <F> void tell(int consumerId, F event, BiConsumer<ProtocolConsumer, F> handler) {
    ProtocolConsumer consumer = attached.get(consumerId);
    if (consumer != null) {
      handler.accept(consumer, event);
    }
  }

  @Override
  public void disconnected(Refusal why) {
    end(why);
  }

  /** Forgets all that lived on the transport. Sends and commits in flight stay unresolved. */
  public void dropTransport(Refusal why) {
    Transport lost = transport();
    if (lost != null) {
      outbound.use(null);
      lost.close();
      destinations.invalidate();
      sessions.forEach(session -> session.transportLost(why));
      outbound.transportLost();
    }
  }

  @Override
  public Request submit(ClientCommand command) {
    checkUsable(command.session());
    Request attempt = command.write().get();
    if (command.ifLost() == IfLost.REPORT) {
      return attempt;
    }
    Request result = new Request();
    attempt.then(
        done -> {
          if (done.answer() == null) {
            result.fail(Objects.requireNonNull(failure));
          } else {
            result.complete(done.answer());
          }
        });
    return result;
  }

  /** A request of the whole connection that does no harm if it is repeated. */
  public ClientCommand repeatable(IntFunction<Frame> frame) {
    return new ClientCommand(null, IfLost.REPEAT, () -> outbound.ask(frame));
  }

  public ClientCommand claimClientId(String id) {
    Supplier<Request> claim = () -> outbound.ask(request -> new ClaimClientId(request, id));
    return new ClientCommand(
        null, IfLost.REPEAT, () -> claim.get().on(Done.class, done -> clientId = id));
  }

  public ClientCommand unsubscribe(String name) {
    return new ClientCommand(
        null, IfLost.REPEAT_REMOVAL, () -> outbound.ask(request -> new Unsubscribe(request, name)));
  }

  /**
   * Adds a session, which is then to be {@linkplain ProtocolSession#open() opened}. It runs each
   * task when a receive or a send that could not go on is worth trying again.
   */
  public ProtocolSession newSession(AckMode ackMode, Runnable mayDeliver, Runnable maySend) {
    checkUsable(null);
    ProtocolSession session = new ProtocolSession(this, ackMode, mayDeliver, maySend);
    sessions.add(session);
    return session;
  }

  int sessionCount() {
    return sessions.size();
  }

  void remove(ProtocolSession session) {
    sessions.remove(session);
  }

  void register(int id, ProtocolConsumer consumer) {
    attached.put(id, consumer);
    environment.prefetchBudget().countConsumers(1);
  }

  void unregister(int id) {
    if (attached.remove(id) != null) {
      environment.prefetchBudget().countConsumers(-1);
    }
  }

  boolean isAttached(int consumerId) {
    return attached.containsKey(consumerId);
  }

  /** Releases the messages prefetched from a queue, so that a browser sees them. */
  void releaseFrom(Address queue) {
    for (ProtocolConsumer consumer : attached.values()) {
      if (consumer.mayStarveOthers() && consumer.source().address().equals(queue)) {
        consumer.release();
      }
    }
  }

  /** Starts or stops delivery to the application. */
  public void setStarted(boolean value) {
    started = value;
    sessions.forEach(session -> session.consumers().startedOrStopped());
  }

  boolean isStarted() {
    return started && isAlive();
  }

  /** Sets what runs when a session opens or closes, and when the connection ends. */
  public void onChange(Runnable task) {
    onChange = task;
  }

  void changed() {
    onChange.run();
  }

  /** The first step of closing: from now on, being without a transport ends the connection. */
  public void beginClose() {
    closing = true;
    if (transport() == null) {
      end(closed());
    }
  }

  public boolean isClosing() {
    return closing;
  }

  /** Disconnects in order. Call it after closing the sessions. */
  public Request close() {
    closing = true;
    return outbound.ask(Goodbye::new).then(request -> end(closed()));
  }

  public void abort() {
    closing = true;
    end(closed());
  }

  private Refusal closed() {
    return Reason.CONNECTION_BROKEN.because("The connection to " + settings + " was closed");
  }

  /** Ends the connection for good. */
  public void end(Refusal why) {
    if (isAlive()) {
      failure = why;
      dropTransport(why);
      sessions().forEach(session -> session.connectionEnded(why));
      changed();
      onEnd.accept(why);
    }
  }

  /** False once the connection has ended, at any time. */
  public boolean isAlive() {
    return failure == null;
  }

  /** Throws if the session, if one is given, is closed, or if the connection has ended. */
  public void checkUsable(@Nullable ProtocolSession session) {
    if (session != null) {
      session.checkNotClosed();
    }
    Refusal why = failure;
    if (why != null) {
      throw why.reason().because(why.text()); // Callers may add to what they catch.
    }
  }
}
