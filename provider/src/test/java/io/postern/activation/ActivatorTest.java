package io.postern.activation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.postern.jms.PosternConnectionFactory;
import io.postern.manager.QueueManager;
import io.postern.transport.message.PropertyNames;
import io.postern.transport.message.TriggerMessage;
import jakarta.jms.BytesMessage;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageListener;
import jakarta.jms.MessageProducer;
import jakarta.jms.Session;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Phaser;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ActivatorTest {
  private static final Duration PATIENCE = Duration.ofSeconds(60);
  private static final String DEAD = "SYSTEM.DEAD.LETTER.QUEUE";

  @TempDir Path folder;
  private final List<TriggerMonitor> monitors = new ArrayList<>();
  private QueueManager manager;
  private PosternConnectionFactory factory;
  private JMSContext context;

  @BeforeEach
  void start() throws IOException {
    manager = QueueManager.builder("ACTIVE").data(folder).listen(0).start();
    manager.mqsc("DEFINE PROCESS(BILLING)\nDEFINE QLOCAL(REPLIES)\n" + triggered("ORDERS"));
    factory = new PosternConnectionFactory(manager.url());
    context = factory.createContext();
  }

  @AfterEach
  void stop() {
    monitors.forEach(TriggerMonitor::close);
    context.close();
    manager.close();
  }

  private static String triggered(String queue) {
    return "DEFINE QLOCAL(%s) TRIGGER PROCESS(BILLING) INITQ(%s)\n"
        .formatted(queue, TriggerMonitor.DEFAULT_QUEUE);
  }

  private Activator activator() {
    return new Activator(factory).idle(Duration.ofMillis(50));
  }

  private void send(String queue, String text) {
    context
        .createProducer()
        .setJMSReplyTo(context.createQueue("REPLIES"))
        .send(context.createQueue(queue), text);
  }

  private Message take(String queue) {
    try (var consumer = context.createConsumer(context.createQueue(queue))) {
      Message message = consumer.receive(PATIENCE.toMillis());
      assertThat(message).as("a message on " + queue).isNotNull();
      return message;
    }
  }

  private void awaitDepth(String queue, int depth) {
    await()
        .atMost(PATIENCE)
        .until(
            () -> manager.mqsc("DISPLAY QLOCAL(" + queue + ") CURDEPTH"),
            shown -> shown.contains("CURDEPTH(" + depth + ")"));
  }

  private static void echo(Message message, Session session) throws JMSException {
    try (MessageProducer producer = session.createProducer(message.getJMSReplyTo())) {
      producer.send(session.createTextMessage(message.getBody(String.class)));
    }
  }

  private static long activationThreads() {
    return Thread.getAllStackTraces().keySet().stream()
        .filter(thread -> thread.getName().equals("postern-activation"))
        .count();
  }

  @Test
  void theManualsExampleAnswersFromAnEmbeddedManager() throws JMSException {
    factory = new PosternConnectionFactory("vm://ACTIVE");
    TriggerMonitor monitor =
        new Activator(factory)
            .handle(
                "BILLING",
                (order, session) -> {
                  try (MessageProducer reply = session.createProducer(order.getJMSReplyTo())) {
                    reply.send(session.createTextMessage("Billed " + order.getBody(String.class)));
                  }
                })
            .start();
    monitors.add(monitor);

    send("ORDERS", "tea");

    assertThat(take("REPLIES").getBody(String.class)).isEqualTo("Billed tea");
  }

  @Test
  void aFailureRollsBackTheReplyWithTheRequest() throws JMSException {
    AtomicInteger attempts = new AtomicInteger();
    MessageHandler failsTwice =
        (message, session) -> {
          echo(message, session);
          if (attempts.incrementAndGet() < 3) {
            throw new IOException("not yet");
          }
        };
    monitors.add(activator().handle("BILLING", failsTwice).start());

    send("ORDERS", "tea");

    take("REPLIES");
    assertThat(attempts).hasValue(3);
    awaitDepth("ORDERS", 0);
    awaitDepth("REPLIES", 0);
  }

  @Test
  void anUndeclaredJmsExceptionIsNotCommittedWithTheNextMessage() throws JMSException {
    AtomicInteger attempts = new AtomicInteger();
    ListenerFactory failsOnce =
        (session, trigger) ->
            message -> {
              if (attempts.incrementAndGet() == 1) {
                raise(new JMSException("not yet"));
              }
              Listeners.of(ActivatorTest::echo, session).onMessage(message);
            };
    send("ORDERS", "tea");
    send("ORDERS", "cake");
    monitors.add(activator().maxListeners(1).register("BILLING", failsOnce).start());

    assertThat(take("REPLIES").getBody(String.class)).isEqualTo("tea");
    assertThat(take("REPLIES").getBody(String.class)).isEqualTo("cake");
  }

  /** Throws a checked exception undeclared, as Kotlin and Groovy do. */
  @SuppressWarnings("unchecked")
  private static <E extends Exception> void raise(Exception error) throws E {
    throw (E) error;
  }

  @Test
  void listenersGrowToTheirLimitGoWhenIdleAndComeBack() throws JMSException {
    AtomicInteger open = new AtomicInteger();
    AtomicInteger most = new AtomicInteger();
    Phaser allBusy = new Phaser(3);
    class Counted implements MessageListener, AutoCloseable {
      private final MessageListener echo;

      Counted(Session session, Trigger trigger) {
        echo = Listeners.of(ActivatorTest::echo, session);
        most.accumulateAndGet(open.incrementAndGet(), Math::max);
      }

      @Override
      public void onMessage(Message message) {
        allBusy.arriveAndAwaitAdvance();
        allBusy.forceTermination();
        echo.onMessage(message);
      }

      @Override
      public void close() {
        open.decrementAndGet();
      }
    }
    IntStream.range(0, 100).forEach(i -> send("ORDERS", "order " + i));
    monitors.add(activator().maxListeners(3).register("BILLING", Counted::new).start());

    awaitDepth("REPLIES", 100);
    await().atMost(PATIENCE).until(() -> open.get() == 0 && activationThreads() == 0);
    assertThat(most).hasValue(3);

    send("ORDERS", "one more");
    awaitDepth("REPLIES", 101);
  }

  @Test
  void oneListenerKeepsTheOrderEvenWhenEveryPutTriggers() throws JMSException {
    manager.mqsc("ALTER QLOCAL(ORDERS) TRIGTYPE(EVERY)");
    monitors.add(activator().maxListeners(1).handle("BILLING", ActivatorTest::echo).start());

    IntStream.range(0, 100).forEach(i -> send("ORDERS", "order " + i));

    for (int i = 0; i < 100; i++) {
      assertThat(take("REPLIES").getBody(String.class)).isEqualTo("order " + i);
    }
    awaitDepth(TriggerMonitor.DEFAULT_QUEUE, 0);
  }

  @Test
  void aThousandIdleQueuesCostNoThreads() throws JMSException {
    manager.mqsc(
        IntStream.range(0, 1000).mapToObj(i -> triggered("Q" + i)).collect(Collectors.joining()));
    int before = Thread.getAllStackTraces().size();
    monitors.add(activator().handle("BILLING", ActivatorTest::echo).start());

    send("Q777", "wake");

    assertThat(take("REPLIES").getBody(String.class)).isEqualTo("wake");
    await().atMost(PATIENCE).until(() -> activationThreads() == 0);
    assertThat(Thread.getAllStackTraces().size()).isLessThan(before + 10);
  }

  @Test
  void monitorsShareAnInitiationQueueAndAClassComesFromItsDefinition() throws JMSException {
    manager.mqsc(
        """
        ALTER PROCESS(BILLING) APPLTYPE(JAVA)
        DEFINE PROCESS(PLUGIN) APPLTYPE(JAVA) APPLICID('%s')
        DEFINE QLOCAL(OTHER) LIKE(ORDERS) PROCESS(PLUGIN)
        """
            .formatted(Plugin.class.getName()));
    monitors.add(activator().plugins(getClass().getClassLoader()).start());
    send("ORDERS", "for the application");
    send("OTHER", "for the plug-in");
    assertThat(take("REPLIES").getBody(String.class)).isEqualTo("for the plug-in");

    monitors.add(activator().handle("BILLING", ActivatorTest::echo).start());

    assertThat(take("REPLIES").getBody(String.class)).isEqualTo("for the application");
  }

  @Test
  void aClassThatCannotBeUsedIsExplained() {
    ClassLoader loader = getClass().getClassLoader();
    assertThatThrownBy(() -> ListenerClass.load(javaProcess("com.example.Gone"), loader))
        .hasMessageContainingAll("com.example.Gone", "process P", "not on the plug-in path");
    assertThatThrownBy(() -> ListenerClass.load(javaProcess("java.lang.String"), loader))
        .hasMessageContaining("must implement " + MessageListener.class.getName());
  }

  private static ProcessDefinition javaProcess(String className) {
    return new ProcessDefinition("P", "JAVA", className, "", "");
  }

  @Test
  void aFactoryThatFailsCostsTheMessageNothingAndIsTriedAgain() throws JMSException {
    AtomicInteger attempts = new AtomicInteger();
    BlockingQueue<Message> got = new LinkedBlockingQueue<>();
    ListenerFactory failsOnce =
        (session, trigger) -> {
          if (attempts.incrementAndGet() == 1) {
            throw new StartException("the database is down");
          }
          return got::add;
        };
    monitors.add(activator().register("BILLING", failsOnce).start());

    send("ORDERS", "tea");

    await().atMost(PATIENCE).until(() -> !got.isEmpty());
    assertThat(attempts).hasValue(2);
    assertThat(got.remove().getJMSRedelivered()).isFalse();
  }

  private Message forge(String process) throws JMSException {
    TriggerMessage claim = new TriggerMessage("ORDERS", process, "", "DEF", "", "", "");
    BytesMessage forged = context.createBytesMessage();
    forged.writeBytes(claim.body().array());
    for (var property : claim.properties("ACTIVE").entrySet()) {
      forged.setObjectProperty(property.getKey(), property.getValue());
    }
    forged.setStringProperty("JMSXUserID", TriggerMessage.MANAGER_USER);
    context.createProducer().send(context.createQueue(TriggerMonitor.DEFAULT_QUEUE), forged);
    return forged;
  }

  @Test
  void aForgedTriggerStartsNothingAndIsDeadLettered() throws JMSException {
    AtomicInteger started = new AtomicInteger();
    ListenerFactory counting =
        (session, trigger) -> {
          started.incrementAndGet();
          return message -> {};
        };
    monitors.add(activator().register("BILLING", counting).start());

    // No monitor selects the second by its process, so it is found by its true user alone.
    for (String process : List.of("BILLING", "NOBODYS")) {
      Message forged = forge(process);

      Message letter = take(DEAD);
      assertThat(letter.getIntProperty(PropertyNames.DEAD_REASON)).isEqualTo(266);
      assertThat(letter.getStringProperty(PropertyNames.DEAD_MESSAGE_ID))
          .isEqualTo(forged.getJMSMessageID());
      assertThat(letter.getBody(byte[].class)).hasSize(684);
    }
    assertThat(started).hasValue(0);
  }

  @Test
  void aForgeryThatIsStreamedBackDoesNotGoRound() throws JMSException {
    manager.mqsc(
        "DEFINE QLOCAL(%s) BOTHRESH(1) REPLACE\nDEFINE QLOCAL(%s) STREAMQ(%1$s) REPLACE"
            .formatted(TriggerMonitor.DEFAULT_QUEUE, DEAD));
    monitors.add(activator().handle("BILLING", ActivatorTest::echo).start());

    forge("BILLING");

    assertThat(take(DEAD).getIntProperty(PropertyNames.DEAD_REASON)).isEqualTo(266);
    assertThat(take(DEAD).getIntProperty(PropertyNames.DEAD_REASON)).isEqualTo(2362);
    assertThat(manager.mqsc("DISPLAY QLOCAL(%s) CURDEPTH".formatted(TriggerMonitor.DEFAULT_QUEUE)))
        .contains("CURDEPTH(0)");
  }

  @Test
  void withNoDeadLetterQueueAForgeryWaitsAndBlocksNothing() throws JMSException {
    manager.mqsc("ALTER QMGR DEADQ('')");
    monitors.add(activator().handle("BILLING", ActivatorTest::echo).start());
    forge("BILLING");
    send("ORDERS", "tea");
    take("REPLIES");

    manager.mqsc("ALTER QMGR DEADQ(" + DEAD + ")");

    assertThat(take(DEAD).getIntProperty(PropertyNames.DEAD_REASON)).isEqualTo(266);
  }

  @Test
  void closingEndsIdleListenersAndTheMonitor() throws Exception {
    Activator patient = activator().idle(Duration.ofHours(1));
    TriggerMonitor monitor = patient.handle("BILLING", ActivatorTest::echo).start();
    send("ORDERS", "tea");
    take("REPLIES");

    monitor.close();

    assertThat(monitor.awaitStop()).isEmpty();
    await().atMost(PATIENCE).until(() -> activationThreads() == 0);
  }

  @Test
  void closingLetsABusyListenerCommit() throws Exception {
    CountDownLatch began = new CountDownLatch(1);
    CountDownLatch mayEnd = new CountDownLatch(1);
    MessageHandler slow =
        (message, session) -> {
          began.countDown();
          mayEnd.await();
          echo(message, session);
        };
    TriggerMonitor monitor = activator().handle("BILLING", slow).start();
    send("ORDERS", "tea");
    began.await();

    CompletableFuture<Void> closed = CompletableFuture.runAsync(monitor::close);
    monitor.awaitStop();
    mayEnd.countDown();

    closed.join();
    take("REPLIES");
    awaitDepth("ORDERS", 0);
  }

  @Test
  void anEmbeddedMonitorEndsWithItsQueueManager() throws Exception {
    factory = new PosternConnectionFactory("vm://ACTIVE");
    TriggerMonitor monitor = activator().handle("BILLING", ActivatorTest::echo).start();

    manager.close();

    assertThat(monitor.awaitStop()).isPresent();
    assertThat(QueueManager.find("ACTIVE")).isEmpty();
  }

  /** What a process definition names. */
  public static final class Plugin implements MessageListener {
    private final MessageListener echo;

    public Plugin(Session session) {
      echo = Listeners.of(ActivatorTest::echo, session);
    }

    @Override
    public void onMessage(Message message) {
      echo.onMessage(message);
    }
  }
}
