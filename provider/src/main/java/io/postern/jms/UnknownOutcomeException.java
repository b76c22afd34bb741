package io.postern.jms;

import jakarta.jms.JMSException;

/**
 * The connection was lost during a send, commit or acknowledgement, and the client could not learn
 * whether it took effect. Repeating it may do the work twice.
 */
public final class UnknownOutcomeException extends JMSException {
  private static final long serialVersionUID = 1;

  public UnknownOutcomeException(String reason, String errorCode) {
    super(reason, errorCode);
  }
}
