package io.postern.manager.security;

import static org.assertj.core.api.Assertions.assertThat;

import io.postern.manager.catalog.Aliases;
import io.postern.transport.Reason;
import io.postern.transport.frame.AckPosition;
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
import io.postern.transport.frame.FrameType;
import io.postern.transport.frame.ManagerFrame;
import io.postern.transport.frame.ManagerFrame.Done;
import io.postern.transport.frame.ManagerFrame.Prepared;
import io.postern.transport.frame.ManagerFrame.Refused;
import io.postern.transport.frame.ManagerFrame.XaResult;
import io.postern.transport.frame.MessageAction;
import io.postern.transport.frame.MessageSelection;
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
import io.postern.transport.message.Address;
import io.postern.transport.message.Envelope;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Stream;
import javax.transaction.xa.XAException;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Every operation of the protocol, tried by callers who lack the authority for it. */
class OperationsTest extends Guarded {
  private static final Address SECRET = Address.queue("SECRET");
  private static final Address TEMPORARY =
      new Address(Address.AddressKind.TEMPORARY_QUEUE, "SYSTEM.TEMP.1", "");
  private static final BranchId BRANCH = new BranchId(1, "aa", "bb");
  private static final AckPosition MARK = new AckPosition(1, 1);

  /** What stops a user who may connect, and nothing else. */
  private enum Guard {
    AUTHORITY,
    OUT_OF_PLACE,
    /** It touches only what the connection has opened, so logging in is the only guard. */
    OWN_STATE,
    SEES_NO_BRANCH,
    XA_ERROR
  }

  private record Row(Frame frame, Guard guard) {}

  private static final List<Row> TABLE =
      List.of(
          new Row(new Hello(1, UUID.randomUUID(), "", "", "", "test", 1000, 0), Guard.OUT_OF_PLACE),
          new Row(new Frame.Heartbeat(), Guard.OUT_OF_PLACE),
          new Row(new ClaimClientId(1, "id"), Guard.OWN_STATE),
          new Row(new Check(1, SECRET), Guard.AUTHORITY),
          new Row(
              new CreateTemporary(1, new Address(TEMPORARY.kind(), "SYSTEM.TEMP.2", ""), "MODEL"),
              Guard.AUTHORITY),
          new Row(new DeleteTemporary(1, TEMPORARY), Guard.AUTHORITY),
          new Row(new Unsubscribe(1, "news"), Guard.AUTHORITY),
          new Row(new Administer(1, "DISPLAY QMGR"), Guard.AUTHORITY),
          new Row(new InquireStatus(1, "QUEUE"), Guard.AUTHORITY),
          new Row(new InquireProcess(1, "P"), Guard.AUTHORITY),
          new Row(new InquireDisposal(1, "SECRET"), Guard.AUTHORITY),
          new Row(
              new ListMessages(1, MessageSelection.ofQueue("SECRET"), "", 9, 9), Guard.AUTHORITY),
          new Row(
              new ReadMessage(1, MessageSelection.ofSubscription("news", null)), Guard.AUTHORITY),
          new Row(
              new ActOnMessages(
                  1, MessageAction.DELETE, MessageSelection.ofQueue("SECRET"), 9, false),
              Guard.AUTHORITY),
          new Row(
              new ImportMessages(
                  1,
                  SECRET,
                  UUID.randomUUID(),
                  false,
                  0,
                  List.of(),
                  message("bob", SECRET, null, Map.of())),
              Guard.AUTHORITY),
          new Row(new ListPrepared(1), Guard.SEES_NO_BRANCH),
          new Row(new InquireProgress(1), Guard.OWN_STATE),
          new Row(new InquireTime(1), Guard.OWN_STATE),
          new Row(new Goodbye(1), Guard.OWN_STATE),
          new Row(new OpenSession(2, 1, UUID.randomUUID()), Guard.OWN_STATE),
          new Row(new CloseSession(1, 1), Guard.OWN_STATE),
          new Row(
              new Send(1, 1, 1, false, message("bob", SECRET, null, Map.of())), Guard.AUTHORITY),
          new Row(new OpenConsumer(1, 1, 1, Source.consuming(SECRET, "")), Guard.AUTHORITY),
          new Row(new Credit(1, 1, 10, 1000), Guard.OWN_STATE),
          new Row(new Drain(1, 1, 1), Guard.OWN_STATE),
          new Row(new Release(1, 1, MARK), Guard.OWN_STATE),
          new Row(new CloseConsumer(1, 1, MARK), Guard.OWN_STATE),
          new Row(new Notice(1, MARK, DeliveryEvent.EXPIRED), Guard.OWN_STATE),
          new Row(new Settle(1, 1, 1, SettleAction.ACKNOWLEDGE, List.of(MARK)), Guard.OWN_STATE),
          new Row(new SettleDelivery(1, 1, MARK, Outcome.ACCEPT, false, 0, ""), Guard.OWN_STATE),
          new Row(xa(XaStep.COMMIT), Guard.XA_ERROR),
          new Row(
              new OpenChannel("IN", "QM2", UUID.randomUUID(), 0, false, false), Guard.AUTHORITY),
          new Row(new Transfer(1, message("bob", SECRET, null, Map.of())), Guard.OUT_OF_PLACE),
          new Row(new ChannelOpened(0, 1, 1), Guard.OUT_OF_PLACE),
          new Row(new Confirm(1), Guard.OUT_OF_PLACE));

