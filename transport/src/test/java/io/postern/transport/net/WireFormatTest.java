package io.postern.transport.net;

import static org.assertj.core.api.Assertions.assertThat;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.postern.transport.codec.FrameCodec;
import io.postern.transport.frame.DeliveryEvent;
import io.postern.transport.frame.Frame;
import io.postern.transport.frame.FrameType;
import io.postern.transport.frame.ManagerFrame.Welcome;
import io.postern.transport.frame.Outcome;
import io.postern.transport.frame.SessionFrame;
import io.postern.transport.frame.SettleAction;
import io.postern.transport.frame.Source;
import io.postern.transport.frame.XaStep;
import io.postern.transport.message.Address;
import io.postern.transport.message.BodyType;
import io.postern.transport.message.Envelope;
import io.postern.transport.message.ImpliedProperties;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class WireFormatTest {
  private static final long SEED = Long.getLong("postern.seed", 1);

  private final Random random = new Random(SEED);
  private final List<Frame> decoded = new ArrayList<>();
  private final List<Frame> skipped = new ArrayList<>();

  @BeforeEach
  void printSeed() {
    System.out.println("wire format starts from -Dpostern.seed=" + SEED);
  }

  /** Has memory for a frame of up to a megabyte. */
  private final class Collector implements FrameDecoder.Sink {
    @Override
    public void decoded(Frame frame) {
      decoded.add(frame);
    }

    @Override
    public boolean mayAllocate(int fieldBytes, int messageBytes) {
      return fieldBytes + messageBytes <= 1 << 20;
    }

    @Override
    public void skipped(Frame frame) {
      skipped.add(frame);
    }
  }

  private FrameDecoder decoder() {
    FrameDecoder decoder = new FrameDecoder(new Collector());
    decoder.establish();
    return decoder;
  }

  @Test
  void everyFrameKeepsItsBytes() throws IOException {
    assertThat(Samples.frames()).map(Frame::type).containsOnly(FrameType.values());
    assertPinned(Samples.framesOfVersion1(), "frames-1.txt");
    assertPinned(Samples.framesOfVersion2(), "frames-2.txt");
    assertPinned(Samples.framesOfVersion3(), "frames-3.txt");
    assertPinned(Samples.framesOfVersion4(), "frames-4.txt");
  }

  @Test
  void everyRecordHasATypeOfItsName() {
    assertThat(recordsOf(Frame.class))
        .map(
            record ->
                record.getSimpleName().replaceAll("(?<=.)(?=[A-Z])", "_").toUpperCase(Locale.ROOT))
        .containsExactlyInAnyOrderElementsOf(
            Stream.of(FrameType.values()).map(Enum::name).toList());
  }

  private static Stream<Class<?>> recordsOf(Class<?> type) {
    return type.isRecord()
        ? Stream.of(type)
        : Stream.of(type.getPermittedSubclasses()).flatMap(WireFormatTest::recordsOf);
  }

  @Test
  void aWelcomeSupportsTheFramesOfItsVersionAndNoOthers() {
    List<List<Frame>> added =
        List.of(
            Samples.framesOfVersion1(),
            Samples.framesOfVersion2(),
            Samples.framesOfVersion3(),
            Samples.framesOfVersion4());
    assertThat(added).hasSize(Frame.VERSION);
    for (int version = 1; version <= Frame.VERSION; version++) {
      Welcome welcome = new Welcome(1, "m", new UUID(0, 0), new UUID(0, 0), version, 0);
      assertThat(Stream.of(FrameType.values()).filter(welcome::supports))
          .hasSameElementsAs(
              added.stream().limit(version).flatMap(List::stream).map(Frame::type).toList());
    }
  }

  private static void assertPinned(List<Frame> frames, String file) throws IOException {
    assertThat(frames)
        .map(frame -> frame.type() + " " + HexFormat.of().formatHex(Samples.onTheWire(frame)))
        .isEqualTo(Files.readAllLines(Path.of("src/test/resources", file)));
  }

  @Test
  void fieldsThatALaterVersionAppendsAreSkipped() {
    // A later version writes every field of this one first, so each type's latest sample counts.
    Map<FrameType, Frame> latest = new EnumMap<>(FrameType.class);
    Samples.frames().forEach(frame -> latest.put(frame.type(), frame));
    for (Frame frame : latest.values()) {
      ByteBuf fields = Unpooled.buffer();
      FrameCodec.write(fields, frame);
      byte[] message = frame.message() == null ? new byte[0] : frame.message().bytes();
      assertThat(FrameCodec.read(fields.writeLong(-1), message))
          .usingRecursiveComparison()
          .isEqualTo(frame);
    }
  }

  @Test
  void theEnumsOnTheWireKeepTheirOrder() {
    assertThat(
            Stream.of(
                    Address.AddressKind.values(),
                    BodyType.values(),
                    Source.Mode.values(),
                    DeliveryEvent.values(),
                    SettleAction.values(),
                    Outcome.values(),
                    XaStep.values())
                .map(Arrays::toString))
        .containsExactly(
            "[QUEUE, TOPIC, TEMPORARY_QUEUE, TEMPORARY_TOPIC]",
            "[NONE, TEXT, BYTES, MAP, STREAM, OBJECT]",
            "[CONSUME, BROWSE, SHARED, DURABLE, SHARED_DURABLE]",
            "[SEEN, EXPIRED, ADOPTED]",
            "[ACKNOWLEDGE, COMMIT, ROLLBACK]",
            "[ACCEPT, RELEASE, BACK_OUT, REJECT]",
            "[START, JOIN, END, FAIL, PREPARE, COMMIT, COMMIT_ONE_PHASE, ROLLBACK, FORGET]");
  }

  @Test
  void aMessageOfTheFirstFormatReadsAsItWasWritten() throws IOException {
    byte[] golden =
        HexFormat.of()
            .parseHex(Files.readString(Path.of("src/test/resources/message-1.txt")).strip());
    Envelope message = Envelope.wrap(golden);
    message.verify();
    assertThat(Samples.message().bytes()).isEqualTo(golden);
    assertThat(message.descriptor()).isEqualTo(Samples.DESCRIPTOR);
    assertThat(message.properties()).containsExactlyEntriesOf(Samples.properties());
    assertThat(message.body()).isEqualTo(ByteBuffer.wrap(new byte[] {'h', 'i'}));
    assertThat(message.grouped()).isTrue();
    assertThat(message.reportOptions()).isEqualTo(256);
    assertThat(message.correlationHash()).isEqualTo(Envelope.hashOf("corr"));
  }

  @Test
  void everyFrameComesBackHoweverTheStreamIsCut() {
    ByteBuf stream =
        Unpooled.wrappedBuffer(
            Samples.frames().stream().map(Samples::onTheWire).toArray(byte[][]::new));
    for (int longest : new int[] {1, 7, 100, 10_000}) {
      decoded.clear();
      FrameDecoder decoder = decoder();
      for (ByteBuf rest = stream.duplicate(); rest.isReadable(); ) {
        decoder.decode(
            Unpooled.copiedBuffer(
                rest.readSlice(Math.min(rest.readableBytes(), 1 + random.nextInt(longest)))));
      }
      assertThat(decoded).usingRecursiveComparison().isEqualTo(Samples.frames());
    }
  }

  @Test
  void damagedFramesAreRefusedOrReadInLittleMemory() {
    List<byte[]> frames = Samples.frames().stream().map(Samples::onTheWire).toList();
    int refused = 0;
    for (int i = 0; i < 20_000; i++) {
      byte[] damaged = damage(frames.get(random.nextInt(frames.size())));
      FrameDecoder decoder = decoder();
      long before = allocatedBytes();
      try {
        decoder.decode(Unpooled.wrappedBuffer(damaged));
      } catch (IllegalArgumentException e) {
        refused++;
      }
      assertThat(allocatedBytes() - before)
          .as("memory for %s", HexFormat.of().formatHex(damaged))
          .isLessThan(8 << 20);
    }
    assertThat(refused).isPositive();
    assertThat(decoded).isNotEmpty();
  }

  @Test
  void aMessageWithoutMemoryIsSkippedAndTheNextFrameIsRead() {
    FrameDecoder decoder = decoder();
    ByteBuf fields = Unpooled.buffer();
    FrameCodec.write(fields, new SessionFrame.Send(3, 7, 1, false, Samples.message()));
    ByteBuf piece = Unpooled.buffer().writeZero(1 << 20);
    long before = allocatedBytes();

    decoder.decode(
        Unpooled.buffer().writeInt(fields.readableBytes()).writeInt(100 << 20).writeBytes(fields));
    assertThat(decoder.needsMemory()).isTrue();
    decoder.skipMessage();
    decoder.decode(Unpooled.EMPTY_BUFFER);
    for (int megabytes = 0; megabytes < 100; megabytes++) {
      decoder.decode(piece.duplicate());
    }
    decoder.decode(Unpooled.wrappedBuffer(Samples.onTheWire(new Frame.Heartbeat())));

    assertThat(allocatedBytes() - before).isLessThan(8 << 20);
    assertThat(skipped).map(frame -> ((SessionFrame) frame).request()).containsExactly(7);
    assertThat(decoded).containsExactly(new Frame.Heartbeat());
  }

  @Test
  void aDamagedMessageThatPassesVerificationCanBeReadInEveryWay() {
    int passed = 0;
    for (int i = 0; i < 50_000; i++) {
      Envelope message = Envelope.wrap(damage(Samples.message().bytes()));
      try {
        message.verify();
      } catch (IllegalArgumentException refused) {
        continue;
      }
      passed++;
      assertThat(message.length()).isBetween(0, message.size());
      assertThat(message.hasRoute(message.route())).isTrue();
      assertThat(message.property("absent")).isNull();
      assertThat(message.correlationHash() == 0)
          .isEqualTo(message.descriptor().correlationId() == null);
      assertThat(ImpliedProperties.of(message.descriptor(), "JMS_IBM_PutDate")).isNotNull();
      Envelope again = message.with(message.descriptor());
      again.verify();
      assertThat(again.descriptor()).isEqualTo(message.descriptor());
    }
    assertThat(passed).isBetween(1000, 49_000);
  }

  private byte[] damage(byte[] whole) {
    byte[] bytes =
        Arrays.copyOf(
            whole, random.nextInt(5) == 0 ? 1 + random.nextInt(whole.length + 8) : whole.length);
    int[] values = {0, 1, 5, 0x7f, 0x80, 0xff, random.nextInt()};
    for (int changes = 1 + random.nextInt(3); changes > 0; changes--) {
      bytes[random.nextInt(bytes.length)] = (byte) values[random.nextInt(values.length)];
    }
    return bytes;
  }

  private static long allocatedBytes() {
    return ((com.sun.management.ThreadMXBean) ManagementFactory.getThreadMXBean())
        .getCurrentThreadAllocatedBytes();
  }
}
