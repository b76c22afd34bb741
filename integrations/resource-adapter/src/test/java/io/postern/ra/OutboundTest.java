package io.postern.ra;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.mockito.ArgumentMatchers.any;
import static org.mockito.Mockito.mock;
import static org.mockito.Mockito.never;
import static org.mockito.Mockito.timeout;
import static org.mockito.Mockito.times;
import static org.mockito.Mockito.verify;
import static org.mockito.Mockito.verifyNoMoreInteractions;

import jakarta.jms.CompletionListener;
import jakarta.jms.Connection;
import jakarta.jms.ConnectionFactory;
import jakarta.jms.IllegalStateException;
import jakarta.jms.IllegalStateRuntimeException;
import jakarta.jms.InvalidClientIDRuntimeException;
import jakarta.jms.InvalidDestinationRuntimeException;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSProducer;
import jakarta.jms.JMSSecurityException;
import jakarta.jms.MessageProducer;
import jakarta.jms.Queue;
import jakarta.jms.Session;
import jakarta.jms.TransactionRolledBackRuntimeException;
import jakarta.resource.spi.ConnectionEvent;
import jakarta.resource.spi.ConnectionEventListener;
import jakarta.resource.spi.ConnectionManager;
import jakarta.resource.spi.LocalTransaction;
import jakarta.resource.spi.LocalTransactionException;
import jakarta.resource.spi.ManagedConnection;
import jakarta.resource.spi.security.PasswordCredential;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.FutureTask;
import javax.security.auth.Subject;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import javax.transaction.xa.Xid;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.Test;
import org.mockito.ArgumentCaptor;

class OutboundTest extends AdapterFixture {
  private final PosternManagedConnectionFactory managed = new PosternManagedConnectionFactory();
  private final List<ManagedConnection> pool = new ArrayList<>();
  private final ConnectionEventListener listener = mock();
  private final ArgumentCaptor<ConnectionEvent> events = ArgumentCaptor.captor();
  private Subject subject;
  private ConnectionFactory factory;

  @BeforeEach
  void makePool() {
    managed.setResourceAdapter(adapter);
    ConnectionManager sharing =
        (ignored, info) -> {
          ManagedConnection match =
              managed.matchManagedConnections(new HashSet<>(pool), subject, info);
          if (match == null) {
            match = managed.createManagedConnection(subject, info);
            match.addConnectionEventListener(listener);
            pool.add(match);
          }
          return match.getConnection(subject, info);
        };
    factory = (ConnectionFactory) managed.createConnectionFactory(sharing);
  }

  @AfterEach
  void emptyPool() throws Exception {
    for (ManagedConnection connection : pool) {
      connection.destroy();
    }
  }

  @Test
  void bothApisWorkInOneXaBranchThatOutlivesThem() throws Exception {
    send(IN, "order");
    Connection connection = factory.createConnection();
    XAResource resource = pool.get(0).getXAResource();
    Xid xid = newXid();
    resource.start(xid, XAResource.TMNOFLAGS);
    Session session = connection.createSession();
    session.createProducer(OUT).send(session.createTextMessage("classic"));
    connection.close();
    try (JMSContext context = factory.createContext()) {
      context.createProducer().send(OUT, context.createConsumer(IN).receiveBody(String.class));
    }
    resource.end(xid, XAResource.TMSUCCESS);
    resource.prepare(xid);
    assertThat(drain(OUT)).isEmpty();

    resource.commit(xid, false);

    assertThat(drain(OUT)).containsExactly("classic", "order");
    assertThat(drain(IN)).isEmpty();
    assertThat(pool).hasSize(1);
    verify(listener, times(2)).connectionClosed(events.capture());
    verifyNoMoreInteractions(listener);
    assertThat(events.getAllValues()).allMatch(e -> e.getId() == ConnectionEvent.CONNECTION_CLOSED);
    assertThat(events.getAllValues().get(0).getConnectionHandle()).isSameAs(connection);
  }

  @Test
  void aLocalTransactionTakesInWhatWasOpenBeforeIt() throws Exception {
    send(IN, "order");
    JMSContext context = factory.createContext();
    JMSConsumer consumer = context.createConsumer(IN);
    JMSProducer producer = context.createProducer();
    LocalTransaction local = pool.get(0).getLocalTransaction();

    local.begin();
    producer.send(OUT, "dropped " + consumer.receiveBody(String.class));
    local.rollback();
    local.begin();
    producer.send(OUT, "kept " + consumer.receiveBody(String.class));
    local.commit();
    producer.send(OUT, "outside");

    assertThat(drain(OUT)).containsExactly("kept order", "outside");
  }

