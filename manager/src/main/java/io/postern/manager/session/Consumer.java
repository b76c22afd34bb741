package io.postern.manager.session;

import static io.postern.manager.state.Slots.NONE;

import com.carrotsearch.hppc.IntArrayDeque;
import io.postern.manager.queue.Fate;
import io.postern.manager.queue.Filter;
import io.postern.manager.queue.LocalQueue;
import io.postern.manager.queue.Queues;
import io.postern.manager.queue.Reader;
import io.postern.manager.security.Permits;
import io.postern.manager.state.Slots;
import io.postern.manager.topic.Party;
import io.postern.manager.topic.Subscription;
import io.postern.manager.transaction.UnitOfWork;
import io.postern.manager.turn.Outbox;
import io.postern.transport.Reason;
import io.postern.transport.Refusal;
import io.postern.transport.frame.Frame;
import io.postern.transport.frame.ManagerFrame.ConsumerEnded;
import io.postern.transport.frame.ManagerFrame.Deliver;
import io.postern.transport.frame.ManagerFrame.Done;
import io.postern.transport.frame.ManagerFrame.Inhibited;
import io.postern.transport.frame.SessionFrame.OpenConsumer;
import io.postern.transport.frame.Source;
import io.postern.transport.message.Address;
import io.postern.transport.message.Envelope;
import org.jspecify.annotations.Nullable;

/** A client's consumer or browser: its credit, and what it has been sent. Owned by the core. */
final class Consumer extends Reader {
  /** Bounds what one consumer can have on its way, whatever credit its client grants. */
  private static final int MAX_CREDIT_BYTES = 64 * 1024 * 1024;

  /** How far ahead the clock of a client of protocol version 1 may be. */
  private static final int MAX_SKEW_MS = 1000;

  private final Services services;
  private final Queues queues;
  private final Outbox outbox;
  private final int session;
  private final int id;
  private final Address opened;
  private final LocalQueue queue;
  private final @Nullable Subscription subscription;

  /** The deliveries that the session has not taken over, with a gap for each that left early. */
  private final IntArrayDeque out = new IntArrayDeque();

  private final Source source;
  private boolean revoked;
  private long lastTag;
  private long lastSeen;
  private long creditMessages;
  private long creditBytes;
  private int drainRequest = Frame.NO_REQUEST;

  /** Why it may not get, as its client was last told; empty while it may. */
  private String inhibition = "";

  Consumer(
      Services services,
      Outbox outbox,
      OpenConsumer open,
      Filter filter,
      LocalQueue queue,
      @Nullable Subscription subscription) {
    super(filter, open.source().mode() == Source.Mode.BROWSE ? Access.BROWSE : Access.TAKE);
    this.services = services;
    this.outbox = outbox;
    this.queue = queue;
    this.subscription = subscription;
    queues = services.queues();
    session = open.session();
    id = open.consumer();
    source = open.source();
    opened = open.source().address();
  }

  /** Follows the GET attribute of its queue, and of the alias that it was opened through. */
  void definitionChanged(String name) {
    if (name.equals(opened.name()) || name.equals(queue.name())) {
      Refusal why = services.resolver().readInhibition(opened, queue);
      String text = why == null ? "" : why.text();
      if (!text.equals(inhibition)) {
        inhibition = text;
        outbox.send(new Inhibited(session, id, text));
        queue.wake(this);
      }
    }
  }

  void grant(int messages, int bytes) {
    outbox.askedForMessages();
    creditMessages += messages;
    creditBytes = Math.min(creditBytes + bytes, MAX_CREDIT_BYTES);
    queue.wake(this);
  }

  void drain(int request) {
    answerDrain();
    drainRequest = request;
    if (queue.isDeleted() || revoked) {
      caughtUp();
    }
    queue.wake(this);
  }

  @Override
  protected boolean wantsMore() {
    return creditMessages > 0 && creditBytes > 0 && inhibition.isEmpty();
  }

