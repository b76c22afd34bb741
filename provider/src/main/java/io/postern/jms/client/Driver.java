package io.postern.jms.client;

import io.postern.jms.client.protocol.ClientCommand;
import io.postern.jms.client.protocol.ConnectionSettings;
import io.postern.jms.client.protocol.Environment;
import io.postern.jms.client.protocol.PrefetchWindow;
import io.postern.jms.client.protocol.ProtocolConnection;
import io.postern.jms.client.protocol.Provider;
import io.postern.jms.client.protocol.Provider.LoggedIn;
import io.postern.jms.client.protocol.Request;
import io.postern.jms.client.reconnect.Connector;
import io.postern.jms.client.reconnect.ReconnectingProvider;
import io.postern.transport.Reason;
import io.postern.transport.Refusal;
import io.postern.transport.net.HostList;
import io.postern.transport.net.HostRotation;
import io.postern.transport.net.Sockets;
import io.postern.transport.net.Undeployment;
import java.util.UUID;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs one connection's state machine under its lock, for the application's threads, the thread
 * that reads the socket and the timers. Any thread may call it.
 */
final class Driver implements Environment {

  private static final PrefetchWindow.Budget PREFETCH =
      new PrefetchWindow.Budget(Runtime.getRuntime().maxMemory() / 8);
  private static final Logger LOG = LoggerFactory.getLogger(Driver.class);
  private static final int ELECTION_POLL_MS = 100;
  private static final int THREAD_JOIN_MS = 1000;

  /** Writes the log in order, on a thread that exists only while there is such work. */
  private final ExecutorService logWriter =
      new ThreadPoolExecutor(
          0,
          1,
          0,
          TimeUnit.MILLISECONDS,
          new LinkedBlockingQueue<>(),
          task -> new Thread(task, "postern-log"),
          new ThreadPoolExecutor.DiscardPolicy());

  private final ConnectionLock lock = new ConnectionLock();
  private final Sockets sockets = SharedEventLoop.acquire();
  private final ProtocolConnection connection;
  private final Provider provider;
  private final Connector connector;
  private final HostRotation rotation;
  private volatile Consumer<Refusal> onFailure = why -> {};
  private volatile @Nullable Thread dialling;

  Driver(ConnectionSettings settings, @Nullable UUID incarnation) {
    connection = new ProtocolConnection(settings, this, this::ended);
    HostList hosts = new HostList(settings.url());
    rotation = hosts.rotation();
    provider =
        settings.reconnectMs() == 0
            ? connection
            : new ReconnectingProvider(connection, rotation, this::startDialling);
    connector = new Connector(connection, hosts, incarnation);
  }

  ConnectionLock lock() {
    return lock;
  }

  ProtocolConnection connection() {
    return connection;
  }

  Provider provider() {
    return provider;
  }

  /** Runs a step of the state machine, and sends what it wrote. */
  void run(Runnable step) {
    synchronized (lock) {
      step.run();
    }
    connection.flush(true);
  }

  /** Runs a step that makes a request, and waits until that is done. */
  Request await(Supplier<Request> step) {
    Request request;
    synchronized (lock) {
      request = step.get();
    }
    connection.flush(true);
    return await(request);
  }

  /**
   * Waits for a request. An interrupt ends only a wait for reconnection, since it would otherwise
   * leave the outcome unknown. Heartbeats and the call timeout bound the wait.
   */
  Request await(Request request) {
    if (!request.isDone()) {
      Thread thread = Thread.currentThread();
      request.wakeWith(() -> lock.wake(thread));
      lock.parkUntil(request::isDone, () -> run(() -> provider.cancel(request)));
    }
    return request;
  }

  Request submit(ClientCommand command) {
    return await(() -> provider.submit(command));
  }

  /** Makes the first transport. A group that is electing a leader is given time to do so. */
  void open() {
    long deadlineNs =
        nowNs() + TimeUnit.MILLISECONDS.toNanos(connection.settings().connectTimeoutMs());
    while (true) {
      try {
        connect();
        return;
      } catch (Refusal refusal) {
        if (!rotation.isGroup()
            || refusal.reason().category() != Reason.Category.CONNECTION
            || nowNs() - deadlineNs >= 0
            || Thread.currentThread().isInterrupted()) {
          throw refusal;
        }
        LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(ELECTION_POLL_MS));
      }
    }
  }

  /** Tries each host once, and makes the new transport the connection's. */
  private void connect() {
    SocketDialer dialer =
        new SocketDialer(
            connection.settings(), sockets, rotation, () -> new TransportListener(this, rotation));
    LoggedIn login = connector.connect(dialer);
    run(
        () -> {
          dialer.checkOpen();
          if (connection.isAlive()) {
            dialling = null;
            lock.waitOn(login.transport());
            provider.connected(login);
          } else {
            login.transport().close();
          }
        });
  }

  private void startDialling() {
    if (connection.isAlive()) {
      Thread thread = new Thread(this::reconnect, "postern-reconnection");
      thread.setDaemon(true);
      dialling = thread;
      thread.start();
    }
  }

  private void reconnect() {
    try {
      connect();
    } catch (Refusal refusal) {
      run(() -> provider.disconnected(refusal));
    } catch (RuntimeException e) {
      String text = "Cannot reconnect to " + connection.settings() + ": " + e;
      run(() -> connection.end(Reason.CONNECTION_BROKEN.because(text)));
    }
  }

  void onFailure(Consumer<Refusal> listener) {
    onFailure = listener;
  }

  private void ended(Refusal why) {
    Thread thread = dialling;
    if (thread != null) {
      thread.interrupt();
    }
    if (!connection.isClosing()) {
      new Thread(() -> report(why), "postern-exception-listener").start();
    }
  }

  private void report(Refusal why) {
    LOG.error("The connection to {} has ended: {}", connection.settings(), why.forLog());
    onFailure.accept(why);
  }

  /** Gives up the threads, once the connection has ended. A connect can outlast the short wait. */
  void release() {
    Thread thread = dialling;
    logWriter.shutdown();
    try {
      // The process may exit next, and the last entry may tell of lost messages.
      logWriter.awaitTermination(THREAD_JOIN_MS, TimeUnit.MILLISECONDS);
      if (thread != null && Undeployment.isPossible()) {
        thread.join(THREAD_JOIN_MS);
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    SharedEventLoop.release(sockets);
  }

  @Override
  public void schedule(Runnable task, long delayMs) {
    if (!connection.isAlive()) {
      return; // The loop may have stopped.
    }
    if (delayMs == 0) {
      sockets.loop().execute(() -> run(task));
    } else {
      sockets.loop().schedule(() -> run(task), delayMs, TimeUnit.MILLISECONDS);
    }
  }

  @Override
  public void warn(String format, Object... arguments) {
    logWriter.execute(() -> LOG.warn(format, arguments));
  }

  @Override
  public void info(String format, Object... arguments) {
    logWriter.execute(() -> LOG.info(format, arguments));
  }

  @Override
  public long nowNs() {
    return System.nanoTime();
  }

  @Override
  public long wallClockMs() {
    return System.currentTimeMillis();
  }

  @Override
  public UUID newId() {
    return UUID.randomUUID();
  }

  @Override
  public Object caller() {
    return Thread.currentThread();
  }

  @Override
  public PrefetchWindow.Budget prefetchBudget() {
    return PREFETCH;
  }
}
