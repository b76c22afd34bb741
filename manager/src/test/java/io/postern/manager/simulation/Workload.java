package io.postern.manager.simulation;

import io.postern.manager.definition.ObjectType;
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
  static final List<String> SUBSCRIPTIONS = List.of("S1", "S2");
  static final int THRESHOLD = 2;
  static final int CACHE_BYTES = 1500;

  final History history = new History();
  final Node node;
  private final World world;
  private final Random random;
  private final List<Application> clients = new ArrayList<>();
  private Faults faults = new Faults(0, 0, 0);
  private List<String> segmentsAtLastSync = List.of();

  /**
   * How often things go wrong, each as one time in so many, or zero for never.
   *
   * @param inspection of the disk's moments, at which a power cut's image is recovered aside
   * @param powerCut of the disk's moments, and of ten times as many other steps
   * @param lostLink of the steps
   */
  record Faults(int inspection, int powerCut, int lostLink) {}

  Workload(Path folder, long seed) {
    world = new World(folder, seed);
    random = world.random;
    node = world.start("QM1", CACHE_BYTES);
    node.define(ObjectType.QLOCAL, SHARED, "BOTHRESH=" + THRESHOLD, "BOQNAME=" + BACKOUT);
    node.define(ObjectType.QLOCAL, SOLE, "BOTHRESH=0", "RDLVDLY=10", "RDLVMAX=50");
    node.define(ObjectType.QLOCAL, BACKOUT, "BOTHRESH=0", "RDLVDLY=0");
    node.define(ObjectType.QLOCAL, IDLE);
    node.define(
        ObjectType.QMODEL,
        "SYSTEM.DURABLE.MODEL.QUEUE",
        "BOTHRESH=0",
        "RDLVDLY=5",
        "RDLVMAX=20",
        "RDLVSEQ=STRICT");
    add(SHARED, "");
    add(SHARED, seed % 2 == 0 ? "even" : "JMSCorrelationID = 'c0'");
    add(SOLE, "");
    add(BACKOUT, "");
    SUBSCRIPTIONS.forEach(name -> add(name, ""));
    clients.forEach(client -> client.act(true));
    History.Unit idle = history.begin(-1);
    Draft draft = Draft.to(IDLE, 0);
    history.sent(draft, idle, 0);
    new Program(node).send(draft);
    idle.state = History.State.COMMITTED;
    node.atDiskMoment = this::atDiskMoment;
  }

  private void add(String place, String selector) {
    clients.add(new Application(clients.size(), node, history, place, selector));
  }

  static Draft draft(int number, Random random, long nowMs) {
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
    draft.expiration = random.nextInt(10) == 0 ? nowMs + random.nextInt(100) : 0;
    draft.deliveryTime = random.nextInt(10) == 0 ? nowMs + random.nextInt(200) : 0;
    // A group that is pinned to the consumer with a selector must hold only what that selects.
    return to.name().equals(SHARED) && random.nextInt(3) == 0
        ? draft.with(PropertyNames.GROUP_ID, "g" + number % 4)
        : draft;
  }

  void run(int steps, Faults wanted) {
    faults = wanted;
    for (int step = 1; step <= steps; step++) {
      if (oneIn(faults.lostLink())) {
        anyClient().loseLink();
      } else if (oneIn(10 * faults.powerCut())) {
        history.count("cut between syncs");
        node.cutPower();
      } else if (oneIn(4) || !world.step()) {
        anyClient().act(false);
      }
      world.nowMs += oneIn(20) ? random.nextInt(10) : 0;
      if (step % 1000 == 0) {
        world.settle();
        history.invariants.forEach(invariant -> invariant.rested(node));
      }
    }
    drain();
  }

  private void drain() {
    faults = new Faults(0, 0, 0);
    for (int quiet = 0; quiet < 8; quiet++) {
      int before = history.units.size();
      clients.forEach(client -> client.act(true));
      world.pass(200);
      quiet = history.units.size() == before ? quiet : 0;
    }
    history.invariants.forEach(invariant -> invariant.drained(history, node));
    inspect();
    history.tally.put("bodies read back", node.reads);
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
      history.count("inspected " + during);
      inspect();
    }
    if (oneIn(rare ? faults.powerCut() / 8 : faults.powerCut())) {
      history.count("cut " + during);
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
    clients.forEach(Application::catchUp);
    Snapshot snapshot = Snapshot.recover(node.image(), node.name, world.nowMs);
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