  private Caller ann;

  private static Xa xa(XaStep step) {
    return new Xa(1, 1, 9, step, BRANCH, 0, List.of());
  }

  /** Ann has a message on its way to her, a subscription, a dynamic queue and a prepared branch. */
  @BeforeEach
  void giveAnnSomethingToLose() throws InterruptedException {
    defineUsers("ann", "bob");
    mqsc(
        """
        DEFINE QLOCAL(SECRET)
        DEFINE QMODEL(MODEL) DEFTYPE(PERMDYN)
        DEFINE PROCESS(P) APPLICID('run')
        DEFINE CHANNEL(IN) CHLTYPE(RCVR) MCAUSER('ann')
        SET AUTHREC OBJTYPE(QMGR) PRINCIPAL('ann','bob') AUTHADD(CONNECT)
        SET AUTHREC OBJTYPE(QMGR) PRINCIPAL('ann') AUTHADD(SETALL)
        SET AUTHREC PROFILE('**') OBJTYPE(QUEUE) PRINCIPAL('ann') AUTHADD(ALL)
        SET AUTHREC PROFILE('**') OBJTYPE(TOPIC) PRINCIPAL('ann') AUTHADD(ALL)
        """);
    ann = inSession("ann");
    Source news = new Source(Address.topic("news"), Source.Mode.SHARED_DURABLE, "", "news", false);
    for (Frame step :
        List.of(
            new CreateTemporary(1, TEMPORARY, "MODEL"),
            new OpenConsumer(1, 1, 2, news),
            new CloseConsumer(1, 1, new AckPosition(2, 0)),
            new Send(1, 1, 1, false, message("ann", SECRET, null, Map.of())),
            xa(XaStep.START),
            new Send(1, 1, 2, true, message("ann", SECRET, null, Map.of())),
            xa(XaStep.END),
            xa(XaStep.PREPARE),
            new OpenConsumer(1, 1, 1, Source.consuming(SECRET, "")))) {
      assertThat(ann.ask(step)).isIn(new Done(1), new XaResult(1, 0));
    }
    assertThat(ann.ask(new Credit(1, 1, 1, 1000)).type()).isEqualTo(FrameType.DELIVER);
  }

  private Caller inSession(String user) throws InterruptedException {
    Caller caller = loggedIn(user);
    caller.say(new OpenSession(1, Frame.NO_REQUEST, UUID.randomUUID()));
    return caller;
  }

  private String state() {
    // Not MSGAGE, which changes by itself.
    return mqsc(
        "DIS QSTATUS(*) CURDEPTH IPPROCS OPPROCS UNCOM MSGSIN MSGSOUT\n"
            + "DIS SUB(*)\nDIS XA(*)\nDIS CHSTATUS(*)\nDIS DEFINITIONS");
  }

  @Test
  void everyFrameThatIsNotAnAnswerHasARow() {
    Stream<String> answers =
        Stream.of(ManagerFrame.class.getPermittedSubclasses())
            .map(Class::getSimpleName)
            .map(name -> name.replaceAll("(?<=.)(?=[A-Z])", "_"));
    assertThat(
            Stream.concat(answers, TABLE.stream().map(row -> row.frame().type().name()))
                .map(name -> name.toUpperCase(Locale.ROOT)))
        .containsExactlyInAnyOrderElementsOf(
            Stream.of(FrameType.values()).map(Enum::name).toList());
  }

  @Test
  void nothingWorksWithoutALogin() throws InterruptedException {
    String before = state();
    for (Row row : TABLE) {
      assertThat(from(FAR).ask(row.frame())).as("%s", row).isInstanceOf(Refused.class);
    }
    assertThat(state()).isEqualTo(before);
  }

  @Test
  void aSendingQueueManagerCannotActAsAClient() throws InterruptedException {
    for (Row row : TABLE) {
      Caller partner = from(FAR);
      assertThat(partner.greet("bob", PASSWORD, Hello.PARTNER).type()).isEqualTo(FrameType.WELCOME);
      assertThat(partner.ask(row.frame())).as("%s", row).isInstanceOf(Refused.class);
    }
  }

  @Test
  void aUserWithoutAuthorityChangesAndLearnsNothing() throws InterruptedException {
    String before = state();
    for (Row row : TABLE) {
      Caller bob = inSession("bob");
      bob.say(row.frame());
      switch (row.guard()) {
        case AUTHORITY -> assertRefused(bob.next(), Reason.NOT_AUTHORIZED, "");
        case OUT_OF_PLACE -> assertRefused(bob.next(), Reason.PROTOCOL_ERROR, "");
        case SEES_NO_BRANCH -> assertThat(bob.next()).isEqualTo(new Prepared(1, List.of()));
        case XA_ERROR -> assertThat(bob.next()).isEqualTo(new XaResult(1, XAException.XAER_RMFAIL));
        case OWN_STATE -> {}
      }
      assertThat(state()).as("%s", row).isEqualTo(before);
    }
  }

