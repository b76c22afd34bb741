package io.postern.server.bridge;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.postern.activation.MessageHandler;
import io.postern.activation.Trigger;
import io.postern.jms.message.Messages;
import io.postern.transport.message.PropertyNames;
import jakarta.jms.Destination;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.Session;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A task of the program bridge. It serves one unit of work at a time, in one transaction, which
 * removes the requests and sends the final reply, whether of success or failure. Its session's
 * thread owns it.
 */
record ProgramBridgeTask(Trigger trigger, ProgramRunner runner, Duration longestWait)
    implements MessageHandler {
  private static final Logger LOG = LoggerFactory.getLogger(ProgramBridgeTask.class);
  private static final int MAX_REQUESTS = 1000;
  private static final String NEW_SESSION = "AMQ!NEW_SESSION_CORRELID";

  /** Selects the first request of a unit of work. Later requests are left for that unit's task. */
  static final String FIRST_REQUESTS =
      "%s NOT LIKE 'MQCICS%%' OR JMSCorrelationID IS NULL OR JMSCorrelationID IN ('%s', 'ID:%s')"
          .formatted(
              PropertyNames.FORMAT,
              NEW_SESSION,
              HexFormat.of().formatHex(NEW_SESSION.getBytes(US_ASCII)));

  /** On a reply: the message id of its unit's first request. */
  private static final String UNIT_PROPERTY = "JMS_Postern_BridgeUnit";

  @Override
  public void onMessage(Message first, Session session) throws JMSException, InterruptedException {
    int attempt = first.getIntProperty("JMSXDeliveryCount");
    while (!attempt(first, attempt, session)) {
      attempt++;
    }
  }

  /**
   * Serves a unit, or else returns false if it is to run again. As in IBM's bridge, an abend is
   * retried at once on a queue that has been given a BOTHRESH. A unit that has already replied is
   * not.
   */
  private boolean attempt(Message first, int attempt, Session session)
      throws JMSException, InterruptedException {
    List<ProgramRequest> requests = new ArrayList<>(List.of(new ProgramRequest(first)));
    SessionUnit unit = new SessionUnit();
    String id = first.getJMSMessageID();
    try {
      serve(requests, unit, id, session);
    } catch (Failure failure) {
      unit.backOut();
      ProgramRequest last = requests.get(requests.size() - 1);
      LOG.warn("The {} on {} failed: {}", last.message, trigger.queue(), failure.text());
      if (failure.reason == Failure.ABENDED
          && requests.size() == 1
          && attempt < trigger.rejects(session).backoutThreshold()) {
        return false;
      }
      send(last.reply(session, failure), last, id, session);
      for (ProgramRequest request : requests) {
        int reason = request == last ? failure.reason : Failure.BACKED_OUT;
        trigger.rejects(session).backOut(request.message, reason, failure.text());
      }
    } finally {
      unit.backOut();
    }
    return true;
  }

  private void serve(List<ProgramRequest> requests, SessionUnit unit, String id, Session session)
      throws JMSException, Failure, InterruptedException {
    ProgramRequest request = requests.get(0);
    run(request, true, unit);
    while (!request.control().ends()) {
      // The requester waits for this reply before it goes on, so it cannot wait for the commit.
      try (Session replySession = trigger.connection().createSession(Session.SESSION_TRANSACTED)) {
        send(request.reply(replySession), request, id, replySession);
        replySession.commit();
      }
      request = next(id, request.header().waitMs(longestWait.toMillis()), session);
      requests.add(request);
      if (requests.size() > MAX_REQUESTS) {
        throw Failure.bridge(
            Failure.BAD_ORDER,
            "A unit of work may have " + MAX_REQUESTS + " requests. Commit more often");
      }
      run(request, false, unit);
    }
    if (request.control() == UowControl.BACKOUT) {
      unit.backOut();
    } else {
      unit.commit(session);
    }
    send(request.reply(session), request, id, session);
  }

  private void run(ProgramRequest request, boolean first, SessionUnit unit)
      throws JMSException, Failure, InterruptedException {
    request.read();
    UowControl control = request.control();
    if (first && !control.begins()) {
      throw Failure.bridge(
          Failure.BAD_CORRELATION_ID,
          "This %s request belongs to no open unit of work. Give it the message id of a FIRST"
                  .formatted(control)
              + " request as its correlation id, in time");
    } else if (!first && control.begins()) {
      throw Failure.bridge(
          Failure.BAD_ORDER, "A request with " + control + " came within a unit of work");
    } else if (control.runs()) {
      runner.run(request.call(unit));
    }
  }

  private ProgramRequest next(String id, long waitMs, Session session)
      throws JMSException, Failure {
    String selector =
        "JMSCorrelationID = '%s' AND %s LIKE 'MQCICS%%'".formatted(id, PropertyNames.FORMAT);
    try (MessageConsumer consumer =
        session.createConsumer(session.createQueue(trigger.queue()), selector)) {
      Message message = waitMs == 0 ? consumer.receiveNoWait() : consumer.receive(waitMs);
      if (message == null) {
        throw Failure.timeout(waitMs);
      }
      return new ProgramRequest(message);
    }
  }

  private void send(Message reply, ProgramRequest request, String id, Session session)
      throws JMSException {
    Destination to = request.message.getJMSReplyTo();
    if (to == null) {
      return;
    }
    reply.setStringProperty(UNIT_PROPERTY, id);
    Messages.chooseId(reply, id);
    try (MessageProducer producer = session.createProducer(to)) {
      producer.send(
          reply, reply.getJMSDeliveryMode(), reply.getJMSPriority(), request.replyLifeMs());
    } catch (JMSException refused) {
      String code = refused.getErrorCode();
      if (code == null) {
        throw refused;
      }
      LOG.warn("The reply to {} is a dead letter, with reason {}", request.message, code);
      trigger
          .rejects(session)
          .deadLetter(
              reply, Integer.parseInt(code), String.valueOf(refused.getMessage()), to.toString());
    }
  }
}
