package io.postern.manager.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.postern.manager.definition.ObjectType;
import io.postern.transport.message.PropertyNames;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The keys of a bridge's routes, in a heap that has room for about 500 keys. */
class BridgeKeysTest {
  private static final int BATCH = 20;
  private static final int COUNT = 700;

  private World world;
  private Node node;
  private Program program;

  @BeforeEach
  void start(@TempDir Path folder) {
    world = new World(folder, 1);
    node =
        world.start("QM1", 0, new Hardware(1_000_000, Long.MAX_VALUE, 0, true, Integer.MAX_VALUE));
    node.define(ObjectType.QLOCAL, "A");
    node.define(ObjectType.QLOCAL, "B");
    program = new Program(node);
  }

  @AfterEach
  void stop() {
    world.close();
  }

  @Test
  void busyRoutesGoOnAndRepeatNothingAndLeaveRoomForOtherKeys() {
    program.send(keyed("A", "payment 1"));
    bridge("A", 0, COUNT);
    bridge("B", 0, 3 * BATCH);
    node.cutPower();
    program = new Program(node);

    bridge("A", COUNT - BATCH, COUNT);
    bridge("B", 2 * BATCH, 3 * BATCH);
    program.send(keyed("A", "payment 1")).send(keyed("A", "payment 2"));

    assertThat(node.depth("A")).isEqualTo(COUNT + 2);
    assertThat(node.depth("B")).isEqualTo(3 * BATCH);
  }

  @Test
  void noneIsForgottenWhileThereIsRoom() {
    bridge("A", 0, 5 * BATCH);
    bridge("A", 0, BATCH);
    assertThat(node.depth("A")).isEqualTo(5 * BATCH);
  }

  @Test
  void aBatchThatAnEarlierReleaseCommittedIsARepeat() {
    program.send(keyed("A", "source ID:0"));
    bridge("A", 0, 1);
    assertThat(node.depth("A")).isOne();
  }

  private void bridge(String queue, int from, int to) {
    for (int i = from; i < to; i++) {
      program.sendInTransaction(keyed(queue, "PosternBridge/" + BATCH + " source ID:" + i));
      if ((i + 1) % BATCH == 0 || i + 1 == to) {
        program.commitSends();
      }
    }
  }

  private static Draft keyed(String queue, String key) {
    return Draft.to(queue, 1).with(PropertyNames.DUPLICATE_ID, key);
  }
}
