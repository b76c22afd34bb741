package io.postern.transport.link;

import io.netty.channel.Channel;
import java.io.IOException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.IntSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Fails a channel whose long message holds a share of {@link LongBuffers} and hardly moves, while
 * another waits for that memory. A slow link that is in nobody's way may take its time.
 *
 * <p>Owned by the channel's event loop.
 */
final class StallWatch {
  private static final Logger LOG = LoggerFactory.getLogger(StallWatch.class);

  private static final int PERIOD_SECONDS = 30;
  private static final int LEAST_KILOBYTES = 512;

  private final Channel channel;
  private final IntSupplier arrivedBytes;
  private final BooleanSupplier inTheWay;
  private @Nullable Future<?> timer;

  StallWatch(Channel channel, IntSupplier arrivedBytes, BooleanSupplier inTheWay) {
    this.channel = channel;
    this.arrivedBytes = arrivedBytes;
    this.inTheWay = inTheWay;
  }

  void start() {
    int before = arrivedBytes.getAsInt();
    timer = channel.eventLoop().schedule(() -> check(before), PERIOD_SECONDS, TimeUnit.SECONDS);
  }

  void stop() {
    if (timer != null) {
      timer.cancel(false);
      timer = null;
    }
  }

  private void check(int before) {
    if (arrivedBytes.getAsInt() - before >= LEAST_KILOBYTES * 1024 || !inTheWay.getAsBoolean()) {
      start();
      return;
    }
    String text =
        "under %s KB of a long message came in %s seconds, while others waited for its memory"
            .formatted(LEAST_KILOBYTES, PERIOD_SECONDS);
    LOG.warn("Closing the connection with {}: {}", channel.remoteAddress(), text);
    // As a broken link, not as bad input, so that a client reconnects.
    channel.pipeline().fireExceptionCaught(new IOException(text));
  }
}
