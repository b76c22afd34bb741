package io.postern.server;

import static org.assertj.core.api.Assertions.assertThat;

import io.postern.jms.PosternConnectionFactory;
import io.postern.jms.PosternQueue;
import io.postern.server.testing.Program;
import io.postern.server.testing.ServerProcess;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import jakarta.jms.Queue;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.channels.ServerSocketChannel;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RestartIT {
  @Test
  void aClientCarriesOnThroughAStopAndAKill(@TempDir Path folder) {
    Queue orders = new PosternQueue("ORDERS");
    try (ServerProcess server = new ServerProcess("QM1", folder).start();
        JMSContext context = new PosternConnectionFactory(server.url()).createContext()) {
      context.createProducer().send(orders, "before the stop");
      server.stop();
      assertThat(server.data().resolve("admin.token")).doesNotExist();
      server.start();
      context.createProducer().send(orders, "before the kill");
      server.restart();
      JMSConsumer consumer = context.createConsumer(orders);
      assertThat(consumer.receiveBody(String.class, 30_000)).isEqualTo("before the stop");
      assertThat(consumer.receiveBody(String.class, 30_000)).isEqualTo("before the kill");
      assertThat(server.log()).doesNotContain(" WARN ", " ERROR ");
    }
  }

  @Test
  void theTokenOfAKilledQueueManagerIsNotSentToWhoeverHasItsPort(@TempDir Path folder)
      throws IOException {
    try (ServerProcess server = new ServerProcess("QM1", folder).start()) {
      server.kill();
      assertThat(server.data().resolve("admin.token")).exists();

      InetSocketAddress port =
          new InetSocketAddress(InetAddress.getLoopbackAddress(), server.port());
      try (ServerSocketChannel successor = ServerSocketChannel.open().bind(port);
          Program stop = Program.postern("stop", "--timeout", "1", "--data", server.data() + "")) {
        assertThat(stop.awaitExit()).isOne();
        successor.configureBlocking(false);
        assertThat(successor.accept()).as("a caller").isNull();
        assertThat(stop.output()).contains("No queue manager is running");
      }
    }
  }
}