  @Test
  void ownersAreRememberedOverARestart() throws Exception {
    stop();
    start();
    assertRefused(
        inSession("bob").ask(new Unsubscribe(1, "news")), Reason.NOT_AUTHORIZED, "RESUME");
    assertThat(inSession("bob").ask(new ListPrepared(1))).isEqualTo(new Prepared(1, List.of()));
    ann = inSession("ann");
    assertThat(ann.ask(new ListPrepared(1))).isEqualTo(new Prepared(1, List.of(BRANCH)));
    assertThat(ann.ask(new Unsubscribe(1, "news"))).isEqualTo(new Done(1));
    assertThat(ann.ask(new DeleteTemporary(1, TEMPORARY))).isEqualTo(new Done(1));
  }

  @Test
  void aRecoveryUserCompletesOtherUsersBranches() throws InterruptedException {
    mqsc("SET AUTHREC OBJTYPE(QMGR) PRINCIPAL('bob') AUTHADD(ALTUSR)");
    Caller bob = inSession("bob");
    assertThat(bob.ask(new ListPrepared(1))).isEqualTo(new Prepared(1, List.of(BRANCH)));
    assertThat(bob.ask(xa(XaStep.COMMIT))).isEqualTo(new XaResult(1, 0));
  }

  @Test
  void authorityFollowsAChainOfAliasesAsFarAsRoutingDoes() throws InterruptedException {
    mqsc("SET AUTHREC PROFILE('**') OBJTYPE(RQMNAME) PRINCIPAL('bob') AUTHADD(PUT)");
    Caller bob = inSession("bob");
    for (int length = 1; length <= Aliases.MAX_PATH + 4; length++) {
      String next = length == 1 ? "QM1" : "A" + (length - 1);
      mqsc("DEFINE QREMOTE(A%s) RQMNAME(%s)".formatted(length, next));
      Frame answer = bob.ask(new Check(1, SECRET.at("A" + length)));
      if (length <= Aliases.MAX_PATH + 1) {
        assertRefused(answer, Reason.NOT_AUTHORIZED, "queue SECRET");
      } else {
        assertRefused(answer, Reason.ALIAS_BASE_TYPE_ERROR, "circle");
      }
    }
  }

  @Test
  void noOtherSpellingOfAQueueReachesIt() throws InterruptedException {
    mqsc(
        """
        DEFINE QREMOTE(SELF) RQMNAME(QM1)
        SET AUTHREC PROFILE('**') OBJTYPE(RQMNAME) PRINCIPAL('bob') AUTHADD(PUT)
        SET AUTHREC PROFILE('**') OBJTYPE(TOPIC) PRINCIPAL('bob') AUTHADD(ALL)
        """);
    Caller bob = inSession("bob");
    for (Address disguise :
        List.of(
            SECRET.at("QM1"),
            SECRET.at("SELF"),
            new Address(Address.AddressKind.TEMPORARY_QUEUE, "SECRET", ""),
            new Address(Address.AddressKind.TEMPORARY_TOPIC, "SECRET", ""))) {
      assertRefused(bob.ask(new Check(1, disguise)), Reason.NOT_AUTHORIZED, "queue SECRET");
      Frame open = new OpenConsumer(1, 1, 1, Source.consuming(disguise, ""));
      assertRefused(bob.ask(open), Reason.NOT_AUTHORIZED, "queue SECRET");
    }
  }

  @Test
  void anotherConnectionsTemporaryQueueCannotBeBrowsed() throws InterruptedException {
    Address replies = new Address(TEMPORARY.kind(), "SYSTEM.TEMP.3", "");
    assertThat(ann.ask(new CreateTemporary(1, replies, ""))).isEqualTo(new Done(1));
    Frame browse =
        new OpenConsumer(1, 1, 1, new Source(replies, Source.Mode.BROWSE, "", "", false));
    assertRefused(inSession("bob").ask(browse), Reason.NOT_AUTHORIZED, "BROWSE");
  }

  @Test
  void anUnawaitedSendIsNeitherDroppedInSilenceNorDeadLettered() throws InterruptedException {
    Caller bob = inSession("bob");
    Envelope message = message("bob", Address.queue("MISSING"), null, Map.of());
    Frame answer = bob.ask(new Send(1, Frame.NO_REQUEST, 1, false, message));
    assertRefused(
        answer.type() == FrameType.ROUTES_INVALIDATED ? bob.next() : answer,
        Reason.NOT_AUTHORIZED,
        "PUT");
    assertThat(mqsc("DIS QSTATUS(SYSTEM.DEAD.LETTER.QUEUE)")).contains("CURDEPTH(0)");
  }
}
