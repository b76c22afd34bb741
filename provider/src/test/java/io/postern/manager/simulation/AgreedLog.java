package io.postern.manager.simulation;

import java.util.ArrayList;
import java.util.List;

/**
 * What Raft guarantees, without how: one log, one leader in a term, and a tail that the next leader
 * commits or loses. Only this knows the truth. Each {@link ModelConsensus} hears of it late.
 */
final class AgreedLog {
  final List<ModelConsensus> members = new ArrayList<>();
  final List<Entry> committed = new ArrayList<>();
  long term;

  /** Who won the latest term. It may have died since. */
  ModelConsensus leader;

  private final World world;
  private final Runnable afterCommit;
  private final List<Entry> tail = new ArrayList<>();

  /** A leader begins its term with an entry that has no bytes. */
  record Entry(long term, byte[] bytes) {
    /** Whether more parts of its batch follow. docs/storage.md has the format. */
    boolean endsMidBatch() {
      return bytes.length > 0 && (bytes[1] & 2) == 0;
    }
  }

  AgreedLog(World world, Runnable afterCommit) {
    this.afterCommit = afterCommit;
    this.world = world;
  }

  void append(byte[] bytes) {
    tail.add(new Entry(term, bytes));
  }

  boolean canCommit() {
    return !tail.isEmpty();
  }

  void commitSome() {
    int count = world.random.nextBoolean() ? tail.size() : 1 + world.random.nextInt(tail.size());
    committed.addAll(tail.subList(0, count));
    tail.subList(0, count).clear();
    afterCommit.run();
  }

  /** The winner has all that is committed, and any part of the tail. */
  void elect(ModelConsensus winner) {
    int kept = world.random.nextInt(tail.size() + 1);
    for (int i = 0; i < tail.size(); i++) {
      // The middle of a batch is the hardest place to cut.
      kept = tail.get(i).endsMidBatch() && world.random.nextInt(4) > 0 ? i + 1 : kept;
    }
    if (kept > 0) {
      world.count("tail kept by the next leader");
    }
    if (kept < tail.size()) {
      world.count("tail lost");
      if (kept > 0 && tail.get(kept - 1).endsMidBatch()) {
        world.count("batch lost in the middle");
      }
    }
    tail.subList(kept, tail.size()).clear();
    term++;
    leader = winner;
    append(new byte[0]);
    winner.win();
  }
}
