package io.postern.manager.session;

import static io.postern.manager.state.QueuedMessages.NONE;

import com.carrotsearch.hppc.IntObjectHashMap;
import io.postern.manager.queue.DeliveryOutcome;
import io.postern.manager.routing.DeadLetter;
import io.postern.manager.session.DeduplicationState.SessionSequence;
import io.postern.manager.transaction.Transaction;
import io.postern.manager.transaction.TransactionCoordinator;
import io.postern.manager.transaction.XaBranches;
import io.postern.manager.turn.Outbox;
import io.postern.transport.Reason;
import io.postern.transport.Refusal;
import io.postern.transport.frame.AckPosition;
import io.postern.transport.frame.Frame;
import io.postern.transport.frame.ManagerFrame.Done;
import io.postern.transport.frame.ManagerFrame.XaResult;
import io.postern.transport.frame.Outcome;
import io.postern.transport.frame.SessionFrame;
import io.postern.transport.frame.SessionFrame.CloseConsumer;
import io.postern.transport.frame.SessionFrame.CloseSession;
import io.postern.transport.frame.SessionFrame.Credit;
import io.postern.transport.frame.SessionFrame.Drain;
import io.postern.transport.frame.SessionFrame.Notice;
import io.postern.transport.frame.SessionFrame.OpenConsumer;
import io.postern.transport.frame.SessionFrame.OpenSession;
import io.postern.transport.frame.SessionFrame.Release;
import io.postern.transport.frame.SessionFrame.Send;
import io.postern.transport.frame.SessionFrame.Settle;
import io.postern.transport.frame.SessionFrame.SettleDelivery;
import io.postern.transport.frame.SessionFrame.Xa;
import io.postern.transport.frame.XaStep;
import io.postern.transport.message.Envelope;
import java.util.List;
import javax.transaction.xa.XAException;

/** One session of a client: its consumers and its transaction. Owned by the core's thread. */
final class ServerSession {
  private static final int MAX_CONSUMERS = 10_000;

  private final SessionState state;
  private final ServerClient client;
  private final Outbox outbox;
  private final SessionSequence dedup;
  private final Transaction work;
  private final SendHandler sends;
  private final Consumers allConsumers;
  private final TransactionCoordinator transactions;
  private final XaBranches branches;
  private final IntObjectHashMap<ServerConsumer> consumers = new IntObjectHashMap<>();

  ServerSession(
      SessionState state,
      SendHandler sends,
      Consumers allConsumers,
      TransactionCoordinator transactions,
      XaBranches branches) {
    this.state = state;
    client = state.client();
    outbox = state.outbox();
    dedup = state.dedup();
    work = state.work();
    this.sends = sends;
    this.allConsumers = allConsumers;
    this.transactions = transactions;
    this.branches = branches;
  }

  int consumerCount() {
    return consumers.size();
  }

  /** Ends the consumers that have lost their authority. */
  void recheckAuthority() {
    for (var consumer : consumers.values()) {
      consumer.value.recheckAuthority(client.permissions(), client.clientIdentity());
    }
  }

  boolean takesAsItIs(Envelope message) {
    return sends.takesAsItIs(message);
  }

  void refuseSkipped(Send send, Refusal why) {
    outbox.beginRequest();
    sends.refuseSkipped(send, why);
  }

  void handle(SessionFrame frame) {
    outbox.beginRequest();
    if (frame instanceof Send send) {
      sends.send(send);
    } else if (frame instanceof Credit credit) {
      ServerConsumer consumer = consumers.get(credit.consumer());
      if (consumer != null) {
        consumer.grant(credit.messages(), credit.bytes());
      }
    } else if (frame instanceof Drain drain) {
      drain(drain);
    } else if (frame instanceof Xa xa) {
      outbox.answer(xa, answer(xa));
    } else if (frame instanceof OpenSession open) {
      outbox.answer(open, dedup.answer(open.request()));
    } else {
      perform(frame);
    }
  }

