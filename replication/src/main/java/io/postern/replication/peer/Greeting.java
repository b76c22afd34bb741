package io.postern.replication.peer;

import io.netty.buffer.ByteBuf;
import io.postern.manager.replica.ReplicaAddress;
import io.postern.transport.Fields;
import io.postern.transport.Printable;
import java.util.Arrays;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * What a replica says of itself: after the proof of the key, each second, and on any change. On the
 * wire each field is a tag, a length and text, so a reader skips those that it does not know.
 *
 * @param name the queue manager's
 * @param incarnation is chosen at random with the replica's folder, so an emptied one has another
 * @param group the group's id, or null until this replica has joined one
 * @param replicas in order
 * @param replicasIndex a log index at which the group had committed these replicas, or 0
 * @param hasData whether it would found a group on existing data
 * @param level the highest feature level that its release can read
 */
public record Greeting(
    String name,
    ReplicaAddress address,
    int incarnation,
    @Nullable UUID group,
    List<ReplicaAddress> replicas,
    long replicasIndex,
    boolean hasData,
    int level,
    long freeBytes) {
  private static final int FIELDS = 9;

  /** Whether nothing but the free space differs. */
  boolean isLike(@Nullable Greeting other) {
    return other != null
        && other.equals(
            new Greeting(
                name,
                address,
                incarnation,
                group,
                replicas,
                replicasIndex,
                hasData,
                level,
                other.freeBytes));
  }

  void write(ByteBuf out) {
    List<Object> fields =
        List.of(
            name,
            address,
            incarnation,
            group == null ? "" : group,
            ReplicaAddress.join(replicas),
            replicasIndex,
            hasData,
            level,
            freeBytes);
    for (int tag = 0; tag < FIELDS; tag++) {
      Fields.writeCount(out, tag);
      Fields.writeText(out, fields.get(tag).toString());
    }
  }

  static Greeting read(ByteBuf in) {
    String[] fields = new String[FIELDS];
    Arrays.fill(fields, "");
    while (in.isReadable()) {
      int tag = Fields.readCount(in);
      if (tag < FIELDS) {
        fields[tag] = Fields.readText(in);
      } else {
        Fields.skip(in);
      }
    }
    return new Greeting(
        fields[0],
        ReplicaAddress.parse(fields[1]),
        Integer.parseInt(fields[2]),
        fields[3].isEmpty() ? null : UUID.fromString(fields[3]),
        ReplicaAddress.parseList(fields[4]),
        Long.parseLong(fields[5]),
        Boolean.parseBoolean(fields[6]),
        Integer.parseInt(fields[7]),
        Long.parseLong(fields[8]));
  }

  /** Why the replica that sent this must not work with another, or null if it may. */
  @Nullable String objectionTo(Greeting other) {
    if (!name.equals(other.name)) {
      return "it is a replica of the queue manager %s, not of %s"
          .formatted(Printable.of(other.name), name);
    }
    if (address.equals(other.address)) {
      return "it has this replica's own address. Check --replicas and --advertise";
    }
    if (group != null && other.group != null) {
      return group.equals(other.group)
          ? removal(other)
          : "its folder belongs to another group, with the id %s and not %s"
              .formatted(other.group, group);
    }
    if (!replicas.equals(other.replicas)) {
      return "its replica list is %s, and this replica's is %s"
          .formatted(ReplicaAddress.join(other.replicas), ReplicaAddress.join(replicas));
    }
    if ((hasData || group != null) && (other.hasData || other.group != null)) {
      return "both replicas have data of their own. Only one may bring data to a group: start the other with an empty folder";
    }
    return null;
  }

  private @Nullable String removal(Greeting other) {
    boolean removed = replicasIndex >= other.replicasIndex && !replicas.contains(other.address);
    return removed ? "it has been removed from the group" : null;
  }
}
