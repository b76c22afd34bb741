package io.postern.manager.session;

import static io.postern.manager.state.QueuedMessages.NONE;

import io.postern.manager.queue.DeliveryOutcome;
import io.postern.manager.queue.Handle;
import io.postern.manager.queue.LocalQueue;
import io.postern.manager.queue.MessageFilter;
import io.postern.manager.queue.QueueReader;
import io.postern.manager.queue.Queues;
import io.postern.manager.routing.DeliveryReports;
import io.postern.manager.routing.NameResolver;
import io.postern.manager.security.Permissions;
import io.postern.manager.state.QueuedMessages;
import io.postern.manager.topic.ClientIdentity;
import io.postern.manager.topic.Subscription;
import io.postern.manager.topic.Subscriptions;
import io.postern.manager.trace.TraceEvent.Kind;
import io.postern.manager.transaction.Transaction;
import io.postern.manager.turn.Outbox;
import io.postern.manager.turn.Scheduler;
import io.postern.transport.Reason;
import io.postern.transport.Refusal;
import io.postern.transport.frame.Frame;
import io.postern.transport.frame.ManagerFrame.ConsumerEnded;
import io.postern.transport.frame.ManagerFrame.Deliver;
import io.postern.transport.frame.ManagerFrame.Done;
import io.postern.transport.frame.ManagerFrame.Inhibited;
import io.postern.transport.frame.SessionFrame.OpenConsumer;
import io.postern.transport.frame.Source;
import io.postern.transport.memory.MemoryBudget;
import io.postern.transport.memory.MemoryUse;
import io.postern.transport.message.Envelope;
import java.util.List;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;

/**
 * A client's consumer or browser: its credit and its unsettled deliveries. Its states are:
 *
 * <ul>
 *   <li><b>No credit:</b> at first, and after credit is used up, drained or released.
 *   <li><b>Active:</b> it has credit, and is in one of the {@code Dispatcher}'s states.
 *   <li><b>Draining:</b> as active, but it cancels its credit and answers once it has caught up.
 *   <li><b>Inhibited:</b> gets are disabled. It keeps its credit until they are enabled.
 *   <li><b>Ended:</b> its queue is gone or its authority revoked. Deliveries can still be settled.
 *   <li><b>Closed:</b> deliveries that the application took go to the transaction, and the rest are
 *       requeued.
 * </ul>
 *
 * <p>Owned by the core's thread.
 */
final class ServerConsumer extends QueueReader {
  /** Bounds what one consumer can have on its way, whatever credit its client grants. */
  private static final int MAX_CREDIT_BYTES = 64 * 1024 * 1024;

  /** How far ahead the clock of a client of protocol version 1 may be. */
  private static final int MAX_SKEW_MS = 1000;

  /** A consumer may always have this many unsettled deliveries, however short memory is. */
  private static final int MIN_UNSETTLED = 16;

  /** The memory for those deliveries. One delivery report may use it instead. */
  private static final int MIN_UNSETTLED_BYTES = 1600;

  private static final int MEMORY_RETRY_MS = 250;

  private final Scheduler scheduler;
  private final Subscriptions subscriptions;
  private final MemoryBudget budget;
  private final Transaction work;
  private final IntConsumer take;
  private final Runnable wake = this::wake;
  private final Queues queues;
  private final DeliveryReports reports;
  private final Outbox outbox;
  private final @Nullable AmqpRequests amqpRequests;
  private final int session;
  private final int id;

  private final LocalQueue queue;
  private final @Nullable Subscription subscription;

  /** The deliveries that are neither settled nor in the session's transaction. */
  private final UnsettledDeliveries delivered = new UnsettledDeliveries();

  private final Source source;
  private final Scheduler.Timer memoryRetry;

  /** A long message that is being read for it, and that the output window had room for. */
  private int admitted = NONE;

  private boolean revoked;
  private long lastTag;
  private long lastSeen;
  private long creditMessages;
  private long creditBytes;
  private int drainRequest = Frame.NO_REQUEST;

