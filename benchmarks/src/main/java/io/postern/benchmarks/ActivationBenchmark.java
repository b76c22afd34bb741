package io.postern.benchmarks;

import io.postern.activation.Activator;
import io.postern.activation.TriggerMonitor;
import io.postern.jms.PosternConnectionFactory;
import io.postern.manager.QueueManager;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import java.io.IOException;
import java.time.Duration;
import java.util.Arrays;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Callable;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;

/**
 * Times a persistent put to a queue that has no listener, until a newly activated one has the
 * message. The puts go round a thousand triggered queues, so each finds its queue idle.
 */
@Command(name = "activation", description = "From a put to an activated listener's onMessage.")
final class ActivationBenchmark implements Callable<Integer> {
  private static final int QUEUES = 1000;
  private static final int WARM_UP = 3000;
  private static final int SAMPLES = 2000;
  private static final int PAUSE_MS = 2;
  private static final int TARGET_US = 5000;
  private static final Duration IDLE = Duration.ofMillis(20);

  @Override
  public Integer call() throws IOException, JMSException, InterruptedException {
    String script =
        IntStream.range(0, QUEUES)
            .mapToObj(
                "DEFINE QLOCAL(Q%d) TRIGGER PROCESS(WORK) INITQ(SYSTEM.DEFAULT.INITIATION.QUEUE)\n"
                    ::formatted)
            .collect(Collectors.joining("", "DEFINE PROCESS(WORK)\n", ""));
    try (ScratchFolder folder = ScratchFolder.create();
        QueueManager manager =
            QueueManager.builder("QM1").data(folder.path()).mqsc(script).listen(0).start()) {
      boolean embedded = measure("vm://QM1");
      boolean slim = measure(manager.url());
      return embedded && slim ? ExitCode.OK : ExitCode.SOFTWARE;
    }
  }

  @SuppressWarnings("try") // The monitor only has to be there.
  private static boolean measure(String url) throws JMSException, InterruptedException {
    PosternConnectionFactory factory = new PosternConnectionFactory(url);
    BlockingQueue<Long> arrivals = new LinkedBlockingQueue<>();
    Activator activator =
        new Activator(factory)
            .idle(IDLE)
            .handle("WORK", (message, session) -> arrivals.add(System.nanoTime()));
    long[] timesUs = new long[SAMPLES];
    int threadsBefore = Thread.activeCount();
    try (TriggerMonitor monitor = activator.start();
        JMSContext jms = factory.createContext()) {
      int threadsAdded = Thread.activeCount() - threadsBefore;
      for (int put = 0; put < WARM_UP + SAMPLES; put++) {
        Thread.sleep(PAUSE_MS);
        long fromNs = System.nanoTime();
        jms.createProducer().send(jms.createQueue("Q" + put % QUEUES), "work");
        timesUs[put % SAMPLES] = (arrivals.take() - fromNs) / 1000;
      }
      Arrays.sort(timesUs);
      System.out.printf(
          "%-4s p50 %,d us, p99 %,d us, target %,d us; %d threads added for %,d idle queues%n",
          url.substring(0, url.indexOf(':')),
          timesUs[SAMPLES / 2],
          timesUs[SAMPLES * 99 / 100],
          TARGET_US,
          threadsAdded,
          QUEUES);
    }
    return timesUs[SAMPLES / 2] < TARGET_US;
  }
}
