package io.postern.amqp;

import static io.postern.amqp.RawPeer.AMQP_HEADER;
import static io.postern.amqp.RawPeer.SASL_HEADER;
import static io.postern.amqp.RawPeer.frame;
import static io.postern.amqp.RawPeer.framed;
import static io.postern.amqp.RawPeer.transfer;
import static org.assertj.core.api.Assertions.assertThat;

import io.postern.manager.QueueManager;
import io.postern.transport.memory.MemoryBudget;
import io.postern.transport.memory.MemoryUse;
import jakarta.jms.Queue;
import jakarta.jms.Session;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import org.apache.qpid.protonj2.types.messaging.Rejected;
import org.apache.qpid.protonj2.types.security.SaslOutcome;
import org.apache.qpid.protonj2.types.transport.AmqpError;
import org.apache.qpid.protonj2.types.transport.Attach;
import org.apache.qpid.protonj2.types.transport.Close;
import org.apache.qpid.protonj2.types.transport.ConnectionError;
import org.apache.qpid.protonj2.types.transport.Disposition;
import org.apache.qpid.protonj2.types.transport.Flow;
import org.apache.qpid.protonj2.types.transport.Open;
import org.apache.qpid.protonj2.types.transport.Transfer;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Whatever a client sends or withholds closes only its own connection, within the budget. */
class BadFramesTest extends Served {
  private static final byte[] NONE = new byte[0];

  private Session bystander;

  @Override
  QueueManager.Builder configure(QueueManager.Builder builder, Path folder) {
    return builder.heapBytes(64 << 20);
  }

  @BeforeEach
  void connectBystander() throws Exception {
    bystander = session(Session.AUTO_ACKNOWLEDGE);
  }

  private void assertOthersAreServed(int length) throws Exception {
    Queue queue = bystander.createQueue(define(""));
    send(bystander, queue, "x".repeat(length));
    assertThat(text(bystander.createConsumer(queue)).length()).isEqualTo(length);
  }

  private RawPeer peer() throws IOException {
    return closing(new RawPeer(manager.port()));
  }

  /** The start of a performative, and then these bytes as its first field. */
  private static byte[] withField(boolean sasl, byte[] field) {
    ByteBuffer body = ByteBuffer.allocate(12 + field.length);
    body.put(new byte[] {0, 0x53, (byte) (sasl ? 0x41 : 0x12), (byte) 0xD0});
    return framed(sasl, body.putInt(4 + field.length).putInt(1).put(field).array(), NONE);
  }

  private static List<byte[]> badFrames(boolean sasl) {
    HexFormat hex = HexFormat.of();
    return List.of(
        hex.parseHex("7fffffff02000000"),
        hex.parseHex("ffffffff02000000"),
        hex.parseHex("0000000402000000"),
        hex.parseHex("00000008ff000000"),
        // Descriptors of descriptors, as deep as a frame allows.
        framed(sasl, new byte[sasl ? 4000 : 65_000], NONE),
        // A string, a binary, a list, a map and an array of nulls, each of 2 GB.
        withField(sasl, hex.parseHex("b17ffffff0")),
        withField(sasl, hex.parseHex("b07ffffff0")),
        framed(sasl, hex.parseHex("d0000000047ffffff0"), NONE),
        framed(sasl, hex.parseHex("d1000000047ffffff0"), NONE),
        framed(sasl, hex.parseHex("f0000000057ffffff040"), NONE),
        sasl ? AMQP_HEADER : SASL_HEADER,
        frame(transfer(7, 0)));
  }

  @Test
  void aBadFrameClosesItsConnectionBeforeAndAfterLogin() throws Exception {
    for (byte[] bad : badFrames(true)) {
      assertThat(peer().write(SASL_HEADER, bad).readToEnd())
          .noneMatch(SaslOutcome.class::isInstance);
    }
    for (byte[] bad : badFrames(false)) {
      assertThat(peer().begin().write(bad).readToEnd())
          .allMatch(next -> next instanceof Close || next instanceof Integer);
    }
    assertOthersAreServed(10);
    assertNoMemoryIsLeftCharged();
  }

  /** Properties may hold any value, so the decoder cannot refuse these by their type. */
  @Test
  void deepOrHugePropertiesCloseTheirConnection() throws Exception {
    HexFormat hex = HexFormat.of();
    peer().write(AMQP_HEADER, openWithProperty(nestedLists(5))).await(Open.class);
    for (byte[] value :
        List.of(
            nestedLists(7000),
            hex.parseHex("f0000000057ffffff040"),
            hex.parseHex("f0000000057ffffff081"),
            hex.parseHex("d0000000047ffffff0"),
            hex.parseHex("d1000000047ffffff0"))) {
      assertThat(peer().write(AMQP_HEADER, openWithProperty(value)).readToEnd())
          .noneMatch(Open.class::isInstance);
    }
    assertOthersAreServed(10);
  }

  private static byte[] nestedLists(int depth) {
    ByteBuffer lists = ByteBuffer.allocate(9 * depth + 1);
    for (int i = 0; i < depth; i++) {
      lists.put((byte) 0xD0).putInt(lists.remaining() - Integer.BYTES).putInt(1);
    }
    return lists.put((byte) 0x40).array();
  }

