package io.postern.jms.client;

import static io.postern.transport.frame.Frame.NO_REQUEST;

import io.postern.transport.Reason;
import io.postern.transport.Refusal;
import io.postern.transport.frame.AckPosition;
import io.postern.transport.frame.Frame;
import io.postern.transport.frame.ManagerFrame;
import io.postern.transport.frame.ManagerFrame.Deliver;
import io.postern.transport.frame.ManagerFrame.Refused;
import io.postern.transport.net.Transport;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/**
 * Receives the frames of one transport, from handshake to close, and passes them to the connection
 * in batches. The reading thread owns the batch.
 */
final class TransportListener implements Transport.Listener {
  /** The request number of a handshake is the protocol version that it offers. */
  private static final int HANDSHAKE_REQUEST = Frame.VERSION;

  private final ClientConnection client;
  private final List<ManagerFrame> batch = new ArrayList<>();
  private final List<Thread> toWake = new ArrayList<>();
  private volatile @Nullable CompletableFuture<ManagerFrame> expected;
  private volatile @Nullable Refusal closeCause;

  TransportListener(ClientConnection client) {
    this.client = client;
  }

  /** Sends a handshake request and waits for the answer. It throws a {@link Refusal} on failure. */
  ManagerFrame handshake(Transport transport, IntFunction<Frame> request, int timeoutMs) {
    CompletableFuture<ManagerFrame> reply = new CompletableFuture<>();
    expected = reply;
    transport.write(request.apply(HANDSHAKE_REQUEST));
    transport.flushNow();
    Refusal early = closeCause;
    // A refusal also closes the transport. Prefer the refusal, which gives the cause.
    if (early != null && !reply.isDone()) {
      throw early;
    }
    Refusal timeout =
        Reason.Q_MGR_NOT_AVAILABLE.because(
            "%s did not answer within %s ms. Is it a Postern queue manager?"
                .formatted(transport.peer(), timeoutMs));
    ManagerFrame answer;
    try {
      answer = reply.get(timeoutMs, TimeUnit.MILLISECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw Reason.CONNECTION_BROKEN.because(
          "Connecting to " + transport.peer() + " was interrupted");
    } catch (ExecutionException | TimeoutException e) {
      throw timeout;
    }
    if (answer instanceof Refused refused) {
      throw refused.refusal();
    }
    return answer;
  }

  /** Why the transport closed, or null while it is open. */
  @Nullable Refusal closeCause() {
    return closeCause;
  }

  @Override
  public void received(Frame frame) {
    if (!(frame instanceof ManagerFrame managerFrame)) {
      return;
    }
    CompletableFuture<ManagerFrame> reply = expected;
    if (managerFrame instanceof Refused last && last.request() == NO_REQUEST) {
      closeCause = last.refusal();
    } else if (reply != null && managerFrame.request() == HANDSHAKE_REQUEST) {
      expected = null;
      reply.complete(managerFrame);
    } else {
      batch.add(managerFrame);
    }
  }

  @Override
  public void skipped(Frame frame, int messageBytes, Refusal why) {
    if (!(frame instanceof Deliver delivery)) {
      throw why;
    }
    readComplete(); // Earlier frames are handled first.
    AckPosition position = new AckPosition(delivery.consumer(), delivery.tag());
    client.skipped(this, new SkippedDelivery(position, messageBytes));
  }

  @Override
  public void readComplete() {
    if (batch.isEmpty()) {
      return;
    }
    client.process(this, batch, toWake);
    batch.clear();
    for (Thread thread : toWake) {
      // A waiter that is reading the socket itself is awake already.
      if (!thread.equals(Thread.currentThread())) {
        client.lock.unpark(thread);
      }
    }
    toWake.clear();
  }

  @Override
  public void closed(Refusal why) {
    readComplete();
    Refusal cause = Objects.requireNonNullElse(closeCause, why);
    closeCause = cause;
    CompletableFuture<ManagerFrame> reply = expected;
    if (reply != null) {
      reply.complete(Refused.of(NO_REQUEST, cause));
    }
    client.lost(this, cause);
  }
}
