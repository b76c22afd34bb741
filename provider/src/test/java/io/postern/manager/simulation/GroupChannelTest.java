package io.postern.manager.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.postern.manager.definition.ObjectType;
import io.postern.manager.simulation.GroupNode.Safeguard;
import io.postern.transport.message.Address;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Two groups with a channel each way, while the leaders of both change. */
class GroupChannelTest {
  private static final int ROUNDS = 6;
  private static final int MESSAGES = 12;

  @TempDir Path folder;

  @Test
  void deliversOnceAndInOrderBothWays() {
    assertThat(storm(World.seed("group channels")))
        .containsKey("fault while a channel was at work");
  }

  @Test
  @Tag("long")
  void survivesManyStorms() {
    long seed = World.seed("long group channels") + 100;
    LongStream.range(seed, seed + Integer.getInteger("postern.runs", 15)).forEach(this::storm);
  }

  static void join(Node from, Node to) {
    to.define(ObjectType.CHANNEL, "IN." + to.name, "CHLTYPE=RCVR");
    to.define(ObjectType.QLOCAL, Network.TARGET);
    from.world.settle();
    from.define(ObjectType.QLOCAL, to.name, "USAGE=XMITQ");
    from.define(
        ObjectType.CHANNEL,
        "IN." + to.name,
        "CHLTYPE=SDR",
        "CONNAME=" + to.name,
        "XMITQ=" + to.name,
        "BATCHSZ=3");
  }

  static Draft draft(int number, Node to) {
    return new Draft(number, Address.queue(Network.TARGET).at(to.name));
  }

  Map<String, Integer> storm(long seed) {
    try (World world = new World(folder.resolve("seed" + seed), seed)) {
      GroupNode east = new GroupNode(world, "EAST", 1500, Hardware.AMPLE, Safeguard.NONE);
      GroupNode west = new GroupNode(world, "WEST", 1500, Hardware.AMPLE, Safeguard.NONE);
      join(east, west);
      join(west, east);
      world.settle();
      for (int round = 0; round < ROUNDS; round++) {
        load(east, west, round);
        load(west, east, round);
        setSender(east, west, true);
        setSender(west, east, true);
        shake(world, List.of(east, west));
      }
      world.pass(120_000);
      for (GroupNode group : List.of(east, west)) {
        assertThat(Program.numbersOn(group, Network.TARGET))
            .as("seed %s, at %s", seed, group.name)
            .isEqualTo(Network.numbers(1, ROUNDS * MESSAGES));
        assertThat(group.depth(group == east ? west.name : east.name)).isZero();
        new ReplicasAgree().rested(group);
      }
      return world.tally;
    }
  }

  /** Puts confirmed messages on the transmission queue, some of them long. */
  private static void load(GroupNode from, GroupNode to, int round) {
    setSender(from, to, false);
    Program program = new Program(from);
    for (int i = 1; i <= MESSAGES; i++) {
      Draft draft = draft(round * MESSAGES + i, to);
      draft.bodyBytes = from.world.random.nextInt(8) == 0 ? 2000 : 20;
      program.send(draft);
    }
    program.leave();
  }

  private static void setSender(GroupNode from, GroupNode to, boolean running) {
    var sender = from.core().catalog().find(ObjectType.CHANNEL, "IN." + to.name);
    var channels = from.core().channels();
    from.runInCore(running ? () -> channels.start(sender) : () -> channels.stop(sender));
  }

  private static void shake(World world, List<GroupNode> groups) {
    Random random = world.random;
    // A start that was not yet committed could be lost.
    while (groups.stream().anyMatch(GroupChannelTest::hasUncommitted)) {
      assertThat(world.step() || world.tickForOpenBatch()).isTrue();
    }
    for (int step = 0; step < 1000; step++) {
      int choice = random.nextInt(300);
      List<Wire> channels = world.wires.stream().filter(Wire::isChannel).toList();
      if (choice < 2) {
        if (!channels.isEmpty() && groups.stream().anyMatch(GroupChannelTest::hasUncommitted)) {
          world.count("fault while a channel was at work");
        }
        groups.get(choice).cutPower();
      } else if (choice == 2) {
        channels.forEach(wire -> wire.cut(random));
      } else if (!world.step()) {
        world.nowMs += 20;
      }
    }
    groups.forEach(GroupNode::heal);
  }

  private static boolean hasUncommitted(GroupNode group) {
    return group.core().log().last() > group.core().log().journal().durable();
  }
}
