package io.postern.manager.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.postern.manager.channel.ChannelStatus;
import io.postern.manager.channel.Channels;
import io.postern.manager.definition.Definition;
import io.postern.manager.definition.ObjectType;
import io.postern.transport.frame.ChannelFrame.Transfer;
import io.postern.transport.message.Address;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;

/** A chain of queue managers, whose first sends to a queue on its last. */
final class Network implements AutoCloseable {
  static final String TARGET = "TARGET";

  final World world;
  final Node first;
  final Node last;
  private int sent;

  Network(Path folder, long seed, int managers) {
    world = new World(folder, seed);
    for (int i = 1; i <= managers; i++) {
      world.start("QM" + i, 1500);
    }
    first = world.nodes.get(0);
    last = world.nodes.get(managers - 1);
    world.nodes.forEach(this::define);
    world.settle();
  }

  /** Gives a queue manager its objects, as a script would at each start. */
  void define(Node node) {
    node.define(ObjectType.CHANNEL, "IN." + node.name, "CHLTYPE=RCVR", "MRRTY=2");
    if (node == last) {
      node.define(ObjectType.QLOCAL, TARGET);
      return;
    }
    String next = world.nodes.get(world.nodes.indexOf(node) + 1).name;
    node.define(ObjectType.QLOCAL, "XMIT", "USAGE=XMITQ");
    node.define(ObjectType.QMGR, node.name, "DEFXMITQ=XMIT");
    node.define(
        ObjectType.CHANNEL,
        "IN." + next,
        "CHLTYPE=SDR",
        "CONNAME=" + next,
        "XMITQ=XMIT",
        "BATCHSZ=3");
  }

  Draft next(String queue) {
    return new Draft(++sent, Address.queue(queue).at(last.name));
  }

  /** Sends with the channel free to run. */
  void send(int count) {
    Program program = new Program(first);
    for (int i = 0; i < count; i++) {
      program.send(next(TARGET));
    }
  }

  /** Puts confirmed messages on the transmission queue, and has the channel about to start. */
  void load(int count) {
    channels().stop(sender());
    send(count);
    channels().start(sender());
    first.turn();
    first.work();
  }

  /** Runs until the first queue manager has messages in doubt. */
  void runIntoDoubt() {
    while (world.wires.stream()
        .noneMatch(wire -> wire.far.onItsWay().stream().anyMatch(Transfer.class::isInstance))) {
      assertThat(world.step()).isTrue();
    }
  }

  Channels channels() {
    first.stir();
    return first.core().channels();
  }

  Definition sender() {
    return first.core().catalog().find(ObjectType.CHANNEL, "IN.QM2");
  }

  ChannelStatus status() {
    return channels().status(sender()).get(0);
  }

  void cutTransports() {
    world.wires.stream().filter(Wire::isChannel).forEach(wire -> wire.cut(world.random));
  }

  /** Waits out every retry, and consumes what has arrived. */
  List<Integer> arrivals() {
    world.pass(30_000);
    return Program.numbersOn(last, TARGET);
  }

  static List<Integer> numbers(int from, int to) {
    return IntStream.rangeClosed(from, to).boxed().toList();
  }

  @Override
  public void close() {
    world.close();
  }
}
