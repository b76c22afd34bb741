package io.postern.manager.channel;

import static io.postern.manager.definition.Attribute.CHLTYPE;
import static io.postern.manager.definition.ObjectType.CHANNEL;

import com.carrotsearch.hppc.IntHashSet;
import io.netty.buffer.ByteBuf;
import io.postern.manager.catalog.Catalog;
import io.postern.manager.channel.ChannelStatus.ChannelState;
import io.postern.manager.definition.Attribute;
import io.postern.manager.definition.Choices.ChannelType;
import io.postern.manager.definition.Definition;
import io.postern.manager.definition.ObjectType;
import io.postern.manager.queue.Queues;
import io.postern.manager.routing.Router;
import io.postern.manager.security.Identity;
import io.postern.manager.state.Log;
import io.postern.manager.state.Register;
import io.postern.manager.turn.Outbox;
import io.postern.manager.turn.Scheduler;
import io.postern.transport.Plural;
import io.postern.transport.Reason;
import io.postern.transport.Refusal;
import io.postern.transport.frame.ChannelFrame.OpenChannel;
import io.postern.transport.frame.ChannelFrame.Transfer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Every channel of a queue manager, and what operators do to them. Owned by the core's thread. */
public final class Channels {

  private final Scheduler scheduler;
  private final Queues queues;
  private final Catalog catalog;
  private final Transmitter.Factory transmitters;
  private final PartnerConnector connector;
  private final SenderState.SenderRegisters registers;
  private final ReceiverAgents receivers;
  private final RestoreHolds holds;
  private final Register<Boolean> stopped;
  private final Map<String, SenderAgent> senders = new TreeMap<>();
  private final Map<String, Set<ChannelInstance>> clients = new HashMap<>();

  public Channels(
      Log log,
      Scheduler scheduler,
      Queues queues,
      Catalog catalog,
      Router router,
      PartnerConnector connector,
      ReceiverAgents receivers) {

    this.scheduler = scheduler;
    this.queues = queues;
    this.catalog = catalog;
    transmitters =
        (queue, state, agreed, connection) ->
            new Transmitter(log, queues, router, queue, state, agreed, connection);
    this.connector = connector;
    this.receivers = receivers;
    holds = new RestoreHolds(log);
    registers = new SenderState.SenderRegisters(log, holds);

    stopped = new Register<>(log, "stopped", ByteBuf::writeBoolean, ByteBuf::readBoolean);
  }

  /** Has the next start on a restored journal hold every sender and receiver. */
  public static void markRestored(Log log) {
    new RestoreHolds(log).markRestored();
  }

  /** Adds the slots that senders hold in doubt. */
  public void addHeldSlots(IntHashSet held) {
    registers.addHeldSlots(held);
  }

  /**
   * Starts the senders that have work, once recovery is over, and follows definitions from then.
   */
  public void begin() {
    if (holds.takeMark()) {
      registers.cancelResets();
      catalog.all(CHANNEL).stream()
          .filter(channel -> channel.get(CHLTYPE) != ChannelType.SVRCONN)
          .forEach(channel -> holds.hold(channel.name()));
    }
    catalog.all(CHANNEL).forEach(channel -> refresh(channel.name()));
    catalog.onChange(
        changed -> {
          if (changed.type() == CHANNEL) {
            refresh(changed.name());
          } else if (changed.type() == ObjectType.QLOCAL) {
            senders.values().forEach(sender -> sender.queueChanged(changed.name()));
          }
        });
  }

  private void refresh(String name) {
    Definition channel = catalog.find(CHANNEL, name);
    if (channel == null) {
      stopped.remove(name);
      receivers.deleted(name);
      clients.remove(name);
    }
    if (channel != null
        && channel.get(CHLTYPE) == ChannelType.SDR
        && !channel.isBlank(Attribute.CONNAME)) {
      senders.computeIfAbsent(name, unused -> newSender(channel)).refresh(channel);
    } else {
      SenderAgent retired = senders.remove(name);
      if (retired != null) {
        retired.close();
      }
    }
  }

