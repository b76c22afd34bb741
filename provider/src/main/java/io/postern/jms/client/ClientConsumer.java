package io.postern.jms.client;

import static io.postern.transport.frame.Frame.NO_REQUEST;

import io.postern.transport.Reason;
import io.postern.transport.Refusal;
import io.postern.transport.frame.AckPosition;
import io.postern.transport.frame.DeliveryEvent;
import io.postern.transport.frame.ManagerFrame.Deliver;
import io.postern.transport.frame.ManagerFrame.Refused;
import io.postern.transport.frame.SessionFrame.CloseConsumer;
import io.postern.transport.frame.SessionFrame.Credit;
import io.postern.transport.frame.SessionFrame.Drain;
import io.postern.transport.frame.SessionFrame.Notice;
import io.postern.transport.frame.SessionFrame.OpenConsumer;
import io.postern.transport.frame.SessionFrame.Release;
import io.postern.transport.frame.Source;
import jakarta.jms.JMSException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * A consumer or browser at the protocol level: its prefetch buffer and its credit. It gets a new
 * consumer id each time that it attaches. The connection's lock guards it.
 */
public final class ClientConsumer {

  private static final int PAGE_MESSAGES = 256;

  /** A buffer that would take more than this many sweep intervals to consume is released. */
  private static final int MAX_BUFFERED_SWEEPS = 4;

  final Source source;

  /** The highest delivery tag that is delivered and not yet settled; zero if none. */
  long lastUnackedTag;

  /** Whether a thread is waiting for one of its messages. */
  boolean waiting;

  /** A detach or get failure that the application has not yet been told of. */
  @Nullable Refusal fault;

  @Nullable Predicate<Deliver> listener;
  boolean closed;

  private final ClientSession session;
  private final ClientConnection client;
  private final PrefetchWindow prefetch;
  private final Deque<Deliver> buffer = new ArrayDeque<>();
  private State state = State.DETACHED;
  private @Nullable Refusal inhibition;

  /** An oversized delivery after the buffer. A consumer drops later ones; a browser does not. */
  private @Nullable SkippedDelivery skipped;

  private int number;
  private long lastTakenTag;
  private long previousTakenTag;
  private long bufferedBytes;
  private int messageCredit;
  private long byteCredit;
  private int pendingDrains;
  private int pendingReleases;
  private int takenSinceSweep;

  /** Whether the present receive has sent a drain, and nothing has arrived since. */
  private boolean emptySinceDrain;

  private enum State {
    DETACHED,
    /** The queue manager lacked the resources to reattach the consumer. A timer will retry. */
    AWAITING_RETRY,
    ATTACHING,
    ATTACHED
  }

  ClientConsumer(ClientSession session, Source source) {
    this.session = session;
    this.source = source;
    client = session.client;
    prefetch = new PrefetchWindow(client.settings().prefetch());
  }

  /** Fetches one message at a time, so that there is never a prefetched message to release. */
  public void disablePrefetch() {
    synchronized (client.lock) {
      prefetch.disable();
    }
  }

  int number() {
    return number;
  }

  boolean isDetached() {
    return state == State.DETACHED || awaitsRetry();
  }

  boolean awaitsRetry() {
    return state == State.AWAITING_RETRY;
  }

  boolean isAttachedAs(int consumerId) {
    return state == State.ATTACHED && number == consumerId;
  }

  boolean isEmpty() {
    return buffer.isEmpty();
  }

  boolean isBrowser() {
    return source.mode() == Source.Mode.BROWSE;
  }

  PendingRequest attach() {
    return attach(why -> fault = why);
  }

  /** Reattaches after a reconnection. A lack of resources is retried, and not reported. */
  void restore() {
    fault = null;
    attach(this::refusedAtRestoring);
  }

  private void refusedAtRestoring(Refusal why) {
    if (why.reason().category() != Reason.Category.RESOURCE) {
      fault = why;
      return;
    }
    client.warnOfRetry("A consumer of " + source.address(), why);
    state = State.AWAITING_RETRY;
    int refused = number;
    client.schedule(
        () -> {
          if (awaitsRetry() && number == refused && !closed) {
            restore();
          }
        },
        ClientConnection.RETRY_MS);
  }

