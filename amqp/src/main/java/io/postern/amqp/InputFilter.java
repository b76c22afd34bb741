package io.postern.amqp;

import io.postern.transport.message.DeadLetterRule;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import org.apache.qpid.protonj2.buffer.ProtonBuffer;
import org.apache.qpid.protonj2.engine.AMQPPerformativeEnvelopePool;
import org.apache.qpid.protonj2.engine.EngineHandler;
import org.apache.qpid.protonj2.engine.EngineHandlerContext;
import org.apache.qpid.protonj2.engine.IncomingAMQPEnvelope;
import org.apache.qpid.protonj2.engine.exceptions.ProtocolViolationException;
import org.apache.qpid.protonj2.types.Symbol;
import org.apache.qpid.protonj2.types.messaging.Modified;
import org.apache.qpid.protonj2.types.messaging.Rejected;
import org.apache.qpid.protonj2.types.messaging.Target;
import org.apache.qpid.protonj2.types.transactions.TransactionalState;
import org.apache.qpid.protonj2.types.transport.AmqpError;
import org.apache.qpid.protonj2.types.transport.Attach;
import org.apache.qpid.protonj2.types.transport.Begin;
import org.apache.qpid.protonj2.types.transport.Detach;
import org.apache.qpid.protonj2.types.transport.Disposition;
import org.apache.qpid.protonj2.types.transport.ErrorCondition;
import org.apache.qpid.protonj2.types.transport.Flow;
import org.apache.qpid.protonj2.types.transport.Open;
import org.apache.qpid.protonj2.types.transport.Performative;
import org.apache.qpid.protonj2.types.transport.Role;
import org.apache.qpid.protonj2.types.transport.Transfer;
import org.jspecify.annotations.Nullable;

/**
 * Sees each performative before the engine does. The engine is written for clients, which trust
 * their peer: it keeps whatever it has decoded, and the unsettled deliveries of links that are
 * gone. This filter leaves it only what has been charged for.
 *
 * <p>Owned by the socket's event loop.
 */
final class InputFilter implements EngineHandler {
  /** The engine keeps credit in a signed int. */
  private static final long MAX_CREDIT = 1 << 30;

  /** A transfer's fields, without its payload. Its tag and a transaction's id are 32 bytes each. */
  private static final int MAX_TRANSFER_BYTES = 256;

  private static final Symbol TXN_ID = Symbol.valueOf("txn-id");

  private final AMQPPerformativeEnvelopePool<IncomingAMQPEnvelope> envelopes =
      AMQPPerformativeEnvelopePool.incomingEnvelopePool(1);

  /** By the client's channel and handle, which the engine does not reveal. */
  private final Map<Long, AmqpLink> links = new HashMap<>();

  /** By the client's channel. */
  private final Map<Integer, SentDeliveries> sessions = new HashMap<>();

  private int beginning;
  private long attaching;
  private int frameBytes;

  void frameBegins(int bytes) {
    frameBytes = bytes;
  }

  /** The length of the frame that is being handled. */
  int frameBytes() {
    return frameBytes;
  }

  /**
   * Registers the link of the attach that is being handled. The task that it returns undoes that.
   */
  Runnable register(AmqpLink link) {
    long key = attaching;
    links.put(key, link);
    return () -> links.remove(key, link);
  }

  /** As for a link, but of the begin that is being handled. */
  Runnable register(SentDeliveries session) {
    int channel = beginning;
    sessions.put(channel, session);
    return () -> sessions.remove(channel, session);
  }

  @Override
  public void handleRead(EngineHandlerContext context, IncomingAMQPEnvelope envelope) {
    Performative body = envelope.getBody();
    try {
      if (body != null) {
        before(context, envelope, body);
      }
      context.fireRead(envelope);
      after(body);
    } catch (RuntimeException e) {
      // The engine's decoder would swallow this, if the frame has a payload.
      context.engine().engineFailed(e);
    }
  }

