package io.postern.server.migration;

import io.postern.transport.Reason;
import io.postern.transport.message.DeadLetterRule;
import io.postern.transport.message.PropertyNames;
import jakarta.jms.JMSException;
import jakarta.jms.MessageFormatException;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Sends to Postern's dead-letter queue a message that a route's target refuses because of its
 * content. The route's thread owns it.
 *
 * @param origin the route's Postern destination, to which a replay sends the dead letter
 */
record DeadLetterSender(JmsBridgeEndpoint queue, String origin) {

  /**
   * The reason, if a failure says that the message is at fault and not the target. A lack of
   * authority is about the reply-to, since a producer without authority would not have opened.
   */
  static Optional<Reason> faultOfMessage(Exception failure) {
    if (failure instanceof MessageFormatException) {
      return Optional.of(Reason.BACKED_OUT);
    }
    // A commit that fails because of a refused send gives the send's reason only in its text.
    String text = String.valueOf(failure.getMessage());
    return Stream.of(
            Reason.MSG_TOO_BIG_FOR_Q,
            Reason.MSG_TOO_BIG_FOR_Q_MGR,
            Reason.MSG_TOO_BIG_FOR_CHANNEL,
            Reason.MISSING_REPLY_TO_Q,
            Reason.NOT_AUTHORIZED)
        .filter(reason -> failure instanceof JMSException && text.contains(reason.name()))
        .findFirst();
  }

  /** Commits a copy of a message, with the reason. */
  void add(MessageCopy copy, Reason reason, String text) throws Exception {
    try {
      copy.sendAsDeadLetter(
          queue.session(),
          queue.producer(),
          Map.of(
              PropertyNames.DEAD_REASON, reason.code(),
              PropertyNames.DEAD_TEXT, DeadLetterRule.shortened(text),
              PropertyNames.DEAD_DESTINATION, origin));
      queue.session().commit();
    } finally {
      queue.reset();
    }
  }
}