  private static byte[] openWithProperty(byte[] value) {
    HexFormat hex = HexFormat.of();
    ByteBuffer open = ByteBuffer.allocate(35);
    open.put(hex.parseHex("005310d0")).putInt(27 + value.length).putInt(10);
    open.put(hex.parseHex("a10178" + "40".repeat(8) + "d1")).putInt(7 + value.length).putInt(2);
    return framed(false, open.put(hex.parseHex("a30178")).array(), value);
  }

  @Test
  void anOperatorTellsAnAmqpConnectionApartAndStopsIt() throws Exception {
    Open open = new Open().setContainerId("stop-me");
    open.setDesiredCapabilities(Termini.symbols("sole-connection-for-container"));
    RawPeer peer = peer().write(AMQP_HEADER, frame(open));
    peer.await(Open.class);
    String shown = manager.mqsc("DISPLAY CONN(*) WHERE(CLIENTID EQ 'stop-me') ALL");
    assertThat(shown).contains("PROTOCOL(AMQP)");
    manager.mqsc(shown.replaceAll("(?s).*?\\bCONN\\('?([^')]+)'?\\).*", "STOP CONN('$1')"));
    assertThat(peer.await(Close.class).getError().getCondition())
        .isEqualTo(ConnectionError.CONNECTION_FORCED);
  }

  @Test
  void anotherVersionIsToldWhichOneIsServed() throws Exception {
    assertThat(peer().write(new byte[] {'A', 'M', 'Q', 'P', 0, 0, 9, 1}).readToEnd()).hasSize(1);
  }

  @Test
  void aSilentClientGetsHeartbeatsAndIsThenDisconnected() throws Exception {
    RawPeer peer =
        peer().write(AMQP_HEADER, frame(new Open().setContainerId("c").setIdleTimeout(100)));
    assertThat(peer.await(Open.class).getIdleTimeout()).isEqualTo(100);
    assertThat(peer.readToEnd()).contains(8);
  }

  @Test
  void anEndlessMessageIsRejectedWithinTheBudget() throws Exception {
    RawPeer peer = peer().begin().write(frame(RawPeer.sender(0, define(""))));
    peer.await(Flow.class);
    byte[] part = frame(transfer(0, 0).setMore(true), new byte[60_000]);
    MemoryBudget budget = budget();
    for (int i = 0; i < 400; i++) {
      peer.write(part);
      assertThat(budget.usedBytes(MemoryUse.LONG_MESSAGES)).isLessThanOrEqualTo(budget.poolBytes());
    }
    Disposition answer = peer.write(frame(transfer(0, 0))).await(Disposition.class);
    assertThat(((Rejected) answer.getState()).getError().getCondition())
        .isEqualTo(AmqpError.RESOURCE_LIMIT_EXCEEDED);
    assertOthersAreServed(1_000_000);
    assertNoMemoryIsLeftCharged();
  }

  @Test
  void linksWithoutEndCloseTheirConnection() throws Exception {
    RawPeer peer = peer().begin();
    for (int handle = 0; handle < 200; handle++) {
      peer.write(frame(RawPeer.sender(handle, "").setName(handle + "x".repeat(30_000))));
    }
    assertThat(peer.readToEnd().stream().filter(Attach.class::isInstance).count()).isLessThan(200);
    assertOthersAreServed(10);
    assertNoMemoryIsLeftCharged();
  }

  @Test
  @Tag("long")
  void stalledFramesGiveWayToOthers() throws Exception {
    MemoryBudget budget = budget();
    byte[] unfinished = Arrays.copyOf(frame(transfer(0, 0), new byte[65_000]), 60_000);
    long limit = budget.limitBytes(MemoryUse.INBOUND);
    for (int i = 0; i < limit / 65_000 + 10; i++) {
      peer().begin().write(unfinished);
    }
    eventually(() -> assertThat(budget.hasWaiters(MemoryUse.INBOUND)).isTrue());
    assertThat(budget.usedBytes(MemoryUse.INBOUND)).isLessThanOrEqualTo(limit);
    assertOthersAreServed(10);
    assertOthersAreServed(1_000_000);
    assertNoMemoryIsLeftCharged();
  }

  @Test
  @Tag("long")
  void aClientThatStopsReadingHoldsOnlyItsShare() throws Exception {
    String queue = define("");
    RawPeer peer = peer().begin();
    peer.write(frame(RawPeer.receiver(0, queue)), frame(RawPeer.credit(0, 1_000_000)));
    MemoryBudget budget = budget();
    for (int i = 0; i < 400; i++) {
      send(bystander, bystander.createQueue(queue), "x".repeat(100_000));
      assertThat(budget.usedBytes(MemoryUse.OUTBOUND))
          .isLessThan(budget.limitBytes(MemoryUse.OUTBOUND));
    }
    assertOthersAreServed(100_000);
    for (int whole = 0; whole < 400; ) {
      whole += peer.await(Transfer.class).getMore() ? 0 : 1;
    }
    assertNoMemoryIsLeftCharged();
  }
}
