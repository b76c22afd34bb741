package io.postern.jms.client;

import static io.postern.transport.frame.Frame.NO_REQUEST;

import io.postern.transport.Reason;
import io.postern.transport.Refusal;
import io.postern.transport.frame.Frame;
import io.postern.transport.frame.ManagerFrame;
import io.postern.transport.frame.ManagerFrame.Deliver;
import io.postern.transport.frame.ManagerFrame.Refused;
import io.postern.transport.frame.ManagerFrame.Replicas;
import io.postern.transport.net.HostRotation;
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
 * Receives the frames of one transport, from handshake to close, and passes them to the driver in
 * batches. The reading thread owns the batch.
 */
final class TransportListener implements Transport.Listener {
  /** The request number of a handshake is the protocol version that it offers. */
  private static final int HANDSHAKE_REQUEST = Frame.VERSION;

  private final Driver driver;
  private final HostRotation rotation;

  /** Completes with the first sign of life, which a replica gives at once. */
  private final CompletableFuture<Boolean> heard = new CompletableFuture<>();

  private final List<ManagerFrame> batch = new ArrayList<>();
  private final List<Thread> toWake = new ArrayList<>();
  private volatile @Nullable Transport transport;
  private volatile @Nullable CompletableFuture<ManagerFrame> expected;
  private volatile @Nullable Refusal closeCause;

  TransportListener(Driver driver, HostRotation rotation) {
    this.rotation = rotation;
    this.driver = driver;
  }

  Transport listenTo(Transport opened) {
    transport = opened;
    return opened;
  }

  /** Sends a handshake request and waits for the answer. It throws a {@link Refusal} on failure. */
  ManagerFrame handshake(IntFunction<Frame> request, int timeoutMs) {
    Transport peer = Objects.requireNonNull(transport);
    CompletableFuture<ManagerFrame> reply = new CompletableFuture<>();
    expected = reply;
    peer.write(request.apply(HANDSHAKE_REQUEST));
    peer.flushNow();
    Refusal early = closeCause;
    // A refusal also closes the transport. Prefer the refusal, which gives the cause.
    if (early != null && !reply.isDone()) {
      throw early;
    }
    int waitMs = rotation.patienceMs(timeoutMs);
    try {
      heard.get(waitMs, TimeUnit.MILLISECONDS);
      waitMs = timeoutMs;
      ManagerFrame answer = reply.get(waitMs, TimeUnit.MILLISECONDS);
      if (answer instanceof Refused refused) {
        throw refused.refusal();
      }
      return answer;
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw Reason.CONNECTION_BROKEN.because("Connecting to " + peer.peer() + " was interrupted");
    } catch (ExecutionException | TimeoutException e) {
      // A leader names its group at once, but welcomes nobody until a majority has confirmed its
      // lead.
      String text =
          heard.isDone() && rotation.isGroup()
              ? "%s is a replica, but did not take the login within %s ms. Are most of its group's replicas running?"
              : "%s did not answer within %s ms. Is it a Postern queue manager?";
      throw Reason.Q_MGR_NOT_AVAILABLE.because(text.formatted(peer.peer(), waitMs));
    }
  }

  void checkOpen() {
    Refusal cause = closeCause;
    if (cause != null) {
      throw cause;
    }
  }

  @Override
  public void received(Frame frame) {
    if (!(frame instanceof ManagerFrame managerFrame)) {
      return;
    }
    CompletableFuture<ManagerFrame> reply = expected;
    if (reply != null) {
      heard.complete(true);
    }
    if (managerFrame instanceof Replicas group) {
      rotation.learn(group);
    } else if (managerFrame instanceof Refused last && last.request() == NO_REQUEST) {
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
    ifInUse(() -> driver.connection().skipped(delivery, messageBytes));
  }

  @Override
  public void readComplete() {
    if (!batch.isEmpty()) {
      ifInUse(() -> batch.forEach(driver.provider()::received));
      batch.clear();
    }
  }

  @Override
  public void closed(Refusal why) {
    readComplete();
    Refusal cause = Objects.requireNonNullElse(closeCause, why);
    closeCause = cause;
    heard.complete(true);
    CompletableFuture<ManagerFrame> reply = expected;
    if (reply != null) {
      reply.complete(Refused.of(NO_REQUEST, cause));
    }
    ifInUse(() -> driver.provider().disconnected(cause));
  }

  private void ifInUse(Runnable step) {
    driver
        .lock()
        .runThenWake(
            () -> {
              if (transport != null && transport == driver.connection().transport()) {
                step.run();
              }
            },
            toWake);
  }
}
