package io.postern.jms.client;

import static io.postern.transport.frame.Frame.NO_REQUEST;

import io.postern.transport.Reason;
import io.postern.transport.Refusal;
import io.postern.transport.frame.Event;
import io.postern.transport.frame.ManagerFrame.Deliver;
import io.postern.transport.frame.ManagerFrame.Refused;
import io.postern.transport.frame.Mark;
import io.postern.transport.frame.SessionFrame.CloseConsumer;
import io.postern.transport.frame.SessionFrame.Credit;
import io.postern.transport.frame.SessionFrame.Drain;
import io.postern.transport.frame.SessionFrame.Notice;
import io.postern.transport.frame.SessionFrame.OpenConsumer;
import io.postern.transport.frame.SessionFrame.Recall;
import io.postern.transport.frame.Source;
import jakarta.jms.JMSException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * One consumer or browser: its prefetched messages and its credit. Each time that it is attached to
 * the queue manager it has a new number. The connection's monitor guards it.
 */
public final class ClientConsumer {

  private static final int PAGE_MESSAGES = 256;

  /** A consumer gives back a buffer that would last it more than this many sweeps. */
  private static final int MAX_BUFFERED_SWEEPS = 4;

  final Source source;

  /** The last tag that the session has yet to settle; zero if none. */
  long lastUnackedTag;

  /** Whether a thread is waiting for one of its messages. */
  boolean waiting;

  /** Why it was detached or may not get, until the application has been told. */
  @Nullable Refusal fault;

  @Nullable Predicate<Deliver> listener;
  boolean closed;

  private final ClientSession session;
  private final ClientConnection client;
  private final PrefetchWindow prefetch;
  private final Deque<Deliver> buffer = new ArrayDeque<>();
  private State state = State.DETACHED;
  private @Nullable Refusal inhibition;

  /** What follows the buffer, if that was too long to read. A consumer drops all after it. */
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
    /** Detached, since the queue manager had no room to restore it. A timer will try again. */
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

  /** Has it take one message at a time, so that it never has any to give back. */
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

  /** Attaches it on a new link. A lack of room is retried, and is not the application's error. */
  void restore() {
    fault = null;
    attach(this::refusedAtRestoring);
  }

  private void refusedAtRestoring(Refusal why) {
    if (why.reason().kind() != Reason.Kind.RESOURCE) {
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

  /** Closes it at the queue manager, which takes back what the application has not had. */
  void detach(int request) {
    session.currentDelivery.coverByAck(this);
    session.acknowledgements.detaching(this);
    client.write(new CloseConsumer(session.number, request, new Mark(number, lastTakenTag)));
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

  /** Gets are disabled for this cause, or with an empty one are enabled again. */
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
   * The next message that has not expired, unless the session must wait. If none, asks for more. If
   * it was too long to read, backs it out and sets {@link ClientConsumer#fault}.
   */
  @Nullable Deliver poll() {
    if (inhibition != null) {
      release();
      if (listener == null) {
        drain(); // Word that gets are enabled again may be on its way, so ask before failing.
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
      writeNotice(delivery, Event.EXPIRED);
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
      writeNotice(delivery, Event.SEEN);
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

  private void writeNotice(Deliver delivery, Event event) {
    client.write(new Notice(session.number, new Mark(number, delivery.tag()), event));
  }

  /** Credit that is granted while a drain or recall is unanswered could not be accounted for. */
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

  /** Has the queue manager deliver what it has now and say so, unless that is under way. */
  void drain() {
    if (canGrant() && buffer.isEmpty()) {
      emptySinceDrain = inhibition == null;
      writeDrain();
    }
  }

  /** A drain of an earlier receive says nothing of what is there now. */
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

  /** Gives back what the application has not taken, if it holds or may be sent any. */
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
    client.write(new Recall(session.number, request.number, new Mark(number, lastTakenTag)));
  }

  private boolean holdsAny() {
    return pendingReleases == 0 && (messageCredit > 0 || !buffer.isEmpty() || skipped != null);
  }

  private void creditCancelled() {
    messageCredit = 0;
    byteCredit = 0;
    wakeWaiter();
  }

  /** Whether it keeps messages, or may soon, that another consumer could be getting on with. */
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

  /** Gives its messages back if it took few or none since the last sweep. */
  void sweep() {
    if (mayStarveOthers()
        && (takenSinceSweep == 0 || buffer.size() > MAX_BUFFERED_SWEEPS * takenSinceSweep)) {
      prefetch.reset();
      release();
    }
    takenSinceSweep = 0;
  }

  /** The next messages of a browser; none once it has seen them all. */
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
