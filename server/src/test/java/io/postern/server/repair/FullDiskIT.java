package io.postern.server.repair;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.postern.jms.PosternConnectionFactory;
import io.postern.jms.PosternQueue;
import io.postern.server.testing.ServerProcess;
import io.postern.server.testing.SmallDisk;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import jakarta.jms.JMSProducer;
import jakarta.jms.Message;
import jakarta.jms.Queue;
import jakarta.jms.ResourceAllocationRuntimeException;
import jakarta.jms.TransactionRolledBackRuntimeException;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.SplittableRandom;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A real process on a small file system. */
@Tag("long")
@EnabledOnOs(OS.LINUX)
class FullDiskIT {
  private static final Queue ORDERS = new PosternQueue("ORDERS");
  private static final Queue PARKED = new PosternQueue("PARKED");
  private static final int BODY_BYTES = 10_000;

  @TempDir private Path disk;
  private SmallDisk smallDisk;
  private int sent;
  private int received;

  private void mount(int megabytes) {
    smallDisk = new SmallDisk(disk);
    assumeTrue(smallDisk.mount(megabytes), "Mounting is not permitted here");
  }

  @AfterEach
  void unmount() {
    smallDisk.close();
  }

  @Test
  void aDiskThatMessagesFillRefusesSendsDrainsAndTakesThemAgain() throws Exception {
    mount(32);
    try (ServerProcess server = new ServerProcess("QM1", disk).start();
        JMSContext context = connect(server)) {
      for (int round = 0; round < 3; round++) {
        sendUntilRefused(context);
        assertThat(sent - received).isGreaterThan(10_000_000 / BODY_BYTES);
        drain(context);
        awaitRoom(context);
      }
      assertThat(server.log()).doesNotContain("ERROR");
    }
  }

  @Test
  void aDiskThatAnotherProgramFillsToTheLastByteStillDrains() throws Exception {
    mount(32);
    try (ServerProcess server = new ServerProcess("QM1", disk).start();
        JMSContext context = connect(server)) {
      while (sent < 500) {
        send(context);
      }
      Path other = disk.resolve("other");
      assertThatThrownBy(() -> fill(other)).isInstanceOf(IOException.class);
      assertThat(disk.toFile().getUsableSpace()).isLessThan(1 << 20);
      sendUntilRefused(context);
      drain(context);
      Files.delete(other);
      awaitRoom(context);
      drain(context);
      assertThat(server.log()).doesNotContain("ERROR");
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {1000, 50_000, 3_000_000})
  void threeQuartersOfADiskHoldABacklogWhileOtherTrafficPasses(int parkedBodyBytes)
      throws Exception {
    mount(200);
    long diskBytes = disk.toFile().getTotalSpace();
    try (ServerProcess server = new ServerProcess("QM1", disk).heapMegabytes(64).start()) {
      int parked;
      try (JMSContext context = connectTransacted(server)) {
        int wanted = (int) (diskBytes * 3 / 4 / parkedBodyBytes) + 1;
        parked = park(context, parkedBodyBytes, 0, wanted);
        assertThat(parked).isEqualTo(wanted);
        pass(context, diskBytes / 2);
        parked = park(context, parkedBodyBytes, parked, Integer.MAX_VALUE);
        System.out.println(
            "Bodies of %s bytes fill %s%% of the disk"
                .formatted(parkedBodyBytes, 100L * parked * parkedBodyBytes / diskBytes));
      }
      server.kill();
      server.start();
      try (JMSContext context = connectTransacted(server);
          JMSConsumer consumer = context.createConsumer(PARKED)) {
        for (int number = 0; number < parked; number++) {
          byte[] body = consumer.receiveBody(byte[].class, 60_000);
          assertThat(Arrays.equals(body, bodyOf(number, parkedBodyBytes))).isTrue();
          if (endsTransaction(number, parkedBodyBytes)) {
            context.commit();
          }
        }
        assertThat(consumer.receiveNoWait()).isNull();
        context.commit();
        pass(context, diskBytes / 10);
      }
      assertThat(server.log()).doesNotContain("ERROR", "is full");
    }
  }

  /** Sends until so many are parked or it is refused, and returns how many are. */
  private static int park(JMSContext context, int bodyBytes, int already, int wanted) {
    JMSProducer producer = context.createProducer();
    int committed = already;
    try {
      for (int number = already; number < wanted; number++) {
        producer.send(PARKED, bodyOf(number, bodyBytes));
        if (endsTransaction(number, bodyBytes) || number == wanted - 1) {
          context.commit();
          committed = number + 1;
        }
      }
    } catch (ResourceAllocationRuntimeException | TransactionRolledBackRuntimeException full) {
      assertThat(full).hasMessageContaining("disk");
      context.rollback();
    }
    return committed;
  }

  private static boolean endsTransaction(int number, int bodyBytes) {
    return (number + 1) % (1 + 200_000 / bodyBytes) == 0;
  }

  private static byte[] bodyOf(int number, int length) {
    byte[] body = new byte[length];
    new SplittableRandom(number).nextBytes(body);
    return body;
  }

  /** Sends and consumes so many bytes. No send may be refused. */
  private static void pass(JMSContext context, long bytes) {
    byte[] body = new byte[100_000];
    try (JMSConsumer consumer = context.createConsumer(ORDERS)) {
      for (long passed = 0; passed < bytes; passed += body.length) {
        context.createProducer().send(ORDERS, body);
        context.commit();
        assertThat(consumer.receiveBody(byte[].class, 60_000)).hasSize(body.length);
      }
      context.commit();
    }
  }

  private static JMSContext connectTransacted(ServerProcess server) {
    return factoryOf(server).createContext(JMSContext.SESSION_TRANSACTED);
  }

  private static void fill(Path file) throws IOException {
    try (OutputStream out = Files.newOutputStream(file)) {
      for (int page = 0; page < 10_000; page++) {
        out.write(new byte[4096]);
      }
    }
  }

  private void sendUntilRefused(JMSContext context) {
    assertThatThrownBy(
            () -> {
              for (int i = 0; i < 10_000; i++) {
                send(context);
              }
            })
        .isInstanceOf(ResourceAllocationRuntimeException.class)
        .hasMessageContaining("disk");
  }

  private void awaitRoom(JMSContext context) {
    await()
        .atMost(Duration.ofMinutes(1))
        .pollInSameThread()
        .ignoreException(ResourceAllocationRuntimeException.class)
        .until(() -> send(context) > 0 && hasSpace());
  }

  private boolean hasSpace() {
    return disk.toFile().getUsableSpace() > 20 << 20;
  }

  private int send(JMSContext context) {
    context.createProducer().setProperty("number", sent).send(ORDERS, new byte[BODY_BYTES]);
    return ++sent;
  }

  private void drain(JMSContext context) throws JMSException {
    try (JMSConsumer consumer = context.createConsumer(ORDERS)) {
      while (received < sent) {
        Message message = consumer.receive(60_000);
        assertThat(message.getIntProperty("number")).isEqualTo(received++);
      }
      assertThat(consumer.receiveNoWait()).isNull();
    }
  }

  private static JMSContext connect(ServerProcess server) {
    return factoryOf(server).createContext();
  }

  /** With no reconnection, a server that stopped would fail the test. */
  private static PosternConnectionFactory factoryOf(ServerProcess server) {
    return new PosternConnectionFactory(server.url() + "?reconnectMs=0");
  }
}
