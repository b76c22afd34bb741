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
 * Requests of a connection that are safe to repeat, and so are made on as many links as it takes.
 * Any thread may call it.
 */
final class Calls {
  private final Client client;

  Calls(Client client) {
    this.client = client;
  }

  /** Waits for the answer, which a hook may see first, under the monitor. A refusal is thrown. */
  ManagerFrame call(IntFunction<Frame> question, @Nullable Consumer<Request> onAnswer)
      throws JMSException {
    CallTimeout timeout = new CallTimeout(client);
    ManagerFrame answer = null;
    while (answer == null) {
      answer = ask(timeout, question, onAnswer);
    }
    if (answer instanceof Refused refused) {
      throw Errors.of(refused.refusal());
    }
    return answer;
  }

  /** As {@link #call}, where a repeat may find that the first attempt removed the object. */
  void remove(IntFunction<Frame> question) throws JMSException {
    CallTimeout timeout = new CallTimeout(client);
    ManagerFrame answer = ask(timeout, question, null);
    boolean repeated = answer == null;
    while (answer == null) {
      timeout.outcomeUnknown();
      answer = ask(timeout, question, null);
    }
    if (answer instanceof Refused refused
        && !(repeated && refused.reason().kind() == Reason.Kind.DESTINATION)) {
      throw Errors.of(refused.refusal());
    }
  }

  private @Nullable ManagerFrame ask(
      CallTimeout timeout, IntFunction<Frame> question, @Nullable Consumer<Request> onAnswer)
      throws JMSException {
    Request request = null;
    while (request == null) {
      synchronized (client.monitor) {
        client.checkAlive();
        if (client.isUp()) {
          request = client.requests.open(onAnswer);
          client.write(question.apply(request.number));
          continue;
        }
        client.changes.enlist();
      }
      timeout.park(false);
    }
    return client.await(request);
  }
}
