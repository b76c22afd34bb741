package io.postern.jms.client.protocol;

import static io.postern.transport.frame.Frame.NO_REQUEST;

import io.postern.transport.frame.AckPosition;
import io.postern.transport.frame.DeliveryEvent;
import io.postern.transport.frame.ManagerFrame.Deliver;
import io.postern.transport.frame.ManagerFrame.Refused;
import io.postern.transport.frame.SessionFrame.Notice;
import io.postern.transport.frame.SessionFrame.Settle;
import io.postern.transport.frame.SettleAction;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a session has given its application and not yet acknowledged. Acknowledgements are
 * cumulative, so this also keeps the automatic ones off the message that is being processed.
 */
public final class Acknowledgements {
  private static final int DUPS_OK_BATCH = 256;
  private static final int DUPS_OK_DELAY_MS = 20;

  private final int session;
  private final Outbound outbound;
  private final Environment environment;
  private final Runnable onConfirmed;
  private final List<ProtocolConsumer> unackedConsumers = new ArrayList<>();
  private AckMode mode;

  /** Whether an adopted delivery, or a closed consumer's, is unacknowledged. */
  private boolean hasDetachedUnacked;

  private int batched;
  private int unconfirmed;
  private boolean scheduled;

  /** Increases each time that a transport is lost with messages unacknowledged. */
  private int epoch;

  private int epochOfLatestDelivery;

  /** The caller that is processing a message, and that message's consumer. */
  private volatile @Nullable Object processor;

  private @Nullable ProtocolConsumer current;

  /** The message being processed, while its automatic acknowledgement is still to come. */
  private @Nullable Deliver pendingAck;

  /** Whether the queue manager would include {@link #pendingAck} in the next acknowledgement. */
  private boolean coveredByAck;

  /** Whether the transport was lost during processing, so that the message will be redelivered. */
  private boolean requeued;

  /** A listener's own message, saved while the listener calls {@code receiveBody}. */
  private @Nullable OuterDelivery outer;

  private @Nullable Deliver adopted;

  private record OuterDelivery(@Nullable ProtocolConsumer consumer, @Nullable Deliver pendingAck) {}

  Acknowledgements(
      int session, AckMode mode, Outbound outbound, Environment environment, Runnable onConfirmed) {
    this.session = session;
    this.mode = mode;
    this.outbound = outbound;
    this.environment = environment;
    this.onConfirmed = onConfirmed;
  }

  AckMode mode() {
    return mode;
  }

  /** Names the latest delivery's place among the session's lost transports. */
  public int epochOfLatestDelivery() {
    return epochOfLatestDelivery;
  }

  /** Whether a message of that epoch has been requeued, and can no longer be acknowledged. */
  public boolean isPast(int deliveryEpoch) {
    return deliveryEpoch != epoch;
  }

  /** Whether the next message must wait for an acknowledgement to reach the disk. */
  public boolean isAwaitingConfirm() {
    return unconfirmed > 0;
  }

  /** Whether the present caller is processing a message, at any time. */
  public boolean isCallerProcessing() {
    return environment.caller().equals(processor);
  }

  /** Whether a message of this consumer, or with null of any, is being processed. */
  public boolean isProcessing(@Nullable ProtocolConsumer of) {
    return processor != null && (of == null || of == current);
  }

  boolean hasUnacked() {
    return hasDetachedUnacked || !unackedConsumers.isEmpty();
  }

  boolean hasAdopted() {
    return adopted != null;
  }

  /**
   * Records the delivery of a message to the application.
   *
   * @param processed whether processing follows; if not, the message counts as consumed at once
   */
  void delivered(@Nullable ProtocolConsumer from, Deliver delivery, boolean processed) {
    epochOfLatestDelivery = epoch;
    if (isCallerProcessing()) {
      beforeRelease(current);
      outer = processed ? new OuterDelivery(current, pendingAck) : outer;
    }
    if (processed) {
      processor = environment.caller();
      current = from;
    }
    if (!mode.isAutomatic()) {
      markUnacked(from, delivery);
    } else if (processed) {
      pendingAck = delivery;
    } else {
      consumed(from, delivery);
    }
  }

  /** Acknowledges the current message if that is automatic. False means: roll it back instead. */
  boolean settleCurrent(boolean consumed) {
    coveredByAck &= outer != null || !consumed;
    if (pendingAck != null && consumed) {
      consumed(current, pendingAck);
    }
    return pendingAck == null || consumed;
  }

  /** Buffers the current message again, if its acknowledgement is automatic and not yet bound. */
  public void putBack() {
    if (pendingAck != null
        && !coveredByAck
        && current != null
        && current.isAttachedAs(pendingAck.consumer())) {
      current.putBack(pendingAck);
      pendingAck = null;
    }
  }

  /** Returns the consumer whose message was being processed. */
  @Nullable ProtocolConsumer endProcessing() {
    ProtocolConsumer ended = current;
    current = outer == null ? null : outer.consumer();
    pendingAck = outer == null ? null : outer.pendingAck();
    if (outer == null) {
      coveredByAck = false;
      requeued = false;
      processor = null;
    }
    outer = null;
    return ended;
  }

