package io.postern.jms.client.protocol;

import static io.postern.transport.frame.Frame.NO_REQUEST;

import io.postern.transport.Reason;
import io.postern.transport.Refusal;
import io.postern.transport.frame.AckPosition;
import io.postern.transport.frame.DeliveryEvent;
import io.postern.transport.frame.Frame;
import io.postern.transport.frame.ManagerFrame.Deliver;
import io.postern.transport.frame.ManagerFrame.Inhibited;
import io.postern.transport.frame.ManagerFrame.Refused;
import io.postern.transport.frame.SessionFrame.CloseConsumer;
import io.postern.transport.frame.SessionFrame.CloseSession;
import io.postern.transport.frame.SessionFrame.Credit;
import io.postern.transport.frame.SessionFrame.Drain;
import io.postern.transport.frame.SessionFrame.Notice;
import io.postern.transport.frame.SessionFrame.OpenConsumer;
import io.postern.transport.frame.SessionFrame.OpenSession;
import io.postern.transport.frame.SessionFrame.Release;
import io.postern.transport.frame.Source;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/** A consumer or browser at the protocol level: its prefetch buffer and its credit. */
public final class ProtocolConsumer {
  /** A buffer that would take more than this many sweep intervals to consume is released. */
  private static final int MAX_BUFFERED_SWEEPS = 4;

  private final ProtocolConnection connection;
  private final Outbound outbound;
  private final int session;
  private final Acknowledgements acknowledgements;
  private final Runnable onChange;
  private final Source source;
  private final PrefetchWindow prefetch;
  private final Deque<Deliver> buffer = new ArrayDeque<>();

  /** Oversized deliveries after the buffer. A consumer drops all that follows the first. */
  private final Deque<OversizedDelivery> skipped = new ArrayDeque<>(0);

  private State state = State.DETACHED;
  private Demand demand = Demand.NONE;
  private boolean closed;

  /** A failure that the application has not yet been told of. */
  private @Nullable Refusal fault;

  private @Nullable Refusal inhibition;

  /** Changes each time that the consumer attaches. */
  private int id;

  private long lastTakenTag;
  private long previousTakenTag;

  /** The highest tag that is consumed and not yet settled; zero if none. */
  private long lastUnackedTag;

  private long bufferedBytes;
  private int messageCredit;
  private long byteCredit;
  private int takenSinceSweep;

  /** Whether the present receive has sent a drain, and nothing has arrived since. */
  private boolean emptySinceDrain;

  private enum State {
    /** Unknown to the queue manager. The next poll attaches it. */
    DETACHED,
    /** Detached, and no poll attaches it: the reconnection layer will. */
    SUSPENDED,
    ATTACHING,
    /** The only state in which credit is granted, since the next two end by cancelling it. */
    FLOWING,
    /** Waiting to hear that all that was available has been delivered. */
    DRAINING,
    /** Its prefetch is being requeued, so whatever arrives is dropped. */
    RELEASING
  }

  /** Who is waiting for a message. */
  enum Demand {
    NONE,
    RECEIVE,
    LISTENER
  }

  ProtocolConsumer(
      ProtocolConnection connection, ProtocolSession session, Source source, Runnable onChange) {
    this.connection = connection;
    this.session = session.id();
    this.source = source;
    this.onChange = onChange;
    outbound = connection.outbound();
    acknowledgements = session.acknowledgements();
    prefetch = new PrefetchWindow(connection.settings().prefetch(), connection.environment());
  }

  public Source source() {
    return source;
  }

  public boolean isBrowser() {
    return source.mode() == Source.Mode.BROWSE;
  }

  public boolean isSuspended() {
    return state == State.SUSPENDED;
  }

  private boolean isDetached() {
    return state == State.DETACHED || isSuspended();
  }

  boolean isAttachedAs(int consumerId) {
    return id == consumerId && !isDetached();
  }

  /** Fetches one message at a time, so that there is never a prefetched message to release. */
  public void disablePrefetch() {
    prefetch.disable();
  }

  /** Opens the consumer at the queue manager, with no credit. A refusal becomes its fault. */
  public Request attach() {
    if (closed) {
      return Request.NONE;
    }
    int attaching = outbound.nextId();
    id = attaching;
    state = State.ATTACHING;
    fault = null;
    connection.register(id, this);
    Request opening = outbound.ask(request -> new OpenConsumer(session, request, id, source));
    return opening.then(request -> attached(attaching, request));
  }

  private void attached(int attaching, Request request) {
    if (isAttachedAs(attaching) && request.answer() instanceof Refused refused) {
      reset();
      fault = refused.refusal();
    } else if (isAttachedAs(attaching)) {
      state = State.FLOWING;
    }
    changed();
  }

  /** Hides a refused attach from the application, until someone attaches the consumer again. */
  public void suspend() {
    if (state == State.DETACHED) {
      state = State.SUSPENDED;
      fault = null;
    }
  }

