package io.postern.server.repair;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import io.postern.jms.PosternConnectionFactory;
import io.postern.jms.PosternQueue;
import io.postern.manager.DataFolder;
import io.postern.manager.QueueManager;
import io.postern.manager.repair.Backups;
import io.postern.server.testing.Program;
import io.postern.server.testing.ServerProcess;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

class BackupIT {
  private static final int BATCH = 5;

  private final AtomicInteger sent = new AtomicInteger();
  private final AtomicInteger moved = new AtomicInteger();
  private volatile boolean ending;
  @TempDir private Path temp;

  /** A backup, and what had been confirmed when it began. */
  private record Taken(Path folder, int sent, int moved) {}

  @Test
  void backupsUnderLoadHaveAllThatWasConfirmedAndOnlyWholeTransactions() throws Exception {
    backUpUnderLoad(3);
  }

  @Test
  @Tag("long")
  void soDoManyMore() throws Exception {
    backUpUnderLoad(15);
  }

  /** Large numbered messages go to IN, and each becomes a small one on OUT, so segments go. */
  private void backUpUnderLoad(int backups) throws Exception {
    List<Taken> taken = new ArrayList<>();
    ExecutorService threads = Executors.newFixedThreadPool(2);
    try (ServerProcess server = new ServerProcess("QM1", temp).start()) {
      List<Future<?>> load =
          List.of(threads.submit(() -> send(server)), threads.submit(() -> move(server)));
      for (int i = 0; i < backups; i++) {
        int wanted = moved.get() + 10 * BATCH;
        await()
            .atMost(Duration.ofMinutes(2))
            .pollInterval(Duration.ofMillis(2))
            .until(() -> moved.get() >= wanted);
        Path backup = temp.resolve("backup" + i);
        taken.add(new Taken(backup, sent.get(), moved.get()));
        Backups.take(new DataFolder(server.data()), new DataFolder(backup), (done, total) -> {});
      }
      ending = true;
      for (Future<?> worker : load) {
        worker.get();
      }
      Path reclaimed = server.data().resolve("journal/0000000001");
      await().atMost(Duration.ofMinutes(2)).until(() -> Files.notExists(reclaimed));
    } finally {
      threads.shutdownNow();
    }
    for (Taken backup : taken) {
      assertConsistent(backup);
    }
  }

  private void assertConsistent(Taken backup) throws Exception {
    DataFolder restored = new DataFolder(Path.of(backup.folder() + ".restored"));
    Backups.restore(new DataFolder(backup.folder()), restored, (done, total) -> {});
    try (QueueManager manager = QueueManager.builder().data(restored.path()).start();
        JMSContext context = connect(manager.url())) {
      List<Integer> numbers = numbersOn(context, "OUT");
      assertThat(numbers.size()).isGreaterThanOrEqualTo(backup.moved());
      assertThat(numbers.size() % BATCH).isZero();
      numbers.addAll(numbersOn(context, "IN"));
      assertThat(numbers.size()).isGreaterThanOrEqualTo(backup.sent());
      assertThat(numbers.size() % BATCH).isZero();
      assertThat(numbers).isEqualTo(IntStream.range(0, numbers.size()).boxed().toList());
    }
  }

  private static List<Integer> numbersOn(JMSContext context, String queue) throws JMSException {
    List<Integer> numbers = new ArrayList<>();
    for (var all = context.createBrowser(new PosternQueue(queue)).getEnumeration();
        all.hasMoreElements(); ) {
      numbers.add(((Message) all.nextElement()).getIntProperty("number"));
    }
    return numbers;
  }

  private Void send(ServerProcess server) throws InterruptedException {
    try (JMSContext context = connect(server.url())) {
      while (!ending) {
        if (sent.get() - moved.get() > 20 * BATCH) {
          Thread.sleep(1);
          continue;
        }
        for (int i = 0; i < BATCH; i++) {
          context
              .createProducer()
              .setProperty("number", sent.get() + i)
              .send(new PosternQueue("IN"), new byte[20_000]);
        }
        context.commit();
        sent.addAndGet(BATCH);
      }
    }
    return null;
  }

  private Void move(ServerProcess server) throws JMSException {
    try (JMSContext context = connect(server.url())) {
      JMSConsumer consumer = context.createConsumer(new PosternQueue("IN"));
      for (int open = 0; !ending; ) {
        Message message = consumer.receive(100);
        if (message != null) {
          context
              .createProducer()
              .setProperty("number", message.getIntProperty("number"))
              .send(new PosternQueue("OUT"), "");
          if (++open % BATCH == 0) {
            context.commit();
            moved.addAndGet(BATCH);
          }
        }
      }
    }
    return null;
  }

  private static JMSContext connect(String url) {
    return new PosternConnectionFactory(url).createContext(JMSContext.SESSION_TRANSACTED);
  }

  @Test
  void theCommandsBackUpRestoreCheckAndSalvage() throws Exception {
    Path backup = temp.resolve("backup");
    Path restored = temp.resolve("restored");
    try (QueueManager manager = QueueManager.builder().data(temp.resolve("QM1")).listen(0).start();
        JMSContext context = new PosternConnectionFactory(manager.url()).createContext()) {
      for (String text : List.of("first payment", "second payment", "third payment")) {
        context.createProducer().send(new PosternQueue("ORDERS"), text);
      }
      run(0, "backup", "--data", manager.dataFolder().path(), backup);
    }
    assertThat(backup.resolve("admin.token")).doesNotExist();
    if (!OS.WINDOWS.isCurrentOs()) {
      for (Path path : Segments.all(backup)) {
        assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(path)))
            .endsWith("------");
      }
    }
    assertThat(run(0, "restore", backup, "--data", restored)).containsPattern("ORDERS +3");
    assertThat(run(1, "restore", backup, "--data", restored)).contains("is not empty");

    JsonObject sound =
        JsonParser.parseString(run(0, "check", "--json", "--data", restored)).getAsJsonObject();
    assertThat(sound.get("sound").getAsBoolean()).isTrue();
    assertThat(sound.get("contents").toString()).contains("{\"name\":\"ORDERS\",\"depth\":3}");

    Segments.wipe(restored, "second", "payment");
    assertThat(run(3, "check", "--data", restored, "--salvage", temp.resolve("salvaged")))
        .contains("DAMAGED", "bytes of records are lost", "may come again")
        .containsPattern("ORDERS +2");
  }

  private static String run(int status, Object... arguments) {
    try (Program program =
        Program.postern(List.of(arguments).stream().map(Object::toString).toArray(String[]::new))) {
      assertThat(program.awaitExit()).as(program.output()).isEqualTo(status);
      return program.output();
    }
  }
}
