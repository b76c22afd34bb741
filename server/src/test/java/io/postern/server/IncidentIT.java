package io.postern.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.postern.jms.PosternConnectionFactory;
import io.postern.jms.PosternXAConnectionFactory;
import io.postern.manager.DataFolder;
import io.postern.manager.QueueManager;
import io.postern.manager.internal.LocalGroup;
import io.postern.server.http.metrics.Metrics;
import io.postern.server.testing.Program;
import io.postern.transport.frame.BranchId;
import jakarta.jms.JMSContext;
import jakarta.jms.Message;
import jakarta.jms.XAJMSContext;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import javax.transaction.xa.XAResource;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** An incident as an operator meets it: on the command line, in the log and in the metrics. */
@Tag("long")
class IncidentIT {
  private static final String SCRIPT =
      """
      DEFINE QLOCAL(PAYMENTS) TRIGGER
      DEFINE USER('ada') PASSWORD('a long secret')
      """;
  private static final String LOGIN = "?application=billing&user=ada&password=a%20long%20secret";

  @TempDir private Path folder;

  private static String postern(Path data, String... arguments) {
    List<String> all = new ArrayList<>(List.of(arguments));
    all.add("--data=" + data);
    try (Program program = Program.postern(all.toArray(String[]::new))) {
      return program.awaitSuccess();
    }
  }

  @Test
  void aBackoutAndAPurgeAreLoggedAndTracedAndTheConsumerIsNamed() throws Exception {
    try (Program server = Program.postern("start", "--port=0", "--data=" + folder)) {
      server.awaitOutput("tcp://");
      try (Program mqsc = Program.postern("mqsc", "--data=" + folder)) {
        mqsc.input(SCRIPT).awaitSuccess();
      }
      postern(folder, "trace", "PAYMENTS", "--on");
      String url = new DataFolder(folder).access().orElseThrow().url();
      String id;
      try (JMSContext billing =
          new PosternConnectionFactory(url + LOGIN).createContext(JMSContext.SESSION_TRANSACTED)) {
        Message payment = billing.createTextMessage("payment");
        payment.setJMSCorrelationID("it's order 7");
        billing.createProducer().send(billing.createQueue("PAYMENTS"), payment);
        billing.commit();
        assertThat(billing.createConsumer(billing.createQueue("PAYMENTS")).receive(60_000))
            .isNotNull();
        billing.rollback();
        id = payment.getJMSMessageID();

        server.awaitOutput(id + " on PAYMENTS was backed out by billing (user ada, 127.0.0.1");
        assertThat(postern(folder, "handles", "PAY*"))
            .containsPattern("PAYMENTS +consume +billing +ada +127.0.0.1")
            .containsPattern("PAYMENTS +send +billing +ada +127.0.0.1");
        assertThat(postern(folder, "trace", "--correlation-id", "it's order 7"))
            .containsSubsequence(
                "PUT", id, "DELIVERED", "BACKED_OUT", "billing (user ada", "Backout 1");
        assertThat(postern(folder, "trace", "--json", "--message-id", id.toUpperCase(Locale.ROOT)))
            .contains("\"event\":\"BACKED_OUT\"", "\"messageId\":\"" + id);
      }

      await()
          .atMost(Duration.ofMinutes(1))
          .until(() -> !postern(folder, "handles").contains("billing"));
      postern(folder, "purge", "PAYMENTS");

      server.awaitOutput(id + " on PAYMENTS was deleted by ");
      assertThat(postern(folder, "trace", "PAYMENTS").lines())
          .last()
          .asString()
          .contains("DELETED", id);
    }
  }

  @Test
  void aPreparedBranchKeepsItsOwnerAndMessagesThroughAFailover() throws Exception {
    try (LocalGroup group = LocalGroup.start("BANK", 3, folder, SCRIPT)) {
      String id;
      try (XAJMSContext billing =
          new PosternXAConnectionFactory(group.url() + LOGIN).createXAContext()) {
        BranchId branch = new BranchId(7, "aa", "bb");
        Message payment = billing.createTextMessage("payment");
        billing.getXAResource().start(branch, XAResource.TMNOFLAGS);
        billing.createProducer().send(billing.createQueue("PAYMENTS"), payment);
        billing.getXAResource().end(branch, XAResource.TMSUCCESS);
        billing.getXAResource().prepare(branch);
        id = payment.getJMSMessageID();
      }

      group.kill(group.leader());
      QueueManager leader = group.leader();

      assertThat(leader.mqsc("DISPLAY XA(*)\nDISPLAY QSTATUS(PAYMENTS)"))
          .contains("APPLTAG(billing)", "USERID(ada)", "QUEUES(PAYMENTS)", "MSGIDS(" + id + ")")
          .contains("UNCOM(1)", "PREPARED(1)");
      try (Metrics metrics = new Metrics(leader)) {
        assertThat(metrics.scrape())
            .contains("postern_xa_prepared{qmgr=\"BANK\"} 1.0")
            .contains("postern_queue_prepared{qmgr=\"BANK\",queue=\"PAYMENTS\"} 1.0")
            .contains(
                "postern_xa_oldest_age_seconds{application=\"billing\",qmgr=\"BANK\",user=\"ada\"}");
      }
      assertThat(postern(leader.dataFolder().path(), "status"))
          .containsPattern("7:AA:BB +PREPARED +\\S+ +billing +ada +PAYMENTS +" + id)
          .containsPattern("PAYMENTS +UNUSABLE +The queue has no PROCESS");
    }
  }
}
