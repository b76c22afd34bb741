package io.postern.jms.client;

import io.postern.transport.Reason;
import io.postern.transport.frame.Frame;
import io.postern.transport.frame.ManagerFrame;
import io.postern.transport.frame.ManagerFrame.Refused;
import jakarta.jms.JMSException;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/**
 * Connection-level requests that are safe to repeat, and are resent after each reconnection until
 * answered. Any thread may call it.
 */
final class IdempotentCalls {
  private final ClientConnection client;

  IdempotentCalls(ClientConnection client) {
    this.client = client;
  }

  /** Waits for the answer, and throws at a refusal. The callback runs first, under the lock. */
  ManagerFrame call(IntFunction<Frame> frame, @Nullable Consumer<PendingRequest> onAnswer)
      throws JMSException {
    CallTimeout timeout = new CallTimeout(client);
    ManagerFrame answer = null;
    while (answer == null) {
      answer = attempt(timeout, frame, onAnswer);
    }
    if (answer instanceof Refused refused) {
      throw Errors.of(refused.refusal());
    }
    return answer;
  }

  /** As {@link #call}, but a resend that finds the object already removed counts as success. */
  void remove(IntFunction<Frame> frame) throws JMSException {
    CallTimeout timeout = new CallTimeout(client);
    ManagerFrame answer = attempt(timeout, frame, null);
    boolean repeated = answer == null;
    while (answer == null) {
      timeout.outcomeUnknown();
      answer = attempt(timeout, frame, null);
    }
    if (answer instanceof Refused refused
        && !(repeated && refused.reason().category() == Reason.Category.DESTINATION)) {
      throw Errors.of(refused.refusal());
    }
  }

  private @Nullable ManagerFrame attempt(
      CallTimeout timeout, IntFunction<Frame> frame, @Nullable Consumer<PendingRequest> onAnswer)
      throws JMSException {
    PendingRequest request = null;
    while (request == null) {
      synchronized (client.lock) {
        client.checkAlive();
        if (client.isConnected()) {
          request = client.requests.open(onAnswer);
          client.write(frame.apply(request.number));
          continue;
        }
        client.changes.addWaiter();
      }
      timeout.park(false);
    }
    return client.await(request);
  }
}