  /** Closes the consumer at the queue manager, which requeues its prefetched messages. */
  Request detach(boolean awaited) {
    Request request = Request.NONE;
    if (!isDetached()) {
      acknowledgements.beforeDetach(this);
      IntFunction<Frame> frame = number -> new CloseConsumer(session, number, taken());
      if (awaited) {
        request = outbound.ask(frame);
      } else {
        outbound.write(frame.apply(NO_REQUEST));
      }
      reset();
    }
    return request;
  }

  void reset() {
    connection.unregister(id);
    state = State.DETACHED;
    inhibition = null;
    dropBuffer();
    lastTakenTag = 0;
    messageCredit = 0;
    byteCredit = 0;
    emptySinceDrain = false;
  }

  private void dropBuffer() {
    buffer.clear();
    skipped.clear();
    bufferedBytes = 0;
  }

  boolean isClosed() {
    return closed;
  }

  void markClosed() {
    closed = true;
  }

  void fail(Refusal why) {
    detach(false);
    fault = why;
    changed();
  }

  @Nullable Refusal fault() {
    return fault;
  }

  void clearFault() {
    fault = null;
  }

  void inhibited(Inhibited frame) {
    inhibition = frame.text().isEmpty() ? null : Reason.GET_INHIBITED.because(frame.text());
    fault = null;
    emptySinceDrain = false;
    changed();
  }

  void arrived(Deliver delivery) {
    emptySinceDrain = false;
    if (takesDeliveries()) {
      int size = delivery.message().size();
      messageCredit--;
      byteCredit -= size;
      bufferedBytes += size;
      buffer.add(delivery);
      if (!acknowledgements.isAwaitingConfirm()) {
        changed();
      }
    }
  }

  void skipped(Deliver delivery, int messageBytes) {
    emptySinceDrain = false;
    if (takesDeliveries()) {
      skipped.add(new OversizedDelivery(new AckPosition(id, delivery.tag()), messageBytes));
      changed();
    }
  }

  private boolean takesDeliveries() {
    return state != State.RELEASING && (skipped.isEmpty() || isBrowser());
  }

  void setDemand(Demand value) {
    demand = value;
  }

  private void changed() {
    if (demand != Demand.NONE) {
      onChange.run();
    }
  }

  /**
   * Takes the next unexpired message from the buffer. Returns null if delivery is paused, or if the
   * buffer is empty, in which case it grants credit. An oversized message becomes a fault.
   */
  @Nullable Deliver poll() {
    if (inhibition != null) {
      release();
      if (demand == Demand.RECEIVE) {
        drain(); // Gets may have just been enabled, so ask before failing.
      }
      return null;
    }
    while (!buffer.isEmpty()) {
      if (acknowledgements.isAwaitingConfirm()) {
        return null;
      }
      long expiration = buffer.getFirst().message().expiration();
      ManagerClock clock = connection.clock();
      boolean expired = expiration != 0 && clock.hasReached(expiration);
      Request reading = expired ? clock.refresh() : Request.NONE;
      if (!reading.isDone()) {
        reading.then(request -> changed());
        return null;
      }
      Deliver delivery = buffer.removeFirst();
      bufferedBytes -= delivery.message().size();
      if (!expired) {
        take(delivery);
        return delivery;
      }
      outbound.write(
          new Notice(session, new AckPosition(id, delivery.tag()), DeliveryEvent.EXPIRED));
    }
    if (!skipped.isEmpty()) {
      backOut(skipped.getFirst());
      return null;
    }
    if (state == State.DETACHED) {
      attach();
    }
    prefetch.starved();
    replenishCredit(Math.max(1, prefetch.window()));
    return null;
  }

  private void take(Deliver delivery) {
    previousTakenTag = lastTakenTag;
    lastTakenTag = delivery.tag();
    takenSinceSweep++;
    if (delivery.count() > 1) {
      outbound.write(new Notice(session, taken(), DeliveryEvent.SEEN));
    }
    prefetch.delivered();
    if (prefetch.hasRoomFor(delivery.message().size())) {
      replenishCredit(prefetch.window());
    }
  }

  private AckPosition taken() {
    return new AckPosition(id, lastTakenTag);
  }

  /** Undoes the last take. */
  void putBack(Deliver delivery) {
    lastTakenTag = previousTakenTag;
    buffer.addFirst(delivery);
    bufferedBytes += delivery.message().size();
  }

  /** Returns whether nothing was unacknowledged before. */
  boolean advanceAckPosition(long tag) {
    boolean first = lastUnackedTag == 0;
    lastUnackedTag = Math.max(lastUnackedTag, tag);
    return first;
  }

  AckPosition takeAckPosition() {
    AckPosition position = new AckPosition(id, lastUnackedTag);
    lastUnackedTag = 0;
    return position;
  }