  @Test
  void aLocalTransactionCutByAnOutageFailsAndTheNextOneWorks() throws Exception {
    JMSProducer producer = factory.createContext().createProducer();
    LocalTransaction local = pool.get(0).getLocalTransaction();
    local.begin();
    producer.send(OUT, "cut");
    restartManager();
    assertThatThrownBy(local::commit).isInstanceOf(LocalTransactionException.class);

    local.begin();
    producer.send(OUT, "whole");
    local.commit();

    assertThat(drain(OUT)).containsExactly("whole");
  }

  @Test
  void refusesWhatJakartaEeForbids() throws Exception {
    CompletionListener callback = mock();
    Connection connection = factory.createConnection();
    Session session = connection.createSession(Session.SESSION_TRANSACTED);
    MessageProducer producer = session.createProducer(OUT);
    JMSContext context = factory.createContext();

    assertThat(session.getTransacted()).isFalse();
    assertAllThrow(
        IllegalStateException.class,
        connection::stop,
        connection::createSession,
        session::commit,
        () -> connection.setClientID("id"),
        () -> connection.setExceptionListener(e -> {}),
        () -> connection.createConnectionConsumer(IN, null, null, 1),
        () -> session.createConsumer(IN).setMessageListener(m -> {}),
        () -> producer.send(session.createMessage(), callback));
    assertAllThrow(
        IllegalStateRuntimeException.class,
        context::stop,
        context::rollback,
        () -> context.createContext(JMSContext.AUTO_ACKNOWLEDGE),
        () -> context.createConsumer(IN).setMessageListener(m -> {}),
        () -> context.createProducer().setPriority(1).setAsync(callback));
    session.close();
    assertThat(connection.createSession().createMessage()).isNotNull();
  }

  private static void assertAllThrow(Class<?> type, ThrowingCallable... calls) {
    for (ThrowingCallable call : calls) {
      assertThatThrownBy(call).isInstanceOf(type);
    }
  }

  @Test
  void cleanupLeavesNothingToTheNextBorrower() throws Exception {
    JMSContext context = factory.createContext();
    Queue temporary = context.createTemporaryQueue();
    JMSConsumer consumer = context.createConsumer(temporary);
    JMSProducer producer = context.createProducer();

    pool.get(0).cleanup();

    assertAllThrow(
        IllegalStateRuntimeException.class, consumer::receive, () -> producer.send(OUT, "late"));
    assertAllThrow(InvalidDestinationRuntimeException.class, () -> send(temporary, "late"));
    send(IN, "order");
    Connection next = factory.createConnection();
    assertThat(next.createSession().createConsumer(IN).receiveNoWait()).as("not started").isNull();
  }

  @Test
  void refusesWorkAfterATimeoutUntilTheConnectionIsBorrowedAgain() throws Exception {
    JMSProducer producer = factory.createContext().createProducer();
    XAResource resource = pool.get(0).getXAResource();
    Xid xid = newXid();
    resource.start(xid, XAResource.TMNOFLAGS);
    FutureTask<?> timer =
        new FutureTask<>(
            () -> {
              resource.end(xid, XAResource.TMFAIL);
              resource.rollback(xid);
              return null;
            });
    new Thread(timer).start();
    timer.get();

    assertAllThrow(TransactionRolledBackRuntimeException.class, () -> producer.send(OUT, "late"));
    pool.get(0).cleanup();
    Session next = ((Connection) pool.get(0).getConnection(null, null)).createSession();
    next.createProducer(OUT).send(next.createTextMessage("next user"));
    assertThat(drain(OUT)).containsExactly("next user");
  }

  @Test
  void finishesAPreparedBranchAfterItsConnectionIsDestroyed() throws Exception {
    JMSProducer producer = factory.createContext().createProducer();
    XAResource resource = pool.get(0).getXAResource();
    Xid xid = newXid();
    resource.start(xid, XAResource.TMNOFLAGS);
    producer.send(OUT, "paid");
    resource.end(xid, XAResource.TMSUCCESS);
    resource.prepare(xid);
    manager.close();
    pool.get(0).destroy();

    assertThatThrownBy(() -> resource.commit(xid, false))
        .hasFieldOrPropertyWithValue("errorCode", XAException.XA_RETRY);
    restartManager();
    resource.commit(xid, false);

    assertThat(drain(OUT)).containsExactly("paid");
  }

