package io.postern.server.replica;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.postern.jms.PosternConnectionFactory;
import io.postern.manager.DataFolder;
import io.postern.manager.replica.GroupStatus;
import io.postern.manager.replica.ReplicaAddress;
import io.postern.manager.replica.StatusFile;
import io.postern.server.testing.Ports;
import io.postern.server.testing.Program;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.awaitility.core.ConditionFactory;

/** A group of {@code postern start} processes, run as docs/replication.md says. */
final class Replicas implements AutoCloseable {
  private final Path folder;
  private final List<Node> nodes = new ArrayList<>();
  private final List<Program> programs = new ArrayList<>();
  final Path key;

  /** The value of {@code --replicas} for the next start. */
  String list = "";

  /** Further options for every start. */
  final List<String> options = new ArrayList<>();

  /** One machine of the group. */
  final class Node {
    final int port = Ports.reserve();
    final String address = "127.0.0.1:" + port;
    final Path data = folder.resolve("data-" + port);
    Program process;

    Program launch(String name, String... more) {
      List<String> arguments =
          new ArrayList<>(
              List.of("start", "--name", name, "--data", data + "", "--port", port + ""));
      arguments.addAll(options);
      arguments.addAll(List.of(more));
      process = postern(arguments.toArray(String[]::new));
      return process;
    }

    Program launch() {
      return launch("QM1", "--replicas", list, "--replica-key", key + "");
    }

    void startAlone() {
      launch("QM1").awaitOutput("Queue manager QM1 is ready");
    }

    /** Starts a command with this node's {@code --data}. */
    Program command(String... words) {
      return postern(
          Stream.concat(Stream.of(words), Stream.of("--data", data + "")).toArray(String[]::new));
    }

    String run(String... words) {
      return command(words).awaitSuccess();
    }

    String fail(String... words) {
      Program program = command(words);
      assertThat(program.awaitExit()).as(program.output()).isEqualTo(1);
      return program.output();
    }

    Optional<GroupStatus> status() throws IOException {
      return process != null && process.handle().isAlive()
          ? new StatusFile(new DataFolder(data).replicaStatus()).read()
          : Optional.empty();
    }

    void awaitWaitingFor(String text) {
      patiently()
          .until(() -> status().map(GroupStatus::waitingFor).orElse(""), why -> why.contains(text));
    }
  }

  Replicas(Path folder, int size) throws IOException {
    this.folder = folder;
    key = Files.writeString(folder.resolve("replica.key"), UUID.randomUUID().toString());
    IntStream.range(0, size).forEach(i -> addNode());
  }

  static ConditionFactory patiently() {
    return await().atMost(Duration.ofMinutes(2)).pollInterval(Duration.ofMillis(50));
  }

  Program postern(String... arguments) {
    Program program = Program.postern(arguments);
    programs.add(program);
    return program;
  }

  Node addNode() {
    Node node = new Node();
    nodes.add(node);
    relist();
    return node;
  }

  void dropNode(Node node) {
    nodes.remove(node);
    relist();
  }

  private void relist() {
    list = nodes.stream().map(node -> node.address).sorted().collect(Collectors.joining(","));
  }

  List<Node> nodes() {
    return List.copyOf(nodes);
  }

  String url() {
    return "tcp://" + list;
  }

  /** Starts those that do not run, and returns the leader once all follow it and vote. */
  Node startAll() {
    nodes.stream()
        .filter(node -> node.process == null || !node.process.handle().isAlive())
        .map(Node::launch)
        .toList()
        .forEach(process -> process.awaitOutput("A replica of queue manager QM1 is ready"));
    patiently().until(this::isWhole);
    return leader();
  }

  private boolean isWhole() throws IOException {
    for (Node node : nodes) {
      if (node.status()
          .filter(
              one ->
                  one.leader() != null
                      && one.replicas().stream()
                          .allMatch(member -> member.votes() && member.reachable()))
          .isEmpty()) {
        return false;
      }
    }
    return true;
  }

  Node leader() {
    return patiently().until(this::findLeader, Optional::isPresent).orElseThrow();
  }

  /** A replica that has just lost the lead may have yet to say so, so all must name the same. */
  private Optional<Node> findLeader() throws IOException {
    Node leader = null;
    Set<ReplicaAddress> named = new HashSet<>();
    for (Node node : nodes) {
      Optional<GroupStatus> status = node.status();
      status.map(GroupStatus::leader).ifPresent(named::add);
      leader = status.filter(GroupStatus::leads).isPresent() ? node : leader;
    }
    return Optional.ofNullable(named.size() == 1 ? leader : null);
  }

  /** Returns what the command printed. It has a time limit, which a busy machine can miss. */
  String handOverTo(Node next) {
    Program command =
        patiently()
            .until(
                () -> leader().command("replica", "hand-over", next.address),
                attempt -> attempt.awaitExit() == 0);
    patiently().until(() -> leader() == next);
    return command.output();
  }

  List<Node> followers() {
    return allBut(leader());
  }

  List<Node> allBut(Node one) {
    return nodes.stream().filter(node -> node != one).toList();
  }

  void send(String... texts) {
    try (JMSContext jms = new PosternConnectionFactory(url()).createContext()) {
      for (String text : texts) {
        jms.createProducer().send(jms.createQueue("PAYMENTS"), text);
      }
    }
  }

  /** Takes every message. One that is marked as redelivered gets a star. */
  List<String> drain() throws JMSException {
    List<String> texts = new ArrayList<>();
    try (JMSContext jms = new PosternConnectionFactory(url()).createContext()) {
      JMSConsumer consumer = jms.createConsumer(jms.createQueue("PAYMENTS"));
      for (Message message; (message = consumer.receiveNoWait()) != null; ) {
        texts.add(message.getBody(String.class) + (message.getJMSRedelivered() ? "*" : ""));
      }
    }
    return texts;
  }

  @Override
  public void close() {
    programs.forEach(Program::close);
  }
}
