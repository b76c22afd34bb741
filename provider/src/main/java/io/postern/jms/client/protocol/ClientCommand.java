package io.postern.jms.client.protocol;

import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A request that has yet to be written. It may have to wait for a transport, or be written again.
 *
 * @param session the session that must be open first, if any
 */
public record ClientCommand(
    @Nullable ProtocolSession session, IfLost ifLost, Supplier<Request> write) {
  /** What to do when the transport is lost before the answer comes. */
  public enum IfLost {
    /** Complete the request with no answer. */
    REPORT,
    REPEAT,
    /** Repeat it. If its object has gone by then, the earlier attempt succeeded. */
    REPEAT_REMOVAL
  }
}