  private SenderAgent newSender(Definition channel) {
    SenderAgent sender =
        new SenderAgent(
            scheduler,
            catalog,
            connector,
            transmitters,
            channel,
            new SenderState(channel.name(), registers, queues));
    if (isStopped(channel.name())) {
      sender.stop();
    } else if (isHeld(channel)) {
      sender.hold();
    }
    return sender;
  }

  private boolean isStopped(String name) {
    return stopped.get(name) != null;
  }

  /** Whether a channel waits for an operator after a restore. */
  public boolean isHeld(Definition channel) {
    return holds.isHeld(channel.name()) && channel.get(CHLTYPE) != ChannelType.SVRCONN;
  }

  private String heldText(String name) {
    return "Channel %s on %s was restored from a backup, and waits for START CHANNEL there"
        .formatted(name, catalog.name());
  }

  /** RESET and RESOLVE are operator decisions too, so they end a restore hold as START does. */
  private void release(Definition channel) {
    if (isHeld(channel) && !isStopped(channel.name())) {
      start(channel);
    }
  }

  private Definition available(String name, ChannelType type) {
    Definition channel = catalog.find(CHANNEL, name);
    if (channel == null || channel.get(CHLTYPE) != type) {
      throw Reason.UNKNOWN_CHANNEL_NAME.because(
          "%s has no channel %s of CHLTYPE(%s). Define it there"
              .formatted(catalog.name(), name, type));
    }
    if (isStopped(name)) {
      throw Reason.CHANNEL_NOT_AVAILABLE.because(
          "Channel %s is stopped on %s. Run START CHANNEL there".formatted(name, catalog.name()));
    }
    if (isHeld(channel)) {
      throw Reason.CHANNEL_NOT_AVAILABLE.because(heldText(name));
    }
    return channel;
  }

  /** Answers a sender's {@link OpenChannel}, and returns the receiver agent, or null for a ping. */
  public @Nullable ReceiverAgent receive(
      OpenChannel open,
      Identity partner,
      String peer,
      Outbox outbox,
      Consumer<Refusal> disconnect) {
    return receivers.open(
        available(open.channel(), ChannelType.RCVR), open, partner, peer, outbox, disconnect);
  }

  /** Moves the deadlines of a message that has just come to this queue manager's clock. */
  public void adoptClock(Transfer transfer) {
    transfer.adoptClock(scheduler.nowMs());
  }

  /** Lets a client in on a server-connection channel, or refuses it. */
  public void admitClient(String name, ChannelInstance client) {
    Definition channel = available(name, ChannelType.SVRCONN);
    int limit = channel.get(Attribute.MAXINST);
    Set<ChannelInstance> present = clients.computeIfAbsent(name, unused -> new LinkedHashSet<>());
    if (present.size() >= limit) {
      throw Reason.CHANNEL_NOT_AVAILABLE.because(
          "Channel %s has all the connections that MAXINST(%s) allows".formatted(name, limit));
    }
    int ownLimit = channel.get(Attribute.MAXINSTC);
    if (present.size() >= ownLimit) {
      String host = hostOf(client);
      if (present.stream().filter(other -> hostOf(other).equals(host)).count() >= ownLimit) {
        throw Reason.CHANNEL_NOT_AVAILABLE.because(
            "Channel %s has all the connections from %s that MAXINSTC(%s) allows"
                .formatted(name, host, ownLimit));
      }
    }
    present.add(client);
  }

  private static String hostOf(ChannelInstance client) {
    String peer = client.status().peer();
    int port = peer.lastIndexOf(':');
    return port < 0 ? peer : peer.substring(0, port);
  }

  public void removeClient(String name, ChannelInstance client) {
    Set<ChannelInstance> present = clients.get(name);
    if (present != null) {
      present.remove(client);
    }
  }

  private List<ChannelInstance> instances(String name) {
    List<ChannelInstance> instances = new ArrayList<>(receivers.of(name));
    instances.addAll(clients.getOrDefault(name, Set.of()));
    return instances;
  }

