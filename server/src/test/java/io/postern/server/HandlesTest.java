package io.postern.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.postern.jms.PosternConnectionFactory;
import io.postern.manager.QueueManager;
import io.postern.manager.internal.ManagerInternals;
import io.postern.manager.queue.Handle;
import jakarta.jms.JMSContext;
import jakarta.jms.Queue;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Who has a queue open, in MQSC and in errors. */
class HandlesTest {
  private final List<JMSContext> contexts = new ArrayList<>();
  private QueueManager manager;

  @BeforeEach
  void start(@TempDir Path folder) throws IOException {
    manager = QueueManager.builder("WHO").data(folder).listen(0).start();
    manager.mqsc("DEFINE QLOCAL(Q) NOSHARE");
  }

  @AfterEach
  void stop() {
    contexts.forEach(JMSContext::close);
    manager.close();
  }

  private JMSContext connect(String application, int mode) {
    JMSContext context =
        new PosternConnectionFactory(manager.url() + "?application=" + application)
            .createContext(mode);
    contexts.add(context);
    return context;
  }

  private List<Handle> handles(String queue) {
    return ManagerInternals.of(manager).handles(queue);
  }

  private void awaitStatus(String... cells) {
    await()
        .pollDelay(Duration.ZERO)
        .atMost(Duration.ofMinutes(1))
        .untilAsserted(() -> assertThat(manager.mqsc("DIS QS(Q) TYPE(QUEUE)")).contains(cells));
  }

  @Test
  void sendersAndConsumersAreShownUntilTheyClose() {
    awaitStatus("TYPE(QUEUE)", "OPPROCS(0)", "UNCOM(NO)", "LPUTTIME( )", "LGETTIME( )");
    JMSContext shop = connect("shop", JMSContext.AUTO_ACKNOWLEDGE);
    JMSContext billing = connect("billing", JMSContext.SESSION_TRANSACTED);
    Queue queue = shop.createQueue("Q");

    shop.createProducer().send(queue, "order");
    assertThat(billing.createConsumer(queue, "JMSPriority = 4").receive(60_000)).isNotNull();

    assertThat(manager.mqsc("DISPLAY QSTATUS(Q) ALL"))
        .contains("IPPROCS(1)", "OPPROCS(1)", "UNCOM(1)", "HELD(1)", "MSGAGE(0)", "Warnings: 0")
        .containsPattern("LPUTDATE\\(\\d{4}-\\d\\d-\\d\\d\\)")
        .containsPattern("LGETTIME\\(\\d\\d\\.\\d\\d\\.\\d\\d\\)");
    assertThat(manager.mqsc("DIS QS(Q) TYPE(HANDLE) OPENTYPE(INPUT)"))
        .contains(
            "APPLTAG(billing)", "INPUT(EXCL)", "CONNAME(127.0.0.1", "SELECTOR(JMSPriority = 4)")
        .doesNotContain("shop");
    assertThat(manager.mqsc("DIS QS(*) TYPE(HANDLE) WHERE(APPLTAG EQ 'shop') OUTPUT MSGS"))
        .contains("OUTPUT(YES)", "MSGS(1)")
        .doesNotContain("billing");
    String id = handles("Q").get(0).actor().connection();
    assertThat(manager.mqsc("DIS CONN(" + id + ") TYPE(HANDLE)"))
        .contains("OBJNAME(Q)", "OPENOPTS(MQOO_INPUT_EXCLUSIVE)")
        .doesNotContain("shop");
    assertThat(manager.mqsc("DIS CONN(*) TYPE(ALL)"))
        .contains("TYPE(CONN)", "PROTOCOL(POSTERN)", "MQOO_OUTPUT");

    billing.commit();
    billing.close();
    shop.close();
    awaitStatus("IPPROCS(0)", "OPPROCS(0)", "UNCOM(NO)");
    assertThat(manager.mqsc("DIS QS(Q) TYPE(HANDLE)")).contains("found no handle");
  }

  @Test
  void whatIsInUseNamesItsHolders() {
    JMSContext shop = connect("shop", JMSContext.SESSION_TRANSACTED);
    JMSContext billing = connect("billing", JMSContext.AUTO_ACKNOWLEDGE);
    JMSContext idle = connect("idle", JMSContext.AUTO_ACKNOWLEDGE);
    Queue queue = shop.createQueue("Q");
    billing.setClientID("desk");
    billing.createConsumer(queue, "false");
    billing.createDurableConsumer(billing.createTopic("prices"), "S");
    idle.createProducer().send(queue, "sent");
    shop.createProducer().send(queue, "not yet committed");
    awaitStatus("UNCOM(1)");

    assertThatThrownBy(() -> manager.mqsc("DELETE QLOCAL(Q) PURGE"))
        .hasMessageContainingAll("billing (127.0.0.1", "shop (127.0.0.1")
        .hasMessageNotContaining("idle");
    assertThatThrownBy(() -> manager.mqsc("DELETE SUB(S)")).hasMessageContaining("billing (");
    assertThatThrownBy(() -> idle.createConsumer(queue)).hasMessageContaining("billing (");
    assertThatThrownBy(() -> connect("late", JMSContext.AUTO_ACKNOWLEDGE).setClientID("desk"))
        .hasMessageContaining("billing (");
    assertThat(handles("S"))
        .extracting(one -> one.actor().application())
        .containsExactly("billing");
  }

  @Test
  void aSessionIsShownOnTheQueuesThatItUsedLast() {
    JMSContext shop = connect("shop", JMSContext.SESSION_TRANSACTED);
    for (int number = 0; number < 40; number++) {
      shop.createProducer().send(shop.createQueue("Q"), "often");
      shop.createProducer().send(shop.createQueue("R" + number), "once");
    }
    shop.commit();
    manager.mqsc("DELETE QLOCAL(R39) PURGE");

    assertThat(handles("*")).extracting(Handle::queue).hasSize(31).contains("Q", "R9", "R38");
    assertThat(handles("Q")).extracting(Handle::messages).containsExactly(40L);
  }

  @Test
  void aMistakenDisplayNamesItsCause() {
    String script =
        """
        DIS QS(NONE) TYPE(HANDLE)
        DIS CONN(AB) TYPE(HANDLE)
        DIS QS(Q) TYPE(TOPIC)
        DIS QS(Q) OPENTYPE(INPUT)
        DIS MSGTRACE(*) MSGID(12)
        """;

    assertThatThrownBy(() -> manager.mqsc(script))
        .hasMessageContainingAll(
            "QSTATUS(NONE) does not exist",
            "CONN(AB) does not exist",
            "one of QUEUE, HANDLE",
            "does not take OPENTYPE",
            "48 hexadecimal digits",
            "Failed: 5");
  }
}
