package io.postern.jms;

import static io.postern.jms.Fixture.next;
import static jakarta.jms.DeliveryMode.NON_PERSISTENT;
import static jakarta.jms.Session.CLIENT_ACKNOWLEDGE;
import static jakarta.jms.Session.DUPS_OK_ACKNOWLEDGE;
import static jakarta.jms.Session.SESSION_TRANSACTED;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.awaitility.Awaitility.await;

import io.postern.manager.Budgets;
import io.postern.manager.QueueManager;
import io.postern.transport.frame.BranchId;
import io.postern.transport.frame.ManagerFrame.Checked;
import io.postern.transport.frame.ManagerFrame.Deliver;
import io.postern.transport.memory.MemoryBudget;
import io.postern.transport.memory.MemoryUse;
import jakarta.jms.BytesMessage;
import jakarta.jms.Connection;
import jakarta.jms.Destination;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.Queue;
import jakarta.jms.ResourceAllocationException;
import jakarta.jms.Session;
import jakarta.jms.Topic;
import jakarta.jms.TransactionRolledBackException;
import jakarta.jms.XAConnection;
import jakarta.jms.XASession;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import javax.transaction.xa.XAResource;
import javax.transaction.xa.Xid;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A queue manager with the smallest heap, and each thing that a client can make grow in it. */
class MemoryLimitTest {
  private static final Duration PATIENCE = Duration.ofMillis(Fixture.PATIENCE_MS);
  private static final int BATCH = 500;

  private final Queue queue = new PosternQueue("Q");
  private final Queue deep = new PosternQueue("DEEP");
  private final Topic topic = new PosternTopic("prices");
  private final List<Connection> connections = new ArrayList<>();
  private QueueManager manager;
  private MemoryBudget budget;
  private Proxy proxy;

  @BeforeEach
  void start(@TempDir Path folder) throws IOException {
    manager = QueueManager.builder("QM1").data(folder).heapBytes(16 << 20).listen(0).start();
    budget = Budgets.of(manager);
    proxy = new Proxy();
    proxy.forwardTo(manager.port());
  }

  /** Whatever a test did, connections give back all that they were charged. */
  @AfterEach
  void stop() throws Exception {
    try {
      for (Connection connection : connections) {
        connection.close();
      }
      for (MemoryUse use :
          List.of(
              MemoryUse.CONNECTIONS,
              MemoryUse.LATE_CONNECTIONS,
              MemoryUse.HANDLES,
              MemoryUse.TRANSACTIONS,
              MemoryUse.INBOUND,
              MemoryUse.PAUSED_INPUT,
              MemoryUse.OUTBOUND,
              MemoryUse.LONG_MESSAGES)) {
        await(use.name())
            .atMost(PATIENCE)
            .pollInterval(Duration.ofMillis(10))
            .until(() -> budget.usedBytes(use) == 0);
      }
    } finally {
      proxy.close();
      manager.close();
    }
  }

  private Connection connect(String url) throws JMSException {
    Connection connection = new PosternConnectionFactory(url + "?reconnectMs=0").createConnection();
    connections.add(connection);
    connection.start();
    return connection;
  }

  private Session session(int mode) throws JMSException {
    return connect(manager.url()).createSession(mode);
  }

  private static BytesMessage bytes(Session session, int length) throws JMSException {
    BytesMessage message = session.createBytesMessage();
    message.writeBytes(new byte[length]);
    return message;
  }

  private void commit(Destination to, int count) throws JMSException {
    try (Session session = session(SESSION_TRANSACTED)) {
      MessageProducer producer = session.createProducer(to);
      for (int n = 1; n <= count; n++) {
        producer.send(session.createMessage());
        if (n % BATCH == 0 || n == count) {
          session.commit();
        }
      }
    }
  }

  private void assertDepth(String name, int depth) {
    assertThat(manager.mqsc("DISPLAY QSTATUS(" + name + ")")).contains("CURDEPTH(" + depth + ")");
  }

