package io.postern.manager.simulation;

import static io.postern.manager.simulation.SettlementTest.DEAD;
import static org.assertj.core.api.Assertions.assertThat;

import io.postern.manager.definition.ObjectType;
import io.postern.transport.frame.AckPosition;
import io.postern.transport.frame.ManagerFrame;
import io.postern.transport.frame.ManagerFrame.Deliver;
import io.postern.transport.frame.ManagerFrame.Done;
import io.postern.transport.frame.ManagerFrame.Refused;
import io.postern.transport.frame.Outcome;
import io.postern.transport.frame.SessionFrame.Settle;
import io.postern.transport.frame.SessionFrame.SettleDelivery;
import io.postern.transport.frame.SettleAction;
import io.postern.transport.memory.MemoryUse;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.TreeSet;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * A consumer settles at random, singly and cumulatively, in and out of transactions, through lost
 * connections and power cuts. A model says which message comes next, and with what delivery count.
 */
class SettlementPropertyTest {
  private final TreeSet<Integer> waiting = new TreeSet<>();

  /** The number of each unsettled message, by its tag. */
  private final TreeMap<Long, Integer> unsettled = new TreeMap<>();

  private final Map<Integer, Outcome> uncommitted = new TreeMap<>();
  private final Map<Integer, Integer> backouts = new HashMap<>();
  private final Set<Integer> possiblySeen = new HashSet<>();
  private final List<Integer> rejected = new ArrayList<>();
  private Node node;
  private Random random;
  private Program program;
  private int puts;
  private long commits;

  @ParameterizedTest
  @ValueSource(longs = {0, 1 << 20})
  void theQueueFollowsTheModel(long cacheBytes, @TempDir Path folder) {
    try (World world = new World(folder, World.seed("settlement model"))) {
      random = world.random;
      node = world.start("QM1", cacheBytes);
      node.define(ObjectType.QLOCAL, "Q", "BOTHRESH=0", "RDLVDLY=0");
      program = new Program(node).open("Q");
      for (int step = 0; step < 2000; step++) {
        act(random.nextInt(200));
        assertThat(node.depth("Q"))
            .isEqualTo(waiting.size() + unsettled.size() + uncommitted.size());
        assertThat(node.depth(DEAD)).isEqualTo(rejected.size());
      }
      reconnect(false);
      assertThat(node.budget().usedBytes(MemoryUse.TRANSACTIONS)).isZero();
      assertThat(Program.numbersOn(node, "Q")).containsExactlyElementsOf(waiting);
      assertThat(Program.numbersOn(node, DEAD))
          .isNotEmpty()
          .containsExactlyInAnyOrderElementsOf(rejected);
    }
  }

  private void act(int choice) {
    if (choice < 20) {
      for (int left = random.nextInt(20); left > 0; left--) {
        Taker.put(node, Draft.to("Q", ++puts));
        waiting.add(puts);
      }
    } else if (choice < 45) {
      receive(random.nextInt(1, 30));
    } else if (choice < 187) {
      settleOne();
    } else if (choice < 197) {
      settleUpTo(SettleAction.values()[random.nextInt(3)]);
    } else {
      reconnect(choice == 199);
    }
  }

  private void receive(int credit) {
    int before = program.deliveries.size();
    assertThat(program.get(credit)).hasSize(Math.min(credit, waiting.size()));
    for (Deliver delivery : program.deliveries.subList(before, program.deliveries.size())) {
      int number = Draft.numberOf(delivery.message());
      assertThat(number).isEqualTo(waiting.pollFirst());
      assertThat(delivery.count())
          .isEqualTo(backouts.getOrDefault(number, 0) + (possiblySeen.contains(number) ? 2 : 1));
      unsettled.put(delivery.tag(), number);
    }
  }

  private long anyTag() {
    return unsettled.isEmpty() || random.nextInt(10) == 0
        ? random.nextInt(program.deliveries.size() + 2)
        : List.copyOf(unsettled.keySet()).get(random.nextInt(unsettled.size()));
  }

  private void settleOne() {
    long tag = anyTag();
    Integer number = unsettled.remove(tag);
    Outcome outcome = Outcome.values()[random.nextInt(4)];
    boolean transacted = number != null && random.nextBoolean();
    AckPosition delivery = new AckPosition(1, tag);

    ManagerFrame answer =
        program.ask(new SettleDelivery(1, program.next(), delivery, outcome, transacted, 1, ""));

    assertThat(answer).isInstanceOf(number == null ? Refused.class : Done.class);
    if (transacted && (outcome == Outcome.ACCEPT || outcome == Outcome.REJECT)) {
      uncommitted.put(number, outcome);
    } else if (number != null) {
      apply(number, outcome);
    }
  }

  private void apply(int number, Outcome outcome) {
    switch (outcome) {
      case ACCEPT -> {}
      case RELEASE -> waiting.add(number);
      case BACK_OUT -> {
        backouts.merge(number, 1, Integer::sum);
        waiting.add(number);
      }
      case REJECT -> rejected.add(number);
    }
  }

  private void settleUpTo(SettleAction action) {
    long tag = random.nextBoolean() ? 0 : anyTag();
    SortedMap<Long, Integer> covered = unsettled.headMap(tag, true);
    covered.values().forEach(number -> uncommitted.put(number, Outcome.ACCEPT));
    covered.clear();

    List<AckPosition> taken = List.of(new AckPosition(1, tag));
    assertThat(program.ask(new Settle(1, program.next(), ++commits, action, taken)))
        .isInstanceOf(Done.class);

    switch (action) {
      case ACKNOWLEDGE -> uncommitted.values().removeIf(Outcome.ACCEPT::equals);
      case ROLLBACK -> rollBack();
      case COMMIT -> {
        uncommitted.forEach(this::apply);
        uncommitted.clear();
      }
    }
  }

  private void rollBack() {
    uncommitted.keySet().forEach(number -> apply(number, Outcome.BACK_OUT));
    uncommitted.clear();
  }

  private void reconnect(boolean cutPower) {
    if (cutPower) {
      node.stir();
      node.world.settle();
      node.cutPower();
      possiblySeen.addAll(uncommitted.keySet());
      waiting.addAll(uncommitted.keySet());
      uncommitted.clear();
    } else {
      program.die();
      rollBack();
    }
    possiblySeen.addAll(unsettled.values());
    waiting.addAll(unsettled.values());
    unsettled.clear();
    program = new Program(node).open("Q");
  }
}
