package io.postern.manager.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.postern.manager.core.Core;
import io.postern.manager.core.CoreSettings;
import io.postern.manager.definition.Attribute;
import io.postern.manager.definition.Definition;
import io.postern.manager.definition.ObjectType;
import io.postern.manager.security.StopSwitch;
import io.postern.manager.state.DurableState;
import io.postern.manager.turn.Host;
import io.postern.store.Journal;
import io.postern.store.SimulatedDisk;
import io.postern.store.SteppedJournal;
import io.postern.transport.Reason;
import io.postern.transport.Refusal;
import io.postern.transport.memory.MemoryBudget;
import io.postern.transport.memory.MemoryUse;
import io.postern.transport.net.Transport;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.function.Consumer;
import java.util.function.Function;

/** A queue manager's core on the real journal, and the machine that it runs on. */
class Node implements Host, Journal.JournalListener {
  /** Two parts of guarantee 9, which hold in every test. */
  static final String THE_CORE_NEVER_THROWS = "TheCoreNeverThrows";

  static final String STARTS_AGAIN_IN_THE_SAME_LIMITS = "StartsAgainInTheSameLimits";

  final World world;
  final String name;
  final Hardware hardware;
  int reads;
  int restarts;

  /** Runs at each sync and deletion of the journal. */
  Runnable atDiskMoment = () -> {};

  final long cacheBytes;
  final List<Runnable> callbacks = new ArrayList<>();
  private boolean syncs = true;
  private Path folder;
  private SimulatedDisk disk;
  private SteppedJournal journal;
  Core core;
  private Path cutImage;
  private boolean diskBusy;
  private boolean inTurn;
  private long nextTurnMs;
  private long wallClockErrorMs;

  Node(World world, String name, long cacheBytes, Hardware hardware) {
    this.world = world;
    this.hardware = hardware;
    this.name = name;
    this.cacheBytes = cacheBytes;
  }

  Core core() {
    return core;
  }

  MemoryBudget budget() {
    return core.log().budget();
  }

  Map<MemoryUse, Long> memoryInUse() {
    Map<MemoryUse, Long> bytes = new EnumMap<>(MemoryUse.class);
    for (MemoryUse use : MemoryUse.values()) {
      bytes.put(use, budget().usedBytes(use));
    }
    return bytes;
  }

  long usedDiskBytes() {
    return disk.usedBytes();
  }

  SimulatedDisk disk() {
    return disk;
  }

  Path folder() {
    return folder;
  }

  void takeOutSyncs() {
    syncs = false;
    disk.ignoreFileSyncs();
  }

  /** Defines or alters an object. Attributes are written as {@code MAXDEPTH=5}. */
  void define(ObjectType type, String object, String... attributes) {
    Definition old = core().catalog().find(type, object);
    Definition definition = old != null ? old : Definition.of(type, object);
    for (String attribute : attributes) {
      String[] parts = attribute.split("=", 2);
      definition = definition.with(Attribute.named(parts[0]), parts[1]);
    }
    core().catalog().define(definition.check());
    stir();
  }

  int depth(String queue) {
    return core().catalog().localQueue(queue).depth();
  }

  boolean isListening() {
    return core != null;
  }

  Transport.Listener accept(Transport transport) {
    return core.accept(transport);
  }

  /** Whether a core that ran here has been followed by one on another machine. */
  boolean isSuperseded(Core earlier) {
    return false;
  }

  /** Ends the faults that last. */
  void heal() {}

  Wire connect(Node caller, Function<Transport, Transport.Listener> listeners) {
    Wire wire = new Wire(caller, this, listeners);
    world.wires.add(wire);
    return wire;
  }

  /** Asks for a turn. */
  void stir() {
    nextTurnMs = 0;
  }

  long nextTurnMs() {
    return core == null ? Long.MAX_VALUE : nextTurnMs;
  }

  void addChoices(List<Runnable> choices) {
    if (nextTurnMs() <= world.nowMs) {
      choices.add(this::turn);
    }
    if (diskBusy) {
      choices.add(this::work);
    }
    if (!callbacks.isEmpty()) {
      choices.add(() -> runInCore(callbacks.remove(0)));
    }
  }

  /** Gives the core some input, which a turn then follows. */
  void runInCore(Runnable input) {
    stir();
    check(THE_CORE_NEVER_THROWS, input);
  }

  static void check(String invariant, Runnable work) {
    try {
      work.run();
    } catch (RuntimeException e) {
      throw new AssertionError(invariant + ": " + e, e);
    }
  }

  void turn() {
    check(THE_CORE_NEVER_THROWS, this::turnCore);
    diskBusy = true;
    restartIfCut();
  }

