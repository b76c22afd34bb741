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
public final class Inbox {

  private static final int PAGE_MESSAGES = 256;

  /** A consumer gives back a buffer that would last it more than this many sweeps. */
  private static final int HOARD_SWEEPS = 4;

  final Source source;

  /** The last tag that the session has yet to settle; zero if none. */
  long owed;

  /** Whether a thread is waiting for one of its messages. */
  boolean asking;

  /** Why it was detached or may not get, until the application has been told. */
  @Nullable Refusal fault;

  @Nullable Predicate<Deliver> listener;
  boolean closed;

  private final ClientSession session;
  private final Client client;
  private final Prefetch prefetch;
  private final Deque<Deliver> buffer = new ArrayDeque<>();
  private State state = State.DETACHED;
  private @Nullable Refusal inhibition;

  /** What follows the buffer, if that was too long to read. A consumer drops all after it. */
  private @Nullable SkippedDelivery skipped;

  private int number;
  private long taken;
  private long takenBefore;
  private long bufferedBytes;
  private int messageCredit;
  private long byteCredit;
  private int drains;
  private int recalls;
  private int takenSinceSweep;

  /** Whether the present receive has sent a drain, and nothing has arrived since. */
  private boolean quietSinceDrain;

  private enum State {
    DETACHED,
    /** Detached, since the queue manager had no room to restore it. A timer will try again. */
    AWAITING_RETRY,
    ATTACHING,
    ATTACHED
  }

  Inbox(ClientSession session, Source source) {
    this.session = session;
    this.source = source;
    client = session.client;
    prefetch = new Prefetch(client.settings().prefetch());
  }

