package io.postern.manager.core;

import io.postern.manager.queue.Memory;
import org.jspecify.annotations.Nullable;

/**
 * What a core is started with.
 *
 * @param name null for whichever name the journal has
 * @param definesByDefault whether first use creates a queue, while nobody has set AUTODEFQ
 * @param token what a local administrator must present
 */
public record CoreSettings(
    @Nullable String name, boolean definesByDefault, String token, Memory memory) {
  @Override
  public String toString() {
    return "settings of " + name;
  }
}
