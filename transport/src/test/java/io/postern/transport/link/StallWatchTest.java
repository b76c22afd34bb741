package io.postern.transport.link;

import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.netty.channel.embedded.EmbeddedChannel;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class StallWatchTest {
  private final EmbeddedChannel channel = new EmbeddedChannel();
  private int arrived = 2 << 20;
  private boolean inTheWay = true;
  private final StallWatch watch = new StallWatch(channel, () -> arrived, () -> inTheWay);

  @BeforeEach
  void start() {
    channel.freezeTime();
    watch.start();
  }

  private void passHalfAMinute(int kilobytes) {
    arrived += kilobytes * 1024;
    channel.advanceTimeBy(30, TimeUnit.SECONDS);
    channel.runPendingTasks();
    channel.checkException();
  }

  @Test
  void aMessageThatSlowsToATrickleFailsItsChannel() {
    passHalfAMinute(512);
    passHalfAMinute(512);

    assertThatThrownBy(() -> passHalfAMinute(511)).hasMessageContaining("under 512 KB");
  }

  @Test
  void aSlowOneIsLeftAloneUntilAnotherWaits() {
    inTheWay = false;
    passHalfAMinute(0);
    passHalfAMinute(1);
    inTheWay = true;

    assertThatThrownBy(() -> passHalfAMinute(1)).hasMessageContaining("others waited");
  }

  @Test
  void oneThatHasArrivedIsNoLongerWatched() {
    watch.stop();

    assertThatCode(() -> passHalfAMinute(0)).doesNotThrowAnyException();
  }
}
