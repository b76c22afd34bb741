package io.postern.jms.client;

import io.postern.jms.client.protocol.AckMode;
import io.postern.jms.client.protocol.ClientCommand;
import io.postern.jms.client.protocol.ConnectionSettings;
import io.postern.jms.client.protocol.DestinationCache;
import io.postern.jms.client.protocol.DestinationCache.CachedDestination;
import io.postern.jms.client.protocol.ProtocolConnection;
import io.postern.jms.client.protocol.Request;
import io.postern.transport.Refusal;
import io.postern.transport.frame.Frame;
import io.postern.transport.frame.ManagerFrame;
import io.postern.transport.frame.ManagerFrame.Welcome;
import io.postern.transport.message.Address;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/**
 * A blocking connection to a queue manager. Any thread may call it and its sessions. Calls fail
 * with a {@link Refusal}; on a closed session with an {@link IllegalStateException}; and with a
 * {@link CancellationException} if they are interrupted before they have had an effect.
 */
public final class ClientConnection implements AutoCloseable {
  private final Driver driver;
  private final ProtocolConnection protocol;
  private final Set<ClientSession> sessions = ConcurrentHashMap.newKeySet();
  private final BiFunction<Address, ClientCommand, ManagerFrame> askOfDestination =
      this::askOfDestination;

  private ClientConnection(Driver driver) {
    this.driver = driver;
    protocol = driver.connection();
  }

  /** Connects, trying each host once. With {@code reconnectMs=0} it never reconnects. */
  public static ClientConnection connect(ConnectionSettings settings) {
    return connect(settings, null);
  }

  /** Connects only to the queue manager of this incarnation, or to any if that is null. */
  static ClientConnection connect(ConnectionSettings settings, @Nullable UUID incarnation) {
    Driver driver = new Driver(settings, incarnation);
    try {
      driver.open();
      return new ClientConnection(driver);
    } catch (RuntimeException | Error e) {
      driver.release();
      throw e;
    }
  }

  public ConnectionSettings settings() {
    return protocol.settings();
  }

  /** The queue manager's answer to the latest handshake. */
  public Welcome welcome() {
    return protocol.welcome();
  }

  /** The client id, or empty. */
  public String clientId() {
    return protocol.clientId();
  }

  public void claimClientId(String id) {
    call(protocol.claimClientId(id));
  }

  /** Sets who hears, on a thread of its own, that the connection has ended without being closed. */
  public void onFailure(Consumer<Refusal> listener) {
    driver.onFailure(listener);
  }

  /** Makes a request, given its number. After a reconnection it is repeated if need be. */
  public ManagerFrame call(IntFunction<Frame> frame) {
    return call(protocol.repeatable(frame));
  }

  private ManagerFrame call(ClientCommand command) {
    return Objects.requireNonNull(driver.submit(command).result());
  }

  public void unsubscribe(String name) {
    call(protocol.unsubscribe(name));
  }

  /** The queue manager's time by the last reading, with no waiting. It suits a timestamp. */
  public long nowMs() {
    if (protocol.clock().needsRefresh()) {
      driver.run(protocol.clock()::refresh);
    }
    return protocol.clock().nowMs();
  }

  /** Its time by a fresh reading, for which this may wait. Deadlines are counted from it. */
  public long freshNowMs() {
    if (!protocol.clock().isFresh()) {
      call(protocol.clock().whenFresh());
    }
    return protocol.clock().nowMs();
  }

  public DestinationCache destinations() {
    return protocol.destinations();
  }

  /** The check of a destination, from the cache if possible. It throws if nothing can go there. */
  public CachedDestination check(Address address, @Nullable CachedDestination last) {
    return destinations().lookUp(address, last, askOfDestination);
  }

  private ManagerFrame askOfDestination(Address address, ClientCommand check) {
    driver.run(() -> protocol.temporaries().checkNotDeleted(address));
    return call(check);
  }

  public Address createTemporary(Address.AddressKind kind) {
    Address address = protocol.temporaries().newAddress(kind);
    call(protocol.temporaries().create(address));
    return address;
  }

  public void deleteTemporary(Address address) {
    protocol.temporaries().checkOwn(address, "delete");
    if (isAlive()) {
      driver.await(() -> protocol.temporaries().delete(address, driver.provider())).result();
    }
  }

  /** Opens a session, or throws if it is refused. During an outage it opens at reconnection. */
  public ClientSession openSession(AckMode ackMode) {
    ClientSession session;
    Request opening;
    synchronized (driver.lock()) {
      session = new ClientSession(driver, ackMode, sessions::remove);
      opening = session.protocol().open();
    }
    protocol.flush(true);
    driver.await(opening).result();
    sessions.add(session);
    return session;
  }

  /** Starts delivery to the application. */
  public void start() {
    protocol.checkUsable(null);
    driver.run(
        () -> {
          protocol.setStarted(true);
          sessions.forEach(session -> session.dispatcher().startIfNeeded());
        });
  }

  /** Stops delivery, and waits for running listeners to return. */
  public void stop() {
    driver.run(() -> protocol.setStarted(false));
    sessions.forEach(session -> session.awaitProcessed(null));
  }

  /** False once it is closed, or has given up reconnecting. */
  public boolean isAlive() {
    return protocol.isAlive();
  }

  /** An optional first step of closing: from now on, a lost transport ends the connection. */
  public void stopReconnecting() {
    driver.run(protocol::beginClose);
  }

  /** In place of {@link #close}, drops the transport, as if this process had ended. */
  public void abort() {
    driver.run(protocol::abort);
    driver.release();
  }

  /** Closes the remaining sessions, and disconnects in order. Call it once. */
  @Override
  public void close() {
    stopReconnecting();
    sessions.forEach(ClientSession::close);
    driver.await(protocol::close);
    driver.release();
  }
}
