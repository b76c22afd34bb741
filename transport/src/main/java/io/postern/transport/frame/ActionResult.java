package io.postern.transport.frame;

import java.util.Map;

/**
 * What an action on messages did, or would do.
 *
 * @param left how many of the selected messages stay where they are, by the cause
 * @param upTo marks the latest message that had arrived when the action began
 */
public record ActionResult(long done, Map<String, Long> left, String upTo) {
  /** Whether messages had to stay that an action with this limit would have taken. */
  public boolean fallsShortOf(long limit) {
    return done < limit && !left.isEmpty();
  }
}
