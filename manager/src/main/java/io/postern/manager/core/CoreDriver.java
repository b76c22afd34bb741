package io.postern.manager.core;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.netty.channel.EventLoop;
import io.postern.manager.state.DurableState;
import io.postern.store.Journal;
import io.postern.transport.Reason;
import io.postern.transport.Refusal;
import io.postern.transport.frame.Frame;
import io.postern.transport.frame.ManagerFrame.Refused;
import io.postern.transport.net.Sockets;
import io.postern.transport.net.Tls;
import io.postern.transport.net.Transport;
import java.io.IOException;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs one core on the event loop: passes it all its input, and gives it a turn after each input
 * and when a timer is due. Once the core is closed, nothing more reaches it. Anything that the core
 * throws is a broken invariant, and is reported as a fault.
 *
 * <p>Owned by the loop, unless a method says otherwise.
 */
final class CoreDriver {
  private static final Logger LOG = LoggerFactory.getLogger(CoreDriver.class);

  private final EventLoop loop;
  private final Journal journal;
  private final SystemHost host;
  private final Core core;
  private final Runnable beforeTurn;
  private final Consumer<Throwable> onFault;
  private final Runnable turn = this::turn;
  private volatile boolean turnRequested;
  private volatile boolean closed;
  private boolean quiescing;
  private @Nullable Future<?> timer;
  private @Nullable Future<?> submitTimer;
  private long timerDueNs;

  /** Builds and activates the core, on any thread. {@code onFault} must close this. */
  CoreDriver(
      DurableState state,
      Journal journal,
      CoreSettings settings,
      Sockets sockets,
      Tls tls,
      Runnable beforeTurn,
      Consumer<Throwable> onFault) {
    this.journal = journal;
    this.beforeTurn = beforeTurn;
    this.onFault = onFault;
    loop = sockets.loop();
    host = new SystemHost(this, sockets, tls);
    core = new Core(state, journal, host, settings);
    core.activate();
  }

  /** Passes on the answer once all that led to it is durable. */
  <T> void ask(BiConsumer<Core, Consumer<T>> question, Consumer<T> answered) {
    question.accept(core, value -> core.whenDurable(() -> answered.accept(value)));
  }

  /** Any thread may call it. */
  void tell(Consumer<Core> task) {
    submit(() -> task.accept(core));
  }

  Transport.Listener accept(Transport transport, Runnable onClose) {
    return new GuardedListener(core.accept(transport), onClose);
  }

  /** Takes an outbound transport that the core asked for. */
  Transport.Listener connected(
      Transport transport, Function<Transport, Transport.Listener> listeners) {
    if (closed) {
      return refuse(transport, Reason.Q_MGR_QUIESCING.because("The queue manager is stopping"));
    }
    requestTurn();
    return new GuardedListener(listeners.apply(transport), () -> {});
  }

  static Transport.Listener refuse(Transport transport, Refusal why) {
    transport.write(Refused.of(Frame.NO_REQUEST, why));
    transport.close();
    return new RejectedListener();
  }

  /** Any thread may call it. */
  static void execute(EventLoop loop, Runnable task) {
    try {
      loop.execute(task);
    } catch (RejectedExecutionException alreadyStopped) {
      LOG.trace("A task came after the loop had stopped", alreadyStopped);
    }
  }

  /** Runs a task as input to the core. Any thread may call it. */
  void submit(Runnable task) {
    execute(loop, () -> run(task));
  }

  /** Any thread may call it. */
  void fail(Throwable fault) {
    submit(() -> onFault.accept(fault));
  }

  /** Any thread may call it. */
  void journalAdvanced() {
    execute(loop, turn);
  }

  private void run(Runnable task) {
    if (!closed) {
      try {
        task.run();
        requestTurn();
      } catch (Throwable fault) {
        onFault.accept(fault);
      }
    }
  }

  /**
   * The loop runs its tasks after it has read every ready socket, so one turn serves them all. Any
   * thread may call it.
   */
  void requestTurn() {
    if (!turnRequested && !closed) {
      turnRequested = true;
      execute(loop, turn);
    }
  }

  private void turn() {
    turnRequested = false;
    if (!closed) {
      try {
        beforeTurn.run();
        wakeWithin(core.turn());
        submitWithin(core.submitWaitNs());
      } catch (Throwable fault) {
        onFault.accept(fault);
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

  /** Takes no more frames, and runs a task once those that it has taken are durable. */
  void quiesce(Runnable then) {
    quiescing = true;
    core.whenDurable(then);
  }

  void close(Refusal why) {
    closed = true;
    // A timer would keep the core's memory reachable.
    if (timer != null) {
      timer.cancel(false);
    }
    submitWithin(Long.MAX_VALUE);
    core.close(why);
  }

  /** Ends the worker threads and closes the journal. It waits, so the loop must not call it. */
  void release() throws IOException {
    host.close();
    journal.close();
  }

  /** Wraps a listener, to report any exception and to request a turn after each event. */
  private final class GuardedListener implements Transport.Listener {

    private final Transport.Listener listener;
    private final Runnable onClose;

    GuardedListener(Transport.Listener listener, Runnable onClose) {
      this.listener = listener;
      this.onClose = onClose;
    }

    @Override
    public void received(Frame frame) {
      if (!closed && !quiescing) {
        try {
          listener.received(frame);
          requestTurn();
        } catch (Throwable fault) {
          onFault.accept(fault);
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

      onClose.run();
      run(() -> listener.closed(why));
    }
  }

  /** Ignores a transport that has been refused. */
  private static final class RejectedListener implements Transport.Listener {
    @Override
    public void received(Frame frame) {}

    @Override
    public void closed(Refusal why) {}
  }
}
