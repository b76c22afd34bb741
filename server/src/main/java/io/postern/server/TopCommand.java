package io.postern.server;

import io.postern.manager.status.QueueCounts;
import io.postern.server.messages.OperatorConnection;
import io.postern.server.text.GroupView;
import java.io.IOException;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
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

  record Activity(String name, long depth, long consumers, long putsPerSecond, long getsPerSecond) {
    static Activity of(QueueCounts before, QueueCounts now, long elapsedNs) {
      QueueCounts.Rates rates = now.ratesSince(before, elapsedNs);
      return new Activity(
          now.name(),
          now.depth(),
          now.consumers(),
          Math.round(rates.puts()),
          Math.round(rates.gets()));
    }

    List<?> cells() {
      return List.of(name, depth, consumers, putsPerSecond, getsPerSecond);
    }
  }

  /** What {@code --json} prints. */
  record Screen(
      List<Activity> queues, List<StatusSnapshot.Channel> channels, @Nullable GroupView group) {}

  @Override
  public Integer call() throws IOException, InterruptedException {
    try (OperatorConnection admin = manager.connect()) {
      StatusSnapshot before = StatusSnapshot.take(admin);
      long beforeNs = System.nanoTime();
      for (long screen = 0; screen < times; screen++) {
        Thread.sleep(Math.max(100, Math.round(intervalSeconds * 1000)));
        StatusSnapshot now = StatusSnapshot.take(admin);
        long nowNs = System.nanoTime();
        show(now, busiest(before, now, nowNs - beforeNs));
        Output.checkWritten();
        before = now;
        beforeNs = nowNs;
      }
    }
    return ExitCode.OK;
  }

  private List<Activity> busiest(StatusSnapshot before, StatusSnapshot now, long elapsedNs) {
    Map<String, QueueCounts> earlier = new HashMap<>();
    before.queues().forEach(queue -> earlier.put(queue.name(), queue));
    return now.queues().stream()
        .map(queue -> Activity.of(earlier.getOrDefault(queue.name(), queue), queue, elapsedNs))
        .sorted(
            Comparator.<Activity>comparingLong(one -> one.putsPerSecond() + one.getsPerSecond())
                .thenComparingLong(Activity::depth)
                .reversed())
        .limit(rows)
        .toList();
  }

  private void show(StatusSnapshot now, List<Activity> busiest) {
    if (output.isJson()) {
      Output.json(new Screen(busiest, now.channels(), now.group()));
      return;
    }
    List<String> headings = List.of("QUEUE", "DEPTH", "CONSUMERS", "PUTS/S", "GETS/S");
    String screen = now.screen(Output.table(headings, busiest, Activity::cells));
    System.out.println(Output.terminal() != null ? CLEAR_SCREEN + screen : screen);
  }
}
