package io.postern.manager.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.postern.manager.definition.ObjectType;
import io.postern.transport.frame.ManagerFrame.Done;
import io.postern.transport.frame.SessionFrame.Credit;
import io.postern.transport.frame.SessionFrame.Send;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What waits for a sync and what does not, seen while the journal's thread stands still. */
class DurabilityBarrierTest {
  @Test
  void persistentWorkWaitsForItsSyncAndNonPersistentWorkDoesNot(@TempDir Path folder) {
    try (World world = new World(folder, 1)) {
      Node node = world.start("QM1", 1 << 20);
      node.define(ObjectType.QLOCAL, "P");
      node.define(ObjectType.QLOCAL, "N");
      Program persistent = new Program(node).open("P");
      Program repeating = new Program(node);
      Program other = new Program(node).open("N");
      List.of(persistent, repeating, other).forEach(program -> program.heard.clear());

      persistent.tell(new Credit(1, 1, 1, 1000));
      repeating.post(Draft.to("P", 1));
      repeating.tell(new Send(1, 7, 1, false, Draft.to("P", 1).encode()));
      runWithoutTheDisk(world, node);
      other.tell(new Credit(1, 1, 1, 1000));
      other.tell(new Send(1, 8, 1, false, Draft.to("N", 2).nonPersistent().encode()));
      runWithoutTheDisk(world, node);

      assertThat(other.heard).contains(new Done(8));
      assertThat(other.deliveries).hasSize(1);
      assertThat(persistent.heard).isEmpty();
      assertThat(repeating.heard).isEmpty();

      world.settle();
      assertThat(persistent.deliveries).hasSize(1);
      assertThat(repeating.heard).containsExactly(new Done(7));
    }
  }

  private static void runWithoutTheDisk(World world, Node node) {
    List<Runnable> moves = new ArrayList<>();
    do {
      moves.clear();
      node.turn();
      world.wires.forEach(wire -> wire.addChoices(moves));
      moves.stream().findFirst().ifPresent(Runnable::run);
    } while (!moves.isEmpty());
  }
}
