package io.postern.manager.core;

import io.postern.manager.replica.Group;
import io.postern.manager.security.StopSwitch;
import io.postern.manager.state.Fragments;
import io.postern.transport.memory.MemoryBudget;
import org.jspecify.annotations.Nullable;

/**
 * What a core is started with.
 *
 * @param name null for whichever name the journal has
 * @param definesByDefault whether first use creates a queue, while nobody has set AUTODEFQ
 * @param token what a local administrator must present
 * @param cacheBytes the most for the content of queued messages; the rest is read back from disk
 * @param fragmentBytes the unit in which a long message goes to the journal
 * @param group null for a lone queue manager
 */
public record CoreSettings(
    @Nullable String name,
    boolean definesByDefault,
    String token,
    MemoryBudget budget,
    long cacheBytes,
    int fragmentBytes,
    @Nullable Group group,
    StopSwitch stopSwitch) {
  public CoreSettings(
      @Nullable String name,
      boolean definesByDefault,
      String token,
      MemoryBudget budget,
      long cacheBytes) {
    this(
        name,
        definesByDefault,
        token,
        budget,
        cacheBytes,
        (int) Math.min(Fragments.MAX_BYTES, budget.totalBytes() / 256),
        null,
        new StopSwitch());
  }

  /** The same for a replica, whose token is its group's. */
  public CoreSettings in(Group replicas, String groupToken) {
    return new CoreSettings(
        name,
        definesByDefault,
        groupToken,
        budget,
        cacheBytes,
        fragmentBytes,
        replicas,
        stopSwitch);
  }

  @Override
  public String toString() {
    return "settings of " + name;
  }
}
