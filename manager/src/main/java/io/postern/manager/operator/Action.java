package io.postern.manager.operator;

import io.postern.manager.operator.Visitor.Next;
import io.postern.manager.queue.LocalQueue;
import io.postern.manager.queue.MessageKey;
import io.postern.manager.queue.QueueContents;
import io.postern.manager.routing.DeadLetter;
import io.postern.manager.routing.Route;
import io.postern.manager.routing.RoutedMessage;
import io.postern.transport.BoundedCache;
import io.postern.transport.Reason;
import io.postern.transport.Refusal;
import io.postern.transport.frame.ActionResult;
import io.postern.transport.frame.MessageAction;
import io.postern.transport.frame.MessageAction.ActionKind;
import io.postern.transport.frame.MessageState;
import io.postern.transport.message.Address;
import io.postern.transport.message.Descriptor;
import io.postern.transport.message.Envelope;
import io.postern.transport.message.PropertyNames;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Deletes, moves or replays each message that it visits, or only counts. A message's put and its
 * removal are in one write batch. One that cannot go is left untouched, and the rest go on.
 *
 * <p>Owned by the core's thread.
 */
final class Action implements Visitor {
  /** Each dead letter may have a destination of its own, so these bound what is kept about them. */
  private static final int MAX_TARGETS = 1000;

  private static final int MAX_CAUSES = 100;
  private static final int MAX_CAUSE_LENGTH = 500;

  /** After one of these a target gets no more, since a later message would overtake an earlier. */
  private static final Set<Reason> BLOCKING =
      Set.of(Reason.Q_FULL, Reason.PUT_INHIBITED, Reason.Q_SPACE_NOT_AVAILABLE);

  private final MessageWriter writer;
  private final QueueContents contents;
  private final Operator operator;
  private final MessageAction action;
  private final Mark mark;
  private final long limit;
  private final boolean countOnly;
  private final Map<String, Long> left = new TreeMap<>();
  private final BoundedCache<Address, Refusal> blocked = new BoundedCache<>(MAX_TARGETS);

  /** What a count would have put on each queue so far. */
  private final Map<LocalQueue, Integer> planned = new HashMap<>();

  private long done;

  Action(
      MessageWriter writer,
      QueueContents contents,
      Operator operator,
      MessageAction action,
      Mark mark,
      long limit,
      boolean countOnly) {
    this.writer = writer;
    this.contents = contents;
    this.operator = operator;
    this.action = action;
    this.mark = mark;
    this.limit = limit;
    this.countOnly = countOnly;
  }

  long done() {
    return done;
  }

  ActionResult result() {
    return new ActionResult(done, left, mark.withCount(done).toString());
  }

  @Override
  public boolean needsContent() {
    return action.kind() != ActionKind.DELETE;
  }

  @Override
  public Next visit(MessageKey key, @Nullable Envelope message, Runnable resume) {
    if (done >= limit) {
      return Next.STOP;
    }
    if (!isFree(key)) {
      return Next.GO_ON;
    }
    if (action.kind() != ActionKind.DELETE) {
      return send(key, Objects.requireNonNull(message), resume) ? Next.GO_ON : Next.WAIT;
    }
    if (isWithinCount()) {
      if (!countOnly) {
        contents.delete(key, operator.user());
      }
      done++;
    }
    return Next.GO_ON;
  }

  /** Since the count, a consumer may have given messages back, or a target made room. */
  private boolean isWithinCount() {
    if (done >= mark.counted()) {
      leave("They are more than were counted. Count again");
    }
    return done < mark.counted();
  }

  private boolean isFree(MessageKey key) {
    MessageState state = contents.stateOf(key);
    if (state == MessageState.HELD) {
      leave("A consumer or a channel holds them");
    } else if (state == MessageState.PREPARED) {
      leave("A prepared XA branch holds them. See DISPLAY XA(*)");
    }
    return state != MessageState.HELD && state != MessageState.PREPARED;
  }