  private PendingRequest attach(Consumer<Refusal> onRefusal) {
    int attaching = client.nextNumber();
    number = attaching;
    state = State.ATTACHING;
    client.attachedConsumers.add(this);
    PendingRequest request =
        client.requests.open(answered -> attached(attaching, answered, onRefusal));
    client.write(new OpenConsumer(session.number, request.number, number, source));
    return request;
  }

  private void attached(int attaching, PendingRequest request, Consumer<Refusal> onRefusal) {
    if (state != State.ATTACHING || number != attaching) {
      return;
    }
    if (request.answer() instanceof Refused refused) {
      reset();
      onRefusal.accept(refused.refusal());
    } else {
      state = State.ATTACHED;
    }
    wakeWaiter();
  }

  /** Closes the consumer at the queue manager, which requeues its prefetched messages. */
  void detach(int request) {
    session.currentDelivery.coverByAck(this);
    session.acknowledgements.detaching(this);
    client.write(new CloseConsumer(session.number, request, new AckPosition(number, lastTakenTag)));
    reset();
  }

  void reset() {
    client.attachedConsumers.remove(this);
    state = State.DETACHED;
    inhibition = null;
    skipped = null;
    dropBuffer();
    lastTakenTag = 0;
    messageCredit = 0;
    byteCredit = 0;
    emptySinceDrain = false;
    pendingDrains = 0;
    pendingReleases = 0;
  }

  private void dropBuffer() {
    buffer.clear();
    bufferedBytes = 0;
  }

  void ended(Refusal why) {
    detach(NO_REQUEST);
    fault = why;
    wakeWaiter();
  }

  /** Records why gets are inhibited. An empty cause means that they are enabled again. */
  void inhibit(String cause) {
    inhibition = cause.isEmpty() ? null : Reason.GET_INHIBITED.because(cause);
    fault = null;
    emptySinceDrain = false;
    wakeWaiter();
  }

  void arrived(Deliver delivery) {
    emptySinceDrain = false;
    if (takesDeliveries()) {
      int size = delivery.message().size();
      messageCredit--;
      byteCredit -= size;
      bufferedBytes += size;
      buffer.add(delivery);
      if (!session.acknowledgements.isAwaitingConfirm()) {
        wakeWaiter();
      }
    }
  }

  void skipped(SkippedDelivery delivery) {
    emptySinceDrain = false;
    if (takesDeliveries()) {
      skipped = delivery;
      wakeWaiter();
    }
  }

  private boolean takesDeliveries() {
    return pendingReleases == 0 && (skipped == null || isBrowser());
  }

  private void wakeWaiter() {
    if (waiting) {
      session.consumers.arrivals.wakeAll();
    }
  }

  /**
   * Takes the next unexpired message from the buffer. Returns null if delivery is paused, or if the
   * buffer is empty, in which case it grants credit. An oversized message is backed out, and sets
   * {@link #fault}.
   */
  @Nullable Deliver poll() {
    if (inhibition != null) {
      release();
      if (listener == null) {
        drain(); // Gets may have just been enabled, so ask before failing.
      }
      return null;
    }
    while (!buffer.isEmpty()) {
      if (session.acknowledgements.isAwaitingConfirm()) {
        return null;
      }
      long expiration = buffer.getFirst().message().expiration();
      boolean expired = expiration != 0 && client.clock().hasReached(expiration);
      if (expired && !client.clock().isFreshOrAddWaiter()) {
        return null;
      }
      Deliver delivery = buffer.removeFirst();
      bufferedBytes -= delivery.message().size();
      if (!expired) {
        take(delivery);
        return delivery;
      }
      writeNotice(delivery, DeliveryEvent.EXPIRED);
    }
    if (skipped != null) {
      fault = skipped.refusal(source.address(), "backed out");
      skipped.backOut(session, this::release);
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
      writeNotice(delivery, DeliveryEvent.SEEN);
    }
    prefetch.delivered();
    if (PrefetchWindow.hasRoomFor(delivery.message().size())) {
      replenishCredit(prefetch.window());
    }
  }

