package io.postern.transport.net;

import io.netty.channel.Channel;
import java.io.IOException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Closes a channel that holds input or output memory and makes almost no progress, while others
 * wait for that memory. A slow channel that blocks nobody is left alone.
 *
 * <p>Owned by the channel's event loop.
 */
final class StallDetector {
  private static final Logger LOG = LoggerFactory.getLogger(StallDetector.class);
  private static final int PERIOD_SECONDS = 10;
  private static final int MIN_KILOBYTES = 128;

  private final Channel channel;
  private final BooleanSupplier holdsMemory;
  private final BooleanSupplier othersWait;
  private @Nullable Future<?> timer;
  private long movedBytes;
  private boolean finished;

  StallDetector(Channel channel, BooleanSupplier holdsMemory, BooleanSupplier othersWait) {
    this.channel = channel;
    this.holdsMemory = holdsMemory;
    this.othersWait = othersWait;
  }

  /** Begins a period, unless one is running. Periods follow for as long as memory is held. */
  void watch() {
    if (timer == null) {
      movedBytes = 0;
      finished = false;
      timer = channel.eventLoop().schedule(this::check, PERIOD_SECONDS, TimeUnit.SECONDS);
    }
  }

  void moved(long bytes) {
    movedBytes += bytes;
  }

  /** The channel has released all its memory, which counts as progress. */
  void finished() {
    finished = true;
  }

  void stop() {
    if (timer != null) {
      timer.cancel(false);
      timer = null;
    }
  }

  private void check() {
    timer = null;
    if (!holdsMemory.getAsBoolean()) {
      return;
    }
    if (finished || movedBytes >= MIN_KILOBYTES * 1024 || !othersWait.getAsBoolean()) {
      watch();
      return;
    }
    String text =
        "it moved under %s KB in %s seconds, while others waited for its memory"
            .formatted(MIN_KILOBYTES, PERIOD_SECONDS);
    LOG.warn("Closing the connection with {}: {}", channel.remoteAddress(), text);
    // Reported as a broken connection, not as bad input, so that a client reconnects.
    channel.pipeline().fireExceptionCaught(new IOException(text));
  }
}