  private void turnCore() {
    nextTurnMs = Long.MAX_VALUE;
    inTurn = true;
    long sleepMs = core.turn();
    inTurn = false;
    if (keepsBatchOpen()) {
      world.count("group kept open");
      sleepMs = Math.min(sleepMs, (core.submitWaitNs() + 999_999) / 1_000_000);
    }
    if (sleepMs != Long.MAX_VALUE) {
      nextTurnMs = Math.min(nextTurnMs, world.nowMs + sleepMs);
    }
  }

  /** Whether the core is putting off a commit, so that more sessions can share its sync. */
  boolean keepsBatchOpen() {
    return core != null && core.submitWaitNs() != Long.MAX_VALUE;
  }

  /** Gives the journal's thread one step. */
  void work() {
    check(THE_CORE_NEVER_THROWS, () -> diskBusy = stepJournal());
    restartIfCut();
  }

  /** Where syncs overlap, a step begins one or ends any of those in flight. */
  private boolean stepJournal() {
    int inFlight = journal.syncsInFlight();
    if (inFlight == 0 && journal.journal().syncDepth() == 1) {
      return journal.step();
    }
    if ((inFlight == 0 || world.random.nextBoolean()) && journal.beginSync()) {
      if (inFlight > 0) {
        world.count("syncs overlapped");
      }
      return true;
    }
    if (inFlight > 0) {
      journal.finishSync(world.random.nextInt(inFlight));
    }
    return inFlight > 0;
  }

  private void restartIfCut() {
    if (cutImage != null) {
      restartFrom(cutImage);
    }
  }

  /** What a power cut would leave now. The queue manager runs on. */
  Path image() {
    Path image = world.newFolder();
    disk.powerCut(image, world.random);
    return image;
  }

  void cutPower() {
    restartFrom(image());
  }

  /** Cuts the power at a moment of the disk. The restart follows the step or turn that it is in. */
  void cutPowerMidStep() {
    cutImage = image();
    disk.kill();
  }

  void kill() {
    if (core != null) {
      atDiskMoment(() -> {});
      journal.kill();
      World.delete(folder);
      world.wires.forEach(wire -> wire.lose(this, world.random));
      callbacks.clear();
      core = null;
      diskBusy = false;
      restarts++;
    }
  }

  private void atDiskMoment(Runnable observer) {
    disk.observe(observer);
  }

  void restartFrom(Path image) {
    kill();
    cutImage = null;
    folder = image;
    check(STARTS_AGAIN_IN_THE_SAME_LIMITS, this::boot);
  }

  private void boot() {
    try {
      disk = new SimulatedDisk(folder);
      hardware.applyTo(disk);
      journal = disk.open();
      MemoryBudget budget = new MemoryBudget(hardware.budgetBytes());
      budget.onChange(this::stir);
      core =
          new Core(
              DurableState.load(journal.journal(), this),
              journal.journal(),
              this,
              new CoreSettings(
                  name,
                  false,
                  "token",
                  budget,
                  cacheBytes,
                  world.fragmentBytes,
                  null,
                  new StopSwitch()));
      core.activate();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    assertThat(callbacks).as("work begun before the core has its thread").isEmpty();
    turn();
    journal.settle();
    if (!syncs) {
      disk.ignoreFileSyncs();
    }
    atDiskMoment(() -> atDiskMoment.run());
  }

  @Override
  public void advanced() {
    if (inTurn) {
      world.count("group forced by the core");
    }
    stir();
  }

  @Override
  public void failed(Throwable cause) {
    if (cause instanceof AssertionError broken) {
      throw broken;
    } else if (cutImage == null) {
      throw new IllegalStateException("The journal failed", cause);
    }
  }

  @Override
  public long nowMs() {
    return world.nowMs + wallClockErrorMs;
  }

  @Override
  public long nowNs() {
    return world.nowMs * 1_000_000;
  }

  /** Sets its wall clock forward or back. The monotonic clock runs on. */
  void stepWallClock(long ms) {
    wallClockErrorMs += ms;
  }

  @Override
  public UUID newId() {
    return world.newId();
  }

  @Override
  public <T> void read(Callable<T> work, Consumer<T> then) {
    reads++;
    compute(work, then);
  }

  @Override
  public <T> void compute(Callable<T> work, Consumer<T> then) {
    callbacks.add(() -> then.accept(call(work)));
  }

  private static <T> T call(Callable<T> work) {
    try {
      return work.call();
    } catch (Exception e) {
      throw new IllegalStateException("Work off the core's thread failed", e);
    }
  }

  @Override
  public void connect(
      InetSocketAddress address,
      PartnerTls tls,
      Function<Transport, Transport.Listener> listeners,
      Consumer<Refusal> failed) {
    callbacks.add(
        () ->
            world.nodes.stream()
                .filter(node -> node.name.equals(address.getHostString()) && node.isListening())
                .findFirst()
                .ifPresentOrElse(
                    node -> node.connect(this, listeners),
                    () -> failed.accept(Reason.HOST_NOT_AVAILABLE.because("Nobody is there"))));
  }
}
