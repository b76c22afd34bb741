package io.postern.jms.client;

import io.postern.jms.client.protocol.AckMode;
import io.postern.jms.client.protocol.Acknowledgements;
import io.postern.jms.client.protocol.ProtocolConsumer;
import io.postern.jms.client.protocol.ProtocolSession;
import io.postern.jms.client.protocol.Request;
import io.postern.transport.Reason;
import io.postern.transport.frame.BranchId;
import io.postern.transport.frame.ManagerFrame.Deliver;
import io.postern.transport.frame.Source;
import io.postern.transport.message.Envelope;
import io.postern.transport.message.MessageId;
import io.postern.transport.net.WaitStrategy;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A blocking session. One thread sends and receives at a time, but any may close it. */
public final class ClientSession {
  /** A send that follows the last one this closely is part of a stream. */
  private static final long STREAM_GAP_NS = 100_000;

  private final Driver driver;
  private final ConnectionLock lock;
  private final Consumer<ClientSession> onClosed;
  private final ProtocolSession protocol;
  private final Acknowledgements acknowledgements;
  private final Signal arrivals;
  private final Signal room;
  private final Signal processed;
  private final ListenerDispatcher dispatcher;
  private final AtomicLong messageCount = new AtomicLong();
  private @Nullable BooleanSupplier isAwaitedByListener;
  private long lastSendNs;
  private boolean waitedSinceSend = true;

  /** Call it under the lock. */
  ClientSession(Driver driver, AckMode ackMode, Consumer<ClientSession> onClosed) {
    this.driver = driver;
    this.onClosed = onClosed;
    lock = driver.lock();
    arrivals = new Signal(lock);
    room = new Signal(lock);
    processed = new Signal(lock);
    protocol = driver.connection().newSession(ackMode, arrivals::wakeAll, room::wakeAll);
    acknowledgements = protocol.acknowledgements();
    dispatcher = new ListenerDispatcher(driver, this);
  }

  ProtocolSession protocol() {
    return protocol;
  }

  ListenerDispatcher dispatcher() {
    return dispatcher;
  }

  /** Makes the object for this session's XA steps. Keep it. */
  public ClientBranches branches() {
    return new ClientBranches(driver, protocol);
  }

  public MessageId nextMessageId() {
    return MessageId.of(protocol.key(), messageCount.incrementAndGet());
  }

  public boolean isTransacted() {
    return protocol.isTransacted();
  }

  /** Begins a send, and returns the XA branch, if any, that it must not outlive. */
  public @Nullable BranchId beginSend() {
    return protocol.association().beginCall();
  }

  /**
   * Sends a message as it is encoded, and waits for the answer if it needs one.
   *
   * @param prevalidated whether it may go with no answer. A commit reports its refusal then.
   */
  public void send(Envelope message, @Nullable BranchId branch, boolean prevalidated) {
    Request request = enqueue(message, branch, !prevalidated);
    if (request == Request.NONE) {
      flushUnawaited();
    } else {
      driver.connection().flush(true);
      driver.await(request).result();
    }
  }

  /** Sends a message, and returns a task that waits for the answer and throws a refusal. */
  public Runnable sendAsynchronously(Envelope message, @Nullable BranchId branch) {
    Request request = enqueue(message, branch, true);
    flushUnawaited();
    return () -> driver.await(request).result();
  }

  private Request enqueue(Envelope message, @Nullable BranchId branch, boolean wantsAnswer) {
    while (true) {
      boolean open;
      synchronized (lock) {
        Request request = protocol.send(message, branch, wantsAnswer);
        if (request != null) {
          return request;
        }
        open = protocol.isOpen();
        if (open) {
          room.addWaiter();
        }
      }
      if (open) {
        driver.connection().flush(true);
        lock.parkInterruptibly(WaitStrategy.FOREVER);
      } else {
        driver.submit(protocol.whenOpen()).result();
      }
    }
  }

  /** An isolated send is flushed at once. Sends in a stream share a system call. */
  private void flushUnawaited() {
    long nowNs = System.nanoTime();
    boolean isolated = waitedSinceSend || nowNs - lastSendNs > STREAM_GAP_NS;
    waitedSinceSend = false;
    driver.connection().flush(isolated || isTransacted());
    lastSendNs = isolated ? System.nanoTime() : nowNs;
  }

