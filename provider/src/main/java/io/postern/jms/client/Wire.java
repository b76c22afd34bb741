package io.postern.jms.client;

import static io.postern.transport.frame.Frame.NO_REQUEST;

import io.postern.transport.Reason;
import io.postern.transport.Refusal;
import io.postern.transport.frame.Frame;
import io.postern.transport.frame.ManagerFrame;
import io.postern.transport.frame.ManagerFrame.Deliver;
import io.postern.transport.frame.ManagerFrame.Refused;
import io.postern.transport.frame.Mark;
import io.postern.transport.link.Link;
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
 * One link of a connection, from its greeting to its end. It gathers what arrives and hands it to
 * the client a batch at a time. The thread that is reading owns the batch.
 */
final class Wire implements Link.Listener {
  /** The number of a greeting is the protocol version that it offers. */
  private static final int GREETING_REQUEST = Frame.VERSION;

  private final Client client;
  private final List<ManagerFrame> batch = new ArrayList<>();
  private final List<Thread> toWake = new ArrayList<>();
  private volatile @Nullable CompletableFuture<ManagerFrame> expected;
  private volatile @Nullable Refusal end;

  Wire(Client client) {
    this.client = client;
  }

  /** Asks and waits, before the client has taken this link on. It throws a {@link Refusal}. */
  ManagerFrame greet(Link link, IntFunction<Frame> question, int timeoutMs) {
    CompletableFuture<ManagerFrame> reply = new CompletableFuture<>();
    expected = reply;
    link.write(question.apply(GREETING_REQUEST));
    link.flushNow();
    Refusal early = end;
    // A refusal closes the link too, and says more than that closing does.
    if (early != null && !reply.isDone()) {
      throw early;
    }
    Refusal silence =
        Reason.Q_MGR_NOT_AVAILABLE.because(
            "%s did not answer within %s ms. Is it a Postern queue manager?"
                .formatted(link.peer(), timeoutMs));
    ManagerFrame answer;
    try {
      answer = reply.get(timeoutMs, TimeUnit.MILLISECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw Reason.CONNECTION_BROKEN.because("Connecting to " + link.peer() + " was interrupted");
    } catch (ExecutionException | TimeoutException e) {
      throw silence;
    }
    if (answer instanceof Refused refused) {
      throw refused.refusal();
    }
    return answer;
  }

  /** Why the link ended, or null while it lives. */
  @Nullable Refusal end() {
    return end;
  }

  @Override
  public void received(Frame frame) {
    if (!(frame instanceof ManagerFrame told)) {
      return;
    }
    CompletableFuture<ManagerFrame> reply = expected;
    if (told instanceof Refused last && last.request() == NO_REQUEST) {
      end = last.refusal();
    } else if (reply != null && told.request() == GREETING_REQUEST) {
      expected = null;
      reply.complete(told);
    } else {
      batch.add(told);
    }
  }

  @Override
  public void skipped(Frame frame, int messageBytes, Refusal why) {
    if (!(frame instanceof Deliver delivery)) {
      throw why;
    }
    caughtUp(); // What came before it goes first.
    Mark mark = new Mark(delivery.consumer(), delivery.tag());
    client.skipped(this, new SkippedDelivery(mark, messageBytes));
  }

  @Override
  public void caughtUp() {
    if (batch.isEmpty()) {
      return;
    }
    client.process(this, batch, toWake);
    batch.clear();
    for (Thread thread : toWake) {
      // One that reads for itself is awake, and will look again.
      if (!thread.equals(Thread.currentThread())) {
        client.monitor.unpark(thread);
      }
    }
    toWake.clear();
  }

  @Override
  public void closed(Refusal why) {
    caughtUp();
    Refusal cause = Objects.requireNonNullElse(end, why);
    end = cause;
    CompletableFuture<ManagerFrame> reply = expected;
    if (reply != null) {
      reply.complete(Refused.of(NO_REQUEST, cause));
    }
    client.lost(this, cause);
  }
}
