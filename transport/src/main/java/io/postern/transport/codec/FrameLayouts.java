package io.postern.transport.codec;

import io.postern.transport.frame.ChannelFrame.ChannelOpened;
import io.postern.transport.frame.ChannelFrame.Confirm;
import io.postern.transport.frame.ChannelFrame.OpenChannel;
import io.postern.transport.frame.ChannelFrame.Transfer;
import io.postern.transport.frame.ConnectionFrame.Administer;
import io.postern.transport.frame.ConnectionFrame.Check;
import io.postern.transport.frame.ConnectionFrame.ClaimClientId;
import io.postern.transport.frame.ConnectionFrame.CreateTemporary;
import io.postern.transport.frame.ConnectionFrame.DeleteTemporary;
import io.postern.transport.frame.ConnectionFrame.Goodbye;
import io.postern.transport.frame.ConnectionFrame.Hello;
import io.postern.transport.frame.ConnectionFrame.InquireDisposal;
import io.postern.transport.frame.ConnectionFrame.InquireProcess;
import io.postern.transport.frame.ConnectionFrame.InquireStatus;
import io.postern.transport.frame.ConnectionFrame.InquireTime;
import io.postern.transport.frame.ConnectionFrame.ListPrepared;
import io.postern.transport.frame.ConnectionFrame.Unsubscribe;
import io.postern.transport.frame.DeliveryEvent;
import io.postern.transport.frame.Frame;
import io.postern.transport.frame.Frame.Heartbeat;
import io.postern.transport.frame.FrameType;
import io.postern.transport.frame.ManagerFrame.Checked;
import io.postern.transport.frame.ManagerFrame.ConsumerEnded;
import io.postern.transport.frame.ManagerFrame.Deliver;
import io.postern.transport.frame.ManagerFrame.DisposalQueues;
import io.postern.transport.frame.ManagerFrame.Done;
import io.postern.transport.frame.ManagerFrame.Inhibited;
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
import io.postern.transport.frame.ManagerFrame.XaResult;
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
import io.postern.transport.frame.XaStep;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Function;

/**
 * Each frame's code on the wire, and how its fields are written and read. A layout that has been
 * released may only grow at its end: see "Changing the protocol" in docs/protocol.md.
 */
final class FrameLayouts {
  private static final int HELLO_MAGIC = 0x5053544e;
  private static final int HELLO_LAYOUT = 1;

  private static final List<DeliveryEvent> EVENTS = List.of(DeliveryEvent.values());
  private static final List<SettleAction> ACTIONS = List.of(SettleAction.values());
  private static final List<XaStep> STEPS = List.of(XaStep.values());
  private static final List<Outcome> OUTCOMES = List.of(Outcome.values());

  /** The writer leaves out the frame's message, which follows the fields as it is. */
  record Layout<F extends Frame>(
      int code, BiConsumer<FieldWriter, F> writer, Function<FieldReader, F> reader) {
    @SuppressWarnings("unchecked") // A frame's type picks its layout.
    void write(FieldWriter out, Frame frame) {
      writer.accept(out, (F) frame);
    }
  }

  private FrameLayouts() {}

