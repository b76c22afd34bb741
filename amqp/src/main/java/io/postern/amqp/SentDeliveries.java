package io.postern.amqp;

import io.postern.transport.Reason;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.apache.qpid.protonj2.engine.EngineHandler;
import org.apache.qpid.protonj2.engine.EngineHandlerContext;
import org.apache.qpid.protonj2.engine.OutgoingAMQPEnvelope;
import org.apache.qpid.protonj2.engine.OutgoingDelivery;
import org.apache.qpid.protonj2.engine.Session;
import org.apache.qpid.protonj2.engine.impl.ProtonSession;
import org.apache.qpid.protonj2.types.messaging.Received;
import org.apache.qpid.protonj2.types.transactions.TransactionalState;
import org.apache.qpid.protonj2.types.transport.DeliveryState;
import org.apache.qpid.protonj2.types.transport.Disposition;
import org.apache.qpid.protonj2.types.transport.Role;
import org.apache.qpid.protonj2.types.transport.Transfer;
import org.jspecify.annotations.Nullable;

/**
 * A session's deliveries to the client that have no outcome yet. The engine is told that they are
 * all settled, because it would list one again for each slice that is written. It never frees those
 * entries, and a disposition's range stops at the first of them.
 *
 * <p>Owned by the socket's event loop.
 */
final class SentDeliveries {
  /** Marks the transfers that are settled only for the engine. It never reaches the client. */
  private static final DeliveryState UNSETTLED = new Received();

  private final AmqpEngine engine;
  private final Transactions transactions;
  private final int channel;
  private final NavigableMap<Long, Unsettled> byId = new TreeMap<>();

  /** The engine numbers a session's deliveries in the same way, as each begins. */
  private int nextId;

  /** The ids of the deliveries that went back with their links lie between these two. */
  private long firstReturned = Long.MAX_VALUE;

  private long lastReturned = -1;

  /** What is kept of a delivery until it has an outcome. */
  record Unsettled(Settlements link, long id, long tag, long expiration) {}

  /** Makes the marked transfers unsettled on their way out of the engine. */
  static final class Unmarker implements EngineHandler {
    @Override
    @SuppressWarnings("ReferenceEquality")
    public void handleWrite(EngineHandlerContext context, OutgoingAMQPEnvelope envelope) {
      if (envelope.getBody() instanceof Transfer transfer && transfer.getState() == UNSETTLED) {
        transfer.setState(null).setSettled(false);
      }
      context.fireWrite(envelope);
    }
  }

  SentDeliveries(AmqpEngine engine, Transactions transactions, Session session) {
    this.transactions = transactions;
    this.engine = engine;
    channel = ((ProtonSession) session).getLocalChannel();
  }

  /** A delivery's first transfer is next, and wants no outcome. */
  void beginSettled(OutgoingDelivery delivery) {
    delivery.settle();
    nextId++;
  }

  /** A delivery's first transfer is next. */
  Unsettled begin(OutgoingDelivery delivery, Settlements link, long tag, long expiration) {
    delivery.disposition(UNSETTLED, true);
    Unsettled unsettled = new Unsettled(link, Integer.toUnsignedLong(nextId++), tag, expiration);
    byId.put(unsettled.id(), unsettled);
    return unsettled;
  }

  void remove(Unsettled delivery) {
    byId.remove(delivery.id());
  }

  /** A delivery has gone back to its queue with no outcome, because its link has ended. */
  void returned(Unsettled delivery) {
    firstReturned = Math.min(firstReturned, delivery.id());
    lastReturned = Math.max(lastReturned, delivery.id());
  }

  /** Whether a range may cover such a delivery. One that has had its outcome can pass for one. */
  private boolean coversReturned(long first, long last) {
    long from = Math.max(first, firstReturned);
    long to = Math.min(last, lastReturned);
    return from <= to && byId.subMap(from, true, to, true).size() <= to - from;
  }

  /** The client has sent a disposition. Its range may wrap round, and may have gaps. */
  void update(Disposition disposition) {
    if (!disposition.getSettled() && !Settlements.hasOutcome(disposition.getState())) {
      return;
    }
    long first = disposition.getFirst();
    long last = disposition.hasLast() ? disposition.getLast() : first;
    long end = last < first ? Long.MAX_VALUE : last;
    if (disposition.getState() instanceof TransactionalState state
        && (coversReturned(first, end) || (last < first && coversReturned(0, last)))) {
      // The message will come again, so a commit must not seem to have taken it.
      transactions.markRollbackOnly(
          state.getTxnId(), Reason.BACKED_OUT.because("An outcome came after its link had ended"));
    }
    List<Unsettled> range = new ArrayList<>(byId.subMap(first, true, end, true).values());
    if (last < first) {
      range.addAll(byId.headMap(last, true).values());
    }
    for (Unsettled delivery : range) {
      delivery.link().updated(delivery, disposition.getState(), disposition.getSettled());
    }
  }

  /** Tells the client that a delivery is settled. */
  void settle(Unsettled delivery, @Nullable DeliveryState state) {
    engine.write(
        channel,
        new Disposition()
            .setRole(Role.SENDER)
            .setFirst(delivery.id())
            .setSettled(true)
            .setState(state));
  }
}
