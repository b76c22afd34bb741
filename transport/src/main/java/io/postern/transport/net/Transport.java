package io.postern.transport.net;

import io.postern.transport.Refusal;
import io.postern.transport.frame.Frame;
import java.net.InetAddress;
import org.jspecify.annotations.Nullable;

/** One end of an ordered, two-way stream of frames. Any thread may call it, and no call blocks. */
public interface Transport {
  /** The {@link #protocol} of a peer that sends frames. */
  String NATIVE_PROTOCOL = "POSTERN";

  /** Queues a frame for the next flush. A closed transport drops it. */
  void write(Frame frame);

  /** Sends what is queued, soon. Frames that are written meanwhile go with it, which saves work. */
  void flush();

  /** Sends what is queued with the least delay. It suits a caller that now waits for an answer. */
  default void flushNow() {
    flush();
  }

  /** How threads must wait for this transport's frames. */
  default WaitStrategy waitStrategy() {
    return WaitStrategy.PLAIN;
  }

  /**
   * Ends the handshake: lifts its frame size and time limits, and starts heartbeats. A peer that is
   * silent for three intervals is disconnected.
   */
  void establish(int heartbeatMs);

  /** The same, for an end that must send heartbeats more often than it may expect them. */
  default void establish(int heartbeatMs, int peerHeartbeatMs) {
    establish(peerHeartbeatMs);
  }

  /**
   * Pauses reading, or undoes one pause. Frames already read are still passed on. Only the
   * listener's thread may call it.
   */
  default void pauseReading(boolean paused) {}

  /** The memory of the frames that have been written and have not yet left. */
  default long unsentBytes() {
    return 0;
  }

  /** Asks for one call of {@link Listener#drained}, once {@link #unsentBytes} is zero. */
  default void notifyWhenDrained() {}

  /** The peer's IP address, or null if the peer is in this JVM. */
  @Nullable InetAddress peerAddress();

  /** Whether the peer is on this machine. */
  default boolean isLocal() {
    InetAddress address = peerAddress();
    return address == null || address.isLoopbackAddress();
  }

  /** The peer's address, for people to read. */
  String peer();

  /** The protocol that the peer speaks, for people to read. */
  default String protocol() {
    return NATIVE_PROTOCOL;
  }

  /** Whether the peer is in this JVM. */
  default boolean isEmbedded() {
    return peerAddress() == null;
  }

  /** The TLS session, or null without TLS. It is known before the first frame is received. */
  default @Nullable TlsSession tls() {
    return null;
  }

  /** Sends what is queued, as far as the peer takes it at once, and closes both ends. */
  void close();

  /** Receives a transport's events, on one thread at a time. It must not block. */
  interface Listener {
    void received(Frame frame);

    /**
     * A frame's message was skipped for lack of memory. By default that closes the transport.
     *
     * @param frame has all of its fields, and an empty message that must not be read
     */
    default void skipped(Frame frame, int messageBytes, Refusal why) {
      throw why;
    }

    /** All that was written has left. It comes only after {@link Transport#notifyWhenDrained}. */
    default void drained() {}

    /** The current read has no more frames: the time to wake the threads that wait for them. */
    default void readComplete() {}

    /** The last callback. A local close is also reported as a broken connection. */
    void closed(Refusal why);
  }
}
