package io.postern.jms.client;

import static io.postern.transport.frame.Frame.NO_REQUEST;

import io.postern.transport.frame.AckPosition;
import io.postern.transport.frame.ManagerFrame.Deliver;
import io.postern.transport.frame.ManagerFrame.Refused;
import io.postern.transport.frame.SessionFrame.Settle;
import io.postern.transport.frame.SettleAction;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Tracks a session's delivered but unacknowledged messages, and sends the automatic
 * acknowledgements. The connection's lock guards it.
 */
final class Acknowledgements {
  private static final Logger LOG = LoggerFactory.getLogger(Acknowledgements.class);
  private static final int DUPS_OK_BATCH = 256;
  private static final int DUPS_OK_DELAY_MS = 20;

  private final ClientSession session;
  private final ClientConnection client;
  private final List<ClientConsumer> unackedConsumers = new ArrayList<>();
  private final Consumer<PendingRequest> onConfirmed = this::confirmed;
  private final Runnable sendScheduled = this::sendScheduled;

  /** Whether an adopted delivery, or a closed consumer's, is unacknowledged. */
  private boolean hasDetachedUnacked;

  private int count;
  private int unconfirmed;
  private boolean scheduled;
  private int epoch;

  Acknowledgements(ClientSession session) {
    this.session = session;
    client = session.client;
  }

  /** Increases each time that a transport is lost with messages unacknowledged. */
  int epoch() {
    return epoch;
  }

  boolean hasUnacked() {
    return hasDetachedUnacked || !unackedConsumers.isEmpty();
  }

  /** Whether the next message must wait for an acknowledgement to reach the disk. */
  boolean isAwaitingConfirm() {
    return unconfirmed > 0;
  }

  /** Records a delivery as unacknowledged: on its consumer if attached, or else on the session. */
  void markUnacked(@Nullable ClientConsumer consumer, Deliver delivery) {
    if (consumer == null || !consumer.isAttachedAs(delivery.consumer())) {
      hasDetachedUnacked = true;
      return;
    }
    if (consumer.lastUnackedTag == 0) {
      unackedConsumers.add(consumer);
    }
    consumer.lastUnackedTag = Math.max(consumer.lastUnackedTag, delivery.tag());
  }

  /** Acknowledges a delivery that the application has consumed, as the session's mode asks. */
  void consumed(@Nullable ClientConsumer consumer, Deliver delivery) {
    markUnacked(consumer, delivery);
    if (session.currentDelivery.blocksAck()) {
      return; // It is acknowledged later, with the current delivery.
    }
    if (session.ackMode == AckMode.DUPS_OK) {
      if (++count >= DUPS_OK_BATCH) {
        send(NO_REQUEST);
      } else {
        schedule(DUPS_OK_DELAY_MS);
      }
    } else if (delivery.durable()) {
      sendAwaited();
    } else if (consumer == null || consumer.isEmpty()) {
      send(NO_REQUEST);
    } else {
      // Deferring to the event loop adds no delay, and lets later acknowledgements share the frame.
      schedule(0);
    }
  }

  private void schedule(int delayMs) {
    if (!scheduled) {
      scheduled = true;
      client.schedule(sendScheduled, delayMs);
    }
  }

  private void sendScheduled() {
    scheduled = false;
    sendAutomatic();
  }

  private void confirmed(PendingRequest request) {
    if (request.answer() instanceof Refused refused) {
      LOG.warn("An acknowledgement was refused, so a message may come again: {}", refused.text());
    }
    unconfirmed--;
    session.consumers.ackConfirmed();
  }

  /** Sends any deferred automatic acknowledgements. */
  void sendAutomatic() {
    if (session.ackMode.isAutomatic() && hasUnacked() && !session.currentDelivery.blocksAck()) {
      send(NO_REQUEST);
    }
  }

  private void send(int request) {
    client.write(
        new Settle(session.number, request, 0, SettleAction.ACKNOWLEDGE, takeAckPositions()));
  }

  /** Returns and resets each consumer's ack position, for a frame that settles them all. */
  List<AckPosition> takeAckPositions() {
    AckPosition[] positions = new AckPosition[unackedConsumers.size()];
    for (int i = 0; i < positions.length; i++) {
      ClientConsumer consumer = unackedConsumers.get(i);
      positions[i] = new AckPosition(consumer.number(), consumer.lastUnackedTag);
      consumer.lastUnackedTag = 0;
    }
    unackedConsumers.clear();
    hasDetachedUnacked = false;
    count = 0;
    return List.of(positions);
  }

  /** Moves a closing consumer's unacknowledged deliveries to the session. */
  void detaching(ClientConsumer consumer) {
    sendAutomatic();
    hasDetachedUnacked |= unackedConsumers.remove(consumer);
    consumer.lastUnackedTag = 0;
  }

  /** Acknowledges every delivered message, and pauses delivery until that is on disk. */
  PendingRequest sendAwaited() {
    PendingRequest request = client.requests.open(onConfirmed);
    unconfirmed++;
    send(request.number);
    return request;
  }

  void transportLost() {
    if (hasUnacked() || unconfirmed > 0) {
      epoch++;
    }
    takeAckPositions();
    unconfirmed = 0;
  }
}
