package io.postern.amqp;

import io.postern.transport.Reason;
import io.postern.transport.net.AdaptedSocket;
import org.apache.qpid.protonj2.buffer.ProtonBuffer;
import org.apache.qpid.protonj2.codec.CodecFactory;
import org.apache.qpid.protonj2.codec.Decoder;
import org.apache.qpid.protonj2.codec.DecoderState;
import org.apache.qpid.protonj2.engine.IncomingDelivery;
import org.apache.qpid.protonj2.engine.Receiver;
import org.apache.qpid.protonj2.types.Symbol;
import org.apache.qpid.protonj2.types.messaging.Accepted;
import org.apache.qpid.protonj2.types.messaging.AmqpValue;
import org.apache.qpid.protonj2.types.transactions.Coordinator;
import org.apache.qpid.protonj2.types.transactions.Declare;
import org.apache.qpid.protonj2.types.transactions.Declared;
import org.apache.qpid.protonj2.types.transactions.Discharge;
import org.apache.qpid.protonj2.types.transport.AmqpError;
import org.apache.qpid.protonj2.types.transport.ErrorCondition;
import org.jspecify.annotations.Nullable;

/** The link on which a client declares and discharges transactions. Owned by the socket's loop. */
final class CoordinatorLink extends IncomingLink {
  private static final int MAX_REQUEST_BYTES = 1024;

  private final AdaptedSocket socket;
  private final Transactions transactions;
  private final AmqpSession session;
  private final Receiver receiver;
  private final boolean qpidJms;
  private final Decoder decoder = CodecFactory.getDecoder();
  private final DecoderState decoderState = decoder.newDecoderState();

  CoordinatorLink(ConnectionScope scope, AmqpSession session, Receiver receiver) {
    super(scope, session, receiver);
    this.session = session;
    this.receiver = receiver;
    socket = scope.socket();
    transactions = scope.transactions();
    qpidJms = scope.qpidJms();
  }

  @Override
  void start() {
    Symbol[] capabilities =
        Termini.symbols(
            "amqp:local-transactions", "amqp:multi-txns-per-ssn", "amqp:multi-ssns-per-txn");
    receiver.setTarget(new Coordinator().setCapabilities(capabilities));
    openWithCredit();
  }

  @Override
  void received(IncomingDelivery delivery, byte[] message) {
    Object request = bodyOf(message);
    if (request instanceof Discharge discharge) {
      discharge(delivery, discharge);
    } else if (request instanceof Declare declare && declare.getGlobalId() == null) {
      transactions.declare(
          this,
          session.number(),
          id -> settle(delivery, new Declared().setTxnId(id)),
          why -> refuse(delivery, why));
    } else {
      throw Reason.PROTOCOL_ERROR.because(
          "A coordinator takes only the declare and discharge of a local transaction");
    }
  }

  private @Nullable Object bodyOf(byte[] message) {
    ProtonBuffer sections = Buffers.wrap(message, 0, Math.min(message.length, MAX_REQUEST_BYTES));
    try {
      while (sections.isReadable()) {
        if (decoder.readObject(sections, decoderState.reset()) instanceof AmqpValue<?> body) {
          return body.getValue();
        }
      }
      return null;
    } catch (RuntimeException malformed) {
      throw Reason.PROTOCOL_ERROR.because("A coordinator cannot decode its request: " + malformed);
    }
  }

  private void discharge(IncomingDelivery delivery, Discharge discharge) {
    Transactions.Transaction transaction = transactions.find(discharge.getTxnId());
    if (transaction == null) {
      reject(delivery, Transactions.UNKNOWN_ID);
      return;
    }
    socket.cancelUnhurriedFlush();
    transactions.discharge(
        transaction,
        !discharge.getFail(),
        refusal -> {
          if (refusal == null) {
            settle(delivery, Accepted.getInstance());
          } else if (qpidJms) {
            // It reports the standard condition as "in doubt", and any other as a rollback.
            reject(
                delivery,
                new ErrorCondition(AmqpError.PRECONDITION_FAILED, Conditions.textOf(refusal)));
          } else {
            refuse(delivery, refusal);
          }
        });
  }

  @Override
  void stopWork(boolean byClient) {
    super.stopWork(byClient);
    transactions.rollBackAll(this);
  }
}
