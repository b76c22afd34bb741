package io.postern.manager.session;

import io.postern.manager.operator.MessageAdministration;
import io.postern.manager.operator.Operator;
import io.postern.manager.operator.Reply;
import io.postern.manager.turn.Outbox;
import io.postern.transport.Reason;
import io.postern.transport.Refusal;
import io.postern.transport.frame.ActionResult;
import io.postern.transport.frame.ConnectionFrame.ActOnMessages;
import io.postern.transport.frame.ConnectionFrame.ImportMessages;
import io.postern.transport.frame.ConnectionFrame.InquireProgress;
import io.postern.transport.frame.ConnectionFrame.ListMessages;
import io.postern.transport.frame.ConnectionFrame.MessageRequest;
import io.postern.transport.frame.ConnectionFrame.ReadMessage;
import io.postern.transport.frame.Frame;
import io.postern.transport.frame.ManagerFrame;
import io.postern.transport.frame.ManagerFrame.Acted;
import io.postern.transport.frame.ManagerFrame.Done;
import io.postern.transport.frame.ManagerFrame.Listed;
import io.postern.transport.frame.ManagerFrame.Refused;
import io.postern.transport.frame.ManagerFrame.WholeMessage;
import java.util.Map;
import java.util.function.Function;
import java.util.function.LongSupplier;

/** Answers one client's requests about messages, one at a time. Owned by the core's thread. */
final class MessageRequests {
  private final ServerClient client;
  private final Outbox outbox;
  private LongSupplier progress = () -> 0;
  private boolean busy;
  private boolean ended;

  MessageRequests(ServerClient client, Outbox outbox) {
    this.client = client;
    this.outbox = outbox;
  }

  /** The client has gone, so a running operation stops. */
  void end() {
    ended = true;
  }

  void handle(MessageAdministration operations, MessageRequest request) {
    if (request.request() == Frame.NO_REQUEST) {
      throw Reason.PROTOCOL_ERROR.because("A " + request.type() + " frame must ask for an answer");
    }
    if (request instanceof InquireProgress) {
      ActionResult soFar = new ActionResult(progress.getAsLong(), Map.of(), "");
      outbox.answer(request, new Acted(request.request(), soFar));
      return;
    }
    if (busy) {
      throw Reason.HANDLE_NOT_AVAILABLE.because(
          "A connection runs one operation on messages at a time");
    }
    busy = true;
    startWhenAnswerFits(operations, request);
  }

  /** Pages must not pile up behind a client that does not read them. */
  private void startWhenAnswerFits(MessageAdministration operations, MessageRequest request) {
    if (outbox.window().hasRoomFor(1, () -> startWhenAnswerFits(operations, request))) {
      try {
        start(operations, request);
      } catch (Refusal refusal) {
        answer(request, Refused.of(request.request(), refusal));
      }
    }
  }

  private void start(MessageAdministration operations, MessageRequest request) {
    Operator operator = new Operator(client.user(), client.permissions(), () -> !ended);
    int number = request.request();
    if (request instanceof ListMessages list) {
      operations.list(
          operator,
          list.selection(),
          list.after(),
          list.limit(),
          list.maxBodyBytes(),
          reply(request, page -> new Listed(number, page)));
    } else if (request instanceof ReadMessage read) {
      operations.read(
          operator,
          read.selection(),
          reply(
              request,
              found ->
                  found.isPresent() ? new WholeMessage(number, found.get()) : new Done(number)));
    } else if (request instanceof ActOnMessages act) {
      progress =
          operations.act(
              operator,
              act.action(),
              act.selection(),
              act.limit(),
              act.countOnly(),
              reply(request, result -> new Acted(number, result)));
    } else if (request instanceof ImportMessages messages) {
      operations.importMessages(operator, messages, reply(request, imported -> imported));
    }
  }

  private <T> Reply<T> reply(MessageRequest request, Function<T, ManagerFrame> toAnswer) {
    return new Reply<>(
        result -> answer(request, toAnswer.apply(result)),
        refusal -> answer(request, Refused.of(request.request(), refusal)));
  }

  private void answer(MessageRequest request, ManagerFrame answer) {
    busy = false;
    progress = () -> 0;
    if (!ended) {
      outbox.answer(request, answer);
    }
  }
}
