package io.postern.manager.simulation;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Random;
import java.util.TreeMap;
import java.util.UUID;
import java.util.stream.Stream;

/** Queue managers, the wires between them and a clock. Nothing happens until it is told to. */
final class World implements AutoCloseable {
  final Random random;
  final List<Node> nodes = new ArrayList<>();
  final List<Wire> wires = new ArrayList<>();

  /** How many kinds of thing happened how often, to show that a run was worth something. */
  final Map<String, Integer> tally = new TreeMap<>();

  long nowMs = 1_700_000_000_000L;
  Runnable afterStep = () -> {};
  private final Path root;
  private final PriorityQueue<Timer> timers =
      new PriorityQueue<>(Comparator.comparingLong(Timer::dueMs).thenComparingInt(Timer::order));
  private int timersSet;
  private int folders;

  /** Small, so that ordinary test messages are written in fragments too. */
  int fragmentBytes = 300;

  private record Timer(long dueMs, int order, Runnable task) {}

  World(Path root, long seed) {
    this.root = root;
    random = new Random(seed);
  }

  /** The seed of a run: the property postern.seed if that is set, and otherwise a fixed one. */
  static long seed(String test) {
    long seed = Long.getLong("postern.seed", 1);
    System.out.println(test + " starts from -Dpostern.seed=" + seed);
    return seed;
  }

  /** Starts a queue manager, which others reach with its name as the host. */
  Node start(String name, long cacheBytes) {
    return start(name, cacheBytes, Hardware.AMPLE);
  }

  Node start(String name, long cacheBytes, Hardware hardware) {
    Node node = new Node(this, name, cacheBytes, hardware);
    nodes.add(node);
    node.restartFrom(newFolder());
    return node;
  }

  Path newFolder() {
    return root.resolve("folder" + folders++);
  }

  void count(String event) {
    tally.merge(event, 1, Integer::sum);
  }

  UUID newId() {
    return new UUID(random.nextLong(), random.nextLong());
  }

  /** Sets a client's timer. */
  void after(long delayMs, Runnable task) {
    timers.add(new Timer(nowMs + delayMs, timersSet++, task));
  }

  private long nextTimerMs() {
    return timers.isEmpty() ? Long.MAX_VALUE : timers.element().dueMs();
  }

  /** Every single thing that could happen next, short of a fault or the passing of time. */
  List<Runnable> choices() {
    List<Runnable> choices = new ArrayList<>();
    wires.removeIf(Wire::isOver);
    wires.forEach(wire -> wire.addChoices(choices));
    nodes.forEach(node -> node.addChoices(choices));
    if (nextTimerMs() <= nowMs) {
      choices.add(() -> timers.remove().task().run());
    }
    return choices;
  }

  /** Makes one thing happen, if anything can. */
  boolean step() {
    List<Runnable> choices = choices();
    if (!choices.isEmpty()) {
      choices.get(random.nextInt(choices.size())).run();
      afterStep.run();
    }
    return !choices.isEmpty();
  }

  /**
   * Runs until only a timer can change anything. No time passes, unless a write batch is being kept
   * open. A core that never rests fails the test.
   */
  void settle() {
    for (int steps = 0; step() || tickForOpenBatch(); steps++) {
      if (steps > 200_000) {
        throw new AssertionError("The queue managers never come to rest");
      }
    }
  }

  boolean tickForOpenBatch() {
    boolean open = nodes.stream().anyMatch(Node::keepsBatchOpen);
    nowMs += open ? 1 : 0;
    return open;
  }

  /** Lets time pass, and stops for each timer on the way. */
  void pass(long ms) {
    long endMs = nowMs + ms;
    settle();
    while (nowMs < endMs) {
      nowMs =
          nodes.stream()
              .mapToLong(Node::nextTurnMs)
              .reduce(Math.min(endMs, nextTimerMs()), Math::min);
      settle();
    }
  }

  @Override
  public void close() {
    nodes.forEach(Node::kill);
  }

  static void delete(Path folder) {
    try (Stream<Path> paths = Files.walk(folder)) {
      for (Path path : paths.sorted(Comparator.reverseOrder()).toList()) {
        Files.delete(path);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
