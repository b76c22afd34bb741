package io.postern.manager.security;

import io.postern.manager.definition.Choices.Role;
import io.postern.manager.security.AuthorityRecord.Grantee;
import java.util.Set;

/**
 * Who is on a connection.
 *
 * @param user empty if anonymous
 * @param directoryNames see {@link DirectoryUser#names}
 */
public record Identity(String user, Role role, Set<Grantee> directoryNames) {
  /** The name under which the token in the data folder is presented. */
  public static final String TOKEN_USER = "*admin";

  public Identity(String user, Role role) {
    this(user, role, Set.of());
  }

  public boolean administers() {
    return role == Role.ADMINISTRATOR;
  }

  public boolean isReadOnly() {
    return role == Role.READ_ONLY;
  }
}
