package io.postern.jms.client;

import io.postern.transport.Reason;
import io.postern.transport.Refusal;
import io.postern.transport.frame.BranchId;
import io.postern.transport.frame.ConnectionFrame.ClaimClientId;
import io.postern.transport.frame.ConnectionFrame.Goodbye;
import io.postern.transport.frame.ConnectionFrame.ListPrepared;
import io.postern.transport.frame.ConnectionFrame.Unsubscribe;
import io.postern.transport.frame.Frame;
import io.postern.transport.frame.ManagerFrame;
import io.postern.transport.frame.ManagerFrame.ConsumerEnded;
import io.postern.transport.frame.ManagerFrame.Deliver;
import io.postern.transport.frame.ManagerFrame.Inhibited;
import io.postern.transport.frame.ManagerFrame.Prepared;
import io.postern.transport.frame.ManagerFrame.Refused;
import io.postern.transport.frame.ManagerFrame.RoutesInvalidated;
import io.postern.transport.frame.ManagerFrame.Welcome;
import io.postern.transport.net.Sockets;
import io.postern.transport.net.Undeployment;
import jakarta.jms.ExceptionListener;
import jakarta.jms.JMSException;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A logical connection to a queue manager. It has one transport (a socket or an in-VM pipe) at a
 * time, and replaces a lost one. Any thread may call it. Its {@link ConnectionLock} guards its
 * state and that of its sessions.
 */
public final class ClientConnection {
  private static final Logger LOG = LoggerFactory.getLogger(ClientConnection.class);

  /** The pause before something that the queue manager refused is asked for again. */
  static final int RETRY_MS = 1000;

  final ConnectionLock lock = new ConnectionLock();
  final PendingRequests requests = new PendingRequests(lock);

  /** Signalled when the transport is attached or lost, and when a session resumes or closes. */
  final Signal changes = new Signal(lock);

  final Set<ClientSession> sessions = new LinkedHashSet<>();
  final AttachedConsumers attachedConsumers = new AttachedConsumers();
  final IdempotentCalls calls = new IdempotentCalls(this);

  private final ConnectionSettings settings;
  private final Sockets sockets;
  private final Connector connector;
  private final DestinationCache destinations = new DestinationCache(this);
  private final TemporaryDestinations temporaries = new TemporaryDestinations(this);
  private final ManagerClock clock = new ManagerClock(this);
  private volatile String lastFailureText = "";
  private volatile Connector.@Nullable Established current;
  private volatile @Nullable Welcome welcome;
  private volatile @Nullable Refusal failure;
  private volatile @Nullable ExceptionListener exceptionListener;
  private volatile String clientId;
  private volatile boolean unflushed;
  private @Nullable Thread reconnection;
  private int lastNumber;
  private boolean started;
  private boolean closing;

  private ClientConnection(ConnectionSettings settings, @Nullable UUID incarnation) {
    this.settings = settings;
    clientId = settings.clientId();
    sockets = SharedEventLoop.acquire();
    connector = new Connector(this, settings, sockets, incarnation);
  }

  /** Connects, trying each host once. */
  public static ClientConnection connect(ConnectionSettings settings) throws JMSException {
    return connect(settings, null);
  }

  /** Connects only to the queue manager of this incarnation, or to any if that is null. */
  public static ClientConnection connect(ConnectionSettings settings, @Nullable UUID incarnation)
      throws JMSException {
    ClientConnection client = new ClientConnection(settings, incarnation);
    boolean connected = false;
    try {
      connected = client.attach(client.connector.connect(client.clientId));
      return client;
    } catch (Refusal refusal) {
      throw Errors.of(refusal);
    } finally {
      if (!connected) {
        SharedEventLoop.release(client.sockets);
      }
    }
  }

