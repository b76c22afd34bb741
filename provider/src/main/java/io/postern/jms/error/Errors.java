package io.postern.jms.error;

import io.postern.jms.UnknownOutcomeException;
import io.postern.transport.Reason;
import io.postern.transport.Refusal;
import jakarta.jms.IllegalStateException;
import jakarta.jms.InvalidClientIDException;
import jakarta.jms.InvalidDestinationException;
import jakarta.jms.InvalidSelectorException;
import jakarta.jms.JMSException;
import jakarta.jms.JMSSecurityException;
import jakarta.jms.ResourceAllocationException;
import jakarta.jms.TransactionRolledBackException;
import java.util.concurrent.CancellationException;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Turns refusals into the standard exceptions, with the reason code as the error code. */
public final class Errors {
  private Errors() {}

  public static JMSException of(Refusal refusal) {
    String text = refusal.getMessage();
    String code = Integer.toString(refusal.reason().code());
    if (refusal.reason() == Reason.CALL_INTERRUPTED) {
      return new UnknownOutcomeException(text, code);
    }
    return switch (refusal.reason().category()) {
      case CLIENT_ID -> new InvalidClientIDException(text, code);
      case DESTINATION -> new InvalidDestinationException(text, code);
      case RESOURCE -> new ResourceAllocationException(text, code);
      case ROLLED_BACK -> new TransactionRolledBackException(text, code);
      case SECURITY -> new JMSSecurityException(text, code);
      case SELECTOR -> new InvalidSelectorException(text, code);
      case STATE -> new IllegalStateException(text, code);
      case CONNECTION, OTHER -> new JMSException(text, code);
    };
  }

  /** Makes a call of the client, and converts its failure. */
  public static <T extends @Nullable Object> T get(Supplier<T> call) throws JMSException {
    try {
      return call.get();
    } catch (Refusal refusal) {
      throw of(refusal);
    } catch (CancellationException e) {
      String text = "The thread was interrupted while it waited; the call had no effect";
      throw caused(new JMSException(text), new InterruptedException());
    } catch (java.lang.IllegalStateException e) {
      throw caused(new IllegalStateException(String.valueOf(e.getMessage())), e);
    }
  }

  public static void run(Runnable call) throws JMSException {
    get(
        () -> {
          call.run();
          return true;
        });
  }

  public static IllegalStateException closed(String what) {
    return new IllegalStateException("The " + what + " is closed. Create another");
  }

  /** Gives an exception its cause, both as Java and as JMS records one. */
  public static <E extends JMSException> E caused(E error, Exception cause) {
    error.initCause(cause);
    error.setLinkedException(cause);
    return error;
  }
}
