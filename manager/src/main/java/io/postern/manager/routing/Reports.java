package io.postern.manager.routing;

import io.postern.manager.routing.DeadLetter.Cause;
import io.postern.manager.topic.ClientIdentity;
import io.postern.manager.turn.Host;
import io.postern.transport.Refusal;
import io.postern.transport.message.Address;
import io.postern.transport.message.Descriptor;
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
    if (isDue(kind, message)) {
      send(kind, message.id(), reportOn(message, kind, feedback), holder);
    }
  }

  /** Whether a message asks for this report, and says where to send it. */
  static boolean isDue(ReportType kind, Envelope message) {
    return kind.isAskedBy(message) && message.descriptor().replyTo() != null;
  }

  /** Sends a report that has been made on the message with this id. */
  void send(ReportType kind, MessageId subject, Envelope report, IntConsumer holder) {
    Address to = report.descriptor().destination();
    try {
      RoutedMessage routed =
          preparer.prepare(report, resolver.forForwarding(to), ClientIdentity.NONE);
      capacity.checkReport(routed.message(), capacity.copiesOf(routed));
      writer.storeReplacement(routed, holder);
    } catch (Refusal refusal) {
      if (!deadLetters.put(report, null, to, Cause.of(refusal), holder)) {
        LOG.error("The {} report on {} is lost: {}", kind, subject, refusal.reason());
      }
    }
  }

  /** A report cannot wait for room, so without any it goes with only the start of the body. */
  private Envelope reportOn(Envelope message, ReportType kind, int feedback) {
    if (kind.quotesAllOf(message)) {
      try {
        capacity.checkDiskForAccepted(message.size());
        return capacity.reencode(
            message, () -> kind.about(message, true, feedback, ids.get(), host.nowMs()));
      } catch (Refusal noRoom) {
        LOG.warn("The report on {} is cut short: {}", message.id(), noRoom.forLog());
      }
    }
    return kind.about(message, false, feedback, ids.get(), host.nowMs());
  }

  /** A report that is due, with no more than the start of the body. */
  Envelope shortForm(ReportType kind, Envelope message) {
    return kind.about(message, false, kind.feedback(), ids.get(), host.nowMs());
  }

  /** A report that was made in advance, with the present time. */
  Envelope stampedNow(Envelope report) {
    Descriptor made = report.descriptor();
    return report.with(
        made.answer(
            made.id(), made.bodyType(), host.nowMs(), made.destination(), made.correlationId()));
  }
}
