package io.postern.manager.routing;

import static io.postern.manager.definition.Attribute.BOQNAME;
import static io.postern.manager.definition.Attribute.DEADQ;
import static io.postern.manager.definition.Attribute.MAXHOPS;

import io.postern.manager.catalog.Catalog;
import io.postern.manager.queue.LocalQueue;
import io.postern.manager.queue.Queues;
import io.postern.manager.queue.UndeliveredHandler;
import io.postern.manager.routing.DeadLetter.Cause;
import io.postern.manager.state.Log;
import io.postern.manager.topic.ClientIdentity;
import io.postern.manager.topic.Subscriptions;
import io.postern.manager.trace.Actor;
import io.postern.manager.turn.Host;
import io.postern.manager.turn.Scheduler;
import io.postern.transport.Printable;
import io.postern.transport.Reason;
import io.postern.transport.Refusal;
import io.postern.transport.frame.BranchId;
import io.postern.transport.message.Address;
import io.postern.transport.message.DeadLetterRule;
import io.postern.transport.message.Descriptor;
import io.postern.transport.message.Envelope;
import io.postern.transport.message.MessageId;
import io.postern.transport.message.PropertyNames;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.function.IntConsumer;
import java.util.function.LongConsumer;
import java.util.function.LongPredicate;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Puts messages where their routes lead, and sends on the dead letters and reports that follow.
 * Each method that stores passes the new slots to a callback, which enqueues them or adds them to a
 * transaction.
 *
 * <p>Owned by the core's thread.
 */
public final class Router implements UndeliveredHandler {
  private static final Logger LOG = LoggerFactory.getLogger(Router.class);

  private final Host host;
  private final Catalog catalog;
  private final NameResolver resolver;
  private final Queues queues;
  private final Subscriptions subscriptions;
  private final Capacity capacity;
  private final Copier copier;
  private final DuplicateKeys keys;
  private final Arrivals arrivals;
  private final UUID idPrefix;
  private long idsMade;

  public Router(
      Log log,
      Host host,
      Scheduler scheduler,
      Catalog catalog,
      NameResolver resolver,
      Queues queues,
      Subscriptions subscriptions) {

    this.host = host;
    this.catalog = catalog;
    this.resolver = resolver;
    this.queues = queues;
    this.subscriptions = subscriptions;
    capacity = new Capacity(log, catalog, queues.cache(), subscriptions);
    copier = new Copier(host, capacity, this::admit);
    keys = new DuplicateKeys(log, scheduler, capacity);
    catalog.onChange(keys::definitionChanged);
    arrivals = new Arrivals(host, catalog, capacity, keys, this::prepare);
    idPrefix = host.newId();
  }

  public Capacity capacity() {
    return capacity;
  }

  /** Makes a sender's handles, whose heap the last two charge and release. */
  public OutputHandles newOutputHandles(
      Actor sender,
      BooleanSupplier hasUncommittedSends,
      LongPredicate tryCharge,
      LongConsumer release) {
    return new OutputHandles(subscriptions, sender, hasUncommittedSends, tryCharge, release);
  }

  public Arrivals arrivals() {
    return arrivals;
  }

  public DuplicateKeys keys() {
    return keys;
  }

  /** An id for a message that the queue manager makes. */
  public MessageId newMessageId() {
    return MessageId.of(idPrefix, ++idsMade);
  }

  /** Checks a message against its route, and makes the copies that the route asks for. */
  public RoutedMessage prepare(Envelope sent, Route route, ClientIdentity sender) {
    return copier.withCopies(admit(sent, route, sender), route, sender);
  }

  /** Checks one message. It caps its life, and readdresses it if the route is remote. */
  private Envelope admit(Envelope sent, Route route, ClientIdentity sender) {
    if (route.inhibited() != null) {
      throw route.inhibited();
    }
    Envelope capped = route.maxLifeMs() == 0 ? sent : withLifeOfAtMost(sent, route.maxLifeMs());
    Envelope message = checkSize(route.isRemote() ? outbound(capped, route) : capped);
    LocalQueue queue = route.queue();
    if (message.length() > route.maxLength()
        && (!sender.equals(ClientIdentity.NONE)
            || DeadLetter.exceeds(message, route.maxLength()))) {
      boolean byQueue = queue != null && queue.settings().maxLength() < message.length();
      throw (byQueue ? Reason.MSG_TOO_BIG_FOR_Q : Reason.MSG_TOO_BIG_FOR_Q_MGR)
          .because(
              "A message of %s bytes is too long for %s, where MAXMSGL is %s"
                  .formatted(message.length(), route.target(), route.maxLength()));
    }
    if (queue != null) {
      queue.checkRoomFor(1);
    } else {
      subscriptions.checkRoom(route.target().name(), message, sender);
    }
    if (ReportType.anyAskedBy(message) && message.descriptor().replyTo() == null) {
      throw Reason.MISSING_REPLY_TO_Q.because("A message that asks for reports needs a reply-to");
    }
    return message;
  }

