package io.postern.server.repair;

import static org.assertj.core.api.Assertions.assertThat;

import io.postern.jms.PosternConnectionFactory;
import io.postern.jms.PosternQueue;
import io.postern.manager.DataFolder;
import io.postern.manager.repair.FolderReport;
import io.postern.manager.repair.Inspection;
import io.postern.server.testing.ServerProcess;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import jakarta.jms.Queue;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What a process leaves behind when it ends well, and when it does not. */
class EndingsIT {
  private static final Queue ORDERS = new PosternQueue("ORDERS");
  private static final int ENDED_BY_SIGTERM = 128 + 15;

  @TempDir private Path temp;

  @Test
  void sendsBeforeAndAfterATornRecordSurviveTwoRestarts() throws IOException {
    try (ServerProcess server = new ServerProcess("QM1", temp).start()) {
      // The tear undoes the last send's sync, so that it stands for one that was never confirmed.
      send(server, "one", "two", "half written, half TORN");
      server.kill();
      Segments.tearAt(server.data(), "TORN");
      assertThat(inspect(server).sealed()).isFalse();
      assertThat(inspect(server).damage()).isEmpty();
      send(server.start(), "three", "four");
      server.restart();
      try (JMSContext context = connect(server)) {
        JMSConsumer consumer = context.createConsumer(ORDERS);
        for (String text : List.of("one", "two", "three", "four")) {
          assertThat(consumer.receiveBody(String.class, 30_000)).isEqualTo(text);
        }
        assertThat(consumer.receiveNoWait()).isNull();
      }
      assertThat(server.log()).doesNotContain("ERROR");
    }
  }

  @Test
  void sigtermTellsClientsAndSealsTheJournal() throws Exception {
    CompletableFuture<JMSException> told = new CompletableFuture<>();
    try (ServerProcess server = new ServerProcess("QM1", temp).start();
        JMSContext context = connect(server)) {
      context.setExceptionListener(told::complete);
      context.createProducer().send(ORDERS, "confirmed");
      server.stop();

      assertThat(server.program().awaitExit()).isIn(0, ENDED_BY_SIGTERM);
      assertThat(told.get(1, TimeUnit.MINUTES)).hasMessageContaining("is stopping");
      assertThat(server.log()).doesNotContain(" WARN ", " ERROR ");
      FolderReport report = inspect(server);
      assertThat(report.sealed()).isTrue();
      assertThat(report.queues()).contains(new FolderReport.Depth("ORDERS", 1));
    }
  }

  private static FolderReport inspect(ServerProcess server) throws IOException {
    try (Inspection inspection = Inspection.of(new DataFolder(server.data()), (done, all) -> {})) {
      return inspection.report();
    }
  }

  private static void send(ServerProcess server, String... texts) {
    try (JMSContext context = connect(server)) {
      for (String text : texts) {
        context.createProducer().send(ORDERS, text);
      }
    }
  }

  private static JMSContext connect(ServerProcess server) {
    return new PosternConnectionFactory(server.url() + "?reconnectMs=0").createContext();
  }
}