  private void before(
      EngineHandlerContext context, IncomingAMQPEnvelope envelope, Performative body) {
    int channel = envelope.getChannel();
    if (body instanceof Transfer transfer) {
      checkTransfer(envelope, transfer);
    } else if (body instanceof Disposition disposition) {
      handleDisposition(channel, disposition);
    } else if (body instanceof Begin) {
      beginning = channel;
    } else if (body instanceof Flow flow && flow.hasHandle()) {
      refuseTransactionalCredit(channel, flow);
      // A link's flow can reopen its session's window, but the engine would wake only that link.
      Flow ofSession = flow.copy().clearHandle().clearEcho();
      context.fireRead(envelopes.take(ofSession, channel, null));
      if (flow.getLinkCredit() > MAX_CREDIT) {
        flow.setLinkCredit(MAX_CREDIT);
      }
    } else if (body instanceof Attach attach) {
      attaching = key(channel, attach.getHandle());
    } else if (body instanceof Detach detach) {
      AmqpLink link = links.get(key(channel, detach.getHandle()));
      if (link != null) {
        link.prepareForDetach(!detach.getClosed() && detach.getError() == null);
      }
    }
  }

  private void checkTransfer(IncomingAMQPEnvelope envelope, Transfer transfer) {
    ProtonBuffer payload = envelope.getPayload();
    if (frameBytes - (payload == null ? 0 : payload.getReadableBytes()) > MAX_TRANSFER_BYTES) {
      throw new ProtocolViolationException(
          AmqpError.INVALID_FIELD,
          "A transfer's fields take over " + MAX_TRANSFER_BYTES + " bytes");
    }
    dropExtras(transfer.getState());
    AmqpLink link = links.get(key(envelope.getChannel(), transfer.getHandle()));
    if (link != null && !link.isOpen()) {
      // No outcome can follow, so the engine must not wait for one.
      transfer.setSettled(true);
    }
  }

  /** Section 4.4.3. The client would expect a rollback to return what it had got that way. */
  private void refuseTransactionalCredit(int channel, Flow flow) {
    if (flow.getProperties() != null && flow.getProperties().get(TXN_ID) != null) {
      AmqpLink link = links.get(key(channel, flow.getHandle()));
      if (link != null) {
        link.close(
            new ErrorCondition(
                AmqpError.NOT_IMPLEMENTED,
                "Credit cannot be given in a transaction. Accept each delivery in it instead"));
      }
    }
  }

  private void handleDisposition(int channel, Disposition disposition) {
    long span = disposition.hasLast() ? disposition.getLast() - disposition.getFirst() : 0;
    // Ids wrap round, so a last that is far below the first does follow it.
    if (span < 0 && (int) span < 0) {
      throw new ProtocolViolationException(
          AmqpError.INVALID_FIELD, "A disposition's range ends before it begins");
    }
    SentDeliveries sent = sessions.get(channel);
    if (disposition.getRole() == Role.SENDER) {
      // A sender has no say in its message's outcome.
      disposition.setState(null);
    } else if (sent != null) {
      dropExtras(disposition.getState());
      sent.update(disposition);
    }
  }

  private static void dropExtras(@Nullable Object state) {
    if (state instanceof TransactionalState transactional) {
      dropExtras(transactional.getOutcome());
    } else if (state instanceof Modified modified) {
      modified.setMessageAnnotations(null);
    } else if (state instanceof Rejected rejected && rejected.getError() != null) {
      ErrorCondition error = rejected.getError();
      String text = DeadLetterRule.shortened(Objects.toString(error.getDescription(), ""));
      String condition = DeadLetterRule.shortened(String.valueOf(error.getCondition()));
      rejected.setError(new ErrorCondition(condition, text));
    }
  }

  /** Decoded, these fields can take a hundred times the bytes that they came in. */
  private static void after(@Nullable Performative body) {
    if (body instanceof Attach attach) {
      attach.setSource(null).setTarget((Target) null).setUnsettled(null).setProperties(null);
      attach.setOfferedCapabilities((Symbol[]) null).setDesiredCapabilities((Symbol[]) null);
    } else if (body instanceof Begin begin) {
      begin.setProperties(null);
      begin.setOfferedCapabilities((Symbol[]) null).setDesiredCapabilities((Symbol[]) null);
    } else if (body instanceof Open open) {
      open.setProperties(null).setHostname(null);
      open.setIncomingLocales((Symbol[]) null).setOutgoingLocales((Symbol[]) null);
      open.setOfferedCapabilities((Symbol[]) null).setDesiredCapabilities((Symbol[]) null);
    }
  }

  private static long key(int channel, long handle) {
    return ((long) channel << Integer.SIZE) | handle;
  }
}
