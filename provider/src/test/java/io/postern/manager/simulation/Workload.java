package io.postern.manager.simulation;

import io.postern.manager.catalog.Catalog;
import io.postern.manager.definition.ObjectType;
import io.postern.manager.simulation.Application.Style;
import io.postern.transport.message.Address;
import io.postern.transport.message.PropertyNames;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;

/** One seeded run: a queue manager, its applications, their faults, and the checks. */
final class Workload implements AutoCloseable {
  static final String SHARED = "SHARED";
  static final String SOLE = "SOLE";
  static final String BACKOUT = "BACKOUT";
  static final String IDLE = "IDLE";

  /** Where reports go. Nobody reads it, and it is cleared now and then. */
  static final String REPORTS = "REPORTS";

  /** {@linkplain #withCopies With copies}, it takes SOLE's stream. */
  static final String AUDIT = "AUDIT";

  /** With copies, a SUB puts the publications on it. It keeps non-persistent ones too. */
  static final String FED = "FED";

  static final List<String> SUBSCRIPTIONS = List.of("S1", "S2");
  static final int THRESHOLD = 2;
  static final int CACHE_BYTES = 1500;
  static final int LONGEST_BODY_BYTES = 30_000;
  static final int KEY_WINDOW_SECONDS = 999_999_999;
  static final long DAY_MS = 86_400_000;

  /** How long consumers may take to drain, which is several times any timeout that they meet. */
  private static final int DRAIN_MS = 60_000;

  final World world;
  final Node node;
  private final History history;
  private final Random random;
  private final List<Application> clients = new ArrayList<>();
  private final long seed;
  private Faults faults = Faults.NONE;
  private List<String> segmentsAtLastSync = List.of();
  private int restartsHeardOf;
  private Browser browser;

  /**
   * How often things go wrong, each as one time in so many, or zero for never.
   *
   * @param inspection of the disk's moments, at which a power cut's image is recovered aside
   * @param powerCut of the disk's moments, and of ten times as many other steps
   * @param lostTransport of the steps
   * @param clockStep of the steps, at which the wall clock is set forward or back
   * @param slowClient of the steps, at which a client stops reading or consuming, or goes on again
   */
  record Faults(int inspection, int powerCut, int lostTransport, int clockStep, int slowClient) {
    static final Faults NONE = new Faults(0, 0, 0, 0, 0);
  }

  /** Starts a queue manager, as {@link World#start} does. */
  interface Starter {
    Node start(World world, String name, long cacheBytes, Hardware hardware);
  }

  Workload(Path folder, long seed, Hardware hardware) {
    this(folder, seed, hardware, World::start);
  }

  Workload(Path folder, long seed, Hardware hardware, Starter starter) {
    world = new World(folder, seed);
    random = world.random;
    this.seed = seed;
    if (hardware.isCramped()) {
      // As in production, the budget alone decides these two.
      world.fragmentBytes = (int) (hardware.budgetBytes() / 256);
    }
    node =
        starter.start(
            world, "QM1", hardware.isCramped() ? hardware.budgetBytes() : CACHE_BYTES, hardware);
    history = new History(node::nowMs);
    node.define(
        ObjectType.QMODEL,
        "SYSTEM.DURABLE.MODEL.QUEUE",
        "BOTHRESH=0",
        "RDLVDLY=5",
        "RDLVMAX=20",
        "RDLVSEQ=STRICT");
    world.settle();
    history.invariants.forEach(invariant -> invariant.started(node));
    node.define(ObjectType.QLOCAL, SHARED, "BOTHRESH=" + THRESHOLD, "BOQNAME=" + BACKOUT);
    node.define(ObjectType.QLOCAL, SOLE, "BOTHRESH=0", "RDLVDLY=10", "RDLVMAX=50");
    node.define(ObjectType.QLOCAL, BACKOUT, "BOTHRESH=0", "RDLVDLY=0");
    node.define(ObjectType.QLOCAL, IDLE);
    node.define(ObjectType.QLOCAL, REPORTS);
    add(SHARED, "");
    add(SHARED, seed % 2 == 0 ? "even" : "JMSCorrelationID = 'c0'");
    add(SOLE, "");
    add(BACKOUT, "");
    SUBSCRIPTIONS.forEach(name -> add(name, ""));
    // Its times keep the optional columns of the slots in memory, so no restart frees their room.
    Draft parked = Draft.to(IDLE, 0);
    parked.deliveryTime = node.nowMs();
    parked.expiration = Long.MAX_VALUE;
    History.Unit unit = history.begin(-1);
    history.sent(parked, unit, 0);
    new Program(node).send(parked).leave();
    unit.state = History.State.COMMITTED;
    node.atDiskMoment = this::atDiskMoment;
    world.afterStep = this::afterStep;
  }

