package io.postern.amqp;

import org.apache.qpid.protonj2.engine.AMQPPerformativeEnvelopePool;
import org.apache.qpid.protonj2.engine.EngineHandler;
import org.apache.qpid.protonj2.engine.EngineHandlerContext;
import org.apache.qpid.protonj2.engine.OutgoingAMQPEnvelope;
import org.apache.qpid.protonj2.types.messaging.Accepted;
import org.apache.qpid.protonj2.types.transport.Disposition;
import org.apache.qpid.protonj2.types.transport.Role;
import org.jspecify.annotations.Nullable;

/**
 * Joins the engine's acceptances of consecutive transfers into one disposition, which saves the
 * client as much work as the queue manager. Owned by the socket's event loop.
 */
final class DispositionCoalescer implements EngineHandler {
  private final AMQPPerformativeEnvelopePool<OutgoingAMQPEnvelope> envelopes =
      AMQPPerformativeEnvelopePool.outgoingEnvelopePool(1);
  private final Disposition range = new Disposition();

  /** Where the range goes; null while none is kept back. */
  private @Nullable EngineHandlerContext holder;

  private int channel;
  private boolean muted;

  /** Runs a task that settles deliveries in the engine alone, without telling the client. */
  void silently(Runnable task) {
    muted = true;
    try {
      task.run();
    } finally {
      muted = false;
    }
  }

  @Override
  public void handleWrite(EngineHandlerContext context, OutgoingAMQPEnvelope envelope) {
    if (envelope.getBody() instanceof Disposition one && (muted || isAcceptance(one))) {
      if (!muted) {
        add(context, envelope.getChannel(), one.getFirst());
      }
      envelope.release();
    } else {
      flush();
      context.fireWrite(envelope);
    }
  }

  private static boolean isAcceptance(Disposition one) {
    return one.getRole() == Role.RECEIVER && one.getSettled() && one.getState() instanceof Accepted;
  }

  private void add(EngineHandlerContext context, int onChannel, long deliveryId) {
    if (holder == null || onChannel != channel || deliveryId != range.getLast() + 1) {
      flush();
      holder = context;
      channel = onChannel;
      range.reset().setRole(Role.RECEIVER).setSettled(true).setState(Accepted.getInstance());
      range.setFirst(deliveryId);
    }
    range.setLast(deliveryId);
  }

  void flush() {
    EngineHandlerContext context = holder;
    if (context != null) {
      holder = null;
      context.fireWrite(envelopes.take(range, channel, null));
    }
  }
}
