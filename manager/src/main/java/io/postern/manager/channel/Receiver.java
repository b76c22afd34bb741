package io.postern.manager.channel;

import com.carrotsearch.hppc.IntArrayList;
import io.postern.manager.channel.ChannelStatus.State;
import io.postern.manager.definition.Attribute;
import io.postern.manager.definition.Definition;
import io.postern.manager.definition.ObjectType;
import io.postern.manager.routing.Poster;
import io.postern.manager.routing.Posting;
import io.postern.manager.routing.Route;
import io.postern.manager.routing.RouteCache;
import io.postern.manager.security.Identity;
import io.postern.manager.security.PartnerPermits;
import io.postern.manager.topic.Party;
import io.postern.manager.turn.Alarm;
import io.postern.transport.Reason;
import io.postern.transport.Refusal;
import io.postern.transport.frame.ChannelFrame.Confirm;
import io.postern.transport.frame.ChannelFrame.Transfer;
import io.postern.transport.message.Address;
import io.postern.transport.message.Descriptor;
import io.postern.transport.message.Envelope;
import io.postern.transport.message.TriggerMessage;
import java.util.HashSet;
import java.util.Objects;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The receiving agent of a channel, for one sender. It puts each message and writes the number that
 * it has reached in the same group, so after any crash that number says what it has.
 *
 * <p>Owned by the core's thread.
 */
public final class Receiver implements Instance {
  private static final Logger LOG = LoggerFactory.getLogger(Receiver.class);
  private static final int STUCK_RETRY_MS = 1000;
  private static final int MAX_HOPELESS = 1000;

  private final Surroundings core;
  private final Definition channel;
  private final Receivers.Seat seat;
  private final PartnerPermits permits;
  private final RouteCache routes;
  private final Alarm retry;
  private final PendingTransfers pending;
  private final IntArrayList stored = new IntArrayList();

  /** Destinations that used up their retries. Their messages wait no more until one is taken. */
  private final Set<Address> hopeless = new HashSet<>();

  private final long reachedAtStart;
  private long reached;
  private long recorded;

  private int retries;
  private String error = "";

  Receiver(
      Surroundings core, Definition channel, Identity partner, Receivers.Seat seat, long reached) {
    permits = new PartnerPermits(core.security(), core.catalog(), channel.name(), partner);
    this.core = core;
    this.channel = channel;
    this.seat = seat;
    this.reached = reached;
    recorded = reached;
    reachedAtStart = reached;
    routes = new RouteCache(core.resolver(), this::resolve);
    pending = new PendingTransfers(core.log().budget());
    retry = new Alarm(core.scheduler(), this::putPending);
  }

  private Route resolve(Descriptor message) {
    permits.check(message);
    if (message.user().equals(TriggerMessage.MANAGER_USER)) {
      throw Reason.NOT_AUTHORIZED.because("A channel cannot send in the queue manager's name");
    }
    return core.resolver().forForwarding(message.destination());
  }

  /** Whether it is worth writing a long message to the journal ahead of its transfer. */
  public boolean takesAsItIs(Envelope message) {
    return routes.takesAsItIs(message);
  }

  public void transfer(Transfer transfer) {
    if (transfer.sequence() != reached + pending.count() + 1) {
      throw Reason.PROTOCOL_ERROR.because("Message " + transfer.sequence() + " is out of sequence");
    }
    if (pending.count() == 0 && put(transfer.message())) {
      advance();
    } else {
      pending.add(transfer.message());
    }
  }

  private void putPending() {
    for (Envelope next = pending.first(); next != null; next = pending.first()) {
      if (core.log().isGroupFull()) {
        retry.ringWithin(0);
        return;
      }
      if (!put(next)) {
        return;
      }
      pending.removeFirst();
      advance();
    }
    if (pending.count() > 0) {
      cutOff(
          Reason.CONNECTION_BROKEN.because(
              "Channel %s had no memory for all that came while it was paused. Its sender will send that again"
                  .formatted(channel.name())));
    }
  }

  private void advance() {
    retries = 0;
    error = "";
    if (reached++ == recorded) {
      core.log().beforeCommit(this::confirm);
    }
  }

  /** Disposes of a message, or else sets the alarm to try it again. */
  private boolean put(Envelope message) {
    Poster poster = core.poster();
    try {
      // First for one copy, which even its dead letter would need.
      poster.capacity().checkNew(message, 1, false);
      Posting posting = poster.prepare(message, routes.routeOf(message), Party.NOBODY);
      int copies = poster.copiesOf(posting);
      if (copies > 1) {
        poster.capacity().checkNew(message, copies, false);
      }
      poster.post(posting, stored::add);
      if (!hopeless.isEmpty()) {
        hopeless.remove(message.descriptor().destination());
      }
      return true;
    } catch (Refusal refusal) {
      return refused(message, refusal);
    }
  }

  private boolean refused(Envelope message, Refusal why) {
    // An operator may have altered the channel just because of this message.
    Definition now =
        Objects.requireNonNullElse(
            core.catalog().find(ObjectType.CHANNEL, channel.name()), channel);
    Address destination = message.descriptor().destination();
    if (why.reason() == Reason.Q_FULL || why.reason() == Reason.PUT_INHIBITED) {
      if (!hopeless.contains(destination) && retries++ < now.number(Attribute.MRRTY)) {
        return pause(now.number(Attribute.MRTMR), why.getMessage());
      }
      if (hopeless.size() < MAX_HOPELESS) {
        hopeless.add(destination);
      }
    }
    if (why.reason() == Reason.Q_SPACE_NOT_AVAILABLE) {
      return stick(why, "");
    }
    Envelope letter;
    try {
      letter = why.reason() == Reason.NOT_AUTHORIZED ? permits.asDeadLetter(message) : message;
    } catch (Refusal refusal) {
      return stick(why, "; and it cannot be dead-lettered: " + refusal.text());
    }
    return (now.on(Attribute.USEDLQ)
            && core.poster().deadLetter(letter, destination, why, stored::add))
        || stick(why, "; and it cannot be dead-lettered, so check DEADQ and USEDLQ");
  }

  private boolean stick(Refusal why, String more) {
    if (!error.equals(why.getMessage() + more)) {
      LOG.error("Channel {} cannot go on: {}{}", channel.name(), why.forLog(), more);
    }
    return pause(STUCK_RETRY_MS, why.getMessage() + more);
  }

  private boolean pause(int delayMs, String why) {
    error = why;
    retry.ringWithin(delayMs);
    return false;
  }

  /** Writes its place, shows what it has put once that is durable, and tells the sender. */
  public void confirm() {
    if (recorded != reached) {
      recorded = reached;
      seat.record(reached);
      core.queues().admitAfter(core.log().last(), stored);
      stored.clear();
      seat.outbox().sendWhenDurable(new Confirm(reached));
    }
  }

  /** Its link is gone. The sender still has whatever was not yet put. */
  public void close() {
    confirm();
    retry.cancel();
    pending.clear();
    seat.vacate(this);
  }

  @Override
  public void cutOff(Refusal why) {
    seat.cutOff().accept(why);
  }

  @Override
  public ChannelStatus status() {
    return new ChannelStatus(
        channel.name(),
        "RCVR",
        retry.isSet() ? State.PAUSED : State.RUNNING,
        seat.peer(),
        seat.manager(),
        reached - reachedAtStart,
        reached,
        0,
        error);
  }
}
