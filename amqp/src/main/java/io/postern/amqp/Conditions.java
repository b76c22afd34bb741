package io.postern.amqp;

import io.postern.transport.Reason;
import io.postern.transport.Refusal;
import java.util.Map;
import org.apache.qpid.protonj2.types.Symbol;
import org.apache.qpid.protonj2.types.transactions.TransactionErrors;
import org.apache.qpid.protonj2.types.transport.AmqpError;
import org.apache.qpid.protonj2.types.transport.ConnectionError;
import org.apache.qpid.protonj2.types.transport.ErrorCondition;
import org.apache.qpid.protonj2.types.transport.LinkError;

/** The AMQP error for each of the core's refusals. */
final class Conditions {
  /** A text may quote a client's names, and must still fit a frame. */
  private static final int MAX_TEXT_LENGTH = 1000;

  private Conditions() {}

  static ErrorCondition of(Refusal why) {
    if (why.reason() == Reason.CLIENT_ID_IN_USE) {
      return new ErrorCondition(
          AmqpError.INVALID_FIELD,
          textOf(why),
          Map.of(Symbol.valueOf("invalid-field"), Symbol.valueOf("container-id")));
    }
    return new ErrorCondition(conditionOf(why.reason()), textOf(why));
  }

  static String textOf(Refusal why) {
    String text = why.text();
    return text.length() <= MAX_TEXT_LENGTH
        ? why.getMessage()
        : why.reason().because(text.substring(0, MAX_TEXT_LENGTH) + "...").getMessage();
  }

  private static Symbol conditionOf(Reason reason) {
    return switch (reason) {
      case MSG_TOO_BIG_FOR_Q, MSG_TOO_BIG_FOR_Q_MGR, MSG_TOO_BIG_FOR_CHANNEL ->
          LinkError.MESSAGE_SIZE_EXCEEDED;
      case SUBSCRIPTION_IN_USE, OBJECT_IN_USE -> AmqpError.RESOURCE_LOCKED;
      case PROTOCOL_ERROR -> AmqpError.DECODE_ERROR;
      default -> conditionOf(reason.category());
    };
  }

  private static Symbol conditionOf(Reason.Category category) {
    return switch (category) {
      case CONNECTION -> ConnectionError.CONNECTION_FORCED;
      case DESTINATION -> AmqpError.NOT_FOUND;
      case RESOURCE -> AmqpError.RESOURCE_LIMIT_EXCEEDED;
      case ROLLED_BACK -> TransactionErrors.TRANSACTION_ROLLBACK;
      case SECURITY -> AmqpError.UNAUTHORIZED_ACCESS;
      case CLIENT_ID, SELECTOR -> AmqpError.INVALID_FIELD;
      case STATE -> AmqpError.ILLEGAL_STATE;
      case OTHER -> AmqpError.NOT_ALLOWED;
    };
  }
}
