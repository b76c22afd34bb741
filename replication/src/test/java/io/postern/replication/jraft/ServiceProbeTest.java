package io.postern.replication.jraft;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ServiceProbeTest {
  private final Queue<Runnable> tasks = new ArrayDeque<>();
  private long nowSeconds;
  private final ServiceProbe probe =
      new ServiceProbe(tasks::add, () -> TimeUnit.SECONDS.toNanos(nowSeconds));

  private boolean stallsDuring(int workSeconds) {
    probe.send();
    nowSeconds += workSeconds;
    probe.send();
    boolean stalled = probe.isStalled();
    assertThat(tasks).hasSize(1);
    tasks.remove().run();
    assertThat(probe.isStalled()).isFalse();
    return stalled;
  }

  @Test
  void longWorkThatComesAgainIsLetFinish() {
    assertThat(Stream.of(4, 18, 18, 18, 18, 21).map(this::stallsDuring).toList())
        .containsExactly(false, true, true, false, false, true);
  }

  @Test
  void theFirstLimitReturnsOnlyAfterAnHourWithoutLongWork() {
    assertThat(stallsDuring(7)).isTrue();
    for (int i = 0; i < 3; i++) {
      nowSeconds += 3000;
      assertThat(stallsDuring(7)).isFalse();
    }
    nowSeconds += 3601;
    assertThat(stallsDuring(7)).isTrue();
  }
}
