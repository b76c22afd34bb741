package io.postern.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.postern.jms.PosternConnectionFactory;
import io.postern.manager.QueueManager;
import io.postern.manager.internal.ManagerInternals;
import io.postern.manager.status.QueueStatus;
import io.postern.manager.trigger.TriggerStatus;
import io.postern.manager.trigger.TriggerStatus.TriggerState;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import jakarta.jms.Message;
import java.io.IOException;
import java.nio.file.Path;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class StatusTest {
  private QueueManager manager;
  private JMSContext jms;

  /** With no cache, the first message of a queue has to come from the disk. */
  @BeforeEach
  void start(@TempDir Path data) throws IOException {
    manager = QueueManager.builder("STATUS").data(data).cacheBytes(0).start();
    jms = new PosternConnectionFactory(manager.url()).createContext();
  }

  @AfterEach
  void stop() {
    jms.close();
    manager.close();
  }

  private QueueStatus queue(String name) {
    return ManagerInternals.of(manager).status().queues().stream()
        .filter(queue -> queue.name().equals(name))
        .findFirst()
        .orElseThrow();
  }

  private long send(String queue, int priority) throws Exception {
    Message message = jms.createTextMessage("text");
    jms.createProducer().setPriority(priority).send(jms.createQueue(queue), message);
    return message.getJMSTimestamp();
  }

  @Test
  void theAgeIsThatOfTheOldestMessageWhateverItsPriority() throws Exception {
    long firstMs = send("Q", 0);
    await().until(() -> System.currentTimeMillis() > firstMs + 200);
    long secondMs = send("Q", 9);
    assertAgeOf(firstMs);
    assertAgeOf(firstMs);

    try (JMSConsumer consumer = jms.createConsumer(jms.createQueue("Q"), "JMSPriority = 0")) {
      assertThat(consumer.receive(30_000)).isNotNull();
    }
    await().until(() -> queue("Q").depth() == 1);
    assertAgeOf(secondMs);
    assertThat(queue("Q"))
        .extracting(QueueStatus::puts, QueueStatus::removals)
        .containsExactly(2L, 1L);

    manager.mqsc("CLEAR QLOCAL(Q)");
    assertThat(queue("Q").oldestAgeMs()).isZero();
  }

  private void assertAgeOf(long sentAtMs) {
    long least = System.currentTimeMillis() - sentAtMs;
    long ageMs = queue("Q").oldestAgeMs();
    assertThat(ageMs).isBetween(least, System.currentTimeMillis() - sentAtMs);
  }

  @Test
  void everyQueueIsThereOnceAlthoughTheyTakeSeveralTurns() {
    manager.mqsc(
        IntStream.range(0, 1200)
            .mapToObj(number -> "DEFINE QLOCAL(MANY." + number + ")")
            .collect(Collectors.joining("\n")));
    assertThat(ManagerInternals.of(manager).status().queues().stream().map(QueueStatus::name))
        .filteredOn(name -> name.startsWith("MANY."))
        .hasSize(1200)
        .doesNotHaveDuplicates();
  }

  @Test
  void aTriggerSaysWhyItDoesNotFire() throws Exception {
    manager.mqsc("DEFINE QLOCAL(INIT)\nDEFINE QLOCAL(WORK) TRIGGER INITQ(INIT) PROCESS(P)");
    assertThat(trigger().state()).isEqualTo(TriggerState.UNUSABLE);
    manager.mqsc("DEFINE PROCESS(P) APPLICID('true')");
    assertThat(trigger().state()).isEqualTo(TriggerState.NO_MONITOR);
    jms.createConsumer(jms.createQueue("INIT"));
    assertThat(trigger().state()).isEqualTo(TriggerState.ARMED);
    send("WORK", 4);
    await().until(() -> trigger().state() == TriggerState.STARTING);
    jms.createConsumer(jms.createQueue("WORK"));
    assertThat(trigger().state()).isEqualTo(TriggerState.SERVED);
    assertThat(trigger().fired()).isOne();
  }

  private TriggerStatus trigger() {
    return ManagerInternals.of(manager).status().triggers().get(0);
  }

  @Test
  void aPersistentSendCountsAsASync() throws Exception {
    long before = ManagerInternals.of(manager).syncs().count();
    send("Q", 4);
    assertThat(ManagerInternals.of(manager).syncs().count()).isGreaterThan(before);
    assertThat(ManagerInternals.of(manager).syncs().totalNs()).isPositive();
  }
}
