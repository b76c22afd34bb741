package io.postern.manager.replica;

import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The group, as one replica sees it.
 *
 * @param replicas all of them, this one too
 * @param waitingFor what keeps this replica from its part, for people to read, or null
 */
public record GroupStatus(
    Role role,
    long term,
    @Nullable ReplicaAddress leader,
    List<Member> replicas,
    @Nullable String waitingFor) {
  public boolean leads() {
    return role == Role.LEADER;
  }

  /** For a caller who needs the leader: which replica that is, or why there is none. */
  public String whyNotLeading() {
    return leader != null
        ? "This replica does not lead. " + leader + " does."
        : ("This replica knows of no leader. " + Objects.toString(waitingFor, "")).strip();
  }

  /** A learner is catching up, and has no vote. A joining replica is not yet part of a group. */
  public enum Role {
    LEADER,
    FOLLOWER,
    CANDIDATE,
    LEARNER,
    JOINING
  }

  /**
   * One replica. Only the leader knows the figures of the others; an unknown one is -1.
   *
   * @param lagEntries how many committed entries it lacks
   * @param freeBytes the room on its disk
   * @param level the highest feature level that its release can read
   */
  public record Member(
      ReplicaAddress address,
      boolean votes,
      boolean reachable,
      long lagEntries,
      long freeBytes,
      int level) {}
}
