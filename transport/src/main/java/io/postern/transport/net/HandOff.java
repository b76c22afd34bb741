package io.postern.transport.net;

import io.postern.transport.Refusal;
import io.postern.transport.frame.Frame;
import io.postern.transport.memory.MemoryAccount;
import io.postern.transport.memory.MemoryBudget;
import io.postern.transport.memory.MemoryUse;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Carries a transport's events, in order, from its I/O loop to a listener on the main loop: one
 * task for each read. Frames on their way are charged to the budget, and reading pauses while there
 * are too many.
 *
 * <p>The I/O loop calls it. A batch belongs to that loop until it is sent, and then to the main
 * one.
 */
final class HandOff implements Transport.Listener {
  private static final int MAX_QUEUED_BYTES = 256 * 1024;
  private static final int BATCH_OVERHEAD = 256;
  private static final int FRAME_OVERHEAD = 64;

  private final Transport transport;
  private final FrameReader reader;
  private final MemoryBudget budget;
  private final Executor mainLoop;

  /** The memory of the batches that have been sent and not yet delivered. */
  private final AtomicLong queuedBytes = new AtomicLong();

  private Batch batch;

  /** Made and called on the main loop. It must not throw, since nobody there could catch that. */
  private Transport.@Nullable Listener listener;

  HandOff(
      Transport transport,
      FrameReader reader,
      MemoryBudget budget,
      Executor mainLoop,
      Function<Transport, Transport.Listener> listeners) {
    this.transport = transport;
    this.reader = reader;
    this.budget = budget;
    this.mainLoop = mainLoop;
    batch = new Batch();
    mainLoop.execute(() -> listener = listeners.apply(transport));
  }

  @Override
  public void received(Frame frame) {
    add(frame, to -> to.received(frame));
  }

  @Override
  public void skipped(Frame frame, int messageBytes, Refusal why) {
    add(frame, to -> to.skipped(frame, messageBytes, why));
  }

  private void add(Frame frame, Consumer<Transport.Listener> event) {
    batch.events.add(event);
    long bytes = FRAME_OVERHEAD + reader.heapBytesOf(frame);
    batch.bytes += bytes;
    if (bytes > budget.longMessageBytes()) {
      batch.longFrames.add(bytes);
    }
    pauseIfFull();
  }

  /** Each frame asks, since the loop would otherwise read several times more for this batch. */
  private void pauseIfFull() {
    if (!batch.pausedReading
        && (batch.bytes + queuedBytes.get() > MAX_QUEUED_BYTES
            || !budget.hasRoom(MemoryUse.INBOUND, batch.bytes))) {
      batch.pausedReading = true;
      transport.pauseReading(true);
    }
  }

  @Override
  public void readComplete() {
    send(Transport.Listener::readComplete);
  }

  @Override
  public void drained() {
    send(Transport.Listener::drained);
  }

  @Override
  public void closed(Refusal why) {
    send(to -> to.closed(why));
  }

  private void send(Consumer<Transport.Listener> last) {
    batch.events.add(last);
    pauseIfFull();
    batch.shortFrames.add(batch.bytes - batch.longFrames.bytes());
    queuedBytes.addAndGet(batch.bytes);
    mainLoop.execute(batch);
    batch = new Batch();
  }

  private final class Batch implements Runnable {
    final List<Consumer<Transport.Listener>> events = new ArrayList<>();
    final MemoryAccount shortFrames = budget.account(MemoryUse.INBOUND);
    final MemoryAccount longFrames = budget.account(MemoryUse.LONG_MESSAGES);
    long bytes = BATCH_OVERHEAD;
    boolean pausedReading;

    @Override
    public void run() {
      // A listener that keeps a frame charges for it, and must not find it counted twice.
      shortFrames.set(0);
      longFrames.set(0);
      for (Consumer<Transport.Listener> event : events) {
        event.accept(Objects.requireNonNull(listener));
      }
      queuedBytes.addAndGet(-bytes);
      if (pausedReading) {
        transport.pauseReading(false);
      }
    }
  }
}
