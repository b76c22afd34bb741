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
import io.postern.transport.frame.ManagerFrame.Stale;
import io.postern.transport.frame.ManagerFrame.Welcome;
import io.postern.transport.link.Sockets;
import io.postern.transport.link.Undeployment;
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
 * A connection to a queue manager, across all the links that carry it. Any thread may call it. Its
 * {@link Monitor} guards its state and that of its sessions.
 */
public final class Client {
  private static final Logger LOG = LoggerFactory.getLogger(Client.class);

  /** The pause before something that the queue manager refused is asked for again. */
  static final int RETRY_MS = 1000;

  final Monitor monitor = new Monitor();
  final Requests requests = new Requests(monitor);

  /** Raised when the link comes or goes, and when a session resumes or closes. */
  final Signal changes = new Signal(monitor);

  final Set<ClientSession> sessions = new LinkedHashSet<>();
  final Inboxes inboxes = new Inboxes();
  final Calls calls = new Calls(this);

  private final Settings settings;
  private final Sockets sockets;
  private final Dialer dialer;
  private final Routes routes = new Routes(this);
  private final Temporaries temporaries = new Temporaries(this);
  private final ManagerClock clock = new ManagerClock(this);
  private volatile String lastObstacle = "";
  private volatile Dialer.@Nullable Greeted current;
  private volatile @Nullable Welcome welcome;
  private volatile @Nullable Refusal failure;
  private volatile @Nullable ExceptionListener exceptionListener;
  private volatile String clientId;
  private volatile boolean unflushed;
  private @Nullable Thread reconnection;
  private int lastNumber;
  private boolean started;
  private boolean closing;

  private Client(Settings settings, @Nullable UUID incarnation) {
    this.settings = settings;
    clientId = settings.clientId();
    sockets = SharedLoop.acquire();
    dialer = new Dialer(this, settings, sockets, incarnation);
  }

  /** Connects, trying each host once. */
  public static Client connect(Settings settings) throws JMSException {
    return connect(settings, null);
  }

  /** The same, to the queue manager of this incarnation alone, unless that is null. */
  public static Client connect(Settings settings, @Nullable UUID incarnation) throws JMSException {
    Client client = new Client(settings, incarnation);
    boolean connected = false;
    try {
      connected = client.attach(client.dialer.dial(client.clientId));
      return client;
    } catch (Refusal refusal) {
      throw Errors.of(refusal);
    } finally {
      if (!connected) {
        SharedLoop.release(client.sockets);
      }
    }
  }

  public Settings settings() {
    return settings;
  }

  public ManagerClock clock() {
    return clock;
  }

  public Routes routes() {
    return routes;
  }

  public Temporaries temporaries() {
    return temporaries;
  }

  /** Who the queue manager last said it was. */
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

  /** Asks a question that changes nothing, and waits for a link if need be. */
  public ManagerFrame inquire(IntFunction<Frame> question) throws JMSException {
    return calls.call(question, null);
  }

  /** Opens a session, or throws if it is refused. During an outage it opens with the next link. */
  public ClientSession openSession(Settlement settlement) throws JMSException {
    ClientSession session;
    Request request;
    synchronized (monitor) {
      checkAlive();
      session = new ClientSession(this, settlement);
      sessions.add(session);
      request = isUp() ? session.open() : null;
    }
    if (await(request) instanceof Refused refused) {
      throw Errors.of(refused.refusal());
    }
    return session;
  }

  /** Lets messages be handed to the application. */
  public void start() {
    synchronized (monitor) {
      started = true;
      sessions.forEach(session -> session.intake.changed());
    }
  }

  /** Hands over no more messages, and waits for the listeners that are running. */
  public void stop() {
    List<ClientSession> all;
    synchronized (monitor) {
      started = false;
      all = List.copyOf(sessions);
      all.forEach(session -> session.intake.stopped());
    }
    all.forEach(session -> session.hand.awaitEmpty(null));
  }

  /** The first step of closing: from now on, nobody waits for a lost link to come back. */
  public void stopReconnecting() {
    synchronized (monitor) {
      closing = true;
      if (!isUp()) {
        fail(closed());
      }
    }
  }

  /** Takes leave of the queue manager. Call it once, after closing the sessions. */
  public void close() {
    Request goodbye = null;
    synchronized (monitor) {
      if (isUp()) {
        goodbye = requests.open();
        write(new Goodbye(goodbye.number));
      }
    }
    await(goodbye);
    fail(closed());
    if (Undeployment.isPossible()) {
      awaitReconnectionEnd();
    }
    SharedLoop.release(sockets);
  }

