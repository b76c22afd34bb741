package io.postern.manager.channel;

import io.netty.buffer.ByteBuf;
import io.postern.manager.catalog.Catalog;
import io.postern.manager.definition.Attribute;
import io.postern.manager.definition.Definition;
import io.postern.manager.queue.Queues;
import io.postern.manager.routing.NameResolver;
import io.postern.manager.routing.OutputHandles;
import io.postern.manager.routing.Router;
import io.postern.manager.security.Identity;
import io.postern.manager.security.PartnerPermissions;
import io.postern.manager.security.Security;
import io.postern.manager.state.Log;
import io.postern.manager.state.Register;
import io.postern.manager.trace.Actor;
import io.postern.manager.turn.Outbox;
import io.postern.manager.turn.Scheduler;
import io.postern.transport.Reason;
import io.postern.transport.Refusal;
import io.postern.transport.frame.ChannelFrame.ChannelOpened;
import io.postern.transport.frame.ChannelFrame.OpenChannel;
import io.postern.transport.memory.MemoryAccount;
import io.postern.transport.memory.MemoryUse;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The running receivers, and the last sequence number received from each sender. Numbers are keyed
 * by the sender's incarnation, not its name, so a recreated sender starts from zero and senders may
 * share a name.
 *
 * <p>Owned by the core's thread.
 */
public final class ReceiverAgents {
  /** A partner chooses its own incarnation, so it could otherwise add entries without end. */
  static final int MAX_SENDERS = 4096;

  private final Log log;
  private final Scheduler scheduler;
  private final Queues queues;
  private final Catalog catalog;
  private final NameResolver resolver;
  private final Router router;
  private final Security security;
  private final Register<Long> sequences;
  private final SortedMap<String, ReceiverAgent> running = new TreeMap<>();

  private final Map<String, PastSenders> past = new HashMap<>();

  public ReceiverAgents(
      Log log,
      Scheduler scheduler,
      Queues queues,
      Catalog catalog,
      NameResolver resolver,
      Router router,
      Security security) {
    this.log = log;
    this.scheduler = scheduler;
    this.queues = queues;
    this.catalog = catalog;
    this.resolver = resolver;
    this.router = router;
    this.security = security;
    sequences = new Register<>(log, "receivers", ByteBuf::writeLong, ByteBuf::readLong);
  }

  /** Answers a sender, and returns the receiver agent, or null for a ping. */
  @Nullable ReceiverAgent open(
      Definition channel,
      OpenChannel open,
      Identity partner,
      String peer,
      Outbox outbox,
      Consumer<Refusal> disconnect) {
    String key = prefix(channel.name()) + open.incarnation();
    ReceiverAgent receiver = null;
    if (!open.ping()) {
      ReceiverAgent older = running.get(key);
      if (older != null) {
        older.disconnect(Reason.CONNECTION_BROKEN.because("Its sender has reconnected"));
      }
      if (sequences.get(key) == null) {
        checkRoom(channel.name());
      }
      if (open.reset()) {
        sequences.put(key, open.confirmed());
      }
      ReceiverState state = new ReceiverState(this, key, open.manager(), peer, outbox, disconnect);
      PartnerPermissions permissions =
          new PartnerPermissions(security, catalog, channel.name(), partner);
      TransferRouter transfers =
          new TransferRouter(
              catalog, resolver, router, channel, permissions, outputsOf(channel, partner, peer));
      receiver =
          new ReceiverAgent(
              log, scheduler, queues, channel.name(), transfers, state, lastReceivedOf(key));
      running.put(key, receiver);
    }
    outbox.send(
        new ChannelOpened(
            lastReceivedOf(key), channel.get(Attribute.BATCHSZ), channel.get(Attribute.MAXMSGL)));
    return receiver;
  }

  private OutputHandles outputsOf(Definition channel, Identity partner, String peer) {
    Actor actor = new Actor("", "", partner.user(), peer, channel.name());
    MemoryAccount memory = log.budget().account(MemoryUse.HANDLES);
    return router.newOutputHandles(actor, () -> false, memory::tryAdd, bytes -> memory.add(-bytes));
  }

  private long lastReceivedOf(String key) {
    return Objects.requireNonNullElse(sequences.get(key), 0L);
  }

  private void checkRoom(String channel) {
    if (sequences.startingWith(prefix(channel)).size() >= MAX_SENDERS) {
      throw Reason.CHANNEL_NOT_AVAILABLE.because(
          "Channel %s on %s has numbers for %s senders, and takes no new one. Use another channel, or run RESET CHANNEL there and at its senders"
              .formatted(channel, catalog.name(), MAX_SENDERS));
    }
  }

  long movedBefore(String channel) {
    return past.getOrDefault(channel, new PastSenders()).moved();
  }

  /** A channel's senders, with those that are no longer connected. */
  List<ChannelStatus> senders(String channel) {
    return past.getOrDefault(channel, new PastSenders())
        .with(of(channel).stream().map(ReceiverAgent::status).toList());
  }

  /** The channel's definition is gone. Its sequence numbers stay, in case it is defined again. */
  void deleted(String channel) {
    past.remove(channel);
  }

  List<ReceiverAgent> of(String channel) {
    return List.copyOf(
        running.subMap(prefix(channel), prefix(channel) + Character.MAX_VALUE).values());
  }

  /** Sets the number that a channel expects next, from each of its senders. */
  void reset(String channel, long next) {
    for (String key : List.copyOf(sequences.entries().keySet())) {
      if (key.startsWith(prefix(channel)) && next == 1) {
        sequences.remove(key);
      } else if (key.startsWith(prefix(channel))) {
        sequences.put(key, next - 1);
      }
    }
  }

  private static String prefix(String channel) {
    return channel + " ";
  }

  /** One sender's connection, and the key of its sequence number. */
  record ReceiverState(
      ReceiverAgents all,
      String key,
      String manager,
      String peer,
      Outbox outbox,
      Consumer<Refusal> disconnect) {
    void record(long lastReceived) {
      all.sequences.put(key, lastReceived);
    }

    void remove(ReceiverAgent receiver) {
      if (all.running.remove(key, receiver)) {
        ChannelStatus last = receiver.status();
        all.past.computeIfAbsent(last.name(), unused -> new PastSenders()).add(last);
      }
    }
  }
}
