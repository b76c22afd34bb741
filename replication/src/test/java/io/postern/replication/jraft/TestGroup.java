package io.postern.replication.jraft;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.nio.NioIoHandler;
import io.postern.manager.replica.GroupStatus;
import io.postern.manager.replica.ReplicaAddress;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.awaitility.Awaitility;
import org.awaitility.core.ThrowingRunnable;

/** Replicas in one process, and the numbers that they should all have applied. */
final class TestGroup implements AutoCloseable {
  final List<TestReplica> replicas = new ArrayList<>();
  final List<Long> expected = new ArrayList<>();
  int entryBytes = Long.BYTES;

  private final EventLoopGroup loops =
      new MultiThreadIoEventLoopGroup(1, NioIoHandler.newFactory());
  private final Path root;

  /** The term in which numbers were last proposed, and how many its leader has or was given. */
  private long proposedTerm;

  private int proposed;

  /** The replicas are in the order of their addresses, and not started. */
  TestGroup(Path root, int size) {
    this.root = root;
    for (int i = 0; i < size; i++) {
      newReplica();
    }
    replicas.sort(Comparator.comparing(replica -> replica.address));
    replicas.forEach(replica -> replica.replicas = addresses());
  }

  static void eventually(ThrowingRunnable assertion) {
    Awaitility.await()
        .atMost(Duration.ofSeconds(30))
        .pollDelay(Duration.ZERO)
        .pollInterval(Duration.ofMillis(5))
        .dontCatchUncaughtExceptions()
        .pollInSameThread()
        .untilAsserted(assertion);
  }

  TestReplica newReplica() {
    TestReplica replica = new TestReplica(loops, root);
    replicas.add(replica);
    return replica;
  }

  TestReplica get(int index) {
    return replicas.get(index);
  }

  List<ReplicaAddress> addresses() {
    return replicas.stream().map(replica -> replica.address).sorted().toList();
  }

  TestGroup start() throws IOException {
    for (TestReplica replica : replicas) {
      replica.start();
    }
    return this;
  }

  List<TestReplica> running() {
    return replicas.stream().filter(TestReplica::isRunning).toList();
  }

  TestReplica leader() {
    List<TestReplica> leaders = new ArrayList<>();
    eventually(
        () -> {
          leaders.clear();
          running().stream().filter(replica -> replica.machine.term != 0).forEach(leaders::add);
          assertThat(leaders).as(this::describe).hasSize(1);
        });
    return leaders.get(0);
  }

  List<TestReplica> followers() {
    TestReplica leader = leader();
    return running().stream().filter(replica -> replica != leader).toList();
  }

  /** Commits more numbers, and waits until every running replica has applied all. */
  void commit(int count) {
    for (int i = 0; i < count; i++) {
      expected.add((long) expected.size());
    }
    eventually(
        () ->
            assertThat(proposeExpected().machine.numbers)
                .as(this::describe)
                .hasSize(expected.size()));
    // Followers learn of a commit with the next entry, or else only with a heartbeat.
    leader().propose(TestMachine.NOTHING);
    awaitAgreement();
  }

  /**
   * Gives the leader the expected numbers that it lacks, and returns it. On a busy machine the lead
   * can move at any time, and what was not committed is then lost.
   */
  TestReplica proposeExpected() {
    TestReplica leader = leader();
    long term = leader.machine.term;
    if (term != proposedTerm) {
      proposedTerm = term;
      proposed = leader.machine.numbers.size();
    }
    while (proposed < expected.size()) {
      leader.engine().propose(term, TestMachine.entry(expected.get(proposed++), entryBytes));
    }
    return leader;
  }

  /** Has every running replica save a snapshot, and waits until those are in place. */
  void snapshot() {
    List<TestReplica> saving = running();
    List<Integer> before = saving.stream().map(replica -> replica.machine.saves.get()).toList();
    expected.add(TestMachine.SNAPSHOT);
    commit(1);
    for (TestReplica replica : saving) {
      eventually(
          () ->
              assertThat(replica.machine.saves).hasValue(before.get(saving.indexOf(replica)) + 1));
    }
  }

  void add(TestReplica replica) {
    change(engine -> engine.add(replica.address), "already one of");
  }

  void remove(TestReplica replica) {
    change(engine -> engine.remove(replica.address), "not one of");
  }

  /** A change that fails with its leader may still hold, and its repeat is then refused. */
  private void change(Function<JRaftConsensus, CompletableFuture<Void>> change, String ifRepeated) {
    AtomicInteger attempts = new AtomicInteger();
    eventually(
        () -> {
          boolean isRepeat = attempts.getAndIncrement() > 0;
          Throwable failure = catchThrowable(() -> change.apply(leader().engine()).get());
          if (failure != null && !(isRepeat && failure.toString().contains(ifRepeated))) {
            throw new AssertionError(describe(), failure);
          }
        });
  }

  void awaitAgreement() {
    for (TestReplica replica : running()) {
      eventually(
          () -> assertThat(replica.machine.numbers()).as(this::describe).isEqualTo(expected));
    }
  }

  void awaitVotes(int count) {
    eventually(
        () ->
            assertThat(leader().status().replicas())
                .as(this::describe)
                .filteredOn(GroupStatus.Member::votes)
                .hasSize(count));
    // This commits the change, which the status shows as soon as it is proposed.
    commit(1);
  }

  String describe() {
    return running().stream()
        .map(
            replica ->
                replica.status() + " " + replica.machine.calls + " " + replica.machine.failure)
        .collect(Collectors.joining("\n"));
  }

  @Override
  public void close() {
    replicas.forEach(TestReplica::stop);
    loops.shutdownGracefully(0, 5, TimeUnit.SECONDS).syncUninterruptibly();
  }
}
