package io.postern.jms.client;

import static io.postern.transport.frame.Frame.NO_REQUEST;

import io.postern.transport.frame.ManagerFrame.Deliver;
import io.postern.transport.frame.ManagerFrame.Refused;
import io.postern.transport.frame.Mark;
import io.postern.transport.frame.Outcome;
import io.postern.transport.frame.SessionFrame.Settle;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * What a session has handed over and not yet settled, and the automatic ways to settle it. The
 * connection's monitor guards it.
 */
final class Acknowledgements {
  private static final Logger LOG = LoggerFactory.getLogger(Acknowledgements.class);
  private static final int LAZY_BATCH = 256;
  private static final int LAZY_DELAY_MS = 20;

  private final ClientSession session;
  private final Client client;
  private final List<Inbox> owing = new ArrayList<>();
  private final Consumer<Request> onConfirmed = this::confirmed;
  private final Runnable sendScheduled = this::sendScheduled;

  /** Whether something is owed that no mark names: left by a closed consumer, or adopted. */
  private boolean unmarked;

  private int count;
  private int unconfirmed;
  private boolean scheduled;
  private int era;

  Acknowledgements(ClientSession session) {
    this.session = session;
    client = session.client;
  }

  /** Counts the lost links that took unacknowledged messages with them. */
  int era() {
    return era;
  }

  boolean areOwed() {
    return unmarked || !owing.isEmpty();
  }

  /** Whether the next message must wait for an acknowledgement to reach the disk. */
  boolean holdBack() {
    return unconfirmed > 0;
  }

  /** Notes a delivery as one to settle. Without an open consumer, it is the session's own. */
  void owe(@Nullable Inbox inbox, Deliver delivery) {
    if (inbox == null || !inbox.isAttachedAs(delivery.consumer())) {
      unmarked = true;
      return;
    }
    if (inbox.owed == 0) {
      owing.add(inbox);
    }
    inbox.owed = Math.max(inbox.owed, delivery.tag());
  }

  /** Acknowledges a delivery that the application has consumed, as the session's mode asks. */
  void consumed(@Nullable Inbox inbox, Deliver delivery) {
    owe(inbox, delivery);
    if (session.hand.barsAcknowledgement()) {
      return; // It is settled along with the message that is still in hand.
    }
    if (session.settlement == Settlement.LAZY) {
      if (++count >= LAZY_BATCH) {
        send(NO_REQUEST);
      } else {
        schedule(LAZY_DELAY_MS);
      }
    } else if (delivery.durable()) {
      sendAwaited();
    } else if (inbox == null || inbox.isEmpty()) {
      send(NO_REQUEST);
    } else {
      // The loop sends it as soon as it would flush a frame, and with it those that follow.
      schedule(0);
    }
  }

  private void schedule(int delayMs) {
    if (!scheduled) {
      scheduled = true;
      client.later(sendScheduled, delayMs);
    }
  }

  private void sendScheduled() {
    scheduled = false;
    sendAutomatic();
  }

  private void confirmed(Request request) {
    if (request.answer() instanceof Refused refused) {
      LOG.warn("An acknowledgement was refused, so a message may come again: {}", refused.text());
    }
    unconfirmed--;
    session.intake.released();
  }

  /** Sends the automatic acknowledgements that are being put off, if any. */
  void sendAutomatic() {
    if (session.settlement.isAutomatic() && areOwed() && !session.hand.barsAcknowledgement()) {
      send(NO_REQUEST);
    }
  }

  private void send(int request) {
    client.write(new Settle(session.number, request, 0, Outcome.ACKNOWLEDGE, collect()));
  }

  /** The marks for a frame that settles all that is owed. */
  List<Mark> collect() {
    Mark[] marks = new Mark[owing.size()];
    for (int i = 0; i < marks.length; i++) {
      Inbox inbox = owing.get(i);
      marks[i] = new Mark(inbox.number(), inbox.owed);
      inbox.owed = 0;
    }
    owing.clear();
    unmarked = false;
    count = 0;
    return List.of(marks);
  }

  /** A consumer is about to close, and to leave what it took with the session. */
  void detaching(Inbox inbox) {
    sendAutomatic();
    unmarked |= owing.remove(inbox);
    inbox.owed = 0;
  }

  /** Acknowledges all that is owed, and holds the next message back until that is on disk. */
  Request sendAwaited() {
    Request request = client.requests.open(onConfirmed);
    unconfirmed++;
    send(request.number);
    return request;
  }

  void linkLost() {
    if (areOwed() || unconfirmed > 0) {
      era++;
    }
    collect();
    unconfirmed = 0;
  }
}
