package io.postern.transport.net;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.netty.channel.embedded.EmbeddedChannel;
import io.netty.handler.stream.ChunkedWriteHandler;
import io.postern.transport.Reason;
import io.postern.transport.frame.AckPosition;
import io.postern.transport.frame.ActionResult;
import io.postern.transport.frame.BranchId;
import io.postern.transport.frame.ChannelFrame.ChannelOpened;
import io.postern.transport.frame.ChannelFrame.Confirm;
import io.postern.transport.frame.ChannelFrame.OpenChannel;
import io.postern.transport.frame.ChannelFrame.Transfer;
import io.postern.transport.frame.ConnectionFrame.ActOnMessages;
import io.postern.transport.frame.ConnectionFrame.Administer;
import io.postern.transport.frame.ConnectionFrame.Check;
import io.postern.transport.frame.ConnectionFrame.ClaimClientId;
import io.postern.transport.frame.ConnectionFrame.CreateTemporary;
import io.postern.transport.frame.ConnectionFrame.DeleteTemporary;
import io.postern.transport.frame.ConnectionFrame.Goodbye;
import io.postern.transport.frame.ConnectionFrame.Hello;
import io.postern.transport.frame.ConnectionFrame.ImportMessages;
import io.postern.transport.frame.ConnectionFrame.InquireDisposal;
import io.postern.transport.frame.ConnectionFrame.InquireProcess;
import io.postern.transport.frame.ConnectionFrame.InquireProgress;
import io.postern.transport.frame.ConnectionFrame.InquireStatus;
import io.postern.transport.frame.ConnectionFrame.InquireTime;
import io.postern.transport.frame.ConnectionFrame.ListMessages;
import io.postern.transport.frame.ConnectionFrame.ListPrepared;
import io.postern.transport.frame.ConnectionFrame.ReadMessage;
import io.postern.transport.frame.ConnectionFrame.Unsubscribe;
import io.postern.transport.frame.DeliveryEvent;
import io.postern.transport.frame.Frame;
import io.postern.transport.frame.ListedMessage;
import io.postern.transport.frame.ManagerFrame.Acted;
import io.postern.transport.frame.ManagerFrame.Checked;
import io.postern.transport.frame.ManagerFrame.ConsumerEnded;
import io.postern.transport.frame.ManagerFrame.Deliver;
import io.postern.transport.frame.ManagerFrame.DisposalQueues;
import io.postern.transport.frame.ManagerFrame.Done;
import io.postern.transport.frame.ManagerFrame.Imported;
import io.postern.transport.frame.ManagerFrame.Inhibited;
import io.postern.transport.frame.ManagerFrame.Listed;
import io.postern.transport.frame.ManagerFrame.Prepared;
import io.postern.transport.frame.ManagerFrame.ProcessAttributes;
import io.postern.transport.frame.ManagerFrame.Refused;
import io.postern.transport.frame.ManagerFrame.Replicas;
import io.postern.transport.frame.ManagerFrame.Resumed;
import io.postern.transport.frame.ManagerFrame.RoutesInvalidated;
import io.postern.transport.frame.ManagerFrame.StatusTable;
import io.postern.transport.frame.ManagerFrame.Time;
import io.postern.transport.frame.ManagerFrame.Transcript;
import io.postern.transport.frame.ManagerFrame.Welcome;
import io.postern.transport.frame.ManagerFrame.WholeMessage;
import io.postern.transport.frame.ManagerFrame.XaResult;
import io.postern.transport.frame.MessageAction;
import io.postern.transport.frame.MessagePage;
import io.postern.transport.frame.MessageSelection;
import io.postern.transport.frame.MessageState;
import io.postern.transport.frame.Outcome;
import io.postern.transport.frame.SessionFrame.CloseConsumer;
import io.postern.transport.frame.SessionFrame.CloseSession;
import io.postern.transport.frame.SessionFrame.Credit;
import io.postern.transport.frame.SessionFrame.Drain;
import io.postern.transport.frame.SessionFrame.Notice;
import io.postern.transport.frame.SessionFrame.OpenConsumer;
import io.postern.transport.frame.SessionFrame.OpenSession;
import io.postern.transport.frame.SessionFrame.Release;
import io.postern.transport.frame.SessionFrame.Send;
import io.postern.transport.frame.SessionFrame.Settle;
import io.postern.transport.frame.SessionFrame.SettleDelivery;
import io.postern.transport.frame.SessionFrame.Xa;
import io.postern.transport.frame.SettleAction;
import io.postern.transport.frame.Source;
import io.postern.transport.frame.XaStep;
import io.postern.transport.memory.MemoryBudget;
import io.postern.transport.message.Address;
import io.postern.transport.message.BodyType;
import io.postern.transport.message.Descriptor;
import io.postern.transport.message.Envelope;
import io.postern.transport.message.MessageId;
import io.postern.transport.message.PropertyNames;
import java.nio.ByteBuffer;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;

/** One of every frame, with a different value in each field. */
final class Samples {
  static final Address TO = new Address(Address.AddressKind.QUEUE, "Zürich", "QM2");
  static final Descriptor DESCRIPTOR =
      new Descriptor(
          new MessageId(1, 2, 3),
          BodyType.TEXT,
          true,
          7,
          4,
          5,
          6,
          TO,
          new Address(Address.AddressKind.TEMPORARY_QUEUE, "R", "QM1"),
          "corr",
          "type",
          "user",
          "app",
          8);

  private static final UUID ID = new UUID(10, 11);
  private static final AckPosition MARK = new AckPosition(12, 13);
  private static final BranchId BRANCH = new BranchId(14, "0a0b", "0c");