  public ConnectionSettings settings() {
    return settings;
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

  /** The queue manager's answer to the latest handshake. */
  public Welcome welcome() {
    return Objects.requireNonNull(welcome);
  }

  /** The client id, or empty. */
  public String clientId() {
    return clientId;
  }

  public void claimClientId(String id) throws JMSException {
    calls.call(request -> new ClaimClientId(request, id), null);
    clientId = id;
  }

  public @Nullable ExceptionListener exceptionListener() {
    return exceptionListener;
  }

  public void exceptionListener(@Nullable ExceptionListener listener) {
    exceptionListener = listener;
  }

  public void unsubscribe(String name) throws JMSException {
    calls.remove(request -> new Unsubscribe(request, name));
  }

  /** The XA branches in doubt. */
  public List<BranchId> prepared() throws JMSException {
    return ((Prepared) calls.call(ListPrepared::new, null)).branches();
  }

  /** Sends a read-only request, and repeats it after a reconnection if need be. */
  public ManagerFrame inquire(IntFunction<Frame> frame) throws JMSException {
    return calls.call(frame, null);
  }

  /** Opens a session, or throws if it is refused. During an outage it opens at reconnection. */
  public ClientSession openSession(AckMode ackMode) throws JMSException {
    ClientSession session;
    PendingRequest request;
    synchronized (lock) {
      checkAlive();
      session = new ClientSession(this, ackMode);
      sessions.add(session);
      request = isConnected() ? session.open() : null;
    }
    if (await(request) instanceof Refused refused) {
      throw Errors.of(refused.refusal());
    }
    return session;
  }

  /** Starts delivery to the application. */
  public void start() {
    synchronized (lock) {
      started = true;
      sessions.forEach(session -> session.consumers.stateChanged());
    }
  }

  /** Stops delivery, and waits for running listeners to return. */
  public void stop() {
    List<ClientSession> all;
    synchronized (lock) {
      started = false;
      all = List.copyOf(sessions);
      all.forEach(session -> session.consumers.stopped());
    }
    all.forEach(session -> session.currentDelivery.awaitFinished(null));
  }

  /** The first step of closing: from now on, a lost transport ends the connection. */
  public void stopReconnecting() {
    synchronized (lock) {
      closing = true;
      if (!isConnected()) {
        fail(closed());
      }
    }
  }

  /** Disconnects in order. Call it once, after closing the sessions. */
  public void close() {
    PendingRequest goodbye = null;
    synchronized (lock) {
      if (isConnected()) {
        goodbye = requests.open();
        write(new Goodbye(goodbye.number));
      }
    }
    await(goodbye);
    fail(closed());
    if (Undeployment.isPossible()) {
      awaitReconnectionEnd();
    }
    SharedEventLoop.release(sockets);
  }

  /** The reconnection thread is interrupted, but a connect in progress can outlast this wait. */
  private void awaitReconnectionEnd() {
    Thread thread;
    synchronized (lock) {
      thread = reconnection;
    }
    try {
      if (thread != null) {
        thread.join(RETRY_MS);
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private Refusal closed() {
    return Reason.CONNECTION_BROKEN.because("The connection to " + settings + " was closed");
  }

  /** Throws if the connection has ended for good. */
  public void checkAlive() throws JMSException {
    Refusal why = failure;
    if (why != null) {
      throw Errors.of(why);
    }
  }

  /** False once it is closed, or has given up reconnecting. */
  public boolean isAlive() {
    return failure == null;
  }

  boolean isConnected() {
    return current != null;
  }

  /** Keeps the latest cause of failure, for the error of a call that times out. */
  void recordFailure(Refusal why) {
    lastFailureText = why.text();
  }

  /** Logs that something cannot be restored yet, once for each cause. */
  void warnOfRetry(String what, Refusal why) {
    if (!why.text().equals(lastFailureText)) {
      LOG.warn(
          "{} on {} cannot be restored yet, and will be tried again: {}",
          what,
          settings,
          why.forLog());
    }
    recordFailure(why);
  }

  String lastFailureText() {
    return lastFailureText;
  }

  boolean isClosing() {
    return closing;
  }

  boolean isStarted() {
    return started;
  }

  /** The next id for a session or a consumer. */
  int nextNumber() {
    lastNumber = lastNumber % Integer.MAX_VALUE + 1;
    return lastNumber;
  }

  /** Queues a frame, which leaves with the next frame that is flushed. */
  void writeUnflushed(Frame frame) {
    Connector.Established established = current;
    if (established != null) {
      established.transport().write(frame);
    }
  }

  /** Queues a frame. The caller flushes after it leaves the lock. */
  void write(Frame frame) {
    writeUnflushed(frame);
    unflushed = true;
  }

  void flush(boolean now) {
    Connector.Established established = current;
    if (unflushed && established != null) {
      unflushed = false;
      if (now) {
        established.transport().flushNow();
      } else {
        established.transport().flush();
      }
    }
  }

  /** Flushes, and waits for a request if there is one. Null means that no answer came. */
  @Nullable ManagerFrame await(@Nullable PendingRequest request) {
    flush(true);
    return request == null ? null : request.await();
  }

  /** Runs a task on the shared loop, under the lock, and sends what it wrote. */
  void schedule(Runnable task, long delayMs) {
    if (!isAlive()) {
      return; // The loop may have stopped.
    }
    Runnable guarded =
        () -> {
          synchronized (lock) {
            task.run();
          }
          flush(true);
        };
    if (delayMs == 0) {
      sockets.loop().execute(guarded);
    } else {
      sockets.loop().schedule(guarded, delayMs, TimeUnit.MILLISECONDS);
    }
  }

  /** Handles a batch of frames on the thread that read them, and collects the threads to wake. */
  void process(TransportListener listener, List<ManagerFrame> frames, List<Thread> toWake) {
    synchronized (lock) {
      if (isCurrent(listener)) {
        lock.deferWakeupsTo(toWake);
        try {
          frames.forEach(this::process);
        } finally {
          lock.deferWakeupsTo(null);
        }
      }
    }
  }

  private void process(ManagerFrame frame) {
    if (frame instanceof Deliver delivery) {
      attachedConsumers.arrived(delivery);
    } else if (frame instanceof ConsumerEnded ended) {
      attachedConsumers.ended(ended);
      flush(false);
    } else if (frame instanceof Inhibited inhibited) {
      attachedConsumers.inhibited(inhibited);
    } else if (frame instanceof RoutesInvalidated) {
      destinations.invalidate();
    } else {
      requests.answer(frame);
    }
  }

  void skipped(TransportListener listener, SkippedDelivery delivery) {
    synchronized (lock) {
      if (isCurrent(listener)) {
        attachedConsumers.skipped(delivery);
      }
    }
  }

  private boolean isCurrent(TransportListener listener) {
    Connector.Established established = current;
    return established != null && established.listener() == listener;
  }

  /**
   * Makes a transport current, and restores temporary destinations and sessions on it.
   *
   * @return false if the connection was closed meanwhile
   * @throws Refusal if the transport has closed already
   */
  boolean attach(Connector.Established established) {
    synchronized (lock) {
      if (!isAlive()) {
        established.transport().close();
        return false;
      }
      Refusal end = established.listener().closeCause();
      if (end != null) {
        throw end;
      }
      reconnection = null;
      welcome = established.welcome();
      clock.set(established.clock());
      current = established;
      lock.waitOn(established.transport());
      temporaries.restore();
      sessions.forEach(ClientSession::reopen);
      changes.wakeAll();
    }
    flush(true);
    return true;
  }

  void lost(TransportListener listener, Refusal why) {
    synchronized (lock) {
      if (!isCurrent(listener)) {
        return;
      }
      recordFailure(why);
      if (why.reason().category() != Reason.Category.CONNECTION) {
        sessions.forEach(session -> session.sendWindow.disconnectCause(why));
      }
      if (closing || settings.reconnectMs() == 0 || !Reconnection.isRetriable(why)) {
        fail(why);
      } else {
        detach();
        reconnection = Reconnection.start(this, connector, why);
      }
    }
  }

  private void detach() {
    Connector.Established established = current;
    if (established != null) {
      current = null;
      established.transport().close();
      attachedConsumers.clear();
      destinations.invalidate();
      sessions.forEach(ClientSession::transportLost);
      requests.transportLost();
      clock.transportLost();
    }
  }

  /** Ends the connection for good. */
  void fail(Refusal why) {
    synchronized (lock) {
      if (!isAlive()) {
        return;
      }
      failure = why;
      detach();
      sessions.forEach(session -> session.abandon(why));
      changes.wakeAll();
      if (reconnection != null) {
        reconnection.interrupt();
      }
      if (!closing) {
        new Thread(() -> report(why), "postern-exception-listener").start();
      }
    }
  }

  private void report(Refusal why) {
    LOG.error("The connection to {} has ended: {}", settings, why.forLog());
    ExceptionListener listener = exceptionListener;
    if (listener != null) {
      listener.onException(Errors.of(why));
    }
  }
}