  /** Notes, under the lock, that this thread will park until a message may have come. */
  void addMessageWaiter() {
    arrivals.addWaiter();
    waitedSinceSend = true; // As in request and reply, so the next send is flushed at once.
  }

  /** Throws, once, if the queue manager has refused sends that had already returned. */
  public void reportRefusal() {
    driver.run(protocol.sends()::reportRefusal);
  }

  /** Opens a consumer or a browser. It has no credit until a message is asked for. */
  public ClientConsumer open(Source source) {
    ProtocolConsumer consumer;
    synchronized (lock) {
      consumer = protocol.consumers().create(source);
    }
    driver.submit(protocol.consumers().open(consumer)).result();
    return new ClientConsumer(driver, this, consumer);
  }

  /** Commits, or throws if the transaction rolled back or its outcome is unknown. */
  public void commit() {
    driver.await(protocol::commit).result();
  }

  /** Drops transacted sends and has all that is unacknowledged delivered again, in order. */
  public void rollback() {
    driver.await(protocol::rollback);
  }

  /** Identifies the latest delivery's transport, for {@link #acknowledge}. */
  public int epoch() {
    return acknowledgements.epochOfLatestDelivery();
  }

  /** Acknowledges every delivered message, on disk. False if those of the epoch were requeued. */
  public boolean acknowledge(int epoch) {
    Request request;
    synchronized (lock) {
      if (acknowledgements.isPast(epoch)) {
        return false;
      }
      request = protocol.acknowledge();
    }
    driver.connection().flush(true);
    if (driver.await(request).result() == null) {
      throw Reason.CALL_INTERRUPTED.because(
          "The connection was lost during an acknowledgement, so the messages may come again");
    }
    return true;
  }

  /** Whether this thread is inside one of the session's listeners. */
  public boolean isInListener() {
    return acknowledgements.isCallerProcessing();
  }

  /** Ends processing. With automatic acknowledgement, an unconsumed message is backed out. */
  public void finishDelivery(boolean consumed) {
    driver.await(
        () -> {
          processed.wakeAll();
          return protocol.finishDelivery(consumed);
        });
  }

  /** Ends a tentative receive. With automatic acknowledgement, the message is buffered again. */
  public void putBack() {
    driver.run(acknowledgements::putBack);
    finishDelivery(false);
  }

  /** Takes over another session's delivery, or returns false if that has been requeued. */
  public boolean adopt(Deliver delivery) {
    synchronized (lock) {
      return protocol.adopt(delivery);
    }
  }

  /** Begins processing the adopted message, if any, until {@link #finishDelivery}. */
  public @Nullable Deliver takeAdopted() {
    arrivals.await(() -> !acknowledgements.isAwaitingConfirm());
    synchronized (lock) {
      return acknowledgements.takeAdopted(!protocol.consumers().isHalted());
    }
  }

  /** Waits until no other thread is processing a message of this consumer, or with null of any. */
  void awaitProcessed(@Nullable ProtocolConsumer of) {
    processed.await(
        () ->
            !acknowledgements.isProcessing(of)
                || isInListener()
                || (isAwaitedByListener != null && isAwaitedByListener.getAsBoolean()));
  }

  /**
   * Runs a wait in which a listener depends on another thread. Meanwhile that thread may close a
   * consumer or stop the connection without waiting for the listener, which would deadlock.
   */
  public void waitInListener(BooleanSupplier isThatThread, Runnable waiting) {
    driver.run(
        () -> {
          isAwaitedByListener = isThatThread;
          processed.wakeAll();
        });
    try {
      waiting.run();
    } finally {
      driver.run(() -> isAwaitedByListener = null);
    }
  }

  /** Stops delivery for good, and waits for a running listener to return. */
  public void halt() {
    driver.run(protocol.consumers()::halt);
    awaitProcessed(null);
  }

  /** Closes every consumer without waiting. Unacknowledged deliveries stay with the session. */
  public void closeConsumers() {
    driver.run(protocol.consumers()::closeAll);
  }

  /** Rolls back what is unsettled, and waits until the queue manager has dealt with every send. */
  public void close() {
    driver.await(protocol::close);
    onClosed.accept(this);
  }
}
