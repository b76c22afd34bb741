package io.postern.transport.frame;

import java.util.IdentityHashMap;
import java.util.Objects;

/** Every frame's record, and the first protocol version that has it. */
public enum FrameType {
  HEARTBEAT(Frame.Heartbeat.class, 1),
  HELLO(ConnectionFrame.Hello.class, 1),
  CLAIM_CLIENT_ID(ConnectionFrame.ClaimClientId.class, 1),
  CHECK(ConnectionFrame.Check.class, 1),
  CREATE_TEMPORARY(ConnectionFrame.CreateTemporary.class, 1),
  DELETE_TEMPORARY(ConnectionFrame.DeleteTemporary.class, 1),
  UNSUBSCRIBE(ConnectionFrame.Unsubscribe.class, 1),
  ADMINISTER(ConnectionFrame.Administer.class, 1),
  LIST_PREPARED(ConnectionFrame.ListPrepared.class, 1),
  GOODBYE(ConnectionFrame.Goodbye.class, 1),
  INQUIRE_PROCESS(ConnectionFrame.InquireProcess.class, 1),
  INQUIRE_STATUS(ConnectionFrame.InquireStatus.class, 1),
  INQUIRE_DISPOSAL(ConnectionFrame.InquireDisposal.class, 1),
  INQUIRE_TIME(ConnectionFrame.InquireTime.class, 2),
  OPEN_SESSION(SessionFrame.OpenSession.class, 1),
  CLOSE_SESSION(SessionFrame.CloseSession.class, 1),
  SEND(SessionFrame.Send.class, 1),
  OPEN_CONSUMER(SessionFrame.OpenConsumer.class, 1),
  CREDIT(SessionFrame.Credit.class, 1),
  DRAIN(SessionFrame.Drain.class, 1),
  RELEASE(SessionFrame.Release.class, 1),
  CLOSE_CONSUMER(SessionFrame.CloseConsumer.class, 1),
  NOTICE(SessionFrame.Notice.class, 1),
  SETTLE(SessionFrame.Settle.class, 1),
  XA(SessionFrame.Xa.class, 1),
  SETTLE_DELIVERY(SessionFrame.SettleDelivery.class, 3),
  WELCOME(ManagerFrame.Welcome.class, 1),
  DONE(ManagerFrame.Done.class, 1),
  REFUSED(ManagerFrame.Refused.class, 1),
  CHECKED(ManagerFrame.Checked.class, 1),
  ROUTES_INVALIDATED(ManagerFrame.RoutesInvalidated.class, 1),
  DELIVER(ManagerFrame.Deliver.class, 1),
  CONSUMER_ENDED(ManagerFrame.ConsumerEnded.class, 1),
  RESUMED(ManagerFrame.Resumed.class, 1),
  XA_RESULT(ManagerFrame.XaResult.class, 1),
  PREPARED(ManagerFrame.Prepared.class, 1),
  TRANSCRIPT(ManagerFrame.Transcript.class, 1),
  PROCESS_ATTRIBUTES(ManagerFrame.ProcessAttributes.class, 1),
  DISPOSAL_QUEUES(ManagerFrame.DisposalQueues.class, 1),
  INHIBITED(ManagerFrame.Inhibited.class, 1),
  TIME(ManagerFrame.Time.class, 2),
  STATUS_TABLE(ManagerFrame.StatusTable.class, 1),
  REPLICAS(ManagerFrame.Replicas.class, 4),
  LIST_MESSAGES(ConnectionFrame.ListMessages.class, 4),
  READ_MESSAGE(ConnectionFrame.ReadMessage.class, 4),
  ACT_ON_MESSAGES(ConnectionFrame.ActOnMessages.class, 4),
  IMPORT_MESSAGES(ConnectionFrame.ImportMessages.class, 4),
  INQUIRE_PROGRESS(ConnectionFrame.InquireProgress.class, 4),
  LISTED(ManagerFrame.Listed.class, 4),
  WHOLE_MESSAGE(ManagerFrame.WholeMessage.class, 4),
  ACTED(ManagerFrame.Acted.class, 4),
  IMPORTED(ManagerFrame.Imported.class, 4),

  OPEN_CHANNEL(ChannelFrame.OpenChannel.class, 1),
  CHANNEL_OPENED(ChannelFrame.ChannelOpened.class, 1),
  TRANSFER(ChannelFrame.Transfer.class, 1),
  CONFIRM(ChannelFrame.Confirm.class, 1);

  private static final IdentityHashMap<Class<?>, FrameType> BY_RECORD = new IdentityHashMap<>();

  static {
    for (FrameType type : values()) {
      BY_RECORD.put(type.record, type);
    }
  }

  private final Class<? extends Frame> record;
  private final int sinceVersion;

  FrameType(Class<? extends Frame> record, int sinceVersion) {
    this.record = record;
    this.sinceVersion = sinceVersion;
  }

  static FrameType of(Frame frame) {
    return Objects.requireNonNull(BY_RECORD.get(frame.getClass()), "a frame has no FrameType");
  }

  public int sinceVersion() {
    return sinceVersion;
  }
}
