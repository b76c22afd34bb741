package io.postern.junit;

import static java.nio.charset.StandardCharsets.UTF_16;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;
import static org.junit.platform.engine.discovery.DiscoverySelectors.selectClass;

import io.postern.manager.QueueManager;
import jakarta.jms.ConnectionFactory;
import jakarta.jms.InvalidDestinationRuntimeException;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import jakarta.jms.XAConnectionFactory;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.testkit.engine.EngineExecutionResults;
import org.junit.platform.testkit.engine.EngineTestKit;

/** Runs small test classes in an engine of their own, and looks at what they leave. */
class WithQueueManagerTest {
  private static final String SCRATCH = "target/scratch.mqsc";
  private static final List<QueueManager> SEEN = new CopyOnWriteArrayList<>();

  @BeforeEach
  void forget() {
    SEEN.clear();
  }

  @WithQueueManager(mqsc = "src/test/resources/mq/orders.mqsc", name = "SHOP")
  static class Untidy {
    @BeforeEach
    void note(QueueManager manager) {
      SEEN.add(manager);
    }

    @Test
    void leavesAListenerRunning(ConnectionFactory factory) throws Exception {
      JMSContext jms = factory.createContext();
      CountDownLatch heard = new CountDownLatch(1);
      jms.createProducer().send(jms.createQueue("ORDERS"), "heard");
      jms.createConsumer(jms.createQueue("ORDERS")).setMessageListener(m -> heard.countDown());
      assertThat(heard.await(1, TimeUnit.MINUTES)).isTrue();
    }

    @Test
    void failsWithAConnectionOpen(XAConnectionFactory factory) throws JMSException {
      factory.createXAConnection().createXASession();
      throw new IllegalStateException("as planned");
    }

    @Test
    void mistypesAQueue(ConnectionFactory factory, QueueManager manager) {
      JMSContext jms = factory.createContext();
      assertThat(manager.name()).isEqualTo("SHOP");
      assertThatThrownBy(() -> jms.createProducer().send(jms.createQueue("ODRERS"), "lost"))
          .isInstanceOf(InvalidDestinationRuntimeException.class);
    }
  }

  @Test
  void leavesNoThreadAndNoFileAndNeedsNoFlag() throws IOException {
    Set<Thread> before = Thread.getAllStackTraces().keySet();
    List<Path> folders = temporaryFolders();

    EngineExecutionResults results = run(Untidy.class);

    assertThat(failures(results)).containsExactly("as planned");
    assertThat(Set.copyOf(SEEN)).hasSize(3);
    assertThat(SEEN).allSatisfy(seen -> assertThat(seen.dataFolder().path()).doesNotExist());
    assertThat(temporaryFolders()).isEqualTo(folders);
    await()
        .pollInSameThread()
        .atMost(Duration.ofMinutes(1))
        .untilAsserted(
            () ->
                assertThat(Thread.getAllStackTraces().keySet())
                    .filteredOn(thread -> !thread.getName().startsWith("junit-"))
                    .noneMatch(thread -> thread.getName().startsWith("postern"))
                    .allMatch(before::contains));
    assertThat(ManagementFactory.getRuntimeMXBean().getInputArguments())
        .noneMatch(flag -> flag.startsWith("--add-"));
  }

  @WithQueueManager(shared = true)
  static class Shared {
    @BeforeAll
    static void note(QueueManager manager) {
      SEEN.add(manager);
    }

    @Test
    @WithQueueManager(name = "OWN")
    void asksForItsOwn(QueueManager manager) {
      assertThat(manager.name()).isEqualTo("OWN");
    }

    @Nested
    class Inner {
      @Test
      void createsAQueueByUse(ConnectionFactory factory, QueueManager manager) {
        SEEN.add(manager);
        JMSContext jms = factory.createContext();
        jms.createProducer().send(jms.createQueue("ANY"), "kept");
      }
    }
  }

  @Test
  void aClassCanShareOne() {
    assertThat(failures(run(Shared.class))).isEmpty();
    assertThat(SEEN).hasSize(2).containsOnly(SEEN.get(0));
    assertThat(SEEN.get(0).dataFolder().path()).doesNotExist();
  }

  @WithQueueManager(mqsc = SCRATCH, options = "clientId=shop")
  static class Scripted {
    @Test
    void sends(ConnectionFactory factory) {
      JMSContext jms = factory.createContext();
      jms.createProducer().send(jms.createQueue("A"), "in");
      assertThat(jms.getClientID()).isEqualTo("shop");
    }
  }

  @Test
  void readsAFileAsWindowsSavesIt() throws IOException {
    Files.writeString(Path.of(SCRATCH), "\uFEFF* Zoë's\r\n\r\ndefine qlocal(a)\r\n");
    EngineExecutionResults results = run(Scripted.class);
    assertThat(failures(results)).isEmpty();
    assertThat(results.testEvents().succeeded().count()).isOne();
  }

  @Test
  void namesABadFileAndLeavesNothing() throws IOException {
    List<Path> folders = temporaryFolders();
    Files.writeString(Path.of(SCRATCH), "DEFINE QLOCAL(A) MAXDEPHT(5)");
    assertThat(failures(run(Scripted.class)).get(0)).contains(SCRATCH, "MAXDEPHT");
    Files.writeString(Path.of(SCRATCH), "DEFINE QLOCAL(A)", UTF_16);
    assertThat(failures(run(Scripted.class)).get(0)).contains(SCRATCH, "UTF-8");
    Files.delete(Path.of(SCRATCH));
    assertThat(failures(run(Scripted.class)).get(0)).contains("scratch.mqsc");
    assertThat(temporaryFolders()).isEqualTo(folders);
  }

  @WithQueueManager
  static class TooEarly {
    @BeforeAll
    static void wants(ConnectionFactory factory) {}

    @Test
    void neverRuns() {}
  }

  @Test
  void saysHowToGetOneBeforeAllTests() {
    assertThat(failures(run(TooEarly.class))).singleElement().asString().contains("shared = true");
  }

  @Test
  void theManualShowsATestThatRuns() throws IOException {
    String page = Files.readString(Path.of("../../docs/testing.md"));
    String shown = page.split("```java\n", 2)[1].split("```", 2)[0];
    assertThat(Path.of("src/test/java/io/postern/junit/OrdersTest.java"))
        .content()
        .contains("@Test")
        .endsWith(shown);
  }

  private static EngineExecutionResults run(Class<?> tests) {
    return EngineTestKit.engine("junit-jupiter").selectors(selectClass(tests)).execute();
  }

  private static List<String> failures(EngineExecutionResults results) {
    return results
        .allEvents()
        .failed()
        .map(event -> event.getRequiredPayload(TestExecutionResult.class))
        .map(result -> result.getThrowable().orElseThrow().getMessage())
        .toList();
  }

  private static List<Path> temporaryFolders() throws IOException {
    try (Stream<Path> all = Files.list(Path.of(System.getProperty("java.io.tmpdir")))) {
      return all.sorted().toList();
    }
  }
}
