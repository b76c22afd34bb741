package io.postern.manager.simulation;

import io.postern.replication.consensus.Consensus;
import io.postern.store.Journal;
import io.postern.store.JournalSnapshot;
import io.postern.store.ReplicaDisk;
import io.postern.store.ReplicaJournal;
import io.postern.transport.memory.MemoryBudget;
import io.postern.transport.net.Transport;
import java.io.IOException;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Function;

/**
 * A replicated queue manager, in the place of a lone one. Its core is that of the latest term, a
 * power cut is any of a group's faults, and each core that begins or ends counts as a restart.
 * Callers know only the first replica's host, which is the queue manager's name.
 */
final class GroupNode extends Node {
  private static final int REPLICAS = 3;
  private static final int ELECTION_MS = 30;
  private static final int OUTAGE_MS = 100;
  private static final int LONG_OUTAGE_MS = 1000;

  final AgreedLog log;
  final List<ReplicaNode> replicas = new ArrayList<>();

  /** While this is set, its only fault is a leader that stays cut off until {@link #heal}. */
  boolean onlyPartitions;

  private final Random random;
  private final Safeguard takenOut;
  private ReplicaNode leader;
  private long leaderTerm;

  /** What a test can take out, to show that the simulation then fails. */
  enum Safeguard {
    NONE,
    TERM_FENCE,
    QUORUM_BARRIER
  }

  GroupNode(World world, String name, long cacheBytes, Hardware hardware, Safeguard takenOut) {
    super(world, name, cacheBytes, hardware);
    this.takenOut = takenOut;
    random = world.random;
    log = new AgreedLog(world, () -> atDiskMoment.run());
    ModelConsensus.run(this::found);
    log.elect(replicas.get(0).consensus);
    world.settle();
  }

  private void found() throws IOException {
    Path first = world.newFolder();
    Map<String, String> files = JournalSnapshot.ofLoneJournal(world.newFolder(), first);
    for (int i = 0; i < REPLICAS; i++) {
      ReplicaNode replica = new ReplicaNode(this, i == 0 ? name : name + "-" + i);
      replica.consensus.receive(new ModelConsensus.Saved(first, 0, files));
      replica.start();
      replicas.add(replica);
      world.nodes.add(replica);
    }
  }

  /** Without the fence, an entry goes into whichever term has come. */
  Consensus asSeenByCores(ModelConsensus engine) {
    return takenOut != Safeguard.TERM_FENCE
        ? engine
        : proxy(
            Consensus.class,
            (self, method, arguments) -> {
              if (method.getName().equals("propose")) {
                arguments[0] = engine.status().term();
              }
              return invoke(engine, method, arguments);
            });
  }

  /** Without the barrier, a core waits only for what a lone queue manager's would. */
  Journal asSeenByCores(Journal journal) {
    return takenOut != Safeguard.QUORUM_BARRIER
        ? journal
        : proxy(
            Journal.class,
            (self, method, arguments) ->
                method.getName().equals("isReplicated")
                    ? false
                    : invoke(journal, method, arguments));
  }