  /**
   * Backs out an oversized delivery alone. A short-lived session adopts it and closes, so that no
   * commit or acknowledgement of the consumer's own session can remove it.
   */
  private void backOut(OversizedDelivery delivery) {
    fault = delivery.refusal(source.address(), "backed out");
    int adopter = outbound.nextId();
    // A refusal of the new session closes the transport. SEEN makes that count as a backout too.
    outbound.write(new Notice(session, delivery.position(), DeliveryEvent.SEEN));
    outbound.write(new OpenSession(adopter, NO_REQUEST, connection.environment().newId()));
    outbound.write(new Notice(adopter, delivery.position(), DeliveryEvent.ADOPTED));
    release(); // That keeps the queue's order.
    outbound.write(new CloseSession(adopter, NO_REQUEST));
  }

  private boolean canGrant() {
    return state == State.FLOWING && skipped.isEmpty();
  }

  private void replenishCredit(int window) {
    int messages = messageCredit + buffer.size();
    long bytes = byteCredit + bufferedBytes;
    int windowBytes = prefetch.windowBytes();
    if (window > 0 && canGrant() && (messages <= window / 2 || bytes <= windowBytes / 2)) {
      int moreMessages = Math.max(0, window - messages);
      int moreBytes = (int) Math.max(0, windowBytes - bytes);
      messageCredit += moreMessages;
      byteCredit += moreBytes;
      outbound.write(new Credit(session, id, moreMessages, moreBytes));
    }
  }

  /** Asks the queue manager to deliver what is available and then cancel the remaining credit. */
  Request drain() {
    if (!canGrant() || !buffer.isEmpty()) {
      return Request.NONE;
    }
    emptySinceDrain = inhibition == null;
    return cancelCredit(State.DRAINING, request -> new Drain(session, request, id));
  }

  /** Forgets the result of an earlier receive's drain, which is out of date. */
  public void beginReceive() {
    emptySinceDrain = false;
  }

  /** Whether the present receive must end with no message. */
  boolean hasNothing() {
    return closed || (emptySinceDrain && state == State.FLOWING);
  }

  /** Returns prefetched messages to their queue, and cancels the credit. */
  void release() {
    if (holdsAny()) {
      acknowledgements.beforeRelease(this);
      dropBuffer();
      cancelCredit(State.RELEASING, request -> new Release(session, request, taken()));
    }
  }

  private boolean holdsAny() {
    return state != State.RELEASING && (messageCredit > 0 || hasFetched());
  }

  private Request cancelCredit(State meanwhile, IntFunction<Frame> frame) {
    state = meanwhile;
    int asking = id;
    return outbound.ask(frame).then(request -> creditCancelled(asking, meanwhile));
  }

  /** A release may have followed a drain, whose answer then leaves the state as it is. */
  private void creditCancelled(int asking, State answered) {
    if (isAttachedAs(asking)) {
      if (answered == State.DRAINING) {
        fault = demand == Demand.RECEIVE ? inhibition : null;
      }
      state = state == answered ? State.FLOWING : state;
      messageCredit = 0;
      byteCredit = 0;
      changed();
    }
  }

  /** Whether this consumer holds messages or credit that a competing consumer could use. */
  boolean mayStarveOthers() {
    if ((demand != Demand.NONE && connection.isStarted()) || !holdsAny()) {
      return false;
    }
    return switch (source.mode()) {
      case CONSUME -> !source.address().isTopic();
      case SHARED, SHARED_DURABLE -> true;
      case BROWSE, DURABLE -> false;
    };
  }

  /** Releases the buffer if few or no messages were consumed since the last sweep. */
  void sweep() {
    if (mayStarveOthers()
        && (takenSinceSweep == 0 || buffer.size() > MAX_BUFFERED_SWEEPS * takenSinceSweep)) {
      prefetch.reset();
      release();
    }
    takenSinceSweep = 0;
  }

  /** Fills an empty buffer with the messages that are available now, up to a limit. */
  public Request fetch(int limit) {
    replenishCredit(limit);
    return drain();
  }

  /** Grants credit for one message, whose arrival wakes the session. */
  public void requestOne() {
    demand = Demand.RECEIVE;
    replenishCredit(1);
  }

  public boolean isAwaitingPage() {
    return !hasFetched() && !isDetached() && inhibition == null;
  }

  public boolean hasFetched() {
    return !buffer.isEmpty() || !skipped.isEmpty();
  }

  /** Takes what has been fetched. Each oversized message is reported once, after those. */
  public List<Deliver> takePage() {
    if (isDetached() && !closed) {
      connection.checkUsable(null);
      String text = "The connection was lost while browsing " + source.address() + ". Start again";
      throw fault != null ? fault : Reason.CONNECTION_BROKEN.because(text);
    } else if (inhibition != null) {
      throw inhibition;
    } else if (buffer.isEmpty() && !skipped.isEmpty()) {
      throw skipped.removeFirst().refusal(source.address(), "passed over");
    }
    List<Deliver> page = List.copyOf(buffer);
    buffer.clear();
    bufferedBytes = 0;
    if (!isBrowser() && !page.isEmpty()) {
      Deliver last = page.get(page.size() - 1);
      lastTakenTag = last.tag();
      acknowledgements.delivered(this, last, false);
    }
    return page;
  }
}
