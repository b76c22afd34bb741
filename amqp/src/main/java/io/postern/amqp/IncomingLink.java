package io.postern.amqp;

import io.postern.transport.Reason;
import io.postern.transport.Refusal;
import io.postern.transport.message.Envelope;
import io.postern.transport.net.AdaptedSocket;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.apache.qpid.protonj2.engine.IncomingDelivery;
import org.apache.qpid.protonj2.engine.Receiver;
import org.apache.qpid.protonj2.engine.exceptions.ProtocolViolationException;
import org.apache.qpid.protonj2.types.UnsignedLong;
import org.apache.qpid.protonj2.types.messaging.Rejected;
import org.apache.qpid.protonj2.types.transactions.TransactionalState;
import org.apache.qpid.protonj2.types.transport.DeliveryState;
import org.apache.qpid.protonj2.types.transport.ErrorCondition;
import org.apache.qpid.protonj2.types.transport.LinkError;
import org.jspecify.annotations.Nullable;

/**
 * A link on which the client sends: its credit, and the gathering of a message that comes in
 * several transfers. Credit is renewed as it is used, because the core applies back-pressure by not
 * reading the socket.
 *
 * <p>Owned by the socket's event loop.
 */
abstract class IncomingLink extends AmqpLink {
  private static final int CREDIT = 1000;

  /** The parts, the array that joins them, and the converted message. */
  private static final int COPIES = 3;

  private static final int PART_OVERHEAD = 32;
  private static final int STRANDED_DELIVERY_BYTES = 600;

  private final AdaptedSocket socket;
  private final Transactions transactions;
  private final AmqpSession session;
  private final Receiver receiver;
  private List<byte[]> parts = new ArrayList<>(0);
  private long length;
  private long gatheredBytes;
  private boolean beganUnsettled;
  private @Nullable Refusal whyDropped;

  /** The transaction of the message that is being gathered. */
  private Transactions.@Nullable Transaction gatheringIn;

  IncomingLink(ConnectionScope scope, AmqpSession session, Receiver receiver) {
    super(scope, session, receiver);
    this.session = session;
    this.receiver = receiver;
    socket = scope.socket();
    transactions = scope.transactions();
    receiver.deliveryReadHandler(this::read);
    receiver.setSenderSettleMode(receiver.getRemoteSenderSettleMode());
    receiver.setSource(Termini.echoOfOwn(receiver.getRemoteSource()));
    receiver.setMaxMessageSize(UnsignedLong.valueOf(Envelope.MAX_LENGTH));
  }

  /** Takes a whole message. A refusal that it throws goes to {@link #refuse}. */
  abstract void received(IncomingDelivery delivery, byte[] message);

  /** Tells the client. If it wants no outcome, the only way left is to close the link. */
  final void refuse(IncomingDelivery delivery, Refusal why) {
    failTransaction(delivery, why);
    reject(delivery, Conditions.of(why));
  }

  private void failTransaction(IncomingDelivery delivery, Refusal why) {
    if (delivery.getRemoteState() instanceof TransactionalState state) {
      transactions.markRollbackOnly(state.getTxnId(), why);
    }
  }

  final void reject(IncomingDelivery delivery, ErrorCondition error) {
    if (delivery.isRemotelySettled()) {
      close(error);
    } else {
      settle(delivery, new Rejected(error));
    }
  }

  final void settle(IncomingDelivery delivery, DeliveryState outcome) {
    if (isOpen()) {
      delivery.disposition(outcome, true);
    }
  }

  final void openWithCredit() {
    open();
    receiver.addCredit(CREDIT);
  }

