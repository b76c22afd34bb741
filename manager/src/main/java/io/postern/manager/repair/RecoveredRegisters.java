package io.postern.manager.repair;

import static io.postern.manager.catalog.Catalog.IDENTITY;
import static io.postern.manager.channel.Channels.BATCHES;

import com.carrotsearch.hppc.IntHashSet;
import io.postern.manager.catalog.Catalog;
import io.postern.manager.core.Core;
import io.postern.manager.core.CoreSettings;
import io.postern.manager.queue.LocalQueue;
import io.postern.manager.state.DurableState;
import io.postern.manager.state.JournalRecord.Erased;
import io.postern.manager.state.JournalRecord.Registered;
import io.postern.manager.state.Log;
import io.postern.manager.topic.Subscription;
import io.postern.manager.transaction.PreparedBranch;
import io.postern.manager.transaction.XaBranches;
import io.postern.manager.turn.Host;
import io.postern.store.JournalScan;
import io.postern.transport.Refusal;
import io.postern.transport.net.Transport;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.function.Consumer;
import java.util.function.Function;

/**
 * Interprets the recovered registers by building a real core on them. That core has no messages and
 * never runs a turn, and changes made through it stay in memory. One thread owns it.
 */
final class RecoveredRegisters {

  private final Map<Erased, Long> positions = new HashMap<>();
  private final Log log;
  private final Core core;
  private final boolean hasIdentity;

  RecoveredRegisters(DurableState state, JournalScan scan) throws IOException {
    log = new InMemoryJournal(scan).log();
    for (DurableState.RegisterEntry entry : state.entries()) {
      positions.put(new Erased(entry.record().register(), entry.record().key()), entry.position());
      log.write(entry.record());
    }
    hasIdentity = !keysOf(IDENTITY).isEmpty();
    if (!hasIdentity) {
      // Otherwise the core would make its system queues, under ids that stored messages may have.
      log.write(new Registered(IDENTITY, Catalog.INCARNATION, new byte[2 * Long.BYTES]));
    }

    try {
      core = new Core(log, new NoHost(), new CoreSettings(null, false, "", log.budget(), 0));
    } catch (RuntimeException e) {
      throw new IOException(
          "The journal has a definition that this Postern cannot read (%s). Use a newer Postern"
              .formatted(e.getMessage()),
          e);
    }
  }

  private List<Erased> keysOf(String register) {
    return positions.keySet().stream().filter(key -> key.register().equals(register)).toList();
  }

  Catalog catalog() {
    return core.catalog();
  }

  boolean hasIdentity() {
    return hasIdentity;
  }

  List<LocalQueue> queues() {
    return core.catalog().localQueues();
  }

  List<Subscription> subscriptions() {
    return List.copyOf(core.subscriptions().all());
  }

  List<PreparedBranch> branches() {
    return List.copyOf(core.branches().inDoubt());
  }

  long positionOf(PreparedBranch branch) {
    return positions.getOrDefault(keyOf(branch), 0L);
  }

  /** The slots of every channel's batches in doubt. */
  IntHashSet slotsInDoubt() {
    IntHashSet held = new IntHashSet();
    core.channels().addHeldSlots(held);
    return held;
  }

  long positionOfOldestBatch() {
    return keysOf(BATCHES).stream().mapToLong(positions::get).min().orElse(0);
  }

  void forgetBatches() {
    keysOf(BATCHES).forEach(log::write);
  }

  void forget(PreparedBranch branch) {
    log.write(keyOf(branch));
  }

  void forget(Subscription subscription) {
    core.subscriptions().delete(subscription);
  }

  private static Erased keyOf(PreparedBranch branch) {
    return new Erased(XaBranches.REGISTER, branch.id().toString());
  }

  /** The entries as they now are. */
  List<Registered> entries() {
    return log.state().entries().stream()
        .map(DurableState.RegisterEntry::record)
        .filter(entry -> hasIdentity || !entry.register().equals(IDENTITY))
        .toList();
  }

  /** A host that never runs the work that it is given. */
  private static final class NoHost implements Host {
    @Override
    public long nowMs() {
      return 0;
    }

    @Override
    public UUID newId() {
      return UUID.randomUUID();
    }

    @Override
    public <T> void read(Callable<T> work, Consumer<T> then) {}

    @Override
    public <T> void compute(Callable<T> work, Consumer<T> then) {}

    @Override
    public void connect(
        InetSocketAddress address,
        Function<Transport, Transport.Listener> listeners,
        Consumer<Refusal> failed) {}
  }
}
