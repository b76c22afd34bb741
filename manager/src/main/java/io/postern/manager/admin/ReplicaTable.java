package io.postern.manager.admin;

import io.postern.manager.replica.Group;
import io.postern.manager.replica.GroupStatus;
import io.postern.manager.replica.GroupStatus.Member;
import io.postern.manager.replica.GroupStatus.Role;
import io.postern.manager.replica.ReplicaAddress;
import io.postern.transport.frame.ManagerFrame.StatusTable;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A leader's view of its group, as DISPLAY REPLICA prints it and the command line reads it. */
public final class ReplicaTable {
  /** The subject of an inquiry for it. */
  public static final String SUBJECT = "REPLICA";

  private ReplicaTable() {}

  /** It has no rows for a lone queue manager. */
  static Table of(@Nullable Group group, String address) {
    GroupStatus status = group == null ? null : group.status();
    return new Table.Layout<Member>(SUBJECT, one -> one.address().toString())
        .with("ROLE", one -> roleOf(one, Objects.requireNonNull(status)))
        .with("TERM", one -> Objects.requireNonNull(status).term())
        .with("VOTES", one -> one.votes() ? "YES" : "NO")
        .with("REACHABLE", one -> one.reachable() ? "YES" : "NO")
        .with("LAG", one -> known(one.lagEntries()))
        .with("DISKFREE", one -> known(one.freeBytes()))
        .with("LEVEL", one -> known(one.level()))
        .of(status == null ? Stream.empty() : status.replicas().stream(), address);
  }

  private static Role roleOf(Member member, GroupStatus status) {
    if (member.address().equals(status.leader())) {
      return Role.LEADER;
    }
    return member.votes() ? Role.FOLLOWER : Role.LEARNER;
  }

  private static @Nullable Long known(long figure) {
    return figure < 0 ? null : figure;
  }

  /** Decodes the answer to an inquiry, which is empty from a lone queue manager. */
  public static Optional<GroupStatus> decode(StatusTable table) {
    record Row(Member member, boolean leads, long term) {}
    List<Row> rows =
        StatusTables.decode(
            table,
            row ->
                new Row(
                    new Member(
                        ReplicaAddress.parse(row.apply(SUBJECT)),
                        row.apply("VOTES").equals("YES"),
                        row.apply("REACHABLE").equals("YES"),
                        figure(row.apply("LAG")),
                        figure(row.apply("DISKFREE")),
                        (int) figure(row.apply("LEVEL"))),
                    row.apply("ROLE").equals(Role.LEADER.name()),
                    figure(row.apply("TERM"))));
    List<Member> members = rows.stream().map(Row::member).toList();
    return rows.stream()
        .filter(Row::leads)
        .findFirst()
        .map(
            row -> new GroupStatus(Role.LEADER, row.term(), row.member().address(), members, null));
  }

  private static long figure(String cell) {
    return cell.isEmpty() ? -1 : Long.parseLong(cell);
  }
}