  /** Has it take one message at a time, so that it never has any to give back. */
  public void disablePrefetch() {
    synchronized (client.monitor) {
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

  boolean isAttachedAs(int consumer) {
    return state == State.ATTACHED && number == consumer;
  }

  boolean isEmpty() {
    return buffer.isEmpty();
  }

  boolean isBrowser() {
    return source.mode() == Source.Mode.BROWSE;
  }

  Request attach() {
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
    client.later(
        () -> {
          if (awaitsRetry() && number == refused && !closed) {
            restore();
          }
        },
        Client.RETRY_MS);
  }

  private Request attach(Consumer<Refusal> onRefusal) {
    int attaching = client.nextNumber();
    number = attaching;
    state = State.ATTACHING;
    client.inboxes.add(this);
    Request request = client.requests.open(asked -> attached(attaching, asked, onRefusal));
    client.write(new OpenConsumer(session.number, request.number, number, source));
    return request;
  }

  private void attached(int attaching, Request request, Consumer<Refusal> onRefusal) {
    if (state != State.ATTACHING || number != attaching) {
      return;
    }
    if (request.answer() instanceof Refused refused) {
      reset();
      onRefusal.accept(refused.refusal());
    } else {
      state = State.ATTACHED;
    }
    wakeAsker();
  }

  /** Closes it at the queue manager, which takes back what the application has not had. */
  void detach(int request) {
    session.hand.expose(this);
    session.acknowledgements.detaching(this);
    client.write(new CloseConsumer(session.number, request, new Mark(number, taken)));
    reset();
  }

  void reset() {
    client.inboxes.remove(this);
    state = State.DETACHED;
    inhibition = null;
    skipped = null;
    dropBuffer();
    taken = 0;
    messageCredit = 0;
    byteCredit = 0;
    quietSinceDrain = false;
    drains = 0;
    recalls = 0;
  }

  private void dropBuffer() {
    buffer.clear();
    bufferedBytes = 0;
  }

  void ended(Refusal why) {
    detach(NO_REQUEST);
    fault = why;
    wakeAsker();
  }

  /** Gets are disabled for this cause, or with an empty one are enabled again. */
  void inhibit(String cause) {
    inhibition = cause.isEmpty() ? null : Reason.GET_INHIBITED.because(cause);
    fault = null;
    quietSinceDrain = false;
    wakeAsker();
  }

  void arrived(Deliver delivery) {
    quietSinceDrain = false;
    if (takesDeliveries()) {
      int size = delivery.message().size();
      messageCredit--;
      byteCredit -= size;
      bufferedBytes += size;
      buffer.add(delivery);
      if (!session.acknowledgements.holdBack()) {
        wakeAsker();
      }
    }
  }

  void skipped(SkippedDelivery delivery) {
    quietSinceDrain = false;
    if (takesDeliveries()) {
      skipped = delivery;
      wakeAsker();
    }
  }

  private boolean takesDeliveries() {
    return recalls == 0 && (skipped == null || isBrowser());
  }

  private void wakeAsker() {
    if (asking) {
      session.intake.arrivals.raise();
    }
  }

  /**
   * The next message that has not expired, unless the session must wait. If none, asks for more. If
   * it was too long to read, backs it out and sets {@link #fault}.
   */
  @Nullable Deliver poll() {
    if (inhibition != null) {
      recall();
      if (listener == null) {
        drain(); // Word that gets are enabled again may be on its way, so ask before failing.
      }
      return null;
    }
    while (!buffer.isEmpty()) {
      if (session.acknowledgements.holdBack()) {
        return null;
      }
      long expiration = buffer.getFirst().message().expiration();
      boolean expired = expiration != 0 && client.clock().hasReached(expiration);
      if (expired && !client.clock().isFreshOrEnlists()) {
        return null;
      }
      Deliver delivery = buffer.removeFirst();
      bufferedBytes -= delivery.message().size();
      if (!expired) {
        take(delivery);
        return delivery;
      }
      notice(delivery, Event.EXPIRED);
    }
    if (skipped != null) {
      fault = skipped.refusal(source.address(), "backed out");
      skipped.backOut(session, this::recall);
      return null;
    }
    if (state == State.DETACHED) {
      attach();
    }
    prefetch.starved();
    topUp(Math.max(1, prefetch.window()));
    return null;
  }

  private void take(Deliver delivery) {
    takenBefore = taken;
    taken = delivery.tag();
    takenSinceSweep++;
    if (delivery.count() > 1) {
      notice(delivery, Event.SEEN);
    }
    prefetch.handedOver();
    if (Prefetch.hasRoomFor(delivery.message().size())) {
      topUp(prefetch.window());
    }
  }

  /** Undoes the last take. */
  void putBack(Deliver delivery) {
    taken = takenBefore;
    buffer.addFirst(delivery);
    bufferedBytes += delivery.message().size();
  }

  private void notice(Deliver delivery, Event event) {
    client.write(new Notice(session.number, new Mark(number, delivery.tag()), event));
  }

  /** Credit that is granted while a drain or recall is unanswered could not be accounted for. */
  private boolean canGrant() {
    return state == State.ATTACHED && drains == 0 && recalls == 0 && skipped == null;
  }

  private void topUp(int window) {
    int messages = messageCredit + buffer.size();
    long bytes = byteCredit + bufferedBytes;
    int windowBytes = Prefetch.windowBytes();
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
      quietSinceDrain = inhibition == null;
      writeDrain();
    }
  }

  /** A drain of an earlier receive says nothing of what is there now. */
  void beginReceive() {
    quietSinceDrain = false;
  }

  boolean foundNothing() {
    return quietSinceDrain && drains == 0;
  }

  private Request writeDrain() {
    int draining = number;
    drains++;
    Request request =
        client.requests.open(
            asked -> {
              if (isAttachedAs(draining)) {
                drains--;
                fault = asking && listener == null ? inhibition : null;
                creditCancelled();
              }
            });
    client.write(new Drain(session.number, request.number, number));
    return request;
  }

  /** Gives back what the application has not taken, if it holds or may be sent any. */
  void recall() {
    if (!holdsAny()) {
      return;
    }
    session.hand.expose(this);
    int recalling = number;
    recalls++;
    skipped = null;
    dropBuffer();
    Request request =
        client.requests.open(
            asked -> {
              if (isAttachedAs(recalling)) {
                recalls--;
                creditCancelled();
              }
            });
    client.write(new Recall(session.number, request.number, new Mark(number, taken)));
  }

  private boolean holdsAny() {
    return recalls == 0 && (messageCredit > 0 || !buffer.isEmpty() || skipped != null);
  }

  private void creditCancelled() {
    messageCredit = 0;
    byteCredit = 0;
    wakeAsker();
  }

  /** Whether it keeps messages, or may soon, that another consumer could be getting on with. */
  boolean mayHoard() {
    if ((asking && client.isStarted()) || !holdsAny()) {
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
    if (mayHoard() && (takenSinceSweep == 0 || buffer.size() > HOARD_SWEEPS * takenSinceSweep)) {
      prefetch.reset();
      recall();
    }
    takenSinceSweep = 0;
  }

  /** The next messages of a browser; none once it has seen them all. */
  public List<Deliver> nextPage() throws JMSException {
    Request request = null;
    synchronized (client.monitor) {
      if (state == State.ATTACHED && skipped == null) {
        topUp(PAGE_MESSAGES);
        request = writeDrain();
      }
    }
    client.await(request);
    synchronized (client.monitor) {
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
