package io.postern.manager.session;

import io.postern.manager.operator.MessageAdministration;
import io.postern.manager.turn.Outbox;
import io.postern.transport.frame.ConnectionFrame;
import io.postern.transport.frame.ConnectionFrame.Administer;
import io.postern.transport.frame.ConnectionFrame.InquireStatus;
import io.postern.transport.frame.ConnectionFrame.MessageRequest;
import io.postern.transport.frame.ManagerFrame.Transcript;

/** Starts an operator's requests, whose answers may take many turns. Owned by the core's thread. */
public record OperatorRequests(Administration administration, MessageAdministration messages) {
  /** Returns false if the frame is no such request. */
  boolean tryHandle(ServerClient client, Outbox outbox, ConnectionFrame frame) {
    if (frame instanceof Administer administer) {
      client.permissions().checkDisplay();
      administration.run(
          administer.script(),
          client.permissions(),
          result ->
              outbox.answer(
                  frame, new Transcript(frame.request(), result.text(), result.failures())));
    } else if (frame instanceof InquireStatus question) {
      client.permissions().checkDisplay();
      administration.status(question, table -> outbox.answer(frame, table));
    } else if (frame instanceof MessageRequest request) {
      client.messageRequests().handle(messages, request);
    } else {
      return false;
    }
    return true;
  }
}
