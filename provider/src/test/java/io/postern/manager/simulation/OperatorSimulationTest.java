package io.postern.manager.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.postern.manager.definition.ObjectType;
import io.postern.manager.simulation.GroupNode.Safeguard;
import io.postern.transport.frame.ConnectionFrame.ActOnMessages;
import io.postern.transport.frame.ConnectionFrame.ImportMessages;
import io.postern.transport.frame.Frame;
import io.postern.transport.frame.ListedMessage;
import io.postern.transport.frame.ManagerFrame.Acted;
import io.postern.transport.frame.ManagerFrame.Imported;
import io.postern.transport.frame.MessageAction;
import io.postern.transport.frame.MessageSelection;
import io.postern.transport.frame.SettleAction;
import io.postern.transport.message.Address;
import io.postern.transport.message.Envelope;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.UUID;
import java.util.function.IntFunction;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * An operator imports, moves and deletes messages while a consumer rolls some back, and the power
 * is cut or the leader lost at any step. No message may be lost or repeated.
 */
class OperatorSimulationTest {
  private static final int BATCH = 30;
  private static final List<String> QUEUES = List.of("A", "B");
  private static final List<String> CASES =
      List.of("import resumed", "move interrupted", "deleted");

  @TempDir Path folder;

  private final Set<Integer> expected = new TreeSet<>();
  private World world;
  private Node node;
  private int lastNumber;

  @Test
  void eachMessageIsOnOneQueueThroughPowerCuts() {
    run(1, 10, false);
  }

  @Test
  @Tag("long")
  void eachMessageIsOnOneQueueThroughManyPowerCuts() {
    run(Integer.getInteger("postern.runs", 3), 20, false);
  }

  @Test
  @Tag("long")
  void eachMessageIsOnOneQueueThroughFailovers() {
    run(Integer.getInteger("postern.runs", 3), 20, true);
  }

  /** A run goes on past its rounds until each of the cases has come up. */
  private void run(int runs, int rounds, boolean replicated) {
    long firstSeed = World.seed("operator") + rounds;
    for (long seed = firstSeed; seed < firstSeed + runs; seed++) {
      try (World fresh = new World(folder.resolve("seed" + seed), seed)) {
        world = fresh;
        expected.clear();
        // A small budget makes small batches, so that an operation takes many turns.
        Hardware hardware = new Hardware(700_000, Long.MAX_VALUE, 0, true, Integer.MAX_VALUE);
        node =
            replicated
                ? new GroupNode(world, "QM1", 3000, hardware, Safeguard.NONE)
                : world.start("QM1", 3000, hardware);
        QUEUES.forEach(
            name ->
                node.define(
                    ObjectType.QLOCAL, name, "RDLVDLY=600000", "BOTHRESH=0", "RDLVSEQ=RELAXED"));
        world.pass(100);
        for (int round = 0; round < rounds || !world.tally.keySet().containsAll(CASES); round++) {
          assertThat(round).as("rounds to reach %s, with %s", CASES, world.tally).isLessThan(300);
          round();
        }
      } catch (AssertionError | RuntimeException e) {
        throw new AssertionError("Seed " + seed + ": " + e, e);
      }
    }
  }

  private void round() {
    importBatch();
    int from = world.random.nextInt(2);
    String source = QUEUES.get(from);
    Program consumer = new Program(node).open(source);
    consumer.get(3);
    consumer.settle(SettleAction.ROLLBACK).get(2);
    int kind = world.random.nextInt(4);
    if (world.random.nextInt(3) > 0) {
      move(source, QUEUES.get(1 - from), kind);
    } else {
      delete(source, kind);
    }
    consumer.die();
    assertThat(Stream.concat(numbersOn("A").stream(), numbersOn("B").stream()).sorted())
        .containsExactlyElementsOf(expected);
  }

  private void importBatch() {
    List<Envelope> batch = new ArrayList<>();
    for (int i = 0; i < BATCH; i++) {
      Draft draft =
          Draft.to("A", ++lastNumber)
              .priority(world.random.nextInt(3))
              .with("kind", lastNumber % 4);
      draft.bodyBytes = world.random.nextInt(8) == 0 ? 1500 : 200;
      draft.deliveryTime = world.random.nextInt(5) == 0 ? world.nowMs + 86_400_000 : 0;
      batch.add(draft.encode());
      expected.add(draft.number);
    }
    UUID file = world.newId();
    IntFunction<Frame> request =
        number ->
            new ImportMessages(
                number,
                Address.queue("A"),
                file,
                false,
                0,
                batch.subList(0, BATCH - 1),
                batch.get(BATCH - 1));
    askAndFail(request);
    Program operator = Program.administrator(node);
    Imported again = (Imported) operator.ask(request.apply(operator.next()));
    operator.die();
    assertThat(again.total()).isEqualTo(BATCH);
    if (again.added() > 0 && again.added() < BATCH) {
      world.count("import resumed");
    }
  }

  private void move(String from, String to, int kind) {
    int before = node.depth(to);
    Frame answer =
        act(
            MessageAction.moveTo(Address.queue(to)),
            MessageSelection.ofQueue(from).matching("kind <> " + kind));
    if (answer instanceof Acted acted) {
      assertThat(node.depth(to)).isEqualTo(before + acted.result().done());
    } else if (node.depth(to) > before) {
      world.count("move interrupted");
    }
  }

  private void delete(String from, int kind) {
    Set<Integer> gone = new HashSet<>(numbersOn(from));
    Frame answer =
        act(MessageAction.DELETE, MessageSelection.ofQueue(from).matching("kind = " + kind));
    numbersOn(from).forEach(gone::remove);
    assertThat(gone).allMatch(number -> number % 4 == kind);
    if (answer instanceof Acted acted) {
      assertThat(gone).hasSize((int) acted.result().done());
      world.count("deleted");
    }
    expected.removeAll(gone);
  }

  private Frame act(MessageAction action, MessageSelection selection) {
    return askAndFail(
        number -> new ActOnMessages(number, action, selection, Long.MAX_VALUE, false));
  }

  /**
   * Makes a request, and a fault some steps after its first write, or right after its answer, which
   * it returns if it came.
   */
  private Frame askAndFail(IntFunction<Frame> request) {
    Program operator = Program.administrator(node);
    operator.heard.clear();
    operator.tell(request.apply(operator.next()));
    long changes = changes();
    int steps = world.random.nextInt(4) == 0 ? Integer.MAX_VALUE : world.random.nextInt(40);
    while (steps > 0 && answerOf(operator) == null) {
      if (!world.step()) {
        world.pass(1);
      }
      steps -= changes() == changes ? 0 : 1;
    }
    node.cutPower();
    world.pass(1000);
    node.heal();
    world.pass(5000);
    Frame answer = answerOf(operator);
    operator.die();
    return answer;
  }

  private long changes() {
    return node.core().log().last();
  }

  private static Frame answerOf(Program operator) {
    return operator.heard.stream()
        .filter(frame -> frame instanceof Acted || frame instanceof Imported)
        .findFirst()
        .orElse(null);
  }

  private List<Integer> numbersOn(String queue) {
    Program operator = Program.administrator(node);
    List<ListedMessage> listed = operator.list(MessageSelection.ofQueue(queue), 100);
    operator.die();
    assertThat(listed).hasSize(node.depth(queue));
    return listed.stream().map(one -> Draft.numberOf(one.message())).toList();
  }
}