  private void read(IncomingDelivery delivery) {
    byte[] part = Buffers.toArray(delivery.readAll());
    boolean ends = delivery.isAborted() || !delivery.isPartial();
    if (!isOpen()) {
      discard(delivery, ends);
      return;
    }
    if (ends && receiver.getCredit() <= CREDIT / 2) {
      receiver.addCredit(CREDIT - receiver.getCredit());
    }
    if (!ends) {
      beganUnsettled |= !delivery.isRemotelySettled();
      holdTransaction(delivery);
      gather(part);
    } else if (gatheredBytes == 0 && whyDropped == null && !delivery.isAborted()) {
      pass(delivery, part);
    } else {
      finish(delivery, part);
    }
  }

  /** Transfers may cross a detach, but none may come before the link has had credit. */
  private void discard(IncomingDelivery delivery, boolean ends) {
    if (!receiver.isLocallyClosedOrDetached() && !receiver.isLocallyOpen()) {
      throw new ProtocolViolationException(
          LinkError.TRANSFER_LIMIT_EXCEEDED, "A transfer came before its link had credit");
    }
    failTransaction(
        delivery, Reason.BACKED_OUT.because("A message came on a link that had closed"));
    if (ends) {
      delivery.settle();
    }
  }

  /** Section 4.4.1: a transaction cannot commit with only a part of a message. */
  private void holdTransaction(IncomingDelivery delivery) {
    if (gatheringIn == null && delivery.getRemoteState() instanceof TransactionalState state) {
      gatheringIn = transactions.find(state.getTxnId());
      if (gatheringIn != null) {
        gatheringIn.addUnfinishedSends(1);
      }
    }
  }

  private void gather(byte[] part) {
    if (whyDropped != null) {
      return;
    }
    length += part.length;
    long bytes = PART_OVERHEAD + (long) COPIES * part.length;
    if (length > Envelope.MAX_LENGTH) {
      drop(
          Reason.MSG_TOO_BIG_FOR_Q_MGR.because(
              "A message may have " + Envelope.MAX_LENGTH + " bytes"));
    } else if (socket.tryGather(bytes)) {
      gatheredBytes += bytes;
      parts.add(part);
    } else {
      drop(
          Reason.Q_SPACE_NOT_AVAILABLE.because(
              "A message of over %s bytes does not fit in the heap. Enlarge that, or free some of it"
                  .formatted(length - part.length)));
    }
  }

  private void drop(@Nullable Refusal why) {
    whyDropped = why;
    socket.addGathered(-gatheredBytes);
    gatheredBytes = 0;
    length = 0;
    parts = new ArrayList<>(0);
  }

  private void finish(IncomingDelivery delivery, byte[] last) {
    if (beganUnsettled && delivery.isRemotelySettled()) {
      // The engine keeps a delivery that is settled in a later transfer, or aborted.
      session.charge(STRANDED_DELIVERY_BYTES, "another aborted delivery");
    }
    beganUnsettled = false;
    if (gatheringIn != null) {
      gatheringIn.addUnfinishedSends(-1);
      gatheringIn = null;
    }
    gather(last);
    if (delivery.isAborted()) {
      delivery.settle();
    } else if (whyDropped != null) {
      refuse(delivery, whyDropped);
    } else {
      ByteBuffer whole = ByteBuffer.allocate((int) length);
      parts.forEach(whole::put);
      parts.clear();
      pass(delivery, whole.array());
    }
    drop(null);
  }

  private void pass(IncomingDelivery delivery, byte[] message) {
    try {
      if (delivery.getMessageFormat() != 0) {
        throw Reason.PROTOCOL_ERROR.because("Only message format 0, the standard one, is taken");
      }
      received(delivery, message);
    } catch (Refusal why) {
      refuse(delivery, why);
    }
  }

  @Override
  void stopWork(boolean byClient) {
    drop(null);
  }

  @Override
  final void settleAll() {
    for (IncomingDelivery delivery : receiver.unsettled()) {
      if (!delivery.isPartial()) {
        delivery.settle();
      } else {
        // The engine looks this one up again if more of it comes.
        session.charge(STRANDED_DELIVERY_BYTES, "another unfinished delivery");
      }
    }
  }
}
