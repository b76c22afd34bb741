package io.postern.jms.session;

import io.postern.jms.UnknownOutcomeException;
import io.postern.jms.UnknownOutcomeRuntimeException;
import jakarta.jms.IllegalStateException;
import jakarta.jms.IllegalStateRuntimeException;
import jakarta.jms.InvalidClientIDException;
import jakarta.jms.InvalidClientIDRuntimeException;
import jakarta.jms.InvalidDestinationException;
import jakarta.jms.InvalidDestinationRuntimeException;
import jakarta.jms.InvalidSelectorException;
import jakarta.jms.InvalidSelectorRuntimeException;
import jakarta.jms.JMSException;
import jakarta.jms.JMSRuntimeException;
import jakarta.jms.JMSSecurityException;
import jakarta.jms.JMSSecurityRuntimeException;
import jakarta.jms.MessageFormatException;
import jakarta.jms.MessageFormatRuntimeException;
import jakarta.jms.MessageNotWriteableException;
import jakarta.jms.MessageNotWriteableRuntimeException;
import jakarta.jms.ResourceAllocationException;
import jakarta.jms.ResourceAllocationRuntimeException;
import jakarta.jms.TransactionInProgressException;
import jakarta.jms.TransactionInProgressRuntimeException;
import jakarta.jms.TransactionRolledBackException;
import jakarta.jms.TransactionRolledBackRuntimeException;
import org.jspecify.annotations.Nullable;

/** Runs a call of the classic API, and converts a JMSException to its JMSRuntimeException. */
public final class Unchecked {
  private Unchecked() {}

  /** A call with a result. */
  public interface Query<T extends @Nullable Object> {
    T get() throws JMSException;
  }

  /** A call whose result may be null. */
  public interface NullableQuery<T> {
    @Nullable T get() throws JMSException;
  }

  /** A call without a result. */
  public interface Action {
    void run() throws JMSException;
  }

  public static <T extends @Nullable Object> T get(Query<T> query) {
    try {
      return query.get();
    } catch (JMSException e) {
      throw toRuntime(e);
    }
  }

  public static <T> @Nullable T getNullable(NullableQuery<T> query) {
    try {
      return query.get();
    } catch (JMSException e) {
      throw toRuntime(e);
    }
  }

  public static void run(Action action) {
    try {
      action.run();
    } catch (JMSException e) {
      throw toRuntime(e);
    }
  }

  public static JMSRuntimeException toRuntime(JMSException e) {
    String text = String.valueOf(e.getMessage());
    String code = e.getErrorCode();
    if (e instanceof IllegalStateException) {
      return new IllegalStateRuntimeException(text, code, e);
    } else if (e instanceof InvalidClientIDException) {
      return new InvalidClientIDRuntimeException(text, code, e);
    } else if (e instanceof InvalidDestinationException) {
      return new InvalidDestinationRuntimeException(text, code, e);
    } else if (e instanceof InvalidSelectorException) {
      return new InvalidSelectorRuntimeException(text, code, e);
    } else if (e instanceof JMSSecurityException) {
      return new JMSSecurityRuntimeException(text, code, e);
    } else if (e instanceof MessageFormatException) {
      return new MessageFormatRuntimeException(text, code, e);
    } else if (e instanceof MessageNotWriteableException) {
      return new MessageNotWriteableRuntimeException(text, code, e);
    } else if (e instanceof ResourceAllocationException) {
      return new ResourceAllocationRuntimeException(text, code, e);
    } else if (e instanceof TransactionInProgressException) {
      return new TransactionInProgressRuntimeException(text, code, e);
    } else if (e instanceof TransactionRolledBackException) {
      return new TransactionRolledBackRuntimeException(text, code, e);
    } else if (e instanceof UnknownOutcomeException) {
      return new UnknownOutcomeRuntimeException(text, code, e);
    }
    return new JMSRuntimeException(text, code, e);
  }
}