  private void consumed(@Nullable ProtocolConsumer consumer, Deliver delivery) {
    markUnacked(consumer, delivery);
    if (isBlocked()) {
      return; // It is acknowledged later, with the current message.
    }
    if (mode == AckMode.DUPS_OK && ++batched < DUPS_OK_BATCH) {
      sendAfter(DUPS_OK_DELAY_MS);
    } else if (mode != AckMode.DUPS_OK && delivery.durable()) {
      sendAwaited();
    } else if (mode == AckMode.DUPS_OK || consumer == null || !consumer.hasFetched()) {
      outbound.write(acknowledgement(NO_REQUEST));
    } else {
      sendAfter(0); // That adds no delay, and lets later acknowledgements share the frame.
    }
  }

  /** Records a delivery as unacknowledged: on its consumer if attached, or else on the session. */
  private void markUnacked(@Nullable ProtocolConsumer consumer, @Nullable Deliver delivery) {
    if (delivery == null) {
      return;
    }
    if (consumer == null || !consumer.isAttachedAs(delivery.consumer())) {
      hasDetachedUnacked = true;
    } else if (consumer.advanceAckPosition(delivery.tag())) {
      unackedConsumers.add(consumer);
    }
  }

  /** Whether an acknowledgement would also remove a message that has not been consumed yet. */
  private boolean isBlocked() {
    return coveredByAck || adopted != null;
  }

  private void sendAfter(int delayMs) {
    if (!scheduled) {
      scheduled = true;
      environment.schedule(this::sendScheduled, delayMs);
    }
  }

  private void sendScheduled() {
    scheduled = false;
    sendAutomatic();
  }

  /** Sends any deferred automatic acknowledgements. */
  void sendAutomatic() {
    if (mode.isAutomatic() && hasUnacked() && !isBlocked()) {
      outbound.write(acknowledgement(NO_REQUEST));
    }
  }

  /** Acknowledges every delivered message, and pauses delivery until that is on disk. */
  Request sendAwaited() {
    unconfirmed++;
    return outbound.ask(this::acknowledgement).then(this::confirmed);
  }

  private void confirmed(Request request) {
    if (request.answer() instanceof Refused refused) {
      environment.warn(
          "An acknowledgement was refused, so a message may come again: {}", refused.text());
    }
    unconfirmed--;
    onConfirmed.run();
  }

  private Settle acknowledgement(int request) {
    return new Settle(session, request, 0, SettleAction.ACKNOWLEDGE, takeAckPositions());
  }

  /** Returns and resets each consumer's ack position, for a frame that settles them all. */
  List<AckPosition> takeAckPositions() {
    AckPosition[] positions = new AckPosition[unackedConsumers.size()];
    for (int i = 0; i < positions.length; i++) {
      positions[i] = unackedConsumers.get(i).takeAckPosition();
    }
    unackedConsumers.clear();
    hasDetachedUnacked = false;
    batched = 0;
    return List.of(positions);
  }

  /**
   * Call before releasing or closing a consumer. That frame reports the current message as taken,
   * and any later acknowledgement would include it. So earlier messages are acknowledged first.
   */
  void beforeRelease(@Nullable ProtocolConsumer consumer) {
    if (pendingAck != null && consumer == current) {
      sendAutomatic();
      coveredByAck = true;
    }
  }

  /** Moves a closing consumer's unacknowledged deliveries to the session. */
  void beforeDetach(ProtocolConsumer consumer) {
    beforeRelease(consumer);
    sendAutomatic();
    hasDetachedUnacked |= unackedConsumers.remove(consumer);
    consumer.takeAckPosition();
  }

  /** Acknowledges what has been consumed, and leaves all else to be rolled back. */
  void beforeRollback() {
    sendAutomatic();
    includeCurrent();
    markUnacked(null, adopted);
    adopted = null;
  }

  /** Makes the current message part of an XA branch. False if it has been requeued already. */
  boolean enterBranch() {
    sendAutomatic();
    mode = AckMode.TRANSACTED;
    includeCurrent();
    return !requeued;
  }

  void leaveBranch() {
    mode = AckMode.AUTO;
  }

  /** Includes the current message in the session's next commit or rollback. */
  private void includeCurrent() {
    markUnacked(current, pendingAck);
    if (outer != null) {
      markUnacked(outer.consumer(), outer.pendingAck());
    }
    forgetPendingAcks();
  }

  private void forgetPendingAcks() {
    pendingAck = null;
    outer = outer == null ? null : new OuterDelivery(outer.consumer(), null);
    coveredByAck = false;
  }

  void adopt(Deliver delivery) {
    sendAutomatic();
    AckPosition position = new AckPosition(delivery.consumer(), delivery.tag());
    outbound.write(new Notice(session, position, DeliveryEvent.ADOPTED));
    adopted = delivery;
  }

  /** Begins processing the adopted message, if there is one and it is still wanted. */
  public @Nullable Deliver takeAdopted(boolean wanted) {
    Deliver delivery = wanted ? adopted : null;
    adopted = null;
    if (delivery != null) {
      delivered(null, delivery, true);
      coveredByAck = pendingAck != null;
    }
    return delivery;
  }

  void transportLost() {
    if (hasUnacked() || isAwaitingConfirm()) {
      epoch++;
    }
    takeAckPositions();
    requeued |= pendingAck != null;
    forgetPendingAcks();
    adopted = null;
  }
}
