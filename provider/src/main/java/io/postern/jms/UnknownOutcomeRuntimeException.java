package io.postern.jms;

import jakarta.jms.JMSRuntimeException;

/** An {@link UnknownOutcomeException} in the simplified API. */
public final class UnknownOutcomeRuntimeException extends JMSRuntimeException {
  private static final long serialVersionUID = 1;

  public UnknownOutcomeRuntimeException(String reason, String errorCode, Throwable cause) {
    super(reason, errorCode, cause);
  }
}
