package io.postern.manager.simulation;

import io.postern.manager.replica.GroupStatus;
import io.postern.manager.replica.GroupStatus.Member;
import io.postern.manager.replica.GroupStatus.Role;
import io.postern.manager.replica.ReplicaAddress;
import io.postern.manager.simulation.AgreedLog.Entry;
import io.postern.replication.consensus.Consensus;
import io.postern.replication.consensus.StateMachine;
import io.postern.store.ReplicaDisk;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;

/**
 * One replica's consensus engine, as {@link Consensus} and {@link StateMachine} describe it. It
 * hears of terms and commits late, and its state machine hears of them later still.
 */
final class ModelConsensus implements Consensus {
  final ReplicaAddress address;

  /** Until then it reaches no other replica. Clients and partners still reach it. */
  long cutOffUntilMs;

  /** Until then its state machine gets no call, as when that waits for its disk. */
  long stalledUntilMs;

  private final World world;
  private final AgreedLog log;
  private final ReplicaDisk disk;
  private final Path folder;
  private final Queue<Call> calls = new ArrayDeque<>();
  private StateMachine machine;
  private Saved snapshot;
  private int snapshots;
  private boolean saving;
  private long term;
  private ModelConsensus leader;
  private boolean elected;

  /** As in a real group, the others know its room only as it was a while ago. */
  private long reportedFreeBytes;

  /** How many committed entries it knows of, and how many of them have been applied. */
  private int known;

  private int applied;

  interface Call {
    void run() throws IOException;
  }

  /** A snapshot of so many entries, and the identity of each of its files. */
  record Saved(Path folder, int entries, Map<String, String> files) {}

  ModelConsensus(World world, AgreedLog log, String host, ReplicaDisk disk, Path folder) {
    this.world = world;
    this.log = log;
    this.disk = disk;
    this.folder = folder;
    address = new ReplicaAddress(host, 1414);
    log.members.add(this);
  }

  static void run(Call call) {
    try {
      call.run();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  Saved snapshot() {
    return snapshot;
  }

  /** Copies the files that it lacks, and links to those of which it has the like. */
  void receive(Saved theirs) throws IOException {
    Path copy = Files.createDirectories(newSnapshotFolder());
    for (Map.Entry<String, String> file : theirs.files().entrySet()) {
      String name = file.getKey();
      if (snapshot != null && file.getValue().equals(snapshot.files().get(name))) {
        Files.createLink(copy.resolve(name), snapshot.folder().resolve(name));
      } else {
        Files.copy(theirs.folder().resolve(name), copy.resolve(name));
      }
    }
    keep(new Saved(copy, theirs.entries(), theirs.files()));
  }

  private Path newSnapshotFolder() {
    return folder.resolve("snapshot" + snapshots++);
  }

  private void keep(Saved latest) {
    if (snapshot != null) {
      World.delete(snapshot.folder());
    }
    snapshot = latest;
    measure();
    reportedFreeBytes = disk.freeBytes();
  }

  private void measure() {
    disk.filesChanged();
    disk.raftLogTakes(
        log.committed.subList(Math.min(snapshot.entries(), applied), applied).stream()
            .mapToLong(entry -> entry.bytes().length)
            .sum());
  }

  /** Starts, or starts again after a crash, with only its snapshot and its log. */
  void start(StateMachine started) throws IOException {
    machine = started;
    calls.clear();
    saving = false;
    elected = false;
    leader = null;
    stalledUntilMs = 0;
    load();
  }

  private void load() throws IOException {
    machine.load(snapshot.folder());
    known = snapshot.entries();
    applied = known;
    measure();
    reportedFreeBytes = disk.freeBytes();
  }

  boolean isCutOff() {
    return world.nowMs < cutOffUntilMs;
  }

  boolean isStalled() {
    return world.nowMs < stalledUntilMs;
  }

  /** Whether it leads in truth, and not only in its own belief. */
  boolean leads() {
    return leader == this && term == log.term;
  }

  void addChoices(List<Runnable> choices) {
    if (!isCutOff() && log.leader.leads() && !log.leader.isCutOff()) {
      if (term < log.term || leader != log.leader) {
        choices.add(() -> enter(log.leader));
      } else if (known < log.committed.size()) {
        choices.add(this::learn);
      }
      if (leads() && log.canCommit()) {
        choices.add(log::commitSome);
      }
    }
    if (canCall()) {
      choices.add(this::callSome);
    }
  }

  void win() {
    cutOffUntilMs = 0;
    enter(this);
  }

  private void enter(ModelConsensus newLeader) {
    if (elected) {
      elected = false;
      calls.add(() -> machine.deposed("a new term has begun"));
    }
    term = log.term;
    leader = newLeader;
    machine.groupChanged();
  }

  private void learn() {
    // The leader has purged its log up to its snapshot, or soon will.
    if (leader.snapshot.entries() > known && leader != this && world.random.nextInt(3) == 0) {
      if (calls.isEmpty() && !saving) {
        world.count("snapshot installed");
        run(() -> receive(leader.snapshot));
        run(this::load);
      }
      return;
    }
    int count = 1 + world.random.nextInt(2 * (log.committed.size() - known));
    for (int end = Math.min(known + count, log.committed.size()); known < end; known++) {
      Entry entry = log.committed.get(known);
      calls.add(() -> apply(entry));
      if (entry.bytes().length == 0 && entry.term() == term && leader == this) {
        elected = true;
        calls.add(() -> machine.elected(entry.term()));
      }
    }
  }

  private boolean canCall() {
    return !calls.isEmpty() && !isStalled();
  }

  private void callSome() {
    do {
      run(calls.remove());
      measure();
    } while (canCall() && world.random.nextInt(4) > 0);
  }

  private void apply(Entry entry) throws IOException {
    applied++;
    if (entry.bytes().length > 0 && machine.apply(ByteBuffer.wrap(entry.bytes()))) {
      while (saving) {
        disk.doBackgroundWork();
      }
      save(newSnapshotFolder(), applied);
    }
  }

  private void save(Path path, int entries) {
    saving = true;
    machine
        .save(path)
        .whenComplete(
            (files, failure) -> {
              saving = false;
              if (failure != null) {
                calls.add(
                    () -> {
                      throw new IOException("A snapshot was not saved", failure);
                    });
                return;
              }
              keep(new Saved(path, entries, files));
              machine.saved();
            });
  }

  @Override
  public void propose(long proposerTerm, byte[] entry) {
    if (leads() && proposerTerm == term) {
      log.append(entry);
    } else {
      world.count(leads() ? "entry refused by the term fence" : "entry of a deposed leader lost");
    }
  }

  @Override
  public GroupStatus status() {
    return new GroupStatus(
        leader == this ? Role.LEADER : Role.FOLLOWER,
        term,
        leader == null ? null : leader.address,
        log.members.stream()
            .map(one -> new Member(one.address, true, !one.isCutOff(), 0, one.reportedFreeBytes, 1))
            .toList(),
        null);
  }

  @Override
  public CompletableFuture<Void> handOver(ReplicaAddress successor) {
    throw new UnsupportedOperationException("Only the simulation chooses leaders");
  }

  @Override
  public CompletableFuture<Void> add(ReplicaAddress replica) {
    throw new UnsupportedOperationException("The model's replicas are fixed");
  }

  @Override
  public CompletableFuture<Void> remove(ReplicaAddress replica) {
    throw new UnsupportedOperationException("The model's replicas are fixed");
  }

  @Override
  public void close() {}
}
