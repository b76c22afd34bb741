package io.postern.server.ledger;

import io.postern.server.testing.ServerProcess;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Three replicas of one queue manager behind a {@link Network}, and a partner queue manager. */
final class Site implements AutoCloseable {
  static final List<String> QUEUES = List.of("ORDERS", "LONG", "AUTO", "BRANCHES", "RETURNED");

  final Network network = new Network(3);
  final List<Machine> machines = new ArrayList<>();
  final ServerProcess partner;

  private final Path root;

  Site(Path root) throws IOException {
    this.root = root;
    partner = new ServerProcess("PARTNER", root).heapMegabytes(64);
  }

  /**
   * What is sent to the queue OUT goes to the partner by one channel, and to RETURNED by another.
   */
  void start() throws IOException {
    Path key = Files.writeString(root.resolve("key"), UUID.randomUUID().toString());
    // Rollbacks that a fault causes must neither delay a message nor move it.
    String script =
        QUEUES.stream()
                .map("DEFINE QLOCAL(%s) BOTHRESH(0) RDLVDLY(0) REPLACE\n"::formatted)
                .collect(Collectors.joining())
            + channels("GROUP", "PARTNER", "BACK", "127.0.0.1:" + partner.port(), "OUT");
    for (int i = 0; i < 3; i++) {
      Machine machine = new Machine(i, "GROUP", root);
      machines.add(machine);
      network.forward(i, machine.server.port());
      machine
          .server
          .mqsc(script)
          .options(
              "--replicas",
              addresses(),
              "--advertise",
              network.addressOf(i),
              "--replica-key",
              key.toString());
      machine.launch();
    }
    partner.mqsc(channels("PARTNER", "GROUP", "RETURNED", addresses(), "BACK")).start();
  }

  private static String channels(
      String self, String other, String target, String addresses, String remote) {
    return """
        DEFINE QLOCAL(%2$s) USAGE(XMITQ) REPLACE
        DEFINE QREMOTE(%5$s) RNAME(%3$s) RQMNAME(%2$s) REPLACE
        DEFINE CHANNEL(%1$s.%2$s) CHLTYPE(SDR) XMITQ(%2$s) CONNAME('%4$s') SHORTTMR(0) HBINT(1) REPLACE
        DEFINE CHANNEL(%2$s.%1$s) CHLTYPE(RCVR) HBINT(1) REPLACE
        """
        .formatted(self, other, target, addresses.replaceAll(":(\\d+)", "($1)"), remote);
  }

  private String addresses() {
    return IntStream.range(0, 3).mapToObj(network::addressOf).collect(Collectors.joining(","));
  }

  String url() {
    return "tcp://" + addresses();
  }

  /** The replica that was last elected. */
  Machine leader() {
    return machines.stream().max(Comparator.comparingLong(Machine::lastTermLed)).orElseThrow();
  }

  List<Machine> othersThan(Machine machine) {
    return machines.stream().filter(other -> other != machine).toList();
  }

  long promotions() {
    return machines.stream().mapToLong(Machine::promotions).sum();
  }

  String logs() {
    return machines.stream()
            .map(machine -> "Replica " + machine.number + ":\n" + machine.server.log())
            .collect(Collectors.joining())
        + "The partner:\n"
        + partner.log();
  }

  @Override
  public void close() throws IOException {
    machines.forEach(Machine::close);
    partner.close();
    network.close();
  }
}
