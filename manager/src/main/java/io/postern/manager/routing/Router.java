package io.postern.manager.routing;

import io.postern.manager.catalog.Catalog;
import io.postern.manager.queue.Queues;
import io.postern.manager.state.Log;
import io.postern.manager.topic.ClientIdentity;
import io.postern.manager.topic.Subscriptions;
import io.postern.manager.trace.Actor;
import io.postern.manager.turn.Host;
import io.postern.manager.turn.Scheduler;
import io.postern.transport.frame.BranchId;
import io.postern.transport.message.Address;
import io.postern.transport.message.Envelope;
import io.postern.transport.message.MessageId;
import java.util.UUID;
import java.util.function.BooleanSupplier;
import java.util.function.IntConsumer;
import java.util.function.LongConsumer;
import java.util.function.LongPredicate;
import org.jspecify.annotations.Nullable;

/**
 * Puts messages where their routes lead, with the reports that follow. Each method that stores
 * passes the new slots to a callback, which enqueues them or adds them to a transaction.
 *
 * <p>Owned by the core's thread.
 */
public final class Router {
  private final NameResolver resolver;
  private final Queues queues;
  private final Subscriptions subscriptions;
  private final Capacity capacity;
  private final Preparer preparer;
  private final RouteWriter writer;
  private final DuplicateKeys keys;
  private final Arrivals arrivals;
  private final Reports reports;
  private final DeliveryReports deliveryReports;
  private final Disposal disposal;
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
    this.resolver = resolver;
    this.queues = queues;
    this.subscriptions = subscriptions;
    capacity = new Capacity(log, catalog, queues.cache(), subscriptions);
    preparer = new Preparer(host, catalog, subscriptions, capacity);
    writer = new RouteWriter(queues, subscriptions, capacity);
    keys = new DuplicateKeys(log, scheduler, capacity);
    catalog.onChange(keys::definitionChanged);
    arrivals = new Arrivals(host, catalog, capacity, keys, preparer);
    DeadLetterWriter deadLetters =
        new DeadLetterWriter(catalog, resolver, capacity, preparer, writer);
    reports =
        new Reports(host, resolver, capacity, preparer, writer, deadLetters, this::newMessageId);
    deliveryReports = new DeliveryReports(reports, scheduler, queues);
    Origins origins = new Origins(catalog, resolver, deadLetters);
    disposal = new Disposal(resolver, queues, writer, deadLetters, reports, origins);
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

  public DeliveryReports deliveryReports() {
    return deliveryReports;
  }

  public Disposal disposal() {
    return disposal;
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
    return preparer.prepare(sent, route, sender);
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
    writer.store(routed, holder);
    if (!routed.route().isRemote() && ReportType.ARRIVAL.isAskedBy(message)) {
      reports.report(ReportType.ARRIVAL, message, holder);
    }
  }

  /** Stores a message for the queue manager's own reasons, with no arrival report. */
  public void divert(Envelope message, Address to, IntConsumer holder) {
    writer.storeReplacement(
        prepare(message, resolver.forForwarding(to), ClientIdentity.NONE), holder);
  }

  /** Sends the report, if any, of a message that has expired. */
  public void expired(Envelope message) {
    reports.report(ReportType.EXPIRY, message, queues::enqueue);
  }
}