  @Test
  void aRollbackWithNoEndIsTakenForATimeout() throws Exception {
    send(IN, "order");
    JMSContext context = factory.createContext();
    XAResource resource = pool.get(0).getXAResource();
    Xid xid = newXid();
    resource.start(xid, XAResource.TMNOFLAGS);

    context.createProducer().send(OUT, "dropped");

    resource.rollback(xid);

    assertAllThrow(
        TransactionRolledBackRuntimeException.class,
        () -> context.createProducer().send(OUT, "late"),
        () -> context.createConsumer(IN).receiveNoWait());
    assertThat(drain(OUT)).isEmpty();
    assertThat(drain(IN)).containsExactly("order");
  }

  @Test
  void aSendThatIsUnderWayAtTheTimeoutHasNoEffect() throws Exception {
    JMSContext context = factory.createContext();
    XAResource resource = pool.get(0).getXAResource();
    Xid xid = newXid();
    resource.start(xid, XAResource.TMNOFLAGS);

    // A send asks another provider's queue for its name, which is when the timeout strikes.
    Queue slow =
        () -> {
          assertThatCode(() -> resource.rollback(xid)).doesNotThrowAnyException();
          return "OUT";
        };

    assertAllThrow(
        TransactionRolledBackRuntimeException.class,
        () -> context.createProducer().send(slow, "late"));
    assertThat(drain(OUT)).isEmpty();
  }

  @RepeatedTest(5)
  void noSendOfAStreamOutlivesTheTimeout() throws Exception {
    JMSProducer producer = factory.createContext().createProducer();
    XAResource resource = pool.get(0).getXAResource();
    Xid xid = newXid();
    resource.start(xid, XAResource.TMNOFLAGS);
    CountDownLatch flowing = new CountDownLatch(100);
    CompletableFuture<Void> stream =
        CompletableFuture.runAsync(
            () -> {
              while (true) {
                producer.send(OUT, "dropped");
                flowing.countDown();
              }
            });
    flowing.await();

    resource.rollback(xid);

    assertThatThrownBy(stream::join)
        .hasCauseInstanceOf(TransactionRolledBackRuntimeException.class);
    assertThat(drain(OUT)).isEmpty();
  }

  @Test
  void aMovedContextWorksInTheTransactionOfItsNewConnection() throws Exception {
    JMSContext context = factory.createContext();
    JMSProducer stale = context.createProducer();
    factory.createConnection("other", "").close();
    Object handle = ((PooledConnection) pool.get(0)).leases.iterator().next().connection();

    pool.get(1).associateConnection(handle);

    pool.get(1).getLocalTransaction().begin();
    context.createProducer().send(OUT, "dropped");
    pool.get(1).getLocalTransaction().rollback();
    assertAllThrow(IllegalStateRuntimeException.class, () -> stale.send(OUT, "stale"));
    assertThat(drain(OUT)).isEmpty();
  }

  @Test
  void onlyASubscriberClaimsTheClientId() {
    managed.setClientId("shop");
    JMSContext first = factory.createContext("ann", "");
    JMSContext second = factory.createContext("bob", "");

    first.createDurableConsumer(first.createTopic("news"), "all");
    second.createProducer().send(OUT, second.getClientID());

    assertThat(drain(OUT)).containsExactly("shop");
    assertAllThrow(InvalidClientIDRuntimeException.class, () -> second.unsubscribe("all"));
  }

  @Test
  void theServersCredentialsComeBeforeTheApplications() throws Exception {
    assertAllThrow(JMSSecurityException.class, () -> factory.createConnection("*wrong", "x"));
    PasswordCredential credential = new PasswordCredential("container", new char[0]);
    credential.setManagedConnectionFactory(managed);
    subject = new Subject(true, Set.of(), Set.of(), Set.of(credential));

    factory.createConnection("*wrong", "x");

    assertThat(pool.get(0).getMetaData().getUserName()).isEqualTo("container");
  }

  @Test
  void tellsThePoolOfAConnectionThatHasEnded() throws Exception {
    managed.setUrl(manager.url() + "?reconnectMs=0");
    factory.createConnection();
    assertThat(managed.getInvalidConnections(Set.copyOf(pool))).isEmpty();

    restartManager();

    verify(listener, timeout(60_000).atLeastOnce()).connectionErrorOccurred(events.capture());
    verify(listener, never()).connectionClosed(any());
    assertThat(events.getAllValues().get(0).getId())
        .isEqualTo(ConnectionEvent.CONNECTION_ERROR_OCCURRED);
    assertThat(managed.getInvalidConnections(Set.copyOf(pool))).hasSize(1);
    factory.createContext().createProducer().send(OUT, "anew");
    assertThat(drain(OUT)).containsExactly("anew");
  }
}