  /** Handles a request whose answer is Done or Refused. */
  private void perform(SessionFrame frame) {
    try {
      change(frame);
      outbox.answer(frame, new Done(frame.request()));
    } catch (Refusal refusal) {
      outbox.refuse(frame, frame.request(), refusal);
    }
  }

  private void change(SessionFrame frame) {
    if (frame instanceof Settle settle) {
      settle(settle);
    } else if (frame instanceof SettleDelivery one) {
      settle(one);
    } else if (frame instanceof OpenConsumer open) {
      openConsumer(allConsumers.resolve(client, open));
    } else if (frame instanceof Release release) {
      ServerConsumer consumer = consumers.get(release.taken().consumer());
      if (consumer != null) {
        consumer.release(release.taken().tag(), DeliveryOutcome.RELEASED);
      }
    } else if (frame instanceof CloseConsumer close) {
      ServerConsumer consumer = consumers.remove(close.taken().consumer());
      if (consumer != null) {
        consumer.release(close.taken().tag(), DeliveryOutcome.RELEASED);
        consumer.close();
        forget(consumer);
      }
    } else if (frame instanceof Notice notice) {
      notice(notice);
    } else if (frame instanceof CloseSession) {
      end();
      dedup.forget();
    } else {
      throw Reason.PROTOCOL_ERROR.because("A " + frame.type() + " frame is out of place");
    }
  }

  /** For an unknown consumer a drain is a barrier, which senders use for flow control. */
  private void drain(Drain drain) {
    ServerConsumer consumer = consumers.get(drain.consumer());
    if (consumer != null) {
      consumer.drain(drain.request());
    } else {
      outbox.answer(drain, new Done(drain.request()));
    }
  }

  private void openConsumer(OpenConsumer open) {
    if (consumers.size() >= MAX_CONSUMERS || consumers.containsKey(open.consumer())) {
      throw Reason.HANDLE_NOT_AVAILABLE.because(
          "A session may have " + MAX_CONSUMERS + " consumers, each with a number of its own");
    }
    long bytes = ServerConsumer.heapBytesOf(open.source());
    String selector = open.source().selector();
    client
        .handles()
        .charge(bytes, selector.isEmpty() ? "another consumer" : "a consumer with this selector");
    try {
      consumers.put(open.consumer(), allConsumers.open(state, open));
      outbox.markConsuming();
    } catch (Refusal refusal) {
      client.handles().release(bytes);
      throw refusal;
    }
  }

  private void forget(ServerConsumer consumer) {
    allConsumers.remove(consumer);
    client.handles().release(consumer.heapBytes());
  }

  private void notice(Notice notice) {
    AckPosition delivery = notice.delivery();
    ServerConsumer consumer = consumers.get(delivery.consumer());
    switch (notice.event()) {
      case SEEN -> {
        if (consumer != null) {
          consumer.seen(delivery.tag());
        }
      }
      case EXPIRED -> {
        if (consumer != null) {
          consumer.expireIfDue(
              delivery.tag(), client.hello().agreedVersion() < Frame.CLOCK_VERSION);
        }
      }
      case ADOPTED -> {
        int slot = client.extract(delivery);
        if (slot != NONE) {
          work.take(slot);
        } else {
          work.markRollbackOnly(
              Reason.BACKED_OUT.because("The message went back to its queue first"));
        }
      }
    }
  }

  /** Removes one of this session's deliveries, and returns its slot or NONE. */
  int extract(AckPosition delivery) {
    ServerConsumer consumer = consumers.get(delivery.consumer());
    return consumer == null ? NONE : consumer.extract(delivery.tag());
  }

  private void collectTaken(List<AckPosition> taken) {
    for (AckPosition position : taken) {
      ServerConsumer consumer = consumers.get(position.consumer());
      if (consumer != null) {
        consumer.moveToTransaction(position.tag());
      }
    }
  }

  private void settle(Settle settle) {
    collectTaken(settle.taken());
    switch (settle.action()) {
      case ACKNOWLEDGE -> transactions.acknowledge(work);
      case ROLLBACK -> transactions.rollback(work);
      case COMMIT -> commit(settle.sequence());
    }
  }

