package io.postern.manager.replica;

import io.postern.manager.replica.GroupStatus.Member;
import java.io.IOException;
import java.io.Reader;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Properties;
import java.util.function.Predicate;

/**
 * A replica's view of its group, in a file for the commands on its machine. It has no figures,
 * which would soon be stale. A replica that is killed leaves it behind.
 */
public record StatusFile(Path path) {
  public void write(GroupStatus status) throws IOException {
    Properties fields = new Properties();
    fields.setProperty("role", status.role().name());
    fields.setProperty("term", Long.toString(status.term()));
    fields.setProperty("leader", Objects.toString(status.leader(), ""));
    fields.setProperty("waitingFor", Objects.toString(status.waitingFor(), ""));
    fields.setProperty("replicas", addresses(status, member -> true));
    fields.setProperty("voting", addresses(status, Member::votes));
    fields.setProperty("reachable", addresses(status, Member::reachable));
    Path draft = path.resolveSibling(path.getFileName() + ".draft");
    try (Writer out = Files.newBufferedWriter(draft)) {
      fields.store(out, null);
    }
    Files.move(draft, path, StandardCopyOption.ATOMIC_MOVE);
  }

  private static String addresses(GroupStatus status, Predicate<Member> chosen) {
    return ReplicaAddress.join(
        status.replicas().stream().filter(chosen).map(Member::address).toList());
  }

  /** Empty if there is no file, or a power cut has left a part of one. */
  public Optional<GroupStatus> read() throws IOException {
    Properties fields = new Properties();
    try (Reader in = Files.newBufferedReader(path)) {
      fields.load(in);
      List<ReplicaAddress> voting = addresses(fields, "voting");
      List<ReplicaAddress> reachable = addresses(fields, "reachable");
      String waitingFor = fields.getProperty("waitingFor", "");
      return Optional.of(
          new GroupStatus(
              GroupStatus.Role.valueOf(fields.getProperty("role", "")),
              Long.parseLong(fields.getProperty("term", "")),
              addresses(fields, "leader").stream().findFirst().orElse(null),
              addresses(fields, "replicas").stream()
                  .map(
                      one ->
                          new Member(
                              one, voting.contains(one), reachable.contains(one), -1, -1, -1))
                  .toList(),
              waitingFor.isEmpty() ? null : waitingFor));
    } catch (NoSuchFileException | IllegalArgumentException none) {
      return Optional.empty();
    }
  }

  private static List<ReplicaAddress> addresses(Properties fields, String key) {
    String text = fields.getProperty(key, "");
    return text.isEmpty() ? List.of() : ReplicaAddress.parseList(text);
  }

  public void delete() throws IOException {
    Files.deleteIfExists(path);
  }
}