  /** A delayed message's life begins at its delivery time, or it could expire unseen. */
  private Envelope withLifeOfAtMost(Envelope message, long lifeMs) {
    long latest =
        Math.min(Math.max(host.nowMs(), message.deliveryTime()), Long.MAX_VALUE - lifeMs) + lifeMs;
    return message.expiration() != 0 && message.expiration() <= latest
        ? message
        : capacity.rewrite(message, message.descriptor().expiringAt(latest));
  }

  /** No frame carries a larger message, so it would block its queue for good. */
  private static Envelope checkSize(Envelope message) {
    if (message.size() > Envelope.MAX_ENCODED_LENGTH) {
      throw Reason.MSG_TOO_BIG_FOR_Q_MGR.because(
          "With its descriptor a message takes %s bytes, and the limit is %s. Shorten its headers"
              .formatted(message.size(), Envelope.MAX_ENCODED_LENGTH));
    }
    return message;
  }

  /** From here on the descriptor names both queue managers, so that a reply can be routed back. */
  private Envelope outbound(Envelope message, Route route) {
    Descriptor descriptor = message.descriptor();
    if (descriptor.hops() >= catalog.manager().get(MAXHOPS)) {
      throw Reason.TOO_MANY_HOPS.because(
          "A message for %s has crossed %s channels, which is MAXHOPS. Look for a routing loop"
              .formatted(route.target(), descriptor.hops()));
    }

    Address replyTo = descriptor.replyTo();
    if (replyTo != null && replyTo.manager().isEmpty()) {
      replyTo = replyTo.at(catalog.name());
    }
    return capacity.rewrite(
        message, descriptor.routed(route.target(), replyTo, descriptor.hops() + 1));
  }

  public void put(RoutedMessage routed, IntConsumer holder) {
    put(routed, null, holder);
  }

  /** Puts a message unless it is a duplicate. A branch that is being prepared holds its key. */
  public void put(RoutedMessage routed, @Nullable BranchId branch, IntConsumer holder) {
    Envelope message = routed.message();
    DuplicateKey key = routed.key();
    if (key != null) {
      if (keys.dropIfRepeat(key, message)) {
        return;
      }
      keys.add(key, branch);
    }
    store(routed, holder);
    if (!routed.route().isRemote() && ReportType.ARRIVAL.isAskedBy(message)) {
      report(ReportType.ARRIVAL, message, ReportType.ARRIVAL.feedback(), holder);
    }
  }

  private void store(RoutedMessage routed, IntConsumer holder) {
    Route route = routed.route();
    if (route.isRemote() && routed.key() == null) {
      // The next queue manager cannot tell a copy or a dead letter from a new message.
      routed.message().spendKey();
    }
    List<LocalQueue> targets =
        route.queue() != null
            ? List.of(route.queue())
            : subscriptions.queuesFor(route.target().name(), routed.message(), routed.sender());
    if (!routed.copies().isEmpty()) {
      storeWithCopies(routed, new ArrayList<>(targets), holder);
    } else if (!targets.isEmpty()) {
      queues.store(routed.message(), targets, holder);
    }
  }

  /** All are in one write batch, so a crash keeps all or none. */
  private void storeWithCopies(RoutedMessage routed, List<LocalQueue> targets, IntConsumer holder) {
    for (RoutedMessage copy : routed.copies()) {
      if (routed.sharesRecordWith(copy)) {
        targets.add(Objects.requireNonNull(copy.route().queue()));
      }
    }
    if (!targets.isEmpty()) {
      queues.store(routed.message(), targets, holder);
    }
    for (RoutedMessage copy : routed.copies()) {
      if (!routed.sharesRecordWith(copy)) {
        store(copy, holder);
      }
    }
  }

  /** Stores a message for the queue manager's own reasons, with no arrival report. */
  public void divert(Envelope message, Address to, IntConsumer holder) {
    storeReplacement(prepare(message, resolver.forForwarding(to), ClientIdentity.NONE), holder);
  }

  private void storeReplacement(RoutedMessage routed, IntConsumer holder) {
    capacity.checkReplacement(routed);
    store(routed, holder);
  }

  /** Stores a message that would stay where it is if this were refused. */
  private void storeMoved(RoutedMessage routed, IntConsumer holder) {
    capacity.checkMoved(routed.message());
    storeReplacement(routed, holder);
  }