  /** The slot of one of this session's unsettled deliveries, or NONE. */
  int slotOf(AckPosition delivery) {
    ServerConsumer consumer = consumers.get(delivery.consumer());
    return consumer == null ? NONE : consumer.slotOf(delivery.tag());
  }

  private void settle(SettleDelivery frame) {
    int slot = slotOf(frame.delivery());
    if (slot == NONE) {
      refuseSettled(frame);
      return;
    }
    ServerConsumer consumer = consumers.get(frame.delivery().consumer());
    switch (frame.outcome()) {
      case ACCEPT -> transactions.accept(slot, work, frame.transacted());
      case REJECT ->
          transactions.reject(
              slot,
              DeadLetter.Cause.given(frame.reasonCode(), frame.reasonText()),
              work,
              frame.transacted());
      case RELEASE -> consumer.giveBack(frame.delivery().tag(), DeliveryOutcome.RELEASED);
      case BACK_OUT -> consumer.giveBack(frame.delivery().tag(), DeliveryOutcome.BACKED_OUT);
    }
    // Only now, because a reject that is refused leaves the delivery unsettled.
    consumer.extract(frame.delivery().tag());
  }

  /** A repeat changes nothing, but a commit must not seem to cover a delivery that it lacks. */
  private void refuseSettled(SettleDelivery frame) {
    Refusal why =
        Reason.CALL_INTERRUPTED.because(
            "Delivery %s of consumer %s was settled before, or went back to its queue"
                .formatted(frame.delivery().tag(), frame.delivery().consumer()));
    boolean removes = frame.outcome() == Outcome.ACCEPT || frame.outcome() == Outcome.REJECT;
    if (frame.transacted() && removes) {
      work.markRollbackOnly(why);
    }
    if (frame.request() != Frame.NO_REQUEST) {
      throw why;
    }
  }

  private void commit(long sequence) {
    if (work.isEmpty()) {
      dedup.advance(sequence, false);
      return;
    }
    try {
      transactions.commit(work, () -> dedup.advanceDurably(sequence));
    } catch (Refusal rolledBack) {
      dedup.refuse(sequence);
      throw rolledBack;
    }
  }

  private XaResult answer(Xa xa) {
    client.permissions().checkNotReadOnly("use XA");

    if (xa.step() != XaStep.START
        && !client.permissions().mayActFor(branches.userOf(xa.branch()))) {
      client.permissions().logRefusedBranch();
      // Any other code would let a transaction manager take the branch for finished.
      return new XaResult(xa.request(), XAException.XAER_RMFAIL);
    }
    int code =
        switch (xa.step()) {
          case START ->
              branches.start(xa.branch(), client.id(), client.actor(), xa.timeoutSeconds());
          case JOIN -> branches.join(xa.branch());
          case END, FAIL -> {
            collectTaken(xa.taken());
            yield branches.end(xa.branch(), work, xa.step() == XaStep.FAIL);
          }
          case PREPARE -> branches.prepare(xa.branch());
          case COMMIT -> dedup.answerCommit(xa.branch(), branches.commit(xa.branch()));
          case COMMIT_ONE_PHASE ->
              branches.commitInOnePhase(xa.branch(), () -> dedup.advanceDurably(xa.sequence()));
          case ROLLBACK -> branches.rollback(xa.branch());
          case FORGET -> branches.forget(xa.branch());
        };
    if (xa.step() == XaStep.COMMIT_ONE_PHASE && !dedup.isPast(xa.sequence())) {
      dedup.refuse(xa.sequence());
    }
    return new XaResult(xa.request(), code);
  }

  /** Its transport is gone. */
  void abandon() {
    end();
    dedup.disconnect();
  }

  private void end() {
    for (var consumer : consumers.values()) {
      consumer.value.abandon();
      forget(consumer.value);
    }
    consumers.clear();
    sends.close();
    client.handles().release(HandleMemory.SESSION_BYTES);
    transactions.rollback(work);
  }
}
