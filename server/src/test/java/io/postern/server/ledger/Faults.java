package io.postern.server.ledger;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;

/**
 * What can befall a {@link Site}. Where a majority is left, the load must go on during the fault.
 */
final class Faults {
  enum Kind {
    KILL,
    STOP,
    PAUSE,
    CUT_OFF_FROM_REPLICAS,
    CUT_OFF_FROM_ALL,
    UNHEARD,
    DEAF,
    ONE_LINK_CUT,
    TORN_LOG,
    EMPTIED_DISK,
    FULL_DISK,
    FULL_DISK_AT_START,
    ALL_KILLED,
    FOLLOWERS_KILLED,
    FOLLOWERS_PAUSED,
    ALL_CUT_OFF,
    PARTNER_KILLED
  }

  private final Site site;
  private final Load load;
  private final Random random;

  Faults(Site site, Load load, Random random) {
    this.site = site;
    this.load = load;
    this.random = random;
  }

  /** Every kind that is possible here, equally often, in a random order. */
  List<Kind> plan(int count) {
    List<Kind> kinds = new ArrayList<>(List.of(Kind.values()));
    if (!site.machines.get(0).canFill()) {
      System.out.println("No disk is filled, since none can be mounted");
      kinds.removeAll(List.of(Kind.FULL_DISK, Kind.FULL_DISK_AT_START));
    }
    List<Kind> plan = new ArrayList<>();
    while (plan.size() < count) {
      Collections.shuffle(kinds, random);
      plan.addAll(kinds);
    }
    return plan.subList(0, count);
  }

  /** Strikes, and then mends. The victim is the leader two times in three. */
  String inflict(Kind kind) throws Exception {
    Machine leader = site.leader();
    Machine victim =
        random.nextInt(3) > 0 ? leader : site.othersThan(leader).get(random.nextInt(2));
    long promotions = site.promotions();
    Thread.sleep(random.nextInt(100));
    switch (kind) {
      case ALL_KILLED, FOLLOWERS_KILLED, FOLLOWERS_PAUSED, ALL_CUT_OFF ->
          takeMajority(kind, leader);
      default -> {
        spareMajority(kind, victim);
        // Some are mended before the victim's own timeouts have passed, and some after.
        long mendAtNs = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(random.nextInt(3000));
        load.awaitProgress();
        load.awaitThat("the time to mend", () -> System.nanoTime() - mendAtNs > 0);
      }
    }
    mend(kind);
    if (kind == Kind.EMPTIED_DISK) {
      load.awaitThat("the emptied replica's vote", () -> site.promotions() > promotions);
    }
    load.awaitProgress();
    return "replica " + victim.number + ", while " + leader.number + " led";
  }

  private void spareMajority(Kind kind, Machine victim) throws IOException {
    Network network = site.network;
    List<Machine> others = site.othersThan(victim);
    switch (kind) {
      case STOP -> victim.stop();
      case PAUSE -> victim.signal("STOP");
      case CUT_OFF_FROM_REPLICAS ->
          others.forEach(other -> network.cut(victim.number, other.number));
      case CUT_OFF_FROM_ALL -> {
        others.forEach(other -> network.cut(victim.number, other.number));
        network.cut(victim.number, Network.CLIENTS);
      }
      case UNHEARD -> others.forEach(other -> network.block(victim.number, other.number));
      case DEAF -> others.forEach(other -> network.block(other.number, victim.number));
      case ONE_LINK_CUT -> network.cut(victim.number, others.get(random.nextInt(2)).number);
      case FULL_DISK -> victim.fillDisk();
      case PARTNER_KILLED -> site.partner.restart();
      default -> kill(kind, victim);
    }
  }

  private void kill(Kind kind, Machine victim) throws IOException {
    victim.kill();
    if (kind == Kind.TORN_LOG) {
      victim.tearLog(random);
    } else if (kind == Kind.EMPTIED_DISK) {
      victim.emptyDisk();
    } else if (kind == Kind.FULL_DISK_AT_START) {
      victim.fillDisk();
      victim.launch();
      victim.server.awaitReady();
    }
  }

  private void takeMajority(Kind kind, Machine leader) throws Exception {
    List<Machine> followers = site.othersThan(leader);
    switch (kind) {
      case FOLLOWERS_KILLED -> followers.forEach(Machine::kill);
      case FOLLOWERS_PAUSED -> followers.forEach(follower -> follower.signal("STOP"));
      case ALL_CUT_OFF -> IntStream.range(0, 3).forEach(i -> site.network.cut(i, (i + 1) % 3));
      default -> {
        site.machines.parallelStream().forEach(Machine::kill);
        site.machines.get(random.nextInt(3)).tearLog(random);
        return;
      }
    }
    load.assertNothingIsConfirmed();
  }

  private void mend(Kind kind) throws IOException {
    site.network.heal();
    for (Machine machine : site.machines) {
      machine.freeDisk();
      machine.launch();
      if (kind == Kind.PAUSE || kind == Kind.FOLLOWERS_PAUSED) {
        machine.signal("CONT");
      }
    }
    site.machines.forEach(machine -> machine.server.awaitReady());
  }
}
