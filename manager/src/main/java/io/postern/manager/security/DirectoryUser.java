package io.postern.manager.security;

import io.postern.manager.definition.DirectoryRules;
import io.postern.manager.security.AuthorityRecord.Grantee;
import java.util.Locale;
import java.util.Set;

/**
 * A user as the directory described it at its login.
 *
 * @param names every way in which a record may name it or one of its groups, in {@link #normal}
 *     form
 */
public record DirectoryUser(String shortName, Set<Grantee> names) {
  public DirectoryUser {
    names = Set.copyOf(names);
  }

  boolean isIn(String group) {
    return !group.isEmpty() && names.contains(normal(new Grantee(true, group)));
  }

  /** A directory ignores the case of a name, and the blanks between the parts of a long one. */
  static Grantee normal(Grantee grantee) {
    return new Grantee(grantee.isGroup(), withoutBlanks(grantee.name()).toLowerCase(Locale.ROOT));
  }

  private static String withoutBlanks(String name) {
    try {
      return name.contains("=") ? DirectoryRules.parseDn(name).toString() : name;
    } catch (IllegalArgumentException notDistinguished) {
      return name;
    }
  }
}