  /** The switch has no default, so a frame without a layout does not compile. */
  @SuppressWarnings("checkstyle:MethodLength") // It is a table.
  static Layout<?> of(FrameType type) {
    return switch (type) {
      case HEARTBEAT -> new Layout<Heartbeat>(0, (out, f) -> {}, in -> new Heartbeat());
      case HELLO -> new Layout<Hello>(1, FrameLayouts::writeHello, FrameLayouts::readHello);
      case CLAIM_CLIENT_ID ->
          new Layout<ClaimClientId>(
              2,
              (out, f) -> out.int32(f.request()).text(f.clientId()),
              in -> new ClaimClientId(in.int32(), in.text()));
      case CHECK ->
          new Layout<Check>(
              3,
              (out, f) -> out.int32(f.request()).address(f.destination()),
              in -> new Check(in.int32(), in.address()));
      case CREATE_TEMPORARY ->
          new Layout<CreateTemporary>(
              4,
              (out, f) -> out.int32(f.request()).address(f.destination()).text(f.model()),
              in -> new CreateTemporary(in.int32(), in.address(), in.text()));
      case DELETE_TEMPORARY ->
          new Layout<DeleteTemporary>(
              5,
              (out, f) -> out.int32(f.request()).address(f.destination()),
              in -> new DeleteTemporary(in.int32(), in.address()));
      case UNSUBSCRIBE ->
          new Layout<Unsubscribe>(
              6,
              (out, f) -> out.int32(f.request()).text(f.name()),
              in -> new Unsubscribe(in.int32(), in.text()));
      case ADMINISTER ->
          new Layout<Administer>(
              7,
              (out, f) -> out.int32(f.request()).text(f.script()),
              in -> new Administer(in.int32(), in.text()));
      case LIST_PREPARED ->
          new Layout<ListPrepared>(
              8, (out, f) -> out.int32(f.request()), in -> new ListPrepared(in.int32()));
      case GOODBYE ->
          new Layout<Goodbye>(9, (out, f) -> out.int32(f.request()), in -> new Goodbye(in.int32()));
      case INQUIRE_PROCESS ->
          new Layout<InquireProcess>(
              10,
              (out, f) -> out.int32(f.request()).text(f.name()),
              in -> new InquireProcess(in.int32(), in.text()));
      case INQUIRE_STATUS ->
          new Layout<InquireStatus>(
              11,
              (out, f) -> out.int32(f.request()).text(f.subject()),
              in -> new InquireStatus(in.int32(), in.text()));
      case INQUIRE_DISPOSAL ->
          new Layout<InquireDisposal>(
              12,
              (out, f) -> out.int32(f.request()).text(f.queue()),
              in -> new InquireDisposal(in.int32(), in.text()));
      case INQUIRE_TIME ->
          new Layout<InquireTime>(
              13, (out, f) -> out.int32(f.request()), in -> new InquireTime(in.int32()));
      case OPEN_SESSION ->
          new Layout<OpenSession>(
              20,
              (out, f) -> out.int32(f.session()).int32(f.request()).uuid(f.key()),
              in -> new OpenSession(in.int32(), in.int32(), in.uuid()));
      case CLOSE_SESSION ->
          new Layout<CloseSession>(
              21,
              (out, f) -> out.int32(f.session()).int32(f.request()),
              in -> new CloseSession(in.int32(), in.int32()));
      case SEND ->
          new Layout<Send>(
              22,
              (out, f) ->
                  out.int32(f.session())
                      .int32(f.request())
                      .int64(f.sequence())
                      .flag(f.transacted()),
              in -> new Send(in.int32(), in.int32(), in.int64(), in.flag(), in.message()));
      case OPEN_CONSUMER ->
          new Layout<OpenConsumer>(
              23,
              (out, f) ->
                  out.int32(f.session()).int32(f.request()).int32(f.consumer()).source(f.source()),
              in -> new OpenConsumer(in.int32(), in.int32(), in.int32(), in.source()));
      case CREDIT ->
          new Layout<Credit>(
              24,
              (out, f) ->
                  out.int32(f.session()).int32(f.consumer()).int32(f.messages()).int32(f.bytes()),
              in -> new Credit(in.int32(), in.int32(), in.int32(), in.int32()));
      case DRAIN ->
          new Layout<Drain>(
              25,
              (out, f) -> out.int32(f.session()).int32(f.request()).int32(f.consumer()),
              in -> new Drain(in.int32(), in.int32(), in.int32()));
      case RELEASE ->
          new Layout<Release>(
              26,
              (out, f) -> out.int32(f.session()).int32(f.request()).position(f.taken()),
              in -> new Release(in.int32(), in.int32(), in.position()));
      case CLOSE_CONSUMER ->
          new Layout<CloseConsumer>(
              27,
              (out, f) -> out.int32(f.session()).int32(f.request()).position(f.taken()),
              in -> new CloseConsumer(in.int32(), in.int32(), in.position()));
      case NOTICE ->
          new Layout<Notice>(
              28,
              (out, f) -> out.int32(f.session()).position(f.delivery()).choice(f.event()),
              in -> new Notice(in.int32(), in.position(), in.choice(EVENTS)));
      case SETTLE ->
          new Layout<Settle>(
              29,
              (out, f) ->
                  out.int32(f.session())
                      .int32(f.request())
                      .int64(f.sequence())
                      .choice(f.action())
                      .positions(f.taken()),
              in ->
                  new Settle(
                      in.int32(), in.int32(), in.int64(), in.choice(ACTIONS), in.positions()));
      case XA ->
          new Layout<Xa>(
              30,
              (out, f) ->
                  out.int32(f.session())
                      .int32(f.request())
                      .int64(f.sequence())
                      .choice(f.step())
                      .branch(f.branch())
                      .int32(f.timeoutSeconds())
                      .positions(f.taken()),
              in ->
                  new Xa(
                      in.int32(),
                      in.int32(),
                      in.int64(),
                      in.choice(STEPS),
                      in.branch(),
                      in.int32(),
                      in.positions()));
      case SETTLE_DELIVERY ->
          new Layout<SettleDelivery>(
              31,
              (out, f) ->
                  out.int32(f.session())
                      .int32(f.request())
                      .position(f.delivery())
                      .choice(f.outcome())
                      .flag(f.transacted())
                      .int32(f.reasonCode())
                      .text(f.reasonText()),
              in ->
                  new SettleDelivery(
                      in.int32(),
                      in.int32(),
                      in.position(),
                      in.choice(OUTCOMES),
                      in.flag(),
                      in.int32(),
                      in.text()));
      case WELCOME ->
          new Layout<Welcome>(40, FrameLayouts::writeWelcome, FrameLayouts::readWelcome);
      case DONE ->
          new Layout<Done>(41, (out, f) -> out.int32(f.request()), in -> new Done(in.int32()));
      case REFUSED ->
          new Layout<Refused>(
              42,
              (out, f) -> out.int32(f.request()).reason(f.reason()).text(f.text()),
              in -> new Refused(in.int32(), in.reason(), in.text()));
      case CHECKED ->
          new Layout<Checked>(
              43,
              (out, f) ->
                  out.int32(f.request())
                      .int32(f.maxAsyncLength())
                      .flag(f.persistent())
                      .int32(f.priority()),
              in -> new Checked(in.int32(), in.int32(), in.flag(), in.int32()));
      case ROUTES_INVALIDATED ->
          new Layout<RoutesInvalidated>(44, (out, f) -> {}, in -> new RoutesInvalidated());
      case DELIVER ->
          new Layout<Deliver>(
              45,
              (out, f) ->
                  out.int32(f.session())
                      .int32(f.consumer())
                      .int64(f.tag())
                      .int32(f.count())
                      .flag(f.durable()),
              in ->
                  new Deliver(
                      in.int32(), in.int32(), in.int64(), in.int32(), in.flag(), in.message()));
      case CONSUMER_ENDED ->
          new Layout<ConsumerEnded>(
              46,
              (out, f) ->
                  out.int32(f.session()).int32(f.consumer()).reason(f.reason()).text(f.text()),
              in -> new ConsumerEnded(in.int32(), in.int32(), in.reason(), in.text()));
      case RESUMED ->
          new Layout<Resumed>(
              47,
              (out, f) ->
                  out.int32(f.request())
                      .int64(f.lastSequence())
                      .int64(f.lastRefused())
                      .flag(f.known()),
              in -> new Resumed(in.int32(), in.int64(), in.int64(), in.flag()));
      case XA_RESULT ->
          new Layout<XaResult>(
              48,
              (out, f) -> out.int32(f.request()).int32(f.code()),
              in -> new XaResult(in.int32(), in.int32()));
      case PREPARED ->
          new Layout<Prepared>(
              49,
              (out, f) -> out.int32(f.request()).branches(f.branches()),
              in -> new Prepared(in.int32(), in.branches()));
      case TRANSCRIPT ->
          new Layout<Transcript>(
              50,
              (out, f) -> out.int32(f.request()).text(f.text()).int32(f.failures()),
              in -> new Transcript(in.int32(), in.text(), in.int32()));
      case PROCESS_ATTRIBUTES ->
          new Layout<ProcessAttributes>(
              51,
              (out, f) ->
                  out.int32(f.request())
                      .text(f.applicationType())
                      .text(f.applicationId())
                      .text(f.userData())
                      .text(f.environmentData()),
              in -> new ProcessAttributes(in.int32(), in.text(), in.text(), in.text(), in.text()));
      case DISPOSAL_QUEUES ->
          new Layout<DisposalQueues>(
              52,
              FrameLayouts::writeDisposalQueues,
              in ->
                  new DisposalQueues(
                      in.int32(), in.text(), in.text(), in.hasMore() ? in.int32() : 0));
      case INHIBITED ->
          new Layout<Inhibited>(
              53,
              (out, f) -> out.int32(f.session()).int32(f.consumer()).text(f.text()),
              in -> new Inhibited(in.int32(), in.int32(), in.text()));
      case TIME ->
          new Layout<Time>(
              54,
              (out, f) -> out.int32(f.request()).int64(f.nowMs()),
              in -> new Time(in.int32(), in.int64()));
      case STATUS_TABLE ->
          new Layout<StatusTable>(
              55,
              (out, f) -> out.int32(f.request()).texts(f.columns()).texts(f.cells()),
              in -> new StatusTable(in.int32(), in.texts(), in.texts()));
      case REPLICAS ->
          new Layout<Replicas>(
              56,
              (out, f) -> out.text(f.leader()).texts(f.replicas()),
              in -> new Replicas(in.text(), in.texts()));
      case LIST_MESSAGES -> MessageLayouts.LIST_MESSAGES;
      case READ_MESSAGE -> MessageLayouts.READ_MESSAGE;
      case ACT_ON_MESSAGES -> MessageLayouts.ACT_ON_MESSAGES;
      case IMPORT_MESSAGES -> MessageLayouts.IMPORT_MESSAGES;
      case INQUIRE_PROGRESS -> MessageLayouts.INQUIRE_PROGRESS;
      case LISTED -> MessageLayouts.LISTED;
      case WHOLE_MESSAGE -> MessageLayouts.WHOLE_MESSAGE;
      case ACTED -> MessageLayouts.ACTED;
      case IMPORTED -> MessageLayouts.IMPORTED;
      case OPEN_CHANNEL ->
          new Layout<OpenChannel>(
              60,
              (out, f) ->
                  out.text(f.channel())
                      .text(f.manager())
                      .uuid(f.incarnation())
                      .int64(f.confirmed())
                      .flag(f.reset())
                      .flag(f.ping()),
              in ->
                  new OpenChannel(
                      in.text(), in.text(), in.uuid(), in.int64(), in.flag(), in.flag()));
      case CHANNEL_OPENED ->
          new Layout<ChannelOpened>(
              61,
              (out, f) -> out.int64(f.lastReceived()).int32(f.batchSize()).int32(f.maxLength()),
              in -> new ChannelOpened(in.int64(), in.int32(), in.int32()));
      case TRANSFER ->
          new Layout<Transfer>(62, FrameLayouts::writeTransfer, FrameLayouts::readTransfer);
      case CONFIRM ->
          new Layout<Confirm>(
              63, (out, f) -> out.int64(f.lastReceived()), in -> new Confirm(in.int64()));
    };
  }

