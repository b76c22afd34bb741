package io.postern.manager.routing;

import io.postern.manager.definition.Attribute;
import io.postern.manager.queue.LocalQueue;
import io.postern.manager.topic.ClientIdentity;
import io.postern.manager.turn.Host;
import io.postern.transport.Printable;
import io.postern.transport.Refusal;
import io.postern.transport.message.Descriptor;
import io.postern.transport.message.Envelope;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Makes the copies that a route's SUB objects and streaming queues ask for. It runs before anything
 * is stored, so a message and its required copies are accepted or refused together.
 *
 * <p>Owned by the core's thread.
 */
final class Copier {
  private static final Logger LOG = LoggerFactory.getLogger(Copier.class);
  private static final long WARNING_INTERVAL_NS = TimeUnit.SECONDS.toNanos(10);

  private final Host host;
  private final Capacity capacity;
  private final RouteCheck check;
  private long skipped;
  private long warnedAtNs;

  /** Checks a message against its route, and returns it in the form in which it will be stored. */
  interface RouteCheck {
    Envelope admit(Envelope message, Route route, ClientIdentity sender);
  }

  Copier(Host host, Capacity capacity, RouteCheck check) {
    this.host = host;
    this.capacity = capacity;
    this.check = check;
  }

  /** Routes a message that has been admitted, with its copies. */
  RoutedMessage withCopies(Envelope message, Route route, ClientIdentity sender) {
    if (route.copies().isEmpty()) {
      return new RoutedMessage(message, route, sender);
    }
    Plan plan = new Plan(new RoutedMessage(message, route, sender, new ArrayList<>()));
    plan.addCopiesOf(plan.original);
    return plan.original;
  }

  /** One message's copies so far. */
  private final class Plan {
    final RoutedMessage original;

    /** How many of them, and of the original, each queue takes. */
    private final Map<LocalQueue, Integer> arrivals = new HashMap<>();

    private long copiedBytes;

    Plan(RoutedMessage original) {
      this.original = original;
      arrive(original.route(), 1);
    }

    void addCopiesOf(RoutedMessage source) {
      for (CopyRoute way : source.route().copies()) {
        if (way.filter().accepts(source.message())) {
          tryCopy(source.message(), way);
        }
      }
    }

    private void tryCopy(Envelope source, CopyRoute way) {
      int before = original.copies().size();
      try {
        addCopiesOf(add(source, way));
        if (!way.isRequired()) {
          capacity.checkNew(original, false);
        }
      } catch (Refusal refusal) {
        if (way.isRequired()) {
          throw refusal.reason().because(way.label() + " cannot have its copy: " + refusal.text());
        }
        dropFrom(before);
        warn(way, refusal);
      }
    }

    private RoutedMessage add(Envelope source, CopyRoute way) {
      Route route = way.routeOrRefuse();
      Envelope message = check.admit(contentOf(source, way), route, original.sender());
      LocalQueue queue = route.queue();
      int earlier = queue == null ? 0 : arrivals.getOrDefault(queue, 0);
      if (queue != null) {
        queue.checkRoomFor(earlier + 1);
      }
      // A record's slots have one sequence number, so no two of them may be on one queue.
      boolean ownRecord = queue == null || earlier > 0;
      RoutedMessage copy =
          new RoutedMessage(
              ownRecord ? Envelope.wrap(message.bytes()) : message, route, original.sender());
      original.copies().add(copy);
      arrive(route, 1);
      if (!original.sharesRecordWith(copy)) {
        copiedBytes += message.size();
        capacity.checkHeap(copiedBytes);
      }
      return copy;
    }

    private void dropFrom(int index) {
      List<RoutedMessage> dropped = original.copies().subList(index, original.copies().size());
      dropped.forEach(copy -> arrive(copy.route(), -1));
      dropped.clear();
      copiedBytes = original.copiedBytes();
    }

    private void arrive(Route route, int count) {
      if (route.queue() != null) {
        arrivals.merge(route.queue(), count, Integer::sum);
      }
    }
  }

  /** No copy asks for reports, and a streamed one does not expire with its original. */
  private Envelope contentOf(Envelope source, CopyRoute way) {
    boolean outlives = way.isStream() && source.expiration() != 0;
    String correlationId = way.owner().get(Attribute.DESTCORL);
    if (!outlives && correlationId.isEmpty() && !ReportType.anyAskedBy(source)) {
      return source;
    }
    Descriptor lasting = outlives ? source.descriptor().expiringAt(0) : source.descriptor();
    Descriptor descriptor = correlationId.isEmpty() ? lasting : lasting.correlatedBy(correlationId);
    return capacity.reencode(
        source,
        () ->
            Envelope.encode(
                descriptor, ReportType.propertiesWithoutRequests(source), source.body()));
  }

  private void warn(CopyRoute way, Refusal why) {
    if (skipped++ == 0 || host.nowNs() - warnedAtNs >= WARNING_INTERVAL_NS) {
      warnedAtNs = host.nowNs();
      LOG.warn(
          "{} goes without a copy, as STRMQOS(BESTEF) allows. That makes {} on this queue manager: {}",
          Printable.of(way.label()),
          skipped,
          why.forLog());
    }
  }
}
