package io.postern.replication;

import io.postern.manager.replica.GroupStatus;
import io.postern.manager.replica.GroupStatus.Member;
import java.util.Comparator;
import java.util.List;

/** What the room on the replicas' disks means for their leader. */
final class GroupSpace {
  /** More than a journal ever keeps back from new messages, but for its share of the disk. */
  private static final long LOW_BYTES = 512 << 20;

  private static final long MIN_GAIN_BYTES = 16 << 20;

  private GroupSpace() {}

  /** The room that a majority has. One full disk of three does not stop the senders. */
  static long ofMajority(GroupStatus status) {
    return roomOfMajority(status, status.replicas());
  }

  /** Whether the leader's own disk is nearly full, and the others could go on without it. */
  static boolean callsForAnotherLeader(GroupStatus status, long ownBytes) {
    List<Member> others =
        status.replicas().stream().filter(one -> !one.address().equals(status.leader())).toList();
    long theirs = roomOfMajority(status, others);
    return ownBytes < LOW_BYTES
        && theirs != Long.MAX_VALUE
        && theirs > 2 * ownBytes + MIN_GAIN_BYTES;
  }

  /** Unlimited while too few have reported, since nothing commits then anyway. */
  private static long roomOfMajority(GroupStatus status, List<Member> among) {
    long voters = status.replicas().stream().filter(Member::votes).count();
    return among.stream()
        .filter(one -> one.votes() && one.reachable() && one.freeBytes() >= 0)
        .map(Member::freeBytes)
        .sorted(Comparator.reverseOrder())
        .skip(voters / 2)
        .findFirst()
        .orElse(Long.MAX_VALUE);
  }
}
