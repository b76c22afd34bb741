package io.postern.manager.routing;

import static io.postern.manager.definition.Attribute.BOQNAME;

import io.postern.manager.queue.LocalQueue;
import io.postern.manager.queue.Queues;
import io.postern.manager.routing.DeadLetter.Cause;
import io.postern.transport.Printable;
import io.postern.transport.Reason;
import io.postern.transport.Refusal;
import io.postern.transport.message.Address;
import io.postern.transport.message.DeadLetterRule;
import io.postern.transport.message.Envelope;
import java.util.function.Function;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Sets aside the messages that cannot be delivered: on their queue's BOQNAME, or on the dead-letter
 * queue.
 *
 * <p>Owned by the core's thread.
 */
public final class Disposal {
  private static final Logger LOG = LoggerFactory.getLogger(Disposal.class);

  private final NameResolver resolver;
  private final Queues queues;
  private final RouteWriter writer;
  private final DeadLetterWriter deadLetters;
  private final Reports reports;
  private final Origins origins;

  Disposal(
      NameResolver resolver,
      Queues queues,
      RouteWriter writer,
      DeadLetterWriter deadLetters,
      Reports reports,
      Origins origins) {
    this.resolver = resolver;
    this.queues = queues;
    this.writer = writer;
    this.deadLetters = deadLetters;
    this.reports = reports;
    this.origins = origins;
  }

  /** Copies a poison message to its backout or dead-letter queue, and says if either took it. */
  public boolean backOut(Envelope message, LocalQueue from) {
    String text = "It was backed out of " + from.name() + " as often as BOTHRESH allows";
    return setAside(
        message,
        from,
        Cause.of(Reason.BACKOUT_THRESHOLD_REACHED.because(text)),
        route ->
            deadLetters.prepareBackout(message, from, route, origins.afterBackout(message, from)),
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
        route ->
            deadLetters.prepare(message, from, route, origins.firstOriginOf(message, from), why);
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
            Route route = resolver.forSending(Address.queue(name));
            writer.storeMoved(forBackoutQueue.apply(route), holder);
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
                    origins.originOf(message, from),
                    new Cause(why.code(), why.name(), text),
                    holder));
  }

  /** A dead letter is never put back on the queue that it came from. */
  private boolean mayDeadLetterFrom(LocalQueue from, Envelope message) {
    return ReportType.discards(message) || !deadLetters.takesDeadLetters(from);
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
    if (!ReportType.discards(message) && !deadLetters.put(message, from, origin, why, holder)) {
      return false;
    }
    reports.report(ReportType.EXCEPTION, message, why.code(), holder);
    return true;
  }
}