  /** Sends non-persistent messages until one is refused, and says how many sends returned. */
  private int sendUntilRefused(Session session, Destination to) throws JMSException {
    MessageProducer producer = session.createProducer(to);
    producer.setDeliveryMode(NON_PERSISTENT);
    int[] returned = {0};
    assertThatThrownBy(
            () -> {
              for (; returned[0] < 1_000_000; returned[0]++) {
                producer.send(session.createMessage());
              }
            })
        .isInstanceOf(ResourceAllocationException.class)
        .hasMessageContaining("can index no more");
    return returned[0];
  }

  private void fillTheHeap() throws JMSException {
    assertThatThrownBy(() -> commit(deep, 1_000_000)).hasMessageContaining("can index no more");
    sendUntilRefused(session(DUPS_OK_ACKNOWLEDGE), deep);
  }

  @Test
  void everyNonPersistentSendThatReturnsIsKeptAndItsConnectionLives() throws Exception {
    commit(deep, 1);
    Connection connection = connect(proxy.url());
    Session other = connection.createSession(SESSION_TRANSACTED);
    next(other.createConsumer(deep));
    Session session = connection.createSession();

    // It is promised room while there is plenty.
    session.createProducer(queue).send(session.createMessage(), NON_PERSISTENT, 4, 0);
    assertThatThrownBy(() -> commit(deep, 1_000_000)).hasMessageContaining("can index no more");

    int returned = 1 + sendUntilRefused(session, queue);

    assertDepth("Q", returned);
    other.commit();

    AtomicInteger promised = new AtomicInteger(-1);
    proxy.observe(
        frame -> {
          if (frame instanceof Checked checked) {
            promised.set(checked.maxAsyncLength());
          }
        });
    other.close();
    manager.mqsc("CLEAR QLOCAL(DEEP)\nCLEAR QLOCAL(Q)");
    await("sends that need not wait")
        .atMost(PATIENCE)
        .until(() -> session.createProducer(queue) != null && promised.get() > 0);
  }

  @Test
  void aPublicationIsChargedForItsCopies() throws Exception {
    Session session = session(SESSION_TRANSACTED);
    for (int n = 0; n < 200; n++) {
      session.createSharedDurableConsumer(topic, "s" + n).close();
    }

    assertThatThrownBy(() -> commit(topic, BATCH))
        .hasMessageContaining("Open transactions have filled");
    int returned = sendUntilRefused(session(DUPS_OK_ACKNOWLEDGE), topic);

    MessageConsumer last = session.createSharedDurableConsumer(topic, "s199");
    for (int n = 0; n < returned; n++) {
      next(last);
    }
    assertThat(last.receiveNoWait()).isNull();
  }

  @Test
  void subscriptionsThatComeBeforeTheCommitAreCounted() throws Exception {
    Session publisher = session(SESSION_TRANSACTED);
    MessageProducer producer = publisher.createProducer(topic);
    for (int n = 0; n < 2000; n++) {
      producer.send(publisher.createMessage());
    }
    publisher.createConsumer(queue); // Its answer follows the sends.
    Session session = session(DUPS_OK_ACKNOWLEDGE);
    for (int n = 0; n < 200; n++) {
      session.createSharedDurableConsumer(topic, "s" + n).close();
    }

    assertThatThrownBy(publisher::commit)
        .isInstanceOf(TransactionRolledBackException.class)
        .hasMessageContaining("can index no more");
  }

  @Test
  void aClientThatStopsReadingGetsABoundedShareAndMissesNothing() throws Exception {
    int subscribers = 50;
    AtomicInteger received = new AtomicInteger();
    Session stalled = connect(proxy.url()).createSession();
    for (int n = 0; n < subscribers; n++) {
      stalled.createConsumer(topic).setMessageListener(message -> received.incrementAndGet());
    }
    commit(topic, 300); // They keep up, so their credit grows.
    await().atMost(PATIENCE).until(() -> received.get() == 300 * subscribers);
    CompletableFuture<Void> resumed = new CompletableFuture<>();
    proxy.observe(
        frame -> {
          if (frame instanceof Deliver) {
            resumed.join();
          }
        });
    Session session = session(DUPS_OK_ACKNOWLEDGE);
    MessageConsumer healthy = session.createConsumer(topic);
    MessageProducer producer = session.createProducer(topic);

    try {
      for (int n = 0; n < 100; n++) {
        producer.send(bytes(session, 16 * 1024));
        next(healthy);
        assertThat(budget.usedBytes(MemoryUse.OUTBOUND))
            .isLessThan(budget.limitBytes(MemoryUse.OUTBOUND));
      }
    } finally {
      resumed.complete(null);
    }
    await().atMost(PATIENCE).until(() -> received.get() == 400 * subscribers);
  }

