package io.postern.jms.client.reconnect;

import static io.postern.transport.frame.Frame.NO_REQUEST;

import io.postern.jms.client.protocol.ClientCommand;
import io.postern.jms.client.protocol.ClientCommand.IfLost;
import io.postern.jms.client.protocol.ConnectionSettings;
import io.postern.jms.client.protocol.ProtocolConnection;
import io.postern.jms.client.protocol.ProtocolSession;
import io.postern.jms.client.protocol.Request;
import io.postern.transport.Reason;
import io.postern.transport.Refusal;
import io.postern.transport.frame.ManagerFrame;
import io.postern.transport.frame.ManagerFrame.Done;
import io.postern.transport.frame.ManagerFrame.Refused;
import io.postern.transport.frame.ManagerFrame.XaResult;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CancellationException;
import java.util.function.Supplier;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import org.jspecify.annotations.Nullable;

/** Holds commands until they can be written, repeats those that are lost, and limits the wait. */
final class PendingCommands {
  private final ProtocolConnection connection;
  private final Supplier<String> lastFailure;
  private final Map<Request, Call> unfinished = new LinkedHashMap<>();

  PendingCommands(ProtocolConnection connection, Supplier<String> lastFailure) {
    this.connection = connection;
    this.lastFailure = lastFailure;
  }

  Request submit(ClientCommand command) {
    Call call = new Call(command);
    unfinished.put(call.result, call);
    call.result.then(unfinished::remove);
    call.tryWrite();
    return call.result;
  }

  void tryWaiting() {
    List.copyOf(unfinished.values()).forEach(Call::tryWrite);
  }

  void cancel(Request request) {
    Call call = unfinished.get(request);
    if (call != null) {
      call.stopWaiting(CancellationException::new);
    }
  }

  /** One command, from its submission to its result. */
  private final class Call {
    private final Request result = new Request();
    private final ClientCommand command;
    private final UUID incarnation = connection.welcome().incarnation();
    private boolean inFlight;
    private boolean mayHaveTakenEffect;
    private boolean timerStarted;

    /** Once this is set, the call fails whenever it would have to wait. */
    private @Nullable Supplier<RuntimeException> insteadOfWaiting;

    Call(ClientCommand command) {
      this.command = command;
    }

    void tryWrite() {
      if (inFlight || result.isDone()) {
        return;
      }
      ProtocolSession session = command.session();
      try {
        connection.checkUsable(session);
      } catch (Refusal | IllegalStateException ended) {
        result.fail(ended);
        return;
      }
      if (session == null ? connection.transport() != null : session.isOpen()) {
        inFlight = true;
        command.write().get().then(attempt -> answered(attempt.answer()));
      } else if (insteadOfWaiting != null) {
        result.fail(insteadOfWaiting.get());
      } else if (!timerStarted) {
        timerStarted = true;
        connection
            .environment()
            .schedule(() -> stopWaiting(this::timedOut), connection.settings().callTimeoutMs());
      }
    }

    void stopWaiting(Supplier<RuntimeException> failure) {
      insteadOfWaiting = failure;
      tryWrite();
    }

    private void answered(@Nullable ManagerFrame answer) {
      if (answer != null || command.ifLost() == IfLost.REPORT) {
        result.complete(mayHaveTakenEffect ? ofRepeatedRemoval(answer) : answer);
      } else {
        inFlight = false;
        mayHaveTakenEffect = command.ifLost() == IfLost.REPEAT_REMOVAL;
        tryWrite();
      }
    }

    private @Nullable ManagerFrame ofRepeatedRemoval(@Nullable ManagerFrame answer) {
      if (answer instanceof XaResult xa && xa.code() == XAException.XAER_NOTA) {
        // The first attempt completed the branch, unless this is another queue manager.
        boolean same = incarnation.equals(connection.welcome().incarnation());
        return new XaResult(xa.request(), same ? XAResource.XA_OK : XAException.XAER_RMFAIL);
      }
      boolean gone =
          answer instanceof Refused refused
              && refused.reason().category() == Reason.Category.DESTINATION;
      return gone ? new Done(NO_REQUEST) : answer;
    }

    private Refusal timedOut() {
      ConnectionSettings settings = connection.settings();
      String effect = mayHaveTakenEffect ? "may have taken effect" : "had no effect";
      return (mayHaveTakenEffect ? Reason.CALL_INTERRUPTED : Reason.CONNECTION_BROKEN)
          .because(
              "%s was not available for %s ms (option callTimeoutMs), and the call %s. The connection keeps trying, so try again later. %s"
                  .formatted(settings, settings.callTimeoutMs(), effect, lastFailure.get()));
    }
  }
}
