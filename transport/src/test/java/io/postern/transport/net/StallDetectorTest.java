package io.postern.transport.net;

import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.netty.channel.embedded.EmbeddedChannel;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class StallDetectorTest {
  private final EmbeddedChannel channel = new EmbeddedChannel();
  private boolean holdsMemory = true;
  private boolean inTheWay = true;
  private final StallDetector watch = new StallDetector(channel, () -> holdsMemory, () -> inTheWay);

  @BeforeEach
  void start() {
    channel.freezeTime();
    watch.watch();
  }

  private void passTenSeconds(int kilobytes) {
    watch.moved(kilobytes * 1024);
    channel.advanceTimeBy(10, TimeUnit.SECONDS);
    channel.runPendingTasks();
    channel.checkException();
  }

  @Test
  void aMessageThatSlowsToATrickleFailsItsChannel() {
    passTenSeconds(128);
    passTenSeconds(128);

    assertThatThrownBy(() -> passTenSeconds(127)).hasMessageContaining("under 128 KB");
  }

  @Test
  void aSlowOneIsLeftAloneUntilAnotherWaits() {
    inTheWay = false;
    passTenSeconds(0);
    passTenSeconds(1);
    inTheWay = true;

    assertThatThrownBy(() -> passTenSeconds(1)).hasMessageContaining("others waited");
  }

  @Test
  void oneThatFinishesEachShortFrameIsNotStalled() {
    watch.finished();
    passTenSeconds(1);

    assertThatThrownBy(() -> passTenSeconds(1)).hasMessageContaining("others waited");
  }

  @Test
  void oneThatHasArrivedIsNoLongerWatched() {
    holdsMemory = false;

    assertThatCode(() -> passTenSeconds(0)).doesNotThrowAnyException();
  }
}
