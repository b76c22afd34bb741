package io.postern.store;

import static org.assertj.core.api.Assertions.assertThat;

import io.postern.store.Recorder.Item;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import net.openhft.chronicle.queue.ChronicleQueue;
import net.openhft.chronicle.queue.ExcerptTailer;
import net.openhft.chronicle.queue.impl.single.SingleChronicleQueueBuilder;
import net.openhft.chronicle.wire.DocumentContext;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Pins format 1. If this fails, folders in the field may no longer open: raise the version. */
class FormatTest {
  private static final Map<String, String> GOLDEN =
      Map.of(
          "manifest", "manifest.bin",
          "0000000001/19700101F.cq4", "segment-1.bin",
          "0000000002/19700101F.cq4", "segment-2.bin");

  @TempDir Path folder;

  @Test
  void writesTheGoldenFiles() throws IOException {
    Files.write(
        folder.resolve("manifest"), new Manifest(0x1122334455667788L, 1, 0, 0).encode().array());
    try (SteppedJournal stepped = new SimulatedDisk(folder).open()) {
      ChronicleJournal journal = stepped.journal();
      new Recorder(journal);
      journal.append(bytes("define"), bytes(""));
      journal.submit();
      stepped.step();
      journal.append(bytes("put"), bytes("long ".repeat(420)));
      journal.append(bytes("put"), bytes("short"));
      journal.submit();
    }
    for (String file : GOLDEN.keySet()) {
      assertThat(folder.resolve(file)).hasBinaryContent(golden(file));
    }
  }

  @Test
  void readsTheGoldenFiles() throws IOException {
    copyGoldenFiles();
    try (ChronicleJournal journal = ChronicleJournal.open(folder)) {
      assertThat(new Recorder(journal).replayed)
          .containsExactly(
              item(0x1_0000_0000L, "define", ""),
              item(0x1_0000_000eL, "put", "long ".repeat(420)),
              item(0x2_0000_0000L, "put", "short"));
    }
  }

  @Test
  void aSegmentIsAChronicleQueue() throws IOException {
    copyGoldenFiles();
    ChronicleSetup.apply();
    List<Integer> kinds = new ArrayList<>();
    try (ChronicleQueue queue =
            SingleChronicleQueueBuilder.binary(folder.resolve("0000000002"))
                .blockSize(64 << 10)
                .indexCount(128)
                .build();
        ExcerptTailer tailer = queue.createTailer()) {
      for (int i = 0; i < 3; i++) {
        try (DocumentContext document = tailer.readingDocument()) {
          kinds.add(document.wire().bytes().readSkip(EntryFormat.KIND).readInt());
        }
      }
    }
    assertThat(kinds)
        .containsExactly(EntryFormat.OPENING, EntryFormat.BATCH_END, EntryFormat.SYNC_MARKER);
  }

  private void copyGoldenFiles() throws IOException {
    for (String file : GOLDEN.keySet()) {
      Files.createDirectories(folder.resolve(file).getParent());
      Files.write(folder.resolve(file), golden(file));
    }
  }

  private static byte[] golden(String file) throws IOException {
    try (InputStream in = FormatTest.class.getResourceAsStream("/format-1/" + GOLDEN.get(file))) {
      return in.readAllBytes();
    }
  }

  private static Item item(long position, String head, String body) {
    return new Item(position, ByteBuffer.wrap(bytes(head)), ByteBuffer.wrap(bytes(body)));
  }

  private static byte[] bytes(String text) {
    return text.getBytes(StandardCharsets.UTF_8);
  }
}