  private static void writeHello(FieldWriter out, Hello f) {
    out.int32(HELLO_MAGIC).int32(HELLO_LAYOUT).int32(f.request()).uuid(f.client());
    out.text(f.user()).text(f.password()).text(f.channel()).text(f.application());
    out.int32(f.heartbeatMs()).int32(f.lingerMs());
  }

  private static Hello readHello(FieldReader in) {
    if (in.int32() != HELLO_MAGIC) {
      throw new IllegalArgumentException("the greeting is not Postern's");
    }
    int layout = in.int32();
    if (layout != HELLO_LAYOUT) {
      throw new IllegalArgumentException(
          "the peer needs protocol version %s and this end speaks 1 to %s; upgrade the older one"
              .formatted(layout, Frame.VERSION));
    }
    return new Hello(
        in.int32(), in.uuid(), in.text(), in.text(), in.text(), in.text(), in.int32(), in.int32());
  }

  private static void writeWelcome(FieldWriter out, Welcome f) {
    out.int32(f.request()).text(f.manager()).uuid(f.incarnation()).uuid(f.bootId());
    if (f.hasClock()) {
      out.int32(f.version()).int64(f.nowMs());
    }
  }

  private static Welcome readWelcome(FieldReader in) {
    return new Welcome(
        in.int32(),
        in.text(),
        in.uuid(),
        in.uuid(),
        in.hasMore() ? in.int32() : 1,
        in.hasMore() ? in.int64() : 0);
  }

  private static void writeTransfer(FieldWriter out, Transfer f) {
    out.int64(f.sequence());
    if (f.sentAtMs() != 0) {
      out.int64(f.sentAtMs());
    }
  }

  private static Transfer readTransfer(FieldReader in) {
    return new Transfer(in.int64(), in.message(), in.hasMore() ? in.int64() : 0);
  }

  private static void writeDisposalQueues(FieldWriter out, DisposalQueues f) {
    out.int32(f.request()).text(f.backoutQueue()).text(f.deadLetterQueue());
    if (f.backoutThreshold() != 0) {
      out.int32(f.backoutThreshold());
    }
  }
}