  /** A report cannot wait for room, so without any it goes with only the start of the body. */
  private Envelope reportOn(Envelope message, ReportType kind, Address to, int feedback) {
    MessageId id = newMessageId();
    if (kind.quotesAllOf(message)) {
      try {
        capacity.checkDiskForAccepted(message.size());
        return capacity.reencode(
            message, () -> kind.about(message, true, to, feedback, id, host.nowMs()));
      } catch (Refusal noRoom) {
        LOG.warn("The report on {} is cut short: {}", message.id(), noRoom.forLog());
      }
    }
    return kind.about(message, false, to, feedback, id, host.nowMs());
  }

  /** Makes the delivery report, if any, of a message that a consumer holds. */
  public void reportDelivery(int slot, IntConsumer holder) {
    if (queues.messages().wantsReport(slot)) {
      Envelope message = Objects.requireNonNull(queues.messages().body(slot));
      report(ReportType.DELIVERY, message, ReportType.DELIVERY.feedback(), holder);
    }
  }

  @Override
  public void expired(Envelope message) {
    report(ReportType.EXPIRY, message, ReportType.EXPIRY.feedback(), queues::enqueue);
  }

  private void report(ReportType kind, Envelope message, int feedback, IntConsumer holder) {
    Address to = kind.isAskedBy(message) ? message.descriptor().replyTo() : null;
    if (to == null) {
      return;
    }
    Envelope report = reportOn(message, kind, to, feedback);
    try {
      RoutedMessage routed = prepare(report, resolver.forForwarding(to), ClientIdentity.NONE);
      capacity.checkReport(routed.message(), capacity.copiesOf(routed));
      storeReplacement(routed, holder);
    } catch (Refusal refusal) {
      if (!deadLetter(report, to, refusal, holder)) {
        LOG.error("The {} report on {} is lost: {}", kind, message.id(), refusal.reason());
      }
    }
  }

  @Override
  public boolean backOut(Envelope message, LocalQueue from) {
    String text = "It was backed out of " + from.name() + " as often as BOTHRESH allows";
    return setAside(
        message,
        from,
        Cause.of(Reason.BACKOUT_THRESHOLD_REACHED.because(text)),
        route -> prepare(withTrueOrigin(message, from), route, ClientIdentity.NONE),
        queues::enqueue);
  }

  /**
   * As {@link #backOut}, for a message that a consumer rejects. It has the consumer's reason on the
   * backout queue too.
   *
   * @throws Refusal if neither queue takes it
   */
  public void reject(Envelope message, LocalQueue from, Cause why, IntConsumer holder) {
    Function<Route, RoutedMessage> letter =
        route -> prepareDeadLetter(message, route, firstOriginOf(message, from), why);
    if (!setAside(message, from, why, letter, holder)) {
      throw Reason.BACKED_OUT.because(
          "No other queue takes a message that was rejected from %s. Check its BOQNAME, and DEADQ"
              .formatted(from.name()));
    }
  }

  /** Copies a message to its queue's BOQNAME or else to the dead-letter queue, if either can. */
  private boolean setAside(
      Envelope message,
      LocalQueue from,
      Cause why,
      Function<Route, RoutedMessage> forBackoutQueue,
      IntConsumer holder) {
    return DeadLetterRule.setAside(
        from.settings().definition().get(BOQNAME),
        why.text(),
        name -> {
          try {
            Route route = resolver.forSending(Address.queue(name)).withoutCopiesOn(from);
            storeMoved(forBackoutQueue.apply(route), holder);
            LOG.warn("Moved {} to backout queue {}", message.id(), Printable.of(name));
            return null;
          } catch (Refusal refusal) {
            return refusal.getMessage();
          }
        },
        text ->
            mayDeadLetterFrom(from, message)
                && deadLetter(
                    message,
                    from,
                    originOf(message, from),
                    new Cause(why.code(), why.name(), text),
                    holder));
  }

  /**
   * A message that is rejected from the dead-letter queue is still to be replayed to its origin.
   */
  private String firstOriginOf(Envelope message, LocalQueue from) {
    return holdsDeadLetters(from)
            && message.property(PropertyNames.DEAD_DESTINATION) instanceof String origin
        ? origin
        : originOf(message, from).toString();
  }

  private boolean holdsDeadLetters(LocalQueue queue) {
    return takesDeadLetters(queue) && !queue.settings().isTransmissionQueue();
  }

  private Address originOf(Envelope message, LocalQueue from) {
    return isDefined(from) || wasSentElsewhere(message, from)
        ? Address.queue(from.name())
        : message.descriptor().destination();
  }