  @Test
  void aSessionThatNeverAcknowledgesLeavesRoomForOthers() throws Exception {
    commit(deep, 60_000);
    MessageConsumer hoarder = session(CLIENT_ACKNOWLEDGE).createConsumer(deep);
    Message last = next(hoarder);
    int held = 1;
    for (Message more; (more = hoarder.receiveNoWait()) != null; held++) {
      last = more;
    }
    assertThat(held).isBetween(5000, 40_000);

    Session other = session(SESSION_TRANSACTED);
    MessageConsumer consumer = other.createConsumer(deep);
    for (int n = 0; n < BATCH; n++) {
      next(consumer);
    }
    other.commit();
    last.acknowledge();
    next(hoarder);
  }

  @Test
  void messagesThatAskForReportsLeaveAFullHeapWhateverOthersHold() throws Exception {
    Queue reports = new PosternQueue("REPORTS");
    Session session = session(SESSION_TRANSACTED);
    MessageProducer producer = session.createProducer(queue);
    session.createProducer(reports).close();
    for (Map.Entry<String, Integer> option :
        List.of(Map.entry("JMS_IBM_Report_COA", 256), Map.entry("JMS_IBM_Report_COD", 6144))) {
      BytesMessage message = bytes(session, 300_000);
      message.setJMSReplyTo(reports);
      message.setIntProperty(option.getKey(), option.getValue());
      producer.send(message);
      session.commit();
    }
    commit(deep, 20_000);
    MessageConsumer hoarder = session(CLIENT_ACKNOWLEDGE).createConsumer(deep);
    for (int n = 0; n < 5000; n++) {
      next(hoarder);
    }
    fillTheHeap();

    MessageConsumer consumer = session.createConsumer(queue);
    for (int n = 0; n < 2; n++) {
      next(consumer);
      session.commit();
    }

    MessageConsumer reported = session.createConsumer(reports);
    assertThat(next(reported).getIntProperty("JMS_IBM_Feedback")).isEqualTo(259);
    assertThat(((BytesMessage) next(reported)).getBodyLength()).isEqualTo(100);
  }

  @Test
  void aDeliveryReportTakesMemoryOnlyUntilItsMessageIsReturnedOrPrepared() throws Exception {
    Session session = session(SESSION_TRANSACTED);
    BytesMessage message = bytes(session, 300_000);
    message.setJMSReplyTo(new PosternQueue("REPORTS"));
    message.setIntProperty("JMS_IBM_Report_COD", 14_336);
    session.createProducer(message.getJMSReplyTo()).close();
    session.createProducer(queue).send(message);
    session.commit();

    next(session.createConsumer(queue));
    assertThat(budget.usedBytes(MemoryUse.HELD)).isGreaterThan(300_000);
    session.close();
    await().atMost(PATIENCE).until(() -> budget.usedBytes(MemoryUse.HELD) == 0);

    XAConnection connection = new PosternXAConnectionFactory(manager.url()).createXAConnection();
    connections.add(connection);
    connection.start();
    XASession branch = connection.createXASession();
    XAResource resource = branch.getXAResource();
    Xid id = new BranchId(1, "01", "01");
    resource.start(id, XAResource.TMNOFLAGS);
    next(branch.createConsumer(queue));
    resource.end(id, XAResource.TMSUCCESS);
    resource.prepare(id);
    assertThat(budget.usedBytes(MemoryUse.HELD)).isZero();

    resource.commit(id, false);
    Message report = next(session(SESSION_TRANSACTED).createConsumer(message.getJMSReplyTo()));
    assertThat(((BytesMessage) report).getBodyLength()).isEqualTo(300_000);
  }