  /** Undoes the last take. */
  void putBack(Deliver delivery) {
    lastTakenTag = previousTakenTag;
    buffer.addFirst(delivery);
    bufferedBytes += delivery.message().size();
  }

  private void writeNotice(Deliver delivery, DeliveryEvent event) {
    client.write(new Notice(session.number, new AckPosition(number, delivery.tag()), event));
  }

  /** The answer to a drain or release cancels all credit, so none is granted until then. */
  private boolean canGrant() {
    return state == State.ATTACHED && pendingDrains == 0 && pendingReleases == 0 && skipped == null;
  }

  private void replenishCredit(int window) {
    int messages = messageCredit + buffer.size();
    long bytes = byteCredit + bufferedBytes;
    int windowBytes = PrefetchWindow.windowBytes();
    if (window > 0 && canGrant() && (messages <= window / 2 || bytes <= windowBytes / 2)) {
      int moreMessages = Math.max(0, window - messages);
      int moreBytes = (int) Math.max(0, windowBytes - bytes);
      messageCredit += moreMessages;
      byteCredit += moreBytes;
      client.write(new Credit(session.number, number, moreMessages, moreBytes));
    }
  }

  /** Asks the queue manager to deliver what is available and then cancel the remaining credit. */
  void drain() {
    if (canGrant() && buffer.isEmpty()) {
      emptySinceDrain = inhibition == null;
      writeDrain();
    }
  }

  /** Forgets the result of an earlier receive's drain, which is out of date. */
  void beginReceive() {
    emptySinceDrain = false;
  }

  boolean foundNothing() {
    return emptySinceDrain && pendingDrains == 0;
  }

  private PendingRequest writeDrain() {
    int draining = number;
    pendingDrains++;
    PendingRequest request =
        client.requests.open(
            answered -> {
              if (isAttachedAs(draining)) {
                pendingDrains--;
                fault = waiting && listener == null ? inhibition : null;
                creditCancelled();
              }
            });
    client.write(new Drain(session.number, request.number, number));
    return request;
  }

  /** Returns prefetched messages to their queue, and cancels the credit. */
  void release() {
    if (!holdsAny()) {
      return;
    }
    session.currentDelivery.coverByAck(this);
    int releasing = number;
    pendingReleases++;
    skipped = null;
    dropBuffer();
    PendingRequest request =
        client.requests.open(
            answered -> {
              if (isAttachedAs(releasing)) {
                pendingReleases--;
                creditCancelled();
              }
            });
    client.write(
        new Release(session.number, request.number, new AckPosition(number, lastTakenTag)));
  }

  private boolean holdsAny() {
    return pendingReleases == 0 && (messageCredit > 0 || !buffer.isEmpty() || skipped != null);
  }

  private void creditCancelled() {
    messageCredit = 0;
    byteCredit = 0;
    wakeWaiter();
  }

  /** Whether this consumer holds messages or credit that a competing consumer could use. */
  boolean mayStarveOthers() {
    if ((waiting && client.isStarted()) || !holdsAny()) {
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

  /** The next messages of a browser; empty at the end of the queue. */
  public List<Deliver> nextPage() throws JMSException {
    PendingRequest request = null;
    synchronized (client.lock) {
      if (state == State.ATTACHED && skipped == null) {
        replenishCredit(PAGE_MESSAGES);
        request = writeDrain();
      }
    }
    client.await(request);
    synchronized (client.lock) {
      if (isDetached() && !closed) {
        String text =
            "The connection was lost while browsing " + source.address() + ". Start again";
        throw Errors.of(fault != null ? fault : Reason.CONNECTION_BROKEN.because(text));
      }
      if (inhibition != null) {
        throw Errors.of(inhibition);
      }
      if (skipped != null && buffer.isEmpty()) {
        Refusal why = skipped.refusal(source.address(), "passed over");
        skipped = null;
        throw Errors.of(why);
      }
      List<Deliver> page = List.copyOf(buffer);
      dropBuffer();
      return page;
    }
  }
}