  private Samples() {}

  static Map<String, Object> properties() {
    Map<String, Object> properties = new LinkedHashMap<>();
    Object[] values = {null, true, (byte) 1, (short) 2, 'é', 3, 4f, 5L, 6d, "😀", new byte[] {7}};
    for (Object value : values) {
      properties.put("p" + properties.size(), value);
    }
    properties.put(PropertyNames.GROUP_ID, "g");
    properties.put("JMS_IBM_Report_COA", 256);
    return properties;
  }

  static Envelope message() {
    return Envelope.encode(DESCRIPTOR, properties(), ByteBuffer.wrap(new byte[] {'h', 'i'}));
  }

  static Envelope messageOf(byte[] body) {
    return Envelope.encode(DESCRIPTOR, Map.of(), ByteBuffer.wrap(body));
  }

  static List<Frame> frames() {
    return Stream.of(framesOfVersion1(), framesOfVersion2(), framesOfVersion3(), framesOfVersion4())
        .flatMap(List::stream)
        .toList();
  }

  static List<Frame> framesOfVersion4() {
    MessageSelection selection =
        MessageSelection.ofSubscription("n", "c")
            .matching("s")
            .containing("t")
            .in(Set.of(MessageState.RETRYING, MessageState.WAITING))
            .only("k")
            .upTo("u");
    Envelope message = messageOf(new byte[0]);
    return List.of(
        new Replicas("h:1", List.of("h:1", "i:2")),
        new DisposalQueues(1, "b", "d", 3),
        new ListMessages(1, selection, "a", 2, 3),
        new ReadMessage(1, MessageSelection.ofQueue("q")),
        new ActOnMessages(1, MessageAction.moveTo(Address.queue("q")), selection, 2, true),
        new ImportMessages(1, Address.queue("q"), ID, true, 2, List.of(message), message),
        new InquireProgress(1),
        new Listed(
            1,
            new MessagePage(
                List.of(new ListedMessage("k", MessageState.HELD, 2, 3, false, message)),
                true,
                "u",
                4)),
        new WholeMessage(1, message),
        new Acted(1, new ActionResult(2, Map.of("c", 3L), "u")),
        new Imported(1, 2, 3));
  }

  static List<Frame> framesOfVersion3() {
    return List.of(new SettleDelivery(1, 2, MARK, Outcome.REJECT, true, 3, "t"));
  }

  /** The frames that version 2 added or extended. */
  static List<Frame> framesOfVersion2() {
    return List.of(
        new Welcome(2, "m", ID, new UUID(2, 3), 2, 4),
        new InquireTime(1),
        new Time(1, 2),
        new Transfer(1, messageOf(new byte[0]), 2));
  }

  static List<Frame> framesOfVersion1() {
    return List.of(
        new Frame.Heartbeat(),
        new Hello(1, ID, "u", "p", "c", "a", 2, 3),
        new ClaimClientId(1, "c"),
        new Check(1, TO),
        new CreateTemporary(1, TO, "m"),
        new DeleteTemporary(1, TO),
        new Unsubscribe(1, "s"),
        new Administer(1, "s"),
        new ListPrepared(1),
        new Goodbye(1),
        new InquireProcess(1, "p"),
        new InquireDisposal(1, "q"),
        new InquireStatus(1, "s"),
        new OpenSession(1, 2, ID),
        new CloseSession(1, 2),
        new Send(1, 2, 3, true, message()),
        new OpenConsumer(
            1, 2, 3, new Source(Address.topic("t"), Source.Mode.SHARED_DURABLE, "x", "s", true)),
        new Credit(1, 2, 3, 4),
        new Drain(1, 2, 3),
        new Release(1, 2, MARK),
        new CloseConsumer(1, 2, MARK),
        new Notice(1, MARK, DeliveryEvent.EXPIRED),
        new Settle(1, 2, 3, SettleAction.COMMIT, List.of(MARK)),
        new Xa(1, 2, 3, XaStep.PREPARE, BRANCH, 4, List.of(MARK)),
        new Welcome(1, "m", ID, new UUID(2, 3), 1, 0),
        new Done(1),
        new Refused(1, Reason.Q_FULL, "t"),
        new Checked(1, 2, true, 3),
        new RoutesInvalidated(),
        new Deliver(1, 2, 3, 4, true, messageOf(new byte[1])),
        new ConsumerEnded(1, 2, Reason.GET_INHIBITED, "t"),
        new Inhibited(1, 2, "t"),
        new Resumed(1, 2, 3, true),
        new XaResult(1, -4),
        new Prepared(1, List.of(BRANCH)),
        new Transcript(1, "t", 2),
        new ProcessAttributes(1, "t", "i", "u", "e"),
        new DisposalQueues(1, "b", "d", 0),
        new StatusTable(1, List.of("c"), List.of("v")),
        new OpenChannel("c", "m", ID, 1, true, false),
        new ChannelOpened(1, 2, 3),
        new Transfer(1, messageOf(new byte[0])),
        new Confirm(1));
  }

  /** The bytes that a transport sends for a frame. */
  static byte[] onTheWire(Frame frame) {
    EmbeddedChannel channel = new EmbeddedChannel(new ChunkedWriteHandler());
    FrameWriter writer = new FrameWriter(channel, bytes -> 0, MemoryBudget.unlimited());
    writer.write(frame);
    writer.flush();
    ByteBuf sent = Unpooled.wrappedBuffer(channel.outboundMessages().toArray(ByteBuf[]::new));
    byte[] bytes = ByteBufUtil.getBytes(sent);
    sent.release();
    return bytes;
  }
}
