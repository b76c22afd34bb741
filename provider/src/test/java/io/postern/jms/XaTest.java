package io.postern.jms;

import static io.postern.jms.Fixture.next;
import static io.postern.jms.Fixture.text;
import static javax.transaction.xa.XAResource.TMFAIL;
import static javax.transaction.xa.XAResource.TMJOIN;
import static javax.transaction.xa.XAResource.TMNOFLAGS;
import static javax.transaction.xa.XAResource.TMRESUME;
import static javax.transaction.xa.XAResource.TMSTARTRSCAN;
import static javax.transaction.xa.XAResource.TMSUCCESS;
import static javax.transaction.xa.XAResource.TMSUSPEND;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.postern.manager.QueueManager;
import io.postern.transport.frame.BranchId;
import io.postern.transport.frame.Frame;
import io.postern.transport.frame.SessionFrame.Xa;
import io.postern.transport.frame.XaStep;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.Session;
import jakarta.jms.TransactionInProgressRuntimeException;
import jakarta.jms.TransactionRolledBackException;
import jakarta.jms.XAConnection;
import jakarta.jms.XAConnectionFactory;
import jakarta.jms.XAJMSContext;
import jakarta.jms.XASession;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Callable;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.function.Predicate;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import javax.transaction.xa.Xid;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class XaTest {
  @RegisterExtension static final Fixture qm = new Fixture();

  private final Xid xid = new BranchId(1, UUID.randomUUID().toString().replace("-", ""), "01");
  private XASession session;
  private XAResource resource;

  @BeforeEach
  void open() throws JMSException {
    session = newSession(qm.proxied(""));
    resource = session.getXAResource();
  }

  private static XASession newSession(XAConnectionFactory factory) throws JMSException {
    XAConnection connection = qm.closing(factory.createXAConnection());
    connection.start();
    return connection.createXASession();
  }

  private static void send(Session session, String text) throws JMSException {
    session.createProducer(qm.queue).send(session.createTextMessage(text));
  }

  private void sendInBranch() throws Exception {
    resource.start(xid, TMNOFLAGS);
    send(session, "a");
    resource.end(xid, TMSUCCESS);
  }

  private static void assertFails(int code, ThrowingCallable call) {
    assertThatThrownBy(call)
        .isInstanceOfSatisfying(XAException.class, e -> assertThat(e.errorCode).isEqualTo(code));
  }

  private static Predicate<Frame> is(XaStep step) {
    return frame -> frame instanceof Xa xa && xa.step() == step;
  }

  @Test
  void aPreparedBranchOutlivesARestartAndItsTimeout() throws Exception {
    resource.setTransactionTimeout(5);
    sendInBranch();
    assertThat(resource.prepare(xid)).isEqualTo(XAResource.XA_OK);
    qm.restart();
    Thread.sleep(5100); // Past the timeout, which must not apply.

    XAResource recovery = newSession(qm.factory("")).getXAResource();
    assertThat(recovery.recover(TMSTARTRSCAN)).containsExactly(xid);
    assertThat(qm.drain(qm.queue)).isEmpty();
    recovery.commit(xid, false);
    assertFails(XAException.XAER_NOTA, () -> recovery.commit(xid, false));
    assertThat(qm.drain(qm.queue)).containsExactly("a");
  }

  @Test
  void onlyTheSameQueueManagerIsTheSameResourceManager() throws Exception {
    QueueManager other =
        qm.closing(QueueManager.builder("QM1").data(qm.newFolder()).listen(0).start());
    XASession elsewhere = newSession(new PosternXAConnectionFactory(other.url()));
    assertThat(resource.isSameRM(elsewhere.getXAResource())).isFalse();
    assertThat(resource.isSameRM(newSession(qm.factory("")).getXAResource())).isTrue();
  }

  @Test
  void workWhileSuspendedIsOutsideTheBranchAndJoinedWorkInside() throws Exception {
    resource.start(xid, TMNOFLAGS);
    send(session, "before");
    resource.end(xid, TMSUSPEND);
    send(session, "outside");
    resource.start(xid, TMRESUME);
    send(session, "after");
    resource.end(xid, TMSUCCESS);
    XAJMSContext joiner = qm.closing(qm.factory("").createXAContext());
    joiner.getXAResource().start(xid, TMJOIN);
    joiner.createProducer().send(qm.queue, "joined");
    assertThatThrownBy(joiner::commit).isInstanceOf(TransactionInProgressRuntimeException.class);
    joiner.getXAResource().end(xid, TMSUCCESS);

    assertThat(qm.drain(qm.queue)).containsExactly("outside");
    resource.commit(xid, true);
    assertThat(qm.drain(qm.queue)).containsExactly("before", "after", "joined");
  }

  @Test
  void aFailedBranchGivesItsMessagesBackInOrder() throws Exception {
    qm.put(qm.queue, Fixture.numbers(30));
    MessageConsumer consumer = session.createConsumer(qm.queue);
    resource.start(xid, TMNOFLAGS);
    for (int i = 0; i < 10; i++) {
      next(consumer);
    }
    resource.end(xid, TMFAIL);
    resource.rollback(xid);
    for (String number : Fixture.numbers(30)) {
      assertThat(text(consumer)).isEqualTo(number);
    }
    session.close();
    assertThat(qm.drain(qm.queue)).isEmpty();
  }

  @Test
  void aBranchThatAListenerStartsTakesInItsMessage() throws Exception {
    qm.put(qm.queue, "a");
    BlockingQueue<Integer> counts = new LinkedBlockingQueue<>();
    session
        .createConsumer(qm.queue)
        .setMessageListener(
            Fixture.listener(
                message -> {
                  resource.start(xid, TMNOFLAGS);
                  resource.end(xid, TMSUCCESS);
                  if (message.getJMSRedelivered()) {
                    resource.commit(xid, true);
                  } else {
                    resource.rollback(xid);
                  }
                  counts.add(message.getIntProperty("JMSXDeliveryCount"));
                }));
    assertThat(List.of(next(counts), next(counts))).containsExactly(1, 2);
    session.close();
    assertThat(qm.drain(qm.queue)).isEmpty();
  }

  @Test
  void aSessionClosedInABranchCanStillBeCommitted() throws Exception {
    qm.put(qm.queue, "in");
    resource.start(xid, TMNOFLAGS);
    next(session.createConsumer(qm.queue));
    send(session, "out");
    session.close();
    resource.end(xid, TMSUCCESS);
    resource.prepare(xid);
    resource.commit(xid, false);
    assertThat(qm.drain(qm.queue)).containsExactly("out");
  }

  @Test
  void aBranchThatLostItsTransportCanOnlyRollBack() throws Exception {
    resource.start(xid, TMNOFLAGS);
    send(session, "before");
    qm.proxy.cut();
    await().until(() -> qm.proxy.transports() == 2);
    send(session, "after");
    assertFails(XAException.XA_RBCOMMFAIL, () -> resource.end(xid, TMSUCCESS));
    assertFails(XAException.XA_RBCOMMFAIL, () -> resource.commit(xid, true));
    send(session, "outside");
    assertThat(qm.drain(qm.queue)).containsExactly("outside");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aCommitWhoseReplyIsLostSucceeds(boolean onePhase) throws Exception {
    sendInBranch();
    if (!onePhase) {
      resource.prepare(xid);
    }
    qm.proxy.loseReply(is(onePhase ? XaStep.COMMIT_ONE_PHASE : XaStep.COMMIT));
    resource.commit(xid, onePhase);
    assertThat(qm.proxy.transports()).isEqualTo(2);
    assertThat(qm.drain(qm.queue)).containsExactly("a");
  }

  @Test
  void aOnePhaseCommitWhoseRequestIsLostHasRolledBack() throws Exception {
    sendInBranch();
    qm.proxy.loseRequest(is(XaStep.COMMIT_ONE_PHASE));
    assertFails(XAException.XA_RBROLLBACK, () -> resource.commit(xid, true));
    assertThat(qm.drain(qm.queue)).isEmpty();
  }

  @Test
  void aPrepareWhoseReplyIsLostIsLeftToRecovery() throws Exception {
    sendInBranch();
    qm.proxy.loseReply(is(XaStep.PREPARE));
    assertFails(XAException.XAER_RMFAIL, () -> resource.prepare(xid));
    assertThat(resource.recover(TMSTARTRSCAN)).containsExactly(xid);
    resource.rollback(xid);
    assertThat(resource.recover(TMSTARTRSCAN)).isEmpty();
  }

  @Test
  void aReceiveThatWaitsInABranchEndsWithIt() throws Exception {
    MessageConsumer consumer = session.createConsumer(qm.queue);
    resource.start(xid, TMNOFLAGS);
    Future<?> receive = Fixture.inBackground(consumer::receive);

    resource.rollback(xid);
    qm.put(qm.queue, "a");

    assertThatThrownBy(receive::get).hasCauseInstanceOf(TransactionRolledBackException.class);
    assertThat(text(consumer)).isEqualTo("a");
  }

  @Test
  void aSendThatWaitsOutAnOutageEndsWithItsBranch() throws Exception {
    MessageProducer producer = session.createProducer(qm.queue);
    resource.start(xid, TMNOFLAGS);
    qm.proxy.down();

    Future<?> send =
        Fixture.inBackground(
            () -> {
              while (true) {
                producer.send(session.createTextMessage("late"));
              }
            });

    assertFails(XAException.XA_RBCOMMFAIL, () -> resource.end(xid, TMFAIL));
    qm.proxy.up();

    assertThatThrownBy(send::get).hasCauseInstanceOf(TransactionRolledBackException.class);
    assertThat(qm.drain(qm.queue)).isEmpty();
  }

  @Test
  void stepsOutOfTurnAreRefused() throws Exception {
    assertFails(XAException.XAER_NOTA, () -> resource.start(xid, TMJOIN));
    assertFails(XAException.XAER_NOTA, () -> resource.forget(xid));
    resource.start(xid, TMNOFLAGS);
    assertFails(XAException.XAER_PROTO, () -> resource.prepare(xid));
    resource.end(xid, TMSUCCESS);
    assertFails(XAException.XAER_DUPID, () -> resource.start(xid, TMNOFLAGS));
    assertThat(resource.prepare(xid)).isEqualTo(XAResource.XA_RDONLY);
  }

  private void onAnotherThread(Callable<?> call) throws Exception {
    FutureTask<?> task = new FutureTask<>(call);
    new Thread(task).start();
    task.get();
  }

  @ParameterizedTest
  @ValueSource(ints = {TMFAIL, TMSUCCESS, TMNOFLAGS})
  void afterATimeoutWorkIsRefusedUntilTheNextBranch(int endFlags) throws Exception {
    qm.put(qm.queue, "request");
    MessageConsumer consumer = session.createConsumer(qm.queue);
    resource.start(xid, TMNOFLAGS);
    send(session, "before");
    onAnotherThread(
        () -> {
          if (endFlags != TMNOFLAGS) {
            resource.end(xid, endFlags);
          }
          resource.rollback(xid);
          return null;
        });

    assertThatThrownBy(() -> send(session, "after"))
        .isInstanceOf(TransactionRolledBackException.class);
    assertThatThrownBy(consumer::receiveNoWait).isInstanceOf(TransactionRolledBackException.class);
    sendInBranch();
    resource.commit(xid, true);
    send(session, "outside");
    assertThat(qm.drain(qm.queue)).containsExactly("request", "a", "outside");
  }

  @Test
  void afterATimeoutAListenerThatIsGivenItsBranchesGetsNothingUntilTheNext() throws Exception {
    BlockingQueue<Message> got = new LinkedBlockingQueue<>();
    resource.start(xid, TMNOFLAGS);
    session.createConsumer(qm.queue).setMessageListener(got::add);
    onAnotherThread(
        () -> {
          resource.end(xid, TMFAIL);
          resource.rollback(xid);
          return null;
        });
    qm.put(qm.queue, "a");
    MessageConsumer other = qm.session(Session.AUTO_ACKNOWLEDGE).createConsumer(qm.queue);
    assertThat(text(other)).isEqualTo("a");
    other.close();
    assertThat(got).isEmpty();

    qm.put(qm.queue, "b");
    resource.start(xid, TMNOFLAGS);
    assertThat(next(got).getBody(String.class)).isEqualTo("b");
    onAnotherThread(
        () -> {
          resource.end(xid, TMSUCCESS);
          resource.commit(xid, true);
          return null;
        });
    qm.put(qm.queue, "c");
    assertThat(next(got).getBody(String.class)).isEqualTo("c");
  }

  @Test
  void afterATimeoutAListenerThatStartsItsOwnBranchesGoesOn() throws Exception {
    qm.put(qm.queue, "a");
    BlockingQueue<Message> got = new LinkedBlockingQueue<>();
    session
        .createConsumer(qm.queue)
        .setMessageListener(
            Fixture.listener(
                message -> {
                  if (message.getJMSRedelivered()) {
                    got.add(message);
                  } else {
                    resource.start(xid, TMNOFLAGS);
                    resource.rollback(xid);
                  }
                }));
    assertThat(next(got).getBody(String.class)).isEqualTo("a");
  }

  @Test
  void aBranchThatTimedOutWhileSuspendedRefusesWorkToo() throws Exception {
    resource.start(xid, TMNOFLAGS);
    resource.end(xid, TMSUSPEND);
    resource.rollback(xid);
    assertFails(XAException.XAER_NOTA, () -> resource.start(xid, TMRESUME));
    assertThatThrownBy(() -> send(session, "after"))
        .isInstanceOf(TransactionRolledBackException.class);
  }

  @Test
  void aBranchThatAnotherThreadCommitsHasNotTimedOut() throws Exception {
    resource.start(xid, TMNOFLAGS);
    onAnotherThread(
        () -> {
          resource.end(xid, TMSUCCESS);
          resource.commit(xid, true);
          return null;
        });
    send(session, "outside");
    assertThat(qm.drain(qm.queue)).containsExactly("outside");
  }

  @ParameterizedTest
  @ValueSource(ints = {TMFAIL, TMSUCCESS})
  void anEndThatFollowsTheRollbackIsQuiet(int flags) throws Exception {
    resource.start(xid, TMNOFLAGS);
    resource.rollback(xid);
    assertThatCode(() -> resource.end(xid, flags)).doesNotThrowAnyException();
  }

  @Test
  void theDefaultTimeoutIsFiveMinutes() throws Exception {
    resource.setTransactionTimeout(7);
    assertThat(resource.getTransactionTimeout()).isEqualTo(7);
    resource.setTransactionTimeout(0);
    assertThat(resource.getTransactionTimeout()).isEqualTo(300);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aCommitWaitsForTheQueueManagerThatPreparedIt(boolean toAny) throws Exception {
    QueueManager other =
        qm.closing(QueueManager.builder("QM1").data(qm.newFolder()).listen(0).start());
    String url =
        qm.proxy.url()
            + ","
            + other.url()
            + "?callTimeoutMs=300&reconnectMaxDelayMs=20&reconnectToAny="
            + toAny;
    session = newSession(new PosternXAConnectionFactory(url));
    resource = session.getXAResource();
    sendInBranch();
    resource.prepare(xid);
    qm.proxy.down();

    assertFails(XAException.XA_RETRY, () -> resource.commit(xid, false));
    qm.proxy.up();
    await()
        .untilAsserted(
            () -> assertThatCode(() -> resource.commit(xid, false)).doesNotThrowAnyException());
    assertThat(qm.drain(qm.queue)).containsExactly("a");
  }

  @Test
  void aRecoveredBranchIsCommittedAfterTheRecoverersConnectionHasEnded() throws Exception {
    sendInBranch();
    resource.prepare(xid);
    XAConnection connection = qm.factory("").createXAConnection();
    XAResource recovery = connection.createXASession().getXAResource();
    assertThat(recovery.recover(TMSTARTRSCAN)).contains(xid);
    connection.close();
    recovery.commit(xid, false);
    assertThat(qm.drain(qm.queue)).containsExactly("a");
  }

  @Test
  void aRollbackThroughAnotherSessionKeepsTheOrder() throws Exception {
    qm.put(qm.queue, Fixture.numbers(60));
    XAConnection connection = qm.closing(qm.factory("").createXAConnection());
    connection.start();
    XASession worker = connection.createXASession();
    MessageConsumer consumer = worker.createConsumer(qm.queue);
    worker.getXAResource().start(xid, TMNOFLAGS);
    for (int i = 0; i < 30; i++) {
      next(consumer);
    }
    worker.getXAResource().end(xid, TMSUCCESS);
    connection.createXASession().getXAResource().rollback(xid);
    assertThat(text(consumer)).isEqualTo("0");
  }
}