  private static <T> T proxy(Class<T> type, InvocationHandler handler) {
    return type.cast(Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, handler));
  }

  private static Object invoke(Object target, Method method, Object[] arguments) throws Throwable {
    try {
      return method.invoke(target, arguments);
    } catch (InvocationTargetException e) {
      throw e.getCause();
    }
  }

  /** A replica that was slow may begin its term after a later one has begun. */
  void activated(ReplicaNode replica, long term) {
    restarts += leader == null ? 0 : 1;
    if (term > leaderTerm) {
      leaderTerm = term;
      leader = replica;
      core = replica.core();
      world.count("leader activated");
    }
  }

  ReplicaNode leader() {
    return leader;
  }

  @Override
  void cutPower() {
    ReplicaNode any = anyReplica();
    ReplicaNode leading = replicas.get(log.members.indexOf(log.leader));
    if (onlyPartitions) {
      if (log.members.stream().noneMatch(ModelConsensus::isCutOff)) {
        cutOff(leading, LONG_OUTAGE_MS);
      }
      return;
    }
    switch (random.nextInt(10)) {
      case 0 -> crash(any);
      case 1 -> crash(leading);
      case 2 -> {
        world.count("all crashed at once");
        replicas.forEach(this::crash);
      }
      case 3 -> cutOff(any, random.nextInt(OUTAGE_MS));
      case 4 -> stall(any);
      case 5, 6 -> reelectWhileStalled(leading);
      case 7 -> log.elect(any.consensus);
      case 8 -> cutOff(leading, random.nextInt(OUTAGE_MS));
      default -> cutOff(leading, LONG_OUTAGE_MS);
    }
  }

  @Override
  void cutPowerMidStep() {
    world.after(0, this::cutPower);
  }

  private ReplicaNode anyReplica() {
    return replicas.get(random.nextInt(REPLICAS));
  }

  private ReplicaNode anyOther(ReplicaNode replica) {
    return replicas.get((replicas.indexOf(replica) + 1 + random.nextInt(REPLICAS - 1)) % REPLICAS);
  }

  private void crash(ReplicaNode replica) {
    world.count("replica crashed");
    replica.kill();
    replica.start();
    cutOff(replica, random.nextInt(OUTAGE_MS / 4));
  }

  /** If it leads, it goes on serving until it notices, and the others elect a leader. */
  private void cutOff(ReplicaNode replica, int ms) {
    ModelConsensus engine = replica.consensus;
    engine.cutOffUntilMs = world.nowMs + ms;
    world.after(ms, () -> {});
    long term = log.term;
    if (engine == log.leader) {
      world.after(
          random.nextInt(ELECTION_MS),
          () -> {
            if (log.term == term) {
              log.elect((engine.isCutOff() ? anyOther(replica) : anyReplica()).consensus);
            }
          });
    }
  }

  private void stall(ReplicaNode replica) {
    int ms = random.nextInt(OUTAGE_MS);
    replica.consensus.stalledUntilMs = world.nowMs + ms;
    world.after(ms, () -> {});
  }

  /** Its old core runs on into the new term, which only the fence keeps that core out of. */
  private void reelectWhileStalled(ReplicaNode replica) {
    stall(replica);
    if (random.nextBoolean()) {
      log.elect(anyReplica().consensus);
    }
    log.elect(replica.consensus);
  }

  /** Has another replica take over, and returns the old leader, which is never told. */
  ReplicaNode deposeSilently() {
    ReplicaNode old = leader;
    old.consensus.cutOffUntilMs = Long.MAX_VALUE;
    log.elect(anyOther(old).consensus);
    world.settle();
    return old;
  }

  @Override
  void heal() {
    // A fault that is due comes first.
    world.settle();
    for (ModelConsensus engine : log.members) {
      engine.cutOffUntilMs = 0;
      engine.stalledUntilMs = 0;
    }
    world.pass(ELECTION_MS);
  }

  /** Rebuilds any one replica aside, from its snapshot and all that is committed, as a lone one. */
  @Override
  Path image() {
    ModelConsensus.Saved snapshot = anyReplica().consensus.snapshot();
    ReplicaDisk aside = new ReplicaDisk(world.newFolder(), Long.MAX_VALUE, this::nowNs);
    ModelConsensus.run(
        () -> {
          try (ReplicaJournal journal = aside.load(snapshot.folder(), (at, head, body) -> {})) {
            for (AgreedLog.Entry entry :
                log.committed.subList(snapshot.entries(), log.committed.size())) {
              if (entry.bytes().length > 0) {
                journal.apply(ByteBuffer.wrap(entry.bytes()));
              }
            }
            journal.seal();
          }
        });
    return aside.journalFolder();
  }

  @Override
  MemoryBudget budget() {
    return leader.budget();
  }

  @Override
  Path folder() {
    return leader.replicaDisk.journalFolder();
  }

  @Override
  long usedDiskBytes() {
    return replicas.stream().mapToLong(one -> one.replicaDisk.usedBytes()).max().orElseThrow();
  }

  @Override
  Wire connect(Node caller, Function<Transport, Transport.Listener> listeners) {
    return leader.connect(caller, listeners);
  }

  @Override
  void stir() {
    leader.stir();
  }
}
