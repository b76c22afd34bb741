package io.postern.manager.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.postern.manager.definition.ObjectType;
import io.postern.transport.frame.SettleAction;
import io.postern.transport.frame.Source;
import io.postern.transport.frame.XaStep;
import io.postern.transport.message.Address;
import io.postern.transport.message.Envelope;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** While a monitor runs, no history leaves a qualifying message with nobody coming for it. */
class TriggerPropertyTest {
  private Node node;
  private Program monitor;
  private Program sender;
  private Program branch;
  private final List<Program> programs = new ArrayList<>();
  private int sent;

  @ParameterizedTest
  @CsvSource({"FIRST, 1", "EVERY, 1", "DEPTH, 3"})
  void noQualifyingMessageIsStranded(String type, int depth, @TempDir Path folder) {
    long seed = World.seed("stranding");
    try (World world = new World(folder, seed)) {
      node = world.start("QM1", 600);
      node.define(ObjectType.QLOCAL, "INIT");
      node.define(ObjectType.PROCESS, "P");
      node.define(
          ObjectType.QLOCAL,
          "Q",
          "TRIGGER=YES",
          "INITQ=INIT",
          "PROCESS=P",
          "TRIGTYPE=" + type,
          "TRIGDPTH=" + depth,
          "TRIGMPRI=3",
          "TRIGSEL=wanted",
          "BOTHRESH=0",
          "RDLVMAX=2000");
      connect();
      int answered = 0;
      for (int round = 0; round < 150; round++) {
        for (int steps = world.random.nextInt(16); steps > 0; steps--) {
          act(world.random);
        }
        answered += answerTriggers();
        List<Envelope> left = browse();
        assertThat(
                left.stream()
                    .filter(
                        message ->
                            message.priority() >= 3 && message.property("wanted").equals(true))
                    .count())
            .as("stranded in round %d of seed %d", round, seed)
            .isLessThan(depth);
      }
      assertThat(answered).isGreaterThan(20);
    }
  }

  private void connect() {
    programs.clear();
    monitor = new Program(node).open("INIT");
    sender = new Program(node);
  }

  private Draft message(Random random) {
    Draft draft =
        Draft.to("Q", ++sent)
            .with("wanted", random.nextBoolean())
            .priority(random.nextInt(4) == 0 ? 2 : 4);
    draft.persistent = random.nextBoolean();
    return draft;
  }

  private void act(Random random) {
    switch (random.nextInt(14)) {
      case 0, 1, 2 -> sender.send(message(random));
      case 3 -> sender.sendInTransaction(message(random));
      case 4 -> sender.settle(random.nextBoolean() ? SettleAction.COMMIT : SettleAction.ROLLBACK);
      case 5 -> programs.add(new Program(node).open("Q"));
      case 6 -> {
        monitor.get(1);
        monitor.settle(random.nextBoolean() ? SettleAction.COMMIT : SettleAction.ROLLBACK);
      }
      case 7 -> node.world.pass(random.nextInt(3000));
      case 8 -> fail(random);
      case 9 -> {
        if (branch == null) {
          branch = new Program(node).xa(XaStep.START).sendInTransaction(message(random));
          branch.xa(XaStep.END, XaStep.PREPARE);
        }
      }
      default -> {
        if (!programs.isEmpty()) {
          run(programs.get(random.nextInt(programs.size())), random);
        }
      }
    }
  }

  private void fail(Random random) {
    if (random.nextInt(8) == 0) {
      node.cutPower();
      connect();
    } else {
      monitor.die();
      monitor = new Program(node).open("INIT");
    }
  }

  private void run(Program program, Random random) {
    switch (random.nextInt(5)) {
      case 0, 1 -> program.get(1 + random.nextInt(2));
      case 2 -> program.settle(SettleAction.COMMIT);
      case 3 -> program.settle(SettleAction.ROLLBACK);
      default -> program.closeConsumer();
    }
  }

  /** From here on, only a trigger message starts a program. */
  private int answerTriggers() {
    programs.forEach(Program::die);
    programs.clear();
    if (branch != null) {
      new Program(node).xa(XaStep.COMMIT).die();
      branch = null;
    }
    int answered = 0;
    for (int wait = 0; wait < 3; wait++) {
      node.world.pass(60_000);
      if (!monitor.get(1000).isEmpty()) {
        Program.empty(node, "Q");
        answered++;
      }
      monitor.settle(SettleAction.COMMIT);
    }
    return answered;
  }

  private List<Envelope> browse() {
    Program browser =
        new Program(node).open(new Source(Address.queue("Q"), Source.Mode.BROWSE, "", "", false));
    List<Envelope> found = browser.get(10_000);
    browser.die();
    return found;
  }
}
