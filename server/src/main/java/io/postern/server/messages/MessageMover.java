package io.postern.server.messages;

import io.postern.jms.client.ClientSession;
import io.postern.manager.routing.DeadLetter;
import io.postern.transport.BoundedCache;
import io.postern.transport.Reason;
import io.postern.transport.Refusal;
import io.postern.transport.frame.ManagerFrame.Deliver;
import io.postern.transport.frame.Source;
import io.postern.transport.message.Address;
import io.postern.transport.message.Descriptor;
import io.postern.transport.message.Envelope;
import io.postern.transport.message.PropertyNames;
import io.postern.transport.message.TriggerMessage;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Moves messages from one queue, one page per transaction, so an interrupted move neither loses nor
 * duplicates any. A message keeps its id, and its backout count is reset.
 *
 * <p>One instance does one move, on the session's thread.
 */
public final class MessageMover {
  /** Bounds the maps of reasons: each dead letter may have a different destination. */
  private static final int MAX_SKIP_REASONS = 1000;

  private final OperatorConnection connection;
  private final ClientSession session;
  private final Address from;
  private final @Nullable Address to;
  private final BoundedCache<Address, String> skipReasons = new BoundedCache<>(MAX_SKIP_REASONS);
  private final Map<String, Long> left = new TreeMap<>();
  private long total;
  private long seen;
  private long moved;

  /**
   * How a move ended.
   *
   * @param left how many messages stayed where they were, by the cause
   */
  public record MoveResult(long moved, Map<String, Long> left) {}

  /**
   * Checks the target.
   *
   * @param to null for a replay, which sends dead letters, or the messages of a backout queue, back
   *     to where each was going
   */
  public MessageMover(OperatorConnection connection, Address from, @Nullable Address to) {
    this.connection = connection;
    this.from = from;
    this.to = to;
    session = connection.openSession();
    if (to != null) {
      connection.client().check(to, null);
    }
  }

  private boolean isReplay() {
    return to == null;
  }

  private Address targetOf(Envelope message) {
    if (to != null) {
      return to;
    }
    if (message.property(PropertyNames.DEAD_DESTINATION) instanceof String uri) {
      try {
        return Addresses.parse(uri);
      } catch (IllegalArgumentException notOurs) {
        return message.descriptor().destination();
      }
    }
    return message.descriptor().destination();
  }

  /** Moves up to a limit of the selected messages that are there now. Later arrivals are left. */
  public MoveResult run(String selector, long limit, BiConsumer<Long, Long> progress) {
    long skipped = connection.browse(from, selector, delivery -> ++total < limit);
    if (skipped > 0) {
      left.put(OperatorConnection.tooLong("They").text(), skipped);
    }
    connection.browsePages(
        from,
        selector,
        page -> {
          move(page.stream().limit(total - seen).toList());
          progress.accept(seen, total);
          return seen < total;
        });
    return new MoveResult(moved, left);
  }

  private void move(List<Deliver> page) {
    List<Source> byId = new ArrayList<>();
    for (Deliver delivery : page) {
      String skipReason = skipReason(delivery.message());
      if (skipReason.isEmpty()) {
        byId.add(Source.consuming(from, "JMSMessageID = '" + delivery.message().id() + "'"));
      } else {
        boolean listed = left.size() < MAX_SKIP_REASONS || left.containsKey(skipReason);
        left.merge(listed ? skipReason : "For other causes than those listed", 1L, Long::sum);
      }
    }
    List<Deliver> taken = session.receiveFirstOfEach(byId);
    taken.forEach(delivery -> session.send(readdressed(delivery.message()), null, true));
    try {
      session.commit();
    } catch (Refusal refusal) {
      throw refusal.reason().because("After " + moved + " were moved: " + refusal.text());
    }
    seen += page.size();
    moved += taken.size();
  }

  /** Why a message cannot be moved; empty if it can. */
  private String skipReason(Envelope message) {
    if (message.descriptor().user().equals(TriggerMessage.MANAGER_USER)) {
      return "Only the queue manager can send a trigger message";
    }
    if (isReplay()
        && Integer.valueOf(Reason.NOT_AUTHORIZED.code())
            .equals(message.property(PropertyNames.DEAD_REASON))) {
      return "Their sender lacked authority. Use move if they should go there all the same";
    }
    return skipReasons.get(targetOf(message), this::skipReasonFor);
  }

  private String skipReasonFor(Address target) {
    if (target.name().equals(from.name()) && target.manager().isEmpty() && !target.isTopic()) {
      return "They are on " + target + " already";
    }
    if (isReplay() && target.isTopic()) {
      return "Every subscriber of " + target + " would get them again. Use move if that is meant";
    }
    try {
      connection.client().check(target, null);
      return "";
    } catch (Refusal refusal) {
      return refusal.getMessage();
    }
  }

  private Envelope readdressed(Envelope message) {
    Descriptor descriptor = message.descriptor();
    Map<String, @Nullable Object> properties = message.properties();
    if (isReplay()) {
      DeadLetter.PROPERTIES.forEach(properties::remove);
    }
    Descriptor routed = descriptor.routed(targetOf(message), descriptor.replyTo(), 0);
    return Envelope.encode(routed, properties, message.body());
  }
}
