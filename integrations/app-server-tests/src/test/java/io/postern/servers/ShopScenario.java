package io.postern.servers;

import static org.assertj.core.api.Assertions.assertThat;

import io.postern.jms.PosternXAConnectionFactory;
import io.postern.manager.QueueManager;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import jakarta.jms.Topic;
import jakarta.jms.XAJMSContext;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;

/**
 * What every Jakarta EE server must do with the shop. The server's folder and its console.log are
 * left under target.
 */
@Tag("long")
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class ShopScenario {
  static final String SMALL_JVM = "-Xmx512m -XX:TieredStopAtLevel=1 -XX:+UseSerialGC";

  private static final Duration PATIENCE = Duration.ofMinutes(3);
  private static final String OBJECTS =
      """
      DEFINE QLOCAL(ORDERS)
      DEFINE QLOCAL(SHIPMENTS)
      DEFINE QLOCAL(AUDIT)
      DEFINE USER('shop') PASSWORD('counter')
      DEFINE USER('shipper') PASSWORD('dispatch')
      DEFINE USER('auditor') PASSWORD('ledger')
      """;

  final int httpPort = Installation.freePort();

  private QueueManager manager;
  private XAJMSContext context;
  private Gate gate;
  private Path console;
  private ProcessBuilder launcher;
  private Process server;

  /** Sets a server up in an empty folder, and says how to run it in the foreground. */
  abstract ProcessBuilder install(Path folder, String url) throws IOException;

  /** What the server prints once the shop runs. */
  abstract String readyText();

  String jmsVersion() {
    return "3.1";
  }

  /** The shop is deployed while its queue manager is out of reach. */
  @BeforeAll
  void deploy() throws Exception {
    Path folder = Files.createTempDirectory(Installation.SERVERS, getClass().getSimpleName());
    manager =
        QueueManager.builder("QM1").data(folder.resolve("qm")).listen(0).mqsc(OBJECTS).start();
    context = new PosternXAConnectionFactory(manager.url()).createXAContext("shop", "counter");
    Topic sales = context.createTopic("sales");
    try (JMSContext subscriber =
        new PosternXAConnectionFactory(manager.url()).createContext("auditor", "ledger")) {
      subscriber.setClientID("shop");
      subscriber.createSharedDurableConsumer(sales, "audit", "amount > 100");
    }
    context.createProducer().setProperty("amount", 5).send(sales, "small");
    context.createProducer().setProperty("amount", 500).send(sales, "large");
    gate = new Gate(manager.port());
    console = folder.resolve("console.log");
    launcher = install(folder, gate.url()).redirectErrorStream(true);
    launcher.environment().put("POSTERN_PASSWORD", "counter");
    launcher.environment().put("JAVA_HOME", System.getProperty("java.home"));
    start();
    await().until(() -> Files.readString(console).contains("will keep trying"));
    gate.openUntil(() -> false);
  }

  private void start() throws IOException {
    server = launcher.redirectOutput(console.toFile()).start();
    await().until(() -> Files.readString(console).contains(readyText()));
  }

  private ConditionFactory await() {
    return Awaitility.await("see " + console).atMost(PATIENCE).failFast(() -> !server.isAlive());
  }

  private void kill() {
    List<ProcessHandle> children = server.descendants().toList();
    children.forEach(ProcessHandle::destroyForcibly);
    server.destroyForcibly().onExit().join();
    children.forEach(child -> child.onExit().join());
  }

  @AfterAll
  void undeploy() throws IOException {
    if (server != null) {
      kill();
    }
    gate.close();
    context.close();
    manager.close();
  }

  @Test
  void aServletLooksUpItsFactoryAndABeanShipsThroughAnInjectedContext() throws Exception {
    order("book");
    assertOnly("SHIPMENTS", "book 1");
  }

  @Test
  void aBeanThatRollsBackIsRedeliveredAndItsFirstSendIsUndone() throws Exception {
    order("rollback");
    assertOnly("SHIPMENTS", "rollback 2");
    order("throw");
    assertOnly("SHIPMENTS", "throw 2");
  }

  @Test
  void noSendOutlivesATransactionThatTimesOut() throws Exception {
    // A server may leave the branch open, and then it takes the late sends and rolls them back.
    assertThat(post("dawdle")).isIn("refused", "taken");
    order("prompt");
    assertOnly("SHIPMENTS", "prompt 1");
  }

  @Test
  void aDurableSubscriberWorksThroughObjectsThatItsAnnotationsDefine() {
    assertOnly("AUDIT", "large");
  }

  @Test
  void aServerKilledAfterPreparingRecoversBothBranches() throws Exception {
    await().until(() -> inDoubt() == 0);
    gate.openUntil(() -> inDoubt() == 2);
    context.createProducer().send(context.createQueue("ORDERS"), "crash");
    await().until(gate::isShut);
    kill();
    assertThat(inDoubt()).isEqualTo(2);

    gate.openUntil(() -> false);
    start();

    await().until(() -> inDoubt() == 0);
    // If it died before it logged its decision, it rolls back, and the order comes again.
    assertOnly("SHIPMENTS", "crash [12]");
    order("next");
    assertOnly("SHIPMENTS", "next \\d");
  }

  private int inDoubt() throws XAException {
    return context.getXAResource().recover(XAResource.TMSTARTRSCAN).length;
  }

  private void order(String what) throws Exception {
    assertThat(post("order?" + what)).isEqualTo(jmsVersion());
  }

  private String post(String path) throws Exception {
    URI uri = URI.create("http://127.0.0.1:%d/shop/%s".formatted(httpPort, path));
    HttpRequest request =
        HttpRequest.newBuilder(uri)
            .version(HttpClient.Version.HTTP_1_1)
            .POST(HttpRequest.BodyPublishers.noBody())
            .build();
    return HttpClient.newHttpClient().send(request, HttpResponse.BodyHandlers.ofString()).body();
  }

  private void assertOnly(String queue, String pattern) {
    try (JMSConsumer consumer = context.createConsumer(context.createQueue(queue))) {
      assertThat(consumer.receiveBody(String.class, PATIENCE.toMillis()))
          .as("see %s", console)
          .matches(pattern);
      assertThat(consumer.receive(300)).isNull();
    }
  }
}
