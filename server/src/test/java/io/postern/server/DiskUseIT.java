package io.postern.server;

import static org.assertj.core.api.Assertions.assertThat;

import io.postern.jms.PosternConnectionFactory;
import io.postern.jms.PosternQueue;
import io.postern.manager.QueueManager;
import io.postern.server.testing.ServerProcess;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSProducer;
import jakarta.jms.Queue;
import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DiskUseIT {
  private static final long MEGABYTE = 1024 * 1024;

  @TempDir private Path folder;

  @Test
  void aNewQueueManagerTakesLittleDisk() throws IOException {
    try (QueueManager manager = QueueManager.builder("IDLE").data(folder).start()) {
      long bytes = size(manager.dataFolder().path().toFile());
      System.out.println("A new queue manager takes " + bytes / 1024 + " KB");
      assertThat(bytes).isBetween(1L, 8 * MEGABYTE);
    }
  }

  @Test
  @Tag("long")
  void fiveGigabytesPassAnIdleMessageInBoundedSpace() {
    Queue idle = new PosternQueue("IDLE");
    Queue busy = new PosternQueue("BUSY");
    byte[] body = new byte[64 * 1024];
    new Random(1).nextBytes(body);
    int batch = 64;
    long peak = 0;
    try (ServerProcess server = new ServerProcess("QM1", folder).start();
        JMSContext context =
            new PosternConnectionFactory(server.url())
                .createContext(JMSContext.SESSION_TRANSACTED)) {
      JMSProducer producer = context.createProducer().send(idle, "still here");
      JMSConsumer consumer = context.createConsumer(busy);
      for (long passed = 0; passed < 5 * 1024 * MEGABYTE; passed += (long) batch * body.length) {
        for (int i = 0; i < batch; i++) {
          producer.send(busy, body);
        }
        context.commit();
        for (int i = 0; i < batch; i++) {
          assertThat(Arrays.equals(consumer.receiveBody(byte[].class, 60_000), body)).isTrue();
        }
        context.commit();
        peak = Math.max(peak, size(server.data().toFile()));
      }
      System.out.println("The data folder peaked at " + peak / MEGABYTE + " MB");
      assertThat(peak).isLessThan(256 * MEGABYTE);

      server.restart();
      assertThat(context.createConsumer(idle).receiveBody(String.class, 60_000))
          .isEqualTo("still here");
      assertThat(consumer.receiveNoWait()).isNull();
    }
  }

  /** Unlike a walk with {@link Files}, this takes a file that is deleted meanwhile as empty. */
  private static long size(File file) {
    File[] children = file.listFiles();
    return children == null ? file.length() : Stream.of(children).mapToLong(DiskUseIT::size).sum();
  }
}