  /** The reason for inhibited gets that the client was last sent; empty while gets are enabled. */
  private String inhibition = "";

  /** The queue that a consumer's source resolved to, and the subscription that owns it, if any. */
  record Target(LocalQueue queue, MessageFilter filter, @Nullable Subscription subscription) {}

  ServerConsumer(
      Scheduler scheduler,
      Queues queues,
      DeliveryReports reports,
      Subscriptions subscriptions,
      SessionState state,
      OpenConsumer open,
      Target target) {
    super(
        target.filter(),
        open.source().mode() == Source.Mode.BROWSE ? ReadMode.BROWSE : ReadMode.CONSUME);
    budget = queues.budget();
    this.reports = reports;
    this.scheduler = scheduler;
    this.queues = queues;
    this.subscriptions = subscriptions;
    outbox = state.outbox();
    amqpRequests = state.amqpRequests();
    work = state.work();
    take = work::take;
    queue = target.queue();
    subscription = target.subscription();
    session = open.session();
    id = open.consumer();
    source = open.source();
    memoryRetry = scheduler.timer(wake);
  }

  static long heapBytesOf(Source source) {
    return HandleMemory.CONSUMER_BYTES
        + HandleMemory.bytesOf(source.address().name())
        + HandleMemory.bytesOf(source.address().manager())
        + HandleMemory.bytesOf(source.subscription())
        + HandleMemory.bytesOf(source.selector())
        + MessageFilter.heapBytesOf(source.selector());
  }

  /** The heap that it was charged for. */
  long heapBytes() {
    return heapBytesOf(source);
  }

  /** The names of the definitions whose GET attribute it follows: its queue's, and any alias's. */
  List<String> names() {
    return subscription != null ? List.of() : List.of(source.address().name(), queue.name());
  }

  void recheckInhibition(NameResolver resolver) {
    Refusal why = resolver.readInhibition(source.address(), queue);
    String text = why == null ? "" : why.text();
    if (!text.equals(inhibition)) {
      inhibition = text;
      outbox.send(new Inhibited(session, id, text));
      wake();
    }
  }

  private void wake() {
    queue.wake(this);
  }

