package io.postern.transport.net;

import io.postern.transport.Reason;
import io.postern.transport.frame.Frame;
import java.net.InetAddress;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * One end of a transport inside a JVM: frames cross as they are, with no encoding. Both listeners
 * run on the queue manager's thread. Any thread may write; the monitor guards what is queued.
 */
public final class VmTransport implements Transport {
  private final Executor loop;
  private final Runnable deliver = this::deliver;
  private final VmTransport other;
  private @Nullable Listener listener;
  private List<Frame> queued = new ArrayList<>();
  private boolean flushScheduled;
  private boolean closed;

  private VmTransport(Executor loop, @Nullable VmTransport other) {
    this.loop = loop;
    this.other = other != null ? other : new VmTransport(loop, this);
  }

  /** Joins two listeners, and returns the first one's end. The loop's own thread must call it. */
  public static Transport join(
      Executor loop, Function<Transport, Listener> near, Function<Transport, Listener> far) {
    VmTransport transport = new VmTransport(loop, null);
    transport.listener = near.apply(transport);
    transport.other.listener = far.apply(transport.other);
    return transport;
  }

  @Override
  public synchronized void write(Frame frame) {
    if (!closed) {
      queued.add(frame);
    }
  }

  @Override
  public void flush() {
    synchronized (this) {
      if (flushScheduled || queued.isEmpty()) {
        return;
      }
      flushScheduled = true;
    }
    onLoop(deliver);
  }

  private void deliver() {
    List<Frame> frames;
    synchronized (this) {
      flushScheduled = false;
      frames = queued;
      queued = new ArrayList<>();
    }
    Listener receiver = other.listener;
    if (receiver != null) {
      frames.forEach(receiver::received);
      receiver.readComplete();
    }
  }

  @Override
  public void establish(int heartbeatMs) {}

  @Override
  public @Nullable InetAddress peerAddress() {
    return null;
  }

  @Override
  public String peer() {
    return "vm";
  }

  @Override
  public void close() {
    onLoop(
        () -> {
          deliver();
          end();
          other.end();
        });
  }

  private void end() {
    synchronized (this) {
      closed = true;
      queued.clear();
    }
    Listener last = listener;
    listener = null;
    if (last != null) {
      last.closed(Reason.CONNECTION_BROKEN.because("The in-VM connection was closed"));
    }
  }

  private void onLoop(Runnable task) {
    try {
      loop.execute(task);
    } catch (RejectedExecutionException loopStopped) {
      // The queue manager closed every transport, and told both ends, before its loop stopped.
      synchronized (this) {
        closed = true;
      }
    }
  }
}
