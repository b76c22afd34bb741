package io.postern.server.overload;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import io.postern.server.testing.ServerProcess;
import jakarta.jms.JMSException;
import jakarta.jms.JMSRuntimeException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeoutException;
import javax.transaction.xa.XAException;

/** One seed's run: its phases, and the watch for a server that stops or wedges. */
final class Run implements AutoCloseable {
  private static final int APPLICATIONS = 3;
  private static final int STEPS_BEFORE_FILLING = 30;
  private static final int ROUNDS_BETWEEN_FLOODS = 10;
  private static final int STEPS_AT_THE_LIMIT = 45;
  private static final Duration WEDGED_AFTER = Duration.ofSeconds(90);

  private final Dice dice;
  private final Limit aim;
  private final ServerProcess server;
  private final Progress progress = new Progress();
  private final List<Application> applications = new ArrayList<>();
  private final ExecutorService threads = Executors.newFixedThreadPool(APPLICATIONS);
  private volatile boolean killed;

  private interface Phase {
    void run(Application application) throws Exception;
  }

  Run(long seed, Path folder) {
    dice = new Dice(seed);
    aim = Limit.aimedAtBy(seed);
    server =
        new ServerProcess("QM1", folder)
            .heapMegabytes(64)
            .jvmOptions("-XX:-UseSerialGC", "-XX:+UseG1GC")
            .mqsc(Destinations.MQSC);
  }

  void perform() throws Exception {
    server.start();
    for (int i = 0; i < APPLICATIONS; i++) {
      applications.add(new Application(i, aim, dice.split(), server, progress));
    }
    run("mixed", application -> steps(application, STEPS_BEFORE_FILLING));
    run("flooded", Application::flood);
    run("filled", this::fillUntilRefused);
    run("mixed at the limit", this::stayAtTheLimit);
    run("flooded near the limit", withRoom(Application::flood));
    run("surged near the limit", withRoom(Application::surge));
    killUnderLoad();
    for (int i = dice.upTo(3); i > 0; i--) {
      server.restart();
    }
    progress.count("restarts", 1);
    run("drained", Application::drain);
    run("refilled", application -> application.refill(1 << 20, 2, 15));
    run("refilled with short messages", application -> application.refill(0, 2000, 5));

    assertThat(server.log()).doesNotContain("OutOfMemoryError", "OutOfDirectMemoryError", "\tat ");
  }

  /** A server that is quite full would refuse the first step, and never meet the rest. */
  private static Phase withRoom(Phase phase) {
    return application -> {
      for (int i = 0; i < 8; i++) {
        application.makeRoom();
      }
      phase.run(application);
    };
  }

  private static void steps(Application application, int count) throws Exception {
    for (int i = 0; i < count; i++) {
      application.step();
    }
  }

  private void fillUntilRefused(Application application) throws Exception {
    for (int round = 1; !progress.isFull(aim); round++) {
      steps(application, 3);
      application.fill();
      application.fill();
      if (round % ROUNDS_BETWEEN_FLOODS == 0) {
        application.surge();
        application.flood();
      }
    }
  }

  private void stayAtTheLimit(Application application) throws Exception {
    for (int i = 0; i < STEPS_AT_THE_LIMIT && !killed; i += 3) {
      application.makeRoom();
      steps(application, 3);
      application.fill();
      application.fill();
    }
  }

  private void killUnderLoad() throws Exception {
    List<Future<?>> running = start(this::runUntilKilled);
    Thread.sleep(dice.below(1000));
    checkAlive();
    killed = true;
    server.kill();
    await(running, false);
  }

  private void runUntilKilled(Application application) throws Exception {
    try {
      while (!killed) {
        stayAtTheLimit(application);
      }
    } catch (JMSException | JMSRuntimeException | XAException broken) {
      if (!killed) {
        throw broken;
      }
    }
  }

  private void run(String name, Phase phase) throws Exception {
    long fromNs = System.nanoTime();
    await(start(phase), true);
    System.out.printf(
        "%s in %s ms, %s MB of disk free%n",
        name,
        (System.nanoTime() - fromNs) / 1_000_000,
        server.data().toFile().getUsableSpace() >> 20);
  }

  private List<Future<?>> start(Phase phase) {
    List<Future<?>> running = new ArrayList<>();
    for (Application application : applications) {
      running.add(
          threads.submit(
              () -> {
                phase.run(application);
                return null;
              }));
    }
    return running;
  }

  private void await(List<Future<?>> running, boolean serverRuns) throws Exception {
    List<Future<?>> left = new ArrayList<>(running);
    while (!left.isEmpty()) {
      try {
        left.get(0).get(50, MILLISECONDS);
        left.remove(0);
      } catch (TimeoutException stillRunning) {
        Collections.rotate(left, 1);
      }
      if (serverRuns) {
        checkAlive();
      }
      assertThat(progress.idleTime()).as("the time with no progress").isLessThan(WEDGED_AFTER);
    }
  }

  private void checkAlive() {
    assertThat(server.program().handle().isAlive()).as("the server is running").isTrue();
  }

  Progress progress() {
    return progress;
  }

  /** The end of what the server has printed, without the lines for dead letters and definitions. */
  String serverLog() {
    List<String> lines =
        server
            .log()
            .lines()
            .filter(line -> !line.matches("(?i).*(dead-letter|start-up script).*"))
            .toList();
    return String.join("\n", lines.subList(Math.max(0, lines.size() - 100), lines.size()));
  }

  @Override
  public void close() throws Exception {
    killed = true;
    server.close();
    threads.shutdownNow();
    for (Application application : applications) {
      application.close();
    }
  }
}
