package io.postern.jms.client;

import io.postern.transport.frame.ManagerFrame;
import io.postern.transport.frame.ManagerFrame.Refused;
import jakarta.jms.JMSException;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A request that awaits its answer. It is completed under the lock; one thread waits for it. */
public final class PendingRequest {
  final int number;

  /** The sequence number of the session's last send or commit that the answer confirms. */
  long sequence;

  /** Whether the request stays pending when the transport is lost, to be resolved at resumption. */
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

  /** Ends the request, with null if the transport was lost before it was answered. */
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
   * Waits for completion, ignoring interrupts, which would leave the outcome unknown. Heartbeats
   * and the reconnection limit bound the wait.
   *
   * @return null if the transport was lost first
   */
  @Nullable ManagerFrame await() {
    waiter = Thread.currentThread();
    lock.parkUntil(() -> done);
    return answer;
  }

  /** Waits for completion, and throws if the answer is a refusal. */
  public void awaitSuccess() throws JMSException {
    if (await() instanceof Refused refused) {
      throw Errors.of(refused.refusal());
    }
  }
}
