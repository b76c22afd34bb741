package io.postern.manager.simulation;

import io.postern.manager.core.Core;
import io.postern.manager.core.CoreSettings;
import io.postern.manager.replica.Redirector;
import io.postern.manager.security.StopSwitch;
import io.postern.manager.state.DurableState;
import io.postern.replication.UnthreadedReplica;
import io.postern.store.Journal;
import io.postern.store.ReplicaDisk;
import io.postern.store.ReplicaJournal;
import io.postern.transport.Reason;
import io.postern.transport.memory.MemoryBudget;
import io.postern.transport.net.Transport;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.function.Consumer;

/** One machine of a {@link GroupNode}. It has a core only while it believes that it leads. */
final class ReplicaNode extends Node implements UnthreadedReplica.Machine {
  final ModelConsensus consensus;
  final ReplicaDisk replicaDisk;
  private final GroupNode group;
  private UnthreadedReplica replica;
  private MemoryBudget processBudget;
  private boolean hasGroupChanged;

  ReplicaNode(GroupNode group, String host) {
    super(group.world, host, group.cacheBytes, group.hardware);
    this.group = group;
    Path folder = world.newFolder();
    replicaDisk = new ReplicaDisk(folder, hardware.diskBytes(), this::nowNs);
    consensus = new ModelConsensus(world, group.log, host, replicaDisk, folder);
  }

  void start() {
    processBudget = new MemoryBudget(hardware.budgetBytes());
    processBudget.onChange(this::stir);
    replica = new UnthreadedReplica(group.asSeenByCores(consensus), replicaDisk, this);
    check(
        STARTS_AGAIN_IN_THE_SAME_LIMITS,
        () -> ModelConsensus.run(() -> consensus.start(replica.stateMachine())));
  }

  ReplicaJournal journal() {
    return replica.journal();
  }

  @Override
  void kill() {
    dropCore();
    replicaDisk.dropBackgroundWork();
    ModelConsensus.run(replica::close);
  }

  @Override
  MemoryBudget budget() {
    return processBudget;
  }

  @Override
  boolean isListening() {
    return true;
  }

  @Override
  Transport.Listener accept(Transport transport) {
    if (core == null) {
      world.count("redirected");
      return new Redirector(transport, consensus, stop -> {}, () -> {});
    } else if (isSuperseded(core)) {
      world.count("deposed leader called");
    }
    return core.accept(transport);
  }

  @Override
  boolean isSuperseded(Core earlier) {
    return earlier != group.core();
  }

  @Override
  void addChoices(List<Runnable> choices) {
    int first = choices.size();
    if (nextTurnMs() <= world.nowMs) {
      choices.add(this::turn);
    }
    if (!callbacks.isEmpty()) {
      choices.add(() -> runInCore(callbacks.remove(0)));
    }
    if (replicaDisk.hasBackgroundWork()) {
      choices.add(replicaDisk::doBackgroundWork);
    }
    if (hasGroupChanged && !consensus.isStalled()) {
      choices.add(this::watch);
    }
    consensus.addChoices(choices);
    choices
        .subList(first, choices.size())
        .replaceAll(choice -> () -> check(ReplicasAgree.NO_REPLICA_STOPS, choice));
  }

  private void watch() {
    hasGroupChanged = false;
    ModelConsensus.run(replica::deactivateIfDeposed);
    if (core != null) {
      runInCore(core::groupChanged);
    }
  }

  @Override
  public void groupChanged() {
    hasGroupChanged = true;
  }

  @Override
  public Journal.JournalListener journalListener() {
    return this;
  }

  @Override
  public void activate(long term, DurableState state, Journal journal) {
    CoreSettings settings =
        new CoreSettings(
            group.name,
            false,
            "token",
            processBudget,
            cacheBytes,
            world.fragmentBytes,
            consensus,
            new StopSwitch());
    core = new Core(state, group.asSeenByCores(journal), this, settings);
    core.activate();
    stir();
    group.activated(this, term);
  }

  @Override
  public void deactivate() {
    core.close(Reason.Q_MGR_NOT_AVAILABLE.because("The queue manager has stopped"));
    ModelConsensus.run(core.log().journal()::close);
    dropCore();
  }

  private void dropCore() {
    world.wires.forEach(wire -> wire.lose(this, world.random));
    callbacks.clear();
    if (core != null) {
      core = null;
      group.restarts++;
    }
  }

  @Override
  public long nowMs() {
    return group.nowMs();
  }

  @Override
  public <T> void read(Callable<T> work, Consumer<T> then) {
    group.reads++;
    super.read(work, then);
  }
}