  /** Returns false if the message has to wait for the disk. */
  private boolean send(MessageKey key, Envelope message, Runnable resume) {
    Address target = action.target() != null ? action.target() : originOf(message);
    try {
      writer.capacity().checkHeaders(message);
      String objection = objectionTo(message, target);
      if (objection != null) {
        leave(objection);
      } else if (countOnly) {
        count(prepare(readdressed(message, target), target));
      } else {
        Envelope moved = readdressed(message, target);
        return writer.whenReady(moved, target, () -> put(key, moved, target), resume);
      }
    } catch (Refusal refusal) {
      refused(target, refusal);
    }
    return true;
  }

  private static Address originOf(Envelope message) {
    return message.property(PropertyNames.DEAD_DESTINATION) instanceof String uri
        ? Address.parse(uri)
        : message.descriptor().destination();
  }

  /** Why a message should not go to a target, or null. A lack of authority is thrown. */
  private @Nullable String objectionTo(Envelope message, Address target) {
    Descriptor descriptor = message.descriptor();
    operator.checkPutAs(descriptor.user());
    operator.checkPut(target, descriptor.replyTo());
    boolean replay = action.kind() == ActionKind.REPLAY;
    if (replay
        && Integer.valueOf(Reason.NOT_AUTHORIZED.code())
            .equals(message.property(PropertyNames.DEAD_REASON))) {
      return "Their sender lacked authority. Use move if they should go there all the same";
    }
    Refusal earlier = blocked.get(target);
    if (earlier != null) {
      return earlier.getMessage();
    }
    Route route = writer.routeTo(target);
    if (route.queue() == contents.queue() && !route.isRemote()) {
      return "They are on " + target + " already";
    }
    return replay && route.target().isTopic()
        ? "Every subscriber of " + target + " would get them again. Use move if that is meant"
        : null;
  }

  private Envelope readdressed(Envelope message, Address target) {
    Descriptor descriptor = message.descriptor();
    Descriptor routed = descriptor.routed(target, descriptor.replyTo(), 0);
    return writer
        .capacity()
        .reencode(
            message,
            () -> {
              boolean moves = action.kind() == ActionKind.MOVE;
              if (moves && message.property(PropertyNames.DEAD_COPIED_BY) == null) {
                return message.with(routed);
              }
              // Should it fail again, that is a new failure, and is copied like the first.
              Map<String, @Nullable Object> properties = message.properties();
              (moves ? List.of(PropertyNames.DEAD_COPIED_BY) : DeadLetter.PROPERTIES)
                  .forEach(properties::remove);
              return Envelope.encode(routed, properties, message.body());
            });
  }

  private RoutedMessage prepare(Envelope moved, Address target) {
    RoutedMessage routed = writer.prepare(moved, target);
    if (writer.wouldReachNobody(routed)) {
      throw Reason.NO_SUBSCRIPTION.because("No subscription of " + target + " would get them");
    }
    return routed;
  }

  private void count(RoutedMessage routed) {
    LocalQueue queue = routed.route().queue();
    if (queue != null && queue.settings().maxDepth() != Integer.MAX_VALUE) {
      queue.checkRoomFor(planned.merge(queue, 1, Integer::sum));
    }
    if (isWithinCount()) {
      done++;
    }
  }

  /** A wait for the disk may have come first, in which a consumer may have taken the message. */
  private void put(MessageKey key, Envelope moved, Address target) {
    if (!contents.has(key) || !isFree(key)) {
      return;
    }
    try {
      RoutedMessage routed = prepare(moved, target);
      writer.capacity().checkRelocated(routed);
      if (isWithinCount()) {
        writer.put(routed, () -> contents.removeMoved(key, operator.user(), target));
        done++;
      }
    } catch (Refusal refusal) {
      refused(target, refusal);
    }
  }

  private void refused(Address target, Refusal why) {
    if (BLOCKING.contains(why.reason())
        && target.name().length() + target.manager().length() <= MAX_CAUSE_LENGTH) {
      blocked.put(target, why);
    }
    leave(why.getMessage());
  }

  private void leave(String cause) {
    String brief = cause.substring(0, Math.min(cause.length(), MAX_CAUSE_LENGTH));
    boolean listed = left.size() < MAX_CAUSES || left.containsKey(brief);
    left.merge(listed ? brief : "For other causes than those listed", 1L, Long::sum);
  }
}
