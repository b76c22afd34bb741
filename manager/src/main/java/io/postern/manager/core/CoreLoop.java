package io.postern.manager.core;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.netty.channel.EventLoop;
import io.postern.manager.state.DurableState;
import io.postern.manager.state.Log;
import io.postern.manager.turn.ResettableTimer;
import io.postern.store.Journal;
import io.postern.transport.Reason;
import io.postern.transport.Refusal;
import io.postern.transport.frame.Frame;
import io.postern.transport.frame.ManagerFrame.Refused;
import io.postern.transport.net.Sockets;
import io.postern.transport.net.Tls;
import io.postern.transport.net.Transport;
import io.postern.transport.net.VmTransport;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeoutException;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs a core on one event loop. Without I/O threads that loop also serves the sockets, so a frame
 * reaches the core with no hand-off. Anything that the core throws is a broken invariant, and stops
 * it for good: the open write batch is never submitted.
 *
 * <p>Any thread may call it, unless a method says otherwise. The loop owns the fields.
 */
public final class CoreLoop implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(CoreLoop.class);

  private final Journal journal;
  private final Sockets sockets;
  private final EventLoop loop;
  private final SystemHost host;
  private final ConnectionLimit limit;
  private final Set<Transport> transports = new HashSet<>();
  private final CompletableFuture<@Nullable Throwable> stopped = new CompletableFuture<>();
  private final Set<Runnable> onStop = ConcurrentHashMap.newKeySet();
  private final Runnable turn = this::turn;
  private final Tls tls;
  private final Core core;
  private Runnable onDisconnect = () -> {};

  /** Other threads request a turn too, when they release or ask for memory. */
  private volatile boolean turnRequested;

  private boolean quiescing;
  private volatile boolean halted;
  private @Nullable Future<?> timer;
  private @Nullable Future<?> submitTimer;
  private long timerDueNs;

  /** Recovers a journal, which this then owns, on the calling thread. */
  public CoreLoop(Journal journal, CoreSettings settings, Tls tls, int ioThreads)
      throws IOException {
    this.tls = tls;
    this.journal = journal;
    sockets = Sockets.preferNative("postern-core", ioThreads, settings.budget());
    loop = sockets.loop();
    limit = new ConnectionLimit(settings.budget(), tls.serves());
    host = new SystemHost(this, sockets, tls);
    try {
      core =
          new Core(
              new Log(DurableState.load(journal, new JournalEvents()), journal, settings.budget()),
              host,
              settings);
    } catch (IOException | RuntimeException e) {
      release();
      throw e;
    }
    settings.budget().onChange(this::requestTurn);
  }

  /**
   * Asks the core something, and waits for the answer and for all that led to it to be durable.
   *
   * @param question gives its answer to the consumer, in this turn or a later one
   */
  public <T> T ask(BiConsumer<Core, Consumer<T>> question) {
    CompletableFuture<T> answer = new CompletableFuture<>();
    Consumer<T> reply = value -> core.whenDurable(() -> answer.complete(value));
    return await(answer, () -> question.accept(core, reply));
  }

  /** Opens an in-VM transport. */
  public Transport connect(Function<Transport, Transport.Listener> listeners) {
    CompletableFuture<Transport> transport = new CompletableFuture<>();
    return await(
        transport, () -> transport.complete(VmTransport.join(loop, listeners, this::accept)));
  }

  private <T> T await(CompletableFuture<T> answer, Runnable task) {
    Runnable giveUp = () -> answer.completeExceptionally(notRunning());
    onStop.add(giveUp);
    try {
      if (stopped.isDone()) {
        giveUp.run();
      }
      submit(task);
      return answer.join();
    } catch (CompletionException e) {
      throw e.getCause() instanceof Refusal refusal ? refusal : e;
    } finally {
      onStop.remove(giveUp);
    }
  }

  private static Refusal notRunning() {
    return Reason.Q_MGR_NOT_AVAILABLE.because("The queue manager has stopped");
  }

  /** Takes TCP connections until the core stops, and returns the address that it got. */
  public InetSocketAddress listen(InetSocketAddress address) throws IOException {
    return sockets.listen(address, tls.serves() ? tls : null, this::accept);
  }

  /** Completes once the core has stopped: with null after a close, and otherwise with the fault. */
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
        if (sockets.isStopping() && !halted) {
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
    submit(
        () -> {
          ResettableTimer timer = new ResettableTimer(core.scheduler(), task);
          onDisconnect =
              () -> {
                timer.cancel();
                timer.scheduleWithin(delayMs);
              };
        });
  }

  /** Whether no transport is open. Only the loop may ask. */
  public boolean isIdle() {
    return transports.isEmpty();
  }

  private Transport.Listener accept(Transport transport) {
    try {
      limit.admit(transport);
    } catch (Refusal refusal) {
      transport.write(Refused.of(Frame.NO_REQUEST, refusal));
      transport.close();
      return new RejectedListener();
    }
    return new GuardedListener(transport, core.accept(transport), () -> limit.release(transport));
  }

  /** Registers an outbound transport. Only the loop may call it. */
  Transport.Listener connected(
      Transport transport, Function<Transport, Transport.Listener> listeners) {
    requestTurn();
    return new GuardedListener(transport, listeners.apply(transport), () -> {});
  }

  void fail(Throwable fault) {
    submit(() -> halt(fault));
  }

  void submit(Runnable task) {
    try {
      loop.execute(() -> run(task));
    } catch (RejectedExecutionException alreadyStopped) {
      LOG.trace("A task came after the loop had stopped", alreadyStopped);
    }
  }

  private void run(Runnable task) {
    if (!halted) {
      try {
        task.run();
        requestTurn();
      } catch (Throwable fault) {
        halt(fault);
      }
    }
  }

  /** The loop runs its tasks after it has read every ready socket, so one turn serves them all. */
  private void requestTurn() {
    if (!turnRequested && !halted) {
      turnRequested = true;
      loop.execute(turn);
    }
  }

  private void turn() {
    turnRequested = false;
    if (!halted) {
      try {
        limit.refillReserve();
        wakeWithin(core.turn());
        submitWithin(core.submitWaitNs());
      } catch (Throwable fault) {
        halt(fault);
      }
    }
  }

  /** Even a turn that is due at once goes by a timer, which lets the sockets be read first. */
  private void wakeWithin(long delayMs) {
    if (delayMs == Long.MAX_VALUE) {
      return;
    }
    long dueNs = System.nanoTime() + MILLISECONDS.toNanos(delayMs);
    if (timer != null) {
      // Delays come in whole milliseconds, so the same timer can seem a little earlier each turn.
      if (timerDueNs - dueNs < (delayMs == 0 ? 1 : MILLISECONDS.toNanos(1))) {
        return;
      }
      timer.cancel(false);
    }
    timerDueNs = dueNs;
    timer =
        loop.schedule(
            () -> {
              timer = null;
              turn();
            },
            delayMs,
            MILLISECONDS);
  }

  private void submitWithin(long waitNs) {
    if (submitTimer != null) {
      submitTimer.cancel(false);
    }
    submitTimer = waitNs == Long.MAX_VALUE ? null : loop.schedule(turn, waitNs, NANOSECONDS);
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
    for (Transport transport : List.copyOf(transports)) {
      transport.write(Refused.of(Frame.NO_REQUEST, why));
      transport.close();
    }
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
    Throwable outcome = fault;
    try {
      release();
    } catch (IOException | RuntimeException | Error e) {
      outcome = fault != null ? fault : e;
      LOG.error("The journal did not close cleanly", e);
    } finally {
      announceStop(outcome);
    }
  }

  private void announceStop(@Nullable Throwable outcome) {
    stopped.complete(outcome);
    onStop.forEach(Runnable::run);
  }

  private void release() throws IOException {
    sockets.close();
    host.close();
    journal.close();
  }

  /** Stops taking input, answers the requests in progress, and then stops. */
  @Override
  public void close() {
    submit(
        () -> {
          quiescing = true;
          core.whenDurable(() -> submit(() -> halt(null)));
        });
    stopped.join();
  }

  /** Wraps a listener, to halt on any exception and to request a turn after each event. */
  private final class GuardedListener implements Transport.Listener {
    private final Transport transport;
    private final Transport.Listener listener;
    private final Runnable onClose;

    GuardedListener(Transport transport, Transport.Listener listener, Runnable onClose) {
      this.onClose = onClose;
      this.transport = transport;
      this.listener = listener;
      transports.add(transport);
      if (halted) {
        transport.close();
      }
    }

    @Override
    public void received(Frame frame) {
      if (!halted && !quiescing) {
        try {
          listener.received(frame);
          requestTurn();
        } catch (Throwable fault) {
          halt(fault);
        }
      }
    }

    @Override
    public void skipped(Frame frame, int messageBytes, Refusal why) {
      if (!quiescing) {
        run(() -> listener.skipped(frame, messageBytes, why));
      }
    }

    @Override
    public void drained() {
      run(listener::drained);
    }

    @Override
    public void readComplete() {
      run(listener::readComplete);
    }

    @Override
    public void closed(Refusal why) {
      transports.remove(transport);
      onClose.run();
      run(() -> listener.closed(why));
      run(onDisconnect);
    }
  }

  /** Ignores a transport that has been refused. */
  private static final class RejectedListener implements Transport.Listener {
    @Override
    public void received(Frame frame) {}

    @Override
    public void closed(Refusal why) {}
  }

  private final class JournalEvents implements Journal.JournalListener {
    @Override
    public void advanced() {
      try {
        loop.execute(turn);
      } catch (RejectedExecutionException alreadyStopped) {
        LOG.trace("The journal advanced after the loop had stopped", alreadyStopped);
      }
    }

    @Override
    public void failed(Throwable cause) {
      fail(cause);
    }
  }
}
