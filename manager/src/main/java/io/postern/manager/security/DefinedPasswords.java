package io.postern.manager.security;

import io.postern.manager.catalog.Definitions;
import io.postern.manager.definition.Attribute;
import io.postern.manager.definition.Definition;
import io.postern.manager.definition.ObjectType;
import io.postern.manager.security.Login.Proof;
import io.postern.manager.turn.Workers;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * The passwords of DEFINE USER. A user that does not exist costs the same time as a wrong password.
 * Owned by the core's thread.
 */
record DefinedPasswords(Definitions catalog, Workers workers) implements PasswordSource {

  @Override
  public void check(String user, String password, Consumer<Verdict> then) {
    List<String> own = hashesOf(user);
    List<String> tried = own.isEmpty() ? List.of(decoy()) : own;
    workers.compute(
        () -> tried.stream().filter(hash -> PasswordHash.matches(hash, password)).findFirst(),
        matched -> {
          // The user may have been changed meanwhile.
          int index = own.isEmpty() ? -1 : matched.map(hashesOf(user)::indexOf).orElse(-1);
          then.accept(
              index < 0 ? new Wrong() : new Accepted(new Login(user, Proof.PASSWORD), index > 0));
        });
  }

  boolean hasPassword(String user) {
    return !hashesOf(user).isEmpty();
  }

  /** The hash of its password, and then that of its old one. */
  private List<String> hashesOf(String user) {
    Definition defined = catalog.find(ObjectType.USER, user);
    return defined == null
        ? List.of()
        : Stream.of(defined.get(Attribute.PWHASH), defined.get(Attribute.OLDHASH))
            .filter(hash -> !hash.isEmpty())
            .toList();
  }

  /** Another user's hash, which costs what this queue manager's hashes cost. */
  private String decoy() {
    return catalog.all(ObjectType.USER).stream()
        .map(user -> user.get(Attribute.PWHASH))
        .filter(hash -> !hash.isEmpty())
        .findFirst()
        .orElse("");
  }

  @Override
  public String version(String user) {
    return hashesOf(user).toString();
  }

  @Override
  public long rememberMs() {
    return Long.MAX_VALUE;
  }
}
