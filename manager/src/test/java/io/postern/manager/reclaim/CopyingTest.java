package io.postern.manager.reclaim;

import static org.assertj.core.api.Assertions.assertThat;

import io.postern.manager.state.DurableState;
import io.postern.manager.state.Fragments;
import io.postern.manager.state.JournalRecord.Placement;
import io.postern.manager.state.JournalRecord.Removed;
import io.postern.manager.state.JournalRecord.Stored;
import io.postern.manager.state.Log;
import io.postern.manager.state.Slots;
import io.postern.store.ChronicleJournal;
import io.postern.store.Journal;
import io.postern.store.SimulatedDisk;
import io.postern.store.SteppedJournal;
import io.postern.transport.memory.MemoryBudget;
import io.postern.transport.message.Address;
import io.postern.transport.message.BodyType;
import io.postern.transport.message.Descriptor;
import io.postern.transport.message.Envelope;
import io.postern.transport.message.MessageId;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Scans and batches on the real journal, with no core around them. */
class CopyingTest implements Journal.JournalListener {
  private static final int STEP_BYTES = 600_000;

  @TempDir Path folder;
  private SteppedJournal stepped;
  private ChronicleJournal journal;
  private Log log;

  @BeforeEach
  void open() throws IOException {
    stepped = new SimulatedDisk(folder).open();
    journal = stepped.journal();
    log = new Log(DurableState.load(journal, this), journal, MemoryBudget.unlimited());
  }

  @AfterEach
  void close() throws IOException {
    stepped.close();
  }

  private void restart() throws IOException {
    log.submit();
    close();
    open();
  }

  @Test
  void aSegmentWithMoreSlotsThanOneScanKeepsHasEachMessageCopiedOnce() throws IOException {
    int messages = 10;
    int slots = 70_000;
    for (int number = 0; number < messages; number++) {
      List<Placement> placements =
          IntStream.iterate(slots - 1 - number, slot -> slot >= 0, slot -> slot - messages)
              .mapToObj(slot -> new Placement(slot, 1, 1, 0, 0))
              .toList();
      log.write(new Stored(placements, message(number, 10)));
    }
    long bytes = journal.bytesIn(1, 2);
    log.writeFragment(new byte[3000], 0, 3000);

    assertThat(copyForward(1)).isEqualTo(bytes);
    for (int slot = slots - 1; slot >= 0; slot -= 997) {
      assertThat(read(slot).id().count()).isEqualTo((slots - 1 - slot) % messages);
    }
  }

  @Test
  void aLongMessageIsNeverOneRecordAndMovesAStepAtATime() throws IOException {
    Envelope message = message(1, 2_000_000);
    log.write(new Stored(List.of(new Placement(0, 1, 1, 0, Slots.DURABLE)), message));
    for (int end = journal.currentSegment() + 1; journal.oldestSegment() < end; ) {
      assertThat(copyForward(journal.oldestSegment())).isLessThan(Fragments.MAX_BYTES + 1000);
      journal.discardBefore(journal.oldestSegment() + 1);
      restart();
      assertThat(read(0).bytes()).isEqualTo(message.bytes());
    }
  }

  /** Earlier releases wrote a long message as one record when they copied or forwarded it. */
  @Test
  void aLongMessageThatIsOneRecordIsCopiedAsFragments() throws IOException {
    Envelope message = message(1, 2_000_000);
    String storedInSlotZero = "01" + "00000000" + "00000001" + "0000000000000001" + "01" + "00";
    journal.append(HexFormat.of().parseHex(storedInSlotZero), message.bytes());
    restart();
    assertThat(log.state().slots().fragments(0).isOneRecord()).isTrue();

    copyForward(1);
    journal.discardBefore(2);
    restart();
    assertThat(log.state().slots().fragments(0).positions()).hasSize(8);
    assertThat(read(0).bytes()).isEqualTo(message.bytes());
  }

  @Test
  void aStoredMessageSetsAsideWhatItsRemovalWrites() {
    long before = withheldBytes();
    log.write(new Stored(List.of(new Placement(0, 1, 1, 0, Slots.DURABLE)), message(1, 10)));
    long setAside = withheldBytes() - before;
    long written = journal.space().written();
    log.write(new Removed(0));
    assertThat(setAside).isEqualTo(journal.space().written() - written);
    assertThat(withheldBytes()).isEqualTo(before);
  }

  private long withheldBytes() {
    return journal.space().forCopies() - journal.space().forRecords();
  }

  /** Returns the bytes of records that it wrote. */
  private long copyForward(int segment) throws IOException {
    long before = journal.bytesIn(segment, Integer.MAX_VALUE);
    while (log.state().usage().isNeeded(segment)) {
      log.submit();
      stepped.settle();
      LiveSlotFinder scan = new LiveSlotFinder(segment, log.state().slots(), log.state().usage());
      for (int turns = 1; !scan.search(); turns++) {
        assertThat(turns).isLessThan(10);
      }
      CopyBatch batch = new CopyBatch(log, segment, STEP_BYTES);
      scan.fill(batch);
      assertThat(batch.isEmpty()).isFalse();
      batch.write(batch.read(journal));
    }
    return journal.bytesIn(segment, Integer.MAX_VALUE) - before;
  }

  private Envelope read(int slot) throws IOException {
    log.submit();
    stepped.settle();
    return log.state().slots().fragments(slot).read(journal::read);
  }

  private static Envelope message(int number, int bodyBytes) {
    byte[] body = new byte[bodyBytes];
    new Random(number).nextBytes(body);
    Descriptor descriptor =
        Descriptor.of(new MessageId(1, 2, number), BodyType.BYTES, true, 4, Address.queue("Q"));
    return Envelope.encode(descriptor, Map.of(), ByteBuffer.wrap(body));
  }

  @Override
  public void advanced() {}

  @Override
  public void failed(Throwable cause) {
    throw new AssertionError(cause);
  }
}