  /** The thread has been interrupted, but a dial that is under way can outlast this wait. */
  private void awaitReconnectionEnd() {
    Thread thread;
    synchronized (monitor) {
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

  boolean isUp() {
    return current != null;
  }

  /** Notes why calls cannot get through, for those that give up. */
  void obstructedBy(Refusal why) {
    lastObstacle = why.text();
  }

  /** Logs that something cannot be restored yet, once for each cause. */
  void warnOfRetry(String what, Refusal why) {
    if (!why.text().equals(lastObstacle)) {
      LOG.warn(
          "{} on {} cannot be restored yet, and will be tried again: {}",
          what,
          settings,
          why.forLog());
    }
    obstructedBy(why);
  }

  String lastObstacle() {
    return lastObstacle;
  }

  boolean isClosing() {
    return closing;
  }

  boolean isStarted() {
    return started;
  }

  /** A number for a session or a consumer. */
  int nextNumber() {
    lastNumber = lastNumber % Integer.MAX_VALUE + 1;
    return lastNumber;
  }

  /** Queues a frame, which leaves with the next frame that is flushed. */
  void writeQuietly(Frame frame) {
    Dialer.Greeted up = current;
    if (up != null) {
      up.link().write(frame);
    }
  }

  /** Queues a frame. The caller flushes after it leaves the monitor. */
  void write(Frame frame) {
    writeQuietly(frame);
    unflushed = true;
  }

  void flush(boolean now) {
    Dialer.Greeted up = current;
    if (unflushed && up != null) {
      unflushed = false;
      if (now) {
        up.link().flushNow();
      } else {
        up.link().flush();
      }
    }
  }

  /** Flushes, and waits for a request if there is one. Null means that no answer came. */
  @Nullable ManagerFrame await(@Nullable Request request) {
    flush(true);
    return request == null ? null : request.await();
  }

  /** Runs a task on the shared loop, under the monitor, and sends what it wrote. */
  void later(Runnable task, long delayMs) {
    if (!isAlive()) {
      return; // The loop may have stopped.
    }
    Runnable guarded =
        () -> {
          synchronized (monitor) {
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

  /** Takes in a batch of frames, on the thread that read them, and lists the threads to wake. */
  void process(Wire wire, List<ManagerFrame> frames, List<Thread> toWake) {
    synchronized (monitor) {
      if (isCurrent(wire)) {
        monitor.postponeInto(toWake);
        try {
          frames.forEach(this::process);
        } finally {
          monitor.postponeInto(null);
        }
      }
    }
  }

  private void process(ManagerFrame frame) {
    if (frame instanceof Deliver delivery) {
      inboxes.arrived(delivery);
    } else if (frame instanceof ConsumerEnded ended) {
      inboxes.ended(ended);
      flush(false);
    } else if (frame instanceof Inhibited inhibited) {
      inboxes.inhibited(inhibited);
    } else if (frame instanceof Stale) {
      routes.forget();
    } else {
      requests.answer(frame);
    }
  }

  void skipped(Wire wire, SkippedDelivery delivery) {
    synchronized (monitor) {
      if (isCurrent(wire)) {
        inboxes.skipped(delivery);
      }
    }
  }

  private boolean isCurrent(Wire wire) {
    Dialer.Greeted up = current;
    return up != null && up.wire() == wire;
  }

  /**
   * Takes a link on, and restores on it what the connection had.
   *
   * @return false if the connection was closed meanwhile
   * @throws Refusal if the link has ended already
   */
  boolean attach(Dialer.Greeted greeted) {
    synchronized (monitor) {
      if (!isAlive()) {
        greeted.link().close();
        return false;
      }
      Refusal end = greeted.wire().end();
      if (end != null) {
        throw end;
      }
      reconnection = null;
      welcome = greeted.welcome();
      clock.set(greeted.clock());
      current = greeted;
      monitor.waitOn(greeted.link());
      temporaries.restore();
      sessions.forEach(ClientSession::reopen);
      changes.raise();
    }
    flush(true);
    return true;
  }

  void lost(Wire wire, Refusal why) {
    synchronized (monitor) {
      if (!isCurrent(wire)) {
        return;
      }
      obstructedBy(why);
      if (why.reason().kind() != Reason.Kind.CONNECTION) {
        sessions.forEach(session -> session.outbox.cutOffBy(why));
      }
      if (closing || settings.reconnectMs() == 0 || !Reconnection.canMend(why)) {
        fail(why);
      } else {
        detach();
        reconnection = Reconnection.start(this, dialer, why);
      }
    }
  }

  private void detach() {
    Dialer.Greeted up = current;
    if (up != null) {
      current = null;
      up.link().close();
      inboxes.clear();
      routes.forget();
      sessions.forEach(ClientSession::linkLost);
      requests.linkLost();
      clock.linkLost();
    }
  }

  /** Ends the connection for good. */
  void fail(Refusal why) {
    synchronized (monitor) {
      if (!isAlive()) {
        return;
      }
      failure = why;
      detach();
      sessions.forEach(session -> session.abandon(why));
      changes.raise();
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
