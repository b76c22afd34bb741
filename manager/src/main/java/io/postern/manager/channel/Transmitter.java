package io.postern.manager.channel;

import com.carrotsearch.hppc.IntArrayList;
import io.postern.manager.definition.Attribute;
import io.postern.manager.definition.Definition;
import io.postern.manager.queue.Fate;
import io.postern.manager.queue.Filter;
import io.postern.manager.queue.LocalQueue;
import io.postern.manager.queue.Reader;
import io.postern.manager.routing.DeadLetter;
import io.postern.manager.turn.Outbox;
import io.postern.transport.Reason;
import io.postern.transport.Refusal;
import io.postern.transport.frame.ChannelFrame.ChannelOpened;
import io.postern.transport.frame.ChannelFrame.Transfer;
import io.postern.transport.message.Envelope;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/**
 * Feeds an open channel from its transmission queue. A batch ends when it is full or the queue is
 * empty, and the next follows without waiting, so a long link is not bound by its round trip.
 *
 * <p>Owned by the core's thread.
 */
final class Transmitter extends Reader {
  /** How much may be sent and not confirmed. */
  private static final int WINDOW_BYTES = 16 * 1024 * 1024;

  private static final int WINDOW_BATCHES = 16;

  private final Surroundings core;
  private final Definition channel;
  private final LocalQueue queue;
  private final Ledger ledger;
  private final Outbox outbox;
  private final Consumer<Refusal> failed;
  private final int batchSize;
  private final long batchBytes;
  private final int maxLength;
  private final List<Envelope> open = new ArrayList<>();
  private final ArrayDeque<Sent> unconfirmed = new ArrayDeque<>();
  private IntArrayList openSlots = new IntArrayList();
  private long openBytes;
  private long bytesOut;
  private boolean sharesClock;
  private final Runnable wake = this::wake;

  private record Sent(long last, long bytes) {}

  Transmitter(
      Surroundings core,
      Definition channel,
      LocalQueue queue,
      Ledger ledger,
      ChannelOpened terms,
      Outbox outbox,
      Consumer<Refusal> failed) {
    super(Filter.ALL, Access.TAKE_ALONE);
    this.core = core;
    this.channel = channel;
    this.queue = queue;
    this.ledger = ledger;
    this.outbox = outbox;
    this.failed = failed;
    batchSize = Math.max(1, Math.min(channel.number(Attribute.BATCHSZ), terms.batchSize()));
    maxLength = Math.min(channel.number(Attribute.MAXMSGL), terms.maxLength());
    int kilobytes = channel.number(Attribute.BATCHLIM);
    batchBytes = kilobytes == 0 ? Long.MAX_VALUE : 1024L * kilobytes;
  }

  /** Has a message with a deadline carry the time, since the partner's clock may differ. */
  void shareClock(boolean shared) {
    sharesClock = shared;
  }

  @Override
  protected boolean wantsMore() {
    return bytesOut < WINDOW_BYTES && ledger.inDoubt() + open.size() < WINDOW_BATCHES * batchSize;
  }

  @Override
  protected boolean hasRoomFor(int slot) {
    int size = core.queues().slots().size(slot);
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
      core.log().beforeCommit(this::sendBatch);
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
    if (channel.on(Attribute.USEDLQ)
        && core.poster().deadLetterFrom(queue, message, message.descriptor().destination(), why)) {
      core.queues().remove(slot);
    } else {
      core.queues().giveBack(slot, Fate.UNSEEN);
      String remedy = "; and it cannot be dead-lettered, so raise that or check DEADQ and USEDLQ";
      failed.accept(why.reason().because(why.text() + remedy));
    }
  }

  private void sendBatch() {
    if (open.isEmpty()) {
      return;
    }
    long sequence = ledger.assigned();
    ledger.record(openSlots);
    for (Envelope message : open) {
      boolean timed = sharesClock && (message.expiration() != 0 || message.deliveryTime() != 0);
      outbox.sendWhenDurable(new Transfer(++sequence, message, timed ? core.host().nowMs() : 0));
    }
    unconfirmed.add(new Sent(sequence, openBytes));
    open.clear();
    openSlots = new IntArrayList();
    openBytes = 0;
  }

  void confirmed(long reached) {
    if (reached > ledger.assigned()) {
      throw Reason.PROTOCOL_ERROR.because("The partner confirmed " + reached + ", never sent");
    }
    ledger.confirm(reached);
    while (!unconfirmed.isEmpty() && unconfirmed.peek().last() <= reached) {
      bytesOut -= unconfirmed.remove().bytes();
    }
    queue.wake(this);
  }

  @Override
  protected void ended(Refusal why) {
    failed.accept(why);
  }

  /** Leaves the queue. What was numbered stays in doubt, with the ledger. */
  void close() {
    for (int i = 0; i < openSlots.size(); i++) {
      core.queues().giveBack(openSlots.get(i), Fate.UNSEEN);
    }
    open.clear();
    openSlots.clear();
    queue.detach(this);
  }
}
