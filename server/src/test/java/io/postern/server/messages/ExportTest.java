package io.postern.server.messages;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.postern.server.messages.Importer.ImportResult;
import io.postern.transport.Utf8;
import io.postern.transport.frame.MessageSelection;
import io.postern.transport.message.Address;
import io.postern.transport.message.BodyType;
import io.postern.transport.message.Descriptor;
import io.postern.transport.message.Envelope;
import io.postern.transport.message.MessageId;
import jakarta.jms.DeliveryMode;
import jakarta.jms.JMSProducer;
import jakarta.jms.Queue;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.junit.jupiter.api.Test;

/** Export and import, and the format of their file. */
class ExportTest extends Operated {
  private static final Path GOLDEN = Path.of("src/test/resources/export-1.txt");

  private Path export(String queue) throws IOException {
    Path file = folder.resolve("export");
    try (OutputStream out = Files.newOutputStream(file)) {
      assertThat(
              new Exporter(operations, MessageSelection.ofQueue(queue))
                  .writeTo(out, NO_LIMIT, done -> {})
                  .left())
          .isEmpty();
    }
    return file;
  }

  private ImportResult importToOut(Path file, boolean again) throws IOException {
    return new Importer(operations, Address.queue("OUT"), again)
        .readFrom(file, "FILE", (done, all) -> {});
  }

  private List<String> encodedOn(String queue) {
    MessageSelection all = MessageSelection.ofQueue(queue);
    return list(all).stream()
        .map(one -> one.state() + HexFormat.of().formatHex(operations.whole(all, one).bytes()))
        .toList();
  }

  @Test
  void everyKindOfMessageComesBackByteForByteAndTheSourceStays() throws IOException {
    Queue in = jms.createQueue("IN");
    JMSProducer producer =
        jms.createProducer()
            .setProperty("byte", (byte) 1)
            .setProperty("long", 2L)
            .setProperty("float", 3f)
            .setJMSCorrelationID("c")
            .setJMSReplyTo(in)
            .setJMSType("t")
            .setTimeToLive(86_400_000);
    producer
        .send(in, "text")
        .send(in, new byte[1 << 20])
        .send(in, Map.<String, Object>of("short", (short) 4));
    producer
        .send(in, UUID.randomUUID())
        .send(in, jms.createStreamMessage())
        .send(in, jms.createMessage());
    producer
        .setPriority(9)
        .setDeliveryDelay(3_600_000)
        .setDeliveryMode(DeliveryMode.NON_PERSISTENT)
        .send(in, "later");
    jms.commit();
    List<String> source = encodedOn("IN");

    assertThat(importToOut(export("IN"), false)).isEqualTo(new ImportResult(7, 0));

    assertThat(encodedOn("OUT").equals(source)).isTrue();
    assertThat(encodedOn("IN").equals(source)).isTrue();
  }

  @Test
  void anImportThatStoppedGoesOnAndRepeatsOnlyWhenToldTo() throws IOException {
    send("IN", "a", "b", "c");
    Path file = export("IN");
    manager.mqsc("ALTER QLOCAL(OUT) MAXDEPTH(2)");

    assertThatThrownBy(() -> importToOut(file, false))
        .hasMessageContainingAll("2 of 3", "MAXDEPTH(2)");
    manager.mqsc("ALTER QLOCAL(OUT) MAXDEPTH(9)");

    assertThat(importToOut(file, false)).isEqualTo(new ImportResult(1, 2));
    assertThat(importToOut(file, false)).isEqualTo(new ImportResult(0, 3));
    assertThat(importToOut(file, true)).isEqualTo(new ImportResult(3, 0));
    assertThat(textsOn("OUT")).containsExactly("a", "b", "c", "a", "b", "c");
  }

  @Test
  void anImportRepeatsNothingUnderAnotherNameOfItsQueue() throws IOException {
    manager.mqsc("DEFINE QALIAS(OTHER) TARGET(OUT)");
    send("IN", "a");
    Path file = export("IN");

    for (String name : List.of("OUT", "queue://QM1/OUT", "OTHER")) {
      new Importer(operations, Addresses.parse(name), false).readFrom(file, "F", (done, all) -> {});
    }

    assertThat(textsOn("OUT")).containsExactly("a");
  }

  @Test
  void aSecondImportThatStopsSaysHowToGoOn() throws IOException {
    send("IN", "a", "b");
    Path file = export("IN");
    manager.mqsc("ALTER QLOCAL(OUT) MAXDEPTH(3)");
    importToOut(file, false);

    assertThatThrownBy(() -> importToOut(file, true)).hasMessageContaining("without --again");
    manager.mqsc("ALTER QLOCAL(OUT) MAXDEPTH(9)");
    importToOut(file, false);

    assertThat(textsOn("OUT")).containsExactly("a", "b", "a", "b");
  }

  @Test
  void theFormatIsPinnedAndAnyCutOrChangedByteIsNamedAndPutsNothing() throws IOException {
    ByteArrayOutputStream written = new ByteArrayOutputStream();
    ExportFile.Writer writer = new ExportFile.Writer(written, new UUID(1, 2));
    for (String text : List.of("a", "b")) {
      Descriptor descriptor =
          Descriptor.of(
              new MessageId(3, 4, writer.count()), BodyType.TEXT, true, 5, Address.queue("Q"));
      writer.write(Envelope.encode(descriptor, Map.of("n", 6), ByteBuffer.wrap(Utf8.encode(text))));
    }
    writer.finish();
    byte[] golden = HexFormat.of().parseHex(String.join("", Files.readAllLines(GOLDEN)));
    assertThat(written.toByteArray()).isEqualTo(golden);

    for (int at = 0; at < golden.length; at++) {
      byte[] changed = golden.clone();
      changed[at] ^= 1;
      assertBad(changed, at < 8 ? "FILE is not a file that postern export wrote" : "damaged");
      assertBad(Arrays.copyOf(golden, at), at < 8 ? "FILE is not a file" : "FILE is cut short");
    }
    assertBad(Arrays.copyOf(golden, golden.length + 1), "more follows its end");
    assertThat(textsOn("OUT")).isEmpty();

    importToOut(Files.write(folder.resolve("golden"), golden), false);
    assertThat(textsOn("OUT")).containsExactly("a", "b");
  }

  private void assertBad(byte[] content, String problem) throws IOException {
    Path file = Files.write(folder.resolve("bad"), content);
    assertThatThrownBy(() -> importToOut(file, false))
        .isInstanceOf(ExportFile.BadFileException.class)
        .hasMessageContaining(problem);
  }
}
