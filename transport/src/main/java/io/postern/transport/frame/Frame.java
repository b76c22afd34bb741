package io.postern.transport.frame;

import io.postern.transport.message.Envelope;
import org.jspecify.annotations.Nullable;

/**
 * One command to a queue manager, or one event from it. A frame is plain, immutable data: an in-VM
 * transport passes it as it is, and only a socket needs the {@code codec} package.
 *
 * <p>A frame that wants an answer carries a request number of its sender's choosing, which the
 * answer repeats. Zero asks for none.
 */
public sealed interface Frame
    permits ConnectionFrame, SessionFrame, ManagerFrame, ChannelFrame, Frame.Heartbeat {
  /** The latest protocol that this build speaks. A connection uses the latest that both speak. */
  int VERSION = 4;

  /** The first version in which frames carry the queue manager's time. */
  int CLOCK_VERSION = 2;

  /** The first version whose clients show an AMQP sender's own message id. */
  int AMQP_VERSION = 4;

  /** The first version in which DisposalQueues may have a backout threshold. */
  int THRESHOLD_VERSION = 4;

  /** The request number of a frame that wants no answer, and of an answer to none. */
  int NO_REQUEST = 0;

  default FrameType type() {
    return FrameType.of(this);
  }

  /** The message that follows the fields, for the frames that carry one. */
  default @Nullable Envelope message() {
    return null;
  }

  /**
   * Shows that an idle transport is alive. Transports exchange these themselves, and listeners
   * never see them.
   */
  record Heartbeat() implements Frame {}
}
