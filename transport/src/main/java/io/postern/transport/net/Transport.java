package io.postern.transport.net;

import io.postern.transport.Refusal;
import io.postern.transport.frame.Frame;
import org.jspecify.annotations.Nullable;

/** One end of an ordered, two-way stream of frames. Any thread may call it, and no call blocks. */
public interface Transport {
  /** Queues a frame for the next flush. A closed link drops it. */
  void write(Frame frame);

  /** Sends what is queued, soon. Frames that are written meanwhile go with it, which saves work. */
  void flush();

  /** Sends what is queued with the least delay. It suits a caller that now waits for an answer. */
  default void flushNow() {
    flush();
  }

  /** Where every thread that waits for this link's frames should do so. */
  default WaitStrategy waitStrategy() {
    return WaitStrategy.PLAIN;
  }

  /**
   * Marks the end of the greeting: lifts the small frame limit and the time limit that held until
   * now, and starts heartbeats. A peer that is silent for three intervals is given up.
   */
  void establish(int heartbeatMs);

  /**
   * Stops reading from the peer, or withdraws one such request. Frames that have been read still
   * come. Only the listener's thread may call it.
   */
  default void pauseReading(boolean paused) {}

  /** The memory of the frames that have been written and have not yet left. */
  default long unsentBytes() {
    return 0;
  }

  /** Asks for one call of {@link Listener#drained}, once {@link #unsentBytes} is zero. */
  default void notifyWhenDrained() {}

  /** Whether the peer is on this machine. */
  boolean isLocal();

  /** The peer's address, for people to read. */
  String peer();

  /** Whether the peer is in this JVM. */
  default boolean isEmbedded() {
    return false;
  }

  /** What the handshake agreed, or null on a plain link. Only the listener's thread may ask. */
  default @Nullable TlsSession tls() {
    return null;
  }

  /** Sends what is queued, as far as the peer takes it at once, and closes both ends. */
  void close();

  /** Hears from a link, on one thread at a time, which it must not hold up. */
  interface Listener {
    void received(Frame frame);

    /**
     * A frame came whose message found no memory. Unless this is overridden, that ends the link.
     *
     * @param frame has all of its fields, and an empty message that must not be read
     */
    default void skipped(Frame frame, int messageBytes, Refusal why) {
      throw why;
    }

    /** All that was written has left. It comes only after {@link Transport#notifyWhenDrained}. */
    default void drained() {}

    /** No more frames are at hand: the time to wake whoever waits for those received. */
    default void readComplete() {}

    /** The last call. A link that this end closed reports a broken connection like any other. */
    void closed(Refusal why);
  }
}
