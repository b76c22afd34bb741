package io.postern.manager.core;

import org.jspecify.annotations.Nullable;

/**
 * What a core is started with.
 *
 * @param name null for whichever name the journal has
 * @param definesByDefault whether first use creates a queue, while nobody has set AUTODEFQ
 * @param token what a local administrator must present
 * @param cacheBytes the memory for queued messages; the rest are read back from disk
 * @param uncommittedBytes the memory for the sends of open transactions
 */
public record CoreSettings(
    @Nullable String name,
    boolean definesByDefault,
    String token,
    long cacheBytes,
    long uncommittedBytes) {
  @Override
  public String toString() {
    return "settings of " + name;
  }
}
