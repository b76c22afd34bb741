package io.postern.manager.core;

import static java.util.concurrent.TimeUnit.DAYS;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.netty.channel.EventLoop;
import io.postern.manager.replica.Group;
import io.postern.manager.replica.Redirector;
import io.postern.manager.security.FollowerLogins;
import io.postern.manager.security.StopSwitch;
import io.postern.manager.state.DurableState;
import io.postern.store.Journal;
import io.postern.transport.Reason;
import io.postern.transport.Refusal;
import io.postern.transport.frame.ConnectionFrame.Hello;
import io.postern.transport.memory.MemoryBudget;
import io.postern.transport.net.PortProtocol;
import io.postern.transport.net.ProtocolAdapter;
import io.postern.transport.net.Sockets;
import io.postern.transport.net.Tls;
import io.postern.transport.net.Transport;
import io.postern.transport.net.VmTransport;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.ServiceLoader;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The event loop and the port of a queue manager. They outlive any one core: a {@link CoreDriver}
 * runs the core that is active, and while there is none, callers are refused. A fault of the core
 * or of the journal stops everything for good.
 *
 * <p>Any thread but the loop's may call it, unless a method says otherwise. Calls of {@link
 * #activate}, {@link #deactivate} and {@link #close} must not overlap.
 */
public final class CoreLoop implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(CoreLoop.class);

  private final Sockets sockets;
  private final EventLoop loop;
  private final Tls tls;
  private final ConnectionLimit limit;
  private final CompletableFuture<@Nullable Throwable> stopped = new CompletableFuture<>();
  private final Set<CompletableFuture<?>> awaited = ConcurrentHashMap.newKeySet();
  private volatile @Nullable CoreDriver active;

  /** The active core, once it takes callers. */
  private volatile @Nullable CoreDriver serving;

  private volatile @Nullable Group group;
  private volatile BiConsumer<Transport, Hello> onStop = (transport, hello) -> {};
  private volatile Runnable onDisconnect = () -> {};
  private volatile boolean halted;
  private final AtomicBoolean finishing = new AtomicBoolean();
  private @Nullable Future<?> idleTimer;

  /** Starts the loop. With zero {@code ioThreads}, it serves the sockets itself. */
  public CoreLoop(MemoryBudget budget, Tls tls, int ioThreads) {
    this.tls = tls;
    sockets = Sockets.preferNative("postern-core", ioThreads, budget);
    loop = sockets.loop();
    limit = new ConnectionLimit(budget, tls.serves());
    budget.onChange(() -> ifActive(CoreDriver::requestTurn));
    if (tls.hasStores()) {
      warnOfExpiry();
    }
  }

  private void warnOfExpiry() {
    tls.expiryWarnings(Instant.now()).forEach(warning -> LOG.warn("{}", warning));
    loop.schedule(this::warnOfExpiry, 1, DAYS);
  }

  /** The keys that the queue manager was started with. */
  public Tls tls() {
    return tls;
  }

  /** The listener to load a journal with, if a core of this loop will write to it. */
  public Journal.JournalListener journalListener() {
    return new JournalEvents();
  }

  /**
   * Builds and activates a core on the calling thread, and then runs it. Once this has returned,
   * the loop owns the state and the journal.
   */
  public void activate(DurableState state, Journal journal, CoreSettings settings) {
    serving = start(state, journal, settings);
  }

  /**
   * The same, where the port is already open: callers are refused until the core has answered a
   * first question, as by {@link #ask}. The loop then passes on that answer.
   */
  public <T> void activate(
      DurableState state,
      Journal journal,
      CoreSettings settings,
      BiConsumer<Core, Consumer<T>> question,
      Consumer<T> answered) {
    CoreDriver driver = start(state, journal, settings);
    driver.submit(
        () ->
            driver.ask(
                question,
                answer -> {
                  serving = driver;
                  answered.accept(answer);
                }));
  }

  private CoreDriver start(DurableState state, Journal journal, CoreSettings settings) {
    if (active != null) {
      throw new IllegalStateException("A core is active already");
    }
    CoreDriver driver =
        new CoreDriver(state, journal, settings, sockets, tls, limit::refillReserve, this::halt);
    active = driver;

    driver.requestTurn();
    return driver;
  }

  /**
   * Has the core take no more input, and waits for the answers in progress, but no longer than
   * this: a leader may have lost its majority.
   */
  public void quiesce(int timeoutMs) {
    await(
        (driver, done) -> {
          driver.quiesce(() -> done.complete(true));
          loop.schedule(() -> done.complete(false), timeoutMs, MILLISECONDS);
        });
  }

  /** Closes the core at once, and then its journal. The port stays open. */
  public void deactivate() throws IOException {
    CoreDriver dropped =
        await(
            (driver, done) -> {
              active = null;
              serving = null;
              driver.close(notActive());
              done.complete(driver);
            });
    failAwaited();
    dropped.release();
  }

  /**
   * Asks the core something, and waits for the answer and for all that led to it to be durable.
   *
   * @param question gives its answer to the consumer, in this turn or a later one
   */
  public <T> T ask(BiConsumer<Core, Consumer<T>> question) {
    return await((driver, answer) -> driver.ask(question, answer::complete));
  }

  /** While no core takes callers, they are told who leads this group. */
  public void redirectTo(Group replicas, StopSwitch stopSwitch, FollowerLogins logins) {
    onStop = (transport, hello) -> stopSwitch.request(transport, hello, logins);
    group = replicas;
  }

  /** Gives the core a task, if there is one, and does not wait. Any thread may call it. */
  public void tell(Consumer<Core> task) {
    ifActive(driver -> driver.tell(task));
  }

  /** Runs a task on the loop, unless that has stopped. Any thread may call it. */
  public void execute(Runnable task) {
    CoreDriver.execute(loop, task);
  }

  /** Opens an in-VM transport. */
  public Transport connect(Function<Transport, Transport.Listener> listeners) {
    return await(
        (driver, joined) -> joined.complete(VmTransport.join(loop, listeners, this::accept)));
  }

  @SuppressWarnings("CollectionUndefinedEquality") // Each future is equal only to itself.
  private <T> T await(BiConsumer<CoreDriver, CompletableFuture<T>> task) {
    CompletableFuture<T> answer = new CompletableFuture<>();
    awaited.add(answer);
    try {
      CoreDriver driver = active;
      if (driver == null || stopped.isDone()) {
        throw notActive();
      }
      driver.submit(() -> task.accept(driver, answer));
      return answer.join();
    } catch (CompletionException e) {
      throw e.getCause() instanceof Refusal refusal ? refusal : e;
    } finally {
      awaited.remove(answer);
    }
  }

  private void ifActive(Consumer<CoreDriver> action) {
    CoreDriver driver = active;
    if (driver != null) {
      action.accept(driver);
    }
  }

  private void failAwaited() {
    awaited.forEach(answer -> answer.completeExceptionally(notActive()));
  }

  private Refusal notActive() {
    Group replicas = group;
    return replicas == null || halted || stopped.isDone()
        ? Reason.Q_MGR_NOT_AVAILABLE.because("The queue manager has stopped")
        : Redirector.refusal(replicas.status());
  }

  /** Takes TCP connections until the loop stops, and returns the address that it got. */
  public InetSocketAddress listen(InetSocketAddress address, @Nullable PortProtocol other)
      throws IOException {
    List<ProtocolAdapter.Factory> adapters = new ArrayList<>();
    ServiceLoader.load(ProtocolAdapter.Factory.class, CoreLoop.class.getClassLoader())
        .forEach(adapters::add);
    return sockets.listen(address, tls.serves() ? tls : null, other, adapters, this::accept);
  }

  /** Completes once the loop has stopped: with null after a close, and otherwise with the fault. */
  public CompletableFuture<@Nullable Throwable> stopped() {
    return stopped;
  }

  /**
   * Waits for {@link #stopped}. An error that Netty meets outside the core, such as an exhausted
   * heap, can end the loop's thread without a word, so this looks at the thread now and then.
   */
  public @Nullable Throwable awaitStop() {
    boolean interrupted = false;
    while (!stopped.isDone()) {
      try {
        stopped.get(1, SECONDS);
      } catch (InterruptedException e) {
        interrupted = true;
      } catch (ExecutionException | TimeoutException notYet) {
        if (sockets.isStopping()) {
          finish(new IllegalStateException("A thread of the queue manager has ended"));
        }
      }
    }
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
    return stopped.join();
  }

  /** Runs a task on the loop each time that this long has passed since a transport last closed. */
  public void whenIdle(int delayMs, Runnable task) {
    onDisconnect =
        () -> {
          if (idleTimer != null) {
            idleTimer.cancel(false);
          }
          idleTimer = halted ? null : loop.schedule(task, delayMs, MILLISECONDS);
        };
  }

  /** Whether no caller is connected. Only the loop may ask. */
  public boolean isIdle() {
    return limit.isEmpty();
  }

  private Transport.Listener accept(Transport transport) {
    CoreDriver driver = serving;
    Group replicas = group;
    try {
      if ((driver == null && replicas == null) || halted) {
        throw notActive();
      }
      limit.admit(transport);
    } catch (Refusal refusal) {
      return CoreDriver.refuse(transport, refusal);
    }
    Runnable onClose =
        () -> {
          limit.release(transport);
          onDisconnect.run();
        };
    return driver != null
        ? driver.accept(transport, onClose)
        : new Redirector(
            transport,
            Objects.requireNonNull(replicas),
            hello -> onStop.accept(transport, hello),
            onClose);
  }

  private void halt(@Nullable Throwable fault) {
    if (halted) {
      return;
    }
    halted = true;
    try {
      closeAllAndFinish(fault);
    } catch (RuntimeException | Error failed) {
      // Stopping needs memory and a thread, and can fail too. Waiting threads must still be woken.
      announceStop(fault != null ? fault : failed);
    }
  }

  private void closeAllAndFinish(@Nullable Throwable fault) {
    if (fault != null) {
      LOG.error("The queue manager stops, to keep what it has confirmed", fault);
    }
    Refusal why =
        Reason.Q_MGR_QUIESCING.because(
            "The queue manager is stopping" + (fault == null ? "" : " after a fault"));
    ifActive(driver -> driver.close(why));
    // The transports' own tasks come first, so that the refusals leave before the sockets close.
    loop.execute(
        () -> {
          try {
            new Thread(() -> finish(fault), "postern-closer").start();
          } catch (OutOfMemoryError noThread) {
            announceStop(fault != null ? fault : noThread);
          }
        });
  }

  private void finish(@Nullable Throwable fault) {
    if (finishing.getAndSet(true)) {
      return;
    }
    Throwable outcome = fault;
    try {
      sockets.close();
      CoreDriver driver = active;
      if (driver != null) {
        driver.release();
      }
    } catch (IOException | RuntimeException | Error e) {
      outcome = fault != null ? fault : e;
      LOG.error("The journal did not close cleanly", e);
    } finally {
      announceStop(outcome);
    }
  }

  private void announceStop(@Nullable Throwable outcome) {
    stopped.complete(outcome);
    failAwaited();
  }

  /** Stops taking input, answers the requests in progress, and then stops. */
  @Override
  public void close() {
    try {
      await((driver, done) -> driver.quiesce(() -> done.complete(true)));
    } catch (Refusal noCore) {
      LOG.trace("There was no core to wait for", noCore);
    }
    CoreDriver.execute(loop, () -> halt(null));
    stopped.join();
  }

  private final class JournalEvents implements Journal.JournalListener {
    @Override
    public void advanced() {
      ifActive(CoreDriver::journalAdvanced);
    }

    @Override
    public void failed(Throwable cause) {
      CoreDriver.execute(loop, () -> halt(cause));
    }
  }
}
