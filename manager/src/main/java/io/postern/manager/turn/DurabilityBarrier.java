package io.postern.manager.turn;

import io.postern.manager.state.Log;
import io.postern.transport.frame.ChannelFrame;
import io.postern.transport.frame.ChannelFrame.OpenChannel;
import io.postern.transport.frame.ConnectionFrame.MessageRequest;
import io.postern.transport.frame.Frame;
import io.postern.transport.frame.ManagerFrame.Deliver;
import io.postern.transport.frame.ManagerFrame.Prepared;
import io.postern.transport.frame.ManagerFrame.Resumed;
import io.postern.transport.frame.ManagerFrame.Transcript;
import io.postern.transport.frame.ManagerFrame.Welcome;
import io.postern.transport.frame.SessionFrame.Drain;
import io.postern.transport.frame.SessionFrame.Xa;

/**
 * The one rule for what an outgoing frame waits for: the journal position that must be durable
 * before the frame leaves. No frame may tell of something that a crash could undo, and none waits
 * for more than that takes, so non-persistent traffic does not wait for the syncs of others.
 *
 * <p>In a group, an answer about an outcome also waits for a record that is written after its
 * request came, or else after its connection was made. Only the true leader can commit that.
 *
 * <p>Each {@link Outbox} has its own. Owned by the core's thread.
 */
final class DurabilityBarrier {
  private static final long NOTHING = 0;

  private final Log log;
  private long beforeRequest;
  private long asyncSends;

  DurabilityBarrier(Log log) {
    this.log = log;
  }

  void requestBegins() {
    beforeRequest = log.last();
  }

  void asyncSendEnds() {
    asyncSends = Math.max(asyncSends, ownRecords());
  }

  long ofAnswer(Frame request, Frame answer) {
    if (request instanceof Drain) {
      // A sender asks whether the sends that got no answer are safe.
      return asyncSends;
    } else if (request instanceof Xa xa) {
      // The branch may have been decided by an earlier request, even on another connection.
      return xa.step().isInMemory() ? NOTHING : log.confirmedByQuorum();
    } else if (answer instanceof Resumed resumed) {
      // It reports the outcomes of earlier requests, if the session made any.
      return resumed.known() ? allRecords() : NOTHING;
    } else if (answer instanceof Prepared
        || answer instanceof Transcript
        || request instanceof MessageRequest) {
      // These show state that any request may have written, and some take many turns.
      return log.confirmedByQuorum();
    }
    // Any other answer reports only what its own request did.
    return ownRecords();
  }

  /** The first attempt wrote the records, and they may still be on their way to disk. */
  long ofRepeatedAnswer() {
    return allRecords();
  }

  /**
   * A durable message waits for its put and for the record of this delivery, which marks it as
   * redelivered after a crash. Any other waits only for the commit or channel batch that it came
   * in.
   */
  long ofDelivery(Deliver delivery, long visibleAfter) {
    return delivery.durable() ? allRecords() : visibleAfter;
  }

  /**
   * A channel's frames carry sequence numbers, which a partner acts on and which must therefore
   * survive a crash. Greetings, notices and the end of a consumer's drain tell of nothing durable.
   */
  long ofOther(Frame frame) {
    if (log.journal().isReplicated()
        && (frame instanceof Welcome || frame instanceof OpenChannel)) {
      // A deposed leader then neither answers a resume from old state, nor resets a partner.
      return log.confirmedByQuorum();
    }
    return frame instanceof ChannelFrame ? allRecords() : NOTHING;
  }

  long ownRecords() {
    return log.writtenSince(beforeRequest);
  }

  private long allRecords() {
    return log.last();
  }
}
