package io.postern.server.repair;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.postern.jms.PosternConnectionFactory;
import io.postern.jms.PosternQueue;
import io.postern.server.testing.Program;
import io.postern.server.testing.ServerProcess;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.Queue;
import jakarta.jms.ResourceAllocationRuntimeException;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** A real process on a real file system of 32 MB. */
@Tag("long")
@EnabledOnOs(OS.LINUX)
class FullDiskIT {
  private static final Queue ORDERS = new PosternQueue("ORDERS");
  private static final int BODY_BYTES = 10_000;

  @TempDir private Path disk;
  private boolean mounted;
  private int sent;
  private int received;

  @BeforeEach
  void mount() {
    try (Program mount = run("mount", "-t", "tmpfs", "-o", "size=32m", "tmpfs", disk.toString())) {
      mounted = mount.awaitExit() == 0;
      boolean forbidden = mount.output().matches("(?si).*(permission denied|superuser|root).*");
      assumeTrue(mounted || !forbidden, "Mounting is not permitted here: " + mount.output());
      mount.awaitSuccess();
    }
  }

  @AfterEach
  void unmount() {
    if (mounted) {
      try (Program umount = run("umount", "--lazy", disk.toString())) {
        umount.awaitSuccess();
      }
    }
  }

  private static Program run(String... command) {
    ProcessBuilder builder = new ProcessBuilder(command);
    builder.environment().put("LC_ALL", "C");
    return new Program(builder);
  }

  @Test
  void aDiskThatMessagesFillRefusesSendsDrainsAndTakesThemAgain() throws Exception {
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

  /** With no reconnection, a server that stopped would fail the test. */
  private static JMSContext connect(ServerProcess server) {
    return new PosternConnectionFactory(server.url() + "?reconnectMs=0").createContext();
  }
}