  /** Adds a streaming queue and a SUB, each with a consumer. */
  Workload withCopies() {
    node.define(ObjectType.QLOCAL, AUDIT, "BOTHRESH=0", "RDLVDLY=10", "RDLVMAX=50");
    node.define(ObjectType.QLOCAL, FED, "BOTHRESH=0", "RDLVDLY=10", "RDLVMAX=50", "NPMCLASS=HIGH");
    node.define(ObjectType.QLOCAL, SOLE, "STREAMQ=" + AUDIT, "STRMQOS=MUSTDUP");
    node.define(ObjectType.SUB, FED, "TOPICSTR=news/#", "DEST=" + FED);
    world.settle();
    history.hasCopies = true;
    add(AUDIT, "");
    add(FED, "");
    return this;
  }

  /** Gives every message a duplicate id, for a window that no step of the clock ends. */
  Workload withKeys() {
    String window = "DUPWIN=" + KEY_WINDOW_SECONDS;
    Stream.of(SHARED, SOLE).forEach(queue -> node.define(ObjectType.QLOCAL, queue, window));
    node.define(ObjectType.TOPIC, "NEWS", "TOPICSTR=news", window);
    world.settle();
    history.keys = new Keys(world);
    return this;
  }

  private void add(String place, String selector) {
    // The seed moves the styles along, so that each place meets every one.
    Style style = Style.values()[Math.floorMod(seed + clients.size(), Style.values().length)];
    clients.add(new Application(clients.size(), node, history, place, selector, style));
  }

  static Draft draft(int number, Node node) {
    Random random = node.world.random;
    long nowMs = node.nowMs();
    Address to =
        switch (random.nextInt(5)) {
          case 0 -> Address.topic("news/today");
          case 1 -> Address.queue(SOLE);
          default -> Address.queue(SHARED);
        };
    Draft draft =
        new Draft(number, to)
            .with("even", number % 2 == 0)
            .priority(random.nextInt(4) == 0 ? 7 : 4);
    draft.persistent = random.nextInt(4) > 0;
    draft.bodyBytes = random.nextInt(20) == 0 ? 2000 : random.nextInt(200);
    if (node.hardware.isCramped() && random.nextInt(4) == 0) {
      draft.bodyBytes = random.nextInt(random.nextInt(3) == 0 ? LONGEST_BODY_BYTES : 5000);
    }
    draft.expiration = random.nextInt(10) == 0 ? nowMs + spanMs(random) : 0;
    draft.deliveryTime = random.nextInt(10) == 0 ? nowMs + random.nextInt(200) : 0;
    if (node.hardware.isCramped() && random.nextInt(8) == 0) {
      // Each quotes the whole message.
      draft.with("JMS_IBM_Report_COD", 7 << 11).with("JMS_IBM_Report_Expiration", 7 << 21);
      draft.replyTo = Address.queue(REPORTS);
    }
    // A group that is pinned to the consumer with a selector must hold only what that selects.
    return to.name().equals(SHARED) && random.nextInt(3) == 0
        ? draft.with(PropertyNames.GROUP_ID, "g" + number % 4)
        : draft;
  }

  /** A moment, or up to two days. */
  private static long spanMs(Random random) {
    return random.nextBoolean() ? random.nextInt(100) : random.nextLong(2 * DAY_MS);
  }

  void run(int steps, Faults wanted) {
    faults = wanted;
    for (int step = 1; step <= steps; step++) {
      step();
      world.nowMs += oneIn(20) ? random.nextInt(10) : 0;
      if (step % 1000 == 0) {
        rest();
        faults = wanted;
      }
    }
    faults = Faults.NONE;
    drain();
    empty();
  }

  /**
   * Without power cuts, since each start could begin a pass of reclaiming that the next cut ends.
   */
  private void rest() {
    faults = new Faults(faults.inspection(), 0, 0, 0, 0);
    endStalls();
    node.heal();
    clearReports();
    world.settle();
    history.invariants.forEach(invariant -> invariant.rested(node));
  }

  private void step() {
    if (oneIn(faults.lostTransport())) {
      anyClient().client.loseTransport();
    } else if (oneIn(10 * faults.powerCut())) {
      world.count("cut between syncs");
      node.cutPower();
      afterStep();
    } else if (oneIn(faults.clockStep())) {
      stepWallClock(random.nextBoolean() ? spanMs(random) : -spanMs(random));
    } else if (oneIn(faults.slowClient())) {
      Application client = anyClient();
      client.client.stall(oneIn(4));
      client.neglectsQueue = oneIn(2);
    } else if (oneIn(3 * faults.slowClient())) {
      endBrowsing();
      browser = new Browser(node, history, oneIn(2));
    } else if (oneIn(4) || !world.step()) {
      anyClient().act(false);
    }
  }

  private void afterStep() {
    if (node.restarts > restartsHeardOf) {
      // The history could not place a delivery that was read after the next run had repeated it.
      restartsHeardOf = node.restarts;
      endStalls();
      clients.forEach(one -> one.client.catchUp());
      if (!node.core().log().journal().hasRoomFor(LONGEST_BODY_BYTES)) {
        world.count("restarted on a full disk");
      }
    }
    history.invariants.forEach(invariant -> invariant.stepped(node));
  }

