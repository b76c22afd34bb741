package io.postern.manager.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.postern.manager.definition.ObjectType;
import io.postern.manager.state.DurableState.RegisterEntry;
import io.postern.manager.state.JournalRecord.Registered;
import io.postern.transport.message.PropertyNames;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The digests and the value of a remembered key are part of the disk format. */
class DuplicateKeyFormatTest {
  @Test
  void aKeyKeepsItsBytesAndIsErasedAfterItsWindow(@TempDir Path folder) {
    try (World world = new World(folder, 1)) {
      Node node = world.start("QM1", 1 << 20, Hardware.AMPLE);
      node.define(ObjectType.QLOCAL, "Q", "DUPWIN=5", "DUPMAX=7");
      new Program(node).send(Draft.to("Q", 1).with(PropertyNames.DUPLICATE_ID, "k"));

      Registered entry = keysOf(node).get(0);
      assertThat(entry.key()).isEqualTo("0c0ktx04m1mxgOx3b1fAglTDKakoUPbVOd03b0gW");
      assertThat(HexFormat.of().formatHex(entry.value()))
          .matches("0000000000000001" + "[0-9a-f]{16}" + "00000005" + "00000007" + "00");

      world.pass(7000);
      assertThat(keysOf(node)).isEmpty();
    }
  }

  private static List<Registered> keysOf(Node node) {
    return node.core().log().state().entries().stream()
        .map(RegisterEntry::record)
        .filter(entry -> entry.register().equals("duplicate-keys"))
        .toList();
  }
}