  @Override
  protected void deliver(int slot, Envelope message) {
    creditMessages--;
    creditBytes -= message.size();
    lastTag++;
    if (takes()) {
      out.addLast(slot);
      queues.hand(slot);
    }
    boolean durable = queues.slots().has(slot, Slots.DURABLE);
    outbox.sendAfter(
        durable ? services.log().last() : queue.visibleAfter(),
        new Deliver(session, id, lastTag, queues.deliveryCount(slot), durable, message));
  }

  @Override
  protected void caughtUp() {
    if (drainRequest != Frame.NO_REQUEST) {
      cancelCredit();
    }
  }

  private void cancelCredit() {
    creditMessages = 0;
    creditBytes = 0;
    answerDrain();
  }

  private void answerDrain() {
    if (drainRequest != Frame.NO_REQUEST) {
      outbox.send(new Done(drainRequest));
      drainRequest = Frame.NO_REQUEST;
    }
  }

  @Override
  protected void ended(Refusal why) {
    outbox.send(new ConsumerEnded(session, id, why.reason(), why.text()));
    cancelCredit();
  }

  /** Ends it if it has lost its authority. What it was sent before, it can still settle. */
  void review(Permits permits, Party party) {
    if (!revoked && !queue.isDeleted()) {
      try {
        permits.checkRead(source, party.connection());
        permits.checkSubscription(subscription);
      } catch (Refusal refusal) {
        revoked = true;
        close();
        ended(refusal);
      }
    }
  }

  /** Hands the deliveries up to a tag over to a unit of work. */
  void moveTaken(long tag, UnitOfWork work) {
    while (!out.isEmpty() && firstTag() <= tag) {
      int slot = out.removeFirst();
      if (slot != NONE) {
        work.take(slot);
      }
    }
  }

  private long firstTag() {
    return lastTag - out.size() + 1;
  }

  /** Gives up one delivery out of order, and returns its slot if it was still here. */
  int extract(long tag) {
    if (tag < firstTag() || tag > lastTag) {
      return NONE;
    }
    int index = (int) ((out.head + tag - firstTag()) % out.buffer.length);
    int slot = out.buffer[index];
    out.buffer[index] = NONE;
    while (!out.isEmpty() && out.getFirst() == NONE) {
      out.removeFirst();
    }
    return slot;
  }

  /**
   * Takes back a delivery that the client dropped as expired.
   *
   * @param byOwnClock whether the client went by its own clock, and so would drop it again
   */
  void expireIfDue(long tag, boolean byOwnClock) {
    int slot = extract(tag);
    if (slot == NONE) {
      return;
    }
    long expiration = queues.slots().expiration(slot);
    long leftMs = expiration == 0 ? Long.MAX_VALUE : expiration - services.scheduler().nowMs();
    if (leftMs <= 0) {
      queues.expire(slot);
      return;
    }
    queues.giveBack(slot, Fate.UNSEEN);
    if (byOwnClock && leftMs > MAX_SKEW_MS) {
      ended(
          Reason.PROTOCOL_ERROR.because(
              "The client took a live message of %s for expired. Correct its clock, or upgrade it"
                  .formatted(opened)));
    }
  }

  void seen(long tag) {
    lastSeen = Math.max(lastSeen, tag);
  }

  /** Cancels its credit, and gives back all that it was sent after a tag. */
  void recall(long tag, UnitOfWork work, Fate rest) {
    cancelCredit();
    moveTaken(tag, work);
    while (!out.isEmpty()) {
      int slot = out.removeFirst();
      if (slot != NONE) {
        queues.giveBack(slot, rest);
      }
    }
  }

  /** Closes it without its client's word on what the application saw. */
  void abandon(UnitOfWork work) {
    recall(lastSeen, work, Fate.DOUBTED);
    close();
  }

  void close() {
    queue.detach(this);
    if (subscription != null) {
      services.subscriptions().left(subscription);
    }
  }
}