  @Test
  void aFullHeapRefusesNewObjectsAndStillAdmitsAConsumer() throws Exception {
    fillTheHeap();
    Connection greedy = connect(manager.url());
    Session session = greedy.createSession();

    assertThatThrownBy(
            () -> {
              for (int n = 0; n < 200; n++) {
                session.createTemporaryQueue();
              }
            })
        .hasMessageContaining("no room for another temporary destination");
    assertThatThrownBy(
            () -> {
              session.createProducer(queue);
              session.createProducer(session.createQueue("ANOTHER"));
            })
        .hasMessageContaining("no room for queue");
    assertThatThrownBy(() -> session.createConsumer(topic)).hasMessageContaining("no room");
    assertThatThrownBy(() -> session.createConsumer(deep, "a = 1" + " OR a = 1".repeat(3000)))
        .hasMessageContaining("no room for a consumer with this selector");
    assertThatThrownBy(
            () -> {
              for (int n = 0; n < 1000; n++) {
                greedy.createSession();
              }
            })
        .hasMessageContaining("no room for another session");

    next(session(DUPS_OK_ACKNOWLEDGE).createConsumer(deep));
  }

  @Test
  void aConsumerCanConnectToAFullHeapHoweverManyConnectedBefore() throws Exception {
    for (int n = 0; n < 30; n++) {
      connect(manager.url());
    }

    fillTheHeap();

    next(session(DUPS_OK_ACKNOWLEDGE).createConsumer(deep));
  }

  @Test
  void connectionsThatCameToAFullHeapGiveUpItsReserveOnceThereIsRoom() throws Exception {
    fillTheHeap();
    assertThat(connectUntilRefused()).hasMessageContaining("2025");
    manager.mqsc("CLEAR QLOCAL(DEEP)");
    await().atMost(PATIENCE).until(() -> budget.freeBytes() > budget.poolBytes() / 2);

    fillTheHeap();

    next(session(DUPS_OK_ACKNOWLEDGE).createConsumer(deep));
  }

  private Throwable connectUntilRefused() {
    Throwable refused = null;
    while (refused == null && connections.size() < 1000) {
      refused = catchThrowable(() -> connect(manager.url()));
    }
    return refused;
  }

  @Test
  void connectionsAreRefusedWhenTheHeapHasNoRoomForThem() throws Exception {
    Session first = session(DUPS_OK_ACKNOWLEDGE);
    first.createProducer(queue).send(first.createMessage());

    assertThat(connectUntilRefused()).hasMessageContainingAll("heap has no room", "2025");
    next(first.createConsumer(queue));
  }

  @Test
  void aMessageTooLongForTheHeapIsRefusedAndItsConnectionLives() throws Exception {
    Session session = session(DUPS_OK_ACKNOWLEDGE);
    MessageProducer producer = session.createProducer(queue);
    producer.setDeliveryMode(NON_PERSISTENT);

    assertThatThrownBy(() -> producer.send(bytes(session, 10 << 20)))
        .hasMessageContainingAll("too long for the heap", "2031");
    Message wordy = session.createMessage();
    wordy.setStringProperty("notes", "x".repeat(1 << 20));
    assertThatThrownBy(() -> producer.send(wordy)).hasMessageContaining("Move data to the body");

    producer.send(bytes(session, 2_500_000));
    assertThat(next(session.createConsumer(queue)).getBody(byte[].class)).hasSize(2_500_000);
  }

  @Test
  void aLongMessageLeavesAHeapThatHasFilledBehindIt() throws Exception {
    Session session = session(DUPS_OK_ACKNOWLEDGE);
    MessageProducer producer = session.createProducer(queue);
    producer.send(bytes(session, 1_500_000));
    fillTheHeap();

    assertThatThrownBy(() -> producer.send(bytes(session, 2_500_000)))
        .hasMessageContainingAll("does not fit in the heap", "2056");

    assertThat(next(session.createConsumer(queue)).getBody(byte[].class)).hasSize(1_500_000);
  }
}
