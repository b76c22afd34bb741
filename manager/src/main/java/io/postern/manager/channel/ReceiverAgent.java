package io.postern.manager.channel;

import com.carrotsearch.hppc.IntArrayList;
import io.postern.manager.channel.ChannelStatus.ChannelState;
import io.postern.manager.definition.Attribute;
import io.postern.manager.definition.Definition;
import io.postern.manager.definition.ObjectType;
import io.postern.manager.routing.Route;
import io.postern.manager.routing.RouteCache;
import io.postern.manager.routing.RoutedMessage;
import io.postern.manager.routing.Router;
import io.postern.manager.security.Identity;
import io.postern.manager.security.PartnerPermissions;
import io.postern.manager.topic.ClientIdentity;
import io.postern.manager.turn.ResettableTimer;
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
 * The receiving agent of a channel, for one sender. It writes each message and the last received
 * sequence number in the same write batch, so after a crash the two agree. It is RUNNING, or PAUSED
 * while it waits to retry a put.
 *
 * <p>Owned by the core's thread.
 */
public final class ReceiverAgent implements ChannelInstance {
  private static final Logger LOG = LoggerFactory.getLogger(ReceiverAgent.class);
  private static final int STUCK_RETRY_MS = 1000;
  private static final int MAX_EXHAUSTED = 1000;

  private final ChannelServices services;
  private final Definition channel;
  private final ReceiverAgents.ReceiverState state;
  private final PartnerPermissions permissions;
  private final RouteCache routes;
  private final ResettableTimer retry;
  private final PendingTransfers pending;
  private final IntArrayList stored = new IntArrayList();

  /** Destinations that used up MRRTY. Their messages get no retries until a put there succeeds. */
  private final Set<Address> retriesExhausted = new HashSet<>();

  private final long receivedAtStart;
  private long lastReceived;
  private long recorded;

  private int retries;
  private String error = "";

  ReceiverAgent(
      ChannelServices services,
      Definition channel,
      Identity partner,
      ReceiverAgents.ReceiverState state,
      long lastReceived) {
    permissions =
        new PartnerPermissions(services.security(), services.catalog(), channel.name(), partner);
    this.services = services;
    this.channel = channel;
    this.state = state;
    this.lastReceived = lastReceived;
    recorded = lastReceived;
    receivedAtStart = lastReceived;
    routes = new RouteCache(services.resolver(), this::resolve);
    pending = new PendingTransfers(services.log().budget());
    retry = new ResettableTimer(services.scheduler(), this::putPending);
  }

  private Route resolve(Descriptor message) {
    permissions.check(message);
    if (message.user().equals(TriggerMessage.MANAGER_USER)) {
      throw Reason.NOT_AUTHORIZED.because("A channel cannot send in the queue manager's name");
    }
    return services.resolver().forForwarding(message.destination());
  }

  /** Whether it is worth writing a long message to the journal ahead of its transfer. */
  public boolean takesAsItIs(Envelope message) {
    return routes.takesAsItIs(message);
  }

  public void transfer(Transfer transfer) {
    if (transfer.sequence() != lastReceived + pending.count() + 1) {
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
      if (services.log().isBatchFull()) {
        retry.scheduleWithin(0);
        return;
      }
      if (!put(next)) {
        return;
      }
      pending.removeFirst();
      advance();
    }
    if (pending.count() > 0) {
      disconnect(
          Reason.CONNECTION_BROKEN.because(
              "Channel %s had no memory for all that came while it was paused. Its sender will send that again"
                  .formatted(channel.name())));
    }
  }

  private void advance() {
    retries = 0;
    error = "";
    if (lastReceived++ == recorded) {
      services.log().beforeSubmit(this::confirm);
    }
  }

  /** Puts or dead-letters a message. False means that the receiver has paused to retry it. */
  private boolean put(Envelope message) {
    Router router = services.router();
    try {
      // Checks room for one copy first, since even a dead letter needs that.
      router.capacity().checkNew(message, 1, false);
      RoutedMessage routed = router.prepare(message, routes.routeOf(message), ClientIdentity.NONE);
      int copies = router.copiesOf(routed);
      if (copies > 1) {
        router.capacity().checkNew(message, copies, false);
      }
      router.put(routed, stored::add);
      if (!retriesExhausted.isEmpty()) {
        retriesExhausted.remove(message.descriptor().destination());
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
            services.catalog().find(ObjectType.CHANNEL, channel.name()), channel);
    Address destination = message.descriptor().destination();
    if (why.reason() == Reason.Q_FULL || why.reason() == Reason.PUT_INHIBITED) {
      if (!retriesExhausted.contains(destination) && retries++ < now.get(Attribute.MRRTY)) {
        return pause(now.get(Attribute.MRTMR), why.getMessage());
      }
      if (retriesExhausted.size() < MAX_EXHAUSTED) {
        retriesExhausted.add(destination);
      }
    }
    if (why.reason() == Reason.Q_SPACE_NOT_AVAILABLE) {
      return pauseOnError(why, "");
    }
    Envelope letter;
    try {
      letter = why.reason() == Reason.NOT_AUTHORIZED ? permissions.asDeadLetter(message) : message;
    } catch (Refusal refusal) {
      return pauseOnError(why, "; and it cannot be dead-lettered: " + refusal.text());
    }
    return (now.get(Attribute.USEDLQ)
            && services.router().deadLetter(letter, destination, why, stored::add))
        || pauseOnError(why, "; and it cannot be dead-lettered, so check DEADQ and USEDLQ");
  }

  private boolean pauseOnError(Refusal why, String more) {
    if (!error.equals(why.getMessage() + more)) {
      LOG.error("Channel {} cannot go on: {}{}", channel.name(), why.forLog(), more);
    }
    return pause(STUCK_RETRY_MS, why.getMessage() + more);
  }

  private boolean pause(int delayMs, String why) {
    error = why;
    retry.scheduleWithin(delayMs);
    return false;
  }

  /**
   * Records the last sequence number. Once that is durable, the messages become visible and the
   * sender gets a {@link Confirm}.
   */
  public void confirm() {
    if (recorded != lastReceived) {
      recorded = lastReceived;
      state.record(lastReceived);
      services.queues().enqueueAfter(services.log().last(), stored);
      stored.clear();
      state.outbox().sendWhenDurable(new Confirm(lastReceived));
    }
  }

  /** The transport has closed. The sender still has every message that was not yet put. */
  public void close() {
    confirm();
    retry.cancel();
    pending.clear();
    state.remove(this);
  }

  @Override
  public void disconnect(Refusal why) {
    state.disconnect().accept(why);
  }

  @Override
  public ChannelStatus status() {
    return new ChannelStatus(
        channel.name(),
        "RCVR",
        retry.isSet() ? ChannelState.PAUSED : ChannelState.RUNNING,
        state.peer(),
        state.manager(),
        lastReceived - receivedAtStart,
        lastReceived,
        0,
        error);
  }
}
