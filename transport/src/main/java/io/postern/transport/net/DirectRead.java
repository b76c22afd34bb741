package io.postern.transport.net;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import java.io.IOException;
import java.nio.channels.ClosedSelectorException;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.SocketChannel;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Lets an application thread that keeps waiting on a socket read it directly. An answer then wakes
 * that thread without passing through the event loop, which nearly halves a round trip on a fast
 * network.
 *
 * <p>The event loop does not read during such a lease. So the lease ends as soon as a second thread
 * waits, or when nothing has been read for a moment. Any thread may call this class. Its monitor
 * guards its state, and is held during a direct read.
 */
final class DirectRead implements WaitStrategy {
  /** A thread gets the lease after this many consecutive waits within {@link #STREAK_NS}. */
  private static final int STREAK = 16;

  private static final long STREAK_NS = 64_000_000;
  private static final int IDLE_CHECK_MS = 5;
  private static final int READ_BYTES = 128 * 1024;

  private final Channel channel;
  private final SocketChannel socket;
  private final ReadGate readGate;
  private final FrameReader reader;
  private final Runnable readComplete;
  private volatile @Nullable Lease lease;
  private @Nullable Thread lastWaiter;
  private int streak;
  private long streakBeganNs;
  private int parked;

  /** One thread's right to read the socket. */
  private static final class Lease {
    final Thread thread;
    final Selector selector;
    final ByteBuf buffer;
    boolean readSinceCheck = true;

    Lease(Thread thread, Selector selector, ByteBuf buffer) {
      this.thread = thread;
      this.selector = selector;
      this.buffer = buffer;
    }
  }

  DirectRead(
      Channel channel,
      SocketChannel socket,
      ReadGate readGate,
      FrameReader reader,
      Runnable readComplete) {
    this.channel = channel;
    this.socket = socket;
    this.readGate = readGate;
    this.reader = reader;
    this.readComplete = readComplete;
    channel.closeFuture().addListener(closed -> end());
  }

  @Override
  public void park(long nanos, BooleanSupplier isOver) {
    Thread thread = Thread.currentThread();
    Lease held = lease;
    if (held == null || !held.thread.equals(thread)) {
      held = beginWait(thread);
    }
    if (held != null) {
      readOrWait(held, nanos);
      return;
    }
    PLAIN.park(nanos, isOver);
    synchronized (this) {
      parked--;
    }
  }

  @Override
  public void unpark(Thread thread) {
    PLAIN.unpark(thread);
    Lease held = lease;
    if (held != null && held.thread.equals(thread)) {
      held.selector.wakeup();
    }
  }

  /** Counts a thread as parked, unless it has just been granted the lease. */
  private synchronized @Nullable Lease beginWait(Thread thread) {
    Lease held = lease;
    if (held != null && held.thread.equals(thread)) {
      return held;
    }
    end();
    if (++parked > 1 || !thread.equals(lastWaiter)) {
      lastWaiter = thread;
      streak = 0;
    } else if (++streak % STREAK == 0) {
      long nowNs = System.nanoTime();
      if (streak > STREAK && nowNs - streakBeganNs < STREAK_NS) {
        Sockets.runOn(channel, () -> grantLease(thread));
      }
      streakBeganNs = nowNs;
    }
    return null;
  }

  private synchronized void grantLease(Thread thread) {
    boolean alone = thread.equals(lastWaiter) && streak > STREAK;
    if (lease != null || !alone || !channel.isActive() || reader.needsMemory()) {
      return;
    }
    Lease granted;
    try {
      granted = new Lease(thread, Selector.open(), channel.alloc().directBuffer(READ_BYTES));
    } catch (IOException outOfDescriptors) {
      return; // The loop goes on reading, which is only slower.
    }
    readGate.pause(true);
    lease = granted;
    try {
      socket.register(granted.selector, SelectionKey.OP_READ);
    } catch (IOException closed) {
      end();
    }
    // The thread must notice the lease, whether it is parked now or about to park.
    unpark(thread);
    endIfIdle(granted);
  }

  private synchronized void endIfIdle(Lease granted) {
    if (granted.equals(lease) && granted.readSinceCheck) {
      granted.readSinceCheck = false;
      channel.eventLoop().schedule(() -> endIfIdle(granted), IDLE_CHECK_MS, MILLISECONDS);
    } else if (granted.equals(lease)) {
      end();
    }
  }

  private void readOrWait(Lease held, long nanos) {
    try {
      // The idle check ends a longer wait. A selector takes zero to mean no limit.
      if (held.selector.select(key -> {}, nanos / 1_000_000 + 1) > 0) {
        read(held);
      }
    } catch (ClosedSelectorException takenBack) {
      return;
    } catch (IOException e) {
      end(); // The event loop will meet the same fault, and report it.
    }
  }

  private synchronized void read(Lease held) throws IOException {
    if (!held.equals(lease)) {
      return;
    }
    held.readSinceCheck = true;
    int count = held.buffer.clear().writeBytes(socket, READ_BYTES);
    try {
      reader.read(held.buffer);
      readComplete.run();
    } catch (Throwable fault) {
      channel.pipeline().fireExceptionCaught(fault);
    }
    if (count < 0 || reader.needsMemory()) {
      end();
    }
  }

  /** Ends any lease and returns the socket to the event loop, which wakes the lease's thread. */
  private synchronized void end() {
    Lease ended = lease;
    if (ended == null) {
      return;
    }
    lease = null;
    streak = 0;
    ended.buffer.release();
    try {
      ended.selector.close();
    } catch (IOException e) {
      channel.pipeline().fireExceptionCaught(e);
    }
    Sockets.runOn(
        channel,
        () -> {
          reader.afterRead();
          readGate.pause(false);
        });
  }
}
