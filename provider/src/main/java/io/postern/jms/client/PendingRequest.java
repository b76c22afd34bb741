package io.postern.jms.client;

import io.postern.transport.frame.ManagerFrame;
import io.postern.transport.frame.ManagerFrame.Refused;
import jakarta.jms.JMSException;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A request and, in time, its answer. It is completed under the monitor; one thread awaits it. */
public final class PendingRequest {
  final int number;

  /** The last send or commit of its session that the answer vouches for. */
  long sequence;

  /** Whether it stays open when the link is lost, for its session to resolve on the next one. */
  boolean survivesReconnect;

  private final ConnectionLock lock;
  private final @Nullable Consumer<PendingRequest> onAnswer;
  private @Nullable ManagerFrame answer;
  private volatile boolean done;
  private volatile @Nullable Thread waiter;

  PendingRequest(ConnectionLock lock, int number, @Nullable Consumer<PendingRequest> onAnswer) {
    this.lock = lock;
    this.number = number;
    this.onAnswer = onAnswer;
  }

  /** Ends the request, with null if the link was lost before it was answered. */
  void complete(@Nullable ManagerFrame frame) {
    answer = frame;
    if (frame != null && onAnswer != null) {
      onAnswer.accept(this);
    }
    done = true;
    Thread thread = waiter;
    if (thread != null) {
      lock.wake(thread);
    }
  }

  @Nullable ManagerFrame answer() {
    return answer;
  }

  /**
   * Waits for the end. An interrupt does not cut that short, since the outcome would be a guess;
   * heartbeats and the reconnection limit bound the wait.
   *
   * @return null if the link was lost first
   */
  @Nullable ManagerFrame await() {
    waiter = Thread.currentThread();
    lock.parkUntil(() -> done);
    return answer;
  }

  /** Waits for the end, and throws if it is a refusal. */
  public void awaitSuccess() throws JMSException {
    if (await() instanceof Refused refused) {
      throw Errors.of(refused.refusal());
    }
  }
}
