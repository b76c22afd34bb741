package io.postern.manager.state;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.postern.manager.state.JournalRecord.DelayElapsed;
import io.postern.manager.state.JournalRecord.Delivered;
import io.postern.manager.state.JournalRecord.Erased;
import io.postern.manager.state.JournalRecord.Fragment;
import io.postern.manager.state.JournalRecord.Moved;
import io.postern.manager.state.JournalRecord.Placement;
import io.postern.manager.state.JournalRecord.Registered;
import io.postern.manager.state.JournalRecord.Removed;
import io.postern.manager.state.JournalRecord.Returned;
import io.postern.manager.state.JournalRecord.Stored;
import io.postern.transport.message.Address;
import io.postern.transport.message.BodyType;
import io.postern.transport.message.Descriptor;
import io.postern.transport.message.Envelope;
import io.postern.transport.message.MessageId;
import java.nio.ByteBuffer;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** The bytes are worked out from docs/records.md. Data folders depend on them. */
class RecordFormatTest {
  private static final Descriptor DESCRIPTOR =
      Descriptor.of(new MessageId(1, 2, 3), BodyType.BYTES, true, 4, Address.queue("Q"));
  private static final Envelope MESSAGE =
      Envelope.encode(DESCRIPTOR, Map.of(), ByteBuffer.allocate(1000));

  private static final Map<JournalRecord, String> GOLDEN =
      Map.of(
          new Stored(
              List.of(
                  new Placement(1, 2, 3, 300, Slots.DURABLE | Slots.POSSIBLY_DELIVERED),
                  new Placement(4, 5, 3, 0, Slots.DURABLE | Slots.DELIVERED | Slots.DELAYED)),
              MESSAGE),
          "01 00000001 00000002 0000000000000003 05 ac02 00000004 00000005 0000000000000003 0b 00",
          new Removed(7),
          "02 00000007",
          new Delivered(7),
          "03 00000007",
          new Returned(7, 2, true),
          "04 00000007 01 02",
          new DelayElapsed(7, 8),
          "05 00000007 0000000000000008",
          new Registered("r", "é", new byte[] {1, 2}),
          "06 0172 02c3a9 020102",
          new Erased("r", "k"),
          "07 0172 016b",
          new Fragment(),
          "08",
          new Moved(3, 1, new long[] {5, 6}, new int[] {7, 8}),
          "0a 0000000000000003 00000001 02 0000000000000005 0000000000000006 00000007 00000008");

  @Test
  void everyKindOfRecordKeepsItsBytes() {
    RecordFormat format = new RecordFormat();
    GOLDEN.forEach(
        (record, hex) -> {
          byte[] head = HexFormat.of().parseHex(hex.replace(" ", ""));
          assertThat(format.head(record)).isEqualTo(head);
          assertThat(read(head, record))
              .usingRecursiveComparison()
              .ignoringFields("message")
              .isEqualTo(record);
        });
    assertThat(GOLDEN).hasSize(JournalRecord.class.getPermittedSubclasses().length);
  }

  @Test
  void aMessageInFragmentsKeepsItsBytesAndOnlyItsDescriptor() {
    Stored stored =
        new Stored(
            List.of(new Placement(1, 2, 3, 0, Slots.DURABLE)),
            MESSAGE,
            1079,
            new Fragments(1079, new long[] {5, 6}));
    String hex =
        "09 00000437 02 0000000000000005 0000000000000006 00000001 00000002 0000000000000003 01 00";
    byte[] head = HexFormat.of().parseHex(hex.replace(" ", ""));

    assertThat(new RecordFormat().head(stored)).isEqualTo(head);
    Stored read = (Stored) read(head, stored);
    assertThat(read).usingRecursiveComparison().ignoringFields("message").isEqualTo(stored);
    assertThat(read.message().descriptor()).isEqualTo(DESCRIPTOR);
    assertThat(RecordFormat.body(stored)).hasSizeLessThan(100);
  }

  @Test
  void aWholeMessageIsWrittenAndItsDescriptorReplayed() {
    Stored stored = new Stored(List.of(new Placement(1, 2, 3, 0, Slots.DURABLE)), MESSAGE);

    assertThat(RecordFormat.body(stored)).isEqualTo(MESSAGE.bytes());
    Stored read = (Stored) read(new RecordFormat().head(stored), stored);
    assertThat(read.message().descriptor()).isEqualTo(DESCRIPTOR);
    assertThat(read.size()).isEqualTo(MESSAGE.size());
  }

  private static JournalRecord read(byte[] head, JournalRecord written) {
    return RecordFormat.read(head, ByteBuffer.wrap(RecordFormat.body(written)));
  }

  @Test
  void aPlacementThatIsNotDurableIsLeftOut() {
    assertThat(new RecordFormat().head(new Stored(List.of(new Placement(1, 2, 3, 0, 0)), MESSAGE)))
        .containsExactly(1);
  }

  @Test
  void aRecordFromANewerVersionIsNamedAsSuch() {
    assertThatThrownBy(() -> RecordFormat.read(new byte[] {99}, ByteBuffer.allocate(0)))
        .hasMessageContaining("newer Postern");
  }
}
