package io.postern.manager.channel;

import com.carrotsearch.hppc.IntArrayList;
import io.postern.manager.channel.ChannelStatus.ChannelState;
import io.postern.manager.queue.Queues;
import io.postern.manager.state.Log;
import io.postern.manager.trace.Actor;
import io.postern.manager.trace.TraceEvent.Kind;
import io.postern.manager.turn.Scheduler;
import io.postern.transport.Reason;
import io.postern.transport.Refusal;
import io.postern.transport.frame.ChannelFrame.Confirm;
import io.postern.transport.frame.ChannelFrame.Transfer;
import io.postern.transport.message.Envelope;

/**
 * The receiving agent of a channel, for one sender. It writes each message and the last received
 * sequence number in the same write batch, so after a crash the two agree. It is RUNNING, or PAUSED
 * while it waits to retry a put.
 *
 * <p>Owned by the core's thread.
 */
public final class ReceiverAgent implements ChannelInstance {
  private final Log log;
  private final Queues queues;
  private final String channel;
  private final TransferRouter transfers;
  private final ReceiverAgents.ReceiverState state;
  private final Scheduler.Timer retry;
  private final PendingTransfers pending;
  private final IntArrayList stored = new IntArrayList();

  private final long receivedAtStart;
  private long lastReceived;
  private long recorded;

  ReceiverAgent(
      Log log,
      Scheduler scheduler,
      Queues queues,
      String channel,
      TransferRouter transfers,
      ReceiverAgents.ReceiverState state,
      long lastReceived) {
    this.log = log;
    this.queues = queues;
    this.channel = channel;
    this.transfers = transfers;
    this.state = state;
    this.lastReceived = lastReceived;
    recorded = lastReceived;
    receivedAtStart = lastReceived;

    pending = new PendingTransfers(log.budget());
    retry = scheduler.timer(this::putPending);
  }

  /** Whether it is worth writing a long message to the journal ahead of its transfer. */
  public boolean takesAsItIs(Envelope message) {
    return transfers.takesAsItIs(message);
  }

  public void transfer(Transfer transfer) {
    if (transfer.sequence() != lastReceived + pending.count() + 1) {
      throw Reason.PROTOCOL_ERROR.because("Message " + transfer.sequence() + " is out of sequence");
    }
    if (pending.count() == 0 && put(transfer.message())) {
      advance();
    } else {
      pending.add(transfer.message());
    }
  }

  private void putPending() {
    for (Envelope next = pending.first(); next != null; next = pending.first()) {
      if (log.isBatchFull()) {
        retry.scheduleWithin(0);
        return;
      }
      if (!put(next)) {
        return;
      }
      pending.removeFirst();
      advance();
    }
    if (pending.count() > 0) {
      disconnect(
          Reason.CONNECTION_BROKEN.because(
              "Channel %s had no memory for all that came while it was paused. Its sender will send that again"
                  .formatted(channel)));
    }
  }

  private void advance() {

    if (lastReceived++ == recorded) {
      log.beforeSubmit(this::confirm);
    }
  }

  /** False means that the receiver has paused, and will try the message again. */
  private boolean put(Envelope message) {
    int first = stored.size();
    boolean done = transfers.put(message, stored::add);
    if (queues.tracer().isOn()) {
      Actor actor = Actor.channel(channel, state.peer());
      for (int i = first; i < stored.size(); i++) {
        queues.tracer().record(stored.get(i), Kind.RECEIVED, actor, "From " + state.manager());
      }
    }
    if (!done) {
      retry.scheduleWithin(transfers.retryDelayMs());
    }
    return done;
  }

  /**
   * Records the last sequence number. Once that is durable, the messages become visible and the
   * sender gets a {@link Confirm}.
   */
  public void confirm() {
    if (recorded != lastReceived) {
      recorded = lastReceived;
      state.record(lastReceived);
      queues.enqueueAfter(log.last(), stored);
      stored.clear();
      state.outbox().send(new Confirm(lastReceived));
    }
  }

  /** The transport has closed. The sender still has every message that was not yet put. */
  public void close() {
    confirm();
    retry.cancel();
    pending.clear();
    transfers.close();
    state.remove(this);
  }

  @Override
  public void disconnect(Refusal why) {
    state.disconnect().accept(why);
  }

  @Override
  public ChannelStatus status() {
    return new ChannelStatus(
        channel,
        "RCVR",
        retry.isSet() ? ChannelState.PAUSED : ChannelState.RUNNING,
        state.peer(),
        state.manager(),
        lastReceived - receivedAtStart,
        lastReceived,
        0,
        transfers.error());
  }
}