  /** A row for each instance of a channel, or one for a channel that has none. */
  public List<ChannelStatus> status(Definition channel) {
    String name = channel.name();
    SenderAgent sender = senders.get(name);
    List<ChannelStatus> rows =
        sender != null
            ? List.of(sender.status())
            : instances(name).stream().map(ChannelInstance::status).toList();
    if (!rows.isEmpty()) {
      return rows;
    }
    ChannelState idle =
        isStopped(name) || isHeld(channel) ? ChannelState.STOPPED : ChannelState.INACTIVE;
    String error = isHeld(channel) ? heldText(name) : "";
    return List.of(new ChannelStatus(name, channel.text(CHLTYPE), idle, "", "", 0, 0, 0, error));
  }

  /** A sender's partner, or every sender of a receiver. One that is down is listed too. */
  public List<ChannelStatus> partners(Definition channel) {
    SenderAgent sender = senders.get(channel.name());
    return sender != null ? List.of(sender.status()) : receivers.senders(channel.name());
  }

  /** How many messages a channel has moved since the queue manager started. It never falls. */
  public long moved(Definition channel) {
    return receivers.movedBefore(channel.name())
        + status(channel).stream().mapToLong(ChannelStatus::messages).sum();
  }

  public void start(Definition channel) {
    holds.release(channel.name());
    stopped.remove(channel.name());
    SenderAgent sender = senders.get(channel.name());
    if (sender != null) {
      sender.start();
    }
  }

  /** Stops a channel until it is started, across restarts too. */
  public void stop(Definition channel) {
    stopped.put(channel.name(), true);
    SenderAgent sender = senders.get(channel.name());
    if (sender != null) {
      sender.stop();
    }
    Refusal why =
        Reason.CHANNEL_NOT_AVAILABLE.because("Channel " + channel.name() + " was stopped");
    instances(channel.name()).forEach(instance -> instance.disconnect(why));
  }

  /** Tests the connection to a sender's partner, and reports its name or the failure. */
  public void ping(Definition channel, Consumer<String> answered, Consumer<Refusal> failed) {
    sender(channel);
    connector.ping(channel, 0, (partner, answer) -> answered.accept(partner.manager()), failed);
  }

  /** Sets the number of a channel's next message. A sender's partner follows at the next start. */
  public void reset(Definition channel, long next) {
    if (channel.get(CHLTYPE) == ChannelType.RCVR) {
      Refusal why = Reason.CONNECTION_BROKEN.because("Channel " + channel.name() + " was reset");
      receivers.of(channel.name()).forEach(receiver -> receiver.disconnect(why));
      receivers.reset(channel.name(), next);
      release(channel);
      return;
    }
    SenderAgent sender = sender(channel);
    checkNotInDoubt(channel.name(), sender);
    sender.restartIfActive();
    sender.senderState().reset(next);
    release(channel);
  }

  /** Deletes or restores what a sender has in doubt, without asking its partner. */
  public void resolve(Definition channel, boolean commit) {
    SenderAgent sender = sender(channel);
    if (sender.isRunning() || sender.senderState().inDoubt() == 0) {
      throw Reason.OBJECT_IN_USE.because(
          "Channel " + channel.name() + " is running or has nothing in doubt");
    }
    sender.restartIfActive();
    sender.senderState().resolve(commit);
    release(channel);
  }

  /** Refuses to let a channel be deleted, or change its type, while it is in use or in doubt. */
  public void checkRemovable(Definition channel) {
    SenderAgent sender = senders.get(channel.name());
    if (!instances(channel.name()).isEmpty() || (sender != null && sender.isRunning())) {
      throw Reason.OBJECT_IN_USE.because(
          "Channel %s is running, with %s. Stop it first"
              .formatted(channel.name(), status(channel).get(0).peer()));
    }
    if (sender != null) {
      checkNotInDoubt(channel.name(), sender);
    }
  }

  private static void checkNotInDoubt(String name, SenderAgent sender) {
    if (sender.senderState().inDoubt() > 0) {
      throw Reason.OBJECT_IN_USE.because(
          "Channel %s has %s in doubt. Let it run, or use RESOLVE CHANNEL"
              .formatted(name, Plural.of(sender.senderState().inDoubt(), "message")));
    }
  }

  private SenderAgent sender(Definition channel) {
    SenderAgent sender = senders.get(channel.name());
    if (sender == null) {
      throw Reason.OPTION_NOT_VALID_FOR_TYPE.because(channel.name() + " is not a sender channel");
    }
    return sender;
  }
}
