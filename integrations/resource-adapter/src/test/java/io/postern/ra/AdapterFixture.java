package io.postern.ra;

import static org.mockito.Mockito.mock;

import io.postern.jms.PosternConnectionFactory;
import io.postern.jms.PosternQueue;
import io.postern.manager.QueueManager;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import jakarta.jms.Queue;
import jakarta.resource.spi.BootstrapContext;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import javax.transaction.xa.Xid;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** A queue manager and a started adapter. The tests play the application server. */
abstract class AdapterFixture {
  static final Queue IN = new PosternQueue("IN");
  static final Queue OUT = new PosternQueue("OUT");

  final PosternResourceAdapter adapter = new PosternResourceAdapter();

  @TempDir Path data;
  QueueManager manager;

  record Id(int getFormatId, byte[] getGlobalTransactionId, byte[] getBranchQualifier)
      implements Xid {}

  static ConditionFactory await() {
    return Awaitility.await().atMost(Duration.ofMinutes(1));
  }

  static Xid newXid() {
    return new Id(1, UUID.randomUUID().toString().getBytes(), new byte[] {1});
  }

  @BeforeEach
  void start() throws IOException {
    manager = QueueManager.builder("QM1").data(data).listen(0).start();
    adapter.setUrl(manager.url());
    adapter.start(mock(BootstrapContext.class));
  }

  @AfterEach
  void stop() {
    adapter.stop();
    manager.close();
  }

  void restartManager() throws IOException {
    manager.close();
    manager = QueueManager.builder("QM1").data(data).listen(manager.port()).start();
  }

  JMSContext client() {
    return new PosternConnectionFactory(manager.url()).createContext();
  }

  void send(Queue queue, String... texts) {
    try (JMSContext context = client()) {
      for (String text : texts) {
        context.createProducer().send(queue, text);
      }
    }
  }

  List<String> drain(Queue queue) {
    List<String> texts = new ArrayList<>();
    try (JMSContext context = client()) {
      JMSConsumer consumer = context.createConsumer(queue);
      for (String text; (text = consumer.receiveBodyNoWait(String.class)) != null; ) {
        texts.add(text);
      }
    }
    return texts;
  }
}