  /** A real transport closes a stalled socket that holds memory for which others wait. */
  private void endStalls() {
    clients.forEach(one -> one.client.stall(false));
    endBrowsing();
  }

  private void endBrowsing() {
    if (browser != null) {
      browser.die();
      browser = null;
    }
  }

  private void clearReports() {
    Catalog catalog = node.core().catalog();
    if (node.depth(REPORTS) > 0) {
      world.count("reports cleared");
      node.runInCore(() -> catalog.clear(catalog.find(ObjectType.QLOCAL, REPORTS)));
    }
  }

  private void stepWallClock(long ms) {
    world.count(ms < 0 ? "clock set back" : "clock set forward");
    history.noteWallClock();
    node.stepWallClock(ms);
  }

  /** First with the clock set back, which must hold up nothing but messages that are not due. */
  private void drain() {
    endStalls();
    stepWallClock(-DAY_MS);
    consumeAll();
    history.invariants.forEach(invariant -> invariant.consumed(history, clients));
    long lastDueMs =
        history.copies.values().stream()
            .mapToLong(copy -> copy.draft.deliveryTime)
            .max()
            .orElseThrow();
    stepWallClock(Math.max(0, lastDueMs - node.nowMs()));
    consumeAll();
    clearReports();
    world.settle();
    history.invariants.forEach(invariant -> invariant.drained(history, node));
    inspect();
    world.tally.put("bodies read back", node.reads);
  }

  private void consumeAll() {
    long endMs = world.nowMs + DRAIN_MS;
    // For 2 s after the wall clock is set back, a client may still take a message for expired.
    for (int quiet = 0; quiet < 12 && world.nowMs < endMs; ) {
      int before = history.units.size();
      for (int round = 0; round < 8; round++) {
        clients.forEach(client -> client.act(true));
        world.settle();
      }
      boolean idle = clients.stream().allMatch(Application::isIdle);
      world.pass(200);
      quiet = idle && history.units.size() == before ? quiet + 1 : 0;
    }
  }

  /** Shows that the room is back, and then takes away all that the run has made. */
  private void empty() {
    Draft longest = Draft.to(IDLE, ++history.messages);
    longest.bodyBytes = LONGEST_BODY_BYTES;
    clients.forEach(Application::leave);
    world.settle();
    Program program = new Program(node);
    SUBSCRIPTIONS.forEach(program::unsubscribe);
    Stream.of(SHARED, SOLE, BACKOUT, REPORTS).forEach(this::delete);
    if (history.hasCopies) {
      Catalog catalog = node.core().catalog();
      node.runInCore(() -> catalog.delete(catalog.find(ObjectType.SUB, FED), false));
      Stream.of(AUDIT, FED).forEach(this::delete);
    }
    if (history.keys != null) {
      Catalog catalog = node.core().catalog();
      node.runInCore(() -> catalog.delete(catalog.find(ObjectType.TOPIC, "NEWS"), false));
      stepWallClock(2000L * KEY_WINDOW_SECONDS);
      world.pass(3000);
    }
    program.send(longest).leave();
    delete(IDLE);
    world.pass(1000);
    history.invariants.forEach(invariant -> invariant.emptied(node));
  }

  private void delete(String queue) {
    Catalog catalog = node.core().catalog();
    node.runInCore(() -> catalog.delete(catalog.find(ObjectType.QLOCAL, queue), true));
  }

  private void atDiskMoment() {
    List<String> segments = segments();
    String during =
        segmentsAtLastSync.isEmpty() || segments.equals(segmentsAtLastSync)
            ? "in a sync"
            : segments.containsAll(segmentsAtLastSync) ? "in a roll" : "in reclaiming";
    segmentsAtLastSync = segments;
    boolean rare = !during.equals("in a sync");
    if (oneIn(faults.inspection())) {
      world.count("inspected " + during);
      inspect();
    }
    if (oneIn(rare ? faults.powerCut() / 8 : faults.powerCut())) {
      world.count("cut " + during);
      segmentsAtLastSync = List.of();
      node.cutPowerMidStep();
    }
  }

  private List<String> segments() {
    return Stream.of(node.folder().toFile().list())
        .filter(name -> Character.isDigit(name.charAt(0)))
        .sorted()
        .toList();
  }

  private void inspect() {
    clients.forEach(one -> one.client.catchUp());
    Snapshot snapshot = Snapshot.recover(node);
    history.invariants.forEach(invariant -> invariant.recovered(history, snapshot));
  }

  private Application anyClient() {
    return clients.get(random.nextInt(clients.size()));
  }

  private boolean oneIn(int times) {
    return times > 0 && random.nextInt(times) == 0;
  }

  @Override
  public void close() {
    world.close();
  }
}
