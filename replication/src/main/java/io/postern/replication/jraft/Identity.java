package io.postern.replication.jraft;

import com.alipay.sofa.jraft.entity.PeerId;
import io.postern.manager.replica.ReplicaAddress;
import io.postern.transport.Printable;
import java.io.IOException;
import java.io.StringReader;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.util.List;
import java.util.Properties;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Who a replica is, and what it knows of its group.
 *
 * @param startedWith the replica list that the folder was last started with
 * @param group null until it has joined one
 * @param members the newest committed list that it has heard of
 * @param membersIndex a log index at which that list was in force, by which lists are compared
 */
record Identity(
    String name,
    ReplicaAddress address,
    int incarnation,
    List<ReplicaAddress> startedWith,
    @Nullable UUID group,
    List<ReplicaAddress> members,
    long membersIndex) {
  private static final String FORMAT = "1";

  static Identity fresh(ReplicaSettings settings) {
    int incarnation = new SecureRandom().nextInt(PeerIds.FIRST_INCARNATION, Integer.MAX_VALUE);
    List<ReplicaAddress> replicas = settings.replicas();
    return new Identity(settings.name(), settings.self(), incarnation, replicas, null, replicas, 0);
  }

  Identity inGroup(UUID id, List<ReplicaAddress> replicas, long index) {
    return new Identity(name, address, incarnation, startedWith, id, replicas, index);
  }

  Identity restartedWith(List<ReplicaAddress> replicas) {
    return new Identity(name, address, incarnation, replicas, group, members, membersIndex);
  }

  PeerId peerId() {
    return PeerIds.of(address, incarnation);
  }

  String toText() {
    return String.join(
        "\n",
        "format=" + FORMAT,
        "name=" + name,
        "address=" + address,
        "incarnation=" + incarnation,
        "startedWith=" + ReplicaAddress.join(startedWith),
        "group=" + group,
        "members=" + ReplicaAddress.join(members),
        "membersIndex=" + membersIndex,
        "");
  }

  static Identity read(Path file) throws IOException {
    Properties fields = new Properties();
    fields.load(new StringReader(Files.readString(file, StandardCharsets.UTF_8)));
    String format = fields.getProperty("format", FORMAT);
    if (!format.equals(FORMAT)) {
      throw new IOException(
          "%s has format %s, which only a newer release can read."
              .formatted(file, Printable.of(format)));
    }
    try {
      return new Identity(
          fields.getProperty("name", ""),
          ReplicaAddress.parse(fields.getProperty("address", "")),
          Integer.parseInt(fields.getProperty("incarnation", "")),
          ReplicaAddress.parseList(fields.getProperty("startedWith", "")),
          UUID.fromString(fields.getProperty("group", "")),
          ReplicaAddress.parseList(fields.getProperty("members", "")),
          Long.parseLong(fields.getProperty("membersIndex", "")));
    } catch (IllegalArgumentException e) {
      throw ReplicaFolder.damaged(file, "is damaged");
    }
  }
}
