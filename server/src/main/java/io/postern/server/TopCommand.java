package io.postern.server;

import static io.postern.server.Output.count;

import java.io.IOException;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Shows the busiest queues, again and again, with their rates since the last time. */
@Command(name = "top", description = "Watch the busiest queues and every channel. Ctrl-C ends it.")
final class TopCommand implements Callable<Integer> {
  private static final String CLEAR_SCREEN = "\033[H\033[2J";

  @Mixin private ManagerOptions manager = new ManagerOptions();
  @Mixin private Output output = new Output();

  @Option(names = "--interval", paramLabel = "SECONDS", description = "Default: ${DEFAULT-VALUE}.")
  private double intervalSeconds = 1;

  @Option(names = "--rows", paramLabel = "N", description = "Default: ${DEFAULT-VALUE} queues.")
  private int rows = 15;

  @Option(names = "--times", paramLabel = "N", description = "End after so many screens.")
  private long times = Long.MAX_VALUE;

  record Activity(
      String name, long depth, long consumers, long putsPerSecond, long getsPerSecond) {}

  @Override
  public Integer call() throws IOException, InterruptedException {
    try (AdminConnection admin = manager.connect()) {
      StatusSnapshot before = StatusSnapshot.take(admin);
      long beforeNs = System.nanoTime();
      for (long screen = 0; screen < times; screen++) {
        Thread.sleep(Math.max(100, Math.round(intervalSeconds * 1000)));
        StatusSnapshot now = StatusSnapshot.take(admin);
        long nowNs = System.nanoTime();
        show(now, busiest(before, now, (double) (nowNs - beforeNs) / 1e9));
        Output.checkWritten();
        before = now;
        beforeNs = nowNs;
      }
    }
    return ExitCode.OK;
  }

  private List<Activity> busiest(StatusSnapshot before, StatusSnapshot now, double seconds) {
    Map<String, StatusSnapshot.Queue> earlier = new HashMap<>();
    before.queues().forEach(queue -> earlier.put(queue.name(), queue));
    return now.queues().stream()
        .map(queue -> activity(earlier.getOrDefault(queue.name(), queue), queue, seconds))
        .sorted(
            Comparator.<Activity>comparingLong(one -> one.putsPerSecond() + one.getsPerSecond())
                .thenComparingLong(Activity::depth)
                .reversed())
        .limit(rows)
        .toList();
  }

  /** A cleared queue counts from zero again, so a negative rate is shown as zero. */
  private static Activity activity(
      StatusSnapshot.Queue before, StatusSnapshot.Queue now, double seconds) {
    return new Activity(
        now.name(),
        now.depth(),
        now.consumers(),
        Math.round((double) Math.max(0, now.puts() - before.puts()) / seconds),
        Math.round((double) Math.max(0, now.gets() - before.gets()) / seconds));
  }

  private void show(StatusSnapshot now, List<Activity> busiest) {
    if (output.isJson()) {
      Output.json(Map.of("queues", busiest, "channels", now.channels()));
      return;
    }
    List<List<String>> table =
        busiest.stream()
            .map(
                one ->
                    List.of(
                        one.name(),
                        count(one.depth()),
                        count(one.consumers()),
                        count(one.putsPerSecond()),
                        count(one.getsPerSecond())))
            .toList();
    System.out.printf(
        "%s%s%n%n%s%s%n",
        Output.terminal() != null ? CLEAR_SCREEN : "",
        now.headline(),
        Output.table(List.of("QUEUE", "DEPTH", "CONSUMERS", "PUTS/S", "GETS/S"), table),
        now.channelTable());
  }
}
