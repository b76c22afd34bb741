package io.postern.amqp;

import io.postern.transport.frame.SessionFrame.Credit;
import io.postern.transport.frame.SessionFrame.Drain;
import java.util.function.IntSupplier;
import org.apache.qpid.protonj2.engine.Sender;

/**
 * Keeps a consumer's credit in the core equal to its link's, so that no message waits here for a
 * client that has not asked for it. A link's credit is absolute and can shrink; the core's only
 * grows until a drain cancels it.
 *
 * <p>Owned by the socket's event loop.
 */
final class ConsumerCredit {
  /** AMQP has no credit in bytes, so the core gets all that it takes, again after this many. */
  private static final int RENEWAL_BYTES = 4 * 1024 * 1024;

  private final CoreClient core;
  private final int session;
  private final int consumer;
  private final Sender sender;
  private final IntSupplier waiting;
  private final Runnable onCancelled;

  /** The credit that the core was given, less the deliveries that have come from it. */
  private int granted;

  private long bytesSinceGrant;
  private long flows;
  private boolean cancelling;

  /** The flow whose drain the core has finished. */
  private long drainedFlow = -1;

  /**
   * Starts with no credit.
   *
   * @param waiting counts the deliveries that have come and have not yet used the link's credit
   * @param onCancelled must end in a call of {@link #update}
   */
  ConsumerCredit(
      CoreClient core,
      int session,
      int consumer,
      Sender sender,
      IntSupplier waiting,
      Runnable onCancelled) {
    this.core = core;
    this.session = session;
    this.consumer = consumer;
    this.sender = sender;
    this.waiting = waiting;
    this.onCancelled = onCancelled;
  }

  /** The client has sent a flow, which replaces any drain that it asked for. */
  void flowed() {
    flows++;
  }

  /** Whether the core has used all its credit, so that no delivery is on its way. */
  boolean isAllDelivered() {
    return granted == 0 && !cancelling;
  }

  void used(int bytes) {
    granted--;
    bytesSinceGrant += bytes;
    if (bytesSinceGrant > RENEWAL_BYTES) {
      grant(0);
    }
  }

  /**
   * Brings the core's credit into line.
   *
   * @param blocked whether a delivery could only wait here, so that the core must have no credit
   */
  void update(boolean blocked) {
    if (cancelling) {
      return;
    }
    int wanted = blocked ? 0 : Math.max(0, sender.getCredit()) - waiting.getAsInt();
    if (drainedFlow == flows) {
      if (waiting.getAsInt() == 0 && sender.getCredit() > 0) {
        sender.drained();
      }
    } else if (wanted < granted && granted > 0) {
      grant(-granted);
      cancel(drainedFlow);
    } else if (!blocked) {
      if (wanted > granted) {
        grant(wanted - granted);
      }
      if (sender.isDraining() && sender.getCredit() > 0) {
        cancel(flows);
      }
    }
  }

  private void grant(int messages) {
    granted += messages;
    bytesSinceGrant = 0;
    core.tell(new Credit(session, consumer, messages, Integer.MAX_VALUE));
  }

  private void cancel(long flowThatIsDrained) {
    cancelling = true;
    core.ask(
        request -> new Drain(session, request, consumer),
        ignored -> {
          cancelling = false;
          granted = 0;
          drainedFlow = flowThatIsDrained;
          onCancelled.run();
        });
  }
}