  void grant(int messages, int bytes) {
    outbox.creditGranted();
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
  protected Handle handle() {
    Handle.Access input =
        queue.isExclusive() ? Handle.Access.INPUT_EXCLUSIVE : Handle.Access.INPUT_SHARED;
    return new Handle(
        queue.name(),
        work.owner(),
        consumes() ? input : Handle.Access.BROWSE,
        source.selector(),
        lastTag,
        delivered.size(),
        false);
  }

  @Override
  protected boolean wantsMore() {
    return creditMessages > 0 && creditBytes > 0 && inhibition.isEmpty();
  }

  @Override
  protected boolean hasRoomFor(int slot) {
    if (consumes() && !mayHold(slot)) {
      // Only this session's settlement may free the memory, so a drain must not wait for this
      // message.
      caughtUp();

      memoryRetry.scheduleWithin(MEMORY_RETRY_MS);
      return false;
    }
    int size = queues.messages().size(slot);
    boolean room = slot == admitted || outbox.window().hasRoomFor(size, wake);
    admitted = room && size > budget.longMessageBytes() ? slot : NONE;
    return room;
  }

  /**
   * Whether it may have one more unsettled delivery. It never gets all of the room that is left.
   */
  private boolean mayHold(int slot) {
    long held = (long) delivered.size() + work.takenCount();
    // A message that is only on disk is asked about again once it has been read.
    long reportBytes = reports.bytesFor(slot);
    long heldBytes = held * (QueuedMessages.DELIVERY_BYTES + reportBytes);
    if (reportBytes == 0) {
      return held < MIN_UNSETTLED || leavesRoom(heldBytes);
    } else if (reports.hasRoom(reportBytes) && (held == 0 || leavesRoom(heldBytes))) {
      return true;
    }
    reports.postpone(slot);
    // What other sessions hold must not stop this one for long.
    return held == 0 && reports.canMakeDoWith(slot, MIN_UNSETTLED_BYTES);
  }

  private boolean leavesRoom(long heldBytes) {
    return heldBytes <= 4 * budget.roomBytes(MemoryUse.HELD);
  }

  /** Retries a delivery that lacked memory, since the session's settlement may free some. */
  private void retryAtOnce() {
    if (memoryRetry.isSet()) {
      memoryRetry.cancel();
      wake();
    }
  }

  @Override
  protected void deliver(int slot, Envelope message) {
    admitted = NONE;
    creditMessages--;
    creditBytes -= message.size();
    lastTag++;
    if (consumes()) {
      delivered.add(lastTag, slot);
      reports.prepare(slot, message);
      queues.markDelivered(slot);
      queues.tracer().record(slot, message, Kind.DELIVERED, work.owner(), "");
    }
    if (amqpRequests != null) {
      amqpRequests.delivered(message);
    }
    boolean durable = queues.messages().isDurable(slot);
    outbox.deliver(
        new Deliver(session, id, lastTag, queues.deliveryCount(slot), durable, message),
        queue.visibleAfter());
  }

  @Override
  protected boolean awaitsCatchingUp() {
    return drainRequest != Frame.NO_REQUEST;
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

  /** Ends the consumer if it has lost its authority. Earlier deliveries can still be settled. */
  void recheckAuthority(Permissions permissions, ClientIdentity clientIdentity) {
    if (!revoked && !queue.isDeleted()) {
      try {
        permissions.checkRead(source, clientIdentity.connection());
        permissions.checkSubscription(subscription);
      } catch (Refusal refusal) {
        revoked = true;
        close();
        ended(refusal);
      }
    }
  }

  /** Moves the deliveries up to a tag to the session's transaction. */
  void moveToTransaction(long tag) {
    retryAtOnce();
    delivered.removeUpTo(tag, take);
  }

  int slotOf(long tag) {
    return delivered.slotOf(tag);
  }

  /** Removes one delivery out of order, and returns its slot or NONE. */
  int extract(long tag) {
    retryAtOnce();
    return delivered.remove(tag);
  }

  /** Requeues one delivery, marked as redelivered if the application is known to have seen it. */
  void giveBack(long tag, DeliveryOutcome outcome) {
    boolean seen = outcome == DeliveryOutcome.RELEASED && tag <= lastSeen;
    queues.requeueNow(
        slotOf(tag), seen ? DeliveryOutcome.POSSIBLY_DELIVERED : outcome, work.owner());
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
    long expiration = queues.messages().expiration(slot);
    long leftMs = expiration == 0 ? Long.MAX_VALUE : expiration - scheduler.nowMs();
    if (leftMs <= 0) {
      queues.expire(slot);
      return;
    }
    queues.requeue(slot, DeliveryOutcome.RELEASED, work.owner());
    if (byOwnClock && leftMs > MAX_SKEW_MS) {
      ended(
          Reason.PROTOCOL_ERROR.because(
              "The client took a live message of %s for expired. Correct its clock, or upgrade it"
                  .formatted(source.address())));
    }
  }

  void seen(long tag) {
    lastSeen = Math.max(lastSeen, tag);
  }

  /** Cancels the credit, and requeues all deliveries after a tag. */
  void release(long tag, DeliveryOutcome rest) {
    cancelCredit();
    moveToTransaction(tag);
    delivered.removeUpTo(lastTag, slot -> queues.requeue(slot, rest, work.owner()));
  }

  /** Closes the consumer without knowing what the application saw. */
  void abandon() {
    release(lastSeen, DeliveryOutcome.POSSIBLY_DELIVERED);
    close();
  }

  void close() {
    queue.detach(this);
    if (subscription != null) {
      subscriptions.consumerClosed(subscription);
    }
  }
}
