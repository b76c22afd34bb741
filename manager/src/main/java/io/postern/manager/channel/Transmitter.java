package io.postern.manager.channel;

import com.carrotsearch.hppc.IntArrayList;
import io.postern.manager.definition.Attribute;
import io.postern.manager.definition.Definition;
import io.postern.manager.queue.DeliveryOutcome;
import io.postern.manager.queue.Handle;
import io.postern.manager.queue.LocalQueue;
import io.postern.manager.queue.MessageFilter;
import io.postern.manager.queue.QueueReader;
import io.postern.manager.queue.Queues;
import io.postern.manager.routing.DeadLetter;
import io.postern.manager.routing.Router;
import io.postern.manager.state.Log;
import io.postern.manager.trace.Actor;
import io.postern.manager.trace.TraceEvent.Kind;
import io.postern.manager.turn.Outbox;
import io.postern.transport.Reason;
import io.postern.transport.Refusal;
import io.postern.transport.frame.ChannelFrame.ChannelOpened;
import io.postern.transport.frame.ChannelFrame.Transfer;
import io.postern.transport.message.Envelope;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;

/**
 * Feeds an open channel from its transmission queue. A batch ends when it is full or the queue is
 * empty, and the next follows without waiting, so throughput is not limited by the round trip.
 *
 * <p>Owned by the core's thread.
 */
final class Transmitter extends QueueReader {
  /** How much may be sent and not confirmed. */
  private static final int WINDOW_BYTES = 16 * 1024 * 1024;

  private static final int WINDOW_BATCHES = 16;

  private final Log log;
  private final Queues queues;
  private final Router router;
  private final Definition channel;
  private final LocalQueue queue;
  private final SenderState senderState;
  private final Outbox outbox;
  private final PartnerConnection connection;
  private final Actor actor;
  private final int batchSize;
  private final long batchBytes;
  private final int maxLength;
  private final List<Envelope> open = new ArrayList<>();
  private final ArrayDeque<Sent> unconfirmed = new ArrayDeque<>();
  private IntArrayList openSlots = new IntArrayList();
  private long openBytes;
  private long bytesOut;

  private final Runnable wake = this::wake;

  /** Makes the transmitter of a channel that has just opened. */
  interface Factory {
    Transmitter open(
        LocalQueue queue, SenderState state, ChannelOpened agreed, PartnerConnection connection);
  }

  private record Sent(long last, long bytes) {}

  Transmitter(
      Log log,
      Queues queues,
      Router router,
      LocalQueue queue,
      SenderState senderState,
      ChannelOpened agreed,
      PartnerConnection connection) {
    super(MessageFilter.ALL, ReadMode.CONSUME_EXCLUSIVE);
    this.log = log;
    this.queues = queues;
    this.router = router;
    channel = connection.channel();
    this.queue = queue;
    this.senderState = senderState;
    this.connection = connection;
    outbox = connection.outbox();
    actor = Actor.channel(channel.name(), connection.peer());
    batchSize = Math.max(1, Math.min(channel.get(Attribute.BATCHSZ), agreed.batchSize()));
    maxLength = Math.min(channel.get(Attribute.MAXMSGL), agreed.maxLength());
    int kilobytes = channel.get(Attribute.BATCHLIM);
    batchBytes = kilobytes == 0 ? Long.MAX_VALUE : 1024L * kilobytes;
  }

  @Override
  protected Handle handle() {
    return new Handle(
        queue.name(),
        actor,
        Handle.Access.INPUT_EXCLUSIVE,
        "",
        senderState.moved(),
        senderState.inDoubt() + open.size(),
        false);
  }

  @Override
  protected boolean wantsMore() {
    return bytesOut < WINDOW_BYTES
        && senderState.inDoubt() + open.size() < WINDOW_BATCHES * batchSize;
  }

  @Override
  protected boolean hasRoomFor(int slot) {
    int size = queues.messages().size(slot);
    if (!open.isEmpty() && openBytes + size > outbox.window().roomBytes()) {
      sendBatch();
    }
    return outbox.window().hasRoomFor(size, wake);
  }

  private void wake() {
    queue.wake(this);
  }

  @Override
  protected void deliver(int slot, Envelope message) {
    if (DeadLetter.exceeds(message, maxLength)) {
      refuse(slot, message);
      return;
    }
    if (open.isEmpty()) {
      log.beforeSubmit(this::sendBatch);
    }
    if (queues.tracer().isOn()) {
      queues.tracer().record(slot, message, Kind.SENT, actor, "To " + connection.partner());
    }
    open.add(message);
    openSlots.add(slot);
    openBytes += message.size();
    bytesOut += message.size();
    if (open.size() >= batchSize || openBytes >= batchBytes) {
      sendBatch();
    }
  }

  private void refuse(int slot, Envelope message) {
    Refusal why =
        Reason.MSG_TOO_BIG_FOR_CHANNEL.because(
            "A message of %s bytes is too long for channel %s, where MAXMSGL is %s"
                .formatted(message.length(), channel.name(), maxLength));
    if (channel.get(Attribute.USEDLQ) && router.disposal().deadLetterFrom(queue, message, why)) {
      queues.tracer().record(slot, message, Kind.MOVED, actor, why.text());
      queues.remove(slot);
    } else {
      queues.requeue(slot, DeliveryOutcome.RELEASED, actor);
      String remedy = "; and it cannot be dead-lettered, so raise that or check DEADQ and USEDLQ";
      connection.closed(why.reason().because(why.text() + remedy));
    }
  }

  private void sendBatch() {
    if (open.isEmpty()) {
      return;
    }
    long sequence = senderState.assigned();
    senderState.record(openSlots);
    for (Envelope message : open) {
      // A message with a deadline carries the time, since clocks may differ.
      boolean timed = message.expiration() != 0 || message.deliveryTime() != 0;
      outbox.send(new Transfer(++sequence, message, timed ? connection.nowMsForPartner() : 0));
    }
    unconfirmed.add(new Sent(sequence, openBytes));
    open.clear();
    openSlots = new IntArrayList();
    openBytes = 0;
  }

  void confirmed(long lastReceived) {
    if (lastReceived > senderState.assigned()) {
      throw Reason.PROTOCOL_ERROR.because("The partner confirmed " + lastReceived + ", never sent");
    }
    senderState.confirm(lastReceived);
    while (!unconfirmed.isEmpty() && unconfirmed.peek().last() <= lastReceived) {
      bytesOut -= unconfirmed.remove().bytes();
    }
    queue.wake(this);
  }

  @Override
  protected void ended(Refusal why) {
    connection.closed(why);
  }

  /** Detaches from the queue. Numbered messages stay in doubt, in the {@link SenderState}. */
  void close() {
    for (int i = 0; i < openSlots.size(); i++) {
      queues.requeue(openSlots.get(i), DeliveryOutcome.RELEASED, actor);
    }
    open.clear();
    openSlots.clear();
    queue.detach(this);
  }
}
