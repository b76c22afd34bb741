package io.postern.manager.routing;

import io.postern.manager.routing.DeadLetter.Cause;
import io.postern.manager.topic.ClientIdentity;
import io.postern.manager.turn.Host;
import io.postern.transport.Refusal;
import io.postern.transport.message.Address;
import io.postern.transport.message.Envelope;
import io.postern.transport.message.MessageId;
import java.util.function.IntConsumer;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Makes and sends the reports that senders ask for.
 *
 * <p>Owned by the core's thread.
 */
final class Reports {
  private static final Logger LOG = LoggerFactory.getLogger(Reports.class);

  private final Host host;
  private final NameResolver resolver;
  private final Capacity capacity;
  private final Preparer preparer;
  private final RouteWriter writer;
  private final DeadLetterWriter deadLetters;
  private final Supplier<MessageId> ids;

  Reports(
      Host host,
      NameResolver resolver,
      Capacity capacity,
      Preparer preparer,
      RouteWriter writer,
      DeadLetterWriter deadLetters,
      Supplier<MessageId> ids) {
    this.host = host;
    this.resolver = resolver;
    this.capacity = capacity;
    this.preparer = preparer;
    this.writer = writer;
    this.deadLetters = deadLetters;
    this.ids = ids;
  }

  /** Sends a report if the message asks for it. */
  void report(ReportType kind, Envelope message, IntConsumer holder) {
    report(kind, message, kind.feedback(), holder);
  }

  void report(ReportType kind, Envelope message, int feedback, IntConsumer holder) {
    Address to = kind.isAskedBy(message) ? message.descriptor().replyTo() : null;
    if (to == null) {
      return;
    }
    Envelope report = reportOn(message, kind, to, feedback);
    try {
      RoutedMessage routed =
          preparer.prepare(report, resolver.forForwarding(to), ClientIdentity.NONE);
      capacity.checkReport(routed.message(), capacity.copiesOf(routed));
      writer.storeReplacement(routed, holder);
    } catch (Refusal refusal) {
      if (!deadLetters.put(report, null, to, Cause.of(refusal), holder)) {
        LOG.error("The {} report on {} is lost: {}", kind, message.id(), refusal.reason());
      }
    }
  }

  /** A report cannot wait for room, so without any it goes with only the start of the body. */
  private Envelope reportOn(Envelope message, ReportType kind, Address to, int feedback) {
    MessageId id = ids.get();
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
}