  private boolean isDefined(LocalQueue queue) {
    return queue == catalog.localQueue(queue.name());
  }

  /**
   * Whether a message is a copy or an import, whose destination has had it already. That is so
   * unless it is on the queue that it was sent to, on that one's BOQNAME, or with a subscriber.
   */
  private boolean wasSentElsewhere(Envelope message, LocalQueue on) {
    LocalQueue addressed;
    try {
      addressed = resolver.forForwarding(message.descriptor().destination()).queue();
    } catch (Refusal leadsNowhere) {
      addressed = null;
    }
    return addressed == null
        ? isDefined(on)
        : addressed != on && !addressed.settings().definition().get(BOQNAME).equals(on.name());
  }

  /**
   * A replay sends a message where this property says, or else to its destination. So a backout
   * removes a value that the sender set, and sets one if the destination would be wrong.
   */
  private Envelope withTrueOrigin(Envelope message, LocalQueue from) {
    boolean elsewhere = wasSentElsewhere(message, from);
    if (holdsDeadLetters(from)
        || (!elsewhere && message.property(PropertyNames.DEAD_DESTINATION) == null)) {
      return message;
    }
    return capacity.reencode(
        message,
        () -> {
          Map<String, @Nullable Object> properties = message.properties();
          properties.remove(PropertyNames.DEAD_DESTINATION);
          if (elsewhere) {
            properties.put(PropertyNames.DEAD_DESTINATION, originOf(message, from).toString());
          }
          return Envelope.encode(message.descriptor(), properties, message.body());
        });
  }

  /** A dead letter is never put back on the queue that it came from. */
  private boolean mayDeadLetterFrom(LocalQueue from, Envelope message) {
    return ReportType.discards(message) || !takesDeadLetters(from);
  }

  /** Dead-letters a message that its channel cannot send, and says whether it could. */
  public boolean deadLetterFrom(LocalQueue from, Envelope message, Refusal why) {
    Address origin = message.descriptor().destination();
    return mayDeadLetterFrom(from, message)
        && deadLetter(message, from, origin, Cause.of(why), queues::enqueue);
  }

  /** Dead-letters a message, and lets readers have the dead letter at once. */
  public boolean deadLetter(Envelope message, Address origin, Refusal why) {
    return deadLetter(message, origin, why, queues::enqueue);
  }

  /** Whether this is the dead-letter queue, or the transmission queue on the way to it. */
  private boolean takesDeadLetters(LocalQueue queue) {
    try {
      return deadLetterRoute().queue() == queue;
    } catch (Refusal noSuchQueue) {
      return false;
    }
  }

  private Route deadLetterRoute() {
    return resolver.forForwarding(Address.queue(catalog.manager().get(DEADQ)));
  }

  /**
   * Puts a message on the dead-letter queue with the reason, or drops it if its sender asked for
   * that, and makes its exception report.
   *
   * @return false if there is no such queue or it refused, so that the caller still has the message
   */
  public boolean deadLetter(Envelope message, Address origin, Refusal why, IntConsumer holder) {
    return deadLetter(message, null, origin, Cause.of(why), holder);
  }

  private boolean deadLetter(
      Envelope message, @Nullable LocalQueue from, Address origin, Cause why, IntConsumer holder) {
    if (!ReportType.discards(message)) {
      try {
        Route route = from == null ? deadLetterRoute() : deadLetterRoute().withoutCopiesOn(from);
        storeMoved(prepareDeadLetter(message, route, origin.toString(), why), holder);
      } catch (Refusal unusable) {
        LOG.error("Cannot dead-letter {}: DEADQ gives {}", message.id(), unusable.reason());
        return false;
      }
      LOG.warn("Dead-lettered {} with reason {}", message.id(), why.name());
    }
    report(ReportType.EXCEPTION, message, why.code(), holder);
    return true;
  }

  private RoutedMessage prepareDeadLetter(Envelope message, Route route, String origin, Cause why) {
    Descriptor own = message.descriptor();
    // The hop count may be used up. It is reset only once, so that a loop of DEADQs still ends.
    Envelope leaving =
        route.isRemote() && !DeadLetter.is(message)
            ? capacity.rewrite(message, own.routed(own.destination(), own.replyTo(), 0))
            : message;
    Descriptor routed = admit(leaving, route, ClientIdentity.NONE).descriptor();
    Envelope letter =
        capacity.reencode(
            message,
            () ->
                Envelope.encode(
                    routed, DeadLetter.properties(message, origin, why), message.body()));
    return copier.withCopies(checkSize(letter), route, ClientIdentity.NONE);
  }
}
